#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <optional>
#include <sympost/mcmc/scale_search.hpp>
#include <sympost/mcmc/whitening.hpp>
#include <utility>

namespace sympost::detail {

/// Laplace's approximation from a potential's values alone: Newton's method with central
/// differences, which are taken along the axes of the last approximation and so suit any scale and
/// correlation. Negative curvature counts as positive (Dauphin et al., 2014). An iteration costs
/// about d (d + 1) values. It ends within the bulk of the density, and does not seek the very mode.
class PeakSearch {
  using Index = Eigen::Index;
  using Vector = Eigen::VectorXd;

  /// Round numbers, which affect only efficiency.
  struct Tuning {
    static constexpr double step = 0.1;        ///< of the differences, in standard deviations
    static constexpr double rounding = 1e-10;  ///< of the potential; the least second difference
    static constexpr double fitting =
        10;  ///< an axis fits if its curvature is within this factor of 1
    static constexpr double greatest_factor = 100;  ///< by which an axis changes at once
    static constexpr double small_gain = 0.125;     ///< nats for each dimension
    static constexpr double least_rise = 0.02;  ///< nats at the end of an axis; a Gaussian has 0.5
    static constexpr int most_trials = 16;
    static constexpr int most_iterations = 300;
    static constexpr int most_idle_iterations = 5;
  };

 public:
  PeakSearch(std::function<double(const Vector&)> potential, Vector start)
      : potential_(std::move(potential)),
        x_(std::move(start)),
        axes_(Eigen::MatrixXd::Zero(x_.size(), x_.size())) {
    for (Index i = 0; i < x_.size(); ++i) axes_(i, i) = first_scale(x_[i]);
  }

  /// Nothing if the start has no density, or the potential is flat or rough. `go_on` is asked after
  /// each iteration.
  std::optional<WhiteningMap> run(const std::function<bool()>& go_on) {
    value_ = potential_(x_);
    if (!std::isfinite(value_)) return std::nullopt;
    std::optional<Eigen::MatrixXd> root;
    for (int i = 0, idle = 0; i < Tuning::most_iterations; ++i) {
      const double before = value_;
      const auto fitted = iterate();
      if (!fitted) break;
      root = triangular_root(axes_);
      const bool arrived = before - value_ < Tuning::small_gain * static_cast<double>(x_.size());
      idle = arrived ? idle + 1 : 0;
      if ((arrived && *fitted) || idle == Tuning::most_idle_iterations || !go_on()) break;
    }
    // Roughness passes for curvature, but does not go on rising.
    for (Index i = 0; root && i < x_.size(); ++i) {
      const double ends = potential_(x_ + root->col(i)) + potential_(x_ - root->col(i));
      if ((ends / 2) - value_ < Tuning::least_rise) return std::nullopt;
    }
    if (!root) return std::nullopt;
    return WhiteningMap{x_, std::move(*root)};
  }

 private:
  struct Differences {
    double slope;
    double curvature;
  };

  [[nodiscard]] Differences along(const Vector& axis) const {
    const double step = std::max(Tuning::step, std::sqrt(Tuning::rounding * std::abs(value_)));
    const double ahead = potential_(x_ + (step * axis));
    const double behind = potential_(x_ - (step * axis));
    return {(ahead - behind) / (2 * step), (ahead + behind - (2 * value_)) / (step * step)};
  }

  static bool fits(double curvature) {
    return std::abs(std::log(std::abs(curvature))) < std::log(Tuning::fitting);
  }

  static double stretch(double curvature) {
    if (!std::isfinite(curvature)) return 1 / Tuning::fitting;
    return std::clamp(1 / std::sqrt(std::abs(curvature)), 1 / Tuning::greatest_factor,
                      Tuning::greatest_factor);
  }

  /// Scales an axis until it fits.
  std::optional<Differences> fit_axis(Index i) {
    double power = 1;  // halved at each overshoot
    double last = 1;
    for (int trial = 0; trial < Tuning::most_trials; ++trial) {
      const Differences found = along(axes_.col(i));
      if (fits(found.curvature)) return found;
      const double factor = stretch(found.curvature);
      if ((factor - 1) * (last - 1) < 0) power /= 2;
      axes_.col(i) *= std::pow(last = factor, power);
    }
    return std::nullopt;
  }

  /// Whether the axes already fitted the Hessian; nothing if there is none.
  std::optional<bool> iterate() {
    const Index size = x_.size();
    Eigen::MatrixXd hessian(size, size);
    Vector slopes(size);
    for (Index i = 0; i < size; ++i) {
      const auto found = fit_axis(i);
      if (!found) return std::nullopt;
      slopes[i] = found->slope;
      hessian(i, i) = found->curvature;
      for (Index j = 0; j < i; ++j) {
        const double both = along(axes_.col(i) + axes_.col(j)).curvature;
        if (!std::isfinite(both)) return std::nullopt;
        hessian(i, j) = hessian(j, i) = (both - hessian(i, i) - hessian(j, j)) / 2;
      }
    }
    Eigen::MatrixXd turn = Eigen::MatrixXd::Identity(size, size);
    const Vector curvatures = rotate_to_singular_axes(hessian, turn);
    Eigen::MatrixXd axes = Eigen::MatrixXd::Zero(size, size);
    Vector step = Vector::Zero(size);
    for (Index j = 0; j < size; ++j) {
      turn.col(j) *= stretch(curvatures[j]);
      for (Index i = 0; i < size; ++i) axes.col(j) += turn(i, j) * axes_.col(i);
      step += -turn.col(j).dot(slopes) * axes.col(j);
    }
    axes_ = std::move(axes);
    descend(step);
    return std::all_of(curvatures.begin(), curvatures.end(), fits);
  }

  /// Halves the step until it descends, or doubles it while it does.
  void descend(const Vector& step) {
    const auto move = [&](double share) {
      Vector next = x_ + (share * step);
      const double value = potential_(next);
      const bool lower = value < value_;
      if (lower) {
        x_ = std::move(next);
        value_ = value;
      }
      return lower;
    };
    const bool whole = move(1);
    for (int trial = 0; trial < Tuning::most_trials; ++trial) {
      if (whole ? !move(std::ldexp(1, trial)) : move(std::ldexp(0.5, -trial))) return;
    }
  }

  std::function<double(const Vector&)> potential_;
  Vector x_;
  Eigen::MatrixXd axes_;
  double value_ = 0;
};

}  // namespace sympost::detail
