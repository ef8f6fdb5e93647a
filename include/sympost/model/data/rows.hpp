#pragma once

#include <algorithm>
#include <cstddef>
#include <sympost/formula/evaluator.hpp>
#include <sympost/model/dataset.hpp>

namespace sympost::detail {

/// A data set laid out for fitting.
struct Rows {
  /// `keep_matrix` keeps the inputs also as forward models and constraints take them.
  Rows(const Dataset& data, bool keep_matrix)
      : x(data.x), y(simd::padded<double>(data.rows())), sigma(data.sigma) {
    std::copy_n(data.y.data(), data.rows(), y.begin());
    if (keep_matrix) matrix = data.x;
  }

  [[nodiscard]] std::size_t size() const { return x.rows(); }
  [[nodiscard]] double error_bar(std::size_t row) const {
    return sigma.size() > 0 ? sigma[row] : 1;
  }

  Columns<double> x;
  simd::Buffer<double> y;
  Eigen::VectorXd sigma;
  Eigen::MatrixXd matrix;
};

}  // namespace sympost::detail
