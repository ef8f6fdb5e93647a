#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <sympost/core/parallel.hpp>
#include <sympost/posterior/families/families.hpp>
#include <sympost/posterior/families/reading_budget.hpp>
#include <utility>
#include <vector>

namespace sympost::detail {

/// Fits for the reading, on any of its threads. Each has a random stream that follows from the seed
/// and the formula.
class Refitter {
  using Tuning = ReadingTuning;

 public:
  Refitter(const Scorer& scorer, std::uint64_t seed, int threads)
      : scorer_(&scorer), seed_(seed), spaces_(thread_count(threads)) {}

  /// Inside a `parallel_for`, `thread` is its `thread_number()`. The other members are for there
  /// only.
  Score score(Formula& formula, const Effort& effort, const Variant& variant = {}, int thread = 0) {
    Random random(seed_, formula.key());
    return scorer_->score(formula, effort, random, spaces_[thread], variant);
  }

  /// Keeps the higher evidence. A converged fit's constants stand even if theirs is a little lower,
  /// because not every evidence peaks exactly at the fit.
  void refit(Spelling& spelling, const Effort& effort) {
    if (spelling.formula.constant_count() == 0) return;
    Formula formula = spelling.formula;
    Random random(seed_, formula.key() + 1);
    Score score =
        scorer_->score(formula, effort, random, spaces_[thread_number()], spelling.score.variant);
    if (score.rank != spelling.score.rank && score.log_evidence <= spelling.score.log_evidence)
      return;
    if (score.log_evidence < spelling.score.log_evidence - Tuning::refit_loss) return;
    score.log_evidence = std::max(score.log_evidence, spelling.score.log_evidence);
    spelling.formula = std::move(formula);
    spelling.score = score;
  }

  void add_variants(Spelling& spelling, std::span<const Variant> variants) {
    Random random(seed_, spelling.formula.key() + 2);
    scorer_->add_variants(spelling, variants, Tuning::refit, random, spaces_[thread_number()]);
  }

  void weigh_variants(Spelling& spelling, std::uint64_t stream) {
    Random random(seed_, stream);
    scorer_->weigh_variants(spelling, scorer_->variants(), Tuning::refit, random,
                            spaces_[thread_number()]);
  }

 private:
  const Scorer* scorer_;
  std::uint64_t seed_;
  std::vector<ScorerWorkspace> spaces_;
};

}  // namespace sympost::detail
