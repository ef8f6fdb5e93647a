#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <sympost/core/compiled.hpp>
#include <sympost/search/chains/subtrees.hpp>
#include <sympost/search/chains/wrap_or_hoist.hpp>
#include <sympost/search/move.hpp>
#include <vector>

// Exact moves on the derivation trees of any grammar. Each starts at a node drawn uniformly, so a
// move that changes the number of nodes from n to n′ has n/n′ in its ratio.
namespace sympost {

/// Draws a subtree, or a lone column, afresh from the prior (Goodman, Tenenbaum, Feldman and
/// Griffiths, 2008). Through the root it reaches every derivation in one step.
class Regrow {
 public:
  static std::string name() { return "regrow"; }

  std::optional<Proposal> propose(const Prior& prior, const Derivation& state, Random& random) {
    tree_.assign(prior.rules(), state);
    const std::size_t node = random.below(state.size());
    const Derivation grown = prior.sample(tree_.symbol(node), tree_.room(prior, node), random);
    Proposal proposal{tree_.replaced(node, grown)};
    proposal.log_ratio = detail::log_count_ratio(state.size(), proposal.derivation.size()) +
                         prior.rules().log_probability(tree_.subtree(node)) -
                         prior.rules().log_probability(grown);
    return proposal;
  }

 private:
  detail::IndexedDerivation tree_;
};

/// Gives a node another rule and keeps its children, as from `sin(u)` to `exp(u)`. The k-th child
/// of a non-terminal stays the k-th of it. Where the rules share only some children, as from `u` to
/// `u**n`, the others are dropped or drawn from the prior.
class SwapRule {
 public:
  static std::string name() { return "swap rule"; }

  std::optional<Proposal> propose(const Prior& prior, const Derivation& state, Random& random) {
    const RuleSet& rules = prior.rules();
    tree_.assign(rules, state);
    const std::size_t node = random.below(state.size());
    const double forth_total = weigh_alternatives(rules, state[node]);
    if (forth_total == 0) return std::nullopt;
    const RuleId chosen = rules.alternatives(tree_.symbol(node))[random.categorical(weights_)];
    const Rule& rule = rules.rule(chosen);
    double log_ratio = std::log(weight_of(tree_.rule(node)) / weight_of(rule) * forth_total /
                                weigh_alternatives(rules, chosen));

    children_.clear();
    for (std::size_t child = node + 1; child < tree_.end(node); child = tree_.end(child)) {
      children_.push_back(child);
    }
    const std::size_t room = tree_.room(prior, node);
    Derivation swapped{chosen};
    for (const std::uint32_t symbol : rule.children) {
      const auto kept = std::ranges::find(children_, symbol,
                                          [&](std::size_t child) { return tree_.symbol(child); });
      if (kept == children_.end()) {
        log_ratio -= detail::grow_subtree(prior, symbol, room, random, swapped);
        continue;
      }
      std::ranges::copy(tree_.subtree(*kept), std::back_inserter(swapped));
      children_.erase(kept);
    }
    if (!std::isfinite(log_ratio) || prior.size(swapped) > room) return std::nullopt;
    for (const std::size_t dropped : children_) {
      log_ratio += detail::log_chance_of_subtree(prior, tree_.subtree(dropped), room);
    }
    Proposal proposal{tree_.replaced(node, swapped)};
    proposal.log_ratio =
        log_ratio + detail::log_count_ratio(state.size(), proposal.derivation.size());
    return proposal;
  }

 private:
  /// Between the prior and a uniform choice, so that rare rules are tried too.
  static double weight_of(const Rule& rule) { return std::sqrt(rule.probability); }

  /// Weighs the other rules that share a child with this one, or like it have none.
  double weigh_alternatives(const RuleSet& rules, RuleId from) {
    const auto& own = rules.rule(from).children;
    double total = 0;
    weights_.clear();
    for (const RuleId id : rules.alternatives(rules.rule(from).left)) {
      const auto& other = rules.rule(id).children;
      const bool akin = own == other || std::ranges::find_first_of(own, other) != own.end();
      total += weights_.emplace_back(id != from && akin ? weight_of(rules.rule(id)) : 0);
    }
    return total;
  }

  detail::IndexedDerivation tree_;
  std::vector<double> weights_;
  std::vector<std::size_t> children_;
};

/// Replaces a subtree by a copy of one from elsewhere in the tree. A copy alone could seldom be
/// undone, so the proposal is a mixture with regrowth, and the ratio is that of the mixture.
class CopySubtree {
 public:
  static std::string name() { return "copy subtree"; }

  std::optional<Proposal> propose(const Prior& prior, const Derivation& state, Random& random) {
    tree_.assign(prior.rules(), state);
    const std::size_t node = random.below(state.size());
    tree_.peers(node, peers_);
    if (peers_.empty()) return std::nullopt;
    const std::size_t room = tree_.room(prior, node);
    const Derivation fresh =
        random.chance(regrowth)
            ? prior.sample(tree_.symbol(node), room, random)
            : detail::IndexedDerivation::joined({tree_.subtree(random.pick(peers_))});
    if (prior.size(fresh) > room) return std::nullopt;
    Proposal proposal{tree_.replaced(node, fresh)};
    proposal.log_ratio = detail::log_count_ratio(state.size(), proposal.derivation.size()) +
                         log_chance(prior, tree_.subtree(node), room) -
                         log_chance(prior, fresh, room);
    return proposal;
  }

 private:
  static constexpr double regrowth = 0.25;

  /// The peers lie outside the node, so they are the same on the way back.
  [[nodiscard]] double log_chance(const Prior& prior, detail::Subtree subtree,
                                  std::size_t room) const {
    const std::size_t copies = std::ranges::count_if(
        peers_, [&](std::size_t peer) { return std::ranges::equal(tree_.subtree(peer), subtree); });
    return log_add(std::log(regrowth) + detail::log_chance_of_subtree(prior, subtree, room),
                   std::log(1 - regrowth) + detail::log_count_ratio(copies, peers_.size()));
  }

  detail::IndexedDerivation tree_;
  std::vector<std::size_t> peers_;
};

/// Exchanges two subtrees of one non-terminal, as from `x/sin(y)` to `sin(y)/x`.
class SwapSubtrees {
 public:
  static std::string name() { return "swap subtrees"; }

  std::optional<Proposal> propose(const Prior& prior, const Derivation& state, Random& random) {
    tree_.assign(prior.rules(), state);
    const std::size_t node = random.below(state.size());
    tree_.peers(node, peers_);
    if (peers_.empty()) return std::nullopt;
    const auto [first, second] = std::minmax({node, random.pick(peers_)});
    Proposal proposal{detail::IndexedDerivation::joined(
        {tree_.slice(0, first), tree_.subtree(second), tree_.slice(tree_.end(first), second),
         tree_.subtree(first), tree_.slice(tree_.end(second), state.size())})};
    const double forth = weight_of_pair(first, second);
    const std::size_t moved = tree_.end(second) - tree_.subtree(first).size();
    tree_.assign(prior.rules(), proposal.derivation);
    proposal.log_ratio = std::log(weight_of_pair(first, moved) / forth);
    return proposal;
  }

 private:
  /// Either of the two may have been drawn first.
  double weight_of_pair(std::size_t first, std::size_t second) {
    double weight = 0;
    for (const std::size_t node : {first, second}) {
      tree_.peers(node, peers_);
      weight += 1 / static_cast<double>(peers_.size());
    }
    return weight;
  }

  detail::IndexedDerivation tree_;
  std::vector<std::size_t> peers_;
};

/// The standard mix. Append your own to it. Its weights are round numbers, and any would be exact.
SYMPOST_API std::vector<WeightedMove> tree_moves();

#if !defined(SYMPOST_COMPILED) || defined(SYMPOST_UNIT_SEARCH)

SYMPOST_API std::vector<WeightedMove> tree_moves() {
  return {{Regrow(), 0.3},
          {WrapOrHoist(), 0.3},
          {SwapRule(), 0.25},
          {CopySubtree(), 0.08},
          {SwapSubtrees(), 0.07}};
}

#endif

}  // namespace sympost
