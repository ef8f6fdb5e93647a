#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>
#include <sympost/model/count_noise.hpp>
#include <vector>

namespace sympost::detail {

/// The quantiles at `tail`, ½ and 1 − `tail` of the negative binomial distribution with this mean
/// and variance. With `trials` above 0, they are shares of those, and beta-binomial.
inline std::array<double, 3> count_bounds(double mean, double variance, double trials,
                                          double tail) {
  constexpr double steps_per_sd = 20;
  constexpr double sds_below = 10;
  constexpr double sds_above = 25;
  constexpr double most_correlation = 0.99;
  const double unit = std::max(trials, 1.0);
  if (!(variance > 0) || mean <= 0 || (trials > 0 && mean >= 1)) return {mean, mean, mean};
  const double excess = std::max(0.0, (variance * unit / (mean * (trials > 0 ? 1 - mean : 1))) - 1);
  const PoissonNoise counts({.even = excess});
  const BinomialNoise shares(trials > 1 ? std::min(excess / (trials - 1), most_correlation) : 0);
  const double sd = unit * std::sqrt(variance);
  const double step = std::ceil(sd / steps_per_sd);
  const double first =
      std::max(0.0, std::floor((unit * mean) - (sds_below * sd))) + std::floor(step / 2);
  const double last =
      std::min(trials > 0 ? trials : infinity, (unit * mean) + (sds_above * (sd + 1)));
  if (!(first + step > first) || last < first) return {mean, mean, mean};
  std::vector<double> below(static_cast<std::size_t>((last - first) / step) + 1);
  for (std::size_t i = 0; i < below.size(); ++i) {
    const double count = first + (step * static_cast<double>(i));
    below[i] = std::exp(trials > 0 ? shares.log_density(count / trials, mean, 1 / std::sqrt(trials))
                                   : counts.log_density(count, mean, 1));
  }
  std::partial_sum(below.begin(), below.end(), below.begin());
  std::array bounds{tail, 0.5, 1 - tail};
  for (double& bound : bounds) {
    const auto steps = std::ranges::lower_bound(below, bound * below.back()) - below.begin();
    bound = (first + (step * static_cast<double>(steps))) / unit;
  }
  return bounds;
}

}  // namespace sympost::detail
