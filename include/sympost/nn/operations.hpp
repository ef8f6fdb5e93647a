#pragma once

#include <algorithm>
#include <sympost/nn/deferred.hpp>
#include <type_traits>
#include <utility>
#include <vector>

namespace sympost::detail {

template <class Scalar>
void require_same_shape(nn::Variable<Scalar> a, nn::Variable<Scalar> b) {
  require(a.rows() == b.rows() && a.columns() == b.columns(), "the operands' shapes differ");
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
  const auto no_bias = a.tape().variable(a.tape().zeros(a.rows(), 1));
  return detail::deferred_affine(a, b, no_bias).evaluate();
}

/// `weights` x, with `bias` added to every column.
template <class Scalar>
Variable<Scalar> affine(Variable<Scalar> weights, Variable<Scalar> x, Variable<Scalar> bias) {
  return detail::deferred_affine(weights, x, bias).evaluate();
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

/// The sum of several lookups of one shape, in one pass over the result.
template <class Scalar>
Variable<Scalar> gather_sum(const std::vector<Lookup<Scalar>>& lookups) {
  return detail::deferred_sum(lookups).evaluate();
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
