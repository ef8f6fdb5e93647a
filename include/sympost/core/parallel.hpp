#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <exception>
#include <limits>
#include <mutex>
#include <utility>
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

namespace detail {

inline void rethrow_first(const std::vector<std::exception_ptr>& errors) {
  for (const auto& error : errors) {
    if (error) std::rethrow_exception(error);
  }
}

}  // namespace detail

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
  detail::rethrow_first(errors);
}

namespace detail {

/// Finishes `count` tasks, of which `advance(i)` does a piece and returns how much is left. A free
/// thread takes the task with the most left, so that all end together even if their lengths cannot
/// be foreseen. Errors are as in `parallel_for`.
template <class Advance>
void parallel_pieces(std::size_t count, int threads, const Advance& advance) {
  const std::size_t team = std::min<std::size_t>(thread_count(threads), count);
  constexpr std::size_t spare_per_thread = 2;
  constexpr auto unstarted = std::numeric_limits<std::uint64_t>::max();
  std::vector<std::uint64_t> waiting(count, unstarted);  // 0 while a thread has the task
  std::vector<std::exception_ptr> errors(count);
  std::mutex mutex;
  parallel_for(team, threads, [&](std::size_t /*member*/) {
    for (std::unique_lock lock(mutex);;) {
      const auto task = std::ranges::max_element(waiting);
      if (*task == 0) return;
      const auto i = static_cast<std::size_t>(task - waiting.begin());
      // While there are tasks to spare, staying with one keeps it in the cache.
      const bool stay = team == 1 || std::cmp_greater(std::ranges::count(waiting, unstarted),
                                                      spare_per_thread * team);
      *task = 0;
      lock.unlock();
      std::uint64_t left = 0;
      try {
        left = advance(i);
        while (stay && left > 0) left = advance(i);
      } catch (...) {
        errors[i] = std::current_exception();
        left = 0;
      }
      lock.lock();
      *task = left;
    }
  });
  rethrow_first(errors);
}

}  // namespace detail
}  // namespace sympost
