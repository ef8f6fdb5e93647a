#pragma once

#include <algorithm>
#include <cstddef>
#include <exception>
#include <vector>

#ifdef _OPENMP
#include <omp.h>
#endif

namespace sympost {

/// The number of threads that a request stands for: 0 asks for OpenMP's default, normally all
/// cores.
inline int thread_count([[maybe_unused]] int requested = 0) {
#ifdef _OPENMP
  return requested > 0 ? requested : omp_get_max_threads();
#else
  return 1;
#endif
}

/// The calling thread's number within the innermost `parallel_for`, below its `thread_count`.
inline int thread_number() {
#ifdef _OPENMP
  return omp_get_thread_num();
#else
  return 0;
#endif
}

/// Calls `body(i)` for every i below `count`, in any order. If calls throw, the exception of the
/// lowest i is rethrown, so that errors too are the same on any number of threads.
template <class Body>
void parallel_for(std::size_t count, [[maybe_unused]] int threads, const Body& body) {
  if (count == 0) return;
  std::vector<std::exception_ptr> errors(count);
#ifdef _OPENMP
  const int team = static_cast<int>(std::min<std::size_t>(thread_count(threads), count));
#pragma omp parallel for schedule(dynamic) num_threads(team)
#endif
  for (std::size_t i = 0; i < count; ++i) {
    try {
      body(i);
    } catch (...) {
      errors[i] = std::current_exception();
    }
  }
  for (const auto& error : errors) {
    if (error) std::rethrow_exception(error);
  }
}

}  // namespace sympost
