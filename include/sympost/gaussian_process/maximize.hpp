#pragma once

#include <algorithm>
#include <cmath>
#include <sympost/core/eigen.hpp>
#include <sympost/core/math.hpp>
#include <utility>

namespace sympost::detail {

/// Climbs `objective(x, gradient)` by BFGS with backtracking (Nocedal and Wright, 2006, §6.1), and
/// can be paused. The coordinates are logarithms: none moves by more than 1 in a step.
class BfgsClimb {
 public:
  template <class Objective>
  BfgsClimb(const Objective& objective, Eigen::VectorXd x)
      : x_(std::move(x)),
        gradient_(x_.size()),
        inverse_hessian_(Eigen::MatrixXd::Identity(x_.size(), x_.size())),
        value_(objective(x_, gradient_)),
        step_(gradient_) {}

  /// Goes on until it has ended, or has used so many evaluations in all.
  template <class Objective>
  void run(const Objective& objective, int evaluations) {
    constexpr double sufficient_rise = 1e-4;
    constexpr double backtracking = 4;
    Eigen::VectorXd next_gradient(x_.size());
    for (; evaluations_ < evaluations && !ended(); ++evaluations_) {
      step_ /= std::max(1.0, step_.cwiseAbs().maxCoeff());
      Eigen::VectorXd next = x_ + step_;
      const double next_value = objective(next, next_gradient);
      const bool rose = next_value >= value_ + (sufficient_rise * step_.dot(gradient_));
      if (!rose) {
        step_ /= backtracking;
        continue;
      }
      learn_curvature(gradient_ - next_gradient);
      x_ = std::move(next);
      value_ = next_value;
      gradient_ = next_gradient;
      step_ = times_inverse_hessian(gradient_);
    }
  }

  [[nodiscard]] bool ended() const {
    constexpr double negligible_rise = 1e-3;
    return !(step_.dot(gradient_) > negligible_rise);
  }

  /// What the quadratic model still promises. After a failed line search it can be large.
  [[nodiscard]] double expected_rise() const {
    return times_inverse_hessian(gradient_).dot(gradient_) / 2;
  }

  [[nodiscard]] const Eigen::VectorXd& best() const { return x_; }
  [[nodiscard]] double value() const { return std::isnan(value_) ? -infinity : value_; }
  [[nodiscard]] int evaluations() const { return evaluations_; }

 private:
  [[nodiscard]] Eigen::VectorXd times_inverse_hessian(const Eigen::VectorXd& v) const {
    Eigen::VectorXd product(v.size());
    for (Eigen::Index i = 0; i < v.size(); ++i) product[i] = inverse_hessian_.col(i).dot(v);
    return product;
  }

  void learn_curvature(const Eigen::VectorXd& change) {
    if (const double curvature = step_.dot(change); curvature > 0) {
      const Eigen::VectorXd image = times_inverse_hessian(change);
      const double stretch = 1 + (change.dot(image) / curvature);
      for (Eigen::Index i = 0; i < x_.size(); ++i) {
        inverse_hessian_.col(i) += ((stretch * step_[i]) - image[i]) / curvature * step_;
        inverse_hessian_.col(i) += -step_[i] / curvature * image;
      }
    }
  }

  Eigen::VectorXd x_;
  Eigen::VectorXd gradient_;
  Eigen::MatrixXd inverse_hessian_;
  double value_;
  Eigen::VectorXd step_;
  int evaluations_ = 1;
};

}  // namespace sympost::detail
