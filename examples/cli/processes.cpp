#include "processes.hpp"

#ifdef SYMPOST_PROGRAM_MPI
#include <mpi.h>
#endif

#include <cstdlib>
#include <string>
#include <sympost/core/error.hpp>

namespace cli {
namespace {

/// The variable by which a launcher says that it started several processes; null if there is none,
/// or if each is to work alone.
const char* launcher_variable() {
  if (std::getenv("SYMPOST_ALONE") != nullptr) return nullptr;
  for (const char* name : {"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"}) {
    const char* size = std::getenv(name);
    if (size != nullptr && std::strtol(size, nullptr, 10) > 1) return name;
  }
  return nullptr;
}

[[noreturn]] void refuse_launch(const std::string& variable, const std::string& cause) {
  throw sympost::InputError(variable + " says that several processes were started, but " + cause +
                            "; if each has its own task and files, set SYMPOST_ALONE=1");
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
  const char* variable = launcher_variable();
  if (variable == nullptr) return;
  int provided = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &provided);
  if (process_count() > 1) return;
  MPI_Finalize();
  refuse_launch(variable, "MPI sees only this one; try srun --mpi=pmix or mpirun");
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
  if (const char* variable = launcher_variable())
    refuse_launch(variable, "this program was built without MPI");
}

int process_count() { return 1; }
int process_rank() { return 0; }
void finish_processes() {}
void abort_processes(int /*status*/) {}

#endif

}  // namespace cli
