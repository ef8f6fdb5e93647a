#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <numbers>
#include <sympost/core/math.hpp>
#include <sympost/core/random.hpp>
#include <sympost/mcmc/draws.hpp>
#include <sympost/mcmc/matrix_roots.hpp>
#include <vector>

namespace sympost {

/// The logarithm of a density's integral, from draws of it, by bridge sampling (Meng and Wong,
/// 1996). The first half of each chain places a Gaussian, and `count` of the other draws are
/// compared with as many from that. NaN if the draws do not span every dimension.
template <std::invocable<const Eigen::VectorXd&> LogDensity>
double log_normaliser(const Draws& draws, LogDensity&& log_density, Random& random,
                      Eigen::Index count = 1000) {
  const Eigen::Index size = draws.dimension();
  const Eigen::Index half = draws.length() / 2;
  const Eigen::Index pool = draws.chains() * half;
  detail::require(pool > size && count > 0, "bridge sampling needs more draws");
  Eigen::MatrixXd deviations(size, pool);
  Eigen::VectorXd mean = Eigen::VectorXd::Zero(size);
  for (Eigen::Index i = 0; i < pool; ++i) mean += deviations.col(i) = draws(i / half, i % half);
  mean /= static_cast<double>(pool);
  for (Eigen::Index i = 0; i < pool; ++i) deviations.col(i) -= mean;
  const auto root = detail::triangular_root(deviations / std::sqrt(static_cast<double>(pool)));
  if (!root) return not_a_number;
  double log_volume = 0.5 * static_cast<double>(size) * std::log(2 * std::numbers::pi);
  for (Eigen::Index k = 0; k < size; ++k) log_volume += std::log((*root)(k, k));

  // Of the density over the Gaussian's.
  const auto log_ratio = [&](const Eigen::VectorXd& x) -> double {
    Eigen::VectorXd z = x - mean;
    detail::divide_lower(*root, z);
    const double value = log_density(x);
    return std::isnan(value) ? -infinity : value + (0.5 * z.squaredNorm()) + log_volume;
  };
  count = std::min(count, pool);
  std::vector<double> at_draws;
  std::vector<double> at_proposals;
  Eigen::VectorXd point(size);
  for (Eigen::Index i = 0; i < count; ++i) {
    const Eigen::Index pick = i * pool / count;
    at_draws.push_back(log_ratio(draws(pick / half, half + (pick % half))));
    for (double& z : point) z = random.normal();
    detail::multiply_lower(*root, point);
    at_proposals.push_back(log_ratio(point + mean));
  }

  constexpr int most_iterations = 200;
  constexpr double tolerance = 1e-6;
  double estimate = detail::median(at_draws);
  for (int iteration = 0; iteration < most_iterations; ++iteration) {
    double above = 0;
    double below = 0;
    for (const double ratio : at_proposals) above += 1 / (1 + std::exp(estimate - ratio));
    for (const double ratio : at_draws) below += 1 / (1 + std::exp(ratio - estimate));
    const double change = std::log(above / below);
    if (!std::isfinite(change)) return not_a_number;
    estimate += change;
    if (std::abs(change) < tolerance) break;
  }
  return estimate;
}

}  // namespace sympost
