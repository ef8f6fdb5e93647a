#pragma once

#include <chrono>
#include <cstdint>
#include <functional>
#include <string>

namespace sympost {

/// How far a long computation has come.
struct Progress {
  std::string stage;       ///< "training", "searching", …
  double fraction = 0;     ///< of the stage's budget, from 0 to 1
  std::uint64_t done = 0;  ///< steps or evaluations so far
  std::string note;        ///< the loss, or the leading formula
};

/// Called from the thread that started the computation. Returning false asks it to stop, and it
/// then returns what it has.
using ProgressCallback = std::function<bool(const Progress&)>;

class Stopwatch {
 public:
  [[nodiscard]] double seconds() const {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_).count();
  }

 private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

}  // namespace sympost
