#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <numeric>
#include <span>
#include <string>
#include <string_view>
#include <sympost/core/math.hpp>
#include <sympost/io/csv/cell.hpp>
#include <vector>

// Rows such as "Total" or "SD", which a spreadsheet puts below its measurements.
namespace sympost::detail {

struct SummaryLabel {
  enum class Kind : std::uint8_t {
    none,
    possible,   ///< it could also name a sample, as N and Se name elements
    likely,     ///< such as "Mean"
    announced,  ///< by a colon
  };
  Kind kind = Kind::none;
  std::string word;
};

/// By the first field that is not empty.
inline SummaryLabel summary_label(std::span<const std::string_view> fields) {
  static constexpr auto likely = std::to_array<std::string_view>(
      {"total", "totals", "grand total", "subtotal", "sum", "mean", "average", "avg", "median",
       "stdev", "stddev", "std dev", "std. dev", "standard deviation", "standard error", "variance",
       "summe", "gesamt", "mittelwert"});
  static constexpr auto possible =
      std::to_array<std::string_view>({"n", "count", "sd", "s.d", "std", "se", "sem", "cv", "rsd",
                                       "min", "max", "minimum", "maximum"});
  const auto first = std::ranges::find_if(fields, [](auto f) { return !cell_content(f).empty(); });
  if (first == fields.end() || cell_content(*first).front() < 'A') return {};
  std::string text = ascii_lower(cell_content(*first));
  const bool announced = text.ends_with(':');
  text.erase(text.find_last_not_of(":. ") + 1);
  using Kind = SummaryLabel::Kind;
  const bool is_likely = std::ranges::count(likely, text) > 0;
  if (!is_likely && std::ranges::count(possible, text) == 0) return {};
  return {announced ? Kind::announced : is_likely ? Kind::likely : Kind::possible, text};
}

/// Whether a field's number is the count, sum, centre, spread or an extreme of these values, to the
/// digits that it has.
inline bool is_statistic_of(std::string_view field, std::span<const double> column) {
  constexpr double most_rounding = 0.02;
  constexpr double arithmetic = 1e-9;
  std::vector<double> values(column.begin(), column.end());
  std::erase_if(values, [](double value) { return std::isnan(value); });
  if (values.size() < 2) return false;
  std::ranges::sort(values);
  const auto count = static_cast<double>(values.size());
  const double sum = std::accumulate(values.begin(), values.end(), 0.0);
  double squares = 0;
  for (const double value : values) squares += std::pow(value - (sum / count), 2);
  const double sd = std::sqrt(squares / (count - 1));
  const double middle = std::midpoint(values[(values.size() - 1) / 2], values[values.size() / 2]);

  const std::string_view text = cell_content(field);
  const double number = read_cell(text).value;
  const auto decimals =
      static_cast<double>(text.size() - 1 - std::min(text.find_last_of(".,"), text.size() - 1));
  const double rounding = std::clamp(std::pow(10, -decimals) / 2, arithmetic * std::abs(number),
                                     most_rounding * std::abs(number));
  return std::ranges::any_of(std::array{count, sum, sum / count, middle, sd, sd / std::sqrt(count),
                                        std::sqrt(squares / count), values.front(), values.back()},
                             [&](double statistic) {
                               return std::abs(number - statistic) <= rounding * (1 + arithmetic);
                             });
}

}  // namespace sympost::detail
