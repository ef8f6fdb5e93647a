#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <sympost/formula/formula.hpp>
#include <vector>

namespace sympost::detail {

/// Marks the nodes at whose zeros the formula divides by zero. Within a denominator, as in 1/(1 +
/// k/x), dividing by a bare column gives no pole, and is not marked.
inline void mark_denominators(std::span<const Node> code, std::span<const std::uint32_t> starts,
                              std::vector<char>& divides) {
  divides.assign(code.size(), 0);
  std::size_t inside_from = code.size();  // where the outermost denominator at hand begins
  for (std::size_t i = code.size(); i-- > 0;) {
    const Op op = code[i].op;
    if (op == Op::multiply || op == Op::divide || op == Op::power) {
      const bool reciprocal =
          op == Op::power && (code[i - 1].value < 0 || code[i - 1].op == Op::negate);
      divides[starts[i - 1] - 1] = static_cast<char>(divides[i] != char{reciprocal});
      divides[i - 1] = static_cast<char>(op != Op::power && divides[i] != char{op == Op::divide});
      divides[i] = 0;
    } else if (op == Op::abs || op == Op::sqrt || op == Op::negate) {
      divides[i - 1] = divides[i];
      divides[i] = 0;
    } else if (divides[i] != 0) {
      if (op == Op::variable && i >= inside_from) divides[i] = 0;
      inside_from = std::min<std::size_t>(inside_from, starts[i]);
    }
  }
}

}  // namespace sympost::detail
