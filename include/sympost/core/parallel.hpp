#pragma once

#include <algorithm>
#include <atomic>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <exception>
#include <limits>
#include <mutex>
#include <sympost/core/cpu_quota.hpp>
#include <utility>
#include <vector>

#ifdef _OPENMP
#include <omp.h>
#include <pthread.h>
#endif

namespace sympost {

/// The number of threads that a request stands for. 0 asks for `OMP_NUM_THREADS`, or else for all
/// the cores that the process may use, within any quota on its time.
inline int thread_count([[maybe_unused]] int requested = 0) {
#ifdef _OPENMP
  if (requested > 0) return requested;
  static const int quota = detail::cpu_quota();
  if (std::getenv("OMP_NUM_THREADS") != nullptr) return omp_get_max_threads();
  return std::min(omp_get_max_threads(), quota);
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

/// Keeps the exception of the lowest task that fails. When memory has run out, there is no room for
/// one from each.
class FirstError {
 public:
  /// Calls `task`, unless one with a lower number has failed.
  template <class Task>
  void attempt(std::size_t number, const Task& task) {
    if (number > failed_) return;
    try {
      task();
    } catch (...) {
      const std::scoped_lock lock(mutex_);
      if (number > failed_) return;
      failed_ = number;
      error_ = std::current_exception();
    }
  }

  void rethrow() const {
    if (error_) std::rethrow_exception(error_);
  }

 private:
  std::atomic<std::size_t> failed_ = std::numeric_limits<std::size_t>::max();
  std::exception_ptr error_;
  std::mutex mutex_;
};

#ifdef _OPENMP
/// A child of `fork` has none of OpenMP's idle threads, and GNU's runtime would wait for them for
/// ever. So they end before a fork, and parent and child start new ones when they need them.
inline void release_threads_before_fork() {
  [[maybe_unused]] static const int registered =
      pthread_atfork([] { omp_pause_resource_all(omp_pause_soft); }, nullptr, nullptr);
}
#endif

}  // namespace detail

/// Calls `body(i)` for every i below `count`, in any order. If calls throw, the exception of the
/// lowest i is rethrown, so that errors too are the same on any number of threads.
template <class Body>
void parallel_for(std::size_t count, [[maybe_unused]] int threads, const Body& body) {
  if (count == 0) return;
  detail::FirstError error;
#ifdef _OPENMP
  detail::release_threads_before_fork();
  const int team = static_cast<int>(std::min<std::size_t>(thread_count(threads), count));
#pragma omp parallel for schedule(dynamic) num_threads(team)
#endif
  for (std::size_t i = 0; i < count; ++i) error.attempt(i, [&] { body(i); });
  error.rethrow();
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
  FirstError error;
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
      error.attempt(i, [&] {
        std::uint64_t rest = advance(i);
        while (stay && rest > 0) rest = advance(i);
        left = rest;
      });
      lock.lock();
      *task = left;
    }
  });
  error.rethrow();
}

}  // namespace detail
}  // namespace sympost
