#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <optional>
#include <sympost/search/chains/order_free_hash.hpp>
#include <sympost/search/rounds/memo.hpp>
#include <sympost/search/tree_moves.hpp>
#include <vector>

namespace sympost::detail {

/// Fills in the ledger by scoring derivations that are not known to have been scored: mostly edits
/// of promising ones, and some draws from the prior, for modes that no edit leads to. A chain keeps
/// returning to what it knows, so it is slow to meet the many derivations that each hold little.
/// This is exploration. The islands of a group share the derivations out by their hashes.
///
/// It seeks functions, since the posterior counts their spellings for itself. So it edits one
/// derivation of each, and scores one order of a text's terms and factors.
class Neighbours {
 public:
  Neighbours() {
    for (const WeightedMove& move : moves_) weights_.push_back(move.weight);
  }

  void prepare(const Problem& problem, const Preparation& run) {
    for (WeightedMove& move : moves_) move.move.prepare(problem, run);
  }

  void begin_round(Island& island) {
    parents_.clear();
    stored_.clear();
    functions_ = {};
    const std::size_t most = std::min<std::size_t>(
        max_parents, std::max<std::size_t>(parents_of_all_islands / island.island_count(),
                                           parents_per_evaluation * island.remaining()));
    const auto leaders = island.ledger().best(most / 2);
    lead_ = leaders.empty() ? -infinity : leaders[0]->score.log_evidence;
    for (const LedgerEntry* entry : leaders) {
      const auto& [log_prior, derivation] = entry->derived();
      if (!derivation.empty()) add_parent(derivation, log_prior, entry->score.log_evidence);
    }
    island.add_work((parent_work * parents_.size()) + (entry_work * island.ledger().size()));
  }

  /// Spends one evaluation.
  void step(Island& island) {
    const bool from_prior = parents_.empty() || island.random().chance(prior_share);
    std::optional<Derivation> chosen;
    for (int tries = 0; tries < max_tries && !chosen; ++tries) {
      island.add_work(try_work);
      chosen = from_prior ? island.prior().sample(island.random()) : edit_a_parent(island);
      if (chosen && !wanted(island, *chosen)) chosen.reset();
    }
    if (!chosen) return island.count();
    const auto [log_prior, log_evidence] = island.weigh(*chosen);
    edits_.store(class_of(island.prior(), *chosen), 0);
    if (log_evidence == -infinity) return;
    add_parent(*chosen, log_prior, log_evidence);
  }

  void serialize(auto& archive) { archive(edits_); }

 private:
  struct Parent {
    double priority = 0;
    std::uint64_t hash = 0;
    std::uint32_t edits = 0;
    std::uint32_t size = 0;
    std::size_t begin = 0;  ///< in `stored_`

    bool operator<(const Parent& other) const { return priority < other.priority; }
  };

  // Set for the least distance from the exact posterior, in the benchmark `exactness`.
  static constexpr double half_gap = 3;  ///< the nats behind the leader that halve closeness
  static constexpr double prior_power = 0.3;
  static constexpr std::size_t max_parents = 10'000;
  static constexpr int max_tries = 100;
  static constexpr double prior_share = 0.2;
  /// A parent's priority is its promise over (edits so far + this).
  static constexpr double patience = 16;
  // Many islands with little to do each take fewer parents, so that memory follows the work.
  static constexpr std::size_t parents_of_all_islands = 8 * max_parents;
  static constexpr std::size_t parents_per_evaluation = 16;
  // In about nanoseconds.
  static constexpr std::uint64_t parent_work = 60;
  static constexpr std::uint64_t entry_work = 10;
  static constexpr std::uint64_t try_work = 400;
  static constexpr std::uint64_t class_work = 200;

  static std::uint64_t hash_of(const Derivation& derivation) {
    std::uint64_t hash = 0;
    for (const RuleId id : derivation) hash = (hash + id + 1) * 0x9E3779B97F4A7C15ULL;
    return scramble(hash);
  }

  /// The same for derivations that use the same rules, in any order.
  static std::uint64_t hash_of_rules(const Derivation& derivation) {
    std::uint64_t sum = 0;
    for (const RuleId id : derivation) sum += scramble(id + 1U);
    return scramble(sum);
  }

  /// The same for those of them that differ only in the order or grouping of terms and factors.
  static std::uint64_t class_of(const Prior& prior, const Derivation& derivation) {
    const auto tokens = prior.token_grammar().tokens(derivation);
    return tokens ? hash_combine(OrderFreeHash(*tokens).read(), hash_of_rules(derivation))
                  : hash_of(derivation);
  }

  /// Far flatter than the posterior, since good formulas often lie next to poor ones: a root of the
  /// prior, times a power law in the gap to the leader's log evidence.
  [[nodiscard]] double promise(double log_prior, double log_evidence) const {
    const double closeness = half_gap / (half_gap + std::max(0.0, lead_ - log_evidence));
    return std::exp(prior_power * log_prior) * closeness * closeness;
  }

  void add_parent(const Derivation& derivation, double log_prior, double log_evidence) {
    const std::uint64_t function = scramble(std::bit_cast<std::uint64_t>(log_evidence));
    if (functions_.find(function) != nullptr) return;
    functions_.store(function, true);
    const std::uint64_t hash = hash_of(derivation);
    const std::uint32_t* known = edits_.find(hash);
    const std::uint32_t edits = known == nullptr ? 0 : *known;
    edits_.store(hash, edits);
    parents_.push_back({promise(log_prior, log_evidence) / (edits + patience), hash, edits,
                        static_cast<std::uint32_t>(derivation.size()), stored_.size()});
    std::push_heap(parents_.begin(), parents_.end());
    stored_.insert(stored_.end(), derivation.begin(), derivation.end());
  }

  std::optional<Derivation> edit_a_parent(Island& island) {
    std::pop_heap(parents_.begin(), parents_.end());
    Parent& parent = parents_.back();
    const auto rules = std::span(stored_).subspan(parent.begin, parent.size);
    scratch_.assign(rules.begin(), rules.end());
    parent.priority *= (parent.edits + patience) / (parent.edits + patience + 1);
    edits_.store(parent.hash, ++parent.edits);
    std::push_heap(parents_.begin(), parents_.end());
    AnyMove& move = moves_[island.random().categorical(weights_)].move;
    std::optional<Proposal> proposal = move.propose(island.prior(), scratch_, island.random());
    if (!proposal) return std::nullopt;
    return std::move(proposal->derivation);
  }

  bool wanted(Island& island, const Derivation& derivation) {
    const std::size_t team = (island.island_count() + 1 - (island.number() % 2)) / 2;
    if ((hash_of_rules(derivation) >> 32U) % team != island.number() / 2) return false;
    if (edits_.find(hash_of(derivation)) != nullptr) return false;
    island.add_work(class_work);
    return edits_.find(class_of(island.prior(), derivation)) == nullptr;
  }

  std::vector<WeightedMove> moves_ = tree_moves();
  std::vector<double> weights_;
  std::vector<Parent> parents_;  ///< a heap, rebuilt in each round
  std::vector<RuleId> stored_;   ///< their derivations, end to end
  Derivation scratch_;
  double lead_ = -infinity;
  Memo<bool> functions_;       ///< of this round's parents; equal evidence stands for one function
  Memo<std::uint32_t> edits_;  ///< of each parent by its hash, and 0 for each class that was scored
};

}  // namespace sympost::detail
