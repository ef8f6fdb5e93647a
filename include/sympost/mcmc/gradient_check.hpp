#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <sympost/core/number_text.hpp>
#include <sympost/mcmc/scale_search.hpp>
#include <utility>
#include <vector>

namespace sympost {
namespace detail {

/// The potential's slope along coordinate i, if it contradicts the gradient at every step size. A
/// gradient between the slopes to the left and to the right passes, so a kink does.
template <class Potential>
std::optional<double> contradicting_slope(const Potential& potential, const PhasePoint& point,
                                          Eigen::Index i, double scale, const Box& bounds) {
  constexpr double tolerance = 0.02;  // of the gradient, plus 1/scale
  Eigen::VectorXd x = point.position;
  Eigen::VectorXd unused(x.size());
  const auto slope = [&](double step) {
    x[i] = point.position[i] + step;
    if (bounds.clamp(x)[i] != x[i]) return not_a_number;
    return (potential(x, unused) - point.potential) / (x[i] - point.position[i]);
  };
  const double claimed = point.gradient[i];
  const double slack = tolerance * (std::abs(claimed) + (1 / scale));
  std::optional<double> found;
  for (const double share : {1e-3, 1e-1}) {  // the long step is for a potential with few digits
    const double left = slope(-share * scale);
    const double right = slope(share * scale);
    if (!std::isfinite(left + right)) break;
    if (std::min(left, right) - slack <= claimed && claimed <= std::max(left, right) + slack) {
      return std::nullopt;
    }
    if (!found) found = (left + right) / 2;
  }
  return found;
}

/// About the distance along coordinate i over which the potential changes by a nat, or by enough to
/// show in single precision. It is found without the gradient, which is in doubt.
template <class Potential>
double distance_of_change(const Potential& potential, const PhasePoint& start, Eigen::Index i,
                          const Box& bounds) {
  constexpr int most_trials = 30;
  constexpr double factor = 4;
  constexpr double visible_share = 1e-4;
  const double enough = std::max(1.0, visible_share * std::abs(start.potential));
  const double width = bounds.lower.size() > 0 ? bounds.upper[i] - bounds.lower[i] : infinity;
  Eigen::VectorXd x = start.position;
  Eigen::VectorXd unused(x.size());
  // A side without density tells nothing, as the start may stand at an edge.
  const auto near = [&](double distance) {
    double change = not_a_number;
    for (const double way : {-distance, distance}) {
      x[i] = start.position[i] + way;
      const double value = potential(bounds.clamp(x), unused);
      if (std::isfinite(value)) change = std::fmax(change, std::abs(value - start.potential));
    }
    return distance < width && change <= enough;
  };
  double distance = first_scale(start.position[i]);
  int trials = 0;
  while (++trials < most_trials && !near(distance)) distance /= factor;
  while (++trials < most_trials && near(factor * distance)) distance *= factor;
  return distance;
}

/// The point at rest at the start of a chain.
template <class Potential>
PhasePoint checked_start(const Potential& potential, const Eigen::VectorXd& start) {
  PhasePoint point = phase_point(potential, start);
  require(point.gradient.size() == start.size(),
          "the potential's gradient must have the size of the position");
  require(std::isfinite(point.potential + point.gradient.squaredNorm()),
          "the potential and its gradient must be finite at the start");
  return point;
}

}  // namespace detail

/// Throws an `InputError` that names a coordinate, if finite differences contradict the gradient by
/// more than about a tenth. It looks around x and not at x, since at an optimum a gradient of the
/// wrong sign or size is right. Of more than 256 coordinates it checks so many, evenly spaced.
template <DifferentiablePotential Potential>
void check_gradient(const Potential& potential, const Eigen::VectorXd& x, const Box& bounds = {}) {
  constexpr int points = 2;
  constexpr int most_attempts = 20;
  constexpr Eigen::Index most_coordinates = 256;
  LeapfrogOptions{.bounds = bounds}.validate(x);
  const PhasePoint start = detail::checked_start(potential, x);
  std::vector<std::pair<Eigen::Index, double>> scales;
  for (Eigen::Index k = 0, count = std::min(x.size(), most_coordinates); k < count; ++k) {
    const Eigen::Index i = count == 1 ? 0 : k * (x.size() - 1) / (count - 1);
    scales.emplace_back(i, detail::distance_of_change(potential, start, i, bounds));
  }
  Random random;
  double reach = 1;
  for (int attempt = 0, checked = 0; attempt < most_attempts && checked < points; ++attempt) {
    Eigen::VectorXd nearby = x;
    for (const auto& [i, scale] : scales) {
      double way = reach * scale * random.uniform(0.5, 1);
      nearby[i] += random.chance(0.5) ? way : -way;
      if (bounds.lower.size() == 0) continue;
      detail::reflect_between(bounds.lower[i], bounds.upper[i], nearby[i], way);
    }
    const PhasePoint point = phase_point(potential, nearby);
    if (!std::isfinite(point.potential + point.gradient.sum())) {
      reach /= 2;
      continue;
    }
    ++checked;
    for (const auto& [i, scale] : scales) {
      const auto slope = detail::contradicting_slope(potential, point, i, scale, bounds);
      if (!slope) continue;
      throw InputError("the gradient is wrong: near the start, its coordinate " +
                       std::to_string(i) + " is " + detail::number_text(point.gradient[i], 4) +
                       ", but the slope of the potential (the negative log density) is " +
                       detail::number_text(*slope, 4));
    }
  }
}

}  // namespace sympost
