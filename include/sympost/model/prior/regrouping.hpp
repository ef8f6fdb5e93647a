#pragma once

#include <algorithm>
#include <cstddef>
#include <sympost/grammar/derivation.hpp>

namespace sympost::detail {

/// Calls `visit(derivation)` for each rotation of the tree that keeps the text, as between
/// `[a + b] * c` and `a + [b * c]` under `E -> E '+' E | E '*' E`. Only an ambiguous grammar has
/// any.
template <class Visit>
void for_each_regrouping(const RuleSet& rules, const Derivation& derivation, const Visit& visit) {
  const auto recurs = [&](std::size_t node, bool at_end) {
    const Rule& rule = rules.rule(derivation[node]);
    return rule.right.size() > 1 &&
           (at_end ? rule.right.back() : rule.right.front()) == Symbol{false, rule.left};
  };
  const auto rotated = [&](std::size_t first, std::size_t middle, std::size_t last) {
    Derivation result = derivation;
    std::rotate(result.data() + first, result.data() + middle, result.data() + last);
    return result;
  };
  for (std::size_t node = 0; node < derivation.size(); ++node) {
    if (!recurs(node, true)) continue;
    std::size_t last_child = node + 1;
    for (auto left = rules.rule(derivation[node]).children.size(); left > 1; --left) {
      last_child = subtree_end(rules, derivation, last_child);
    }
    // A rule that begins with its own non-terminal moves from above this node to below, or back.
    if (node > 0 && recurs(node - 1, false)) visit(rotated(node - 1, node, last_child));
    if (recurs(last_child, false)) visit(rotated(node, last_child, last_child + 1));
  }
}

}  // namespace sympost::detail
