#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <sympost/core/error.hpp>
#include <sympost/io/csv/cell.hpp>
#include <sympost/io/csv/dates.hpp>
#include <sympost/io/csv/delimiter.hpp>
#include <sympost/io/csv/options.hpp>
#include <sympost/io/csv/records.hpp>
#include <vector>

namespace sympost::detail {

/// Where the table is in a file.
struct CsvLayout {
  char delimiter = ',';
  std::vector<std::string> names;  ///< one for each column; empty where the file gives none
  std::size_t header_line = 0;     ///< 0 if there is no header
  std::vector<bool> numeric;       ///< the columns that start out as numbers
  std::size_t first_line = 0;
  bool starts_quoted = false;  ///< the first row, as R writes row names
  std::vector<std::string> notes;
};

/// Finds the header and the first row of data. It starts from a row that is surely data, and looks
/// upwards for the nearest row of labels, so whatever precedes that may have any shape.
class CsvLayoutFinder {
 public:
  CsvLayoutFinder(const CsvLines& lines, char delimiter, const TableOptions& options)
      : source_(lines.source()), header_(options.header) {
    layout_.delimiter = delimiter;
    read_preview(lines, options);
    if (std::ranges::none_of(rows_, &Row::has_number)) take_dates_for_numbers();
    find_numeric_columns();
    const std::size_t first = header_ == true ? take_given_header() : find_first_row();
    layout_.first_line = rows_[first].line;
    layout_.starts_quoted = rows_[first].starts_quoted;
    layout_.names.resize(std::max(layout_.names.size(), width_));
    layout_.numeric.resize(layout_.names.size());
  }

  [[nodiscard]] const CsvLayout& layout() const { return layout_; }

 private:
  struct Row {
    std::size_t line = 0;
    std::vector<std::string> texts;
    std::vector<CsvCell> cells;
    bool starts_quoted = false;
    std::size_t used = 0;  ///< the fields up to the last that is not empty

    [[nodiscard]] bool has_number() const {
      return std::ranges::any_of(cells, &CsvCell::is_number);
    }
    [[nodiscard]] bool is_labels() const {
      return !has_number() && std::ranges::any_of(cells, &CsvCell::is_text);
    }
    [[nodiscard]] std::size_t distinct_labels() const {
      std::set<std::string> labels(texts.begin(), texts.end());
      labels.erase("");
      return labels.size();
    }
    [[nodiscard]] bool is_units() const {
      return std::ranges::all_of(texts, [](const std::string& text) {
        return spells_missing(text) || text.starts_with('(') || text.starts_with('[');
      });
    }
  };

  void read_preview(const CsvLines& lines, const TableOptions& options) {
    const std::size_t most_columns = options.limits.columns;
    CsvRecords records(lines.preview(), layout_.delimiter, options.comments != false);
    while (rows_.size() < csv_preview_lines && records.next()) {
      if (records.is_open()) {
        if (std::ranges::any_of(rows_, &Row::has_number)) break;  // perhaps the preview's end
        throw records.open_quote_error();
      }
      if (records.fields().size() > most_columns) {
        if (records.is_comment()) continue;
        throw InputError({source_, records.line()},
                         "has more than the limit of " + std::to_string(most_columns) + " columns");
      }
      if (records.is_comment() && !rows_.empty()) continue;
      Row row{.line = records.line(), .starts_quoted = records.fields()[0].starts_with('"')};
      for (const auto field : records.fields()) {
        row.texts.push_back(cell_text(field));
        row.cells.push_back(read_cell(field));
        if (!row.texts.back().empty()) row.used = row.texts.size();
      }
      if (records.is_comment()) {
        leading_comment_ = as_heading(std::move(row), records.marker());
      } else {
        rows_.push_back(std::move(row));
      }
    }
    if (rows_.empty())
      throw InputError({source_}, leading_comment_ ? "holds no data but comments; see --comments"
                                                   : "holds no data");
  }

  /// The names that a comment would give. "% ethanol" and "# of cells" keep their signs, and NumPy
  /// writes a header such as "x,y" above columns that it separates by spaces.
  [[nodiscard]] Row as_heading(Row comment, std::string_view marker) const {
    if (layout_.delimiter != ' ') {
      if (marker == "% " || (marker == "# " && comment.texts[0].starts_with("of ")))
        comment.texts[0].insert(0, marker);
      return comment;
    }
    std::string text;
    for (const std::string& word : comment.texts) text += word + ' ';
    std::vector<std::string_view> fields;
    if (!split_csv_fields(text, ',', fields) || fields.size() == 1) return comment;
    Row row{.line = comment.line, .used = fields.size()};
    for (const auto field : fields) {
      row.texts.push_back(cell_text(field));
      row.cells.push_back(read_cell(field));
    }
    return row;
  }

  /// Takes the names from a comment directly above this row, where NumPy and gnuplot put them.
  bool take_comment_above(const Row& row, std::size_t first) {
    const auto& comment = leading_comment_;
    if (!comment || comment->line + 1 != row.line || !comment->is_labels() ||
        comment->cells.size() != width_) {
      return false;
    }
    take_header(*comment, first);
    layout_.notes.push_back("The column names come from the comment on line " +
                            std::to_string(comment->line) + ".");
    return true;
  }

  /// For a file of nothing but dates to predict at.
  void take_dates_for_numbers() {
    for (Row& row : rows_) {
      for (std::size_t j = 0; j < row.cells.size(); ++j) {
        if (const auto days = iso_date(row.texts[j])) row.cells[j] = {CsvCell::Kind::number, *days};
      }
    }
  }

  /// The table is as wide as the rows that hold the most numbers, and a column is numeric if most
  /// of its cells in those rows are.
  void find_numeric_columns() {
    std::map<std::size_t, std::size_t> numbers_by_width;
    for (const Row& row : rows_) {
      numbers_by_width[row.cells.size()] += std::ranges::count_if(row.cells, &CsvCell::is_number);
    }
    const auto most = std::ranges::max_element(
        numbers_by_width, [](const auto& a, const auto& b) { return a.second < b.second; });
    if (most->second == 0) throw no_numbers();
    width_ = most->first;
    constexpr int number_votes = 3;  // so over 40% of numbers are enough
    constexpr int text_votes = 2;
    std::vector<int> balance(width_);
    for (const Row& row : rows_) {
      if (row.cells.size() != width_ || !row.has_number()) continue;
      for (std::size_t j = 0; j < width_; ++j) {
        balance[j] += (row.cells[j].is_number() ? number_votes : 0) -
                      (row.cells[j].is_text() ? text_votes : 0);
      }
    }
    for (const int votes : balance) layout_.numeric.push_back(votes > 0);
  }

  /// Whether the numeric columns hold numbers or, if `gaps` allows, nothing.
  [[nodiscard]] bool is_data(const Row& row, bool gaps) const {
    for (std::size_t j = 0; j < width_; ++j) {
      if (!layout_.numeric[j]) continue;
      if (j >= row.cells.size() || row.cells[j].is_text()) return false;
      if (!gaps && !row.cells[j].is_number()) return false;
    }
    return row.has_number();
  }

  /// Whether row i has only labels, and is not a sample's name with every value missing.
  [[nodiscard]] bool may_be_header(std::size_t i) const {
    const auto names_numbers = [&](const Row& row) {
      for (std::size_t j = 0; j < std::min(width_, row.cells.size()); ++j) {
        if (layout_.numeric[j] && row.cells[j].is_text()) return true;
      }
      return false;
    };
    return rows_[i].is_labels() &&
           (names_numbers(rows_[i]) || std::none_of(&rows_[0], &rows_[i], names_numbers));
  }

  std::size_t find_first_row() {
    auto sure = std::ranges::find_if(rows_, [&](const Row& row) { return is_data(row, false); });
    if (sure == rows_.end()) sure = std::ranges::find_if(rows_, &Row::has_number);
    std::size_t first = sure - rows_.begin();
    // A row of another width is part of a title only if a blank line follows it.
    const auto set_apart = [&](std::size_t i) {
      return rows_[i].line + 1 < rows_[i + 1].line && rows_[i].cells.size() != width_ &&
             (rows_[i].used == 1 || rows_[i].has_number());
    };
    while (first > 0 && !may_be_header(first - 1) && !set_apart(first - 1)) --first;

    if (first == 0 || set_apart(first - 1) || header_ == false) {
      note_title(first);
      if (!header_.has_value()) consider_no_header(first);
      return first;
    }
    std::size_t header = first - 1;
    if (rows_[header].is_units() && take_comment_above(rows_[header], first)) {
      note_units(rows_[header]);
      return first;
    }
    if (header > 0 && competes(rows_[header - 1], rows_[header])) {
      if (!rows_[header].is_units()) throw two_headers(rows_[header - 1], rows_[header]);
      note_units(rows_[header--]);
    }
    note_title(header);
    take_header(rows_[header], first);
    return first;
  }

  std::size_t take_given_header() {
    const std::size_t first = rows_.size() > 1 && may_be_header(1) ? 2 : 1;
    if (first >= rows_.size()) throw no_numbers();
    if (first == 2) note_units(rows_[1]);
    take_header(rows_[0], first);
    return first;
  }

  /// Whether the row above would make as good a header, unlike a title or the names of groups.
  [[nodiscard]] bool competes(const Row& above, const Row& row) const {
    return above.line + 1 == row.line && above.is_labels() &&
           above.cells.size() == row.cells.size() &&
           (width_ == 1
                ? row.is_units()
                : above.distinct_labels() >= std::max<std::size_t>(row.distinct_labels(), 2));
  }

  void take_header(const Row& header, std::size_t first) {
    layout_.header_line = header.line;
    layout_.names = header.texts;
    std::size_t needed = 0;
    for (std::size_t i = first; i < rows_.size(); ++i) {
      if (rows_[i].cells.size() == width_) needed = std::max(needed, rows_[i].used);
    }
    const std::size_t given = header.texts.size();
    if (given + 1 == needed && starts_with_row_names(first)) {
      layout_.names.insert(layout_.names.begin(), "");
    } else if (given < needed || (header.used > width_ && layout_.delimiter == ' ')) {
      throw InputError(
          {source_, header.line},
          "has " + std::to_string(given) + (given == 1 ? " name" : " names") +
              ", but the rows below have " + std::to_string(needed) + " fields; " +
              (layout_.delimiter == ',' ? "numbers with a decimal comma need quotes or another "
                                          "separator; "
                                        : "names with spaces may need quotes; ") +
              "if the line is a title, use --skip " + std::to_string(header.line) +
              "; if the separator was misjudged, use --delimiter");
    }
  }

  /// R's write.table gives its row names no heading.
  [[nodiscard]] bool starts_with_row_names(std::size_t first) const {
    if (rows_[first].starts_quoted || !layout_.numeric[0]) return true;
    for (std::size_t i = first; i < rows_.size(); ++i) {
      if (rows_[i].cells[0].value != static_cast<double>(i - first + 1)) return false;
    }
    return layout_.delimiter != ',';
  }

  void consider_no_header(std::size_t first) {
    const Row& row = rows_[first];
    if (take_comment_above(row, first)) return;
    if ((row.cells.size() == width_ && !is_data(row, true)) || counts_columns(first)) {
      throw InputError({source_, row.line},
                       "could be column names or data; say which with --header yes or "
                       "--header no, or leave it out with --skip " +
                           std::to_string(row.line));
    }
  }

  /// Whether the row reads 0, 1, 2, as pandas names columns, or 2019, 2020 above columns that all
  /// hold fractions.
  [[nodiscard]] bool counts_columns(std::size_t first) const {
    const auto& cells = rows_[first].cells;
    std::vector<double> numbers;
    for (std::size_t j = 0; j < cells.size(); ++j) {
      if (!cells[j].is_number()) continue;
      const auto has_fraction = [&](const Row& row) {
        return j < row.cells.size() && row.cells[j].is_number() &&
               row.cells[j].value != std::round(row.cells[j].value);
      };
      const bool from_zero = (numbers.empty() ? cells[j].value : numbers[0]) == 0;
      if (cells[j].mark != 0 || (!from_zero && std::ranges::none_of(rows_, has_fraction)))
        return false;
      if (!numbers.empty() && cells[j].value != numbers.back() + 1) return false;
      numbers.push_back(cells[j].value);
    }
    return numbers.size() >= 2;
  }

  void note_title(std::size_t rows) {
    if (rows == 0) return;
    const std::string first = std::to_string(rows_[0].line);
    const std::string last = std::to_string(rows_[rows - 1].line);
    layout_.notes.push_back("Skipped " +
                            (rows == 1 ? "line " + first : "lines " + first + " to " + last) +
                            ", above the table.");
  }

  void note_units(const Row& row) {
    layout_.notes.push_back("Skipped line " + std::to_string(row.line) + ", taken for units.");
  }

  [[nodiscard]] InputError no_numbers() const {
    return {{source_},
            "has no rows of numbers near its top; if it should, see --delimiter, --skip and "
            "--comments"};
  }

  [[nodiscard]] InputError two_headers(const Row& upper, const Row& lower) const {
    const std::string skip = upper.line > 1 ? " --skip " + std::to_string(upper.line - 1) : "";
    return {{source_, upper.line},
            "this line and the next could both name the columns; use" + skip +
                " --header yes for this one, or --skip " + std::to_string(lower.line - 1) +
                " for the next"};
  }

  std::string source_;
  std::optional<bool> header_;
  std::vector<Row> rows_;
  std::optional<Row> leading_comment_;
  std::size_t width_ = 0;
  CsvLayout layout_;
};

/// Moves `lines` past what is to be skipped, and works out the layout of the rest.
inline CsvLayout find_csv_layout(CsvLines& lines, const TableOptions& options) {
  std::string_view line;
  while (lines.number() < options.skip && lines.next(line)) {
  }
  std::optional<char> delimiter = options.delimiter;
  if (CsvLines ahead = lines.preview(); ahead.next(line) && line.starts_with("sep=")) {
    if (line.size() == 5) {  // Excel's way to state the delimiter
      delimiter = delimiter.value_or(line[4]);
      lines.next(line);
    }
  }
  return CsvLayoutFinder(lines, delimiter ? *delimiter : detect_delimiter(lines), options).layout();
}

}  // namespace sympost::detail
