#pragma once

namespace cli {

/// Starts MPI if a launcher such as mpirun or srun started this process among others.
void start_processes();
/// 0 and 1 unless MPI runs.
int process_rank();
int process_count();
void finish_processes();
/// Ends the other processes too, which would otherwise wait for this one.
void abort_processes(int status);

/// Warns if a launcher has bound this process to fewer processors than it could use.
void warn_of_binding(int threads);

}  // namespace cli
