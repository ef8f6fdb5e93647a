#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <sympost/core/suggest.hpp>
#include <sympost/formula/vocabulary.hpp>
#include <vector>

namespace sympost::detail {

/// What `without_unit` leaves off, without its brackets.
inline std::string_view unit_in(std::string_view heading, const OperatorTable& operators) {
  std::string_view unit = heading.substr(without_unit(heading, operators).size());
  unit.remove_prefix(std::min(unit.size(), unit.find_first_not_of(' ')));
  if (unit.empty()) return unit;
  unit = unit.substr(1, unit.size() - (unit[0] == ',' ? 1 : 2));
  unit.remove_prefix(std::min(unit.size(), unit.find_first_not_of(' ')));
  return unit.substr(0, unit.find_last_not_of(' ') + 1);
}

/// The place of the heading that is `name`, or is the only one that is so without its unit or the
/// sign of "% fat", or has it for its alias.
inline std::optional<std::size_t> find_heading(std::string_view name,
                                               const std::vector<std::string>& headings) {
  if (const auto whole = std::ranges::find(headings, name); whole != headings.end())
    return whole - headings.begin();
  const OperatorTable operators;
  const auto bare = [&](std::string_view heading) {
    if (heading.starts_with("% ") || heading.starts_with("# ")) heading.remove_prefix(2);
    return without_unit(heading, operators);
  };
  if (std::ranges::count(headings, name, bare) == 1)
    return std::ranges::find(headings, name, bare) - headings.begin();
  if (headings.empty() || headings.size() > Vocabulary::max_columns) return std::nullopt;
  return Vocabulary(headings).find_variable(name);
}

}  // namespace sympost::detail
