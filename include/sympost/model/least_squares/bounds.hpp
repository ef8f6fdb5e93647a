#pragma once

#include <cmath>
#include <sympost/core/random.hpp>
#include <sympost/model/constant_prior.hpp>

// Starting values from what is known about a constant.
namespace sympost::detail {

/// More than bounds, so that least squares alone cannot solve for the constant.
inline bool has_centre(const ConstantPrior& prior) {
  return prior.shape == ConstantPrior::Shape::normal ||
         prior.shape == ConstantPrior::Shape::lognormal;
}

/// Of a prior that `has_centre`, whatever its bounds.
inline double draw_from(const ConstantPrior& prior, Random& random) {
  const double value = prior.location + (prior.scale * random.normal());
  return prior.shape == ConstantPrior::Shape::lognormal ? std::exp(value) : value;
}

/// Mirrors a start that lies outside its bounds, or failing that draws a point inside them.
inline double enter_bounds(const ConstantPrior& prior, double value, Random& random) {
  if (prior.allows(value)) return value;
  if (prior.allows(-value)) return -value;
  if (std::isfinite(prior.upper - prior.lower)) {
    return prior.lower > 0 ? prior.lower * std::pow(prior.upper / prior.lower, random.uniform())
                           : random.uniform(prior.lower, prior.upper);
  }
  const double bound = std::isfinite(prior.lower) ? prior.lower : prior.upper;
  const double margin = value == bound ? 1 : 2 * random.uniform() * (bound - value);
  return bound + margin;
}

}  // namespace sympost::detail
