#pragma once

#include <cmath>
#include <concepts>
#include <sympost/core/eigen.hpp>
#include <sympost/core/error.hpp>
#include <sympost/core/math.hpp>
#include <sympost/core/random.hpp>
#include <type_traits>

namespace sympost {

struct NoPayload {
  void serialize(auto& /*archive*/) {}
};

/// The logarithm of an unbiased estimate of a density, and whatever was found on the way to it.
template <class Payload = NoPayload>
struct DensityEstimate {
  double log_density = -infinity;
  Payload payload{};

  void serialize(auto& archive) { archive(log_density, payload); }
};

/// `density(x)` returns the log density, up to a constant.
template <class D>
concept ExactDensity = std::is_invocable_r_v<double, D&, const Eigen::VectorXd&>;

/// `density(x, random)` returns an estimate. A chain keeps the estimate of its current state, and
/// so targets the estimate's expectation exactly (Andrieu and Roberts, 2009).
template <class D, class Payload>
concept EstimatedDensity =
    std::is_invocable_r_v<DensityEstimate<Payload>, D&, const Eigen::VectorXd&, Random&>;

/// A density without a gradient. A log density of −∞ or NaN means zero.
template <class D, class Payload = NoPayload>
concept ExpensiveDensity =
    EstimatedDensity<D, Payload> || (ExactDensity<D> && std::same_as<Payload, NoPayload>);

/// The known part of a potential that has none.
struct FlatPotential {
  double operator()(const Eigen::VectorXd& x, Eigen::VectorXd& gradient) const {
    gradient.setZero(x.size());
    return 0;
  }
};

namespace detail {

template <class Payload, class Density>
DensityEstimate<Payload> estimate_density(Density& density, const Eigen::VectorXd& x,
                                          Random& random) {
  DensityEstimate<Payload> estimate;
  if constexpr (EstimatedDensity<Density, Payload>) {
    estimate = density(x, random);
  } else {
    estimate.log_density = density(x);
  }
  require(estimate.log_density != infinity, "the density must not be infinite");
  if (std::isnan(estimate.log_density)) estimate.log_density = -infinity;
  return estimate;
}

}  // namespace detail
}  // namespace sympost
