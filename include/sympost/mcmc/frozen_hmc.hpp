#pragma once

#include <cmath>
#include <sympost/mcmc/no_u_turn.hpp>
#include <sympost/mcmc/transform.hpp>
#include <utility>

namespace sympost {
namespace detail {

/// A trajectory of `options.steps` steps, whose end is accepted or rejected (Neal, 2011, §5.3.2).
template <class Potential>
Transition fixed_length_transition(const Potential& potential, PhasePoint& state,
                                   const LeapfrogOptions& options, double jitter, Random& random) {
  PhasePoint proposal = state;
  draw_momentum(proposal, random, options);
  const double before = total_energy(proposal, options);
  const double step_size = options.step_size * random.uniform(1 - jitter, 1 + jitter);
  Eigen::VectorXd scratch;
  int steps = 0;
  bool finite = true;
  for (; finite && steps < options.steps; ++steps) {
    finite = leapfrog_step(potential, proposal, step_size, options, scratch);
  }
  const double error = finite ? total_energy(proposal, options) - before : infinity;
  Transition transition =
      error <= divergent_energy_error ? metropolis_transition(error, random) : divergent_transition;
  transition.energy = transition.accepted ? before + error : before;
  transition.step_size = step_size;
  transition.steps = steps;
  if (transition.accepted) state = std::move(proposal);
  return transition;
}

/// A chain without its potential.
struct HMCChain {
  PhasePoint state;
  LeapfrogOptions options;
  double jitter = 0;
  Random random;
  TrajectoryLimits limits;  ///< a depth of 0 for trajectories of fixed length
  NoUTurn no_u_turn;

  template <class Potential>
  Transition step(const Potential& potential) {
    return limits.depth > 0 ? no_u_turn(potential, state, options, jitter, limits, random)
                            : fixed_length_transition(potential, state, options, jitter, random);
  }

  template <class Archive>
  void serialize(Archive& archive) {
    if (serialize_mark(archive, Extension::no_u_turn, limits.depth > 0)) {
      archive(limits);
    } else if constexpr (Archive::loading) {
      limits = {};
    }
    archive(state, options, jitter, random);
    if constexpr (Archive::loading) {
      const Eigen::Index size = state.position.size();
      archive.check(limits.depth <= TrajectoryLimits::greatest_depth &&
                        limits.halvings <= TrajectoryLimits::most_halvings &&
                        state.momentum.size() == size && state.gradient.size() == size,
                    "a chain's state makes no sense");
    }
  }
};

}  // namespace detail

/// One chain after burn-in. Nothing adapts any more, so every step leaves the target invariant.
template <DifferentiablePotential Potential>
class FrozenHMC {
 public:
  /// A chain whose trajectories have a fixed length and a jittered step.
  FrozenHMC(Potential potential, PhasePoint state, LeapfrogOptions options, double jitter,
            Random random)
      : potential_(std::move(potential)),
        chain_{std::move(state), std::move(options), jitter, random} {}

  FrozenHMC(Potential potential, detail::HMCChain chain)
      : potential_(std::move(potential)), chain_(std::move(chain)) {}

  Transition step() { return chain_.step(potential_); }

  /// The draw. It differs from `state().position` only under a `Transformed` potential.
  [[nodiscard]] Eigen::VectorXd position() const {
    return detail::constrained(potential_, chain_.state.position);
  }

  [[nodiscard]] const PhasePoint& state() const { return chain_.state; }
  [[nodiscard]] const LeapfrogOptions& leapfrog_options() const { return chain_.options; }

  /// Everything but the potential.
  void serialize(auto& archive) { archive(chain_); }

 private:
  Potential potential_;
  detail::HMCChain chain_;
};

}  // namespace sympost
