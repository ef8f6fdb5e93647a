#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <numbers>
#include <span>
#include <sympost/model/rates/scatter.hpp>
#include <sympost/model/rates/series.hpp>
#include <sympost/model/rates/state_noise.hpp>
#include <vector>

namespace sympost::detail {

struct SeriesErrorTuning {
  /// Knees between even and relative scatter, as shares of a state's greatest magnitude.
  static constexpr std::array knees{0.3, 0.1, 0.03, 0.01, 3e-3, 1e-3, 1e-4, 1e-5};
  /// Relative scatter has its knee at this share of the least magnitude that is not zero.
  static constexpr double relative_knee = 0.3;
  static constexpr double least_knee = 1e-6;
  // Prior probabilities. The knees between share the rest.
  static constexpr double even = 0.45;
  static constexpr double relative = 0.3;
  /// A tenth, and a like price for the value of the correlation.
  static constexpr double log_correlated = -4;
  static constexpr double most_correlation = 0.97;
  /// The least level, as a share. A curve can pass through very few rows, whatever their noise.
  static constexpr double finest = 1e-6;
  static constexpr Eigen::Index few_rows = 6;
  static constexpr double finest_of_few = 0.01;
};

/// The likelihood of a time series. Each state's errors are Gaussian on a link of its own, and may
/// follow an autoregression from one measurement to the next.
class SeriesErrors {
 public:
  struct Choice {
    std::vector<StateNoise> noise;
    double log_likelihood = 0;  ///< with the prior of the choice
    double variation = 0;       ///< of the measurements, in units of the noise
  };

  /// The series must outlive it.
  SeriesErrors(const Series& series, Scatter scatter) : series_(&series), scatter_(scatter) {
    for (const Series::Measurements& state : series.states) scales_.push_back(scales_of(state));
  }

  /// Each state's most probable noise, given the expected value of each observation and the number
  /// of `fitted` values behind them.
  [[nodiscard]] Choice choose(const Eigen::ArrayXd& means, const Cuts& cuts, double fitted) const {
    Choice choice;
    for (std::size_t s = 0; s < scales_.size(); ++s) {
      const Series::Measurements& state = series_->states[s];
      const Eigen::Index n = state.y.size();
      Eigen::ArrayXd own(n);
      for (Eigen::Index i = 0; i < n; ++i) own[i] = means[state.observations[i]];
      const double degrees =
          static_cast<double>(n) * (1 - (fitted / static_cast<double>(means.size())));
      Weighed best;
      for (const Scale& scale : scales_[s])
        weigh(scale, scale.y - linked(own, scale.link), cuts.chained[s], degrees, best);
      best.noise.rmse = std::sqrt((state.y - own).square().mean());
      choice.noise.push_back(best.noise);
      choice.log_likelihood += best.log_likelihood;
      choice.variation += best.variation;
    }
    return choice;
  }

  /// Takes a column for each observation, with derivatives of its expected value in all rows but
  /// the last. That row gets the residuals, and all become independent with unit variance.
  void whiten(Eigen::MatrixXd& design, const Eigen::ArrayXd& means,
              std::span<const StateNoise> noise, const Cuts& cuts) const {
    for (std::size_t s = 0; s < scales_.size(); ++s) {
      const Series::Measurements& state = series_->states[s];
      const auto& [level, link, correlation, degrees, rmse] = noise[s];
      const Eigen::Index last = design.rows() - 1;
      for (Eigen::Index i = 0; i < state.y.size(); ++i) {
        const Eigen::Index o = state.observations[i];
        design.col(o).head(last) *= link.slope(means[o]) / level;
        design(last, o) = link.residual(state.y[i], means[o]) / level;
      }
      const double fresh = 1 / std::sqrt(1 - (correlation * correlation));
      for (Eigen::Index i = state.y.size() - 1; i > 0 && correlation > 0; --i) {
        if (cuts.chained[s][i] == 0) continue;
        auto column = design.col(state.observations[i]);
        column = fresh * (column - (correlation * design.col(state.observations[i - 1])));
      }
    }
  }

 private:
  using Tuning = SeriesErrorTuning;

  struct Scale {
    Link link;
    Eigen::ArrayXd y;   ///< on the link
    double log_factor;  ///< its prior, and the link's slopes at the measurements
    double squares;     ///< of `y` about its mean
    double finest;
  };

  struct Weighed {
    StateNoise noise;
    double log_likelihood = -infinity;
    double variation = 0;
  };

  static Eigen::ArrayXd linked(const Eigen::ArrayXd& y, Link link) {
    if (link.identity()) return y;
    Eigen::ArrayXd z = y * (1 / link.knee);
    z = (z.abs() + (z.square() + 1).sqrt()).log();
    for (Eigen::Index i = 0; i < z.size(); ++i) z[i] = std::copysign(z[i], y[i]);
    return z;
  }

  [[nodiscard]] std::vector<Scale> scales_of(const Series::Measurements& state) const {
    std::vector<Scale> scales;
    const auto add = [&](double knee, double probability) {
      const Link link{knee};
      const Eigen::ArrayXd y = linked(state.y, link);
      double log_factor = std::log(probability);
      for (const double value : state.y) log_factor += std::log(link.slope(value));
      const double finest = y.size() < Tuning::few_rows ? Tuning::finest_of_few : Tuning::finest;
      scales.push_back({link, y, log_factor, (y - y.mean()).square().sum(),
                        finest * (link.identity() ? state.range : 1)});
    };
    const double least = (state.y == 0).select(state.size, state.y.abs()).minCoeff();
    const double lowest = std::max(Tuning::relative_knee * least, Tuning::least_knee * state.size);
    if (scatter_ != Scatter::relative) add(infinity, Tuning::even);
    if (scatter_ != Scatter::even) add(lowest, Tuning::relative);
    if (scatter_ == Scatter::even || scatter_ == Scatter::relative) return scales;
    const auto above = [&](double share) { return share * state.size > 2 * lowest; };
    const auto between = static_cast<double>(std::ranges::count_if(Tuning::knees, above));
    for (const double share : Tuning::knees) {
      if (above(share)) add(share * state.size, (1 - Tuning::even - Tuning::relative) / between);
    }
    return scales;
  }

  void weigh(const Scale& scale, const Eigen::ArrayXd& residuals, const Eigen::ArrayXd& chained,
             double degrees, Weighed& best) const {
    const auto count = static_cast<double>(residuals.size());
    const auto offer = [&](double squares, double rho, double log_factor) {
      const double variance = std::max(squares / degrees, scale.finest * scale.finest);
      const double log_likelihood =
          scale.log_factor + log_factor -
          (((count * std::log(2 * std::numbers::pi * variance)) + (squares / variance)) / 2);
      if (!(log_likelihood > best.log_likelihood)) return;
      best = {{std::sqrt(variance), scale.link, rho, degrees},
              log_likelihood,
              scale.squares / variance * (1 - rho) / (1 + rho)};
    };
    const double all = residuals.square().sum();
    if (scatter_ != Scatter::correlated) offer(all, 0, 0);
    if (scatter_ == Scatter::even || scatter_ == Scatter::relative) return;
    const Eigen::Index n = residuals.size() - 1;
    const double later = (chained.tail(n) * residuals.tail(n).square()).sum();
    const double earlier = (chained.tail(n) * residuals.head(n).square()).sum();
    const double both = (chained.tail(n) * residuals.tail(n) * residuals.head(n)).sum();
    const double rho =
        both > 0 ? std::min(2 * both / (later + earlier), Tuning::most_correlation) : 0;
    const double fresh = 1 - (rho * rho);
    offer(all - later + ((later - (2 * rho * both) + (rho * rho * earlier)) / fresh), rho,
          Tuning::log_correlated - (chained.sum() * std::log(fresh) / 2));
  }

  const Series* series_;
  Scatter scatter_;
  std::vector<std::vector<Scale>> scales_;  ///< by state
};

}  // namespace sympost::detail
