#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <sympost/model/hidden/hidden_values.hpp>
#include <vector>

namespace sympost::detail {

/// A fit to inputs that have error bars. Each row is linearised about the nearest point of the
/// curve, which makes its fixed point that of orthogonal regression (Britt and Luecke, 1973).
class NearestPoints {
 public:
  NearestPoints(VariantFit& fit, double noise)
      : fit_(fit),
        rows_(fit.target().rows()),
        evaluator_(fit.operators()),
        x_(rows_.x),
        noise_(noise),
        slopes_(rows_.x_sigma.rows(), rows_.x_sigma.cols()),
        response_(rows_.y),
        weights_(rows_.y.size()),
        residuals_(rows_.size()),
        spreads_(rows_.size()) {}

  /// About the present points; false if the formula is not finite near one.
  bool linearise(const Formula& formula) {
    const Link link = *fit_.target().likelihood().link;
    const Eigen::VectorXd means = evaluator_.values(formula, x_);
    for (Eigen::Index i = 0; i < means.size(); ++i) {
      residuals_[i] = link.residual(rows_.y[i], means[i]);
      spreads_[i] = 0;
      response_[i] = means[i];
    }
    slopes_.setZero();
    for (Eigen::Index j = 0; j < slopes_.cols(); ++j) {
      if (!formula.uses(j) || rows_.x_sigma.col(j).maxCoeff() == 0) continue;
      double* column = x_.column(j);
      const std::vector<double> place(column, column + rows_.size());
      for (Eigen::Index i = 0; i < means.size(); ++i) column[i] += step * rows_.x_sigma(i, j);
      const Eigen::VectorXd beside = evaluator_.values(formula, x_);
      std::ranges::copy(place, column);
      for (Eigen::Index i = 0; i < means.size(); ++i) {
        if (rows_.x_sigma(i, j) == 0) continue;
        const double slope = slopes_(i, j) = link.residual(beside[i], means[i]) / step;
        residuals_[i] += slope * (place[i] - rows_.x.column(j)[i]) / rows_.x_sigma(i, j);
        spreads_[i] += slope * slope;
      }
    }
    fit_.space().other_work += 2 * rows_.size() * (formula.size() + row_work);
    return std::ranges::all_of(residuals_, [](double r) { return std::isfinite(r * r); });
  }

  /// Takes the noise level at which the misfit is as expected, as Paule and Mandel (1982) do.
  void estimate_noise(double freedom) {
    const double typical = std::sqrt(median(spreads_)) / rows_.error_bar(0);
    const double least = std::max({fit_.target().least_noise(), least_share * typical,
                                   std::sqrt(fit_.sums().floor / freedom)});
    for (int pass = 0; pass < noise_passes; ++pass) {
      double misfit = 0;
      double slope = 0;
      for (std::size_t i = 0; i < rows_.size(); ++i) {
        const double share = residuals_[i] * residuals_[i] / variance(i);
        misfit += share;
        slope += share * std::pow(rows_.error_bar(i), 2) / variance(i);
      }
      const double next = (noise_ * noise_) + ((misfit - freedom) * misfit / (freedom * slope));
      noise_ = next > least * least ? std::sqrt(next) : least;
    }
  }

  /// Moves each point to where the linearised curve is nearest.
  void move() {
    for (Eigen::Index j = 0; j < slopes_.cols(); ++j) {
      for (Eigen::Index i = 0; i < slopes_.rows(); ++i) {
        const double shift =
            std::clamp(slopes_(i, j) * residuals_[i] / variance(i), -farthest, farthest);
        x_.column(j)[i] = rows_.x.column(j)[i] + (shift * rows_.x_sigma(i, j));
      }
    }
  }

  /// Least squares on them is the next step. The noise has variance 1.
  WeightedRows weighted() {
    const Link link = *fit_.target().likelihood().link;
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      const double slope = link.slope(response_[i]);
      weights_[i] = slope / std::sqrt(variance(i));
      response_[i] += residuals_[i] / slope;
    }
    return {&fit_.operators(), &x_, response_.data(), weights_.data()};
  }

  FitSummary summarise(Score& score) const {
    const Link link = *fit_.target().likelihood().link;
    FitSummary summary{rows_.size(), score.rank, fit_.target().noise_known(), 0};
    double mass = 0;
    double mean = 0;
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      const double sd = std::sqrt(variance(i));
      const double slope = link.slope(rows_.y[i]);
      summary.misfit += std::pow(residuals_[i] / sd, 2);
      summary.log_likelihood += GaussianNoise::log_density(residuals_[i], 0, sd) + std::log(slope);
      summary.signal += std::pow(slope * rows_.y[i] / sd, 2);
      const double deviation = link.residual(rows_.y[i], rows_.y[0]) - mean;
      mass += 1 / variance(i);
      mean += deviation / variance(i) / mass;
      summary.variation += deviation * deviation / variance(i) * (1 - (1 / variance(i) / mass));
    }
    summary.variation = std::max(0.0, summary.variation - summary.misfit);
    summary.signal = std::max(summary.variation, summary.signal - summary.misfit);
    score.noise = noise_;
    return summary;
  }

 private:
  static constexpr double step = 1e-4;  ///< of an error bar, as is the next
  static constexpr double farthest = 10;
  /// Of the scatter that the inputs' errors cause, the least that the target's own can be.
  static constexpr double least_share = 0.05;
  static constexpr int noise_passes = 4;
  static constexpr std::uint64_t row_work = 30;

  [[nodiscard]] double variance(std::size_t i) const {
    return std::pow(noise_ * rows_.error_bar(i), 2) + spreads_[i];
  }

  VariantFit& fit_;
  const Rows& rows_;
  Evaluator<double> evaluator_;
  Columns<double> x_;
  double noise_;
  Eigen::MatrixXd slopes_;  ///< on the link, by each input in units of its error bar
  simd::Buffer<double> response_;
  simd::Buffer<double> weights_;
  std::vector<double> residuals_;  ///< from the linearised curve, at the measured inputs
  std::vector<double> spreads_;    ///< the variance that the inputs add
};

/// The inputs were measured with error.
struct HiddenInputs {
  static constexpr bool plain = false;
  static constexpr int fewest_rounds = 2;
  static constexpr int most_rounds = 50;

  static FitSummary converge(const FitTask& task, Formula& formula, Score& score) {
    constexpr int iterations_per_round = 3;
    constexpr double least_tolerance = 1e-9;
    VariantFit& fit = task.fit;
    NearestPoints points(fit, score.noise);
    const double freedom = std::max(1.0, static_cast<double>(fit.sums().rows) - score.rank);
    const DescentLimits limits{.iterations = iterations_per_round,
                               .tolerance = task.limits.tolerance,
                               .priors = task.limits.priors};
    const int rounds =
        std::clamp(task.effort.iterations / iterations_per_round, fewest_rounds, most_rounds);
    FitSummary summary;
    for (int round = 0;; ++round) {
      if (!points.linearise(formula)) return {};
      if (!fit.target().noise_known()) points.estimate_noise(freedom);
      points.move();
      if (!points.linearise(formula)) return {};
      const double before = summary.log_likelihood;
      summary = points.summarise(score);
      const double gain = std::abs(summary.log_likelihood - before);
      if (round == rounds || gain < std::max(task.effort.tolerance, least_tolerance) ||
          summary.log_likelihood + (rounds * gain) < task.effort.least_evidence)
        return summary;
      fit.space().fitter.fit(formula, points.weighted(), limits, 1, task.random);
    }
  }

  static std::span<const double> residuals(VariantFit& fit, const Formula& formula,
                                           const Score& /*score*/) {
    return fit.linked_residuals(formula);
  }

  static ConstantCovariance covariance(VariantFit& fit, const Formula& formula,
                                       const Score& score) {
    constexpr int moves = 5;
    NearestPoints points(fit, score.noise);
    for (int i = 0; points.linearise(formula) && i < moves; ++i) points.move();
    return fit.covariance(formula, points.weighted());
  }
};

static_assert(HiddenValues<HiddenInputs>);

}  // namespace sympost::detail
