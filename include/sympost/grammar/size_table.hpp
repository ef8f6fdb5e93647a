#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <span>
#include <string>
#include <sympost/grammar/rule_set.hpp>
#include <utility>
#include <vector>

namespace sympost::detail {

/// A grammar's enabled rules without their terminals, with each list of children folded into pairs.
/// The nodes are the non-terminals, then the empty list, then the pairs (first child, rest).
class TreeShapes {
 public:
  struct Choice {
    RuleId rule;
    std::uint32_t children;  ///< a node
    double log_probability;
  };
  struct Pair {
    std::uint32_t first;
    std::uint32_t rest;
  };

  TreeShapes(const RuleSet& rules, std::size_t max_rules)
      : max_rules_(max_rules), empty_(static_cast<std::uint32_t>(rules.nonterminal_count())) {
    require_room_to_finish(rules, max_rules);
    std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint32_t> known;
    const auto prepend = [&](std::uint32_t first, std::uint32_t rest) {
      if (rest == empty_) return first;
      const auto [entry, is_new] = known.emplace(std::pair(first, rest), node_count());
      if (is_new) pairs_.push_back({first, rest});
      return entry->second;
    };
    for (std::uint32_t symbol = 0; symbol < empty_; ++symbol) {
      for (const RuleId id : rules.alternatives(symbol)) {
        if (rules.min_rules_with(id) == RuleSet::never || rules.min_rules_with(id) > max_rules) {
          continue;
        }
        const Rule& rule = rules.rule(id);
        std::uint32_t list = empty_;
        for (auto i = rule.children.size(); i-- > 0;) list = prepend(rule.children[i], list);
        choices_.push_back({id, list, rule.log_probability});
      }
      offsets_.push_back(choices_.size());
    }
    constexpr double max_cells = 3e7;     // bounds the memory
    constexpr double max_products = 1e9;  // and the time
    const auto cap = static_cast<double>(max_rules);
    const auto cells = static_cast<double>(node_count() + choices_.size()) * cap;
    if (cells > max_cells || static_cast<double>(pairs_.size()) * cap * cap > max_products) {
      throw InputError({rules.source()}, "max_rules of " + std::to_string(max_rules) +
                                             " is too large for a grammar of this size");
    }
  }

  [[nodiscard]] std::size_t max_rules() const { return max_rules_; }
  [[nodiscard]] std::uint32_t empty() const { return empty_; }
  [[nodiscard]] std::uint32_t node_count() const {
    return empty_ + 1 + static_cast<std::uint32_t>(pairs_.size());
  }
  [[nodiscard]] Pair pair(std::uint32_t node) const { return pairs_[node - empty_ - 1]; }
  [[nodiscard]] std::span<const Choice> choices(std::uint32_t symbol) const {
    return std::span(choices_).subspan(offsets_[symbol], offsets_[symbol + 1] - offsets_[symbol]);
  }

  /// A non-terminal's first choice among those of all non-terminals; for `empty()`, their number.
  [[nodiscard]] std::size_t choice_offset(std::uint32_t symbol) const { return offsets_[symbol]; }

 private:
  std::size_t max_rules_;
  std::uint32_t empty_;
  std::vector<Choice> choices_;
  std::vector<std::size_t> offsets_{0};
  std::vector<Pair> pairs_;
};

/// The total weight of each node's derivations of exactly n rules, in the arithmetic of `Weights`:
///
///     W(A, n) = Σ_rules w(rule) · W(children, n − 1),   W((B, rest), n) = Σ_m W(B, m) · W(rest, n
///     − m).
template <class Weights>
class SizeTable {
 public:
  using Value = typename Weights::Value;

  explicit SizeTable(const TreeShapes& shapes)
      : stride_(shapes.max_rules() + 1), cells_(shapes.node_count() * stride_, Weights::zero) {
    cells_[shapes.empty() * stride_] = Weights::one;
    std::vector<Value> terms;
    const auto store = [&](std::uint32_t node, std::size_t size) {
      cells_[(node * stride_) + size] = Weights::sum(terms);
      terms.clear();
    };
    const auto add = [&](Value a, Value b) {
      if (a != Weights::zero && b != Weights::zero) terms.push_back(Weights::product(a, b));
    };
    for (std::size_t size = 1; size < stride_; ++size) {
      for (std::uint32_t node = 0; node < shapes.empty(); ++node) {
        for (const auto& choice : shapes.choices(node)) {
          add(Weights::of_rule(choice.log_probability), at(choice.children, size - 1));
        }
        store(node, size);
      }
      for (std::uint32_t node = shapes.empty() + 1; node < shapes.node_count(); ++node) {
        const auto [first, rest] = shapes.pair(node);
        for (std::size_t m = 1; m < size; ++m) add(at(first, m), at(rest, size - m));
        store(node, size);
      }
    }
  }

  [[nodiscard]] Value at(std::uint32_t node, std::size_t size) const {
    return cells_[(node * stride_) + size];
  }

 private:
  std::size_t stride_;
  std::vector<Value> cells_;
};

}  // namespace sympost::detail
