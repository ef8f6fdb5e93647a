#pragma once

#include <algorithm>
#include <cmath>
#include <support/densities.hpp>
#include <sympost/mcmc/diagnostics.hpp>

namespace moments {

/// How far the mean of some draws lies from its true value, in Monte Carlo standard errors.
inline double error(const Eigen::MatrixXd& chains, double truth) {
  const double z = std::abs(chains.mean() - truth) / sympost::mcse_mean(chains);
  return std::isnan(z) ? sympost::infinity : z;
}

/// The same for E[xᵃ yᵇ].
inline double error(const sympost::Draws& draws, int a, int b, double truth) {
  return error(draws.map([&](const auto& x) { return std::pow(x[0], a) * std::pow(x[1], b); }),
               truth);
}

inline double worst_error(const sympost::Draws& draws, const densities::CorrelatedGaussian& truth) {
  return std::max({error(draws, 1, 0, 0), error(draws, 0, 1, 0), error(draws, 2, 0, 1),
                   error(draws, 0, 2, 1), error(draws, 1, 1, truth.correlation)});
}

inline double worst_error(const sympost::Draws& draws, const densities::Banana& truth) {
  const double variance = (2 * truth.bend * truth.bend) + (truth.width * truth.width);
  return std::max({error(draws, 1, 0, 0), error(draws, 0, 1, 0), error(draws, 2, 0, 1),
                   error(draws, 0, 2, variance), error(draws, 1, 1, 0),
                   error(draws, 2, 1, 2 * truth.bend)});
}

}  // namespace moments
