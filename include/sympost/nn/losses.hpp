#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <span>
#include <sympost/nn/operations.hpp>

// Every loss is a sum over its columns, not a mean, so that the shards of a batch add up.
namespace sympost::detail {

/// A loss whose derivative by `x` is known as soon as its value is.
template <class Scalar>
nn::Variable<Scalar> loss_with_slope(double value, nn::Variable<Scalar> x,
                                     nn::MatrixView<Scalar> slope) {
  const auto y = x.tape().variable(x.tape().buffer(1, 1).setConstant(static_cast<Scalar>(value)));
  x.tape().record([=] { x.gradient() += y.gradient()(0, 0) * slope; });
  return y;
}

}  // namespace sympost::detail

namespace sympost::nn {

/// Σ (prediction − target)².
template <class Scalar>
Variable<Scalar> squared_error(Variable<Scalar> prediction, Variable<Scalar> target) {
  const auto error = prediction + (-1 * target);
  MatrixView<Scalar> slope = error.tape().buffer(error.rows(), error.columns());
  slope = 2 * error.value();
  return detail::loss_with_slope(error.value().squaredNorm(), error, slope);
}

/// −Σ log softmax(column)[its target]. `allowed`, if given, has a flag for each logit, column by
/// column, and the softmax runs over the flagged ones only.
template <class Scalar>
Variable<Scalar> cross_entropy(Variable<Scalar> logits, std::span<const int> targets,
                               std::span<const std::uint8_t> allowed = {}) {
  const Index classes = logits.rows();
  const ConstMatrixView<Scalar> x = logits.value();
  detail::require(std::ssize(targets) == x.cols(), "each column of logits needs one target");
  detail::require(allowed.empty() || std::ssize(allowed) == x.size(), "each logit needs one flag");
  MatrixView<Scalar> slope = logits.tape().zeros(classes, x.cols());
  double loss = 0;
  for (Index j = 0; j < x.cols(); ++j) {
    const auto open = [&](Index i) { return allowed.empty() || allowed[(j * classes) + i] != 0; };
    const Index target = targets[j];
    detail::require(target >= 0 && target < classes && open(target), "a target is not allowed");
    Scalar highest = x(target, j);
    for (Index i = 0; i < classes; ++i) highest = open(i) ? std::max(highest, x(i, j)) : highest;
    Scalar total = 0;
    for (Index i = 0; i < classes; ++i) {
      if (open(i)) total += slope(i, j) = std::exp(x(i, j) - highest);
    }
    slope.col(j) *= 1 / total;
    slope(target, j) -= 1;
    loss += std::log(total) + highest - x(target, j);
  }
  return detail::loss_with_slope(loss, logits, slope);
}

/// Σ KL(N(mean, sd²) ‖ N(0, 1)) = Σ (mean² + sd² − 1)/2 − log sd.
template <class Scalar>
Variable<Scalar> gaussian_divergence(Variable<Scalar> mean, Variable<Scalar> log_sd) {
  detail::require_same_shape(mean, log_sd);
  MatrixView<Scalar> by_mean = mean.tape().buffer(mean.rows(), mean.columns());
  MatrixView<Scalar> by_log_sd = mean.tape().buffer(mean.rows(), mean.columns());
  double of_mean = 0;
  double of_log_sd = 0;
  for (Index i = 0; i < by_mean.size(); ++i) {
    by_mean(i) = mean.value()(i);
    by_log_sd(i) = std::exp(2 * log_sd.value()(i)) - 1;
    of_mean += by_mean(i) * by_mean(i) / 2;
    of_log_sd += (by_log_sd(i) / 2) - log_sd.value()(i);
  }
  return detail::loss_with_slope(of_mean, mean, by_mean) +
         detail::loss_with_slope(of_log_sd, log_sd, by_log_sd);
}

}  // namespace sympost::nn
