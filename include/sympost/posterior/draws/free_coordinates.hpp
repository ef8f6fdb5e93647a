#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <sympost/mcmc/transform.hpp>
#include <sympost/model/noise/constant_density.hpp>
#include <vector>

namespace sympost::detail {

/// The posterior of a formula's constants, in coordinates that make it nearly a standard normal.
/// Three maps lead from there to the constants:
/// 1. a sinh, which shortens heavy tails, and the root of the linearised covariance;
/// 2. `Ranges`, for the bounds;
/// 3. each linear constant is measured from its best value given the others. That straightens the
///    ridge along which an amplitude makes up for a rate.
///
/// Give each thread its own.
class FreeCoordinates {
 public:
  /// `root` is that of the linearised covariance, and square.
  FreeCoordinates(const Scorer& scorer, const FormulaFits& fitted, const Eigen::MatrixXd& root)
      : density_(scorer, fitted), formula_(fitted.formula), fit_(formula_.constants()) {
    std::vector<ParameterRange> ranges;
    std::vector<char> held;
    for (std::size_t k = 0; k < fit_.size(); ++k) {
      const ConstantPrior prior = density_.prior(k);
      ranges.push_back({prior.lower, prior.upper});
      held.push_back(prior != ConstantPrior() || !scorer.scoring().forward.direct() ? 1 : 0);
    }
    ranges_ = Ranges(ranges);
    log_peak_ = density_(fit_);
    if (log_peak_ == -infinity) return;
    keep_curve();
    projection_.prepare(formula_, held);
    straighten(root);
    centre_inside(ranges);
  }

  /// False if the density or the maps are not finite at the fit.
  [[nodiscard]] bool usable() const {
    return log_peak_ > -infinity && straight_root_.allFinite() && centre_.allFinite();
  }
  [[nodiscard]] Eigen::Index dimension() const { return std::ssize(fit_); }
  [[nodiscard]] const ConstantDensity& density() const { return density_; }
  [[nodiscard]] std::uint64_t work() const { return density_.work() + projection_.work(); }
  /// Those of the last call.
  [[nodiscard]] const std::vector<double>& constants() const { return point_.constants; }

  /// The log density. It is scaled as if the linearised one were 1 at the fit, and whitened.
  double operator()(const Eigen::VectorXd& u) {
    const double log_jacobian = move_to(u);
    return std::isfinite(log_jacobian) ? log_jacobian + density_(constants()) - log_peak_
                                       : -infinity;
  }

  /// The same after `root · step` from the fit, by the third map alone.
  double after_step(const Eigen::VectorXd& step) {
    place_ = straight_fit_ + straight_root_.lazyProduct(step);
    const double log_jacobian = bend();
    return std::isfinite(log_jacobian) ? log_jacobian + density_(constants()) - log_peak_
                                       : -infinity;
  }

  /// Sets `constants()`, and returns the logarithm of the Jacobian.
  double move_to(const Eigen::VectorXd& u) {
    double log_jacobian = log_stretch_;
    place_ = centre_;
    for (Eigen::Index j = 0; j < u.size(); ++j) {
      const double growth = std::exp(u[j] / sinh_scale);
      place_ += (sinh_scale * (growth - (1 / growth)) / 2) * free_root_.col(j);
      log_jacobian += std::log((growth + (1 / growth)) / 2);
    }
    if (bounded_) {
      unused_gradient_.setZero(u.size());
      log_jacobian += ranges_.pull_back(place_, unused_gradient_);
      place_ = ranges_.constrain(std::move(place_));
    }
    return log_jacobian + bend();
  }

 private:
  static constexpr double sinh_scale = 1.5;
  static constexpr double small_step = 0.01;  ///< in standard errors, as is the next
  static constexpr double margin = 0.5;       ///< that the centre keeps from a bound

  void keep_curve() {
    rows_ = density_.curve_rows();
    const std::size_t size = simd::padded<double>(rows_.x->rows());
    weights_.assign(rows_.weights, rows_.weights + size);
    curve_.assign(size, 0);
    std::ranges::copy(density_.curve(), curve_.begin());
    rows_.weights = weights_.data();
    rows_.y = curve_.data();
  }

  [[nodiscard]] const std::vector<std::size_t>& linear() const {
    return projection_.form().linear();
  }

  /// Gives the linear constants of `point_` their best values, and returns the logarithm of their
  /// precision's root's determinant.
  double solve_linear() {
    if (linear().empty()) return 0;
    if (!projection_.evaluate(rows_, point_)) return not_a_number;
    double sum = 0;
    for (std::size_t j = 0; j < linear().size(); ++j) sum += std::log(projection_.triangle()(j, j));
    return sum;
  }

  /// The third map, from `place_`.
  double bend() {
    point_.constants.assign(place_.begin(), place_.end());
    const double log_precision = solve_linear();
    if (!std::isfinite(log_precision)) return not_a_number;
    const BlockQR& triangle = projection_.triangle();
    for (std::size_t j = linear().size(); j-- > 0;) {
      double& offset = place_[static_cast<Eigen::Index>(linear()[j])];
      for (std::size_t k = j + 1; k < linear().size(); ++k)
        offset -= triangle(j, k) * place_[static_cast<Eigen::Index>(linear()[k])];
      offset /= triangle(j, j);
      point_.constants[linear()[j]] += offset;
    }
    return log_fit_precision_ - log_precision;
  }

  /// Its inverse.
  Eigen::VectorXd unbent(const Eigen::VectorXd& constants) {
    point_.constants.assign(constants.begin(), constants.end());
    log_fit_precision_ = solve_linear();
    Eigen::VectorXd place = constants;
    if (!std::isfinite(log_fit_precision_)) return place.setConstant(not_a_number);
    for (std::size_t j = 0; j < linear().size(); ++j) {
      double sum = 0;
      for (std::size_t k = j; k < linear().size(); ++k) {
        const std::size_t slot = linear()[k];
        sum += projection_.triangle()(j, k) *
               (constants[static_cast<Eigen::Index>(slot)] - point_.constants[slot]);
      }
      place[static_cast<Eigen::Index>(linear()[j])] = sum;
    }
    return place;
  }

  void straighten(const Eigen::MatrixXd& root) {
    const Eigen::VectorXd fit = Eigen::Map<const Eigen::VectorXd>(fit_.data(), dimension());
    straight_root_ = root;
    for (Eigen::Index j = 0; j < root.cols() && !linear().empty(); ++j) {
      const Eigen::VectorXd step = small_step * root.col(j);
      const Eigen::VectorXd above = unbent(fit + step);
      straight_root_.col(j) = (above - unbent(fit - step)) / (2 * small_step);
    }
    straight_fit_ = unbent(fit);
  }

  /// A fit may lie on a bound, which the free coordinate never reaches.
  void centre_inside(const std::vector<ParameterRange>& ranges) {
    centre_ = straight_fit_;
    free_root_ = straight_root_;
    for (Eigen::Index k = 0; k < dimension(); ++k) {
      const auto [lower, upper] = ranges[k];
      if (std::isinf(lower) && std::isinf(upper)) continue;
      bounded_ = true;
      const double sd = std::min(straight_root_.row(k).hypotNorm(), (upper - lower) / 4);
      centre_[k] = std::clamp(centre_[k], lower + (margin * sd), upper - (margin * sd));
      const double slope = (1 / (centre_[k] - lower)) + (1 / (upper - centre_[k]));
      const double stretch = std::min(slope * sd, 1.0) / straight_root_.row(k).hypotNorm();
      free_root_.row(k) *= stretch;
      log_stretch_ += std::log(stretch);
    }
    if (!ranges_.contain(centre_)) log_peak_ = -infinity;
    if (usable()) centre_ = ranges_.unconstrain(centre_);
  }

  ConstantDensity density_;
  Formula formula_;
  std::vector<double> fit_;
  double log_peak_ = -infinity;

  simd::Buffer<double> curve_;
  simd::Buffer<double> weights_;
  WeightedRows rows_;  ///< on which linear constants imitate the fitted curve
  Projection projection_;
  Linearisation point_;
  double log_fit_precision_ = 0;
  Eigen::VectorXd straight_fit_;
  Eigen::MatrixXd straight_root_;

  Ranges ranges_;
  bool bounded_ = false;
  Eigen::VectorXd centre_;
  Eigen::MatrixXd free_root_;
  double log_stretch_ = 0;

  Eigen::VectorXd place_;
  Eigen::VectorXd unused_gradient_;
};

}  // namespace sympost::detail
