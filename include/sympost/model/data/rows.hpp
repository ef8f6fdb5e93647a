#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <sympost/core/random.hpp>
#include <sympost/formula/evaluator.hpp>
#include <sympost/model/dataset.hpp>
#include <vector>

namespace sympost::detail {

/// The rows of up to `count` that stand for all: one from each stretch, or the highest or the
/// lowest measurement if that is in it.
inline std::vector<std::size_t> spread_rows(const Eigen::VectorXd& y, std::size_t count) {
  const auto all = static_cast<std::size_t>(y.size());
  std::vector<std::size_t> rows(std::min(count, all));
  Random random(0);
  for (std::size_t i = 0; i < rows.size(); ++i) {
    const std::size_t begin = i * all / rows.size();
    rows[i] = begin + random.below(((i + 1) * all / rows.size()) - begin);
  }
  if (rows.empty()) return rows;
  for (const double* extreme :
       {std::min_element(y.data(), y.data() + all), std::max_element(y.data(), y.data() + all)}) {
    const auto row = static_cast<std::size_t>(extreme - y.data());
    rows[(((row + 1) * rows.size()) - 1) / all] = row;
  }
  return rows;
}

/// One block of rows from all over the data, which starting values are made to suit.
struct RowSample {
  explicit RowSample(const Dataset& data)
      : rows(spread_rows(data.y, BlockTape<double>::block_rows)), x(data.subset(rows).x) {
    const auto [low, high] =
        std::ranges::minmax_element(rows, {}, [&](std::size_t row) { return data.y[row]; });
    extremes = {static_cast<std::size_t>(low - rows.begin()),
                static_cast<std::size_t>(high - rows.begin())};
  }

  std::vector<std::size_t> rows;
  Columns<double> x;
  std::array<std::size_t, 2> extremes{};  ///< the places of the lowest and the highest measurement
};

/// An error bar counts as no finer than the rounding of its measurement. A zero is taken to be
/// rounded like the least of the other measurements.
inline Eigen::VectorXd effective_error_bars(const Dataset& data) {
  if (data.trials.size() > 0) return data.trials.cwiseSqrt().cwiseInverse();
  constexpr double finest = 1e-15;
  double least = infinity;
  for (const double y : data.y) least = y == 0 ? least : std::min(least, std::abs(y));
  Eigen::VectorXd bars = data.sigma;
  for (Eigen::Index i = 0; i < bars.size() && least < infinity; ++i) {
    bars[i] = std::max(bars[i], finest * std::max(std::abs(data.y[i]), least));
  }
  return bars;
}

/// A data set laid out for fitting.
struct Rows {
  /// Whether error bars differ so much that one row's rounding may drown the others.
  static bool is_graded(const Eigen::VectorXd& bars) {
    constexpr double ratio = 1e4;
    return bars.size() > 0 && bars.maxCoeff() > ratio * bars.minCoeff();
  }

  /// `keep_matrix` keeps the inputs also as forward models and constraints take them.
  Rows(const Dataset& data, bool keep_matrix)
      : x(data.x),
        y(simd::padded<double>(data.rows())),
        sigma(effective_error_bars(data)),
        sample(data),
        graded(is_graded(sigma)),
        x_sigma(data.x_sigma) {
    std::copy_n(data.y.data(), data.rows(), y.begin());
    if (keep_matrix) matrix = data.x;
    for (Eigen::Index c = 0; c < data.levels.cols(); ++c) {
      levels.emplace_back(data.levels.col(c).data(), data.levels.col(c).data() + data.rows());
      level_counts.push_back(data.categories[c].levels.size());
    }
  }

  [[nodiscard]] std::size_t size() const { return x.rows(); }
  [[nodiscard]] double error_bar(std::size_t row) const {
    return sigma.size() > 0 ? sigma[row] : 1;
  }

  Columns<double> x;
  simd::Buffer<double> y;
  Eigen::VectorXd sigma;
  Eigen::MatrixXd matrix;
  RowSample sample;
  bool graded;
  Eigen::MatrixXd x_sigma;
  std::vector<std::vector<std::uint32_t>> levels;  ///< by category, then row
  std::vector<std::size_t> level_counts;
};

}  // namespace sympost::detail
