#pragma once

#include <cmath>
#include <string>
#include <sympost/core/storage.hpp>
#include <sympost/search/cluster.hpp>
#include <utility>
#include <vector>

// What every search that runs in rounds needs.
namespace sympost {

/// How long a search runs if it is given no budget.
inline constexpr double default_seconds = 10;

namespace detail {

/// Throws unless the budget, the threads, the islands and the cluster make sense.
void check_run(const auto& options) {
  require(options.seconds >= 0 && std::isfinite(options.seconds), "seconds must be positive");
  require(options.threads >= 0, "threads must not be negative");
  require(options.islands >= 1 && options.islands <= 4096, "islands must be from 1 to 4096");
  require(!options.resume || !options.checkpoint.empty(), "resume needs a checkpoint");
  const Cluster& cluster = options.cluster;
  require(
      cluster.rank >= 0 && cluster.rank < cluster.size && (cluster.size == 1 || cluster.all_gather),
      "a cluster needs a rank below its size, and all_gather");
}

/// Every process's value, in order of rank.
template <class T>
std::vector<T> gather(const Cluster& cluster, T own) {
  std::vector<T> all;
  if (cluster.size == 1) {
    all.push_back(std::move(own));
    return all;
  }
  constexpr StorageFormat format{"message", 1};
  Writer writer(format);
  writer(own);
  for (const std::string& bytes : cluster.all_gather(std::move(writer).finish())) {
    Reader(bytes, format, "a message from another process")(all.emplace_back());
  }
  return all;
}

}  // namespace detail
}  // namespace sympost
