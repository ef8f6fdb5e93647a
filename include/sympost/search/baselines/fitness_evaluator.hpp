#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <sympost/search/baselines/error_meter.hpp>
#include <sympost/search/engine.hpp>
#include <vector>

// What the evolutionary engines share.
namespace sympost {

/// The individual of lowest error that a population has held, as it was bred: not simplified, and
/// not refitted by the ledger.
struct Champion {
  Formula formula;
  double error = not_a_number;  ///< by the engine's metric; NaN until one has been scored
  std::size_t length = 0;       ///< used codons for `ge`, and the program's nodes for `genetic`

  [[nodiscard]] bool found() const { return !std::isnan(error); }
  [[nodiscard]] bool beaten_by(double other) const {
    return other < error || (!found() && !std::isnan(other));
  }
  void serialize(auto& archive) { archive(formula, error, length); }
};

/// The best over the islands of a search, from `Search::engines()`.
template <Engine E>
Champion best_individual(std::span<const AnyEngine> engines) {
  Champion best;
  for (const AnyEngine& engine : engines) {
    const E* own = engine.get<E>();
    if (own != nullptr && best.beaten_by(own->champion().error)) best = own->champion();
  }
  return best;
}

namespace detail {

/// Measures individuals, and passes on to the ledger the few that could matter there. Scoring them
/// all a second time would cost many times what their evolution does.
class FitnessEvaluator {
 public:
  template <std::floating_point T>
  static FitnessEvaluator of(const Problem& problem, int threads) {
    FitnessEvaluator evaluator;
    evaluator.problem_ = &problem;
    const auto meter =
        std::make_shared<const ErrorMeter<T>>(problem.data(), problem.vocabulary().operators());
    evaluator.measure_ = [=](std::span<const Formula> batch) { return (*meter)(batch, threads); };
    evaluator.rows_ = problem.data().rows();
    return evaluator;
  }

  [[nodiscard]] std::vector<MeanErrors> measure(std::span<const Formula> batch) const {
    return measure_(batch);
  }

  /// Large batches share more, and small ones let a run stop on time.
  [[nodiscard]] std::size_t batch_size() const {
    return std::clamp<std::size_t>(Tuning::batch_cells / rows_, Tuning::min_batch,
                                   Tuning::max_batch);
  }

  /// Counts a measured formula as one proposal, and has it scored if it could matter.
  void submit(Island& island, const Formula& formula, const MeanErrors& errors,
              const Derivation& derivation = {}) {
    const std::uint64_t work =
        Tuning::formula_work +
        (formula.size() * (Tuning::node_work + (rows_ / Tuning::rows_per_work)));
    credit_ += Tuning::scoring_per_measuring * static_cast<double>(work);
    if (!worth_scoring(formula, errors)) return island.count(work);
    island.add_work(work);
    const std::uint64_t before = island.work();
    const Candidate scored = island.explore(derivation, canonical(formula), {});
    credit_ -= static_cast<double>(island.work() - before);
    if (scored.log_posterior() <= lead_) return;
    lead_ = scored.log_posterior();
    const auto rows = static_cast<double>(rows_);
    const double nats =
        Ledger::negligible - scored.log_prior + (scored.score.rank * std::log(rows));
    // The log-likelihood falls by rows/2 for each factor e in the squared error.
    reach_ = errors.squared * std::exp(2 * nats / rows);
  }

  [[nodiscard]] bool accepts(const Champion& champion) const {
    return problem_->vocabulary().covers(champion.formula);
  }

  void serialize(auto& archive) { archive(least_by_size_, lead_, reach_, credit_); }

 private:
  /// Round numbers that keep scoring to a few times the cost of measuring. Work is in about
  /// nanoseconds.
  struct Tuning {
    static constexpr std::size_t batch_cells = 20'000'000;  ///< formulas times rows
    static constexpr std::size_t min_batch = 8;
    static constexpr std::size_t max_batch = 1000;
    static constexpr std::uint64_t formula_work = 2000;
    static constexpr std::uint64_t node_work = 100;
    static constexpr std::uint64_t rows_per_work = 8;  ///< at each node
    static constexpr double scoring_per_measuring = 2;
    static constexpr double first_credit = 2e8;
  };

  /// Whether a formula is the most accurate of its size, or so near the most probable one that a
  /// better prior and fewer constants might make up for its error.
  bool worth_scoring(const Formula& formula, const MeanErrors& errors) {
    if (!std::isfinite(errors.squared)) return false;
    if (least_by_size_.size() <= formula.size()) {
      least_by_size_.resize(formula.size() + 1,
                            least_by_size_.empty() ? infinity : least_by_size_.back());
    }
    const bool record = errors.squared < least_by_size_[formula.size()];
    for (std::size_t size = formula.size(); record && size < least_by_size_.size(); ++size) {
      least_by_size_[size] = std::min(least_by_size_[size], errors.squared);
    }
    return record || (errors.squared <= reach_ && credit_ > 0);
  }

  std::function<std::vector<MeanErrors>(std::span<const Formula>)> measure_;
  const Problem* problem_ = nullptr;
  std::size_t rows_ = 1;
  std::vector<double> least_by_size_;  ///< the least squared error up to each size
  double lead_ = -infinity;            ///< the best log posterior
  double reach_ = infinity;
  double credit_ = Tuning::first_credit;  ///< the work that scoring may still take; it grows with
                                          ///< that of measuring
};

}  // namespace detail
}  // namespace sympost
