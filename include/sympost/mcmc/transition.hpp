#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <sympost/core/math.hpp>
#include <sympost/mcmc/leapfrog.hpp>

namespace sympost {

/// What one iteration of a chain did.
struct Transition {
  bool accepted = false;    ///< the chain moved
  bool divergent = false;   ///< the integrator broke down, and what led there was rejected
  double acceptance = 0;    ///< the proposal's probability, or the mean over a no-U-turn trajectory
  double energy_error = 0;  ///< the proposal's Hamiltonian less the start's
  // These are HMC's alone.
  double energy = 0;  ///< the Hamiltonian of the state that was kept
  double step_size = 0;
  int steps = 0;           ///< leapfrog steps, each with one gradient
  int depth = 0;           ///< doublings of a no-U-turn trajectory
  bool cut_short = false;  ///< it reached `max_depth` before it turned
};

/// Totals over transitions.
struct TransitionCounts {
  std::uint64_t iterations = 0;
  std::uint64_t accepted = 0;
  std::uint64_t divergent = 0;

  void add(const Transition& transition) {
    ++iterations;
    accepted += transition.accepted ? 1 : 0;
    divergent += transition.divergent ? 1 : 0;
  }
};

namespace detail {

inline constexpr double divergent_energy_error = 1000;
inline constexpr Transition divergent_transition{.divergent = true, .energy_error = infinity};

inline double metropolis_acceptance(double energy_error) {
  return std::isnan(energy_error) ? 0 : std::exp(std::min(-energy_error, 0.0));
}

inline Transition metropolis_transition(double energy_error, Random& random) {
  const double acceptance = metropolis_acceptance(energy_error);
  return {.accepted = random.chance(acceptance),
          .acceptance = acceptance,
          .energy_error = energy_error};
}

/// The end of a trajectory on a surrogate.
struct SurrogateProposal {
  Eigen::VectorXd position;
  double kinetic_change = 0;       ///< or whatever else is judged with the true potential's change
  double energy_error = infinity;  ///< on the surrogate

  /// Of either sign, so that a trajectory and its reverse are refused alike.
  [[nodiscard]] bool divergent() const {
    return std::isnan(energy_error) || std::abs(energy_error) > divergent_energy_error;
  }

  /// What the acceptance would be if the surrogate were true.
  [[nodiscard]] double acceptance() const {
    return divergent() ? 0 : metropolis_acceptance(energy_error);
  }
};

/// A trajectory of fixed length can return to its start every time; a random step size cannot.
inline LeapfrogOptions with_jittered_step(LeapfrogOptions options, double jitter, Random& random) {
  options.step_size *= random.uniform(1 - jitter, 1 + jitter);
  return options;
}

inline void check_step_tuning(double jitter, double target_acceptance) {
  require(jitter >= 0 && jitter < 1, "jitter must be at least 0 and below 1");
  require(target_acceptance > 0 && target_acceptance < 1,
          "target_acceptance must lie between 0 and 1");
}

}  // namespace detail
}  // namespace sympost
