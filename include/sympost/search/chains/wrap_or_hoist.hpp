#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <sympost/search/chains/subtrees.hpp>
#include <sympost/search/move.hpp>
#include <vector>

namespace sympost {

/// Wraps a node in rules that lead back to its non-terminal, as from `u` to `u + v` or `sin(u)`, or
/// does the reverse: hoists a descendant of the same non-terminal into the node's place.
///
/// The wrapping is a random walk down the grammar, from the non-terminal until it first meets it
/// again. A step takes a rule and one of its children, in proportion to the rule's probability
/// times the child's chance of leading back. The other children are drawn from the prior.
class WrapOrHoist {
 public:
  static std::string name() { return "wrap or hoist"; }

  void prepare(const Problem& /*problem*/, const Preparation& /*run*/) { walks_.clear(); }

  std::optional<Proposal> propose(const Prior& prior, const Derivation& state, Random& random) {
    tree_.assign(prior.rules(), state);
    const std::size_t node = random.below(state.size());
    return random.chance(0.5) ? wrap(prior, state, node, random) : hoist(prior, node, random);
  }

 private:
  /// The weights of the walks that end at one non-terminal, by non-terminal.
  struct Walk {
    std::vector<double> reach;  ///< roughly the chance of deriving it; 1 for itself
    std::vector<double> total;  ///< of the weights of the steps
  };

  static double weight_of_steps(const RuleSet& rules, std::uint32_t from, const Walk& walk) {
    double total = 0;
    for (const RuleId id : rules.alternatives(from)) {
      const Rule& rule = rules.rule(id);
      for (const std::uint32_t child : rule.children) total += rule.probability * walk.reach[child];
    }
    return total;
  }

  const Walk& walk_to(const Prior& prior, std::uint32_t target) {
    const RuleSet& rules = prior.rules();
    const std::size_t symbols = rules.nonterminal_count();
    walks_.resize(symbols);
    Walk& walk = walks_[target];
    if (!walk.reach.empty()) return walk;
    walk.reach.resize(symbols);
    walk.reach[target] = 1;
    // Any weights give a valid move, so these need not converge.
    for (std::size_t length = 0; length < std::min<std::size_t>(prior.max_rules(), 32); ++length) {
      for (std::uint32_t from = 0; from < symbols; ++from) {
        if (from != target) walk.reach[from] = std::min(1.0, weight_of_steps(rules, from, walk));
      }
    }
    for (std::uint32_t from = 0; from < symbols; ++from) {
      walk.total.push_back(weight_of_steps(rules, from, walk));
    }
    return walk;
  }

  /// A rule, and the place among its children where the walk goes on.
  static std::pair<RuleId, std::size_t> draw_step(const RuleSet& rules, std::uint32_t from,
                                                  const Walk& walk, Random& random) {
    double left = walk.total[from] * random.uniform();
    std::pair<RuleId, std::size_t> step;
    for (const RuleId id : rules.alternatives(from)) {
      const Rule& rule = rules.rule(id);
      for (std::size_t place = 0; place < rule.children.size(); ++place) {
        const double weight = rule.probability * walk.reach[rule.children[place]];
        if (weight > 0) step = {id, place};
        left -= weight;
        if (left < 0) return step;
      }
    }
    return step;
  }

  std::optional<Proposal> wrap(const Prior& prior, const Derivation& state, std::size_t node,
                               Random& random) {
    const std::uint32_t target = tree_.symbol(node);
    const Walk& walk = walk_to(prior, target);
    if (walk.total[target] == 0) return std::nullopt;
    const std::size_t spare = prior.max_rules() - prior.size(state);
    Derivation wrapped;
    std::size_t hole = 0;
    std::uint32_t symbol = target;
    do {
      const auto [id, place] = draw_step(prior.rules(), symbol, walk, random);
      const auto& children = prior.rules().rule(id).children;
      Derivation layer{id};
      std::size_t before = 0;
      for (std::size_t i = 0; i < children.size(); ++i) {
        if (i == place) {
          before = layer.size();
        } else if (detail::grow_subtree(prior, children[i], spare, random, layer) == -infinity) {
          return std::nullopt;
        }
      }
      wrapped.insert(wrapped.begin() + static_cast<std::ptrdiff_t>(hole), layer.begin(),
                     layer.end());
      if (prior.size(wrapped) > spare) return std::nullopt;
      hole += before;
      symbol = children[place];
    } while (symbol != target);

    const detail::Subtree kept = tree_.subtree(node);
    wrapped.insert(wrapped.begin() + static_cast<std::ptrdiff_t>(hole), kept.begin(), kept.end());
    Proposal proposal{tree_.replaced(node, wrapped)};
    tree_.assign(prior.rules(), proposal.derivation);
    tree_.successors(node, successors_);
    proposal.log_ratio = log_hoist_over_wrap(prior, node, node + hole, state);
    return proposal;
  }

  std::optional<Proposal> hoist(const Prior& prior, std::size_t node, Random& random) {
    tree_.successors(node, successors_);
    if (successors_.empty()) return std::nullopt;
    const std::size_t successor = random.pick(successors_);
    Proposal proposal{tree_.replaced(node, tree_.subtree(successor))};
    proposal.log_ratio = -log_hoist_over_wrap(prior, node, successor, proposal.derivation);
    if (!std::isfinite(proposal.log_ratio)) return std::nullopt;
    return proposal;
  }

  /// The log of the chance that `tree_` hoists `successor` to `node` and so becomes `small`, over
  /// the chance of the wrapping that undoes it.
  double log_hoist_over_wrap(const Prior& prior, std::size_t node, std::size_t successor,
                             const Derivation& small) {
    const Walk& walk = walk_to(prior, tree_.symbol(node));
    const std::size_t spare = prior.max_rules() - prior.size(small);
    double log_wrap = 0;
    for (std::size_t at = node; at != successor;) {
      const std::size_t parent = at;
      for (std::size_t child = parent + 1; child < tree_.end(parent); child = tree_.end(child)) {
        if (child <= successor && successor < tree_.end(child)) {
          at = child;
        } else {
          log_wrap += detail::log_chance_of_subtree(prior, tree_.subtree(child), spare);
        }
      }
      log_wrap += std::log(tree_.rule(parent).probability * walk.reach[tree_.symbol(at)] /
                           walk.total[tree_.symbol(parent)]);
    }
    return detail::log_count_ratio(small.size(), tree_.size() * successors_.size()) - log_wrap;
  }

  detail::IndexedDerivation tree_;
  std::vector<std::size_t> successors_;
  std::vector<Walk> walks_;  ///< by the non-terminal at which they end, made when first needed
};

}  // namespace sympost
