#pragma once

#include <algorithm>
#include <cmath>
#include <sympost/core/eigen.hpp>
#include <sympost/core/math.hpp>

namespace sympost::detail {

/// Finds the step size with a given mean acceptance (Hoffman and Gelman, 2014, §3.2).
class DualAveraging {
 public:
  DualAveraging() = default;
  DualAveraging(double step_size, double target)
      : target_(target), centre_(std::log(step_size)), log_average_(centre_) {}

  /// The step size to try next, at most `limit`.
  double update(double acceptance, double limit = infinity) {
    // Three times the paper's: wide swings of the step leave its average too small.
    constexpr double shrinkage = 0.15;
    constexpr double delay = 10;
    constexpr double forgetting = 0.75;
    ++count_;
    const double gain = std::sqrt(count_) / (shrinkage * (count_ + delay));
    // Bounding the sum, and not only the step, lets the step leave the limit without delay.
    surplus_ = std::min(surplus_ + acceptance - target_, (std::log(limit) - centre_) / gain);
    const double log_step = std::clamp(centre_ + (gain * surplus_), -300.0, 300.0);
    log_average_ += std::pow(count_, -forgetting) * (log_step - log_average_);
    return std::exp(log_step);
  }

  void set_target(double target) { target_ = target; }

  /// The step size to keep.
  [[nodiscard]] double average() const { return std::exp(log_average_); }

  void serialize(auto& archive) { archive(target_, centre_, log_average_, surplus_, count_); }

 private:
  double target_ = 0;
  double centre_ = 0;
  double log_average_ = 0;
  double surplus_ = 0;  ///< Σ (acceptance − target)
  double count_ = 0;
};

/// Estimates the inverse mass as each coordinate's variance (Welford, 1962).
class MassEstimator {
 public:
  explicit MassEstimator(Eigen::Index dimension)
      : mean_(Eigen::VectorXd::Zero(dimension)), squares_(mean_) {}

  void add(const Eigen::VectorXd& x) {
    ++count_;
    for (Eigen::Index i = 0; i < x.size(); ++i) {
      const double deviation = x[i] - mean_[i];
      mean_[i] += deviation / count_;
      squares_[i] += deviation * (x[i] - mean_[i]);
    }
  }

  /// Changes nothing if the chain has not moved.
  void update(Eigen::VectorXd& inverse_mass) const {
    const auto usable = [](double sum) { return sum > 0 && std::isfinite(sum); };
    if (std::all_of(squares_.begin(), squares_.end(), usable)) {
      inverse_mass = squares_ / (count_ - 1);
    }
  }

 private:
  Eigen::VectorXd mean_;
  Eigen::VectorXd squares_;
  double count_ = 0;
};

}  // namespace sympost::detail
