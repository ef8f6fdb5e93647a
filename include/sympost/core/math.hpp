#pragma once

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>
#include <vector>

namespace sympost {

inline constexpr double infinity = std::numeric_limits<double>::infinity();
inline constexpr double not_a_number = std::numeric_limits<double>::quiet_NaN();

/// log(exp a + exp b).
inline double log_add(double a, double b) {
  const double high = std::max(a, b);
  return std::isinf(high) ? high : high + std::log1p(std::exp(std::min(a, b) - high));
}

/// log Σ exp; −∞ for no terms.
inline double log_sum_exp(std::span<const double> terms) {
  double high = -infinity;
  for (const double term : terms) high = std::max(high, term);
  if (std::isinf(high)) return high;
  double sum = 0;
  for (const double term : terms) sum += std::exp(term - high);
  return high + std::log(sum);
}

namespace detail {

/// Of the values that are numbers; the lower one if their count is even.
inline double median(std::span<const double> values) {
  std::vector<double> list(values.begin(), values.end());
  std::erase_if(list, [](double value) { return std::isnan(value); });
  if (list.empty()) return not_a_number;
  const auto middle = list.begin() + ((std::ssize(list) - 1) / 2);
  std::ranges::nth_element(list, middle);
  return *middle;
}

}  // namespace detail
}  // namespace sympost
