#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <set>
#include <span>
#include <string>
#include <sympost/core/compiled.hpp>
#include <sympost/grammar/enumerate.hpp>
#include <sympost/model/given/conventions.hpp>
#include <sympost/model/prior/formula_prior.hpp>
#include <sympost/posterior/checks/search.hpp>
#include <sympost/posterior/checks/zero_evidence.hpp>
#include <sympost/posterior/draws/leading_draws.hpp>
#include <sympost/posterior/draws/sample_leaders.hpp>
#include <sympost/posterior/families/customary.hpp>
#include <sympost/posterior/families/describe.hpp>
#include <sympost/posterior/families/named_factors.hpp>
#include <sympost/posterior/findings.hpp>
#include <sympost/posterior/options.hpp>
#include <sympost/posterior/posterior.hpp>
#include <sympost/posterior/tables/response_surface.hpp>
#include <utility>
#include <vector>

namespace sympost {

namespace detail {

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

/// The steps from a search's findings to its posterior. Each does a bounded count of work.
class PosteriorReader {
  using Tuning = ReadingTuning;

 public:
  PosteriorReader(const Problem& problem, const Findings& findings, const PosteriorOptions& options)
      : problem_(&problem),
        findings_(&findings),
        threads_(options.threads),
        linearise_(options.linearise),
        spaces_(thread_count(threads_)),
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
    respell_shown(families);
    weigh_variants(families, spellings);
    sort_by_posterior(families);
    polish_shown(families);
    snap_shown(families);
    sort_by_posterior(families);
    if (!linearise_) LeaderSampler(problem_->scorer(), families, sampling_plan()).run();
    const Baselines baselines = baselines_of(problem_->data());
    add_surfaces(families, baselines);

    double log_total = log_tail_;
    for (const Family& family : families) log_total = log_add(log_total, family.log_posterior());
    const std::size_t listed = count_covering(
        families, log_total, Tuning::listed_share,
        std::max(hurried(Tuning::fewest_with_intervals), for_rows(Tuning::usually_listed)),
        Tuning::most_listed);
    const std::size_t with_intervals = count_covering(families, log_total, predictive_share,
                                                      for_levels(Tuning::fewest_with_intervals),
                                                      for_levels(Tuning::most_with_intervals));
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
  [[nodiscard]] double thoroughness() const { return findings_->run.thoroughness; }
  [[nodiscard]] std::size_t hurried(std::size_t count) const {
    return static_cast<std::size_t>(std::ceil(thoroughness() * static_cast<double>(count)));
  }

  /// `count` on the usual rows and less in proportion beyond, but at least 1.
  [[nodiscard]] std::size_t for_rows(std::size_t count) const {
    return hurried(
        std::clamp<std::size_t>(count * Tuning::usual_rows / problem_->data().rows(), 1, count));
  }

  /// Each level of a category has a covariance of its own, so fewer formulas get them.
  [[nodiscard]] std::size_t for_levels(std::size_t count) const {
    std::size_t levels = 0;
    for (const Category& category : problem_->data().categories) levels += category.levels.size();
    return std::max(Tuning::fewest_with_levels,
                    hurried(count) * Tuning::usual_levels / (Tuning::usual_levels + levels));
  }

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

  /// The work follows the search's, and never the clock, so that a run can be repeated.
  [[nodiscard]] SamplingPlan sampling_plan() const {
    const RunRecord& run = findings_->run;
    const double share = Tuning::sampling_per_proposal * static_cast<double>(run.evaluations) *
                         (1 + (static_cast<double>(problem_->data().rows()) / Tuning::usual_rows));
    return {run.exhausted
                ? Tuning::most_sampling
                : std::clamp(share, thoroughness() * Tuning::least_sampling, Tuning::most_sampling),
            Tuning::least_sampled, run.seed, threads_};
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
          spellings.size() < hurried(Tuning::recounted) || mass < 1 - Tuning::tail) {
        spellings.push_back({*entry, entry->log_prior});
      } else {
        log_tail_ = log_add(log_tail_, entry->log_posterior());
      }
      mass += std::exp(entry->log_posterior() - log_total);
    }
    // What a count misses falls about as 1/effort, so the least error in all takes effort ∝ √p.
    std::vector<double> efforts(std::min(hurried(Tuning::recounted), spellings.size()));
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
      Random random(findings_->run.seed, fitted.key());
      if (problem_->scorer().score(fitted, Effort::thorough(), random, spaces_[0]).finite())
        continue;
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
    const double parses =
        (thoroughness() * Tuning::parsing * share / (rules * rules)) + Tuning::parse_rounding;
    return FormulaPrior::of_search(*problem_, findings_->run.prior_by_size)
        .total(entry.formula, derivations, paddings_, static_cast<std::size_t>(parses));
  }

  /// Keeps the higher evidence. A converged fit's constants stand even if theirs is a little lower,
  /// because not every evidence peaks exactly at the fit.
  void refit(Spelling& spelling, const Effort& effort) {
    if (spelling.formula.constant_count() == 0) return;
    Formula formula = spelling.formula;
    Random random(findings_->run.seed, formula.key() + 1);
    Score score = problem_->scorer().score(formula, effort, random, spaces_[thread_number()],
                                           spelling.score.variant);
    if (score.rank != spelling.score.rank && score.log_evidence <= spelling.score.log_evidence)
      return;
    if (score.log_evidence < spelling.score.log_evidence - Tuning::refit_loss) return;
    score.log_evidence = std::max(score.log_evidence, spelling.score.log_evidence);
    spelling.formula = std::move(formula);
    spelling.score = score;
  }

  void refit_leaders(std::vector<Spelling>& spellings) {
    const std::size_t count = std::max<std::size_t>(for_rows(Tuning::refitted), 2);
    parallel_for(std::min(count, spellings.size()), threads_, [&](std::size_t i) {
      Effort effort = Tuning::refit;
      for (const auto& [leaders, starts] : Tuning::starts) {
        if (i < for_rows(leaders) && problem_->data().rows() <= Tuning::most_rows_for_starts) {
          effort.starts = std::max(effort.starts, starts);
        }
      }
      refit(spellings[i], effort);
    });
  }

  void add_variants(Spelling& spelling, std::span<const Variant> variants) {
    Random random(findings_->run.seed, spelling.formula.key() + 2);
    problem_->scorer().add_variants(spelling, variants, Tuning::refit, random,
                                    spaces_[thread_number()]);
  }

  /// Finds the variants that matter, the leading one first, and fits the leaders under that.
  void scout_variants(std::vector<Spelling>& spellings) {
    const std::size_t scouts = std::min(for_rows(Tuning::scouts), spellings.size());
    parallel_for(scouts, threads_, [&](std::size_t i) {
      if (problem_->data().rows() > Tuning::most_rows_for_starts) return;  // screening has chosen
      Random random(findings_->run.seed, i);
      const Scorer& scorer = problem_->scorer();
      scorer.weigh_variants(spellings[i], scorer.variants(), Tuning::refit, random,
                            spaces_[thread_number()]);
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
    parallel_for(std::min(for_rows(Tuning::recounted), spellings.size()), threads_,
                 [&](std::size_t i) { add_variants(spellings[i], std::span(probable_).first(1)); });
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
    std::vector<Family> families = FamilySorter(*problem_, alike).sort(thoroughness());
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
    parallel_for(
        std::min(for_rows(Tuning::weighed), families.size()), threads_, [&](std::size_t i) {
          add_variants(families[i], probable_);
          add_variants(families[i], std::array{spellings[families[i].members[0]].score.variant});
        });
  }

  /// A user's own grammar and a catalogue keep their spellings.
  void respell(Formula& formula, bool drop_signs) const {
    const Prior& prior = problem_->prior();
    const bool listed = prior.experts().find(formula) != nullptr;
    if (!listed && prior.has_default_skeleton())
      formula = algebra::customary_spelling(formula, problem_->data());
    if (!listed && !prior.has_default_skeleton() && !prior.skeletons().empty()) {
      formula = algebra::without_repeated_coefficients(formula, [&](const Node& constant) {
        return problem_->scorer().prior_of(constant) == ConstantPrior();
      });
    }
    // Only its values can show whether a function from the table is odd or even.
    const bool calls = prior.has_default_skeleton() &&
                       std::ranges::count(formula.code(), Op::call1, &Node::op) > 0;
    if ((listed || calls) && drop_signs)
      algebra::drop_idle_signs(formula, problem_->scorer().inputs(),
                               prior.vocabulary().operators());
  }

  /// Offsets belong to one spelling's constants, so another is fitted anew, and must be as good.
  void respell_with_levels(Family& family) {
    Spelling other = family;
    respell(other.formula, true);
    Random random(findings_->run.seed, other.formula.key());
    other.score = problem_->scorer().score(other.formula, Tuning::refit, random,
                                           spaces_[thread_number()], family.score.variant);
    // A repeated coefficient flatters the likelihood by shrinking offsets, so the residuals decide.
    const bool folded = other.formula.constant_count() < family.formula.constant_count() &&
                        other.score.finite() &&
                        other.score.rss <= Tuning::folding_loss * family.score.rss;
    if (folded) {
      other.log_prior = family.log_posterior() - other.log_evidence();
      static_cast<Spelling&>(family) = std::move(other);
      return;
    }
    if (!(other.score.log_likelihood > family.score.log_likelihood - Tuning::respelling_loss))
      return;
    if (problem_->prior().experts().find(other.formula) != nullptr) {
      Conventions(problem_->scorer(), other.formula,
                  std::vector(other.formula.constant_count(), not_a_number))
          .apply(other);
    }
    // Its constants have their own price, which the prior makes up for.
    other.log_prior -= other.score.log_scale_factor - family.score.log_scale_factor;
    static_cast<Spelling&>(family) = std::move(other);
  }

  void respell_shown(std::vector<Family>& families) {
    if (!problem_->data().categories.empty()) {
      return parallel_for(std::min(for_rows(Tuning::polished), families.size()), threads_,
                          [&](std::size_t i) { respell_with_levels(families[i]); });
    }
    const std::size_t count = for_rows(Tuning::respelled) + Tuning::always_respelled;
    for (std::size_t i = 0; i < std::min(count, families.size()); ++i)
      respell(families[i].formula, i < for_rows(Tuning::weighed));
  }

  /// Converges the spellings that are shown first to all the digits that are printed.
  void polish_shown(std::vector<Family>& families) {
    parallel_for(
        std::min(for_rows(Tuning::polished), families.size()), threads_,
        [&](std::size_t i) { refit(families[i], i == 0 ? Tuning::polish_first : Tuning::polish); });
  }

  /// An exact fit shows the fractions that its exponents came to, and joins a family that has them.
  void snap_shown(std::vector<Family>& families) {
    if (!problem_->prior().has_default_skeleton()) return;
    for (std::size_t i = std::min(for_rows(Tuning::polished), families.size()); i-- > 0;) {
      Family& family = families[i];
      if (!family.score.exact || std::ranges::any_of(family.formula.code(), &Node::name)) continue;
      algebra::Sum sum = algebra::to_sum(family.formula);
      if (!algebra::snap_exponents(sum)) continue;
      Formula snapped = canonical(algebra::to_formula(sum));
      Random random(findings_->run.seed, snapped.key());
      Score score = problem_->scorer().score(snapped, Tuning::polish, random, spaces_[0],
                                             family.score.variant);
      if (!score.exact) continue;
      const auto twin = std::ranges::find(families, snapped.key(),
                                          [](const Family& f) { return f.formula.key(); });
      if (twin != families.end()) {
        twin->log_prior = log_add(twin->log_prior, family.log_posterior() - twin->log_evidence());
        twin->members.insert(twin->members.end(), family.members.begin(), family.members.end());
        families.erase(families.begin() + static_cast<std::ptrdiff_t>(i));
      } else {
        family.log_prior = family.log_posterior() - score.log_evidence;
        static_cast<FormulaFits&>(family) = {std::move(snapped), std::move(score)};
      }
    }
  }

  const Problem* problem_;
  const Findings* findings_;
  int threads_;
  bool linearise_;

  std::vector<ScorerWorkspace> spaces_;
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
