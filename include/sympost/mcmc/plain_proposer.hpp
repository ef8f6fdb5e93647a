#pragma once

#include <cmath>
#include <sympost/mcmc/transition.hpp>

namespace sympost::detail {

/// Runs a trajectory on the sum of two potentials with a fresh momentum, until its last step or
/// until `stop()`.
template <class Steering, class Known, class Stop>
SurrogateProposal surrogate_trajectory(const Steering& steering, const Known& known,
                                       const Eigen::VectorXd& start, const LeapfrogOptions& options,
                                       double temperature, Random& random, const Stop& stop) {
  Eigen::VectorXd scratch(start.size());
  const auto potential = [&](const Eigen::VectorXd& x, Eigen::VectorXd& gradient) {
    const double value = steering(x, gradient) + known(x, scratch);
    gradient += scratch;
    return value;
  };
  PhasePoint point = phase_point(potential, start);
  require(std::isfinite(point.potential), "the known potential must be finite at the start");
  draw_momentum(point, random, options);
  point.momentum *= std::sqrt(temperature);
  const double kinetic = kinetic_energy(point, options);
  const double before = point.potential + kinetic;
  Eigen::VectorXd velocity;
  for (int i = 0; i < options.steps; ++i) {
    if (!leapfrog_step(potential, point, options.step_size, options, velocity)) return {};
    if (stop()) break;
  }
  return {.position = point.position,
          .kinetic_change = kinetic_energy(point, options) - kinetic,
          .energy_error = total_energy(point, options) - before};
}

/// Rasmussen's proposal: a trajectory of fixed length on the surrogate's mean.
struct PlainProposer {
  LeapfrogOptions leapfrog;
  double jitter = 0;

  template <class Surrogate, class Known>
  SurrogateProposal propose(const Surrogate& surrogate, const Known& known,
                            const Eigen::VectorXd& from, double temperature, Random& random) const {
    return surrogate_trajectory(surrogate, known, from,
                                with_jittered_step(leapfrog, jitter, random), temperature, random,
                                [] { return false; });
  }

  [[nodiscard]] static bool reaches(const Eigen::VectorXd& /*x*/) { return true; }

  void serialize(auto& archive) { archive(leapfrog, jitter); }
};

}  // namespace sympost::detail
