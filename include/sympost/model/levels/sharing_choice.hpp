#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <span>
#include <sympost/core/math.hpp>
#include <sympost/model/levels/level_system.hpp>
#include <utility>
#include <vector>

namespace sympost::detail {

enum class SharingRule : std::uint8_t { by_evidence, shared, separate };

/// Chooses which constants differ among a category's levels, and by how much. Each one in turn is a
/// meta-analysis of the levels' own estimates, by restricted maximum likelihood.
class SharingChoice {
 public:
  /// What the rest of the fit adds to the misfit.
  struct Context {
    double rss = 0;
    double freedom = 1;
    bool noise_known = false;
  };

  struct Outcome {
    /// Of the chosen pattern and its variances, with the patterns near it summed in.
    double log_prior = 0;
    double matters = 0;                  ///< the probability that any constant differs
    std::size_t separate_constants = 0;  ///< beyond the typical ones
  };

  Outcome operator()(LevelSystem& system, std::span<const SharingRule> rules,
                     const Context& context) {
    context_ = context;
    Outcome outcome;
    open_.clear();
    for (std::size_t k = 0; k < system.size(); ++k) {
      if (rules[k] == SharingRule::by_evidence) open_.push_back({k});
      if (rules[k] == SharingRule::separate) separate(system, k, outcome);
    }
    if (open_.empty()) return outcome;
    const double share = std::min(0.5, expected_differing / static_cast<double>(open_.size()));
    for (std::size_t changes = 0;; ++changes) {
      for (Option& option : open_) weigh(system, option, std::log(share / (1 - share)));
      const auto gain = [&](const Option& o) {
        return system.ratios[o.slot] > 0 ? -o.log_odds : o.log_odds;
      };
      const Option& best = *std::ranges::max_element(open_, {}, gain);
      if (!(gain(best) > 0) || changes > 2 * open_.size()) break;
      if (system.ratios[best.slot] > 0) {
        system.share(best.slot);
      } else {
        system.ratios[best.slot] = best.ratio;
      }
    }
    sum_patterns(system, share, outcome);
    return outcome;
  }

 private:
  static constexpr double expected_differing = 1.5;  ///< constants, if any do
  static constexpr double log_variance_range = 10;   ///< over which a variance's prior is even
  /// Variances in units of a level's own: that of a separate constant, and the greatest of others.
  static constexpr double unpooled = 1e7;
  static constexpr double widest = 1e11;
  static constexpr int rounds = 4;

  struct Option {
    std::size_t slot;
    double ratio = 0;
    double log_price = 0;  ///< its prior odds, with those of its variance
    double log_odds = -infinity;
  };

  /// Of the levels' estimates about their mean, with this variance among them.
  struct Scatter {
    double weights = 0;
    double mean = 0;
    double squares = 0;
  };

  [[nodiscard]] Scatter scatter(double ratio) const {
    Scatter sum;
    for (const auto& level : estimates_) {
      const double weight = level.precision / (1 + (ratio * level.precision));
      if (weight == 0) continue;
      const double deviation = level.offset - sum.mean;
      sum.weights += weight;
      sum.mean += deviation * weight / sum.weights;
      sum.squares += weight * deviation * (level.offset - sum.mean);
    }
    return sum;
  }

  [[nodiscard]] double levels_told() const {
    return static_cast<double>(
        std::ranges::count_if(estimates_, [](auto& level) { return level.precision > 0; }));
  }

  /// Such a constant pays for each level as for any other constant, and not for its volume.
  void separate(LevelSystem& system, std::size_t k, Outcome& outcome) {
    system.estimate(k, estimates_);
    const double count = levels_told();
    if (count < 2) return;
    system.ratios[k] = unpooled * count / scatter(0).weights;
    outcome.separate_constants += static_cast<std::size_t>(count) - 1;
    outcome.log_prior += 0.5 * (count - 1) * std::log(unpooled);
    outcome.matters = 1;
  }

  void weigh(LevelSystem& system, Option& option, double log_prior_odds) {
    system.estimate(option.slot, estimates_);
    option.log_odds = -infinity;
    const double count = levels_told();
    if (count < 2) return;
    double rest = context_.rss;
    for (const auto& level : estimates_) rest += level.rss;
    const Scatter none = scatter(0);
    const double least = 0.01 * count / none.weights;
    const double most = widest * count / none.weights;

    // From the variance that the estimates would show if each level had rows to spare.
    double ratio = system.ratios[option.slot];
    const double spare = std::max(context_.freedom - count + 1, context_.freedom / 2);
    if (ratio == 0) ratio = none.squares / none.weights / (context_.noise_known ? 1 : rest / spare);
    Scatter some;
    for (int round = 0;; ++round) {
      ratio = ratio > least ? std::min(ratio, most) : least;
      some = scatter(ratio);
      if (round == rounds) break;
      const double variance = context_.noise_known ? 1 : (rest + some.squares) / context_.freedom;
      double excess = 0;
      double squared_weights = 0;
      for (const auto& [precision, offset, rss] : estimates_) {
        const double weight = precision / (1 + (ratio * precision));
        excess += weight * ((weight * (offset - some.mean) * (offset - some.mean) / variance) - 1);
        squared_weights += weight * weight;
      }
      ratio += (excess / squared_weights) + (1 / some.weights);
    }

    double log_volume = std::log(some.weights / none.weights);
    double volume = 1;
    for (const auto& level : estimates_) {
      volume *= 1 + (ratio * level.precision);
      if (volume > 1e200) log_volume += std::log(std::exchange(volume, 1));
    }
    log_volume += std::log(volume);
    const double closer =
        context_.noise_known
            ? none.squares - some.squares
            : context_.freedom * std::log((rest + none.squares) / (rest + some.squares));
    const double width = std::sqrt(4 * std::numbers::pi / (count - 1));
    option.ratio = ratio;
    option.log_price = log_prior_odds + std::log(width / log_variance_range);
    const double log_odds = (0.5 * (closer - log_volume)) + option.log_price;
    if (std::isfinite(log_odds)) option.log_odds = log_odds;
  }

  /// Beforehand, it is as probable that no constant differs as that some do.
  void sum_patterns(LevelSystem& system, double share, Outcome& outcome) const {
    const double log_none = static_cast<double>(open_.size()) * std::log1p(-share);
    double log_sum = log_none;
    double none = 1;  // after the data, before that adjustment
    for (const Option& option : open_) {
      if (system.ratios[option.slot] > 0) {
        if (option.ratio > 0) system.ratios[option.slot] = option.ratio;
        log_sum += option.log_price;
      }
      log_sum += std::log1p(std::exp(-std::abs(option.log_odds)));
      none /= 1 + std::exp(option.log_odds);
    }
    const double without = none * 0.5 / std::exp(log_none);
    const double with = (1 - none) * 0.5 / -std::expm1(log_none);
    outcome.log_prior += log_sum + std::log(with + without);
    outcome.matters = std::max(outcome.matters, with / (with + without));
  }

  Context context_;
  std::vector<Option> open_;
  std::vector<LevelSystem::Estimate> estimates_;
};

}  // namespace sympost::detail
