#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <span>
#include <sympost/model/evidence.hpp>
#include <sympost/model/least_squares/covariance.hpp>
#include <sympost/model/least_squares/fitter.hpp>
#include <sympost/model/levels/level_workspace.hpp>
#include <sympost/model/noise/strays.hpp>
#include <sympost/model/noise/target.hpp>
#include <sympost/model/score.hpp>
#include <tuple>
#include <vector>

namespace sympost::detail {

struct FitWorkspace {
  ConstantFitter fitter;
  simd::Buffer<double> first_weights;
  simd::Buffer<double> weights;
  simd::Buffer<double> response;
  simd::Buffer<double> residuals;
  std::vector<double> scratch;
  std::vector<double> means;
  std::vector<ConstantPrior> priors;  ///< of the formula at hand, by slot, or empty
  LevelWorkspace levels;
  std::uint64_t other_work = 0;
};

/// Maximises one variant's likelihood over a formula's constants. It begins with least squares
/// under fixed weights, which is all that even Gaussian noise takes, and goes on by Fisher scoring.
class VariantFit {
 public:
  VariantFit(const NoiseTarget& target, std::span<const std::uint32_t> strays,
             const OperatorTable& operators, const AnyForwardModel& forward, FitWorkspace& space)
      : target_(target), strays_(strays), operators_(operators), forward_(forward), space_(space) {
    std::tie(first_weights_, sums_) = target.first_weights(strays, space.first_weights);
  }

  [[nodiscard]] const NoiseTarget& target() const { return target_; }
  [[nodiscard]] const OperatorTable& operators() const { return operators_; }
  [[nodiscard]] FitWorkspace& space() const { return space_; }
  [[nodiscard]] const TargetSums& sums() const { return sums_; }
  [[nodiscard]] WeightedRows first_rows() const {
    return weighted(rows().y.data(), first_weights_);
  }

  /// The expected measurement at each of the target's rows, until the workspace is used again.
  std::span<const double> predict(const Formula& formula) {
    std::vector<double>& means = space_.means;
    means.resize(rows().size());
    if (!forward_.direct()) {
      Predictions predictions(forward_, operators_);
      std::copy_n(predictions(formula, rows().matrix).data(), means.size(), means.begin());
      space_.other_work += predictions.work();
      return means;
    }
    constexpr std::size_t block = BlockTape<double>::block_rows;
    const auto constants = formula.constants();
    for (std::size_t begin = 0; begin < means.size(); begin += block) {
      const auto value = space_.fitter.projection().tape().forward(formula.code(), constants.data(),
                                                                   operators_, rows().x, begin);
      for (std::size_t i = 0; i < std::min(block, means.size() - begin); ++i) {
        means[begin + i] = value.values[i & value.mask];
      }
    }
    space_.other_work += means.size() * (row_work + (formula.size() / 2));
    return means;
  }

  /// Sets the noise level from a sum of squares, and sums up a fit that is Gaussian on its link.
  /// The stray rows count with the highest density that they could have.
  FitSummary summarise(double rss, Score& score) const {
    rss = std::max(rss, sums_.floor);
    score.noise = target_.noise_known()
                      ? 1
                      : std::max(target_.least_noise(), std::sqrt(rss / freedom(score)));
    const double variance = score.noise * score.noise;
    const double log_volume =
        static_cast<double>(sums_.rows) * std::log(2 * std::numbers::pi * variance);
    const double variation = std::max(0.0, sums_.centred - rss) / variance;
    return {.rows = sums_.rows,
            .rank = score.rank,
            .noise_known = target_.noise_known(),
            .log_likelihood = sums_.log_weights - (0.5 * ((rss / variance) + log_volume)) +
                              log_density_of_strays({}, score.noise),
            .misfit = rss / variance,
            .signal = std::max(variation, (sums_.total - rss) / variance),
            .variation = variation};
  }

  /// From the first fit, whose sum of squares is in `score`, to the maximum. `tolerance` is in
  /// nats.
  FitSummary converge(Formula& formula, DescentLimits limits, double tolerance, Score& score,
                      Random& random) {
    limits.goal = infinity;
    limits.log_prior = nullptr;
    const int rounds = std::min(limits.iterations / iterations_per_round, most_rounds);
    tolerance = std::max(tolerance, least_tolerance);
    const std::optional<Link>& link = target_.likelihood().link;
    const bool settled = link && link->identity() && !has_priors();
    FitSummary summary =
        !link ? reweigh(formula, limits, {rounds, tolerance}, score, random)
              : summarise(settled
                              ? score.rss
                              : score_on_link(formula, limits, {rounds, tolerance}, score, random),
                          score);
    if (!strays_.empty()) {
      predict(formula);
      count_strays(summary, score.noise);
    }
    return summary;
  }

  /// Sums up the last prediction, with a `penalty` added to its sum of squares.
  FitSummary summarise_means(Score& score, double penalty) {
    FitSummary summary = target_.likelihood().link ? summarise(weighted_rss() + penalty, score)
                                                   : weigh_means(score, penalty);
    if (!std::isfinite(summary.log_likelihood)) return {};
    count_strays(summary, score.noise);
    return summary;
  }

  /// Sets the weights of a step from the last prediction. They leave the noise's variance in.
  void weigh_rows(double noise) {
    const AnyLikelihood& likelihood = target_.likelihood();
    space_.weights.assign(rows().y.size(), 0);
    for (std::size_t i = 0; i < rows().size(); ++i) {
      if (first_weights_[i] == 0) continue;
      const double mean = space_.means[i];
      const double bar = rows().error_bar(i);
      space_.weights[i] =
          likelihood.link ? likelihood.link->slope(mean) / bar
                          : noise * std::sqrt(likelihood.weight(rows().y[i], mean, noise * bar));
    }
  }

  /// Of the last prediction: on the link if there is one, and else under the last weights. It
  /// leaves the residuals, and is infinite if a count cannot have that mean.
  double weighted_rss() {
    const AnyLikelihood& likelihood = target_.likelihood();
    linked_residuals();
    simd::Buffer<double>& residuals = space_.residuals;
    for (std::size_t i = 0; i < rows().size() && !likelihood.link; ++i) {
      const double mean = space_.means[i];
      const bool impossible =
          likelihood.counts && (mean < 0 || (likelihood.counts->of_trials && mean > 1));
      residuals[i] *= impossible ? infinity : space_.weights[i] * rows().error_bar(i);
    }
    for (const std::uint32_t row : strays_) residuals[row] = 0;
    if (const Whitening* whitening = target_.whitening())
      whitening->apply(residuals, space_.scratch);
    const double rss =
        std::inner_product(residuals.begin(), residuals.end(), residuals.begin(), 0.0);
    return std::isfinite(rss) ? rss : infinity;
  }

  /// Each row's residual on the scale of the link, over its error bar.
  std::span<const double> linked_residuals(const Formula& formula) {
    predict(formula);
    return linked_residuals();
  }

  /// The same for the last prediction.
  std::span<const double> linked_residuals() {
    const std::vector<double>& means = space_.means;
    const Link link = this->link();
    space_.residuals.assign(rows().y.size(), 0);
    for (std::size_t i = 0; i < means.size(); ++i) {
      space_.residuals[i] = link.residual(rows().y[i], means[i]) / rows().error_bar(i);
    }
    if (!link.identity()) space_.other_work += link_work * means.size();
    return std::span(space_.residuals).first(means.size());
  }

  /// Weighted by Fisher's information at the last prediction.
  WeightedRows informed_rows(double noise) {
    const std::vector<double>& means = space_.means;
    const AnyLikelihood& likelihood = target_.likelihood();
    space_.weights.assign(rows().y.size(), 0);
    for (std::size_t i = 0; i < means.size(); ++i) {
      const double scale = noise * rows().error_bar(i);
      // On a link, the information itself would overflow where the values are tiny.
      space_.weights[i] = likelihood.link ? likelihood.link->slope(means[i]) / scale
                                          : std::sqrt(likelihood.information(means[i], scale));
    }
    for (const std::uint32_t row : strays_) space_.weights[row] = 0;
    return weighted(rows().y.data(), space_.weights.data());
  }

  ConstantCovariance covariance(const Formula& formula, double noise) {
    predict(formula);
    return covariance(formula, informed_rows(noise));
  }

  ConstantCovariance covariance(const Formula& formula, const WeightedRows& informed) {
    auto root = information_root(formula, informed, 1, space_.priors, space_.fitter.projection());
    root.lengths.resize(formula.constant_count());
    if (root.columns.size() == 0) root.columns.setZero(1, formula.constant_count());
    return constant_covariance(std::move(root), formula.constants(), space_.priors);
  }

  /// Whether a constant has more than bounds.
  [[nodiscard]] bool has_priors() const {
    return std::ranges::any_of(space_.priors,
                               [](auto& p) { return p.shape != ConstantPrior::Shape::none; });
  }

 private:
  /// A fit gets one round of reweighting for so many of its iterations, up to a limit.
  static constexpr int iterations_per_round = 3;
  static constexpr int most_rounds = 100;
  static constexpr double least_tolerance = 1e-9;
  static constexpr int halvings = 3;
  static constexpr double overshoot = 1;  ///< in nats; a step of quasi-likelihood may lose a little
  static constexpr int noise_passes = 3;
  /// The nats that a first fit on a link can be short, for each unit of its sum of squares.
  static constexpr double first_shortfall = 2;
  // For each row, in about nanoseconds.
  static constexpr std::uint64_t row_work = 1;
  static constexpr std::uint64_t link_work = 10;
  static constexpr std::uint64_t likelihood_work = 40;

  struct Rounds {
    int count;
    double tolerance;
  };

  /// Stray rows are judged on it. Student's t has none, and is even on the scale of y.
  [[nodiscard]] Link link() const { return target_.likelihood().link.value_or(Link()); }
  [[nodiscard]] const Rows& rows() const { return target_.rows(); }
  [[nodiscard]] double freedom(const Score& score) const {
    return std::max(1.0, static_cast<double>(sums_.rows) - score.rank);
  }
  [[nodiscard]] WeightedRows weighted(const double* y, const double* weights) const {
    return {&operators_,
            &rows().x,
            y,
            weights,
            forward_.direct() ? nullptr : &forward_,
            &rows().matrix,
            target_.whitening(),
            &rows().sample,
            rows().graded};
  }

  /// Without means, as if each lay on the curve.
  [[nodiscard]] double log_density_of_strays(std::span<const double> means, double noise) const {
    double sum = 0;
    for (const std::uint32_t row : strays_) {
      const Link link = this->link();
      const double y = rows().y[row];
      sum += std::log(link.slope(y)) +
             log_stray_density(means.empty() ? 0 : link.residual(y, means[row]),
                               noise * rows().error_bar(row));
    }
    return sum;
  }

  /// Gives the stray rows their densities under the last prediction.
  void count_strays(FitSummary& summary, double noise) const {
    summary.log_likelihood += log_density_of_strays(space_.means, noise) -
                              (target_.likelihood().link ? log_density_of_strays({}, noise) : 0);
  }

  /// The sum of squares on the link. Leaves the working response and weights of a step from here.
  double linearise(const Formula& formula) {
    linked_residuals(formula);
    const Link link = *target_.likelihood().link;
    simd::Buffer<double>& residuals = space_.residuals;
    space_.response.assign(residuals.size(), 0);
    space_.weights.assign(residuals.size(), 0);
    for (std::size_t i = 0; i < rows().size(); ++i) {
      if (first_weights_[i] == 0) {
        residuals[i] = 0;
        continue;
      }
      space_.weights[i] = link.slope(space_.means[i]) / rows().error_bar(i);
      space_.response[i] = space_.means[i] + (residuals[i] / space_.weights[i]);
    }
    if (const Whitening* whitening = target_.whitening())
      whitening->apply(residuals, space_.scratch);
    const double rss =
        std::inner_product(residuals.begin(), residuals.end(), residuals.begin(), 0.0);
    return std::isfinite(rss) ? rss : infinity;
  }

  /// Fisher scoring with step halving; returns the sum of squares. Under priors on constants that
  /// sum need not fall, so every finite step is taken.
  double score_on_link(Formula& formula, DescentLimits limits, Rounds rounds, Score& score,
                       Random& random) {
    double rss = linearise(formula);
    if (!has_priors() && !target_.noise_known() && first_shortfall * rss < rounds.tolerance)
      return rss;
    for (; rounds.count > 0 && rss < infinity; --rounds.count) {
      const double before = summarise(rss, score).log_likelihood;
      limits.noise = score.noise;
      const std::vector<double> from = formula.constants();
      const auto step = weighted(space_.response.data(), space_.weights.data());
      if (!std::isfinite(space_.fitter.fit(formula, step, limits, 1, random).cost)) break;
      double next = linearise(formula);
      for (int left = halvings; !(next <= (has_priors() ? simd::largest<double> : rss)); --left) {
        std::vector<double> to = formula.constants();
        for (std::size_t k = 0; k < to.size(); ++k) to[k] = std::midpoint(from[k], to[k]);
        const bool level = summarise(next, score).log_likelihood > before - rounds.tolerance;
        formula.set_constants(left == 0 || level ? from : to);
        if (left == 0 || level) return rss;
        next = linearise(formula);
      }
      rss = next;
      if (std::abs(summarise(rss, score).log_likelihood - before) < rounds.tolerance) break;
    }
    return rss;
  }

  /// Updates the noise level and the weights for the last prediction, and sums up the fit.
  FitSummary weigh_means(Score& score, double penalty = 0) {
    const std::vector<double>& means = space_.means;
    const AnyLikelihood& likelihood = target_.likelihood();
    const Rows& data = rows();
    space_.weights.assign(data.y.size(), 0);
    FitSummary summary{.rows = sums_.rows,
                       .rank = score.rank,
                       .noise_known = target_.noise_known(),
                       .log_likelihood = 0};
    for (int pass = summary.noise_known ? 1 : noise_passes; pass > 0; --pass) {
      summary.misfit = penalty / (score.noise * score.noise);
      for (std::size_t i = 0; i < data.size(); ++i) {
        if (first_weights_[i] == 0) continue;
        const double weight =
            likelihood.weight(data.y[i], means[i], score.noise * data.error_bar(i));
        space_.weights[i] = std::sqrt(weight) * score.noise;
        summary.misfit += weight * (data.y[i] - means[i]) * (data.y[i] - means[i]);
      }
      if (pass == 1) break;
      score.noise = std::sqrt(std::max(score.noise * score.noise * summary.misfit, sums_.floor) /
                              freedom(score));
    }
    double mass = 0;
    double moment = 0;
    summary.log_likelihood = -0.5 * penalty / (score.noise * score.noise);
    // The information in a count has no limit at the ends of its range, so it is taken halfway
    // there.
    const double middle =
        std::accumulate(data.y.begin(), data.y.end(), 0.0) / static_cast<double>(data.size());
    space_.other_work += data.size() * likelihood_work;
    for (std::size_t i = 0; i < data.size(); ++i) {
      if (first_weights_[i] == 0) continue;
      const double scale = score.noise * data.error_bar(i);
      const double information = likelihood.information(
          likelihood.counts ? std::midpoint(means[i], middle) : means[i], scale);
      summary.log_likelihood += likelihood.log_density(data.y[i], means[i], scale);
      summary.signal += information * means[i] * means[i];
      mass += information;
      moment += information * means[i];
    }
    summary.variation = std::max(0.0, summary.signal - (moment * moment / mass));
    if (!std::isfinite(summary.log_likelihood)) summary.log_likelihood = -infinity;
    return summary;
  }

  /// Iteratively reweighted least squares, for a likelihood that is not Gaussian on a link.
  FitSummary reweigh(Formula& formula, DescentLimits limits, Rounds rounds, Score& score,
                     Random& random) {
    const auto weigh = [&] {
      predict(formula);
      return weigh_means(score);
    };
    FitSummary summary = weigh();
    // Least squares may leave the range of the counts, which their own weights then keep it in.
    const bool counts = target_.likelihood().counts.has_value();
    for (; rounds.count > 0 && (summary.log_likelihood > -infinity || counts); --rounds.count) {
      limits.noise = score.noise;
      const auto step = weighted(rows().y.data(), space_.weights.data());
      const std::vector<double> from = formula.constants();
      if (!std::isfinite(space_.fitter.fit(formula, step, limits, 1, random).cost)) break;
      const double before = summary.log_likelihood;
      summary = weigh();
      for (int left = halvings; counts && summary.log_likelihood < before - overshoot; --left) {
        std::vector<double> to = formula.constants();
        for (std::size_t k = 0; k < to.size(); ++k) to[k] = std::midpoint(from[k], to[k]);
        formula.set_constants(left == 0 ? from : to);
        summary = weigh();
        if (left == 0) return summary;
      }
      if (summary.log_likelihood == -infinity) break;
      if (std::abs(summary.log_likelihood - before) < rounds.tolerance) break;
    }
    return summary;
  }

  const NoiseTarget& target_;
  std::span<const std::uint32_t> strays_;
  const OperatorTable& operators_;
  const AnyForwardModel& forward_;
  FitWorkspace& space_;
  const double* first_weights_ = nullptr;
  TargetSums sums_;
};

}  // namespace sympost::detail
