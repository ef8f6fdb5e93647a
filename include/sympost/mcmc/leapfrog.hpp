#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <sympost/core/eigen.hpp>
#include <sympost/core/error.hpp>
#include <sympost/core/random.hpp>
#include <sympost/gaussian_process/extension.hpp>
#include <sympost/mcmc/matrix_roots.hpp>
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

  /// The nearest point within the walls.
  [[nodiscard]] Eigen::VectorXd clamp(Eigen::VectorXd x) const {
    for (Eigen::Index i = 0; i < lower.size(); ++i) x[i] = std::clamp(x[i], lower[i], upper[i]);
    return x;
  }

  void serialize(auto& archive) { archive(lower, upper); }
};

/// An `int` that knows whether it was given. If not, it is 20, and a sampler may choose otherwise.
class StepCount {
 public:
  StepCount() = default;
  StepCount(int count) : count_(count), given_(true) {}  // NOLINT(*-explicit-*)
  operator int() const { return count_; }                // NOLINT(*-explicit-*)

  [[nodiscard]] bool given() const { return given_; }

  /// Only the number is stored: a sampler has made its choice by then.
  template <class Archive>
  void serialize(Archive& archive) {
    archive(count_);
    if constexpr (Archive::loading) given_ = count_ != StepCount();
  }

 private:
  int count_ = 20;
  bool given_ = false;
};

struct LeapfrogOptions {
  double step_size = 0.1;
  StepCount steps;
  Eigen::VectorXd inverse_mass;  ///< diagonal, ideally the target's variances; empty means ones
  Box bounds;
  /// Makes the mass dense: the lower Cholesky factor of the target's correlations. Empty means
  /// none.
  Eigen::MatrixXd correlation_factor;

  [[nodiscard]] bool dense() const { return correlation_factor.size() > 0; }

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
      require(!dense() ||
                  (correlation_factor(i, i) > 0 && std::isfinite(correlation_factor.col(i).sum())),
              "correlation_factor must be finite, with a positive diagonal");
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
    detail::require(!dense() || (correlation_factor.rows() == dimension &&
                                 correlation_factor.cols() == dimension),
                    "correlation_factor needs a row and a column for each dimension");
  }

  template <class Archive>
  void serialize(Archive& archive) {
    if (detail::serialize_mark(archive, detail::Extension::dense_mass, dense())) {
      archive(correlation_factor);
    } else if constexpr (Archive::loading) {
      correlation_factor.resize(0, 0);
    }
    archive(step_size, steps, inverse_mass, bounds);
  }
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

namespace detail {

/// Makes L Lᵀ the inverse mass, for a lower-triangular L.
inline void set_dense_mass(LeapfrogOptions& options, Eigen::MatrixXd root) {
  options.inverse_mass.resize(root.rows());
  for (Eigen::Index i = 0; i < root.rows(); ++i) {
    options.inverse_mass[i] = root.row(i).squaredNorm();
    root.row(i) /= std::sqrt(options.inverse_mass[i]);
  }
  options.correlation_factor = std::move(root);
}

/// Turns a momentum into its velocity: v ← mass⁻¹ v.
inline void apply_inverse_mass(const LeapfrogOptions& options, Eigen::VectorXd& v) {
  const bool scaled = options.inverse_mass.size() > 0;
  if (!options.dense()) {
    if (scaled) v.array() *= options.inverse_mass.array();
    return;
  }
  if (scaled) v.array() *= options.inverse_mass.array().sqrt();
  multiply_upper(options.correlation_factor, v);
  multiply_lower(options.correlation_factor, v);
  if (scaled) v.array() *= options.inverse_mass.array().sqrt();
}

}  // namespace detail

/// Draws the momentum from N(0, mass).
inline void draw_momentum(PhasePoint& point, Random& random, const LeapfrogOptions& options = {}) {
  options.check_sizes(point.momentum.size());
  for (double& entry : point.momentum) entry = random.normal();
  if (options.dense()) detail::divide_upper(options.correlation_factor, point.momentum);
  for (Eigen::Index i = 0; i < point.momentum.size(); ++i) {
    point.momentum[i] /= std::sqrt(options.inverse_mass_at(i));
  }
}

inline double kinetic_energy(const PhasePoint& point, const LeapfrogOptions& options = {}) {
  options.check_sizes(point.momentum.size());
  if (options.dense()) {
    Eigen::VectorXd velocity = point.momentum;
    detail::apply_inverse_mass(options, velocity);
    return velocity.dot(point.momentum) / 2;
  }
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

/// Moves in a straight line for `time`, which may be negative. Under a dense mass, a bounce turns
/// all coordinates of the velocity, so the walls are met one by one.
inline bool drift_dense(PhasePoint& point, double time, const LeapfrogOptions& options,
                        Eigen::VectorXd& velocity) {
  constexpr int most_bounces = 1000;
  const auto& [lower, upper] = options.bounds;
  for (int bounce = 0; bounce < most_bounces; ++bounce) {
    velocity = point.momentum;
    apply_inverse_mass(options, velocity);
    Eigen::Index wall = -1;
    double share = 1;  // of the time, until the first wall
    for (Eigen::Index i = 0; i < lower.size(); ++i) {
      const double way = time * velocity[i];
      const double room = (way > 0 ? upper[i] : lower[i]) - point.position[i];
      if (std::abs(room) >= share * std::abs(way)) continue;
      share = room / way;
      wall = i;
    }
    point.position += share * time * velocity;
    if (!std::isfinite(point.position.sum())) return false;
    point.position = options.bounds.clamp(std::move(point.position));
    if (wall < 0) return true;
    point.momentum[wall] -= 2 * velocity[wall] /
                            (options.inverse_mass_at(wall) *
                             options.correlation_factor.row(wall).head(wall + 1).squaredNorm());
    time *= 1 - share;
  }
  return false;
}

inline bool drift_diagonal(PhasePoint& point, double time, const LeapfrogOptions& options) {
  for (Eigen::Index i = 0; i < point.position.size(); ++i) {
    double& position = point.position[i];
    position += time * options.inverse_mass_at(i) * point.momentum[i];
    if (!std::isfinite(position)) return false;
    if (options.bounds.lower.size() == 0) continue;
    reflect_between(options.bounds.lower[i], options.bounds.upper[i], position, point.momentum[i]);
  }
  return true;
}

/// One leapfrog step; false if it reached a point that is not finite.
template <class Potential>
bool leapfrog_step(const Potential& potential, PhasePoint& point, double step_size,
                   const LeapfrogOptions& options, Eigen::VectorXd& scratch) {
  point.momentum -= step_size / 2 * point.gradient;
  if (!(options.dense() ? drift_dense(point, step_size, options, scratch)
                        : drift_diagonal(point, step_size, options))) {
    return false;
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
  Eigen::VectorXd scratch;
  for (int i = 0; i < options.steps; ++i) {
    if (!detail::leapfrog_step(potential, point, options.step_size, options, scratch)) return false;
  }
  return std::isfinite(point.momentum.squaredNorm());
}

}  // namespace sympost
