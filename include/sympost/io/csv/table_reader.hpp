#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <istream>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <sympost/core/compiled.hpp>
#include <sympost/core/suggest.hpp>
#include <sympost/io/csv/column.hpp>
#include <sympost/io/csv/contents.hpp>
#include <sympost/io/csv/layout.hpp>
#include <sympost/io/csv/options.hpp>
#include <vector>

namespace sympost {

namespace detail {

/// Refuses a row whose fields may have shifted. Only text or empty fields may be left off its end.
inline void check_row_width(const CsvRecords& row, const CsvLayout& layout, const Table& table) {
  const auto& fields = row.fields();
  const std::size_t width = layout.names.size();
  bool fits = true;
  for (std::size_t j = fields.size(); j < width; ++j) fits = fits && !layout.numeric[j];
  for (std::size_t j = width; j < fields.size(); ++j)
    fits = fits && cell_content(fields[j]).empty();
  if (fits) return;
  throw InputError({table.source, row.line()},
                   "has " + std::to_string(fields.size()) +
                       (fields.size() == 1 ? " field" : " fields") + ", but the table has " +
                       std::to_string(width) +
                       "; correct the line or start it with #, or see --delimiter and --skip");
}

inline void check_table_size(const Table& table, std::size_t width, const TableLimits& limits) {
  const bool too_long = table.rows() > limits.rows;
  if (!too_long && table.rows() * width <= limits.cells) return;
  throw InputError(
      {table.source, table.lines.back()},
      "the table passes the limit of " + (too_long ? std::to_string(limits.rows) + " rows"
                                                   : std::to_string(limits.cells) + " cells"));
}

inline bool labels_a_summary(std::string_view field) {
  static constexpr auto labels = std::to_array<std::string_view>(
      {"total", "totals", "grand total", "sum", "mean", "average", "summe", "mittelwert"});
  const std::string_view text = cell_content(field);
  return !text.empty() && text.front() >= 'A' &&
         std::ranges::find(labels, ascii_lower(text)) != labels.end();
}

inline std::vector<TableColumnBuilder> read_table_rows(CsvLines lines, const CsvLayout& layout,
                                                       const TableLimits& limits, Table& table) {
  std::vector<TableColumnBuilder> columns(layout.names.size());
  std::size_t comments = 0;
  std::size_t summary_line = 0;
  for (CsvRecords row(std::move(lines), layout.delimiter); row.next();) {
    const bool in_table =
        row.line() > (layout.header_line > 0 ? layout.header_line : layout.first_line);
    if (row.is_comment() && in_table) ++comments;
    if (row.is_comment() || row.line() < layout.first_line) continue;
    if (row.is_open()) throw row.open_quote_error();
    check_row_width(row, layout, table);
    table.lines.push_back(row.line());
    check_table_size(table, columns.size(), limits);
    for (std::size_t j = 0; j < columns.size(); ++j) {
      columns[j].add(j < row.fields().size() ? row.fields()[j] : "", row.line());
    }
    if (labels_a_summary(row.fields()[0])) summary_line = row.line();
  }
  if (comments > 0) {
    table.notes.push_back("Skipped " + std::to_string(comments) +
                          (comments == 1 ? " comment line" : " comment lines") +
                          " among the rows.");
  }
  if (summary_line != 0) {
    table.warnings.push_back("Line " + std::to_string(summary_line) +
                             " looks like a total or a mean, but is read as a measurement; start "
                             "it with # to leave it out.");
  }
  return columns;
}

/// The decimal mark of the file as a whole. Without proof, 1,234 between semicolons has a decimal
/// comma and 1.234 between other separators a decimal point; the reverse cases are ambiguous.
inline std::optional<char> usual_decimal_mark(const std::vector<TableColumnBuilder>& columns,
                                              char delimiter) {
  const auto proven = [&](char mark) {
    return std::ranges::any_of(columns, [&](const auto& column) {
      return column.is_numeric() && column.proofs(mark) > 0;
    });
  };
  if (proven('.') != proven(',')) return proven('.') ? '.' : ',';
  const bool has_commas = std::ranges::any_of(
      columns, [](const auto& column) { return column.is_numeric() && column.doubts(',') > 0; });
  if (proven('.') || has_commas != (delimiter == ';')) return {};
  return has_commas ? ',' : '.';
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

inline bool holds_row_names(const TableColumn& column, std::string_view heading) {
  const auto is_fraction = [](double value) { return std::abs(value - std::round(value)) > 0; };
  return (heading.empty() || heading == "Unnamed: 0" || heading == "...1") &&
         column.kind != TableColumn::Kind::empty &&
         std::ranges::none_of(column.values, is_fraction);
}

}  // namespace detail

SYMPOST_API Table read_table(std::istream& stream, const TableOptions& options,
                             const std::string& source) {
  using enum TableColumn::Kind;
  options.validate();
  detail::CsvLines lines(stream, source, options.limits.line_bytes);
  const detail::CsvLayout layout = detail::find_csv_layout(lines, options);
  Table table{.source = source, .notes = layout.notes};
  auto builders = detail::read_table_rows(std::move(lines), layout, options.limits, table);

  const auto names = detail::distinct_column_names(layout.names, table);
  const auto usual = detail::usual_decimal_mark(builders, layout.delimiter);
  std::vector<std::string> invented;
  for (std::size_t j = 0; j < names.size(); ++j) {
    TableColumn column =
        std::move(builders[j])
            .finish(names[j], {source, 0, j + 1}, options.decimal, usual, table.notes);
    const bool unnamed = layout.names[j].empty();
    if (unnamed && column.kind == empty) continue;  // a spreadsheet's margin
    if (j == 0 && layout.header_line > 0 && detail::holds_row_names(column, layout.names[j])) {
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
