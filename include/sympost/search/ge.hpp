#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <sympost/evolution/ponyge.hpp>
#include <sympost/evolution/population.hpp>
#include <sympost/search/baselines/fitness_evaluator.hpp>
#include <utility>
#include <vector>

namespace sympost {

struct GrammaticalOptions {
  PopulationOptions population;
  std::optional<std::size_t> generations;  ///< after the initial one; none for the whole budget
  ErrorMetric metric = ErrorMetric::mse;
  bool optimize_constants = true;  ///< if false, a grammar with free constants is refused
  bool single_precision = false;   ///< for the fitness; the ledger always takes double
  /// Keeps to the prior's cap on rules, so that probabilities come from the grammar. Otherwise only
  /// the population's limits bound a tree, and the run is under the prior on size.
  bool grammar_prior = false;

  /// What a parameter file says of one run. Its files, seed and `runs` are left to the caller.
  static GrammaticalOptions from(const PonyGEParameters& file) {
    return {.population = file.evolution.population,
            .generations = file.evolution.generations,
            .metric = file.error_metric,
            .optimize_constants = file.optimize_constants};
  }
};

/// Regression by grammatical evolution, as in PonyGE2 (Fenton and others, 2017). Each island
/// evolves its own population over the prior's grammar. The fitness is the error of the phenotype's
/// text, after any free constants have been fitted. Every new individual counts as one evaluation.
class GrammaticalEvolution {
 public:
  /// A run without a set number of generations keeps the statistics of this many.
  static constexpr std::size_t max_history = 10'000;
  static constexpr bool uses_all_rows = true;

  explicit GrammaticalEvolution(GrammaticalOptions options = {})
      : leaves_grammar(!options.grammar_prior), options_(std::move(options)) {}

  static std::string name() { return "ge"; }

  [[nodiscard]] const Champion& champion() const { return champion_; }
  /// Of each finished generation. An individual is feasible if it uses every input.
  [[nodiscard]] const std::vector<GenerationStatistics>& history() const { return history_; }

  void prepare(const Problem& problem, const Preparation& run) {
    population_.emplace(problem.prior().rules(), options_.population);
    evaluator_ = options_.single_precision
                     ? detail::FitnessEvaluator::of<float>(problem, run.threads)
                     : detail::FitnessEvaluator::of<double>(problem, run.threads);
    seed_ = run.seed;
    threads_ = run.threads;
  }

  void run(Island& island) {
    if (population_->generations() == 0 && proposed_ == 0) {
      population_.emplace(island.prior().rules(), options_.population, Random(island.random()()));
    }
    while (!island.done() &&
           population_->generations() <= options_.generations.value_or(RuleSet::never)) {
      const Stopwatch stopwatch;
      if (!brood_) brood_ = population_->conceive();
      for (; proposed_ < brood_->size() && !island.done(); ++proposed_) propose(island);
      const bool complete = proposed_ == brood_->size();
      if (complete) admit(island.prior());
      seconds_ += stopwatch.seconds();
      if (complete && keeps_history()) history_.back().seconds = std::exchange(seconds_, 0);
    }
  }

  /// The brood in hand is not stored, because the population breeds the same one again.
  template <class Archive>
  void serialize(Archive& archive) {
    archive(*population_, evaluator_, champion_, history_, fitness_, proposed_, seconds_);
    if constexpr (Archive::loading) {
      archive.check(evaluator_.accepts(champion_), "a formula is invalid");
      brood_.reset();
      measured_.clear();
      if (proposed_ == 0 && fitness_.empty()) return;
      brood_ = population_->conceive();
      archive.check(proposed_ < brood_->size() &&
                        fitness_.size() == std::min(proposed_, brood_->unscored_count()),
                    "its generation was bred under other settings");
    }
  }

  bool leaves_grammar;

 private:
  /// Round numbers that affect only speed and the sizes of rounds. Work is in about nanoseconds.
  struct Tuning {
    static constexpr std::uint64_t breeding_work = 3000;     ///< of one individual
    static constexpr std::uint64_t batch_work = 20'000'000;  ///< of fitting, which ends a batch
    static constexpr std::size_t fits_per_thread = 4;        ///< between looks at that
    static constexpr std::size_t remembered_phenotypes = 100'000;
    /// These affect the fitness too. The budget is in steps times nodes times constants. With it,
    /// a damped wave was found as often as with no limit.
    static constexpr std::size_t fitting_budget = 8000;
    static constexpr int starts = 2;
    static constexpr int steps_per_start = 15;
  };

  struct Measured {
    std::optional<Formula> formula;  ///< none if it cannot be scored
    MeanErrors errors{infinity, infinity};
    std::uint64_t work = 0;
  };

  [[nodiscard]] bool keeps_history() const {
    return options_.generations || population_->generations() <= max_history;
  }

  /// None if the phenotype is too long for a formula.
  static std::optional<Formula> phenotype(const Prior& prior, const Derivation& derivation) {
    try {
      return prior.literal_formula(derivation);
    } catch (const InputError&) {
      // Text takes less than two symbols a character, so a short one is the grammar's mistake.
      if (2 * prior.token_grammar().text(derivation).size() < max_formula_size) throw;
      return std::nullopt;
    }
  }

  /// Selection by error makes formulas ever longer, and a step of a fit costs about their nodes
  /// times their constants. So large ones get fewer steps, or time would outgrow the count of
  /// individuals. None if a formula is too large for one step.
  static std::optional<Effort> effort_for(const Formula& formula) {
    const auto steps =
        static_cast<int>(Tuning::fitting_budget / (formula.size() * formula.constant_count()));
    if (steps == 0) return std::nullopt;
    return Effort{.starts = std::clamp(steps / Tuning::steps_per_start, 1, Tuning::starts),
                  .iterations = std::min(steps, Tuning::steps_per_start)};
  }

  Measured read_and_fit(const Problem& problem, const Derivation& derivation,
                        ScorerWorkspace& space) const {
    const Prior& prior = problem.prior();
    if (options_.grammar_prior && prior.size(derivation) > prior.max_rules()) return {};
    Measured result{phenotype(prior, derivation)};
    if (!result.formula || result.formula->constant_count() == 0) return result;
    if (!options_.optimize_constants) {
      throw InputError({prior.grammar().source()},
                       "it has free constants, so OPTIMIZE_CONSTANTS must be True");
    }
    const std::optional<Effort> effort = effort_for(*result.formula);
    if (!effort) return {};
    const std::uint64_t before = space.fitter.work();
    result.formula->forget_constants();
    Random random(seed_, result.formula->key());  // so that a phenotype has one fitness
    if (!problem.scorer().score(*result.formula, *effort, random, space).finite()) {
      result.formula.reset();
    }
    result.work = space.fitter.work() - before;
    return result;
  }

  /// Takes the next batch of unscored individuals; fewer if their constants have to be fitted.
  void measure(const Problem& problem) {
    const std::size_t most =
        std::min(evaluator_.batch_size(), brood_->unscored_count() - proposed_);
    std::vector<ScorerWorkspace> spaces(thread_count(threads_));
    for (std::uint64_t work = 0; measured_.size() < most && work < Tuning::batch_work;) {
      const std::size_t first = measured_.size();
      measured_.resize(std::min(most, first + (Tuning::fits_per_thread * spaces.size())));
      // Reading alone is too quick to be worth the threads.
      parallel_for(measured_.size() - first, work == 0 ? 1 : threads_, [&](std::size_t i) {
        measured_[first + i] =
            read_and_fit(problem, brood_->unscored(proposed_ + first + i), spaces[thread_number()]);
      });
      for (std::size_t i = first; i < measured_.size(); ++i) work += measured_[i].work;
    }
    std::vector<Formula> formulas;
    formulas.reserve(measured_.size());
    for (const Measured& one : measured_) formulas.push_back(one.formula.value_or(Formula()));
    const std::vector<MeanErrors> errors = evaluator_.measure(formulas);
    for (std::size_t i = 0; i < errors.size(); ++i) {
      if (measured_[i].formula) measured_[i].errors = errors[i];
    }
  }

  /// The unscored individuals come first; the others only count.
  void propose(Island& island) {
    if (proposed_ >= brood_->unscored_count()) return island.count(Tuning::breeding_work);
    if (measured_.empty()) measure(island.problem());
    const auto [formula, errors, work] = std::move(measured_.front());
    measured_.pop_front();
    fitness_.push_back(errors.by(options_.metric));
    island.add_work(work);
    if (!formula) return island.count(Tuning::breeding_work);

    const Derivation& derivation = brood_->unscored(proposed_);
    feasible_.insert(detail::phenotype_key(island.prior().rules(), derivation),
                     uses_every_input(*formula, island.prior()) ? 1 : 0);
    if (champion_.beaten_by(fitness_.back())) {
      champion_ = {*formula, fitness_.back(), derivation.size()};
    }
    evaluator_.submit(island, *formula, errors, derivation);
  }

  static bool uses_every_input(const Formula& formula, const Prior& prior) {
    for (std::size_t j = 0; j < prior.vocabulary().columns().size(); ++j) {
      if (!formula.uses(j)) return false;
    }
    return true;
  }

  void admit(const Prior& prior) {
    for (std::size_t i = 0; i < fitness_.size(); ++i) brood_->set_fitness(i, fitness_[i]);
    population_->admit(std::move(*brood_));
    brood_.reset();
    fitness_.clear();
    proposed_ = 0;
    if (!keeps_history()) return;
    history_.push_back(population_->statistics([&](const Derivation& derivation) {
      const auto known = feasible_.find(detail::phenotype_key(prior.rules(), derivation));
      if (known) return *known != 0;
      const auto formula = phenotype(prior, derivation);
      return formula && uses_every_input(*formula, prior);
    }));
  }

  GrammaticalOptions options_;
  std::uint64_t seed_ = 1;
  int threads_ = 1;
  detail::FitnessEvaluator evaluator_;
  std::optional<Population> population_;
  Champion champion_;
  std::vector<GenerationStatistics> history_;
  detail::FitnessCache feasible_{
      Tuning::remembered_phenotypes};  ///< 1 or 0; it only saves reading phenotypes again

  std::optional<Brood> brood_;
  std::size_t proposed_ = 0;       ///< of the brood
  std::vector<double> fitness_;    ///< of its unscored individuals so far
  std::deque<Measured> measured_;  ///< those that come next
  double seconds_ = 0;             ///< spent on it, for the statistics alone
};

}  // namespace sympost
