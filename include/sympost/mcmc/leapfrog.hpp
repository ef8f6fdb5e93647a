#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <sympost/core/eigen.hpp>
#include <sympost/core/error.hpp>
#include <sympost/core/random.hpp>
#include <utility>

namespace sympost {

/// Returns U(x) = −log density(x), up to a constant, and overwrites `gradient`, which has the size
/// of x, with ∇U. Where the density is zero, U is +∞.
template <class P>
concept DifferentiablePotential =
    requires(const P& potential, const Eigen::VectorXd& x, Eigen::VectorXd& gradient) {
      { potential(x, gradient) } -> std::convertible_to<double>;
    };

/// Walls that reflect a trajectory. Empty vectors mean no walls; single entries may be infinite.
struct Box {
  Eigen::VectorXd lower;
  Eigen::VectorXd upper;

  void serialize(auto& archive) { archive(lower, upper); }
};

struct LeapfrogOptions {
  double step_size = 0.1;
  int steps = 20;
  Eigen::VectorXd inverse_mass;  ///< diagonal, ideally the target's variances; empty means ones
  Box bounds;

  [[nodiscard]] double inverse_mass_at(Eigen::Index i) const {
    return inverse_mass.size() == 0 ? 1 : inverse_mass[i];
  }

  /// Refuses options that make no sense, or that do not suit a trajectory from `start`.
  void validate(const Eigen::VectorXd& start) const {
    using detail::require;
    require(step_size > 0 && std::isfinite(step_size), "step_size must be positive and finite");
    require(steps > 0, "steps must be positive");
    require(start.size() > 0, "the start needs a coordinate");
    check_sizes(start.size());
    for (Eigen::Index i = 0; i < start.size(); ++i) {
      require(std::isfinite(start[i]), "the start must be finite");
      require(inverse_mass_at(i) > 0 && std::isfinite(inverse_mass_at(i)),
              "inverse_mass must be positive and finite");
      if (bounds.lower.size() == 0) continue;
      require(bounds.lower[i] < bounds.upper[i], "each lower bound must be below its upper bound");
      require(bounds.lower[i] <= start[i] && start[i] <= bounds.upper[i],
              "the start lies outside the bounds");
    }
  }

  void check_sizes(Eigen::Index dimension) const {
    detail::require(inverse_mass.size() == 0 || inverse_mass.size() == dimension,
                    "inverse_mass needs one entry for each dimension");
    detail::require(bounds.lower.size() == bounds.upper.size() &&
                        (bounds.lower.size() == 0 || bounds.lower.size() == dimension),
                    "bounds need a lower and an upper entry for each dimension");
  }

  void serialize(auto& archive) { archive(step_size, steps, inverse_mass, bounds); }
};

/// A position and a momentum, with the potential and its gradient at the position.
struct PhasePoint {
  Eigen::VectorXd position;
  Eigen::VectorXd momentum;
  Eigen::VectorXd gradient;
  double potential = 0;

  void serialize(auto& archive) { archive(position, momentum, gradient, potential); }
};

/// The point at rest at `position`.
template <DifferentiablePotential Potential>
PhasePoint phase_point(const Potential& potential, Eigen::VectorXd position) {
  const Eigen::VectorXd zero = Eigen::VectorXd::Zero(position.size());
  PhasePoint point{.position = std::move(position), .momentum = zero, .gradient = zero};
  point.potential = potential(point.position, point.gradient);
  return point;
}

/// Draws the momentum from N(0, mass).
inline void draw_momentum(PhasePoint& point, Random& random, const LeapfrogOptions& options = {}) {
  options.check_sizes(point.momentum.size());
  for (Eigen::Index i = 0; i < point.momentum.size(); ++i) {
    point.momentum[i] = random.normal() / std::sqrt(options.inverse_mass_at(i));
  }
}

inline double kinetic_energy(const PhasePoint& point, const LeapfrogOptions& options = {}) {
  options.check_sizes(point.momentum.size());
  double sum = 0;
  for (Eigen::Index i = 0; i < point.momentum.size(); ++i) {
    sum += options.inverse_mass_at(i) * point.momentum[i] * point.momentum[i];
  }
  return sum / 2;
}

/// The Hamiltonian: potential plus kinetic energy.
inline double total_energy(const PhasePoint& point, const LeapfrogOptions& options = {}) {
  return point.potential + kinetic_energy(point, options);
}

namespace detail {

/// Folds a coordinate back between its walls, however many times it has crossed them.
inline void reflect_between(double lower, double upper, double& position, double& momentum) {
  if (lower <= position && position <= upper) return;
  const bool below = position < lower;
  const double width = upper - lower;
  double depth = std::fmod(below ? lower - position : position - upper, 2 * width);
  if (depth > width) {
    depth = (2 * width) - depth;
  } else {
    momentum = -momentum;
  }
  position = std::clamp(below ? lower + depth : upper - depth, lower, upper);
}

/// One leapfrog step; false if it reached a point that is not finite.
template <class Potential>
bool leapfrog_step(const Potential& potential, PhasePoint& point, double step_size,
                   const LeapfrogOptions& options) {
  point.momentum -= step_size / 2 * point.gradient;
  for (Eigen::Index i = 0; i < point.position.size(); ++i) {
    double& position = point.position[i];
    position += step_size * options.inverse_mass_at(i) * point.momentum[i];
    if (!std::isfinite(position)) return false;
    if (options.bounds.lower.size() == 0) continue;
    reflect_between(options.bounds.lower[i], options.bounds.upper[i], position, point.momentum[i]);
  }
  point.potential = potential(point.position, point.gradient);
  point.momentum -= step_size / 2 * point.gradient;
  return std::isfinite(point.potential);
}

}  // namespace detail

/// Follows Hamilton's equations with one call of `potential` a step (Neal, 2011, §5.2.3; walls in
/// §5.5.1). The map keeps volume and is undone by negating the momentum, whatever the potential.
/// Returns false, at once, if it meets a value that is not finite; the point is then of no use.
template <DifferentiablePotential Potential>
[[nodiscard]] bool leapfrog(const Potential& potential, PhasePoint& point,
                            const LeapfrogOptions& options = {}) {
  options.check_sizes(point.position.size());
  detail::require(point.momentum.size() == point.position.size() &&
                      point.gradient.size() == point.position.size(),
                  "position, momentum and gradient must have one size");
  for (int i = 0; i < options.steps; ++i) {
    if (!detail::leapfrog_step(potential, point, options.step_size, options)) return false;
  }
  return std::isfinite(point.momentum.squaredNorm());
}

}  // namespace sympost
