#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <span>
#include <sympost/formula/vector_math.hpp>
#include <sympost/model/dataset.hpp>
#include <sympost/model/evidence.hpp>
#include <sympost/model/likelihood_mixture.hpp>
#include <sympost/model/score.hpp>

namespace sympost::detail {

/// The measurements as one likelihood sees them: the weights of a least-squares fit, and the sums
/// that the evidence takes.
class NoiseTarget {
 public:
  NoiseTarget(const Dataset& data, const WeightedLikelihood& part)
      : likelihood_(part.likelihood),
        log_probability_(std::log(part.probability)),
        rows_(data.rows()),
        y_(simd::padded<double>(rows_)),
        weights_(y_.size()),
        sigma_(data.sigma),
        noise_known_(data.sigma.size() > 0 || !likelihood_.has_scale) {
    std::copy_n(data.y.data(), rows_, y_.begin());
    set_first_weights(data);
  }

  [[nodiscard]] const AnyLikelihood& likelihood() const { return likelihood_; }
  [[nodiscard]] double log_probability() const { return log_probability_; }
  [[nodiscard]] bool noise_known() const { return noise_known_; }
  [[nodiscard]] const double* y() const { return y_.data(); }
  /// Before there is a fit, each measurement stands in for its own mean.
  [[nodiscard]] const double* first_weights() const { return weights_.data(); }
  /// The weighted sum of squares that counts as an exact fit.
  [[nodiscard]] double floor() const { return exact * total_; }

  [[nodiscard]] double freedom(const Score& score) const {
    return std::max(1.0, static_cast<double>(rows_) - score.rank);
  }

  /// For Gaussian noise, from the sum of squares alone.
  [[nodiscard]] FitSummary gaussian_summary(const Score& score) const {
    const double variance = score.noise * score.noise;
    const double misfit = score.rss / variance;
    const double log_volume =
        static_cast<double>(rows_) * std::log(2 * std::numbers::pi * variance);
    return {.rows = rows_,
            .rank = score.rank,
            .noise_known = noise_known_,
            .log_likelihood = log_weights_ - (0.5 * (misfit + log_volume)),
            .misfit = misfit,
            .signal = std::max(0.0, total_ - score.rss) / variance,
            .variation = std::max(0.0, centred_ - score.rss) / variance};
  }

  /// Updates the noise level and the weights for these means, and sums up the fit.
  FitSummary weigh_residuals(std::span<const double> means, Score& score,
                             simd::Buffer<double>& weights) const {
    weights.assign(y_.size(), 0);
    FitSummary summary{
        .rows = rows_, .rank = score.rank, .noise_known = noise_known_, .log_likelihood = 0};
    for (int pass = noise_known_ ? 1 : noise_passes; pass > 0; --pass) {
      summary.misfit = 0;
      for (std::size_t i = 0; i < rows_; ++i) {
        const double weight = likelihood_.weight(y_[i], means[i], score.noise * error_bar(i));
        weights[i] = std::sqrt(weight) * score.noise;
        summary.misfit += weight * (y_[i] - means[i]) * (y_[i] - means[i]);
      }
      if (pass == 1) break;
      score.noise =
          std::sqrt(std::max(score.noise * score.noise * summary.misfit, floor()) / freedom(score));
    }
    double mass = 0;
    double moment = 0;
    for (std::size_t i = 0; i < rows_; ++i) {
      const double mean = means[i];
      const double information = likelihood_.information(mean, score.noise * error_bar(i));
      summary.log_likelihood += likelihood_.log_density(y_[i], mean, score.noise * error_bar(i));
      summary.signal += information * mean * mean;
      mass += information;
      moment += information * mean;
    }
    summary.variation = std::max(0.0, summary.signal - (moment * moment / mass));
    if (!std::isfinite(summary.log_likelihood)) summary.log_likelihood = -infinity;
    return summary;
  }

  /// The weights under which the residuals have variance 1, by Fisher's information.
  void fisher_weights(std::span<const double> means, double noise,
                      simd::Buffer<double>& weights) const {
    weights.assign(y_.size(), 0);
    for (std::size_t i = 0; i < rows_; ++i) {
      weights[i] = std::sqrt(likelihood_.information(means[i], noise * error_bar(i)));
    }
  }

 private:
  /// At machine precision instead, exact spellings would be ranked by their rounding errors.
  static constexpr double exact = 1e-20;
  static constexpr int noise_passes = 3;

  [[nodiscard]] double error_bar(std::size_t row) const {
    return sigma_.size() > 0 ? sigma_[row] : 1;
  }

  void set_first_weights(const Dataset& data) {
    const double typical = data.y.cwiseAbs().mean();
    double mass = 0;
    double moment = 0;
    for (std::size_t i = 0; i < rows_; ++i) {
      double information = likelihood_.information(y_[i], error_bar(i));
      if (!std::isnormal(information)) information = likelihood_.information(typical, error_bar(i));
      weights_[i] = std::sqrt(information);
      log_weights_ += std::log(weights_[i]);
      mass += information;
      moment += information * y_[i];
      total_ += information * y_[i] * y_[i];
    }
    if (!(total_ > 1e-270 && total_ < 1e290)) {
      throw InputError({data.source},
                       "the target " + in_quotes(data.target) +
                           (typical > 0 ? " is too large or too small to square; change its unit"
                                        : " is zero in every row"));
    }
    for (std::size_t i = 0; i < rows_; ++i) {
      centred_ += std::pow(weights_[i] * (y_[i] - (moment / mass)), 2);
    }
  }

  AnyLikelihood likelihood_;
  double log_probability_;
  std::size_t rows_;
  simd::Buffer<double> y_;
  simd::Buffer<double> weights_;
  Eigen::VectorXd sigma_;
  bool noise_known_;
  double log_weights_ = 0;
  double total_ = 0;    ///< the weighted sum of squares of y
  double centred_ = 0;  ///< the same about its mean
};

}  // namespace sympost::detail
