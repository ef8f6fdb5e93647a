#pragma once

#include <functional>
#include <map>
#include <string>
#include <utility>
#include <vector>

// All benchmarks share one program, so that the library is compiled once.
namespace bench {

struct Settings {
  bool quick = false;  ///< a run of seconds that shows that the benchmark works, not its figures
  int threads = 0;
  std::vector<std::string> arguments;
};

struct Benchmark {
  std::string summary;
  std::function<void(const Settings&)> run;
};

inline std::map<std::string, Benchmark>& registry() {
  static std::map<std::string, Benchmark> benchmarks;
  return benchmarks;
}

/// Define one at namespace scope to add a benchmark.
struct Registration {
  Registration(const std::string& name, std::string summary,
               std::function<void(const Settings&)> run) {
    registry()[name] = {std::move(summary), std::move(run)};
  }
};

}  // namespace bench
