#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <sympost/model/least_squares/inherit.hpp>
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

namespace detail {

/// What an island did in one round.
struct IslandReport {
  Ledger found;
  std::map<std::string, std::uint64_t> by_engine;
  std::uint64_t work = 0;
  bool finished = false;
  void serialize(auto& archive) { archive(found, by_engine, work, finished); }
};

/// What an island is told before a round.
struct IslandOrders {
  const Problem* problem = nullptr;
  const Ledger* ledger = nullptr;
  std::uint64_t round = 0;
  std::uint64_t quota = 0;
  bool prior_by_size = false;
  std::function<bool()> overdue;
};

}  // namespace detail

/// An engine's view of the search. The engine proposes formulas; the island scores them, counts
/// them and keeps them for the ledger. Each proposal is one evaluation, whatever becomes of it.
class Island {
 public:
  Island(std::uint64_t seed, std::size_t number, std::size_t count)
      : seed_(seed), number_(number), count_(count), random_(seed, number + 1) {}

  [[nodiscard]] const Problem& problem() const { return *orders_.problem; }
  [[nodiscard]] const Prior& prior() const { return problem().prior(); }
  /// What this island's group had found when the round began.
  [[nodiscard]] const Ledger& ledger() const { return *orders_.ledger; }
  [[nodiscard]] Random& random() { return random_; }
  /// Islands of even and of odd numbers form the two groups.
  [[nodiscard]] std::size_t number() const { return number_; }
  [[nodiscard]] std::size_t island_count() const { return count_; }
  [[nodiscard]] std::uint64_t round() const { return orders_.round; }

  /// The evaluations left in this turn.
  [[nodiscard]] std::uint64_t remaining() const { return limit_ - std::min(used_, limit_); }

  /// Whether the engine should return.
  [[nodiscard]] bool done() const {
    return remaining() == 0 || work() >= work_limit_ || (orders_.overdue && orders_.overdue());
  }

  /// Says that the engine has nothing more to propose, ever.
  void finish() { report_.finished = true; }

  /// The frozen log evidence, which depends on nothing but the formula, the data and the seed.
  /// Chains that count as samples use it.
  double log_evidence(const Derivation& derivation) {
    check(derivation);
    count_scored();
    const double log_prior = log_prior_of(derivation);
    Formula formula = prior().formula(derivation);
    const std::uint64_t key = formula.key();
    if (const double* known = frozen_.find(key)) {
      if (!ledger().admits(formula, log_prior, *known)) return *known;
      if (const LedgerEntry* entry = find(key)) {
        record({derivation, entry->formula, entry->score, log_prior});
        return *known;
      }
    }
    const Score score = problem().scorer().frozen_score(formula, seed_, workspace_);
    frozen_.store(key, score.log_evidence);
    record({derivation, std::move(formula), score, log_prior});
    return score.log_evidence;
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
  Candidate explore(Derivation derivation, Formula formula, const Effort& effort) {
    count_scored();
    Candidate candidate{std::move(derivation), std::move(formula)};
    candidate.log_prior = orders_.prior_by_size ? prior().log_probability_by_size(candidate.formula)
                                                : log_prior_of(candidate.derivation);
    if (candidate.log_prior == -infinity) return candidate;
    candidate.score = problem().scorer().score(candidate.formula, effort, random_, workspace_);
    record(candidate);
    return candidate;
  }

  /// Fits a formula that comes without a derivation. If the grammar does not derive it, it has no
  /// prior mass, unless the engine declares that it leaves the grammar.
  Candidate propose(const Formula& formula, const Effort& effort = {}) {
    detail::require(problem().vocabulary().covers(formula),
                    "an engine proposed a formula of another vocabulary");
    Derivation derivation;
    if (!orders_.prior_by_size) derivation = prior().derive(formula).value_or(Derivation{});
    return explore(std::move(derivation), canonical(formula), effort);
  }

  /// Counts a proposal that led to no new fit: an invalid decode, a repeat, a refused move.
  void count(std::uint64_t work = 100) {
    ++used_;
    add_work(work);
  }

  /// Adds what the engine spent by itself, as a count that is about its nanoseconds on one core.
  /// Rounds and shares are sized by it, so it must never come from a clock.
  void add_work(std::uint64_t work) { other_work_ += work; }

  /// Spent in this round.
  [[nodiscard]] std::uint64_t work() const {
    return other_work_ + workspace_.fitter.work() - work_before_;
  }

  /// The proposals of this round that were scored, and not only counted.
  [[nodiscard]] std::uint64_t scored() const { return scored_; }

  /// Roughly the share of the posterior that was new in this round's proposals, summed over them.
  [[nodiscard]] double gain() const { return gain_; }

  /// Runs `body`, with `done()` true as soon as it has spent `work`.
  template <class Body>
  void lend(std::uint64_t work, const Body& body) {
    const std::uint64_t limit =
        std::exchange(work_limit_, std::min(work_limit_, this->work() + work));
    body();
    work_limit_ = limit;
  }

  /// Runs `body`, and books under `name` the evaluations that it does not book itself.
  template <class Body>
  void book(const std::string& name, const Body& body) {
    const std::uint64_t unbooked = used_ - booked_;
    body();
    const std::uint64_t own = used_ - booked_ - unbooked;
    if (own > 0) report_.by_engine[name] += own;
    booked_ += own;
  }

  void serialize(auto& archive) { archive(random_, frozen_, report_.finished); }

 private:
  friend class Search;  // which runs a round in pieces, on whichever thread is free

  void begin_round(detail::IslandOrders orders) {
    orders_ = std::move(orders);
    limit_ = orders_.quota;
    used_ = scored_ = booked_ = other_work_ = 0;
    work_before_ = workspace_.fitter.work();
    gain_ = 0;
    refit_a_leader();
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
    count(1200);
    ++scored_;
  }

  [[nodiscard]] double log_prior_of(const Derivation& derivation) const {
    return derivation.empty() ? -infinity : prior().log_probability(derivation);
  }

  [[nodiscard]] const LedgerEntry* find(std::uint64_t key) const {
    const LedgerEntry* entry = report_.found.find(key);
    return entry != nullptr ? entry : ledger().find(key);
  }

  void record(const Candidate& candidate) {
    const auto& [derivation, formula, score, log_prior] = candidate;
    Origin origin = orders_.prior_by_size ? Origin{prior().log_probability_by_size(formula)}
                                          : Origin{log_prior, derivation};
    if (!ledger().admits(formula, origin.log_prior, score.log_evidence)) return;
    const LedgerEntry* known = find(formula.key());
    const bool better = known == nullptr || score.log_evidence > known->score.log_evidence + 0.05;
    if (!better && std::binary_search(known->origins.begin(), known->origins.end(), origin)) return;
    if (better) {
      const double lead =
          std::max(ledger().best_log_posterior(), report_.found.best_log_posterior());
      gain_ += 1 / (1 + std::exp(lead - origin.log_prior - score.log_evidence));
    }
    report_.found.record(formula, score, std::move(origin));
  }

  /// A leading formula is worth more starts than it got as one proposal among many.
  void refit_a_leader() {
    const std::size_t team = (count_ + 1) / 2;
    std::size_t turn = number_ / 2;
    for (const LedgerEntry* leader : ledger().best(4 * team)) {
      if (leader->refitted || turn-- != 0) continue;
      LedgerEntry entry = *leader;
      entry.score = problem().scorer().score(entry.formula, {6, 60, 1e-3}, random_, workspace_);
      entry.refitted = true;
      report_.found.record(entry);
      return;
    }
  }

  std::uint64_t seed_;
  std::size_t number_;
  std::size_t count_;
  Random random_;
  detail::Memo<double> frozen_;
  ScorerWorkspace workspace_;
  detail::IslandOrders orders_;
  detail::IslandReport report_;
  std::uint64_t limit_ = 0;
  std::uint64_t used_ = 0;
  std::uint64_t scored_ = 0;
  std::uint64_t booked_ = 0;
  std::uint64_t work_limit_ = ~std::uint64_t{0};
  std::uint64_t work_before_ = 0;
  std::uint64_t other_work_ = 0;
  double gain_ = 0;
};

}  // namespace sympost
