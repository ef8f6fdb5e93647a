#include "processes.hpp"

#ifdef SYMPOST_PROGRAM_MPI
#include <mpi.h>
#endif

#include <algorithm>
#include <array>
#include <cstdlib>
#include <sympost/core/error.hpp>

namespace cli {
namespace {

bool launched_among_others() {
  constexpr std::array sizes{"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"};
  return std::ranges::any_of(sizes, [](const char* name) {
    const char* size = std::getenv(name);
    return size != nullptr && std::strtol(size, nullptr, 10) > 1;
  });
}

}  // namespace

#ifdef SYMPOST_PROGRAM_MPI

namespace {

bool mpi_runs() {
  int started = 0;
  int finished = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&finished);
  return started != 0 && finished == 0;
}

}  // namespace

void start_processes() {
  int provided = 0;
  if (launched_among_others()) MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
}

int process_count() {
  int count = 1;
  if (mpi_runs()) MPI_Comm_size(MPI_COMM_WORLD, &count);
  return count;
}

int process_rank() {
  int rank = 0;
  if (mpi_runs()) MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  return rank;
}

void finish_processes() {
  if (mpi_runs()) MPI_Finalize();
}

void abort_processes(int status) {
  if (mpi_runs()) MPI_Abort(MPI_COMM_WORLD, status);
}

#else

void start_processes() {
  if (!launched_among_others()) return;
  throw sympost::InputError("this program was built without MPI, so start only one process");
}

int process_count() { return 1; }
int process_rank() { return 0; }
void finish_processes() {}
void abort_processes(int /*status*/) {}

#endif

}  // namespace cli
