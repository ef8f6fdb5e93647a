#pragma once

#include <algorithm>
#include <optional>
#include <sympost/mcmc/adaptation.hpp>
#include <sympost/mcmc/frozen_hmc.hpp>
#include <sympost/mcmc/mass.hpp>
#include <sympost/mcmc/scale_search.hpp>
#include <vector>

namespace sympost::detail {

/// Round numbers, which affect only efficiency.
struct WarmUpTuning {
  static constexpr int last_part = 5;  ///< one iteration in so many settles the last step size
  static constexpr int shortest_window = 10;
  static constexpr double window_share = 0.55;  ///< of all iterations up to a window's end
  /// In units of an adapted mass. A flat density would let the step grow without end.
  static constexpr double longest_step = 4;
  /// A mean acceptance hides rare sharp bends, at which a chain would stick. So in a long window,
  /// each step with so many nats of error halves the target's distance from 1.
  static constexpr double sharp_error = 10;
  static constexpr int long_window = 40;
  static constexpr double highest_target = 0.96;  ///< that is still raised
};

/// The lengths of the windows after each of which the mass is estimated. They grow, since the early
/// ones only have to make the next cheaper.
inline std::vector<int> mass_windows(int iterations) {
  std::vector<int> windows;
  int left = iterations - (iterations / WarmUpTuning::last_part);
  while (left >= WarmUpTuning::shortest_window) {
    const auto share = static_cast<int>(WarmUpTuning::window_share * left);
    const int length = left - share < WarmUpTuning::shortest_window
                           ? left
                           : std::max(share, WarmUpTuning::shortest_window);
    windows.insert(windows.begin(), length);
    left -= length;
  }
  return windows;
}

/// Runs a chain while its step size adapts, and its mass too if that has a shape.
template <class Potential>
void adapt_chain(const Potential& potential, HMCChain& chain, int iterations,
                 double target_acceptance, std::optional<MassShape> shape) {
  LeapfrogOptions& options = chain.options;
  const double limit = shape ? WarmUpTuning::longest_step : infinity;
  const auto run = [&](int count, const auto& record) {
    options.step_size = search_step_size(potential, chain.state, options, limit, chain.random);
    DualAveraging step_size(options.step_size, target_acceptance);
    for (int i = 0; i < count; ++i) {
      const double acceptance = chain.step(potential).acceptance;
      if (count >= WarmUpTuning::long_window && options.step_size <= step_size.average() &&
          chain.no_u_turn.worst_step() > WarmUpTuning::sharp_error &&
          target_acceptance < WarmUpTuning::highest_target) {
        target_acceptance += (1 - target_acceptance) / 2;
        step_size.set_target(target_acceptance);
      }
      options.step_size = step_size.update(acceptance, limit);
      record();
    }
    options.step_size = step_size.average();
  };
  for (const int length : mass_windows(shape ? iterations : 0)) {
    MassWindow window(chain.state.position.size(), length, options.bounds.lower.size() > 0);
    run(length, [&] { window.add(chain.state); });
    window.update(options, *shape);
    iterations -= length;
  }
  run(iterations, [] {});
}

}  // namespace sympost::detail
