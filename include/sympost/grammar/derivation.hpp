#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <sympost/grammar/rule_set.hpp>
#include <vector>

namespace sympost {

/// The rules of a leftmost derivation, which is its tree in pre-order: a subtree is a slice.
using Derivation = std::vector<RuleId>;

/// One past the last rule of the subtree that starts at `begin`, in a valid derivation.
inline std::size_t subtree_end(const RuleSet& rules, std::span<const RuleId> derivation,
                               std::size_t begin) {
  std::size_t end = begin;
  for (std::size_t open = 1; open > 0 && end < derivation.size(); ++end) {
    open = open - 1 + rules.rule(derivation[end]).children.size();
  }
  return end;
}

/// Whether any numbers at all are a complete derivation of the start symbol. A disabled rule does
/// not make a derivation invalid, only its probability zero.
inline bool derives(const RuleSet& rules, std::span<const RuleId> derivation) {
  std::vector<std::uint32_t> open;
  open.reserve(derivation.size() + 1);
  open.push_back(RuleSet::start());
  for (const RuleId id : derivation) {
    if (open.empty() || open.size() > derivation.size() || id >= rules.rules().size()) return false;
    const Rule& rule = rules.rule(id);
    if (rule.left != open.back()) return false;
    open.pop_back();
    open.insert(open.end(), rule.children.rbegin(), rule.children.rend());
  }
  return open.empty();
}

/// Calls `visit(index)` for each terminal that a complete derivation or subtree yields, in order.
template <class Visit>
void for_each_terminal(const RuleSet& rules, std::span<const RuleId> derivation, Visit visit) {
  const auto rule_at = [&](std::size_t position) -> const Rule& {
    detail::require(position < derivation.size(), "the derivation is incomplete");
    detail::require(derivation[position] < rules.rules().size(),
                    "the derivation has a rule that the grammar lacks");
    return rules.rule(derivation[position]);
  };
  std::vector<std::span<const Symbol>> suspended;
  suspended.reserve(derivation.size());
  std::span<const Symbol> rest = rule_at(0).right;
  std::size_t position = 1;
  while (!rest.empty() || !suspended.empty()) {
    if (rest.empty()) {
      rest = suspended.back();
      suspended.pop_back();
    }
    const Symbol symbol = rest.front();
    rest = rest.subspan(1);
    if (symbol.terminal) {
      visit(symbol.index);
      continue;
    }
    const Rule& rule = rule_at(position++);
    detail::require(rule.left == symbol.index, "the derivation applies a rule to the wrong symbol");
    if (!rest.empty()) suspended.push_back(rest);
    rest = rule.right;
  }
  detail::require(position == derivation.size(), "the derivation has rules left over");
}

}  // namespace sympost
