#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <sympost/core/random.hpp>
#include <sympost/grammar/derivation.hpp>
#include <utility>
#include <vector>

namespace sympost {

enum class GrowthMethod : std::uint8_t {
  grow,     ///< any rule that fits
  full,     ///< recursive rules wherever they fit
  pi_grow,  ///< recursive rules until one branch has reached the depth, then any
};

struct Growth {
  GrowthMethod method = GrowthMethod::grow;
  std::size_t depth = 10;  ///< at most; the root counts 1, and the terminals add a level
  std::size_t max_rules = 10'000;
};

/// Grows random derivation trees within a depth and a size. Open non-terminals are expanded in
/// random order (Fagan, Fenton and O'Neill, "Exploring position independent initialisation in
/// grammatical evolution", 2016), by a weighted choice among the rules that can still finish.
class TreeGrower {
 public:
  static constexpr std::size_t depth_limit = 1000;

  /// Depths beyond `max_depth` count as `max_depth`.
  TreeGrower(RuleSet rules, std::size_t max_depth)
      : rules_(std::move(rules)),
        max_depth_(max_depth),
        enabled_(rules_.nonterminal_count()),
        weights_(rules_.rules().size(), 1) {
    detail::require_rules(rules_);
    detail::require(max_depth <= depth_limit, "max_depth must be at most 1000");
    for (std::uint32_t symbol = 0; symbol < enabled_.size(); ++symbol) {
      for (const RuleId id : rules_.alternatives(symbol)) {
        if (rules_.rule(id).enabled()) enabled_[symbol].push_back(id);
      }
    }
    tabulate_sizes();
    tabulate_heights();
  }

  [[nodiscard]] const RuleSet& rules() const { return rules_; }

  /// Every rule's weight is 1 until it is set.
  void set_weight(RuleId id, double weight) {
    detail::require(id < weights_.size() && weight > 0,
                    "a weight needs a rule, and to be positive");
    weights_[id] = weight;
  }

  /// The enabled rules of a non-terminal.
  [[nodiscard]] std::span<const RuleId> alternatives(std::uint32_t nonterminal) const {
    return enabled_[nonterminal];
  }

  /// The fewest rules that finish a non-terminal within a depth, or `RuleSet::never`.
  [[nodiscard]] std::size_t min_rules(std::uint32_t nonterminal, std::size_t depth) const {
    return sizes_[std::min(depth, sizes_.size() - 1)][nonterminal];
  }

  /// Throws if no tree fits.
  [[nodiscard]] Derivation grow(std::uint32_t nonterminal, Growth growth, Random& random) const {
    growth.depth = std::min(growth.depth, max_depth_);
    growth.max_rules = std::min(growth.max_rules, RuleSet::never - 1);
    detail::require(
        nonterminal < enabled_.size() && min_rules(nonterminal, growth.depth) <= growth.max_rules,
        "no derivation tree fits the depth and the number of rules");
    std::size_t spare = growth.max_rules - min_rules(nonterminal, growth.depth);
    bool deepen = growth.method != GrowthMethod::grow;
    std::vector<Node> nodes{{nonterminal, growth.depth}};
    std::vector<RuleId> candidates;
    std::vector<double> odds;
    for (std::vector<std::size_t> open{0}; !open.empty();) {
      std::swap(random.pick(open), open.back());
      Node& node = nodes[open.back()];
      open.pop_back();
      const std::size_t depth = node.depth;
      spare += min_rules(node.symbol, depth);
      find_candidates(node, spare, deepen, candidates);
      odds.clear();
      for (const RuleId candidate : candidates) odds.push_back(weights_[candidate]);
      const RuleId id = node.rule = candidates[random.categorical(odds)];
      spare -= min_rules_with(id, depth);
      node.first_child = nodes.size();
      for (const std::uint32_t child : rules_.rule(id).children) {
        open.push_back(nodes.size());
        nodes.push_back({child, depth - 1});
        if (depth == 3 && growth.method == GrowthMethod::pi_grow) deepen = false;
      }
    }
    return pre_order(nodes);
  }

 private:
  struct Node {
    std::uint32_t symbol;
    std::size_t depth;  ///< that its subtree may have
    RuleId rule = 0;
    std::size_t first_child = 0;
  };

  [[nodiscard]] std::size_t min_rules_with(RuleId id, std::size_t depth) const {
    std::size_t sum = 1;
    for (const auto child : rules_.rule(id).children) sum += min_rules(child, depth - 1);
    return std::min(sum, RuleSet::never);
  }

  /// To deepen, prefers recursive rules, and failing those, any that can reach the depth.
  void find_candidates(const Node& node, std::size_t budget, bool deepen,
                       std::vector<RuleId>& candidates) const {
    int best = 0;
    candidates.clear();
    for (const RuleId id : enabled_[node.symbol]) {
      if (min_rules_with(id, node.depth) > budget) continue;
      const int merit =
          deepen ? int{heights_[id] == RuleSet::never} + int{heights_[id] >= node.depth} : 0;
      if (merit > best) candidates.clear();
      if (merit >= best) candidates.push_back(id);
      best = std::max(best, merit);
    }
  }

  [[nodiscard]] Derivation pre_order(const std::vector<Node>& nodes) const {
    Derivation result;
    result.reserve(nodes.size());
    for (std::vector<std::size_t> open{0}; !open.empty();) {
      const Node& node = nodes[open.back()];
      open.pop_back();
      result.push_back(node.rule);
      for (auto i = rules_.rule(node.rule).children.size(); i-- > 0;) {
        open.push_back(node.first_child + i);
      }
    }
    return result;
  }

  /// Stops early at the depth beyond which no tree gets smaller.
  void tabulate_sizes() {
    sizes_.assign(2, std::vector(enabled_.size(), RuleSet::never));
    for (std::size_t depth = 2; depth <= max_depth_; ++depth) {
      std::vector<std::size_t> sizes = sizes_.back();
      for (std::size_t symbol = 0; symbol < sizes.size(); ++symbol) {
        for (const RuleId id : enabled_[symbol]) {
          sizes[symbol] = std::min(sizes[symbol], min_rules_with(id, depth));
        }
      }
      if (sizes == sizes_.back()) return;
      sizes_.push_back(std::move(sizes));
    }
  }

  /// Works upwards from the leaves; what this never finishes leads to a cycle.
  void tabulate_heights() {
    std::vector<std::vector<RuleId>> users(enabled_.size());
    std::vector<std::size_t> open_children(rules_.rules().size());
    std::vector<std::size_t> open_rules(enabled_.size());
    std::vector<std::pair<RuleId, std::size_t>> finished;  // by rising height
    for (std::size_t symbol = 0; symbol < enabled_.size(); ++symbol) {
      open_rules[symbol] = enabled_[symbol].size();
      for (const RuleId id : enabled_[symbol]) {
        open_children[id] = rules_.rule(id).children.size();
        for (const auto child : rules_.rule(id).children) users[child].push_back(id);
        if (open_children[id] == 0) finished.emplace_back(id, 2);
      }
    }
    heights_.assign(rules_.rules().size(), RuleSet::never);
    for (std::size_t i = 0; i < finished.size(); ++i) {
      const auto [id, height] = finished[i];
      heights_[id] = height;
      if (--open_rules[rules_.rule(id).left] > 0) continue;
      for (const RuleId user : users[rules_.rule(id).left]) {
        if (--open_children[user] == 0) finished.emplace_back(user, height + 1);
      }
    }
  }

  RuleSet rules_;
  std::size_t max_depth_;
  std::vector<std::vector<RuleId>> enabled_;
  std::vector<double> weights_;                  ///< by rule
  std::vector<std::vector<std::size_t>> sizes_;  ///< by depth and non-terminal
  std::vector<std::size_t> heights_;  ///< each rule's greatest depth; `never` if it is recursive
};

}  // namespace sympost
