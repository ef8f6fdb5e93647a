#pragma once

#include <algorithm>
#include <sympost/core/eigen.hpp>
#include <utility>

namespace sympost::detail {

/// Climbs `objective(x, gradient)` by BFGS with backtracking (Nocedal and Wright, 2006, §6.1) and
/// returns the best x. The coordinates are logarithms: none moves by more than 1 in a step.
template <class Objective>
Eigen::VectorXd maximize_by_bfgs(const Objective& objective, Eigen::VectorXd x, int evaluations) {
  constexpr double sufficient_rise = 1e-4;
  constexpr double negligible_rise = 1e-3;
  constexpr double backtracking = 4;
  const Eigen::Index size = x.size();
  Eigen::MatrixXd inverse_hessian = Eigen::MatrixXd::Identity(size, size);
  const auto times_inverse_hessian = [&](const Eigen::VectorXd& v) {
    Eigen::VectorXd product(size);
    for (Eigen::Index i = 0; i < size; ++i) product[i] = inverse_hessian.col(i).dot(v);
    return product;
  };
  Eigen::VectorXd gradient(size);
  Eigen::VectorXd next_gradient(size);
  double value = objective(x, gradient);
  Eigen::VectorXd step = gradient;
  for (; evaluations > 1 && step.dot(gradient) > negligible_rise; --evaluations) {
    step /= std::max(1.0, step.cwiseAbs().maxCoeff());
    Eigen::VectorXd next = x + step;
    const double next_value = objective(next, next_gradient);
    const bool rose = next_value >= value + (sufficient_rise * step.dot(gradient));
    if (!rose) {
      step /= backtracking;
      continue;
    }
    const Eigen::VectorXd change = gradient - next_gradient;
    if (const double curvature = step.dot(change); curvature > 0) {
      const Eigen::VectorXd image = times_inverse_hessian(change);
      const double stretch = 1 + (change.dot(image) / curvature);
      for (Eigen::Index i = 0; i < size; ++i) {
        inverse_hessian.col(i) += ((stretch * step[i]) - image[i]) / curvature * step;
        inverse_hessian.col(i) += -step[i] / curvature * image;
      }
    }
    x = std::move(next);
    value = next_value;
    gradient = next_gradient;
    step = times_inverse_hessian(gradient);
  }
  return x;
}

}  // namespace sympost::detail
