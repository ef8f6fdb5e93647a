#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <sympost/search/climb/archive.hpp>
#include <sympost/search/climb/edits.hpp>
#include <sympost/search/engine.hpp>
#include <sympost/search/tree_moves.hpp>
#include <utility>
#include <vector>

namespace sympost {

struct ClimbOptions {
  std::string name = "tree";
  /// Edits of derivations, which work under any grammar. Their ratios are not used.
  std::vector<WeightedMove> moves = tree_moves();
  bool algebra =
      true;  ///< edits of the formula itself, under the default grammar or an edited copy
  bool relaxation = true;  ///< fitting many exponents at once, as part of those
};

/// Exploration: edits the best formulas at each level of complexity, with warm starts, and begins
/// anew when it stops improving. It finds the modes that the exact chains then sample around.
class Climb {
 public:
  explicit Climb(ClimbOptions options = {}) : options_(std::move(options)) {
    detail::require(!options_.moves.empty(), "climbing needs at least one move");
  }

  [[nodiscard]] std::string name() const { return options_.name; }

  void prepare(const Problem& problem, const Preparation& run) {
    problem_ = &problem;
    options_.algebra = options_.algebra && problem.prior().speller().usable();
    if (options_.algebra) relaxation_ = detail::Relaxation(problem);
    options_.relaxation = options_.algebra && options_.relaxation && relaxation_.available();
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
    archive(archive_, seen_, fruitless_, patience_, restarts_, variant_changes_);
    for (WeightedMove& move : options_.moves) archive(move.move);
    if constexpr (Archive::loading) {
      archive.check(archive_.valid_for(*problem_), "a formula is invalid");
      round_.reset();
    }
  }

 private:
  using Sum = detail::algebra::Sum;

  // Shares of the proposals.
  static constexpr double fresh_share = 0.01;
  static constexpr double algebra_share = 0.92;
  static constexpr double relaxed_share = 0.25;
  static constexpr double double_edit_share = 0.25;
  /// The nats by which a formula must beat all simpler ones to count as progress.
  static constexpr double clear_lead = 5;

  void begin_round(Island& island) {
    round_ = island.round();
    if (std::exchange(variant_changes_, island.variant_changes()) != island.variant_changes()) {
      seen_ = {};
      restarts_ = 0;
    }
    move_weights_.clear();
    for (WeightedMove& move : options_.moves) {
      move.move.adapt(island);
      move_weights_.push_back(move.move.available() ? move.weight : 0);
    }
  }

  void step(Island& island) {
    Random& random = island.random();
    if (archive_.empty() || random.chance(fresh_share)) {
      consider(island, island.prior().sample(random), nullptr);
    } else if (const Candidate& parent = archive_.draw(random);
               options_.algebra && random.chance(algebra_share)) {
      edit_formula(island, parent.formula);
    } else if (std::ranges::max(move_weights_) == 0) {
      island.count();
    } else {
      AnyMove& move = options_.moves[random.categorical(move_weights_)].move;
      auto proposal = detail::checked_proposal(move, island.prior(), parent.derivation, random);
      if (!proposal) return island.count(1000);
      consider(island, std::move(proposal->derivation), &parent.formula);
    }
  }

  /// Most restarts begin from nothing; the first, and some others, from what the group has found.
  void restart(Island& island) {
    archive_.clear();
    fruitless_ = 0;
    patience_ += patience_ / 8;
    if (restarts_++ > 0 && !island.random().chance(0.4)) return;
    for (const LedgerEntry* entry : island.ledger().best(20)) {
      if (const auto candidate = island.recall(*entry)) archive_.offer(*candidate);
    }
  }

  /// Applies one edit that holds; returns false if none of a few did.
  bool edit(Sum& sum, const Sum& donor_sum, bool grow, bool relax, Island& island) {
    Sum donor = donor_sum;
    donor_sites_.collect(donor);
    const Sum original = sum;
    for (int attempt = 0; attempt < 5; ++attempt) {
      sites_.collect(sum);
      if (std::ranges::any_of(sites_.sums, &Sum::empty) || donor.empty()) return false;
      detail::algebra::Editor editor(
          sites_, {island.prior(), donor_sites_, relax ? &relaxation_ : nullptr, island.random()},
          island.random());
      if (grow ? editor.grow() : editor.alter()) return true;
      sum = original;
    }
    return false;
  }

  void edit_formula(Island& island, const Formula& parent) {
    Random& random = island.random();
    const detail::Speller& speller = island.prior().speller();
    island.add_work(150 * parent.size());
    Sum sum = detail::algebra::to_sum(parent, true);
    const bool relax = options_.relaxation && random.chance(relaxed_share);
    const bool grow = random.chance(relax ? 0.75 : 0.4);
    if (relax) relaxation_.begin(random);
    if (random.chance(double_edit_share)) {
      if (!edit(sum, sum, false, false, island)) return island.count();
      detail::algebra::conform(sum, speller);
    }
    const Sum donor =
        random.chance(0.3) && grow ? detail::algebra::to_sum(archive_.draw(random).formula) : sum;
    if (!edit(sum, donor, grow, relax, island)) return island.count();
    if (relax && !settle(sum, island)) return island.count();
    detail::algebra::conform(sum, speller);
    auto derivation = speller.spell(sum);
    if (!derivation) return island.count();
    consider(island, std::move(*derivation), detail::algebra::to_formula(sum), log_orders(sum));
  }

  /// Frees the exponents of the outer terms, and maybe of others, beside those of the new piece.
  bool settle(Sum& sum, Island& island) {
    Random& random = island.random();
    const double inner_share = random.chance(0.5) ? 0 : random.uniform(0, 1.5);
    open_terms(sum, random.chance(0.7) ? 1 : 0.5, inner_share, false, random);
    const std::uint64_t before = relaxation_.work();
    const bool settled = relaxation_.settle(sum, island.problem().vocabulary().operators(), random);
    island.add_work(relaxation_.work() - before + 10000);
    return settled;
  }

  /// In parentheses, one term stays as it is: the factors outside can make up for it.
  void open_terms(Sum& sum, double share, double inner_share, bool grouped, Random& random) const {
    bool anchored =
        !grouped || std::ranges::any_of(sum, [](auto& term) { return term.factors.empty(); });
    for (auto& term : sum) {
      if (relaxation_.is_open(term)) continue;
      for (auto& factor : term.factors) {
        for (Sum& argument : factor.arguments)
          open_terms(argument, inner_share, inner_share, factor.grouped(), random);
      }
      const bool spare =
          term.factors.empty() && (grouped || (sum.size() > 1 && random.chance(0.7)));
      if (std::exchange(anchored, true) && !spare && random.chance(share)) relaxation_.open(term);
    }
  }

  void consider(Island& island, Derivation derivation, const Formula* parent) {
    const Sum sum = detail::algebra::to_sum(island.prior().literal_formula(derivation));
    Formula formula = detail::algebra::to_formula(sum);
    if (parent != nullptr) inherit_constants(*parent, formula);
    consider(island, std::move(derivation), std::move(formula),
             options_.algebra ? log_orders(sum) : 0);
  }

  void consider(Island& island, Derivation derivation, Formula formula, double log_orders) {
    const double log_prior = island.log_prior(formula, derivation, log_orders);
    if (log_prior == -infinity) return island.count();
    const std::size_t cell = detail::Archive::cell_of(log_prior, formula);
    const Candidate* rival = archive_.rival(cell);
    const std::uint64_t key = formula.key();
    double* const known = seen_.find(key);
    // A formula that was fitted before is worth another try only now and then, as its start is new.
    if (known != nullptr && !island.random().chance(formula.constant_count() > 1 ? 0.1 : 0.01)) {
      const bool beaten =
          *known + log_prior <= (rival != nullptr ? rival->log_posterior() : -infinity);
      if (beaten || archive_.contains(cell, key)) return island.count(500);
    }
    const Effort effort{.tolerance = 0.05,
                        .goal = rival != nullptr ? 1.05 * rival->score.rss : infinity};
    Candidate child = island.explore(std::move(derivation), std::move(formula), effort);
    child.log_prior = log_prior;
    seen_.store(key, std::max(child.score.log_evidence, known != nullptr ? *known : -infinity));
    const double lead = archive_.offer(child);
    if (lead > clear_lead) fruitless_ = 0;
  }

  ClimbOptions options_;
  std::vector<double> move_weights_;  ///< in this round
  std::optional<std::uint64_t> round_;
  const Problem* problem_ = nullptr;
  detail::Archive archive_;
  detail::Memo<double> seen_;  ///< the best log evidence of each formula
  detail::Relaxation relaxation_;
  detail::algebra::Sites sites_;
  detail::algebra::Sites donor_sites_;
  std::uint64_t fruitless_ = 0;          ///< the work since the last clear improvement
  std::uint64_t patience_ = 60'000'000;  ///< the fruitless work that ends a climb; it grows
  int restarts_ = 0;
  std::uint64_t variant_changes_ = 0;
};

}  // namespace sympost
