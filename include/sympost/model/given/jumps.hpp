#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <sympost/model/dataset.hpp>
#include <sympost/model/noise/strays.hpp>
#include <utility>
#include <vector>

namespace sympost::detail {

/// The rows, in rising order, that jump away from their neighbours along a column. They need no
/// curve to be found, so a search can leave them out before any curve bends to them.
inline std::vector<std::uint32_t> jumping_rows(const Dataset& data, std::size_t column,
                                               std::size_t constants) {
  constexpr std::size_t window = 7;
  constexpr double jump = 4;  // in spreads of the window without its two extremes
  const std::size_t rows = data.rows();
  if (rows < window) return {};
  std::vector<std::uint32_t> order(rows);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::sort(order, {}, [&](auto row) { return std::pair(data.x(row, column), row); });
  std::vector<double> deviations(rows);
  std::vector<double> spreads(rows);
  for (std::size_t i = 0; i < rows; ++i) {
    const std::size_t first = std::min(i - std::min(i, window / 2), rows - window);
    std::array<double, window> near{};
    for (std::size_t k = 0; k < window; ++k) near[k] = data.y[order[first + k]];
    std::ranges::sort(near);
    deviations[i] = std::abs(data.y[order[i]] - near[window / 2]);
    spreads[i] = near[window - 2] - near[1];
  }
  const double usual = median(spreads);
  std::vector<std::pair<double, std::uint32_t>> jumps;
  for (std::size_t i = 0; i < rows; ++i) {
    if (deviations[i] > jump * std::max(spreads[i], usual / 2))
      jumps.emplace_back(-deviations[i], order[i]);
  }
  std::ranges::sort(jumps);
  order.resize(std::min(jumps.size(), most_strays(rows, constants)));
  for (std::size_t i = 0; i < order.size(); ++i) order[i] = jumps[i].second;
  std::ranges::sort(order);
  return order;
}

}  // namespace sympost::detail
