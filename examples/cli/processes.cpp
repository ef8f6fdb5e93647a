#include "processes.hpp"

#ifdef SYMPOST_PROGRAM_MPI
#include <mpi.h>
#endif

#include <algorithm>
#include <array>
#include <cstdlib>
#include <string>
#include <sympost/core/error.hpp>
#include <sympost/core/parallel.hpp>
#include <thread>

#include "console.hpp"
#include "host.hpp"

namespace cli {
namespace {

/// 0 if the variable is not set.
long number_in_variable(const char* name) {
  const char* text = std::getenv(name);
  return text == nullptr ? 0 : std::strtol(text, nullptr, 10);
}

constexpr std::array size_variables{"OMPI_COMM_WORLD_SIZE", "PMI_SIZE", "SLURM_STEP_NUM_TASKS"};

/// The variable by which a launcher says that it started several processes; null if there is none,
/// or if each is to work alone.
const char* launcher_variable() {
  if (current_host != nullptr || std::getenv("SYMPOST_ALONE") != nullptr) return nullptr;
  for (const char* name : size_variables) {
    if (number_in_variable(name) > 1) return name;
  }
  return nullptr;
}

[[noreturn]] void refuse_launch(const std::string& variable, const std::string& cause) {
  throw sympost::InputError(variable + " says that several processes were started, but " + cause +
                            "; if each has its own task and files, set SYMPOST_ALONE=1");
}

}  // namespace

void warn_of_binding([[maybe_unused]] int threads) {
#ifdef _OPENMP
  constexpr std::array rank_variables{"OMPI_COMM_WORLD_RANK", "PMI_RANK", "SLURM_PROCID"};
  if (std::ranges::none_of(size_variables, number_in_variable) ||
      std::ranges::any_of(rank_variables, number_in_variable)) {
    return;
  }
  const int allowed = omp_get_num_procs();
  long usable = sympost::thread_count(threads);
  // Open MPI binds to one core unasked, and the default number of threads then follows the binding.
  constexpr int processors_per_core = 2;
  const long neighbours = number_in_variable("OMPI_COMM_WORLD_LOCAL_SIZE");
  if (threads == 0 && number_in_variable("OMP_NUM_THREADS") == 0 && neighbours > 0 &&
      allowed <= processors_per_core) {
    usable = std::min<long>(std::thread::hardware_concurrency(), sympost::detail::cpu_quota()) /
             neighbours;
  }
  if (usable <= allowed) return;
  tell("warning", "this rank could run " + std::to_string(usable) + " threads, but is bound to " +
                      std::to_string(allowed) + (allowed == 1 ? " processor" : " processors") +
                      "; give mpirun --bind-to none, or srun --cpus-per-task");
#endif
}

#ifdef SYMPOST_PROGRAM_MPI

namespace {

bool mpi_runs() {
  int started = 0;
  int finished = 0;
  MPI_Initialized(&started);
  MPI_Finalized(&finished);
  return started != 0 && finished == 0 && current_host == nullptr;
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
