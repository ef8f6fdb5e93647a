#pragma once

#include <functional>
#include <optional>
#include <sympost/nn/product.hpp>
#include <sympost/nn/tape.hpp>
#include <utility>
#include <vector>

namespace sympost::nn {

/// Some columns of a table, in any order and with repeats.
template <class Scalar>
struct Lookup {
  Variable<Scalar> table;
  std::vector<int> columns;
};

}  // namespace sympost::nn

namespace sympost::detail {

/// An operation whose consumer runs it, on a few columns at a time. A recurrent layer's input is
/// several times as large as its state, and this way neither it nor its gradient leaves the cache.
template <class Scalar>
struct Deferred {
  using Part = std::function<void(nn::MatrixView<Scalar>, nn::Index first_column)>;

  nn::Tape<Scalar>* tape;
  nn::Index rows;
  nn::Index columns;
  Part compute;    ///< sets some columns of the result
  Part pull_back;  ///< adds the share of their gradient to the arguments' gradients

  /// All columns at once.
  nn::Variable<Scalar> evaluate() && {
    const nn::MatrixView<Scalar> value = tape->buffer(rows, columns);
    compute(value, 0);
    const auto y = tape->variable(value);
    tape->record([y, step = std::move(pull_back)] { step(y.gradient(), 0); });
    return y;
  }
};

/// The transpose of a variable's value, in a buffer of its tape.
template <class Scalar>
nn::MatrixView<Scalar> transposed_on_tape(nn::Variable<Scalar> x) {
  nn::MatrixView<Scalar> result = x.tape().buffer(x.columns(), x.rows());
  transpose_into(result.data(), x.value().data(), x.rows(), x.columns());
  return result;
}

/// `weights` x, with `bias` added to every column.
template <class Scalar>
Deferred<Scalar> deferred_affine(nn::Variable<Scalar> weights, nn::Variable<Scalar> x,
                                 nn::Variable<Scalar> bias) {
  require(weights.columns() == x.rows(), "a layer's input has the wrong number of rows");
  require(bias.rows() == weights.rows() && bias.columns() == 1,
          "the bias must be one column as high as the weights");
  using View = nn::MatrixView<Scalar>;
  return {&x.tape(), weights.rows(), x.columns(),
          [=](View y, nn::Index first) {
            for (nn::Index j = 0; j < y.cols(); ++j) y.col(j) = bias.value().col(0);
            add_matrix_product(y, weights.value(), x.value().middleCols(first, y.cols()));
          },
          [=, transposed = std::optional<View>()](View slope, nn::Index first) mutable {
            if (!transposed) transposed.emplace(transposed_on_tape(weights));
            const nn::Index count = slope.cols();
            for (nn::Index j = 0; j < count; ++j) bias.gradient().col(0) += slope.col(j);
            add_outer_products(weights.gradient(), slope, x.value().middleCols(first, count));
            add_matrix_product(x.gradient().middleCols(first, count), *transposed, slope);
          }};
}

/// The sum of several lookups of one shape.
template <class Scalar>
Deferred<Scalar> deferred_sum(const std::vector<nn::Lookup<Scalar>>& lookups) {
  require(!lookups.empty(), "gather_sum needs a lookup");
  const auto& [model, places] = lookups[0];
  for (const auto& [table, columns] : lookups) {
    require(table.rows() == model.rows() && columns.size() == places.size(),
            "the lookups' shapes differ");
    for (const int column : columns) {
      require(column >= 0 && column < table.columns(), "an index lies outside its table");
    }
  }
  using View = nn::MatrixView<Scalar>;
  return {&model.tape(), model.rows(), std::ssize(places),
          [lookups](View y, nn::Index first) {
            for (nn::Index j = 0; j < y.cols(); ++j) {
              y.col(j) = lookups[0].table.value().col(lookups[0].columns[first + j]);
              for (std::size_t k = 1; k < lookups.size(); ++k) {
                y.col(j) += lookups[k].table.value().col(lookups[k].columns[first + j]);
              }
            }
          },
          [lookups](View slope, nn::Index first) {
            for (nn::Index j = 0; j < slope.cols(); ++j) {
              for (const auto& [table, columns] : lookups) {
                table.gradient().col(columns[first + j]) += slope.col(j);
              }
            }
          }};
}

}  // namespace sympost::detail
