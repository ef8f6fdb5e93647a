#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <sympost/model/scorer.hpp>
#include <vector>

namespace sympost::detail {

/// The posterior density of a fitted formula's constants under one variant, up to a factor, with an
/// unknown noise level integrated out. Constants without a prior of their own have Jeffreys': it is
/// even over the curves that they can make, as the g-prior is over those of the linearised formula,
/// and so does not depend on the spelling. Give each thread its own.
class ConstantDensity {
 public:
  ConstantDensity(const Scorer& scorer, const FormulaFits& fitted)
      : scorer_(&scorer),
        formula_(fitted.formula),
        score_(fitted.score),
        fit_(scorer.fit_of(score_.variant, space_)) {
    scorer.gather_priors(formula_, space_);
    priced_ = scorer.prepare_scales(formula_, space_);
    for (std::size_t k = 0; k < formula_.constant_count(); ++k) {
      if (prior(k).shape == ConstantPrior::Shape::none) free_.push_back(k);
    }
    space_.fitter.projection().prepare(formula_, std::vector<char>(formula_.constant_count(), 1));
    if (likelihood().link && !noise_known()) {
      least_rss_ = std::max(0.0, (degrees() * score_.noise * score_.noise) - sum_of_squares());
    }
  }

  ConstantDensity(const ConstantDensity&) = delete;  // it points into itself
  ConstantDensity& operator=(const ConstantDensity&) = delete;
  ~ConstantDensity() = default;

  [[nodiscard]] ConstantPrior prior(std::size_t slot) const {
    return space_.priors.empty() ? ConstantPrior() : space_.priors[slot];
  }
  [[nodiscard]] bool noise_known() const { return scorer_->noise_known(score_.variant); }
  /// Of the Student's t that it would be if the formula were linear.
  [[nodiscard]] double degrees() const {
    return noise_known() ? infinity : rows() - static_cast<double>(formula_.constant_count());
  }
  [[nodiscard]] std::uint64_t work() const { return space_.work(); }
  /// The estimate of the noise level, given the constants of the last call.
  [[nodiscard]] double noise() const { return noise_; }

  /// The rows of the last call, with its curve for the measurements, weighted by Fisher's
  /// information. They last until the next call.
  WeightedRows curve_rows() { return fit_.informed_rows(score_.noise); }
  [[nodiscard]] std::span<const double> curve() const { return space_.means; }

  /// The logarithm; −∞ where the constants are impossible.
  double operator()(const std::vector<double>& constants) {
    double sum = 0;
    for (std::size_t k = 0; k < space_.priors.size(); ++k) {
      const ConstantPrior& own = space_.priors[k];
      if (!own.allows(constants[k])) return -infinity;
      if (own.shape == ConstantPrior::Shape::none) continue;
      sum += std::log(own.slope(constants[k])) - (0.5 * std::pow(own.z_score(constants[k]), 2));
    }
    formula_.set_constants(constants);
    sum += likelihood().link ? log_gaussian_likelihood() : log_other_likelihood();
    if (!std::isfinite(sum)) return -infinity;
    sum += log_jeffreys_prior(constants) + scorer_->constrain(formula_, score_, space_);
    if (priced_) sum += space_.scales.log_factor(constants.data(), scorer_->operators_, inputs());
    return std::isfinite(sum) ? sum : -infinity;
  }

 private:
  /// The trapezoid rule in the noise level's logarithm, in steps of 1/√rows.
  static constexpr int nodes_below = 4;
  static constexpr int nodes_above = 7;
  static constexpr int centring_passes = 3;
  static constexpr std::uint64_t likelihood_work = 20;

  [[nodiscard]] const AnyLikelihood& likelihood() const {
    return scorer_->likelihood(score_.variant);
  }
  [[nodiscard]] const NoiseTarget& target() const {
    return (*scorer_->targets_)[score_.variant.likelihood];
  }
  [[nodiscard]] const Columns<double>& inputs() const { return scorer_->inputs(); }
  [[nodiscard]] double rows() const { return static_cast<double>(fit_.sums().rows); }

  double sum_of_squares() {
    fit_.predict(formula_);
    return fit_.weighted_rss();
  }

  double log_gaussian_likelihood() {
    const double rss = sum_of_squares() + least_rss_;
    if (noise_known()) return -0.5 * rss;
    noise_ = std::sqrt(rss / rows());
    return -rows() * std::log(noise_);
  }

  /// The sum of `term(y, mean, error bar)` over the rows that are not stray.
  double sum_over_rows(std::span<const double> means, const auto& term) {
    const Rows& data = target().rows();
    double sum = 0;
    for (std::size_t i = 0; i < means.size(); ++i) {
      if (!std::ranges::binary_search(score_.variant.strays, i))
        sum += term(data.y[i], means[i], data.error_bar(i));
    }
    space_.other_work += likelihood_work * means.size();
    return sum;
  }

  double log_other_likelihood() {
    const auto means = fit_.predict(formula_);
    const auto at = [&](double noise) {
      return sum_over_rows(means, [&](double y, double mean, double bar) {
        return likelihood().log_density(y, mean, noise * bar);
      });
    };
    if (noise_known()) return at(1);
    noise_ = score_.noise;
    for (int pass = 0; pass < centring_passes; ++pass) {
      const double misfit = sum_over_rows(means, [&](double y, double mean, double bar) {
        return likelihood().weight(y, mean, noise_ * bar) * (y - mean) * (y - mean);
      });
      noise_ *= std::sqrt(misfit / rows());
    }
    double sum = -infinity;
    for (int node = -nodes_below; node <= nodes_above; ++node)
      sum = log_add(sum, at(noise_ * std::exp(node / std::sqrt(rows()))));
    return sum;
  }

  /// The volume that the free constants' weighted slopes span.
  double log_jeffreys_prior(const std::vector<double>& constants) {
    if (free_.empty()) return 0;
    WeightedRows weighted = curve_rows();
    weighted.y = nullptr;
    point_.constants = constants;
    Projection& projection = space_.fitter.projection();
    if (!projection.evaluate(weighted, point_)) return -infinity;
    slopes_.setZero(std::ssize(constants), std::ssize(free_));
    double log_volume = 0;
    for (Eigen::Index j = 0; j < slopes_.cols(); ++j) {
      for (std::size_t i = 0; i <= free_[j]; ++i)
        slopes_(static_cast<Eigen::Index>(i), j) = projection.triangle()(i + 1, free_[j] + 1);
      for (Eigen::Index k = 0; k < j; ++k)
        slopes_.col(j) -= slopes_.col(k).dot(slopes_.col(j)) * slopes_.col(k);
      const double length = slopes_.col(j).norm();
      slopes_.col(j) /= length;
      log_volume += std::log(length);
    }
    return log_volume;
  }

  const Scorer* scorer_;
  Formula formula_;
  Score score_;
  ScorerWorkspace space_;
  VariantFit fit_;
  bool priced_ = false;
  std::vector<std::size_t> free_;  ///< the slots without a prior
  double least_rss_ = 0;           ///< what keeps widened error bars from narrowing
  double noise_ = 1;
  Linearisation point_;
  Eigen::MatrixXd slopes_;
};

}  // namespace sympost::detail
