#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <sympost/core/math.hpp>
#include <sympost/io/csv/cell.hpp>
#include <vector>

// Rows such as "Total" or "SD", which a spreadsheet puts below its measurements.
namespace sympost::detail {

enum class SummaryLabel : std::uint8_t {
  none,
  possible,  ///< it could also name a sample, as N and Se name elements
  certain,
};

/// By the first field that is not empty.
inline SummaryLabel summary_label(std::span<const std::string_view> fields) {
  static constexpr auto certain = std::to_array<std::string_view>(
      {"total", "totals", "grand total", "subtotal", "sum", "mean", "average", "avg", "median",
       "stdev", "stddev", "std dev", "std. dev", "standard deviation", "standard error", "variance",
       "summe", "gesamt", "mittelwert"});
  static constexpr auto possible =
      std::to_array<std::string_view>({"n", "count", "sd", "s.d", "std", "se", "sem", "cv", "rsd",
                                       "min", "max", "minimum", "maximum"});
  const auto first = std::ranges::find_if(fields, [](auto f) { return !cell_content(f).empty(); });
  if (first == fields.end() || cell_content(*first).front() < 'A') return SummaryLabel::none;
  std::string text = ascii_lower(cell_content(*first));
  const bool announced = text.ends_with(':');
  text.erase(text.find_last_not_of(":. ") + 1);
  if (std::ranges::count(certain, text) > 0) return SummaryLabel::certain;
  if (std::ranges::count(possible, text) == 0) return SummaryLabel::none;
  return announced ? SummaryLabel::certain : SummaryLabel::possible;
}

/// Whether a number is the count, the spread or an extreme of a column's values.
inline bool is_statistic_of(double number, std::vector<double> values) {
  constexpr double rounding = 0.01;
  std::erase_if(values, [](double value) { return std::isnan(value); });
  if (values.size() < 2) return false;
  const auto count = static_cast<double>(values.size());
  double mean = 0;
  double squares = 0;
  for (const double value : values) mean += value / count;
  for (const double value : values) squares += (value - mean) * (value - mean);
  const double sd = std::sqrt(squares / (count - 1));
  const auto [low, high] = std::ranges::minmax(values);
  const auto near = [&](double statistic) {
    return std::abs(number - statistic) < rounding * statistic;
  };
  return number == count || number == low || number == high ||
         std::ranges::any_of(std::array{sd, sd / std::sqrt(count), std::sqrt(squares / count)},
                             near);
}

}  // namespace sympost::detail
