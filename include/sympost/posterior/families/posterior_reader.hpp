#pragma once

#include <algorithm>
#include <cmath>
#include <set>
#include <string>
#include <sympost/core/compiled.hpp>
#include <sympost/model/prior/hidden_poles.hpp>
#include <sympost/model/prior/prior_mass.hpp>
#include <sympost/posterior/checks/search.hpp>
#include <sympost/posterior/families/customary.hpp>
#include <sympost/posterior/families/describe.hpp>
#include <sympost/posterior/findings.hpp>
#include <sympost/posterior/options.hpp>
#include <sympost/posterior/posterior.hpp>
#include <utility>
#include <vector>

namespace sympost {

namespace detail {

/// The steps from a search's findings to its posterior. Each does a bounded count of work.
class PosteriorReader {
 public:
  PosteriorReader(const Problem& problem, const Findings& findings, const PosteriorOptions& options)
      : problem_(&problem),
        findings_(&findings),
        threads_(options.threads),
        log_pole_factor_(std::log(options.hidden_pole_factor)),
        spaces_(thread_count(threads_)),
        ledger_(findings.groups[0]) {
    ledger_.merge(findings.groups[1]);
  }

  Posterior read() && {
    std::vector<Spelling> spellings = leading_spellings();
    sort_by_posterior(spellings);
    refit_leaders(spellings);
    doubt_hidden_poles(spellings);
    sort_by_posterior(spellings);
    std::vector<Family> families = FamilySorter(*problem_, spellings).sort();
    sort_by_posterior(families);
    respell_shown(families);
    polish_shown(families);
    sort_by_posterior(families);

    double log_total = log_tail_;
    for (const Family& family : families) log_total = log_add(log_total, family.log_posterior());
    const std::size_t listed =
        count_covering(families, log_total, 0.9999, std::max<std::size_t>(100, afford(500)), 20000);
    auto contents =
        describe_families(*problem_, families, log_total, listed,
                          count_covering(families, log_total, 0.999, 100, 200), threads_);
    contents.diagnostics.run = findings_->run;
    contents.diagnostics.formulas_met = ledger_.size();
    compare_groups(*findings_, spellings, families, contents.diagnostics);
    judge_run(contents.diagnostics, fits_exactly(problem_->data(), contents.formulas[0]));
    judge_formulas(*problem_, contents);
    return Posterior(std::move(contents));
  }

 private:
  static constexpr std::size_t recounted = 1000;  ///< entries whose reorderings are counted

  /// `count` for up to 500 rows and less in proportion beyond, but at least 1.
  [[nodiscard]] std::size_t afford(std::size_t count) const {
    return std::clamp<std::size_t>(count * 500 / problem_->data().rows(), 1, count);
  }

  /// The entries that hold all but 1e-5 of the mass, and the best of each size.
  std::vector<Spelling> leading_spellings() {
    auto entries = ledger_.best(ledger_.size());
    std::erase_if(entries, [](auto* entry) { return !std::isfinite(entry->log_posterior()); });
    if (entries.empty()) refuse();
    double log_total = -infinity;
    for (const LedgerEntry* entry : entries) log_total = log_add(log_total, entry->log_posterior());
    std::vector<Spelling> spellings;
    std::set<std::size_t> sizes;
    double mass = 0;
    for (const LedgerEntry* entry : entries) {
      if (sizes.insert(entry->formula.size()).second || spellings.size() < recounted ||
          mass < 1 - 1e-5) {
        spellings.push_back({entry->formula, entry->score, entry->log_prior});
      } else {
        log_tail_ = log_add(log_tail_, entry->log_posterior());
      }
      mass += std::exp(entry->log_posterior() - log_total);
    }
    if (findings_->run.prior_by_size) return spellings;
    parallel_for(std::min(recounted, spellings.size()), threads_, [&](std::size_t i) {
      const double share = std::exp(entries[i]->log_posterior() - log_total);
      spellings[i].log_prior = prior_with_reorderings(*entries[i], share);
    });
    return spellings;
  }

  [[noreturn]] void refuse() const {
    const Dataset& data = problem_->data();
    throw InputError({data.source},
                     data.rows() < 2
                         ? "a formula needs more rows than constants, and there is only one row"
                         : "none of the " + std::to_string(findings_->run.evaluations) +
                               " formulas tried is finite on every row and has fewer constants "
                               "than the " +
                               std::to_string(data.rows()) +
                               " rows; check the grammar, or run longer");
  }

  /// `share` is the entry's probability so far, and buys it that share of the parsing.
  [[nodiscard]] double prior_with_reorderings(const LedgerEntry& entry, double share) const {
    const Prior& prior = problem_->prior();
    PriorMass mass(prior, entry.formula.key());
    for (const Origin& origin : entry.origins) mass.add(origin.derivation);
    // In the default grammar, the orbits hold every reordering.
    if (prior.speller().usable()) return mass.log_mass();
    const double rules = std::max(10.0, static_cast<double>(entry.origins[0].derivation.size()));
    mass.add_reorderings(static_cast<std::size_t>((4e6 * share / (rules * rules)) + 0.9));
    return mass.log_mass();
  }

  /// Keeps the higher evidence. A converged fit's constants stand even if theirs is a little lower,
  /// because not every evidence peaks exactly at the fit.
  void refit(Spelling& spelling, const Effort& effort) {
    if (spelling.formula.constant_count() == 0) return;
    Formula formula = spelling.formula;
    Random random(findings_->run.seed, formula.key() + 1);
    Score score = problem_->scorer().score(formula, effort, random, spaces_[thread_number()]);
    if (score.rank != spelling.score.rank && score.log_evidence <= spelling.score.log_evidence)
      return;
    if (score.log_evidence < spelling.score.log_evidence - 0.05) return;
    score.log_evidence = std::max(score.log_evidence, spelling.score.log_evidence);
    spelling.formula = std::move(formula);
    spelling.score = score;
  }

  void refit_leaders(std::vector<Spelling>& spellings) {
    const std::size_t count = std::max<std::size_t>(afford(150), 2);
    parallel_for(std::min(count, spellings.size()), threads_, [&](std::size_t i) {
      const int starts = i < afford(5) ? 6 : i < afford(25) ? 2 : 1;
      refit(spellings[i], {afford(40) > 1 ? starts : 1, 30, 1e-4});
    });
  }

  /// The leaders and the best of each size are examined. The rest lose the same share as they do
  /// together.
  void doubt_hidden_poles(std::vector<Spelling>& spellings) {
    if (findings_->run.prior_by_size || !problem_->prior().speller().usable()) return;
    std::vector<Spelling*> examined;
    std::vector<Spelling*> rest;
    std::set<std::size_t> sizes;
    for (Spelling& spelling : spellings) {
      const bool first = sizes.insert(spelling.formula.size()).second;
      (first || examined.size() < 3 * recounted ? examined : rest).push_back(&spelling);
    }
    const auto log_mass = [&] {
      double sum = -infinity;
      for (const Spelling* spelling : examined) sum = log_add(sum, spelling->log_posterior());
      return sum;
    };
    const double before = log_mass();
    const PoleFinder finder(problem_->data().x, problem_->vocabulary().operators());
    parallel_for(examined.size(), threads_, [&](std::size_t i) {
      if (finder.hides_a_pole(examined[i]->formula)) examined[i]->log_prior += log_pole_factor_;
    });
    const double change = log_mass() - before;
    for (Spelling* spelling : rest) spelling->log_prior += change;
    log_tail_ += change;
  }

  /// A user's own grammar keeps its spellings.
  void respell_shown(std::vector<Family>& families) const {
    if (!problem_->prior().speller().usable()) return;
    for (std::size_t i = 0; i < std::min(afford(recounted) + 10, families.size()); ++i) {
      families[i].formula = algebra::customary_spelling(families[i].formula, problem_->data());
    }
  }

  /// Converges the spellings that are shown first to all the digits that are printed.
  void polish_shown(std::vector<Family>& families) {
    parallel_for(std::min(afford(20), families.size()), threads_,
                 [&](std::size_t i) { refit(families[i], {1, i == 0 ? 200 : 50, 1e-10}); });
  }

  const Problem* problem_;
  const Findings* findings_;
  int threads_;
  double log_pole_factor_;
  std::vector<ScorerWorkspace> spaces_;
  Ledger ledger_;
  double log_tail_ = -infinity;  ///< the mass of the entries that are only counted
};

}  // namespace detail

SYMPOST_API Posterior make_posterior(const Problem& problem, const Findings& findings,
                                     PosteriorOptions options) {
  detail::require(options.threads >= 0, "threads must not be negative");
  detail::require(options.hidden_pole_factor > 0 && options.hidden_pole_factor <= 1,
                  "hidden_pole_factor must be above 0 and at most 1");
  return detail::PosteriorReader(problem, findings, options).read();
}

}  // namespace sympost
