#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <sympost/search/climb/algebraic_step.hpp>
#include <sympost/search/climb/archive.hpp>
#include <sympost/search/engine.hpp>
#include <sympost/search/tree_moves.hpp>
#include <utility>
#include <vector>

namespace sympost {

struct ClimbOptions {
  std::string name = "tree";
  /// Edits of derivations, which work under any grammar. Their ratios are not used.
  std::vector<WeightedMove> moves = tree_moves();
  /// Whether to use `edits`. They work under the default grammar or an edited copy, and in holes
  /// that such a grammar fills.
  bool algebra = true;
  bool relaxation = true;  ///< fitting many exponents at once, as part of those
  std::vector<Edit> edits = algebraic_edits();
  // Raising these two narrows the search, which suits edits that take small steps.
  int tournament = 1;  ///< a parent is the most probable of so many draws
  /// Of the ledger's leaders, which a climb that began from the ledger takes up in each round.
  std::size_t followed = 0;
  /// Where the columns have units, some steps also draw from these, and are then completed so that
  /// they need no constant with a dimension. Without any, units guide no step.
  std::vector<Edit> unit_edits = sympost::unit_edits();
  bool pursuit = true;    ///< whether the residuals choose some steps, from an index of terms
  bool pruning = true;    ///< whether some steps remove what the data hardly need
  FormulaSource pursued;  ///< if given, that index holds only products of the factors that it draws
};

namespace detail {

/// Round numbers that were set with the benchmark laws in view. Work is in about nanoseconds.
struct ClimbTuning {
  // Shares of the proposals.
  static constexpr double fresh_share = 0.01;
  static constexpr double algebra_share = 0.92;
  /// Only the moves can change what lies outside the holes. This one was not measured.
  static constexpr double algebra_share_in_holes = 0.8;
  /// The nats by which a formula must beat all simpler ones to count as progress.
  static constexpr double clear_lead = 5;
  /// The fruitless work that ends a climb. Each restart adds one part in `patience_growth`.
  static constexpr std::uint64_t patience = 60'000'000;
  static constexpr std::uint64_t patience_growth = 8;
  static constexpr double restart_from_ledger = 0.4;
  static constexpr std::size_t restart_leaders = 20;
  static constexpr std::size_t restart_reach =
      80;  ///< among which those with a derivation are taken
  // A hurried run follows the ledger's leaders, often edits the best formulas, and fits briefly.
  static constexpr std::size_t followed_in_hurry = 8;
  static constexpr double greedy_in_hurry = 0.4;
  static constexpr int greedy_tournament = 8;
  static constexpr int iterations_in_hurry = 7;
  /// Most laws are met by then. Later, the leader fits well, and pursuit learns from it.
  static constexpr std::uint64_t early_rounds = 8;
  /// The shares of repeats that are fitted again: with several constants, and with at most one.
  static constexpr double refit_share = 0.1;
  static constexpr double simple_refit_share = 0.01;
  static constexpr double tolerance = 0.05;
  static constexpr double goal_margin = 1.05;  ///< on the RSS that a fit has to beat
  static constexpr std::uint64_t repeat_work = 500;
  static constexpr std::uint64_t refused_move_work = 1000;
};

}  // namespace detail

/// Exploration: edits the best formulas at each level of complexity, with warm starts, and begins
/// anew when it stops improving. It finds the modes that the exact chains then sample around.
class Climb {
 public:
  explicit Climb(ClimbOptions options = {})
      : options_(std::move(options)),
        algebra_(std::move(options_.edits), std::move(options_.unit_edits)) {
    detail::require(!options_.moves.empty(), "climbing needs at least one move");
    detail::require(options_.tournament > 0, "tournament must be positive");
  }

  [[nodiscard]] std::string name() const { return options_.name; }

  void prepare(const Problem& problem, const Preparation& run) {
    problem_ = &problem;
    options_.algebra =
        options_.algebra &&
        algebra_.prepare(problem, {options_.relaxation, options_.pursuit, options_.pruning},
                         options_.pursued);
    for (WeightedMove& move : options_.moves) move.move.prepare(problem, run);
  }

  void run(Island& island) {
    if (!island.done() && round_ != island.round()) begin_round(island);
    while (!island.done()) {
      if (fruitless_ > patience_ || restarts_ == 0) restart(island);
      const std::uint64_t before = island.work();
      step(island);
      fruitless_ += island.work() - before;
    }
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(archive_, seen_, fruitless_, patience_, restarts_, variant_changes_, from_ledger_);
    for (WeightedMove& move : options_.moves) archive(move.move);
    if constexpr (Archive::loading) {
      archive.check(archive_.valid_for(*problem_), "a formula is invalid");
      round_.reset();
    }
  }

 private:
  using Sum = detail::algebra::Sum;
  using Tuning = detail::ClimbTuning;

  void begin_round(Island& island) {
    round_ = island.round();
    if (std::exchange(variant_changes_, island.variant_changes()) != island.variant_changes()) {
      seen_ = {};
      restarts_ = 0;
    }
    algebra_.begin_round(!island.hurried() && island.round() >= Tuning::early_rounds);
    const std::size_t followed =
        std::max(options_.followed, island.hurried() ? Tuning::followed_in_hurry : 0);
    if (restarts_ > 0 && from_ledger_ && followed > 0) take_leaders(island, followed, followed);
    move_weights_.clear();
    for (WeightedMove& move : options_.moves) {
      move.move.adapt(island);
      move_weights_.push_back(move.move.available() ? move.weight : 0);
    }
  }

  void step(Island& island) {
    Random& random = island.random();
    if (archive_.empty() || random.chance(Tuning::fresh_share)) {
      return consider(island, island.prior().sample(random), nullptr);
    }
    const bool greedy = island.hurried() && random.chance(Tuning::greedy_in_hurry);
    detail::Archive::Member& member = archive_.draw(
        random, std::max(options_.tournament, greedy ? Tuning::greedy_tournament : 1));
    const double share = island.prior().has_default_skeleton() ? Tuning::algebra_share
                                                               : Tuning::algebra_share_in_holes;
    const bool can_move = std::ranges::max(move_weights_) > 0;
    if (options_.algebra && (!can_move || random.chance(share))) {
      auto child = algebra_.propose(member, archive_, island);
      if (!child) return island.count();
      return consider(island, std::move(child->derivation), std::move(child->formula),
                      child->log_orders);
    }
    if (!can_move) return island.count();
    const Candidate& parent = member.candidate;
    AnyMove& move = options_.moves[random.categorical(move_weights_)].move;
    auto proposal = detail::checked_proposal(move, island.prior(), parent.derivation, random);
    if (!proposal) return island.count(Tuning::refused_move_work);
    consider(island, std::move(proposal->derivation), &parent.formula);
  }

  /// Most restarts begin from nothing; the first, and some others, from what the group has found.
  void restart(Island& island) {
    archive_.clear();
    fruitless_ = 0;
    patience_ += patience_ / Tuning::patience_growth;
    from_ledger_ = restarts_++ == 0 || island.random().chance(Tuning::restart_from_ledger);
    if (from_ledger_) take_leaders(island, Tuning::restart_leaders, Tuning::restart_reach);
  }

  /// Up to `count` that have a derivation, from among the first `reach`.
  void take_leaders(Island& island, std::size_t count, std::size_t reach) {
    std::size_t taken = 0;
    for (const LedgerEntry* entry : island.ledger().best(reach)) {
      const auto candidate = taken < count ? island.recall(*entry) : std::nullopt;
      if (!candidate) continue;
      archive_.offer(*candidate);
      ++taken;
    }
  }

  void consider(Island& island, Derivation derivation, const Formula* parent) {
    const Sum sum = detail::algebra::to_sum(island.prior().literal_formula(derivation));
    Formula formula = detail::algebra::to_formula(sum);
    if (parent != nullptr) inherit_constants(*parent, formula);
    consider(island, std::move(derivation), std::move(formula),
             options_.algebra && island.prior().has_default_skeleton() ? log_orders(sum) : 0);
  }

  void consider(Island& island, Derivation derivation, Formula formula, double log_orders) {
    const double log_prior = island.log_prior(formula, derivation, log_orders);
    if (log_prior == -infinity) return island.count();
    const std::size_t cell = detail::Archive::cell_of(log_prior, formula);
    const Candidate* rival = archive_.rival(cell);
    const std::uint64_t key = formula.key();
    double* const known = seen_.find(key);
    // A formula that was fitted before is worth another try only now and then, as its start is new.
    if (known != nullptr &&
        !island.random().chance(formula.constant_count() > 1 ? Tuning::refit_share
                                                             : Tuning::simple_refit_share)) {
      const bool beaten =
          *known + log_prior <= (rival != nullptr ? rival->log_posterior() : -infinity);
      if (beaten || archive_.contains(cell, key)) return island.count(Tuning::repeat_work);
    }
    const Effort effort{
        .iterations = island.hurried() ? Tuning::iterations_in_hurry : Effort().iterations,
        .tolerance = Tuning::tolerance,
        .goal = rival != nullptr ? Tuning::goal_margin * rival->score.rss : infinity,
        .least_evidence = rival != nullptr ? rival->log_posterior() - log_prior : -infinity};
    Candidate child = island.explore(std::move(derivation), std::move(formula), effort);
    child.log_prior = log_prior;
    seen_.store(key, std::max(child.score.log_evidence, known != nullptr ? *known : -infinity));
    const double lead = archive_.offer(child);
    if (lead > Tuning::clear_lead) fruitless_ = 0;
  }

  ClimbOptions options_;
  std::vector<double> move_weights_;  ///< in this round
  std::optional<std::uint64_t> round_;
  const Problem* problem_ = nullptr;
  detail::Archive archive_;
  detail::Memo<double> seen_;  ///< the best log evidence of each formula
  detail::AlgebraicStep algebra_;
  std::uint64_t fruitless_ = 0;  ///< the work since the last clear improvement
  std::uint64_t patience_ = Tuning::patience;
  int restarts_ = 0;
  bool from_ledger_ = false;
  std::uint64_t variant_changes_ = 0;
};

}  // namespace sympost
