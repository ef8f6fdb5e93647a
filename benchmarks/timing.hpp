#pragma once

#include <algorithm>
#include <ctime>
#include <limits>

namespace bench {

inline double processor_seconds() { return static_cast<double>(std::clock()) / CLOCKS_PER_SEC; }

/// The processor time of one call: the best of five spells that together take about `budget`.
template <class Work>
double seconds_per_call(double budget, const Work& work) {
  work();
  double best = std::numeric_limits<double>::infinity();
  for (int spell = 0; spell < 5; ++spell) {
    const double began = processor_seconds();
    double calls = 0;
    for (int round = 1; processor_seconds() - began < budget / 5; calls += round, round *= 2) {
      for (int i = 0; i < round; ++i) work();
    }
    best = std::min(best, (processor_seconds() - began) / calls);
  }
  return best;
}

}  // namespace bench
