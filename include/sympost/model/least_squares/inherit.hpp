#pragma once

#include <algorithm>
#include <cstdint>
#include <sympost/formula/formula.hpp>
#include <vector>

namespace sympost {
namespace detail {

/// For each constant, a hash of its role: its name, or else what it is combined with, how, and
/// inside which function.
inline std::vector<std::uint64_t> constant_roles(const Formula& formula) {
  const auto code = formula.code();
  std::vector<std::uint32_t> starts;
  find_subtree_starts(code, starts);
  std::vector<std::uint64_t> roles(formula.constant_count());
  for (std::size_t i = 0; i < code.size(); ++i) {
    if (code[i].op != Op::constant) continue;
    std::uint64_t role = code[i].name;
    bool in_product = true;
    std::size_t child = i;
    for (std::size_t above = i + 1; above < code.size() && code[i].name == 0; ++above) {
      if (starts[above] > i) continue;
      const Op op = code[above].op;
      const bool product = op == Op::multiply || op == Op::divide;
      if (arity(op) == 2 && (child == i || (in_product && product))) {
        const std::size_t other = child + 1 == above ? starts[child] - 1 : above - 1;
        for (std::size_t n = starts[other]; n <= other; ++n) {
          const std::size_t column = code[n].op == Op::variable ? code[n].index : 0;
          role = hash_combine(role, static_cast<std::uint64_t>(code[n].op) + (column << 8U));
        }
        role = hash_combine(role, static_cast<std::uint64_t>(op));
      } else if (op != Op::add && op != Op::subtract) {
        role = hash_combine(role, static_cast<std::uint64_t>(op));
        break;
      }
      in_product = in_product && product;
      child = above;
    }
    roles[code[i].index] = role;
  }
  return roles;
}

}  // namespace detail

/// A warm start: gives each of the child's constants the value that plays the same role in the
/// parent.
inline void inherit_constants(const Formula& parent, Formula& child) {
  auto roles = detail::constant_roles(parent);
  const auto wanted = detail::constant_roles(child);
  const auto values = parent.constants();
  auto result = child.constants();
  for (std::size_t slot = 0; slot < wanted.size(); ++slot) {
    const auto found = std::ranges::find(roles, wanted[slot]);
    if (found == roles.end()) continue;
    result[slot] = values[found - roles.begin()];
    *found = 0;
  }
  child.set_constants(result);
}

}  // namespace sympost
