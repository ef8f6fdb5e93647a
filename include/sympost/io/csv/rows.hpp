#pragma once

#include <algorithm>
#include <cstddef>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <sympost/io/csv/column.hpp>
#include <sympost/io/csv/contents.hpp>
#include <sympost/io/csv/layout.hpp>
#include <sympost/io/csv/options.hpp>
#include <sympost/io/csv/summaries.hpp>
#include <utility>
#include <vector>

namespace sympost::detail {

/// Puts a file's rows of measurements into columns, and notes the others in the table.
class TableRowReader {
 public:
  TableRowReader(const CsvLayout& layout, const TableOptions& options, Table& table)
      : layout_(&layout), options_(&options), table_(&table), columns_(layout.names.size()) {}

  std::vector<TableColumnBuilder> read(CsvLines lines) && {
    const std::size_t top = layout_->header_line > 0 ? layout_->header_line : layout_->first_line;
    std::size_t comments = 0;
    for (CsvRecords row(std::move(lines), layout_->delimiter, options_->comments != false,
                        options_->keep_empty_rows);
         row.next();) {
      if (row.is_comment() && row.line() > top) {
        check_comment(row);
        ++comments;
      }
      if (row.is_empty()) {
        if (row.line() > top) take_empty(row);
        continue;
      }
      if (row.is_comment() || row.line() < layout_->first_line) continue;
      if (row.is_open()) throw row.open_quote_error();
      add_empty_rows();
      take(row);
    }
    for (const Held& row : held_) summaries_.push_back(row.line);
    if (comments > 0) {
      table_->notes.push_back("Skipped " + std::to_string(comments) +
                              (comments == 1 ? " comment line" : " comment lines") +
                              " among the rows.");
    }
    if (!summaries_.empty()) {
      table_->notes.push_back(
          (summaries_.size() == 1 ? "Left out line " : "Left out lines ") +
          short_list(summaries_.size(),
                     [&](std::size_t i) { return std::to_string(summaries_[i]); }) +
          ", taken for totals or statistics; --keep-summaries keeps such rows.");
    }
    return std::move(columns_);
  }

 private:
  /// A row such as "Mean" whose numbers are no statistics. It is a summary if the table ends there.
  struct Held {
    std::vector<std::string> fields;
    std::size_t line;
    std::string word;
  };

  /// Among samples with names, #4 is more likely a name than a row that was commented out.
  void check_comment(const CsvRecords& row) const {
    const std::string_view first = row.fields()[0];
    if (options_->comments || row.marker() != "#" || row.fields().size() != columns_.size() ||
        layout_->numeric[0] || first.empty() || first[0] < '0' || first[0] > '9') {
      return;
    }
    throw InputError({table_->source, row.line()},
                     cell_excerpt('#' + std::string(first)) +
                         " could name a sample or begin a comment; keep such rows with --comments "
                         "no, or leave them out with --comments yes");
  }

  /// A blank line is a row only where there is one column. Empty lines at the end are a margin,
  /// unless they have quotes, as pandas writes a lone missing value.
  void take_empty(const CsvRecords& row) {
    if (row.fields().size() == columns_.size()) empty_lines_.push_back(row.line());
    if (row.fields()[0].starts_with('"')) add_empty_rows();
  }

  void add_empty_rows() {
    for (const std::size_t line : empty_lines_)
      add(std::vector<std::string_view>(columns_.size()), line);
    empty_lines_.clear();
  }

  void take(const CsvRecords& row) {
    using enum SummaryLabel::Kind;
    const SummaryLabel label =
        options_->keep_summaries ? SummaryLabel() : summary_label(row.fields());
    const bool suspect =
        label.kind != none && table_->rows() > 0 && !sample_words_.contains(label.word);
    const bool continues = !summaries_.empty() && group_start_ == table_->rows();
    if (suspect && held_.empty() &&
        (label.kind == announced || summarises(row, group_start_) || summarises(row, 0))) {
      summaries_.push_back(row.line());
      group_start_ = table_->rows();
    } else if (suspect && (label.kind != possible || continues || !held_.empty()) &&
               std::ranges::count(held_, label.word, &Held::word) == 0) {
      held_.push_back({{row.fields().begin(), row.fields().end()}, row.line(), label.word});
    } else {
      for (const Held& held : std::exchange(held_, {})) {
        sample_words_.insert(held.word);
        add(std::vector<std::string_view>(held.fields.begin(), held.fields.end()), held.line);
        table_->warnings.push_back("Line " + std::to_string(held.line) +
                                   " is labelled like a total or a mean, but is read as a "
                                   "measurement; start it with # to leave it out.");
      }
      if (label.kind != none) sample_words_.insert(label.word);
      add(row.fields(), row.line());
    }
  }

  /// Whether each of its numbers is a statistic of the rows from this one on.
  [[nodiscard]] bool summarises(const CsvRecords& row, std::size_t first) const {
    for (std::size_t j = 0; j < std::min(row.fields().size(), columns_.size()); ++j) {
      const std::string_view field = row.fields()[j];
      if (read_cell(field).is_number() &&
          !is_statistic_of(field, std::span(columns_[j].values()).subspan(first)))
        return false;
    }
    return true;
  }

  void add(std::span<const std::string_view> fields, std::size_t line) {
    check_width(fields, line);
    table_->lines.push_back(line);
    check_size(line);
    for (std::size_t j = 0; j < columns_.size(); ++j)
      columns_[j].add(j < fields.size() ? fields[j] : "", line);
  }

  /// Refuses a row whose fields may have shifted. Only text or empty fields may be left off its
  /// end.
  void check_width(std::span<const std::string_view> fields, std::size_t line) const {
    const std::size_t width = columns_.size();
    bool fits = true;
    for (std::size_t j = fields.size(); j < width; ++j) fits = fits && !layout_->numeric[j];
    for (std::size_t j = width; j < fields.size(); ++j)
      fits = fits && cell_content(fields[j]).empty();
    if (fits) return;
    throw InputError({table_->source, line},
                     "has " + std::to_string(fields.size()) +
                         (fields.size() == 1 ? " field" : " fields") + ", but the table has " +
                         std::to_string(width) +
                         "; correct the line or start it with #, or see --delimiter and --skip");
  }

  void check_size(std::size_t line) const {
    const TableLimits& limits = options_->limits;
    const std::size_t rows = table_->rows();
    const bool too_long = rows > limits.rows;
    if (!too_long && rows * columns_.size() <= limits.cells) return;
    throw InputError(
        {table_->source, line},
        "the table passes the limit of " + (too_long ? std::to_string(limits.rows) + " rows"
                                                     : std::to_string(limits.cells) + " cells"));
  }

  const CsvLayout* layout_;
  const TableOptions* options_;
  Table* table_;
  std::vector<TableColumnBuilder> columns_;
  std::vector<Held> held_;
  std::vector<std::size_t> empty_lines_;  ///< since the last row
  std::vector<std::size_t> summaries_;    ///< their lines
  std::size_t group_start_ = 0;           ///< the first row after the last summary
  std::set<std::string> sample_words_;    ///< labels that have named a measurement
};

}  // namespace sympost::detail
