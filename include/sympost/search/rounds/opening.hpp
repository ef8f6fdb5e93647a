#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <functional>
#include <numeric>
#include <sympost/core/parallel.hpp>
#include <sympost/core/ranking.hpp>
#include <sympost/model/catalogue/starts.hpp>
#include <sympost/model/prior/conform.hpp>
#include <sympost/model/prior/formula_prior.hpp>
#include <sympost/posterior/ledger.hpp>
#include <utility>
#include <vector>

namespace sympost::detail {

/// They keep the opening near a tenth of a second. Work is in about nanoseconds.
struct OpeningTuning {
  static constexpr std::size_t columns = 5;  ///< those that follow the target most closely
  static constexpr std::size_t passes = 4;   ///< over the models, each under one variant
  static constexpr double work_per_pass = 1.2e8;
  static constexpr std::size_t batch = 16;
  static constexpr Effort first{.iterations = 25, .tolerance = 0.05};
  /// A model's own start misses about one good fit in twenty, so small problems draw further ones.
  static constexpr std::size_t most_starts = 5;
  static constexpr std::size_t rows_of_all_starts = 50'000;
  static constexpr Effort guess{.starts = 20, .iterations = 50, .tolerance = 0.01};
  static constexpr double goal_margin = 10;   ///< on the least sum of squares so far
  static constexpr std::size_t leaders = 16;  ///< of a pass, which get more starts and all variants
  static constexpr Effort second{.starts = 5, .iterations = 50, .tolerance = 0.01};
  /// The best formulas with up to so many constants are leaders too.
  static constexpr std::size_t simple_constants = 3;
  static constexpr std::size_t likeliest = 4;  ///< before the data; they are leaders too
  static constexpr double suspect_price = 3;   ///< on a leader's constants, in nats
  /// Beyond these rows, batches and leaders shrink in proportion.
  static constexpr std::size_t rows_for_all = 2048;
  /// A scan of frequencies costs the square of the rows, so beyond these only plain waves get one.
  static constexpr std::size_t rows_for_any_wave = 256;
  static constexpr std::size_t constants_of_plain_wave = 4;
  static constexpr std::size_t most_scanned_rows = 1024;
  static constexpr std::size_t translated = 40;  ///< into the grammar, for engines to go on from
  static constexpr std::size_t fewest_translated = 6;
};

/// Before the first round, fits the catalogue's models and the guesses, whether or not the grammar
/// derives them. Its work is counted, so it is the same on any threads.
class Opening {
  using Tuning = OpeningTuning;

 public:
  Opening(const Problem& problem, const FormulaPrior& prior, int threads, double thoroughness = 1)
      : problem_(&problem), prior_(prior), threads_(threads), thoroughness_(thoroughness) {}

  Ledger run() && {
    list_jobs();
    std::vector<Variant> done;
    for (Variant variant; done.size() < hurried(Tuning::passes, 1) && !jobs_.empty();) {
      done.push_back(variant);
      fit_all(variant);
      weigh_leaders();
      if (ledger_.empty()) break;
      const std::vector<Variant> next = promising_variants();
      const auto fresh =
          std::ranges::find_if(next, [&](auto& v) { return std::ranges::count(done, v) == 0; });
      if (fresh == next.end()) break;
      variant = *fresh;
    }
    if (prior_.by_grammar()) translate_leaders();
    return std::move(ledger_);
  }

 private:
  struct Job {
    const BoundModel* model;
    std::vector<std::size_t> columns;
    std::size_t order;  ///< the lowest goes first
    bool scan = false;
  };

  [[nodiscard]] std::size_t hurried(std::size_t count, std::size_t least = 0) const {
    return std::max(least, static_cast<std::size_t>(thoroughness_ * static_cast<double>(count)));
  }

  [[nodiscard]] std::size_t affordable(std::size_t count) const {
    return std::clamp<std::size_t>(count * Tuning::rows_for_all / problem_->data().rows(), 2,
                                   count);
  }

  /// The leader may owe its place to a term that serves a stray row. Leaving that row out gains it
  /// nothing, but lets a simpler formula pass it.
  [[nodiscard]] std::vector<Variant> promising_variants() const {
    const auto entries = ledger_.best(ledger_.size());
    const LedgerEntry& best = *entries[0];
    std::vector<Variant> variants{best.score.variant,
                                  problem_->scorer().leading_plain_variant(best)};
    if (starts_each() == 1 && best.score.log_scale_factor > -Tuning::suspect_price) return variants;
    for (const LedgerEntry* entry : entries) {
      const Score* without = entry->score.variant.strays.empty() ? nullptr : &entry->score;
      for (const FormulaFits::Other& other : entry->others) {
        if (!other.score.variant.strays.empty() &&
            (without == nullptr || other.score.log_evidence > without->log_evidence)) {
          without = &other.score;
        }
      }
      if (without == nullptr) continue;
      variants.insert(variants.begin(), without->variant);
      break;
    }
    return variants;
  }

  [[nodiscard]] int starts_each() const {
    const std::size_t rows = problem_->data().rows() * jobs_.size();
    return static_cast<int>(std::clamp<std::size_t>(hurried(Tuning::rows_of_all_starts) / rows, 1,
                                                    Tuning::most_starts));
  }

  /// By the correlation of their ranks with the target's.
  [[nodiscard]] std::vector<std::size_t> leading_columns() const {
    const Dataset& data = problem_->data();
    const std::size_t rows = std::min(data.rows(), Tuning::most_scanned_rows);
    const std::vector<double> target = rank_scores({data.y.data(), rows});
    std::vector<std::pair<double, std::size_t>> order;
    for (Eigen::Index j = 0; j < data.x.cols(); ++j) {
      const std::vector<double> input = rank_scores({data.x.col(j).data(), rows});
      order.emplace_back(
          -std::abs(std::inner_product(input.begin(), input.end(), target.begin(), 0.0)), j);
    }
    std::ranges::sort(order);
    std::vector<std::size_t> columns(std::min(order.size(), Tuning::columns));
    for (std::size_t i = 0; i < columns.size(); ++i) columns[i] = order[i].second;
    return columns;
  }

  /// Where the work runs out, it has gone to the user's own formulas, then to those on the most
  /// and the best columns.
  void list_jobs() {
    const auto& entries = problem_->prior().experts().entries();
    if (entries.empty()) return;
    const std::vector<std::size_t> leading = leading_columns();
    for (const ExpertPrior::Entry& entry : entries) {
      const BoundModel& model = entry.model;
      if (!prior_.by_grammar() && !model.names.empty()) continue;
      if (model.fixed) jobs_.push_back({&model, model.columns, 0, scans(model)});
      for (unsigned chosen = 1; chosen < (1U << leading.size()) && !model.fixed; ++chosen) {
        if (std::cmp_not_equal(std::popcount(chosen), model.columns.size())) continue;
        std::vector<std::size_t> set;
        for (std::size_t k = 0; k < leading.size(); ++k) {
          if ((chosen >> k) % 2 == 1) set.push_back(leading[k]);
        }
        std::ranges::sort(set);
        for (const auto& order : entry.orders) {
          Job job{&model, order, (std::size_t{1} << (2 * Tuning::columns - set.size())) + chosen,
                  chosen == 1 && scans(model)};
          for (std::size_t& column : job.columns) column = set[column];
          jobs_.push_back(std::move(job));
        }
      }
    }
    sort_falling(jobs_, [](const Job& job) { return -static_cast<double>(job.order); });
  }

  [[nodiscard]] bool scans(const BoundModel& model) const {
    const std::size_t rows = problem_->data().rows();
    return std::ranges::any_of(model.form.code(),
                               [](auto& n) { return n.op == Op::sin || n.op == Op::cos; }) &&
           rows <= Tuning::most_scanned_rows &&
           (rows <= Tuning::rows_for_any_wave ||
            model.form.constant_count() <= Tuning::constants_of_plain_wave);
  }

  /// From the model's starts, and from them with each sign turned: one curve is growth and decay.
  LedgerEntry fit(const Job& job, const Formula& start, Effort effort, const Variant& variant,
                  ScorerWorkspace& space) const {
    LedgerEntry entry{{start, {.variant = variant}}, {{prior_(start, {})}}, prior_(start, {})};
    if (entry.log_prior == -infinity) return entry;
    if (job.model->names.empty()) effort = Tuning::guess;
    Random random(0, start.key());
    const auto attempt = [&](const std::vector<double>& values) {
      Formula formula = start;
      formula.set_constants(values);
      const Score score = problem_->scorer().score(formula, effort, random, space, variant);
      entry.add(formula.constants(), score);
      effort.goal = std::min(effort.goal, score.rss);
    };
    const std::vector<double> given = start.constants();
    attempt(given);
    effort.starts = 1;
    for (const auto& hint : job.model->starts) {
      std::vector<double> turned = given;
      turned[hint.first] *= -1;
      attempt(turned);
    }
    if (effort.scan = job.scan && variant == Variant(); effort.scan) attempt(without_angles(start));
    return entry;
  }

  static std::vector<double> without_angles(const Formula& formula) {
    std::vector<double> values = formula.constants();
    const auto code = formula.code();
    std::vector<std::uint32_t> starts;
    find_subtree_starts(code, starts);
    for (std::size_t i = 0; i < code.size(); ++i) {
      if (code[i].op != Op::sin && code[i].op != Op::cos) continue;
      for (std::size_t k = starts[i]; k < i; ++k) {
        if (code[k].op == Op::constant) values[code[k].index] = not_a_number;
      }
    }
    return values;
  }

  static void require_fit(const BoundModel& guess, const LedgerEntry& entry) {
    if (entry.score.finite()) return;
    throw InputError({guess.place},
                     "no constants were found that make it finite on every row and leave a row to "
                     "spare, within the constraints");
  }

  void fit_all(const Variant& variant) {
    ModelStarts starts(problem_->data(), problem_->vocabulary().operators(), variant.strays);
    std::vector<ScorerWorkspace> spaces(thread_count(threads_));
    Effort effort = Tuning::first;
    effort.starts = starts_each();
    double work = 0;
    const std::size_t step = affordable(Tuning::batch);
    for (std::size_t done = 0;
         done < jobs_.size() &&
         (work < thoroughness_ * Tuning::work_per_pass || jobs_[done].model->names.empty());
         done += step) {
      const auto batch = std::span(jobs_).subspan(done, std::min(step, jobs_.size() - done));
      std::vector<LedgerEntry> entries(batch.size());
      for (std::size_t i = 0; i < batch.size(); ++i)
        entries[i].formula = starts(*batch[i].model, batch[i].columns);
      parallel_for(batch.size(), threads_, [&](std::size_t i) {
        entries[i] = fit(batch[i], entries[i].formula, effort, variant, spaces[thread_number()]);
      });
      for (std::size_t i = 0; i < batch.size(); ++i) {
        const LedgerEntry& entry = entries[i];
        if (variant == Variant() && batch[i].model->names.empty())
          require_fit(*batch[i].model, entry);
        if (!entry.score.finite()) continue;
        ledger_.record(entry);
        effort.goal = std::min(effort.goal, Tuning::goal_margin * entry.score.rss);
      }
      work = 0;
      for (const ScorerWorkspace& space : spaces) work += static_cast<double>(space.work());
    }
  }

  /// Leaders may have bent to a stray row, which a simple formula shows.
  void weigh_leaders() {
    std::vector<LedgerEntry> entries;
    for (const LedgerEntry* leader : ledger_.best(hurried(affordable(Tuning::leaders), 2)))
      entries.push_back(*leader);
    for (std::size_t count = 1; count <= hurried(Tuning::simple_constants); ++count) {
      if (const LedgerEntry* simple = ledger_.best_with(count)) entries.push_back(*simple);
    }
    auto by_prior = ledger_.best(ledger_.size());
    sort_falling(by_prior, [](const LedgerEntry* entry) { return entry->log_prior; });
    by_prior.resize(std::min(by_prior.size(), hurried(affordable(Tuning::likeliest))));
    for (const LedgerEntry* entry : by_prior) entries.push_back(*entry);
    change_each(entries, [&](LedgerEntry& entry, Random& random, ScorerWorkspace& space) {
      const Scorer& scorer = problem_->scorer();
      Formula formula = entry.formula;
      const Score score = scorer.score(formula, Tuning::second, random, space, entry.score.variant);
      entry.add(formula.constants(), score);
      scorer.weigh_variants(entry, scorer.variants(), Tuning::first, random, space);
      entry.refitted = true;
    });
  }

  void translate_leaders() {
    const Prior& prior = problem_->prior();
    std::vector<LedgerEntry> entries;
    for (const LedgerEntry* leader :
         ledger_.best(hurried(affordable(Tuning::translated), Tuning::fewest_translated)))
      entries.push_back(*leader);
    for (const LedgerEntry& entry : ledger_.entries()) {
      if (prior.experts().find(entry.formula)->model.names.empty()) entries.push_back(entry);
    }
    change_each(entries, [&](LedgerEntry& entry, Random& random, ScorerWorkspace& space) {
      Formula formula =
          prior.has_default_skeleton()
              ? algebra::to_formula(algebra::grammar_form(entry.formula, prior.skeletons()[0]))
              : canonical(entry.formula);
      const Derivation derivation = prior.derive(formula).value_or(Derivation());
      if (derivation.empty() || prior.formula(derivation).key() != formula.key()) return;
      const double log_prior = prior_(formula, derivation);
      const Score score =
          problem_->scorer().score(formula, Tuning::first, random, space, entry.score.variant);
      if (score.finite() && log_prior > -infinity)
        entry = {{formula, score}, {{log_prior, derivation}}, log_prior};
    });
  }

  void change_each(std::vector<LedgerEntry>& entries,
                   const std::function<void(LedgerEntry&, Random&, ScorerWorkspace&)>& change) {
    std::vector<ScorerWorkspace> spaces(thread_count(threads_));
    parallel_for(entries.size(), threads_, [&](std::size_t i) {
      Random random(1, entries[i].formula.key());
      change(entries[i], random, spaces[thread_number()]);
    });
    for (const LedgerEntry& entry : entries) ledger_.record(entry);
  }

  const Problem* problem_;
  FormulaPrior prior_;
  int threads_;
  double thoroughness_;
  std::vector<Job> jobs_;
  Ledger ledger_;
};

}  // namespace sympost::detail
