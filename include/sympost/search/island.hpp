#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <sympost/model/least_squares/inherit.hpp>
#include <sympost/model/prior/formula_prior.hpp>
#include <sympost/model/problem.hpp>
#include <sympost/posterior/ledger.hpp>
#include <sympost/search/rounds/memo.hpp>
#include <utility>

namespace sympost {

/// A formula that an engine has had fitted.
struct Candidate {
  Derivation derivation;
  Formula formula;  ///< in canonical form
  Score score;
  double log_prior = -infinity;

  [[nodiscard]] double log_posterior() const { return log_prior + score.log_evidence; }
  void serialize(auto& archive) { archive(derivation, formula, score, log_prior); }
};

/// A derivation's two factors in the posterior, as logarithms.
struct LogFactors {
  double log_prior = -infinity;
  double log_evidence = -infinity;
};

namespace detail {

/// What an island did in one round.
struct IslandReport {
  Ledger found;
  std::map<std::string, std::uint64_t> by_engine;
  std::uint64_t work = 0;
  bool finished = false;
  void serialize(auto& archive) { archive(found, by_engine, work, finished); }
};

/// Work is in about nanoseconds, from profiles of a default fit. The rest was set on the benchmark
/// laws.
struct IslandTuning {
  static constexpr std::uint64_t counted_work = 100;  ///< of a proposal that is not fitted
  static constexpr std::uint64_t scored_work = 1200;  ///< of one that is, beside its fit
  static constexpr double better_fit = 0.05;          ///< the nats that make a fit worth recording
  static constexpr double variant_lag =
      3;  ///< the nats behind the leading variant that end its use
  static constexpr std::size_t leaders_per_island = 4;
  static constexpr std::size_t simple_constants = 4;
  static constexpr Effort refit{.starts = 6, .iterations = 60, .tolerance = 1e-3};
};

/// What an island is told before a round.
struct IslandOrders {
  const Problem* problem = nullptr;
  const Ledger* ledger = nullptr;
  std::uint64_t round = 0;
  std::uint64_t quota = 0;
  FormulaPrior prior;
  std::function<bool()> overdue;
  bool hurried = false;
  bool refits = true;  ///< a leader, in this round
};

}  // namespace detail

/// An engine's view of the search. The engine proposes formulas; the island scores them, counts
/// them and keeps them for the ledger. Each proposal is one evaluation, whatever becomes of it.
class Island {
  using Tuning = detail::IslandTuning;

 public:
  Island(std::uint64_t seed, std::size_t number, std::size_t count)
      : seed_(seed), number_(number), count_(count), random_(seed, number + 1) {}

  [[nodiscard]] const Problem& problem() const { return *orders_.problem; }
  [[nodiscard]] const Prior& prior() const { return problem().prior(); }
  /// What this island's group had found when the round began.
  [[nodiscard]] const Ledger& ledger() const { return *orders_.ledger; }
  [[nodiscard]] Random& random() { return random_; }
  /// Scratch space until the engine returns. The work done through it is counted.
  [[nodiscard]] ScorerWorkspace& workspace() { return *workspace_; }
  /// Islands of even and of odd numbers form the two groups.
  [[nodiscard]] std::size_t number() const { return number_; }
  [[nodiscard]] std::size_t island_count() const { return count_; }
  [[nodiscard]] std::uint64_t round() const { return orders_.round; }
  /// Whether the run has less than half a second, in which breadth does not pay.
  [[nodiscard]] bool hurried() const { return orders_.hurried; }

  /// The evaluations left in this turn.
  [[nodiscard]] std::uint64_t remaining() const { return limit_ - std::min(used_, limit_); }

  /// Whether the engine should return.
  [[nodiscard]] bool done() const {
    return remaining() == 0 || work() >= work_limit_ || (orders_.overdue && orders_.overdue());
  }

  /// Says that the engine has nothing more to propose, ever.
  void finish() { report_.finished = true; }

  /// The variant that this round's fits are made under: the one that leads in the ledger.
  [[nodiscard]] const Variant& variant() const { return variant_; }
  /// How often that has changed. Scores from before a change cannot be compared with those after.
  [[nodiscard]] std::uint64_t variant_changes() const { return variant_changes_; }

  /// The prior mass that a derivation gives its formula, with all constraints on the form.
  /// `log_orders` counts so many derivations that are as probable.
  [[nodiscard]] double log_prior(const Formula& formula, const Derivation& derivation,
                                 double log_orders = 0) const {
    return orders_.prior(formula, derivation, log_orders);
  }

  /// The prior and the frozen evidence, which depends on nothing but the formula, the variant, the
  /// data and the seed. Chains that count as samples use it.
  LogFactors weigh(const Derivation& derivation) {
    check(derivation);
    count_scored();
    Formula formula = prior().formula(derivation);
    const double mass = log_prior(formula, derivation);
    if (mass == -infinity) return {};
    const std::uint64_t key = formula.key() + variant_.key();
    if (const double* known = frozen_.find(key)) {
      if (!ledger().admits(formula, mass, *known)) return {mass, *known};
      if (const LedgerEntry* entry = find(formula.key())) {
        record({derivation, entry->formula, entry->score, mass});
        return {mass, *known};
      }
    }
    const Score score = problem().scorer().frozen_score(formula, seed_, *workspace_, variant_);
    frozen_.store(key, score.log_evidence);
    record({derivation, std::move(formula), score, mass});
    return {mass, score.log_evidence};
  }

  double log_evidence(const Derivation& derivation) { return weigh(derivation).log_evidence; }

  /// An entry of the ledger as a candidate under this round's variant, if the grammar derives it.
  std::optional<Candidate> recall(const LedgerEntry& entry) {
    const Origin& origin = entry.derived();
    if (origin.derivation.empty()) return std::nullopt;
    FormulaFits fit = entry.under(variant_).value_or(FormulaFits{entry.formula});
    if (!fit.score.finite()) {
      fit.score = problem().scorer().score(fit.formula, {}, random_, *workspace_, variant_);
    }
    return Candidate{origin.derivation, std::move(fit.formula), fit.score, origin.log_prior};
  }

  /// Fits a derivation's formula, starting from a parent's constants if there is one. The result
  /// depends on history, so this is exploration.
  Candidate explore(Derivation derivation, const Formula* parent = nullptr,
                    const Effort& effort = {}) {
    check(derivation);
    Formula formula = prior().formula(derivation);
    if (parent != nullptr) inherit_constants(*parent, formula);
    return explore(std::move(derivation), std::move(formula), effort);
  }

  /// The same where the engine has the derivation's canonical formula at hand, with any starting
  /// values.
  Candidate explore(Derivation derivation, Formula formula, Effort effort) {
    count_scored();
    Candidate candidate{std::move(derivation), std::move(formula)};
    candidate.log_prior = log_prior(candidate.formula, candidate.derivation);
    if (candidate.log_prior == -infinity) return candidate;
    effort.least_evidence =
        std::min(effort.least_evidence, ledger().bar(candidate.formula) - candidate.log_prior);
    candidate.score =
        problem().scorer().score(candidate.formula, effort, random_, *workspace_, variant_);
    record(candidate);
    return candidate;
  }

  /// Fits a formula that comes without a derivation. If the grammar does not derive it, it has no
  /// prior mass, unless the engine declares that it leaves the grammar.
  Candidate propose(const Formula& formula, const Effort& effort = {}) {
    detail::require(problem().vocabulary().covers(formula),
                    "an engine proposed a formula of another vocabulary");
    Derivation derivation;
    if (orders_.prior.by_grammar()) derivation = prior().derive(formula).value_or(Derivation{});
    return explore(std::move(derivation), canonical(formula), effort);
  }

  /// Counts a proposal that led to no new fit: an invalid decode, a repeat, a refused move.
  void count(std::uint64_t work = Tuning::counted_work) {
    ++used_;
    add_work(work);
  }

  /// Adds what the engine spent by itself, as a count that is about its nanoseconds on one core.
  /// Rounds and shares are sized by it, so it must never come from a clock.
  void add_work(std::uint64_t work) { other_work_ += work; }

  /// Spent in this round.
  [[nodiscard]] std::uint64_t work() const {
    return other_work_ + (workspace_ != nullptr ? workspace_->work() - work_before_ : 0);
  }

  /// The proposals of this round that were scored, and not only counted.
  [[nodiscard]] std::uint64_t scored() const { return scored_; }

  /// Roughly the share of the posterior that was new in this round's proposals, summed over them.
  [[nodiscard]] double gain() const { return gain_; }

  /// Runs `body`, with `done()` true as soon as it has spent `work`.
  template <class Body>
  void limit_work(std::uint64_t work, const Body& body) {
    const std::uint64_t limit =
        std::exchange(work_limit_, std::min(work_limit_, this->work() + work));
    body();
    work_limit_ = limit;
  }

  /// Runs `body`, and counts under `name` the evaluations that it does not attribute itself.
  template <class Body>
  void attribute(const std::string& name, const Body& body) {
    const std::uint64_t pending = used_ - attributed_;
    body();
    const std::uint64_t own = used_ - attributed_ - pending;
    if (own > 0) report_.by_engine[name] += own;
    attributed_ += own;
  }

  void serialize(auto& archive) {
    archive(random_, frozen_, report_.finished, variant_, variant_changes_);
  }

 private:
  friend class Search;  // which runs a round in pieces, on whichever thread is free

  /// Runs a piece of a round in the scratch space of the thread that has taken it.
  template <class Piece>
  std::uint64_t working_in(ScorerWorkspace& workspace, const Piece& piece) {
    workspace_ = &workspace;
    work_before_ = workspace.work();
    const std::uint64_t left = piece();
    other_work_ = work();
    workspace_ = nullptr;
    return left;
  }

  void begin_round(detail::IslandOrders orders) {
    orders_ = std::move(orders);
    limit_ = orders_.quota;
    used_ = scored_ = attributed_ = other_work_ = 0;
    gain_ = 0;
    follow_leading_variant();
    if (orders_.refits) refit_a_leader();
  }

  /// Calls the engine once, and returns the evaluations that are left of the round.
  template <class Engine>
  std::uint64_t advance(Engine& engine) {
    if (done() || report_.finished) return 0;
    const std::uint64_t before = used_;
    engine.run(*this);
    if (used_ == before && !done()) finish();
    return remaining();
  }

  detail::IslandReport end_round() {
    report_.work = work();
    const bool finished = report_.finished;
    return std::exchange(report_, {.finished = finished});
  }

  void check(const Derivation& derivation) const {
    detail::require(derives(prior().rules(), derivation),
                    "an engine proposed rules that are not a derivation of the prior's grammar");
  }

  void count_scored() {
    count(Tuning::scored_work);
    ++scored_;
  }

  [[nodiscard]] const LedgerEntry* find(std::uint64_t key) const {
    const LedgerEntry* entry = report_.found.find(key);
    return entry != nullptr ? entry : ledger().find(key);
  }

  void record(const Candidate& candidate) {
    const auto& [derivation, formula, score, mass] = candidate;
    Origin origin{mass, orders_.prior.by_grammar() ? derivation : Derivation()};
    if (!ledger().admits(formula, origin.log_prior, score.log_evidence)) return;
    const LedgerEntry* known = find(formula.key());
    const Score* before = known != nullptr ? known->find(score.variant) : nullptr;
    const bool better =
        before == nullptr || score.log_evidence > before->log_evidence + Tuning::better_fit;
    if (!better && std::binary_search(known->origins.begin(), known->origins.end(), origin)) return;
    if (better) {
      const double lead =
          std::max(ledger().best_log_posterior(), report_.found.best_log_posterior());
      gain_ += 1 / (1 + std::exp(lead - origin.log_prior - score.log_evidence));
    }
    report_.found.record(formula, score, std::move(origin));
  }

  /// Stray rows and correlated errors can also explain away what the leaders still miss, so every
  /// other island of a group does without them.
  void follow_leading_variant() {
    const Scorer& scorer = problem().scorer();
    if (scorer.has_one_variant()) return;
    const auto leaders = ledger().best(Tuning::leaders_per_island * team_size());
    const auto found = std::ranges::find_if(leaders, &LedgerEntry::refitted);
    if (found == leaders.end()) return;
    const LedgerEntry& leader = **found;
    const Variant best =
        (number_ / 2) % 2 == 0 ? leader.score.variant : scorer.leading_plain_variant(leader);
    const Score* own = leader.find(variant_);
    const Score* other = leader.find(best);
    if (best == variant_ || (own != nullptr && other != nullptr &&
                             own->log_evidence > other->log_evidence - Tuning::variant_lag)) {
      return;
    }
    variant_ = best;
    ++variant_changes_;
  }

  [[nodiscard]] std::size_t team_size() const { return (count_ + 1) / 2; }

  /// A leading formula is worth more starts than it got as one proposal among many, and every
  /// variant. So is the best of the simple ones, which cannot have bent to a stray row.
  void refit_a_leader() {
    std::size_t turn = number_ / 2;
    for (const LedgerEntry* leader : ledger().best(Tuning::leaders_per_island * team_size())) {
      if (leader->refitted || turn-- != 0) continue;
      refit(*leader);
      break;
    }
    if (problem().scorer().has_one_variant()) return;
    const LedgerEntry* simple =
        ledger().best_with(1 + ((round() + (number_ / 2)) % Tuning::simple_constants));
    if (simple != nullptr && !simple->refitted) refit(*simple);
  }

  void refit(LedgerEntry entry) {
    const Scorer& scorer = problem().scorer();
    Formula formula = entry.formula;
    const Score score =
        scorer.score(formula, Tuning::refit, random_, *workspace_, entry.score.variant);
    entry.add(formula.constants(), score);
    scorer.add_variants(entry, std::span(&variant_, 1), {}, random_, *workspace_);
    scorer.weigh_variants(entry, scorer.variants(), {}, random_, *workspace_);
    entry.refitted = true;
    report_.found.record(entry);
  }

  std::uint64_t seed_;
  std::size_t number_;
  std::size_t count_;
  Random random_;
  Variant variant_;
  std::uint64_t variant_changes_ = 0;
  detail::Memo<double> frozen_;
  ScorerWorkspace* workspace_ = nullptr;
  detail::IslandOrders orders_;
  detail::IslandReport report_;
  std::uint64_t limit_ = 0;
  std::uint64_t used_ = 0;
  std::uint64_t scored_ = 0;
  std::uint64_t attributed_ = 0;
  std::uint64_t work_limit_ = ~std::uint64_t{0};
  std::uint64_t work_before_ = 0;
  std::uint64_t other_work_ = 0;
  double gain_ = 0;
};

}  // namespace sympost
