#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <sympost/core/math.hpp>
#include <utility>
#include <vector>

// The numbers that `estimate` can read from a curve.
namespace sympost {

/// One draw of the curve, at about a thousand rising points. They cover the range that was asked
/// for, and any points that a quantity added.
struct TracedCurve {
  std::span<const double> x;
  std::span<const double> y;
  std::pair<double, double> within;
  std::pair<double, double> data_range;

  /// The first point that is not below the value.
  [[nodiscard]] std::size_t place(double value) const {
    return std::min<std::size_t>(std::ranges::lower_bound(x, value) - x.begin(), x.size() - 1);
  }
  [[nodiscard]] double at(double value) const { return y[place(value)]; }
};

/// The least input at which the curve reaches a value.
struct Where {
  static constexpr bool is_place = true;
  double value = 0;

  static std::string name() { return "where"; }
  double operator()(const TracedCurve& curve) const {
    for (std::size_t i = curve.place(curve.within.first); i < curve.place(curve.within.second);
         ++i) {
      const double before = curve.y[i] - value;
      const double after = curve.y[i + 1] - value;
      if (before == 0) return curve.x[i];
      if (std::isfinite(before - after) && (after == 0 || (before < 0) != (after < 0)))
        return std::lerp(curve.x[i], curve.x[i + 1], before / (before - after));
    }
    return not_a_number;
  }
};

/// The same for a share of the way between the curve's values at the two ends of the data.
struct WhereShare {
  static constexpr bool is_place = true;
  double share = 0.5;

  static std::string name() { return "where"; }
  static double divisor(const TracedCurve& curve) {
    return curve.at(curve.data_range.second) - curve.at(curve.data_range.first);
  }
  double operator()(const TracedCurve& curve) const {
    const double first = curve.at(curve.data_range.first);
    const double last = curve.at(curve.data_range.second);
    return first == last ? not_a_number : Where{first + (share * (last - first))}(curve);
  }
};

/// The input at which the curve is highest, unless that is at an end.
struct Peak {
  static constexpr bool is_place = true;

  static std::string name() { return "peak"; }
  double operator()(const TracedCurve& curve) const {
    std::optional<std::size_t> first;
    std::size_t best = 0;
    std::size_t last = 0;
    for (std::size_t i = curve.place(curve.within.first); i <= curve.place(curve.within.second);
         ++i) {
      if (!std::isfinite(curve.y[i])) continue;
      if (!first) first = best = i;
      if (curve.y[i] > curve.y[best]) best = i;
      last = i;
    }
    return first && best != first && curve.y[best] > curve.y[last] ? curve.x[best] : not_a_number;
  }
};

struct PeakHeight {
  static std::string name() { return "peak_height"; }
  double operator()(const TracedCurve& curve) const {
    const double place = Peak()(curve);
    return std::isnan(place) ? place : curve.at(place);
  }
};

/// Between two values of the input, by the trapezoid rule.
struct Area {
  double from = 0;
  double to = 0;

  static std::string name() { return "area"; }
  [[nodiscard]] std::vector<double> points() const {
    constexpr int steps = 1000;
    std::vector<double> points;
    for (int i = 0; i <= steps; ++i)
      points.push_back(std::lerp(from, to, static_cast<double>(i) / steps));
    return points;
  }
  double operator()(const TracedCurve& curve) const {
    double sum = 0;
    for (std::size_t i = curve.place(std::min(from, to)); i < curve.place(std::max(from, to)); ++i)
      sum += (curve.x[i + 1] - curve.x[i]) * (curve.y[i] + curve.y[i + 1]) / 2;
    return from < to ? sum : -sum;
  }
};

/// At one value of the input; from one side where the curve ends there.
struct Slope {
  double at = 0;

  static std::string name() { return "slope"; }
  [[nodiscard]] std::vector<double> points() const { return {at}; }
  double operator()(const TracedCurve& curve) const {
    const std::size_t i = curve.place(at);
    const auto secant = [&](std::size_t from) {
      return (curve.y[from + 1] - curve.y[from]) / (curve.x[from + 1] - curve.x[from]);
    };
    const double left = secant(i - 1);
    const double right = secant(i);
    return std::isnan(left) ? right : std::isnan(right) ? left : (left + right) / 2;
  }
};

}  // namespace sympost
