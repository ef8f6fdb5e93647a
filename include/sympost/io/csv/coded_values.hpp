#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <string>
#include <sympost/core/math.hpp>
#include <sympost/core/number_text.hpp>
#include <sympost/io/csv/contents.hpp>
#include <sympost/io/csv/dates.hpp>
#include <vector>

// Numbers that stand for something else: a missing value, or a date.
namespace sympost::detail {

inline constexpr std::array fill_values{-999.0,  -999.25, -999.9,   -999.99,
                                        -9999.0, -9999.9, -99999.0, -999999.0};

/// A logger's code for "no value" becomes a missing one, where it lies far from all that was
/// measured, or is all that is negative.
inline void empty_fill_values(TableColumn& column, std::vector<std::string>& notes) {
  constexpr double far = 3;  // in ranges of the other values
  const auto is_code = [](double value) { return std::ranges::count(fill_values, value) > 0; };
  if (std::ranges::none_of(column.values, is_code)) return;
  double low = infinity;
  double high = -infinity;
  for (const double value : column.values) {
    if (std::isnan(value) || is_code(value)) continue;
    low = std::min(low, value);
    high = std::max(high, value);
  }
  if (low > high) return;
  for (const double code : fill_values) {
    const bool apart = low >= 0 || low - code > far * (high - low);
    if (!apart || std::ranges::count(column.values, code) == 0) continue;
    std::ranges::replace(column.values, code, not_a_number);
    notes.push_back("In column " + in_quotes(column.name) + ", " + number_text(code) +
                    " is taken for a missing value.");
  }
}

/// Turns numbers such as 20240131 into dates if `packed` says so. Without it, a column that looks
/// like them becomes faulty.
inline void settle_packed_dates(TableColumn& column, std::optional<bool> packed,
                                const Place& place) {
  constexpr std::ptrdiff_t beyond_chance = 3;
  const auto dates =
      std::ranges::count_if(column.values, [](double v) { return packed_date(v).has_value(); });
  const auto gaps = std::ranges::count_if(column.values, [](double v) { return std::isnan(v); });
  if (packed == false || dates == 0 || dates + gaps < std::ssize(column.values)) return;
  if (packed) {
    for (double& value : column.values) value = packed_date(value).value_or(not_a_number);
    column.kind = TableColumn::Kind::dates;
  } else if (dates >= beyond_chance || ascii_lower(column.name).find("dat") != std::string::npos) {
    column.kind = TableColumn::Kind::faulty;
    column.problem = place.text() + ": the numbers in column " + in_quotes(column.name) +
                     " could be dates written as YYYYMMDD; say so with --packed-dates yes, or "
                     "keep them as numbers with --packed-dates no";
  }
}

}  // namespace sympost::detail
