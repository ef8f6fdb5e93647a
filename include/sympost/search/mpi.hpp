#pragma once

#include <mpi.h>

#include <climits>
#include <cstdint>
#include <string>
#include <sympost/search/search.hpp>
#include <vector>

// The only header that needs MPI. No other includes it.
namespace sympost {

namespace detail {

inline void check_mpi(int status, const char* call) {
  if (status == MPI_SUCCESS) return;
  throw Error(std::string(call) + " failed with MPI error " + std::to_string(status));
}

inline std::vector<std::string> mpi_all_gather(MPI_Comm communicator, std::size_t ranks,
                                               const std::string& own) {
  const std::uint64_t own_size = own.size();
  std::vector<std::uint64_t> sizes(ranks);
  check_mpi(MPI_Allgather(&own_size, 1, MPI_UINT64_T, sizes.data(), 1, MPI_UINT64_T, communicator),
            "MPI_Allgather");
  std::vector<int> counts;
  std::vector<int> offsets;
  std::uint64_t total = 0;
  for (const std::uint64_t size : sizes) {
    // Every rank sees the same sizes, so all throw and none is left waiting.
    if (total + size > INT_MAX) throw Error("the ranks' messages together exceed MPI's 2 GB");
    counts.push_back(static_cast<int>(size));
    offsets.push_back(static_cast<int>(total));
    total += size;
  }
  std::string bytes(total, '\0');
  check_mpi(MPI_Allgatherv(own.data(), static_cast<int>(own_size), MPI_BYTE, bytes.data(),
                           counts.data(), offsets.data(), MPI_BYTE, communicator),
            "MPI_Allgatherv");
  std::vector<std::string> all(ranks);
  for (std::size_t i = 0; i < ranks; ++i) all[i] = bytes.substr(offsets[i], sizes[i]);
  return all;
}

}  // namespace detail

/// The ranks of a communicator, which must all run the same search. The host calls `MPI_Init` and
/// keeps the communicator alive. Only the thread that runs the search calls MPI.
inline Cluster mpi_cluster(MPI_Comm communicator) {
  int initialized = 0;
  detail::check_mpi(MPI_Initialized(&initialized), "MPI_Initialized");
  detail::require(initialized != 0, "call MPI_Init before mpi_cluster");
  Cluster cluster;
  detail::check_mpi(MPI_Comm_rank(communicator, &cluster.rank), "MPI_Comm_rank");
  detail::check_mpi(MPI_Comm_size(communicator, &cluster.size), "MPI_Comm_size");
  cluster.all_gather = [communicator, ranks = cluster.size](const std::string& own) {
    return detail::mpi_all_gather(communicator, ranks, own);
  };
  return cluster;
}

}  // namespace sympost
