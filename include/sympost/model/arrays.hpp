#pragma once

#include <cstddef>
#include <iterator>
#include <string>
#include <sympost/model/dataset.hpp>
#include <type_traits>
#include <utility>
#include <vector>

// Data that is already in memory. xtensor's arrays are known by their members, so it is not
// included.
namespace sympost {

/// Copies an Eigen expression, an xtensor of one or two axes, a list of numbers, or a list of rows.
/// One axis makes one column.
template <class Array>
Eigen::MatrixXd to_matrix(const Array& array) {
  const auto filled = [](std::size_t rows, std::size_t columns, const auto& at) {
    Eigen::MatrixXd matrix(rows, columns);
    for (std::size_t j = 0; j < columns; ++j) {
      for (std::size_t i = 0; i < rows; ++i) matrix(i, j) = static_cast<double>(at(i, j));
    }
    return matrix;
  };
  if constexpr (requires { array.matrix(); }) {
    return array.matrix().template cast<double>();
  } else if constexpr (requires { array.shape(); }) {
    const std::vector<std::size_t> shape(array.shape().begin(), array.shape().end());
    detail::require(shape.size() == 1 || shape.size() == 2, "an array needs one or two axes");
    const std::vector<double> values(array.begin(), array.end());  // row by row
    const std::size_t columns = shape.size() == 2 ? shape[1] : 1;
    return filled(shape[0], columns, [&](auto i, auto j) { return values[(i * columns) + j]; });
  } else if constexpr (std::is_arithmetic_v<std::remove_cvref_t<decltype(array[0])>>) {
    return filled(std::size(array), 1, [&](auto i, auto) { return array[i]; });
  } else {
    const std::size_t columns = std::empty(array) ? 0 : std::size(array[0]);
    for (std::size_t i = 0; i < std::size(array); ++i) {
      if (std::size(array[i]) == columns) continue;
      throw InputError("row " + std::to_string(i + 1) + " differs in length from the first");
    }
    return filled(std::size(array), columns, [&](auto i, auto j) { return array[i][j]; });
  }
}

/// From inputs, as rows by columns, and a target, in any of the forms that `to_matrix` takes.
/// Without names, the inputs are x1, x2, and so on, or x if there is one.
template <class Inputs, class Target>
Dataset make_dataset(const Inputs& x, const Target& y, std::vector<std::string> names = {}) {
  const Eigen::MatrixXd target = to_matrix(y);
  detail::require(target.cols() == 1, "the target must be one column");
  Dataset data{.x = to_matrix(x), .y = target.col(0)};
  data.names.swap(names);
  if (data.names.empty()) {
    data.names.assign(data.x.cols(), "x");
    for (Eigen::Index j = 0; data.x.cols() > 1 && j < data.x.cols(); ++j) {
      data.names[j] += std::to_string(j + 1);
    }
  }
  data.validate();
  return data;
}

}  // namespace sympost
