#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <sympost/core/error.hpp>
#include <sympost/core/math.hpp>

namespace sympost {

/// What is known about a named constant before the data: bounds, a distribution, or both.
struct ConstantPrior {
  enum class Shape : std::uint8_t { none, normal, lognormal, uniform };

  Shape shape = Shape::none;  ///< `none` keeps the evidence's own prior, within the bounds
  double location = 0;        ///< the mean of the constant, or of its logarithm
  double scale = 1;           ///< its standard deviation
  double lower = -infinity;
  double upper = infinity;

  static ConstantPrior bounded(double lower, double upper) {
    return {.lower = lower, .upper = upper};
  }
  static ConstantPrior normal(double mean, double sd) { return {Shape::normal, mean, sd}; }
  static ConstantPrior lognormal(double mean, double sd) { return {Shape::lognormal, mean, sd, 0}; }

  /// In the Laplace approximation, it is as wide as the Gaussian of the same height.
  static ConstantPrior uniform(double lower, double upper) {
    return {Shape::uniform, 0, (upper - lower) / std::sqrt(2 * std::numbers::pi), lower, upper};
  }

  void validate(const std::string& name) const {
    detail::require(lower < upper, "the lower bound of " + name + " must be below its upper bound");
    detail::require(
        std::isfinite(location) && scale > 0 && std::isfinite(scale),
        "the prior of " + name + " needs a finite location and a positive, finite width");
    detail::require(mass() > 0, "the bounds of " + name + " leave nothing of its prior");
  }

  [[nodiscard]] bool allows(double value) const {
    return value >= lower && value <= upper && (shape != Shape::lognormal || value > 0);
  }

  /// How many standard deviations the value lies from the prior's centre.
  [[nodiscard]] double z_score(double value) const {
    if (shape == Shape::normal) return (value - location) / scale;
    return shape == Shape::lognormal ? (std::log(value) - location) / scale : 0;
  }

  /// The square root of the precision that the prior adds at this value.
  [[nodiscard]] double slope(double value) const {
    if (shape == Shape::none) return 0;
    return 1 / (shape == Shape::lognormal ? scale * value : scale);
  }

  /// The share of the distribution that the bounds leave.
  [[nodiscard]] double mass() const {
    if (shape == Shape::none) return 1;
    if (shape == Shape::uniform) return (upper - lower) / (scale * std::sqrt(2 * std::numbers::pi));
    const double low = shape == Shape::lognormal && lower <= 0 ? -infinity : z_score(lower);
    const double high = z_score(upper);
    const auto tail = [](double z) { return std::erfc(z / std::numbers::sqrt2) / 2; };
    return low > 0 ? tail(low) - tail(high) : tail(-high) - tail(-low);
  }

  void serialize(auto& archive) { archive(shape, location, scale, lower, upper); }
  bool operator==(const ConstantPrior&) const = default;
};

}  // namespace sympost
