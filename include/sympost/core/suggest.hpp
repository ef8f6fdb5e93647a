#pragma once

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <span>
#include <string>
#include <string_view>
#include <sympost/core/error.hpp>
#include <vector>

namespace sympost {
namespace detail {

/// The text with its ASCII letters in lower case, whatever the locale.
inline std::string ascii_lower(std::string_view text) {
  std::string result(text);
  for (char& c : result) {
    if (c >= 'A' && c <= 'Z') c = static_cast<char>(c - 'A' + 'a');
  }
  return result;
}

/// The fewest insertions, deletions, substitutions and swaps of neighbours that turn a into b.
inline std::size_t typing_distance(std::string_view a, std::string_view b) {
  std::vector<std::size_t> older(b.size() + 1);
  std::vector<std::size_t> old(b.size() + 1);
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), std::size_t{0});
  for (std::size_t i = 1; i <= a.size(); ++i) {
    older.swap(old);
    old.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({old[j] + 1, row[j - 1] + 1, old[j - 1] + (a[i - 1] == b[j - 1] ? 0 : 1)});
      if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1]) {
        row[j] = std::min(row[j], older[j - 2] + 1);
      }
    }
  }
  return row.back();
}

}  // namespace detail

/// "; did you mean 'name'?" for the name that `word` is most likely a slip for, or "" if none is
/// near. Case is free, and so is nearly a unit after the name, as in "T (K)".
inline std::string did_you_mean(std::string_view word, std::span<const std::string> names) {
  constexpr std::size_t longest = 64;
  constexpr std::size_t letters_per_slip = 3;
  const std::string typed = detail::ascii_lower(word.substr(0, longest));
  std::size_t nearest = ((typed.size() + 1) / letters_per_slip) + 1;
  std::string result;
  for (const auto& name : names) {
    const std::string known = detail::ascii_lower(std::string_view(name).substr(0, longest));
    const bool has_unit = known.find_first_of(" ([_") == typed.size() && known.starts_with(typed);
    const std::size_t distance = detail::typing_distance(typed, known);
    if (distance < nearest || (has_unit && result.empty())) {
      nearest = has_unit ? 1 : distance;
      result = "; did you mean " + detail::in_quotes(name) + "?";
    }
  }
  return result;
}

}  // namespace sympost
