#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <filesystem>
#include <fstream>
#include <istream>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <sympost/core/file.hpp>
#include <sympost/core/suggest.hpp>
#include <sympost/io/csv/column.hpp>
#include <sympost/io/csv/layout.hpp>
#include <sympost/io/csv/options.hpp>
#include <vector>

namespace sympost {

namespace detail {

/// The first few of `count` items, separated by commas.
template <class Item>
std::string short_list(std::size_t count, const Item& item) {
  constexpr std::size_t shown = 12;
  std::string text;
  for (std::size_t i = 0; i < std::min(count, shown); ++i) text += (i > 0 ? ", " : "") + item(i);
  return count > shown ? text + " and " + std::to_string(count - shown) + " more" : text;
}

inline std::string quoted_list(const std::vector<std::string>& names) {
  return short_list(names.size(), [&](std::size_t i) { return in_quotes(names[i]); });
}

}  // namespace detail

/// A file's columns, before any is given a role.
struct Table {
  std::string source;
  std::vector<TableColumn> columns;  ///< in the file's order, with distinct names
  std::vector<std::size_t> lines;    ///< the line on which each row starts
  std::vector<std::string> notes;    ///< what was assumed or skipped
  std::vector<std::string> warnings;

  [[nodiscard]] std::size_t rows() const { return lines.size(); }

  [[nodiscard]] bool contains(std::string_view name) const {
    return std::ranges::find(columns, name, &TableColumn::name) != columns.end();
  }

  /// The position of a column of numbers. Throws if there is none of that name, suggesting one, or
  /// if it has a cell that cannot be read.
  [[nodiscard]] std::size_t index(std::string_view name) const {
    const auto column = std::ranges::find(columns, name, &TableColumn::name);
    if (column == columns.end()) {
      std::vector<std::string> names(columns.size());
      std::ranges::transform(columns, names.begin(), &TableColumn::name);
      throw InputError({source}, "has no column " + detail::in_quotes(name) + " (it has " +
                                     detail::quoted_list(names) + ")" + did_you_mean(name, names));
    }
    if (!column->problem.empty()) throw InputError(column->problem);
    return column - columns.begin();
  }

  /// A column's values, with NaN for missing ones. Throws as `index` does.
  [[nodiscard]] const std::vector<double>& values(std::string_view name) const {
    return columns[index(name)].values;
  }
};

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

/// Reads delimited text in one pass; docs/data-files.md lists the forms. `source` names the stream
/// in messages.
inline Table read_table(std::istream& stream, const TableOptions& options = {},
                        const std::string& source = "input") {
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

inline Table read_table(const std::filesystem::path& path, const TableOptions& options = {}) {
  std::ifstream file = detail::open_to_read(path);
  return read_table(file, options, path.string());
}

}  // namespace sympost
