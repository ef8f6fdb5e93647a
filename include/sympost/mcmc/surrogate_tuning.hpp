#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <span>
#include <sympost/mcmc/adaptation.hpp>
#include <sympost/mcmc/transition.hpp>

// Tuning on a surrogate, which costs no true evaluation. Trial trajectories start at states that
// the exploration visited and not from each other, because a surrogate levels off far from its
// design, and a chain on it alone may drift away.
namespace sympost::detail {

/// A flat surrogate has no energy error at any step size, so adaptation needs a limit: the step at
/// which a trajectory of typical speed crosses the visited region.
inline double crossing_step_size(std::span<const Eigen::VectorXd> states,
                                 const LeapfrogOptions& options) {
  double widest = 0;
  for (Eigen::Index i = 0; i < states.front().size(); ++i) {
    const auto [low, high] =
        std::ranges::minmax_element(states, {}, [i](const Eigen::VectorXd& x) { return x[i]; });
    widest = std::max(widest, ((*high)[i] - (*low)[i]) / std::sqrt(options.inverse_mass_at(i)));
  }
  return widest / options.steps;
}

/// The largest step size, up to `limit`, that keeps the mean acceptance at `target`.
/// `trial(start, options, random)` returns a `SurrogateProposal`.
template <class Trial>
double stable_step_size(const Trial& trial, std::span<const Eigen::VectorXd> states,
                        LeapfrogOptions options, double target, double limit, Random& random) {
  constexpr int trials = 150;
  options.step_size = std::min(options.step_size, limit);
  DualAveraging adaptation(options.step_size, target);
  for (int i = 0; i < trials; ++i) {
    options.step_size =
        adaptation.update(trial(random.pick(states), options, random).acceptance(), limit);
  }
  return adaptation.average();
}

/// A stable trajectory may still be too long, and end where it began or at its mirror image. Of the
/// step sizes up to the given one, this finds the one that best changes both the coordinates and
/// their distances from the centre, after the ChEES criterion of Hoffman, Radul and Sountsov
/// (2021). All candidates see the same random numbers.
template <class Trial>
double best_mixing_step_size(const Trial& trial, std::span<const Eigen::VectorXd> states,
                             LeapfrogOptions options, const Random& seed) {
  constexpr int candidates = 10;
  constexpr int trials = 200;
  constexpr double ratio = 0.8;
  constexpr double folded_variance = 1 - (2 / std::numbers::pi);  // Var |x| / Var x, for a Gaussian
  Eigen::VectorXd centre = Eigen::VectorXd::Zero(states.front().size());
  for (const auto& state : states) centre += state / static_cast<double>(states.size());
  double best_step_size = options.step_size;
  double best_change = 0;
  for (int candidate = 0; candidate < candidates; ++candidate, options.step_size *= ratio) {
    Random random = seed;
    double jumps = 0;
    double folded_jumps = 0;
    for (int t = 0; t < trials; ++t) {
      const Eigen::VectorXd& start = random.pick(states);
      const auto end = trial(start, options, random);
      for (Eigen::Index i = 0; i < end.position.size(); ++i) {
        const double weight = end.acceptance() / options.inverse_mass_at(i);
        const double jump = end.position[i] - start[i];
        const double folded =
            std::abs(end.position[i] - centre[i]) - std::abs(start[i] - centre[i]);
        jumps += weight * jump * jump;
        folded_jumps += weight * folded * folded;
      }
    }
    const double change = std::min(jumps, folded_jumps / folded_variance);
    if (change > best_change) {
      best_change = change;
      best_step_size = options.step_size;
    }
  }
  return best_step_size;
}

}  // namespace sympost::detail
