#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numbers>
#include <numeric>
#include <span>
#include <sympost/model/rates/series.hpp>
#include <sympost/model/rates/state_noise.hpp>
#include <sympost/model/scatter.hpp>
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
  /// Where all equations are given, the fit is the customary one unless the data clearly object.
  static constexpr double log_uncustomary = -8;
  /// The odds that states have one even level, as when one instrument measures all. Otherwise the
  /// logarithms of their levels differ with this standard deviation.
  static constexpr double pooled_odds = 0.25;
  static constexpr double level_spread = 2;
  /// The probability that a state has any stray rows. Each is uniform over the measurements' range.
  static constexpr double stray = 0.05;
  static constexpr Eigen::Index rows_per_stray = 7;
  static constexpr Eigen::Index most_strays = 20;
  /// The least level, as a share. A curve can pass through very few rows, whatever their noise.
  static constexpr double finest = 1e-6;
  static constexpr Eigen::Index few_rows = 6;
  static constexpr double finest_of_few = 0.01;
};

/// The likelihood of a time series. Each state's errors are Gaussian on a link of its own, and may
/// follow an autoregression from one measurement to the next, or else have a few strays.
class SeriesErrors {
 public:
  struct Choice {
    std::vector<StateNoise> noise;
    double log_likelihood = 0;  ///< with the prior of the choice
    double variation = 0;       ///< of the measurements, in units of the noise
  };

  /// The series must outlive it. `given` says that no equation is searched.
  SeriesErrors(const Series& series, Scatter scatter, bool given)
      : series_(&series),
        scatter_(scatter),
        log_uncustomary_(given && scatter == Scatter::automatic ? Tuning::log_uncustomary : 0) {
    for (const Series::Measurements& state : series.states) scales_.push_back(scales_of(state));
  }

  /// Each state's most probable noise, given the expected value of each observation and the number
  /// of `fitted` values behind them.
  [[nodiscard]] Choice choose(const Eigen::ArrayXd& means, const Cuts& cuts, double fitted) const {
    Choice choice;
    std::vector<double> squares;
    for (std::size_t s = 0; s < scales_.size(); ++s) {
      const Series::Measurements& state = series_->states[s];
      const Eigen::Index n = state.y.size();
      Eigen::ArrayXd own(n);
      for (Eigen::Index i = 0; i < n; ++i) own[i] = means[state.observations[i]];
      const double degrees =
          static_cast<double>(n) * (1 - (fitted / static_cast<double>(means.size())));
      squares.push_back((state.y - own).square().sum());
      Weighed best;
      for (const Scale& scale : scales_[s])
        weigh(scale, scale.y - linked(own, scale.link), cuts.chained[s], degrees, best);
      for (const std::uint32_t stray : best.noise.strays) own[stray] = state.y[stray];
      best.noise.rmse = std::sqrt((state.y - own).square().mean());
      choice.noise.push_back(best.noise);
      choice.log_likelihood += best.log_likelihood;
      choice.variation += best.variation;
    }
    if (squares.size() < 2 || (scatter_ != Scatter::automatic && scatter_ != Scatter::even))
      return choice;
    Choice together = pooled(squares, static_cast<double>(means.size()), fitted);
    return together.log_likelihood > choice.log_likelihood ? together : choice;
  }

  /// Takes a column for each observation, with derivatives of its expected value in all rows but
  /// the last. That row gets the residuals, and all become independent with unit variance.
  void whiten(Eigen::MatrixXd& design, const Eigen::ArrayXd& means,
              std::span<const StateNoise> noise, const Cuts& cuts) const {
    for (std::size_t s = 0; s < scales_.size(); ++s) {
      const Series::Measurements& state = series_->states[s];
      const auto& [level, link, correlation, degrees, rmse, strays] = noise[s];
      const Eigen::Index last = design.rows() - 1;
      for (Eigen::Index i = 0; i < state.y.size(); ++i) {
        const Eigen::Index o = state.observations[i];
        design.col(o).head(last) *= link.slope(means[o]) / level;
        design(last, o) = link.residual(state.y[i], means[o]) / level;
      }
      for (const std::uint32_t stray : strays) design.col(state.observations[stray]).setZero();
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
    double range;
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
      double log_factor = std::log(probability) + (link.identity() ? 0 : log_uncustomary_);
      for (const double value : state.y) log_factor += std::log(link.slope(value));
      const double finest = (y.size() < Tuning::few_rows ? Tuning::finest_of_few : Tuning::finest) *
                            (link.identity() ? state.range : 1);
      scales.push_back({link, y, log_factor, (y - y.mean()).square().sum(),
                        std::max(y.maxCoeff() - y.minCoeff(), finest), finest});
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

  /// One even level for all states, from each one's sum of squares. It is spared the price that
  /// each further level pays.
  [[nodiscard]] Choice pooled(std::span<const double> squares, double count, double fitted) const {
    const double all = std::accumulate(squares.begin(), squares.end(), 0.0);
    double variance = all / (count - fitted);
    for (const auto& scales : scales_) variance = std::max(variance, std::pow(scales[0].finest, 2));
    Choice choice{
        {},
        std::log(Tuning::pooled_odds) -
            (((count * std::log(2 * std::numbers::pi * variance)) + (all / variance)) / 2)};
    for (std::size_t s = 0; s < squares.size(); ++s) {
      const Scale& even = scales_[s][0];
      const auto own = static_cast<double>(even.y.size());
      choice.noise.push_back({.level = std::sqrt(variance),
                              .degrees = count - fitted,
                              .rmse = std::sqrt(squares[s] / own)});
      choice.log_likelihood +=
          s == 0 ? even.log_factor : std::log(Tuning::level_spread * std::sqrt(2 * own));
      choice.variation += even.squares / variance;
    }
    return choice;
  }

  void weigh(const Scale& scale, Eigen::ArrayXd residuals, const Eigen::ArrayXd& chained,
             double degrees, Weighed& best) const {
    const auto count = static_cast<double>(residuals.size());
    std::vector<std::uint32_t> strays;
    const auto offer = [&](double squares, double rho, double log_factor) {
      const auto left_out = static_cast<double>(strays.size());
      const double variance = std::max(squares / (degrees - left_out), scale.finest * scale.finest);
      const double log_likelihood =
          scale.log_factor + log_factor -
          ((((count - left_out) * std::log(2 * std::numbers::pi * variance)) +
            (squares / variance)) /
           2);
      if (!(log_likelihood > best.log_likelihood)) return;
      best = {{.level = std::sqrt(variance),
               .link = scale.link,
               .correlation = rho,
               .degrees = degrees - left_out,
               .strays = strays},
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
          Tuning::log_correlated + log_uncustomary_ - (chained.sum() * std::log(fresh) / 2));
    if (scatter_ == Scatter::correlated) return;

    // No row that is nearer than this could pay its price, even once the others are out.
    constexpr double nearest = 2.5;
    const Eigen::Index most_strays =
        std::min(static_cast<Eigen::Index>(degrees) / Tuning::rows_per_stray, Tuning::most_strays);
    double log_factor = std::log(Tuning::stray) + log_uncustomary_;
    for (double squares = all; std::ssize(strays) < most_strays;) {
      const double worst = residuals.abs().maxCoeff();
      if (!(worst * worst * count > nearest * nearest * squares)) break;
      const auto found = std::ranges::find(residuals, worst, [](double r) { return std::abs(r); });
      strays.push_back(static_cast<std::uint32_t>(found - residuals.begin()));
      *found = 0;
      squares = residuals.square().sum();
      log_factor += std::log(static_cast<double>(strays.size()) / (2 * count * scale.range));
      offer(squares, 0, log_factor);
    }
  }

  const Series* series_;
  Scatter scatter_;
  double log_uncustomary_;
  std::vector<std::vector<Scale>> scales_;  ///< by state
};

}  // namespace sympost::detail
