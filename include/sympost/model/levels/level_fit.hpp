#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <span>
#include <sympost/model/hidden/hidden_values.hpp>
#include <utility>
#include <vector>

namespace sympost::detail {

/// Fits a formula whose constants may differ by level. It linearises, solves the linear mixed model
/// of each category in turn, and repeats (Lindstrom and Bates, 1990).
///
/// With one category and no priors, a constant's offsets may add to its logarithm instead, and a
/// sum may also differ as a whole. That factor is one more constant, whose typical value is 1.
class LevelFit {
 public:
  /// It starts from the formula's values and the score's offsets. `rules` is by slot.
  LevelFit(VariantFit& fit, const Formula& formula, const Score& score,
           std::vector<SharingRule> rules)
      : fit_(fit),
        space_(fit.space()),
        own_(space_.levels),
        rows_(fit.target().rows()),
        formula_(formula),
        values_(formula.constants()),
        rules_(std::move(rules)),
        noise_(score.noise) {
    const std::size_t count = values_.size();
    flexible_ = rows_.levels.size() == 1 && space_.priors.empty();
    own_.form.split(formula, {});
    const auto& linear = own_.form.linear();
    const auto open = [&](std::size_t k) { return rules_[k] == SharingRule::by_evidence; };
    if (flexible_ && linear.size() > 1 && own_.form.code(linear.size()).empty() &&
        std::ranges::all_of(linear, open))
      rules_.push_back(SharingRule::by_evidence);
    logarithmic_.assign(rules_.size(), 0);
    own_.systems.resize(rows_.levels.size());
    for (std::size_t c = 0; c < rows_.levels.size(); ++c)
      own_.systems[c].reset(rules_.size(), count, rows_.level_counts[c]);
    for (const LevelOffsets& known : score.levels.offsets) {
      LevelSystem& system = own_.systems[known.category];
      system.ratios[known.slot] = known.ratio;
      logarithmic_[known.slot] = static_cast<char>(known.logarithmic);
      std::ranges::copy(known.values, system.offsets_of(known.slot).begin());
    }
  }

  [[nodiscard]] const std::vector<double>& values() const { return values_; }

  /// Leaves the expected measurements in the workspace.
  void predict() {
    own_.curve.reset(formula_, values_, rows_.x);
    for (std::size_t c = 0; c < own_.systems.size(); ++c) {
      for (std::size_t k = 0; k < values_.size(); ++k) {
        if (own_.systems[c].ratios[k] == 0) continue;
        if (logarithmic_[k] != 0) {
          list_factors(k);
          own_.curve.shift(k, [&](std::size_t i) { return values_[k] * (factor(i) - 1); });
        } else {
          const auto offsets = own_.systems[c].offsets_of(k);
          own_.curve.shift(k, [&](std::size_t i) { return offsets[rows_.levels[c][i]]; });
        }
      }
    }
    own_.curve.evaluate(fit_.operators(), space_.means);
    for (std::size_t k = 0; k < values_.size(); ++k) {
      if (logarithmic_[k] == 0) continue;
      list_factors(k);
      for (std::size_t i = 0; i < rows_.size(); ++i)
        own_.curve.slope(k)[i] *= values_[k] * factor(i);
    }
    if (rules_.size() == values_.size()) return;
    list_factors(values_.size());
    own_.whole_slope.assign(rows_.y.size(), 0);
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      own_.whole_slope[i] = space_.means[i] *= factor(i);
      for (std::size_t k = 0; k < values_.size(); ++k) own_.curve.slope(k)[i] *= factor(i);
    }
  }

  FitSummary converge(const Effort& effort, Score& score) {
    const auto rows = static_cast<double>(fit_.sums().rows);
    const double tolerance = std::max(effort.tolerance, least_tolerance);
    std::uint32_t rank = score.rank;
    predict();
    FitSummary summary = fit_.summarise_means(score, 0);
    const int rounds = std::clamp(effort.iterations, fewest_rounds, most_rounds);
    for (int round = 0; round < rounds; ++round) {
      if (!(summary.log_likelihood > -infinity)) break;
      noise_ = score.noise;
      const bool moved = advance(std::max(1.0, rows - score.rank), effort.iterations);
      const double before = summary.log_likelihood;
      rank = std::max(rank, own_.systems[0].rank());
      score.rank = rank + separate_constants_;
      summary = fit_.summarise_means(score, penalty());
      summary.log_likelihood += log_prior_ - (0.5 * log_volume_);
      const double gain = std::abs(summary.log_likelihood - before);
      if (round > 0 &&
          summary.log_likelihood + (horizon * gain) + logarithms_gain < effort.least_evidence)
        break;
      if (round > 0 && round + 1 < rounds && take_logarithms(score.noise)) {
        predict();
      } else if (!moved || gain < tolerance) {
        break;
      }
    }
    if (score.rank >= fit_.sums().rows) return {};
    // The last step may have shrunk the offsets by steepening the curve, which the volume pays for.
    if (summary.log_likelihood > effort.least_evidence)
      summary.log_likelihood += 0.5 * (log_volume_ - reduce());
    score.rss = summary.misfit * score.noise * score.noise;
    record(score.levels);
    return summary;
  }

  /// Reduces each category's system at the last prediction, and returns the sum of their log
  /// volumes.
  double reduce() {
    linearise();
    double log_volume = 0;
    for (std::size_t c = 0; c < own_.systems.size(); ++c) {
      own_.systems[c].gather(own_.columns, rows_.levels[c]);
      log_volume += own_.systems[c].reduce(space_.priors);
    }
    return log_volume;
  }

 private:
  static constexpr int fewest_rounds = 3;
  static constexpr int most_rounds = 60;
  static constexpr double least_tolerance = 1e-8;
  static constexpr double horizon = 3;  ///< rounds at the last one's pace, before it gives up
  static constexpr int halvings = 3;    ///< and one more for so many iterations:
  static constexpr int iterations_per_halving = 20;
  static constexpr int most_halvings = 12;

  static constexpr double logarithms_gain = 1;  ///< in nats, for which a constant changes to them

  void list_factors(std::size_t slot) {
    own_.factors.clear();
    for (const double offset : own_.systems[0].offsets_of(slot))
      own_.factors.push_back(offset == 0 ? 1 : std::exp(offset));
  }
  [[nodiscard]] double factor(std::size_t row) const { return own_.factors[rows_.levels[0][row]]; }

  /// For each constant whose levels' values are more probably lognormal than normal. The curves
  /// stay.
  bool take_logarithms(double noise) {
    LevelSystem& system = own_.systems[0];
    const auto count = static_cast<double>(system.levels());
    bool any = false;
    for (std::size_t k = 0; k < values_.size() && flexible_; ++k) {
      if (system.ratios[k] == 0 || logarithmic_[k] != 0 || rules_[k] != SharingRule::by_evidence)
        continue;
      const auto offsets = system.offsets_of(k);
      const auto moments = [&](const auto& function) {
        double mean = 0;
        double variance = 0;
        for (const double offset : offsets) mean += function(offset / values_[k]) / count;
        for (const double offset : offsets)
          variance += std::pow(function(offset / values_[k]) - mean, 2) / count;
        return std::pair(mean, variance);
      };
      const auto [centre, variance] = moments([](double share) { return std::log1p(share); });
      const double plain = moments(std::identity()).second;
      if (!(count * ((0.5 * std::log(plain / variance)) - centre) > logarithms_gain)) continue;
      for (double& offset : offsets) offset = std::log1p(offset / values_[k]) - centre;
      values_[k] *= std::exp(centre);
      system.ratios[k] = variance / (noise * noise);
      logarithmic_[k] = 1;
      any = true;
    }
    return any;
  }

  [[nodiscard]] double penalty() const {
    double sum = 0;
    for (const LevelSystem& system : own_.systems) sum += system.penalty();
    return sum;
  }

  /// Weighs the slopes and the residuals of the last prediction, and returns the sum of squares.
  double linearise() {
    fit_.weigh_rows(noise_);
    own_.columns.clear();
    for (std::size_t k = 0; k < rules_.size(); ++k) {
      const std::span slope(k < values_.size() ? own_.curve.slope(k) : own_.whole_slope.data(),
                            space_.weights.size());
      for (std::size_t i = 0; i < slope.size(); ++i) slope[i] *= space_.weights[i];
      if (const Whitening* whitening = fit_.target().whitening())
        whitening->apply(slope, space_.scratch);
      own_.columns.push_back(slope.data());
    }
    const double rss = fit_.weighted_rss();
    own_.columns.push_back(space_.residuals.data());
    return rss;
  }

  /// Solves each category's system on what the earlier ones leave of the residuals.
  void solve_linearised(double freedom) {
    std::vector<SharingRule> rules = rules_;
    log_prior_ = log_volume_ = 0;
    separate_constants_ = 0;
    matters_.clear();
    for (std::size_t c = 0; c < own_.systems.size(); ++c) {
      LevelSystem& system = own_.systems[c];
      const std::vector<std::uint32_t>& levels = rows_.levels[c];
      system.gather(own_.columns, levels);
      const double others = std::max(penalty() - system.penalty(), 0.0) + fit_.sums().floor;
      const auto outcome =
          own_.choice(system, rules, {others, freedom, fit_.target().noise_known()});
      std::ranges::replace(rules, SharingRule::separate, SharingRule::by_evidence);
      log_prior_ += outcome.log_prior;
      log_volume_ += system.reduce(space_.priors);
      system.solve(values_, space_.priors, noise_);
      separate_constants_ += outcome.separate_constants;
      matters_.push_back(outcome.matters);
      for (std::size_t k = 0; k < values_.size(); ++k) {
        values_[k] +=
            logarithmic_[k] != 0 ? values_[k] * std::expm1(system.step[k]) : system.step[k];
        if (!space_.priors.empty())
          values_[k] = std::clamp(values_[k], space_.priors[k].lower, space_.priors[k].upper);
        const double* before = own_.offsets_before[c].data() + (k * system.levels());
        const auto after = system.offsets_of(k);
        for (std::size_t i = 0; i < levels.size() && c + 1 < own_.systems.size(); ++i) {
          const double change = system.step[k] + after[levels[i]] - before[levels[i]];
          space_.residuals[i] -= own_.columns[k][i] * change;
        }
      }
    }
  }

  /// Goes that share of the way from the constants before a step to those after it.
  void place(const std::vector<double>& before, const std::vector<double>& after, double share) {
    for (std::size_t k = 0; k < values_.size(); ++k) {
      values_[k] = logarithmic_[k] != 0 ? before[k] * std::pow(after[k] / before[k], share)
                                        : std::lerp(before[k], after[k], share);
    }
    for (std::size_t k = 0; k < rules_.size(); ++k) {
      const double value = k < values_.size() ? values_[k] : 0;
      const ConstantPrior prior = space_.priors.empty() ? ConstantPrior() : space_.priors[k];
      for (std::size_t c = 0; c < own_.systems.size(); ++c) {
        LevelSystem& system = own_.systems[c];
        for (std::size_t at = k * system.levels(); at < (k + 1) * system.levels(); ++at) {
          const double from = own_.offsets_before[c][at];
          const double offset = from + (share * (own_.offsets_after[c][at] - from));
          system.offsets[at] = system.ratios[k] == 0
                                   ? 0
                                   : std::clamp(offset, prior.lower - value, prior.upper - value);
        }
      }
    }
    predict();
  }

  [[nodiscard]] double prior_misfit(std::span<const double> values) const {
    double sum = 0;
    for (std::size_t k = 0; k < space_.priors.size(); ++k)
      sum += std::pow(noise_ * space_.priors[k].z_score(values[k]), 2);
    return sum;
  }

  void keep_offsets(std::vector<std::vector<double>>& kept) const {
    kept.resize(own_.systems.size());
    for (std::size_t c = 0; c < kept.size(); ++c) kept[c] = own_.systems[c].offsets;
  }

  /// One step with halving. It ends with a prediction, and returns whether it has moved.
  bool advance(double freedom, int iterations) {
    double cost = linearise() + prior_misfit(values_);
    const std::vector<double> before = values_;
    keep_offsets(own_.offsets_before);
    solve_linearised(freedom);
    const std::vector<double> after = values_;
    keep_offsets(own_.offsets_after);
    for (std::size_t c = 0; c < own_.systems.size(); ++c) {
      const LevelSystem& system = own_.systems[c];
      cost += system.penalty(own_.offsets_before[c]);
      for (std::size_t at = 0; at < system.offsets.size(); ++at) {
        // A constant that has become shared cannot go back.
        if (system.ratios[at / system.levels()] == 0 && own_.offsets_before[c][at] != 0)
          cost = simd::largest<double>;
      }
    }
    const int tries = std::min(halvings + (iterations / iterations_per_halving), most_halvings);
    for (int attempt = 0; attempt <= tries; ++attempt) {
      place(before, after, std::ldexp(1.0, -attempt));
      if (fit_.weighted_rss() + penalty() + prior_misfit(values_) <= cost) return true;
    }
    place(before, before, 0);
    return false;
  }

  void record(LevelValues& levels) {
    levels = {.matters = matters_};
    for (std::size_t c = 0; c < own_.systems.size(); ++c) {
      LevelSystem& system = own_.systems[c];
      levels.freedom_taken += system.freedom_taken();
      for (std::size_t k = 0; k < rules_.size(); ++k) {
        if (system.ratios[k] == 0) continue;
        if (k == values_.size())
          levels.amplitudes.assign(own_.form.linear().begin(), own_.form.linear().end());
        const auto offsets = system.offsets_of(k);
        levels.offsets.push_back({static_cast<std::uint16_t>(c),
                                  static_cast<std::uint16_t>(k),
                                  system.ratios[k],
                                  c == 0 && rules_[k] == SharingRule::separate,
                                  {offsets.begin(), offsets.end()},
                                  logarithmic_[k] != 0});
      }
    }
    levels.freedom_taken = std::max(0.0, levels.freedom_taken - separate_constants_);
  }

  VariantFit& fit_;
  FitWorkspace& space_;
  LevelWorkspace& own_;
  const Rows& rows_;
  const Formula& formula_;
  std::vector<double> values_;
  std::vector<SharingRule> rules_;
  double noise_;
  bool flexible_ = false;
  std::vector<char> logarithmic_;
  double log_prior_ = 0;
  double log_volume_ = 0;
  std::uint32_t separate_constants_ = 0;
  std::vector<double> matters_;
};

}  // namespace sympost::detail
