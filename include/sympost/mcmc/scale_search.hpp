#pragma once

#include <algorithm>
#include <cmath>
#include <sympost/mcmc/transition.hpp>

// What a sampler can learn at its start, before it has any draws.
namespace sympost::detail {

/// A search for a coordinate's scale starts small, since far steps may overflow.
inline double first_scale(double coordinate) {
  constexpr double share = 1e-3;
  constexpr double least = 1e-15;  // a smaller coordinate may be a rounded zero
  return share * (coordinate == 0 ? 1 : std::max(std::abs(coordinate), least));
}

/// For each coordinate, about the distance s over which its gradient changes by 1/s: the standard
/// deviation, for independent Gaussians. All coordinates are moved at once, so the cost does not
/// grow with their number.
template <class Potential>
Eigen::VectorXd search_scales(const Potential& potential, const PhasePoint& start,
                              const Box& bounds, Random& random) {
  constexpr int rounds = 24;
  constexpr int probes = 2;  // in each round
  constexpr double greatest_factor = 10;
  const Eigen::Index size = start.position.size();
  Eigen::VectorXd scales(size);
  for (Eigen::Index i = 0; i < size; ++i) scales[i] = first_scale(start.position[i]);
  Eigen::VectorXd usable = scales;
  Eigen::VectorXd x(size);
  Eigen::VectorXd gradient(size);
  for (int round = 0; round < rounds; ++round) {
    Eigen::VectorXd change = Eigen::VectorXd::Zero(size);
    bool finite = false;
    for (int probe = 0; probe < probes; ++probe) {
      for (Eigen::Index i = 0; i < size; ++i) {
        x[i] = start.position[i] + (random.chance(0.5) ? scales[i] : -scales[i]);
      }
      if (!std::isfinite(potential(bounds.clamp(x), gradient)) || !std::isfinite(gradient.sum())) {
        continue;
      }
      finite = true;
      for (Eigen::Index i = 0; i < size; ++i) {
        change[i] = std::max(change[i], std::abs(gradient[i] - start.gradient[i]));
      }
    }
    if (!finite) {
      scales *= 1 / greatest_factor;
      continue;
    }
    for (Eigen::Index i = 0; i < size; ++i) {
      // The gradient itself bounds the scale where it is constant, as in an exponential's tail.
      const double slope = change[i] > 0 ? change[i] : std::abs(start.gradient[i]);
      const double factor = 1 / std::sqrt(slope * scales[i]);
      usable[i] = scales[i] * std::clamp(factor, 1 / greatest_factor, 1.0);
      scales[i] *= std::clamp(factor, 1 / greatest_factor, greatest_factor);
      if (bounds.lower.size() > 0) {
        scales[i] = std::min(scales[i], (bounds.upper[i] - bounds.lower[i]) / 2);
      }
    }
  }
  return usable;
}

/// Doubles or halves the step size until one step's acceptance crosses a half (Hoffman and Gelman,
/// 2014, Algorithm 4), and returns the last that was above.
template <class Potential>
double search_step_size(const Potential& potential, PhasePoint start,
                        const LeapfrogOptions& options, double limit, Random& random) {
  constexpr int most_trials = 100;
  draw_momentum(start, random, options);
  const double before = total_energy(start, options);
  Eigen::VectorXd scratch;
  const auto stable = [&](double step_size) {
    PhasePoint point = start;
    return step_size <= limit && leapfrog_step(potential, point, step_size, options, scratch) &&
           metropolis_acceptance(total_energy(point, options) - before) > 0.5;
  };
  double step_size = options.step_size;
  int trials = 0;
  while (++trials < most_trials && stable(2 * step_size)) step_size *= 2;
  while (++trials < most_trials && !stable(step_size)) step_size /= 2;
  return step_size;
}

}  // namespace sympost::detail
