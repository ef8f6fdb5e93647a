#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <istream>
#include <map>
#include <numeric>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <sympost/core/compiled.hpp>
#include <sympost/io/csv/coded_values.hpp>
#include <sympost/io/csv/column.hpp>
#include <sympost/io/csv/contents.hpp>
#include <sympost/io/csv/layout.hpp>
#include <sympost/io/csv/options.hpp>
#include <sympost/io/csv/rows.hpp>
#include <vector>

namespace sympost {

namespace detail {

/// The decimal mark of the file as a whole. Without proof, 1,234 between semicolons has a decimal
/// comma and 1.234 between other separators a decimal point; the reverse cases are ambiguous.
inline UsualMark usual_decimal_mark(const std::vector<TableColumnBuilder>& columns,
                                    char delimiter) {
  const auto proven = [&](char mark) {
    return std::ranges::any_of(columns, [&](const auto& column) {
      return column.is_numeric() && column.proofs(mark) > 0;
    });
  };
  if (proven('.') != proven(',')) return {proven('.') ? '.' : ',', true};
  const bool has_commas = std::ranges::any_of(
      columns, [](const auto& column) { return column.is_numeric() && column.doubts(',') > 0; });
  if (proven('.') || has_commas != (delimiter == ';')) return {};
  return {has_commas ? ',' : '.'};
}

/// Column j without a name becomes xj, and a name's second use gets the suffix _2.
inline std::vector<std::string> distinct_column_names(std::vector<std::string> names,
                                                      Table& table) {
  std::set<std::string> taken(names.begin(), names.end());
  std::map<std::string, int> uses;
  for (std::size_t j = 0; j < names.size(); ++j) {
    const bool unnamed = names[j].empty();
    if (!unnamed && ++uses[names[j]] == 1) continue;
    const std::string stem = unnamed ? "x" + std::to_string(j + 1) : names[j];
    names[j] = stem;
    for (int n = std::max(uses[stem], 2); !taken.insert(names[j]).second; ++n) {
      names[j] = stem + "_" + std::to_string(n);
    }
    if (unnamed) continue;
    table.warnings.push_back("The name " + in_quotes(stem) + " is repeated, so column " +
                             std::to_string(j + 1) + " is called " + in_quotes(names[j]) + ".");
  }
  return names;
}

/// Row numbers may have gaps and any order. But multiples of 5, or years, are what was varied.
inline bool holds_row_names(const TableColumn& column, std::string_view heading, bool quoted) {
  constexpr double most_rows = 1e15;
  constexpr std::pair years{1800, 2200};
  if (!(heading.empty() || heading == "Unnamed: 0" || heading == "...1") ||
      column.kind == TableColumn::Kind::empty || column.kind == TableColumn::Kind::dates) {
    return false;
  }
  if (column.kind == TableColumn::Kind::text) return true;
  std::int64_t divisor = 0;
  bool all_years = true;
  for (const double value : column.values) {
    if (std::isnan(value)) continue;
    if (value != std::round(value) || value < 0 || value > most_rows) return false;
    divisor = std::gcd(divisor, static_cast<std::int64_t>(value));
    all_years = all_years && value > years.first && value < years.second;
  }
  return quoted || (divisor <= 1 && !all_years);
}

}  // namespace detail

SYMPOST_API Table read_table(std::istream& stream, const TableOptions& options,
                             const std::string& source) {
  using enum TableColumn::Kind;
  options.validate();
  detail::CsvLines lines(stream, source, options.limits.line_bytes);
  const detail::CsvLayout layout = detail::find_csv_layout(lines, options);
  Table table{.source = source, .notes = layout.notes};
  auto builders = detail::TableRowReader(layout, options, table).read(std::move(lines));

  const auto names = detail::distinct_column_names(layout.names, table);
  const auto usual = detail::usual_decimal_mark(builders, layout.delimiter);
  std::vector<std::string> invented;
  for (std::size_t j = 0; j < names.size(); ++j) {
    TableColumn column =
        std::move(builders[j])
            .finish(names[j], {source, 0, j + 1}, options.decimal, usual, table.notes);
    if (column.kind == numbers) {
      if (!options.keep_fill_values) detail::empty_fill_values(column, table.notes);
      detail::settle_packed_dates(column, options.packed_dates, {source, table.lines[0], j + 1});
    }
    const bool unnamed = layout.names[j].empty();
    if (unnamed && column.kind == empty) continue;  // a spreadsheet's margin
    if (j == 0 && layout.header_line > 0 &&
        detail::holds_row_names(column, layout.names[j], layout.starts_quoted)) {
      column.kind = row_names;
    } else if (unnamed) {
      invented.push_back(column.name);
    }
    table.columns.push_back(std::move(column));
  }
  if (!invented.empty()) {
    table.notes.push_back((layout.header_line > 0
                               ? "Columns without a name are called "
                               : "There is no header, so the columns are called ") +
                          detail::quoted_list(invented) + ".");
  }
  return table;
}

}  // namespace sympost
