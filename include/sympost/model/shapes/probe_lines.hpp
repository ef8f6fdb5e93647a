#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <sympost/core/random.hpp>
#include <sympost/model/dataset.hpp>
#include <vector>

namespace sympost::detail {

/// Where a shape is checked: lines along one input over its whole range. The other inputs are held
/// at rows of the data, and at corners of their ranges.
struct ProbeLines {
  static constexpr Eigen::Index steps_alone = 64;
  static constexpr Eigen::Index steps_among_others = 12;
  static constexpr Eigen::Index lines_among_others = 16;

  ProbeLines(const Dataset& data, Eigen::Index along) : column(along) {
    data.validate();
    require(data.rows() > 0, "a shape needs data with rows");
    target_size = data.y.cwiseAbs().mean();
    const bool alone = data.x.cols() == 1;
    const std::vector<double> places = places_on(data, alone ? steps_alone : steps_among_others);
    length = std::ssize(places);
    const Eigen::Index lines = alone ? 1 : lines_among_others;
    points.resize(lines * length, data.x.cols());
    Random random(0);
    for (Eigen::Index j = 0; j < data.x.cols(); ++j) {
      const double low = data.x.col(j).minCoeff();
      const double high = data.x.col(j).maxCoeff();
      // Every corner of up to three other inputs, and random ones of more.
      const Eigen::Index bit = j > column ? j - 1 : j;
      for (Eigen::Index line = 0; line < lines; ++line) {
        const bool upper = bit < 3 ? ((line / 2) >> bit) % 2 == 1 : random.chance(0.5);
        const double corner = upper ? high : low;
        const double held = line % 2 == 0 ? data.x(line * data.x.rows() / lines, j) : corner;
        for (Eigen::Index i = 0; i < length; ++i)
          points((line * length) + i, j) = j == column ? places[i] : held;
      }
    }
  }

  /// Whether `holds(x, y)` for each line, on the points where the curve is finite.
  template <class Test>
  [[nodiscard]] bool all(const Eigen::VectorXd& values, const Test& holds) const {
    std::vector<double> x;
    std::vector<double> y;
    for (Eigen::Index begin = 0; begin < values.size(); begin += length) {
      x.clear();
      y.clear();
      for (Eigen::Index i = begin; i < begin + length; ++i) {
        if (!std::isfinite(values[i])) continue;
        x.push_back(points(i, column));
        y.push_back(values[i]);
      }
      if (!holds(x, y)) return false;
    }
    return true;
  }

  Eigen::Index column;
  double target_size = 0;
  Eigen::Index length = 0;  ///< of a line, in points
  Eigen::MatrixXd points;   ///< line after line

 private:
  /// Even steps, and as many among the sorted rows, which may crowd at one end.
  [[nodiscard]] std::vector<double> places_on(const Dataset& data, Eigen::Index steps) const {
    std::vector<double> sorted(data.x.col(column).data(), data.x.col(column).data() + data.rows());
    std::ranges::sort(sorted);
    std::vector<double> places{sorted.back()};
    for (Eigen::Index i = 0; i < steps; ++i) {
      const double share = static_cast<double>(i) / static_cast<double>(steps);
      const double rank = share * static_cast<double>(sorted.size() - 1);
      const auto below = static_cast<std::size_t>(rank);
      const double above = sorted[std::min(below + 1, sorted.size() - 1)];
      places.push_back(sorted[0] + (share * (sorted.back() - sorted[0])));
      places.push_back(sorted[below] + ((rank - std::floor(rank)) * (above - sorted[below])));
    }
    std::ranges::sort(places);
    places.erase(std::unique(places.begin(), places.end()), places.end());
    return places;
  }
};

}  // namespace sympost::detail
