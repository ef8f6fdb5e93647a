#pragma once

#include <algorithm>
#include <sympost/nn/product.hpp>
#include <sympost/nn/tape.hpp>
#include <type_traits>
#include <utility>
#include <vector>

namespace sympost::detail {

template <class Scalar>
void require_same_shape(nn::Variable<Scalar> a, nn::Variable<Scalar> b) {
  require(a.rows() == b.rows() && a.columns() == b.columns(), "the operands' shapes differ");
}

/// The transpose of a variable's value, in a buffer of its tape.
template <class Scalar>
nn::MatrixView<Scalar> transposed_on_tape(nn::Variable<Scalar> x) {
  nn::MatrixView<Scalar> result = x.tape().buffer(x.columns(), x.rows());
  transpose_into(result.data(), x.value().data(), x.rows(), x.columns());
  return result;
}

/// `sum` + a b, where `sum` is a buffer of the tape.
template <class Scalar>
nn::Variable<Scalar> product_onto(nn::MatrixView<Scalar> sum, nn::Variable<Scalar> a,
                                  nn::Variable<Scalar> b) {
  require(a.columns() == b.rows(), "a layer's input has the wrong number of rows");
  add_matrix_product(sum, a.value(), b.value());
  const auto y = a.tape().variable(sum);
  a.tape().record([=] {
    add_outer_products(a.gradient(), y.gradient(), b.value());
    add_matrix_product(b.gradient(), transposed_on_tape(a), y.gradient());
  });
  return y;
}

}  // namespace sympost::detail

namespace sympost::nn {

template <class Scalar>
Variable<Scalar> operator+(Variable<Scalar> a, Variable<Scalar> b) {
  detail::require_same_shape(a, b);
  const auto y = a.tape().constant(a.value() + b.value());
  a.tape().record([=] {
    a.gradient() += y.gradient();
    b.gradient() += y.gradient();
  });
  return y;
}

template <class Scalar>
Variable<Scalar> operator*(std::type_identity_t<Scalar> factor, Variable<Scalar> x) {
  const auto y = x.tape().constant(factor * x.value());
  x.tape().record([=] { x.gradient() += factor * y.gradient(); });
  return y;
}

/// The matrix product.
template <class Scalar>
Variable<Scalar> operator*(Variable<Scalar> a, Variable<Scalar> b) {
  return detail::product_onto(a.tape().zeros(a.rows(), b.columns()), a, b);
}

/// `weights` x, with `bias` added to every column.
template <class Scalar>
Variable<Scalar> affine(Variable<Scalar> weights, Variable<Scalar> x, Variable<Scalar> bias) {
  detail::require(bias.rows() == weights.rows() && bias.columns() == 1,
                  "the bias must be one column as high as the weights");
  MatrixView<Scalar> sum = x.tape().buffer(weights.rows(), x.columns());
  for (Index j = 0; j < x.columns(); ++j) sum.col(j) = bias.value().col(0);
  const auto y = detail::product_onto(sum, weights, x);
  x.tape().record([=] {
    for (Index j = 0; j < x.columns(); ++j) bias.gradient().col(0) += y.gradient().col(j);
  });
  return y;
}

template <class Scalar>
Variable<Scalar> tanh(Variable<Scalar> x) {
  const auto y = x.tape().constant(x.value().array().tanh().matrix());
  x.tape().record(
      [=] { x.gradient().array() += y.gradient().array() * (1 - y.value().array().square()); });
  return y;
}

template <class Scalar>
Variable<Scalar> relu(Variable<Scalar> x) {
  const auto y = x.tape().constant(x.value().cwiseMax(Scalar{0}));
  x.tape().record([=] {
    // Eigen 3.4 does not vectorise `select`; min(y · huge, 1) is the same step function.
    const Scalar huge = Eigen::NumTraits<Scalar>::highest();
    x.gradient() += y.gradient().cwiseProduct((huge * y.value()).cwiseMin(Scalar{1}));
  });
  return y;
}

/// Some columns of a table, in any order and with repeats.
template <class Scalar>
struct Lookup {
  Variable<Scalar> table;
  std::vector<int> columns;
};

/// The sum of several lookups of one shape, in one pass over the result.
template <class Scalar>
Variable<Scalar> gather_sum(std::vector<Lookup<Scalar>> lookups) {
  detail::require(!lookups.empty(), "gather_sum needs a lookup");
  Tape<Scalar>& tape = lookups[0].table.tape();
  MatrixView<Scalar> sum = tape.buffer(lookups[0].table.rows(), std::ssize(lookups[0].columns));
  for (const Lookup<Scalar>& lookup : lookups) {
    detail::require(lookup.table.rows() == sum.rows() && std::ssize(lookup.columns) == sum.cols(),
                    "the lookups' shapes differ");
    for (const int column : lookup.columns) {
      detail::require(column >= 0 && column < lookup.table.columns(),
                      "an index lies outside its table");
    }
  }
  for (Index j = 0; j < sum.cols(); ++j) {
    sum.col(j) = lookups[0].table.value().col(lookups[0].columns[j]);
    for (std::size_t k = 1; k < lookups.size(); ++k) {
      sum.col(j) += lookups[k].table.value().col(lookups[k].columns[j]);
    }
  }
  const auto y = tape.variable(sum);
  tape.record([y, parts = std::move(lookups)] {
    for (Index j = 0; j < y.columns(); ++j) {
      for (const auto& [table, columns] : parts) {
        table.gradient().col(columns[j]) += y.gradient().col(j);
      }
    }
  });
  return y;
}

template <class Scalar>
Variable<Scalar> gather(Variable<Scalar> table, std::vector<int> columns) {
  return gather_sum<Scalar>({{table, std::move(columns)}});
}

/// mean + exp(log_sd) · noise: a Gaussian draw that can be differentiated by its parameters.
template <class Scalar>
Variable<Scalar> reparameterise(Variable<Scalar> mean, Variable<Scalar> log_sd, Random& random) {
  detail::require_same_shape(mean, log_sd);
  MatrixView<Scalar> shift = mean.tape().buffer(mean.rows(), mean.columns());
  for (Index i = 0; i < shift.size(); ++i) {
    shift(i) = std::exp(log_sd.value()(i)) * static_cast<Scalar>(random.normal());
  }
  const auto y = mean.tape().constant(mean.value() + shift);
  mean.tape().record([=] {
    mean.gradient() += y.gradient();
    log_sd.gradient() += y.gradient().cwiseProduct(shift);
  });
  return y;
}

}  // namespace sympost::nn
