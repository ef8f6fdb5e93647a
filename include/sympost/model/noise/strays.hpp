#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <numeric>
#include <span>
#include <sympost/core/math.hpp>
#include <vector>

// A stray row is one that the curve and its noise do not explain: a slip of the pen, a fill value,
// a bubble. Which rows are stray is a variant, and the evidence sums over the probable sets.
namespace sympost::detail {

struct StrayTuning {
  static constexpr std::size_t rows_per_stray = 6;  ///< at least
  static constexpr std::size_t spare_rows = 3;      ///< that the constants must leave of the rest
  /// Half of all stray rows lie within e to this power of noise levels.
  static constexpr double log_reach = 4;
  /// A set is fitted if it is within so many nats of having none, before the curve lets it go.
  static constexpr double slack = 6;
  static constexpr int rounds = 4;  ///< of choosing a set and fitting without it
  static constexpr double hiding_leverage =
      0.9;  ///< from which a row is tried as stray on suspicion
};

inline std::size_t most_strays(std::size_t rows, std::size_t rank) {
  return std::min(rows / StrayTuning::rows_per_stray,
                  rows - std::min(rows, rank + StrayTuning::spare_rows));
}

/// Given that there are any, k rows have probability 1/(k(k + 1)), and all sets of k are alike.
inline double log_stray_prior(std::size_t strays, std::size_t rows) {
  const auto k = static_cast<double>(strays);
  double log_prior = -std::log(k * (k + 1));
  for (std::size_t i = 0; i < strays; ++i) {
    log_prior += std::log(static_cast<double>(i + 1) / static_cast<double>(rows - i));
  }
  return log_prior;
}

/// Of a stray row's residual. The logarithm of its size in noise levels has a heavy tail itself, so
/// 1e20 is hardly stranger than 100. Within one noise level the density is flat.
inline double log_stray_density(double residual, double noise) {
  constexpr double reach = StrayTuning::log_reach;
  const double size = std::max(std::abs(residual), noise);
  const double tail = reach + std::log(size / noise);
  return std::log(reach / (tail * tail) / (2 * size) / (1 + (1 / reach)));
}

/// The most probable set that is not empty, with the curve held still, in rising order. It is empty
/// if none comes near having no strays. Residuals are in units of the error bars, and `floor` is
/// the least sum of squares.
inline std::vector<std::uint32_t> likely_strays(std::span<const double> residuals, std::size_t rank,
                                                bool noise_known, double floor) {
  const std::size_t rows = residuals.size();
  const std::size_t most = most_strays(rows, rank);
  if (most == 0 || !std::ranges::all_of(residuals, [](double r) { return std::isfinite(r); }))
    return {};
  std::vector<std::uint32_t> order(rows);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::partial_sort(order, order.begin() + static_cast<std::ptrdiff_t>(most), {},
                            [&](std::uint32_t i) { return std::pair(-std::abs(residuals[i]), i); });
  std::vector<double> rss(most + 1);  // without so many of the largest
  for (std::size_t i = rows; i-- > 0;) {
    const std::size_t k = std::min(i, most);
    rss[k] = rss[std::min(i + 1, most)] + (residuals[order[i]] * residuals[order[i]]);
  }
  double log_strays = 0;
  double log_sets = 0;
  double best = -infinity;
  std::size_t count = 0;
  for (std::size_t k = 0; k <= most; ++k) {
    const auto left = static_cast<double>(rows - k);
    const double variance =
        noise_known ? 1 : std::max(rss[k], floor) / (left - static_cast<double>(rank));
    double value =
        -0.5 * ((left * std::log(2 * std::numbers::pi * variance)) + (rss[k] / variance));
    if (k > 0) {
      log_strays += log_stray_density(residuals[order[k - 1]], std::sqrt(variance));
      log_sets += std::log(static_cast<double>(k) / (left + 1));
    }
    value += k == 0 ? -StrayTuning::slack : log_strays + log_sets - std::log(k * (k + 1));
    if (value > best) count = k;
    best = std::max(best, value);
  }
  order.resize(count);
  std::ranges::sort(order);
  return order;
}

}  // namespace sympost::detail
