#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <sympost/model/problem.hpp>
#include <sympost/posterior/draws/sample_leaders.hpp>
#include <sympost/posterior/run_record.hpp>
#include <utility>

namespace sympost::detail {

/// Counts of formulas are for up to `usual_rows`, and fall in proportion beyond. They keep the
/// reading within a few tenths of a second.
struct ReadingTuning {
  static constexpr std::size_t usual_rows = 500;
  static constexpr double tail = 1e-5;            ///< the share of the mass that is only counted
  static constexpr std::size_t recounted = 1000;  ///< entries whose respellings are counted
  /// The parsing of respellings, in squared rules, that those entries share.
  static constexpr double parsing = 8e6;
  static constexpr double fewest_rules = 10;
  static constexpr double parse_rounding = 0.9;  ///< a tenth of a parse buys a whole one

  static constexpr std::size_t refitted = 150;
  static constexpr Effort refit{.iterations = 30, .tolerance = 1e-4};
  /// How many of those get how many starts, on data of at most `most_rows_for_starts`.
  static constexpr std::array<std::pair<std::size_t, int>, 2> starts{{{5, 6}, {25, 2}}};
  static constexpr std::size_t most_rows_for_starts = 10'000;
  static constexpr double refit_loss = 0.05;  ///< the nats that a converged fit may lose

  static constexpr std::size_t scouts = 10;    ///< leaders that are fitted under every variant
  static constexpr double variant_reach = 12;  ///< in nats, within which the others try one too
  static constexpr std::size_t weighed = 200;

  static constexpr std::size_t respelled = 1000;
  static constexpr std::size_t always_respelled = 10;
  static constexpr double respelling_loss = 0.5;  ///< in nats
  static constexpr double folding_loss = 1.05;    ///< a factor on the sum of squares
  static constexpr std::size_t polished = 20;
  static constexpr Effort polish{.iterations = 50, .tolerance = 1e-10};
  static constexpr Effort polish_first{.iterations = 200, .tolerance = 1e-10};

  /// The work of sampling constants, in about nanoseconds.
  static constexpr double sampling_per_proposal = 500;
  static constexpr double least_sampling = 6e7;
  static constexpr double most_sampling = 2e9;
  static constexpr double least_sampled = 0.01;  ///< the probability of a fit

  static constexpr double most_rivals = 30;  ///< in a grammar whose every formula is listed

  static constexpr double listed_share = 0.9999;
  static constexpr std::size_t usually_listed = 500;
  static constexpr std::size_t most_listed = 20'000;
  static constexpr std::size_t fewest_with_intervals = 100;
  static constexpr std::size_t most_with_intervals = 200;
  static constexpr std::size_t usual_levels = 10;
  static constexpr std::size_t fewest_with_levels = 10;
};

/// How many formulas each step of the reading treats, for these data and this run.
class ReadingBudget {
  using Tuning = ReadingTuning;

 public:
  ReadingBudget(const Dataset& data, const RunRecord& run) : data_(&data), run_(&run) {}

  [[nodiscard]] double thoroughness() const { return run_->thoroughness; }
  [[nodiscard]] std::size_t hurried(std::size_t count) const {
    return static_cast<std::size_t>(std::ceil(thoroughness() * static_cast<double>(count)));
  }

  /// `count` on the usual rows and less in proportion beyond, but at least 1.
  [[nodiscard]] std::size_t for_rows(std::size_t count) const {
    return hurried(std::clamp<std::size_t>(count * Tuning::usual_rows / data_->rows(), 1, count));
  }

  /// Each level of a category has a covariance of its own, so fewer formulas get them.
  [[nodiscard]] std::size_t for_levels(std::size_t count) const {
    std::size_t levels = 0;
    for (const Category& category : data_->categories) levels += category.levels.size();
    return std::max(Tuning::fewest_with_levels,
                    hurried(count) * Tuning::usual_levels / (Tuning::usual_levels + levels));
  }

  /// The work follows the search's, and never the clock, so that a run can be repeated.
  [[nodiscard]] SamplingPlan sampling_plan(int threads) const {
    const RunRecord& run = *run_;
    const double share = Tuning::sampling_per_proposal * static_cast<double>(run.evaluations) *
                         (1 + (static_cast<double>(data_->rows()) / Tuning::usual_rows));
    return {run.exhausted
                ? Tuning::most_sampling
                : std::clamp(share, thoroughness() * Tuning::least_sampling, Tuning::most_sampling),
            Tuning::least_sampled, run.seed, threads};
  }

 private:
  const Dataset* data_;
  const RunRecord* run_;
};

}  // namespace sympost::detail
