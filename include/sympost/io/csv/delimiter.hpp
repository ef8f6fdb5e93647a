#pragma once

#include <algorithm>
#include <cstddef>
#include <string_view>
#include <sympost/io/csv/cell.hpp>
#include <sympost/io/csv/lines.hpp>
#include <sympost/io/csv/records.hpp>
#include <vector>

namespace sympost::detail {

/// The layout of a file is judged by this many of its first lines.
inline constexpr std::size_t csv_preview_lines = 2000;

/// How well a delimiter cuts the first lines into numbers.
struct DelimiterEvidence {
  char delimiter = ',';
  std::size_t digits = 0;   ///< in the fields that are numbers
  std::size_t rows = 0;     ///< of several fields, with a number among them
  std::size_t clean = 0;    ///< those rows that have no text
  std::size_t singles = 0;  ///< lines that are one number

  DelimiterEvidence(CsvLines lines, char candidate) : delimiter(candidate) {
    std::vector<std::string_view> fields;
    std::string_view line;
    for (std::size_t count = 0; count < csv_preview_lines && lines.next(line); ++count) {
      if (!line.starts_with('#') && split_csv_fields(line, delimiter, fields)) add(fields);
    }
  }

  void add(const std::vector<std::string_view>& fields) {
    std::size_t found = 0;
    bool has_text = false;
    for (const auto field : fields) {
      // "1 250,5" is two numbers, unless another delimiter than the comma sets it apart.
      const bool spaced =
          delimiter == ',' && field.find(' ') != std::string_view::npos && !field.starts_with('"');
      const CsvCell cell = spaced ? CsvCell() : read_cell(field);
      has_text = has_text || cell.is_text();
      if (!cell.is_number()) continue;
      found += std::ranges::count_if(field, [](char c) { return c >= '0' && c <= '9'; });
    }
    if (found == 0) return;
    if (fields.size() == 1) {
      ++singles;
      return;
    }
    digits += found;
    ++rows;
    if (!has_text) ++clean;
  }
};

/// The delimiter that leaves the most digits in numbers: for "1,5;2,5" the semicolon leaves four
/// and the comma two. Spaces also occur in dates and names, so they must do plainly better.
inline char detect_delimiter(const CsvLines& lines) {
  DelimiterEvidence best(lines.preview(), ',');
  const std::size_t singles = best.singles;
  for (const char delimiter : {'\t', ';', '|'}) {
    const DelimiterEvidence other(lines.preview(), delimiter);
    if (other.digits > best.digits) best = other;
  }
  constexpr std::size_t plainly_better = 2;
  const DelimiterEvidence spaces(lines.preview(), ' ');
  if (spaces.clean > best.clean || spaces.rows > plainly_better * best.rows) best = spaces;
  return singles > 0 && singles >= best.rows ? ';' : best.delimiter;  // one column: split nothing
}

}  // namespace sympost::detail
