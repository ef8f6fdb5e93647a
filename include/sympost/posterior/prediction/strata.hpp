#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <span>
#include <sympost/model/link.hpp>
#include <vector>

namespace sympost::detail {

/// The curve at one row, and the noise level, under one draw of the constants.
struct DrawnValue {
  double curve;
  double noise;
};

/// Draws of nearly the same value.
struct Stratum {
  double share;   ///< of all draws
  double centre;  ///< their median
  double spread;  ///< on the link
  double noise;   ///< their root mean square
};

/// Sums up hundreds of draws in a few strata, the finest in the tails, so that a mixture of them
/// stays cheap. Draws that are not finite are in none.
inline void stratify(std::vector<DrawnValue>& values, const Link& link,
                     std::vector<Stratum>& strata) {
  constexpr std::array ends{0.01, 0.03, 0.07, 0.15, 0.3, 0.5, 0.7, 0.85, 0.93, 0.97, 0.99, 1.0};
  const auto all = static_cast<double>(values.size());
  std::erase_if(values, [](const DrawnValue& value) { return !std::isfinite(value.curve); });
  std::ranges::sort(values, {}, &DrawnValue::curve);
  strata.clear();
  std::size_t begin = 0;
  for (const double end : ends) {
    const auto count =
        static_cast<std::size_t>(std::lround(end * static_cast<double>(values.size()))) - begin;
    if (count < 2 && begin + count < values.size()) continue;
    if (count == 0) break;
    const auto part = std::span(values).subspan(begin, count);
    begin += count;
    double squares = 0;
    for (const DrawnValue& value : part) squares += value.noise * value.noise;
    const std::size_t sixth = count / 6;  // of a Gaussian, beyond one standard deviation
    const double spread = link.residual(part[count - 1 - sixth].curve, part[sixth].curve) / 2;
    strata.push_back({static_cast<double>(count) / all,
                      (part[(count - 1) / 2].curve / 2) + (part[count / 2].curve / 2),
                      std::isfinite(spread) ? spread : 0,
                      std::sqrt(squares / static_cast<double>(count))});
  }
}

}  // namespace sympost::detail
