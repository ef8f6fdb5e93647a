#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <span>
#include <sympost/formula/evaluator.hpp>
#include <sympost/model/least_squares/block_qr.hpp>
#include <sympost/search/baselines/error_meter.hpp>
#include <utility>
#include <vector>

namespace sympost {

/// For PySINDy's defaults, set `ridge` to 0.05 and `normalize` to false.
struct ThresholdingOptions {
  double ridge = 1e-10;   ///< the penalty on the squared coefficients while terms are chosen
  bool normalize = true;  ///< thresholds and ridge apply to terms scaled to a norm of 1
  int max_iterations = 20;
};

/// Sequentially thresholded least squares (Brunton, Proctor and Kutz, 2016) of a target on fixed
/// terms. One pass over the rows leaves the triangle of their QR factorisation, so that the work
/// for each threshold does not depend on the number of rows.
class ThresholdedLeastSquares {
 public:
  /// The terms must be finite on every row. Error bars weight the rows.
  ThresholdedLeastSquares(const Dataset& data, std::span<const Formula> terms,
                          const OperatorTable& operators, ThresholdingOptions options = {})
      : options_(options), count_(terms.size()) {
    detail::require(options.ridge >= 0 && options.max_iterations >= 1,
                    "ridge must not be negative, and max_iterations must be positive");
    constexpr Eigen::Index block = 512;
    const Eigen::VectorXd weights = detail::residual_weights(data);
    Evaluator evaluator(operators);
    triangle_.reset(count_ + 1, block);
    for (Eigen::Index begin = 0; begin < data.y.size(); begin += block) {
      const Eigen::Index rows = std::min(block, data.y.size() - begin);
      const Columns<double> x(data.x.middleRows(begin, rows));
      for (std::size_t j = 0; j <= count_; ++j) {
        const Eigen::VectorXd values = j < count_ ? evaluator.values(terms[j], x)
                                                  : Eigen::VectorXd(data.y.segment(begin, rows));
        double* const column = triangle_.column(j);
        for (Eigen::Index i = 0; i < block; ++i) {
          column[i] = i < rows ? values[i] * weights[begin + i] : 0;
        }
      }
      detail::require(triangle_.absorb(block), "a term of the library is too large to square");
    }
  }

  /// A threshold at which most terms go: the coefficient with which the smallest term alone would
  /// reach the size of the target.
  [[nodiscard]] double largest_threshold() const {
    double smallest = infinity;
    for (std::size_t j = 0; j < count_; ++j) {
      if (triangle_.norm(j) > 0) smallest = std::min(smallest, triangle_.norm(j) / scale(j));
    }
    return triangle_.norm(count_) / smallest;
  }

  /// A coefficient for each term, 0 for those left out. Those that stay are refitted without the
  /// ridge.
  [[nodiscard]] std::vector<double> operator()(double threshold) const {
    std::vector<std::size_t> support(count_);
    std::iota(support.begin(), support.end(), 0);
    for (int iteration = 0; iteration < options_.max_iterations; ++iteration) {
      const std::vector<double> scaled = solve(support, options_.ridge);
      if (std::erase_if(support, [&](auto j) { return std::abs(scaled[j]) < threshold; }) == 0)
        break;
    }
    std::vector<double> coefficients = solve(support, 0);
    for (std::size_t j = 0; j < count_; ++j) coefficients[j] /= scale(j);
    return coefficients;
  }

 private:
  [[nodiscard]] double scale(std::size_t j) const {
    return options_.normalize && triangle_.norm(j) > 0 ? triangle_.norm(j) : 1;
  }

  /// Least squares on the triangle's columns, stacked on √ridge · I.
  [[nodiscard]] std::vector<double> solve(std::span<const std::size_t> support,
                                          double ridge) const {
    const std::size_t size = support.size();
    const std::size_t rows = detail::simd::padded<double>(count_ + 1 + size);
    detail::BlockQR small;
    small.reset(size + 1, rows);
    for (std::size_t k = 0; k <= size; ++k) {
      const std::size_t j = k < size ? support[k] : count_;
      double* const column = small.column(k);
      std::fill_n(column, rows, 0.0);
      for (std::size_t i = 0; i <= j; ++i) column[i] = triangle_(i, j) / (k < size ? scale(j) : 1);
      if (k < size) column[count_ + 1 + k] = std::sqrt(ridge);
    }
    small.absorb(rows);
    std::vector<double> coefficients(count_);
    for (std::size_t k = size; k-- > 0;) {
      double rest = small(k, size);
      for (std::size_t l = k + 1; l < size; ++l) rest -= small(k, l) * coefficients[support[l]];
      coefficients[support[k]] = small(k, k) > 0 ? rest / small(k, k) : 0;
    }
    return coefficients;
  }

  ThresholdingOptions options_;
  std::size_t count_;
  detail::BlockQR triangle_;  ///< of the terms, and then the target
};

}  // namespace sympost
