#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <set>
#include <span>
#include <string>
#include <sympost/core/compiled.hpp>
#include <sympost/grammar/enumerate.hpp>
#include <sympost/model/prior/formula_prior.hpp>
#include <sympost/posterior/checks/search.hpp>
#include <sympost/posterior/checks/zero_evidence.hpp>
#include <sympost/posterior/draws/leading_draws.hpp>
#include <sympost/posterior/draws/sample_leaders.hpp>
#include <sympost/posterior/families/describe.hpp>
#include <sympost/posterior/families/presenter.hpp>
#include <sympost/posterior/findings.hpp>
#include <sympost/posterior/options.hpp>
#include <sympost/posterior/posterior.hpp>
#include <sympost/posterior/tables/response_surface.hpp>
#include <utility>
#include <vector>

namespace sympost {

namespace detail {

/// The steps from a search's findings to its posterior. Each does a bounded count of work.
class PosteriorReader {
  using Tuning = ReadingTuning;

 public:
  PosteriorReader(const Problem& problem, const Findings& findings, const PosteriorOptions& options)
      : problem_(&problem),
        findings_(&findings),
        threads_(options.threads),
        linearise_(options.linearise),
        budget_(problem.data(), findings.run),
        fits_(problem.scorer(), findings.run.seed, threads_),
        ledger_(findings.groups[0]),
        paddings_(FormulaPrior::of_search(problem, findings.run.prior_by_size).paddings()) {
    ledger_.merge(findings.groups[1]);
  }

  Posterior read() && {
    std::vector<Spelling> spellings = leading_spellings();
    sort_by_posterior(spellings);
    refit_leaders(spellings);
    scout_variants(spellings);

    sort_by_posterior(spellings);
    std::vector<Family> families = sort_into_families(spellings);
    Presenter presenter(*problem_, budget_, fits_, threads_);
    presenter.respell_leaders(families);
    weigh_variants(families, spellings);
    sort_by_posterior(families);
    presenter.polish_leaders(families);
    presenter.snap_leaders(families);
    sort_by_posterior(families);
    if (!linearise_)
      LeaderSampler(problem_->scorer(), families, budget_.sampling_plan(threads_)).run();
    const Baselines baselines = baselines_of(problem_->data());
    add_surfaces(families, baselines);

    double log_total = log_tail_;
    for (const Family& family : families) log_total = log_add(log_total, family.log_posterior());
    const std::size_t listed =
        count_covering(families, log_total, Tuning::listed_share,
                       std::max(budget_.hurried(Tuning::fewest_with_intervals),
                                budget_.for_rows(Tuning::usually_listed)),
                       Tuning::most_listed);
    const std::size_t with_intervals = count_covering(
        families, log_total, predictive_share, budget_.for_levels(Tuning::fewest_with_intervals),
        budget_.for_levels(Tuning::most_with_intervals));
    auto contents =
        describe_families(*problem_, families, log_total, listed, with_intervals, threads_);
    contents.diagnostics.run = findings_->run;
    contents.diagnostics.formulas_met = ledger_.size();
    compare_groups(*findings_, spellings, families, contents.diagnostics);
    contents.baselines = baselines;
    judge_search(*problem_, contents, rules_of(families[0], spellings));
    add_leading_draws(problem_->scorer(), families[0], findings_->run.seed, contents);
    if (findings_->run.exhausted) list_without_evidence(contents, log_total);
    return Posterior(std::move(contents));
  }

 private:
  [[nodiscard]] std::size_t rules_of(const Family& family,
                                     std::span<const Spelling> spellings) const {
    if (family.members.empty()) return 0;
    return problem_->prior().size(
        ledger_.find(spellings[family.members[0]].formula.key())->derived().derivation);
  }

  void add_surfaces(std::vector<Family>& families, const Baselines& baselines) const {
    if (findings_->run.prior_by_size || std::isnan(baselines.linear) ||
        !SurfaceFitter::suit(*problem_))
      return;
    const double closest = baselines.linear / TableTuning::out_of_reach;
    const auto rows = static_cast<double>(problem_->data().rows());
    if (families[0].score.log_likelihood > rows * GaussianNoise::log_density(closest, 0, closest))
      return;
    for (Family& surface : SurfaceFitter(*problem_).run()) families.push_back(std::move(surface));
    sort_by_posterior(families);
  }

  /// The entries that hold all but the tail of the mass, and the best of each size.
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
      if (sizes.insert(entry->formula.size()).second ||
          spellings.size() < budget_.hurried(Tuning::recounted) || mass < 1 - Tuning::tail) {
        spellings.push_back({*entry, entry->log_prior});
      } else {
        log_tail_ = log_add(log_tail_, entry->log_posterior());
      }
      mass += std::exp(entry->log_posterior() - log_total);
    }
    // What a count misses falls about as 1/effort, so the least error in all takes effort ∝ √p.
    std::vector<double> efforts(std::min(budget_.hurried(Tuning::recounted), spellings.size()));
    double all_efforts = 0;
    for (std::size_t i = 0; i < efforts.size(); ++i) {
      all_efforts += efforts[i] = std::exp((entries[i]->log_posterior() - log_total) / 2);
    }
    parallel_for(efforts.size(), threads_, [&](std::size_t i) {
      spellings[i].log_prior = prior_with_respellings(*entries[i], efforts[i] / all_efforts);
    });
    return spellings;
  }

  /// A grammar of a few formulas is a list of rivals, of which none may vanish without a word.
  void list_without_evidence(Posterior::Contents& contents, double log_total) {
    const Prior& prior = problem_->prior();
    const DerivationEnumerator derivations(prior.grammar(), prior.max_rules());
    if (derivations.count() > Tuning::most_rivals) return;
    FormulaDescriber describe(*problem_, contents.vocabulary);
    std::set<std::uint64_t> keys;
    for (std::uint64_t i = 0; static_cast<double>(i) < derivations.count(); ++i) {
      const Derivation derivation = prior.with_columns(derivations.at(i), [] { return 0U; });
      Family family;
      family.formula = prior.formula(derivation);
      const LedgerEntry* entry = ledger_.find(family.formula.key());
      if (!keys.insert(family.formula.key()).second || (entry != nullptr && entry->score.finite()))
        continue;
      Formula fitted = family.formula;
      if (fits_.score(fitted, Effort::thorough()).finite()) continue;
      family.log_prior =
          FormulaPrior::of_search(*problem_, false).total(fitted, {&derivation, 1}, {}, 0);
      family.members.push_back(i);
      contents.formulas.push_back(describe(family, log_total, false));
      contents.diagnostics.warnings.push_back(zero_evidence_message(*problem_, family.formula));
    }
  }

  [[noreturn]] void refuse() const {
    const Dataset& data = problem_->data();
    if (const std::string names = problem_->scorer().scoring().curve_constraints();
        !names.empty()) {
      throw InputError({data.source}, "none of the " + std::to_string(findings_->run.evaluations) +
                                          " formulas tried has a fit that meets the constraints (" +
                                          names + "); check that the data do, or run longer");
    }
    throw InputError({data.source},
                     data.rows() < 2
                         ? "a formula needs more rows than constants, and there is only one row"
                         : "none of the " + std::to_string(findings_->run.evaluations) +
                               " formulas tried is finite on every row and has fewer constants "
                               "than the " +
                               std::to_string(data.rows()) +
                               " rows; check the grammar, or run longer");
  }

  /// `share` is the entry's part of the parsing.
  [[nodiscard]] double prior_with_respellings(const LedgerEntry& entry, double share) const {
    const std::vector<Derivation> derivations = entry.derivations();
    const double rules =
        std::max<double>(Tuning::fewest_rules, derivations.empty() ? 0 : derivations[0].size());
    const double parses = (budget_.thoroughness() * Tuning::parsing * share / (rules * rules)) +
                          Tuning::parse_rounding;
    return FormulaPrior::of_search(*problem_, findings_->run.prior_by_size)
        .total(entry.formula, derivations, paddings_, static_cast<std::size_t>(parses));
  }

  void refit_leaders(std::vector<Spelling>& spellings) {
    const std::size_t count = std::max<std::size_t>(budget_.for_rows(Tuning::refitted), 2);
    parallel_for(std::min(count, spellings.size()), threads_, [&](std::size_t i) {
      Effort effort = Tuning::refit;
      for (const auto& [leaders, starts] : Tuning::starts) {
        if (i < budget_.for_rows(leaders) &&
            problem_->data().rows() <= Tuning::most_rows_for_starts) {
          effort.starts = std::max(effort.starts, starts);
        }
      }
      fits_.refit(spellings[i], effort);
    });
  }

  /// Finds the variants that matter, the leading one first, and fits the leaders under that.
  void scout_variants(std::vector<Spelling>& spellings) {
    const std::size_t scouts = std::min(budget_.for_rows(Tuning::scouts), spellings.size());
    parallel_for(scouts, threads_, [&](std::size_t i) {
      if (problem_->data().rows() > Tuning::most_rows_for_starts) return;  // screening has chosen
      fits_.weigh_variants(spellings[i], i);
    });
    sort_by_posterior(spellings);
    const double least = spellings[0].log_posterior() - Tuning::variant_reach;
    for (const Spelling& scout : std::span(spellings).first(scouts)) {
      const auto note = [&](const Score& score) {
        if (scout.log_prior + score.log_evidence > least &&
            std::ranges::count(probable_, score.variant) == 0) {
          probable_.push_back(score.variant);
        }
      };
      note(scout.score);
      for (const FormulaFits::Other& other : scout.others) note(other.score);
    }
    parallel_for(
        std::min(budget_.for_rows(Tuning::recounted), spellings.size()), threads_,
        [&](std::size_t i) { fits_.add_variants(spellings[i], std::span(probable_).first(1)); });
  }

  /// Spellings are compared under the leading variant. The families come in the order of the
  /// probability that they will have with all their variants, as far as that is known.
  [[nodiscard]] std::vector<Family> sort_into_families(std::span<const Spelling> spellings) const {
    std::vector<Spelling> alike;
    alike.reserve(spellings.size());
    for (const Spelling& spelling : spellings) {
      const Variant& variant =
          spelling.find(probable_[0]) != nullptr ? probable_[0] : spelling.score.variant;
      alike.push_back({*spelling.under(variant), spelling.log_prior});
    }
    std::vector<Family> families = FamilySorter(*problem_, alike).sort(budget_.thoroughness());
    sort_falling(families, [&](const Family& family) {
      double log_evidence = -infinity;
      for (const std::size_t member : family.members) {
        log_evidence = std::max(log_evidence, spellings[member].log_evidence());
      }
      return family.log_prior + log_evidence;
    });
    return families;
  }

  void weigh_variants(std::vector<Family>& families, std::span<const Spelling> spellings) {
    parallel_for(std::min(budget_.for_rows(Tuning::weighed), families.size()), threads_,
                 [&](std::size_t i) {
                   fits_.add_variants(families[i], probable_);
                   fits_.add_variants(families[i],
                                      std::array{spellings[families[i].members[0]].score.variant});
                 });
  }

  const Problem* problem_;
  const Findings* findings_;
  int threads_;
  bool linearise_;

  ReadingBudget budget_;
  Refitter fits_;
  Ledger ledger_;
  Paddings paddings_;
  std::vector<Variant> probable_;
  double log_tail_ = -infinity;  ///< the mass of the entries that are only counted
};

}  // namespace detail

SYMPOST_API Posterior make_posterior(const Problem& problem, const Findings& findings,
                                     PosteriorOptions options) {
  detail::require(options.threads >= 0, "threads must not be negative");
  return detail::PosteriorReader(problem, findings, options).read();
}

}  // namespace sympost
