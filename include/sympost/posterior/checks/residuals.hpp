#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <span>
#include <string>
#include <sympost/core/ranking.hpp>
#include <sympost/core/subset.hpp>
#include <sympost/model/problem.hpp>
#include <sympost/posterior/level_table.hpp>
#include <utility>
#include <vector>

namespace sympost::detail {

/// Tests one formula's residuals. All tests together raise a false alarm on fewer than about one
/// data set in 500. Those for structure use ranks, so that outliers do not sway them.
class ResidualChecks {
 public:
  ResidualChecks(const Problem& problem, const FittedFormula& fitted) : problem_(&problem) {
    const Dataset& data = problem.data();
    const AnyLikelihood& likelihood =
        problem.scorer().scoring().likelihood.parts()[fitted.noise_model].likelihood;
    const Eigen::VectorXd means = fitted.on(data);
    const auto stray = [&](Eigen::Index row) {
      return std::ranges::binary_search(fitted.strays, row);
    };
    const auto scale = [&](Eigen::Index row) {
      if (data.trials.size() > 0) return 1 / std::sqrt(data.trials[row]);
      return fitted.noise * (data.sigma.size() > 0 ? data.sigma[row] : 1);
    };
    for (Eigen::Index row = 0; row < data.y.size(); ++row) {
      if (stray(row)) continue;
      const double residual = data.y[row] - means[row];
      misfit_ += likelihood.weight(data.y[row], means[row], scale(row)) * residual * residual;
      ++freedom_;
    }
    freedom_ *= 1 - (static_cast<double>(fitted.constants.size() + level_constants(fitted).size()) /
                     static_cast<double>(data.rows()));
    rows_ = random_subset(data.y.size(), most_rows);
    std::erase_if(rows_, stray);
    // The tests take the rows as independent, and their scatter as the likelihood's alone.
    untestable_ = likelihood.process || data.x_sigma.size() > 0;
    counts_ = likelihood.counts.has_value();
    if (likelihood.kind == NoiseKind::widened) widening_ = fitted.noise;
    double squares = 0;
    double sizes = 0;
    Random random(0);
    random.shuffle(rows_);  // ties are then in no particular order
    for (const Eigen::Index row : rows_) {
      const double residual = data.y[row] - means[row];
      means_.push_back(means[row]);
      squares += residual * residual;
      sizes += std::abs(data.y[row]);
      residuals_.push_back(residual * std::sqrt(likelihood.information(means[row], scale(row))));
    }
    relative_error_ = std::sqrt(squares * static_cast<double>(rows_.size())) / sizes;
  }

  /// Returns whether the scatter is not what the noise model says.
  bool warn(std::vector<std::string>& warnings) const {
    if (untestable_) return false;
    const std::size_t before = warnings.size();
    if (problem_->data().sigma.size() > 0 && freedom_ >= 1) check_error_bars(warnings);
    const bool testable = !counts_ && rows_.size() >= fewest_rows && std::isfinite(misfit_) &&
                          relative_error_ >= rounding_of_arithmetic;
    if (testable && relative_error_ > rounding_of_digits) check_spread(warnings);
    const bool misdescribed = warnings.size() > before;
    if (testable) check_structure(warnings);
    return misdescribed;
  }

 private:
  static constexpr Eigen::Index most_rows = 5000;  ///< for the tests on ranks
  static constexpr std::size_t fewest_rows = 12;
  /// Below these shares of the target, residuals are the rounding of the arithmetic or of the file.
  static constexpr double rounding_of_arithmetic = 1e-9;
  static constexpr double rounding_of_digits = 1e-4;
  // The tests' levels, and the least effects that are worth a warning.
  static constexpr double structure_level = 1e-3;
  static constexpr double correlation_sds = 3.7;
  static constexpr double least_correlation = 0.2;
  static constexpr double misfit_sds = 3.5;
  static constexpr double least_excess = 0.2;

  static double normal_tail(double z) { return std::erfc(z / std::numbers::sqrt2) / 2; }

  /// The p-value for a pattern along `key`. Neyman's smooth test (1937) on six cosines finds slow
  /// ones, and the correlation of neighbours (von Neumann, 1941) finds quick ones.
  static double pattern_chance(std::span<const double> scores, std::span<const double> key) {
    const auto order = order_of(key);
    const auto n = static_cast<double>(order.size());
    double half_chi_square = 0;
    for (int wave = 1; wave <= 6; ++wave) {
      double sum = 0;
      for (std::size_t i = 0; i < order.size(); ++i) {
        sum += scores[order[i]] *
               std::cos(std::numbers::pi * wave * (static_cast<double>(i) + 0.5) / n);
      }
      half_chi_square += sum * sum / n;
    }
    double neighbours = 1;  // the sum has mean −1
    for (std::size_t i = 1; i < order.size(); ++i)
      neighbours += scores[order[i]] * scores[order[i - 1]];
    const double slow =
        std::exp(-half_chi_square) * (1 + (half_chi_square * (1 + half_chi_square / 2)));
    return 2 * std::min(slow, normal_tail(neighbours / std::sqrt(n)));
  }

  void check_structure(std::vector<std::string>& warnings) const {
    const Dataset& data = problem_->data();
    const auto scores = rank_scores(residuals_);
    std::pair<double, std::string> worst{infinity, ""};
    std::vector<double> key(rows_.size());
    for (Eigen::Index j = 0; j < data.x.cols(); ++j) {
      for (std::size_t i = 0; i < key.size(); ++i) key[i] = data.x(rows_[i], j);
      worst = std::min(worst, {pattern_chance(scores, key), in_quotes(data.names[j])});
    }
    worst = std::min(worst, {2 * pattern_chance(scores, means_), "its own value"});
    if (worst.first * static_cast<double>(data.x.cols() + 1) > structure_level) return;
    warnings.push_back("the residuals of the first formula show structure along " + worst.second +
                       ": it misses part of the signal, and its intervals are too narrow");
  }

  /// Spearman's correlation between the sizes of the residuals and of the values.
  void check_spread(std::vector<std::string>& warnings) const {
    const auto sizes = [](std::vector<double> values) {
      for (double& value : values) value = std::abs(value);
      return rank_scores(values);
    };
    const auto errors = sizes(residuals_);
    const auto values = sizes(means_);
    const auto n = static_cast<double>(errors.size());
    const double correlation =
        std::inner_product(errors.begin(), errors.end(), values.begin(), 0.0) / n;
    if (std::abs(correlation) < std::max(least_correlation, correlation_sds / std::sqrt(n))) return;
    warnings.emplace_back(
        correlation > 0
            ? "the scatter grows with the value more than the noise model allows; consider "
              "lognormal noise or an error bar for each row"
            : "the scatter shrinks with the value more than the noise model allows; consider "
              "another noise model or an error bar for each row");
  }

  /// The χ² test, in Wilson and Hilferty's cube-root form (1931).
  void check_error_bars(std::vector<std::string>& warnings) const {
    const double variance = 2 / (9 * freedom_);
    const double ratio = widening_ * std::sqrt(misfit_ / freedom_);
    const double z = (std::cbrt(ratio * ratio) - 1 + variance) / std::sqrt(variance);
    if (!(std::abs(z) > misfit_sds) || std::abs(ratio - 1) < least_excess) return;
    warnings.push_back("the scatter around the first formula is " + number_text(ratio, 2) +
                       " times what the error bars say: " +
                       (ratio > 1 ? "they are too small, or the formula misses part of the signal"
                                  : "they look too large, which widens every interval") +
                       (widening_ > 1 ? "; the intervals allow for that" : ""));
  }

  const Problem* problem_;
  std::vector<Eigen::Index> rows_;
  std::vector<double> means_;
  std::vector<double> residuals_;  ///< in units of the noise
  double misfit_ = 0;
  double freedom_ = 0;
  double relative_error_ = 0;
  double widening_ = 1;  ///< of the error bars
  bool untestable_ = false;
  bool counts_ = false;  ///< whose few values make a pattern of their own
};

}  // namespace sympost::detail
