#pragma once

#include <algorithm>
#include <cstddef>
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
    for (CsvRecords row(std::move(lines), layout_->delimiter, options_->comments != false);
         row.next();) {
      if (row.is_comment() && row.line() > top) {
        check_comment(row);
        ++comments;
      }
      if (row.is_comment() || row.line() < layout_->first_line) continue;
      if (row.is_open()) throw row.open_quote_error();
      take(row);
    }
    settle_held(true);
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
          ", taken for totals or statistics of the other rows.");
    }
    return std::move(columns_);
  }

 private:
  /// A row whose label may make it a summary. The rows after it decide.
  struct Held {
    std::vector<std::string> fields;
    std::size_t line;
    SummaryLabel label;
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

  void take(const CsvRecords& row) {
    const SummaryLabel label = summary_label(row.fields());
    if (label != SummaryLabel::none && has_measurement_) {
      held_.push_back({{row.fields().begin(), row.fields().end()}, row.line(), label});
      check_size(row.line());
      return;
    }
    has_measurement_ = label == SummaryLabel::none;
    settle_held(false);
    add(row.fields(), row.line());
  }

  void settle_held(bool at_end) {
    if (held_.empty()) return;
    const bool summaries =
        std::ranges::count(held_, SummaryLabel::certain, &Held::label) > 0 ||
        (at_end && std::ranges::any_of(held_, [&](const Held& row) { return has_statistic(row); }));
    for (const Held& row : std::exchange(held_, {})) {
      if (summaries) {
        summaries_.push_back(row.line);
      } else {
        add(std::vector<std::string_view>(row.fields.begin(), row.fields.end()), row.line);
      }
    }
  }

  /// In every column where it has a number.
  [[nodiscard]] bool has_statistic(const Held& row) const {
    for (std::size_t j = 0; j < std::min(row.fields.size(), columns_.size()); ++j) {
      const CsvCell cell = read_cell(row.fields[j]);
      if (cell.is_number() && !is_statistic_of(cell.value, columns_[j].values())) return false;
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
    const std::size_t rows = table_->rows() + held_.size();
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
  std::vector<std::size_t> summaries_;  ///< their lines
  bool has_measurement_ = false;        ///< a table of nothing but means is one of measurements
};

}  // namespace sympost::detail
