#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <sympost/core/random.hpp>
#include <sympost/search/climb/sites.hpp>
#include <utility>
#include <vector>

namespace sympost::detail::algebra {

/// What a sum lacks.
enum class Gap : std::uint8_t { none, terms, factor };

/// Removes all that depends on one of several columns: the terms that use it, or if all do, the
/// factors of one term, which alone stays. A series that only approximates a function of that
/// column can then give way to the function in one step.
inline Gap forget_column(Sum& sum, Random& random) {
  const Formula whole = to_formula(sum);
  std::vector<std::size_t> uses;
  for (const Node& node : whole.code()) {
    if (node.op == Op::variable) uses.push_back(node.index);
  }
  if (uses.empty() || std::ranges::min(uses) == std::ranges::max(uses)) return Gap::none;
  const std::size_t column = random.pick(uses);
  const auto depends = [&](const Term& term) { return to_formula({term}).uses(column); };
  if (!std::ranges::all_of(sum, depends)) {
    std::erase_if(sum, depends);
    return Gap::terms;
  }
  sum = sum_of(take(sum, random.below(sum.size())));
  std::erase_if(sum[0].factors, [&](const Factor& factor) { return depends(term_of(factor)); });
  return Gap::factor;
}

}  // namespace sympost::detail::algebra
