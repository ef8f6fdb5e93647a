#pragma once

#include <boost/math/special_functions/gamma.hpp>
#include <cmath>
#include <span>
#include <sympost/posterior/derived/linearised_fit.hpp>
#include <sympost/posterior/prediction/new_rows.hpp>
#include <sympost/posterior/prediction/weighted_fits.hpp>
#include <utility>
#include <vector>

namespace sympost::detail {

/// What one formula, under one noise model, expects of the candidate rows once some are measured.
/// It learns its constants as linearised, its drift if it has one, and its noise level.
class Rival {
 public:
  /// `positions` are the rows' places along the drift, in ranges of the data. Without them, a drift
  /// counts as white noise.
  Rival(const WeightedFit& fit, const NewRows& rows, Eigen::VectorXd positions)
      : curve_(*fit.fitted, rows.inputs(0, rows.size()), rows.levels(0, rows.size()),
               LinearisedFit::NoLevel::is_new),
        degrees_(fit.fitted->degrees),
        positions_(std::move(positions)),
        drift_variance_(positions_.size() > 0 ? fit.noise->process_variance : 0),
        white_(rows.size()),
        variance_(rows.size()) {
    for (Eigen::Index i = 0; i < rows.size(); ++i) {
      const double mean = curve_.means[i];
      const double scatter = fit.scatter(mean, fit.fitted->noise, rows.bar(i, *fit.noise)) /
                             fit.noise->link.slope(mean);
      white_[i] = scatter * scatter / (1 + drift_variance_);
      variance_[i] = (scatter * scatter) + curve_.spread.row(i).squaredNorm();
    }
    set_height();
  }

  [[nodiscard]] double degrees() const { return degrees_; }
  [[nodiscard]] bool defined(std::size_t row) const {
    return std::isfinite(curve_.means[row]) && std::isnormal(variance_[row]) && white_[row] > 0;
  }

  /// Of a measurement, at the noise level that was fitted. A *surprise* is an error in these units.
  [[nodiscard]] double sd(std::size_t row) const { return std::sqrt(variance_[row]); }

  /// After those surprises at the rows that were measured.
  [[nodiscard]] double mean(std::size_t row, std::span<const double> surprises) const {
    double sum = curve_.means[row];
    for (std::size_t j = 0; j < gains_.size(); ++j) sum += gains_[j][row] * surprises[j];
    return sum;
  }

  /// Of a further surprise, up to a shared term. `squares` is the sum of the earlier ones'.
  [[nodiscard]] double log_density(double surprise, double squares) const {
    if (std::isinf(degrees_)) return -0.5 * surprise * surprise;
    const double scale = degrees_ + squares;
    return log_height_ - (0.5 * std::log(scale / 2)) -
           (0.5 * (freedom() + 1) * std::log(1 + (surprise * surprise / scale)));
  }

  /// In nats, what a measurement would tell about its curve.
  [[nodiscard]] double curve_gain(std::size_t row) const {
    return 0.5 * std::log(variance_[row] / white_[row]);
  }

  void measure(std::size_t row) {
    const auto chosen = static_cast<Eigen::Index>(row);
    Eigen::VectorXd gain = Eigen::VectorXd::Zero(variance_.size());
    for (Eigen::Index i = 0; i < gain.size() && defined(row); ++i) {
      if (curve_.blocks[i] != curve_.blocks[row]) continue;
      gain[i] = curve_.spread.row(i).dot(curve_.spread.row(chosen));
      if (drift_variance_ > 0) {
        gain[i] += drift_variance_ * std::sqrt(white_[i] * white_[chosen]) *
                   std::exp(-std::abs(positions_[i] - positions_[chosen]) / drift_length);
      }
      for (const Eigen::VectorXd& earlier : gains_) gain[i] -= earlier[i] * earlier[chosen];
      gain[i] /= sd(row);
    }
    variance_ = (variance_ - gain.cwiseAbs2()).cwiseMax(white_);
    gains_.push_back(std::move(gain));
    set_height();
  }

 private:
  /// A result does not hold the kernel. This is amid the lengths that `auto_noise` weighs.
  static constexpr double drift_length = 0.1;

  [[nodiscard]] double freedom() const { return degrees_ + static_cast<double>(gains_.size()); }

  void set_height() {
    if (std::isfinite(degrees_))
      log_height_ = -std::log(boost::math::tgamma_delta_ratio(freedom() / 2, 0.5));
  }

  LinearisedFit curve_;
  double degrees_;
  Eigen::VectorXd positions_;
  double drift_variance_;  ///< in units of the white noise's
  Eigen::VectorXd white_;
  Eigen::VectorXd variance_;            ///< of a measurement, given those chosen
  std::vector<Eigen::VectorXd> gains_;  ///< how each row's mean follows each surprise
  double log_height_ = 0;
};

}  // namespace sympost::detail
