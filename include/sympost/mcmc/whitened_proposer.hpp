#pragma once

#include <cmath>
#include <sympost/mcmc/no_u_turn.hpp>
#include <sympost/mcmc/transform.hpp>
#include <sympost/mcmc/whitened_surrogate.hpp>
#include <utility>

namespace sympost::detail {

inline double log_jacobian(const Ranges& ranges, const Eigen::VectorXd& u) {
  Eigen::VectorXd unused = Eigen::VectorXd::Zero(u.size());
  return ranges.pull_back(u, unused);
}

/// Some no-U-turn transitions on a whitened surrogate. They cost no true evaluation and are
/// reversible, so their end can be judged by the surrogate's error alone (Liu, 2001, §9.4.3).
template <CovarianceKernel Kernel>
struct WhitenedProposer {
  using Vector = Eigen::VectorXd;

  // Round numbers, which affect only efficiency.
  static constexpr TrajectoryLimits limits{.depth = 6, .halvings = 4};
  /// Proposals that ignore the surrogate, and so can leave a place where it is wrong.
  static constexpr double random_walk_share = 0.1;

  WhitenedSurrogate<Kernel> surrogate;  ///< of the whole target, with the known potential
  Ranges ranges;                        ///< whose free coordinates are the ones whitened
  LeapfrogOptions leapfrog{.step_size = 0.5};
  int transitions = 2;  ///< for each proposal

  explicit WhitenedProposer(Kernel kernel, const SurrogateOptions& options = {},
                            WhiteningMap whitening = {}, Ranges within = {})
      : surrogate(std::move(kernel), options, std::move(whitening)), ranges(std::move(within)) {}

  template <class Known>
  SurrogateProposal propose(const Surrogate<Kernel>& /*plain*/, const Known& /*known*/,
                            const Vector& x, double temperature, Random& random) const {
    const auto tempered = [&](const Vector& z, Vector& gradient) {
      const double value = surrogate(z, gradient);
      gradient *= 1 / temperature;
      return value / temperature;
    };
    const Vector from = ranges.unconstrain(x);
    PhasePoint point = phase_point(tempered, surrogate.whitening().whiten(from));
    double fall = 0;
    if (random.chance(random_walk_share)) {
      for (double& z : point.position) z += random.normal() / std::sqrt(x.size());
    } else {
      fall = point.potential;
      NoUTurn transition;
      for (int i = 0; i < transitions; ++i)
        transition(tempered, point, leapfrog, 0, limits, random);
      fall -= point.potential;
    }
    const Vector to = surrogate.whitening().restore(point.position);
    Vector end = ranges.constrain(to);
    if (!reaches(end)) return {};
    return {.position = std::move(end),
            .kinetic_change =
                (temperature * fall) + log_jacobian(ranges, from) - log_jacobian(ranges, to),
            .energy_error = 0};
  }

  /// Whether x is off the walls.
  [[nodiscard]] bool reaches(const Vector& x) const { return ranges.contain(x); }

  void serialize(auto& archive) { archive(surrogate, ranges, leapfrog.step_size, transitions); }
};

}  // namespace sympost::detail
