#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <sympost/core/error.hpp>
#include <sympost/io/csv/cell.hpp>
#include <sympost/io/csv/contents.hpp>
#include <vector>

namespace sympost::detail {

/// Collects a column in one pass. The decimal mark may become clear only at the end of the file,
/// so the few bits that are needed to reread a number such as 1,234 are kept until then.
class TableColumnBuilder {
 public:
  void add(std::string_view field, std::size_t line) {
    const CsvCell cell = read_cell(field);
    values_.push_back(cell.value);
    if (cell.is_text()) texts_.see(field, line);
    if (cell.is_number()) ++numbers_;
    if (cell.mark == 0) return;
    Mark& mark = marks_[cell.mark == '.' ? 0 : 1];
    (cell.doubtful ? mark.doubtful : mark.certain).see(field, line);
    if (!cell.doubtful) return;
    if (mark.doubtful_rows.size() < values_.size()) mark.doubtful_rows.resize(2 * values_.size());
    mark.doubtful_rows[values_.size() - 1] = true;
  }

  /// A few numbers among names, as in a column of sample labels, do not make it numeric.
  [[nodiscard]] bool is_numeric() const {
    return numbers_ > 0 && most_texts_per_number * numbers_ >= texts_.count;
  }

  /// How many cells can be read only with this decimal mark.
  [[nodiscard]] std::size_t proofs(char mark) const { return seen(mark).certain.count; }
  /// How many cells could have it either as their decimal mark or between thousands.
  [[nodiscard]] std::size_t doubts(char mark) const { return seen(mark).doubtful.count; }

  /// `given` is the user's decimal mark. `usual` is the file's, if it has one, and serves a column
  /// that does not show its own. `place` has no line yet.
  TableColumn finish(std::string name, Place place, std::optional<char> given,
                     std::optional<char> usual, std::vector<std::string>& notes) && {
    using enum TableColumn::Kind;
    TableColumn column{.name = std::move(name), .values = std::move(values_)};
    const std::string subject = "column " + in_quotes(column.name);
    const auto refuse = [&](TableColumn::Kind kind, const Sighting& cell, const std::string& why) {
      place.line = cell.line;
      column.kind = kind;
      column.problem = place.text() + ": " + why;
      return std::move(column);
    };
    if (numbers_ + texts_.count == 0) return refuse(empty, {}, subject + " has no values");
    if (!is_numeric()) {
      return refuse(text, texts_, subject + " holds text such as " + texts_.text + ", not numbers");
    }
    if (texts_.count > 0) {
      return refuse(faulty, texts_,
                    texts_.text + " in " + subject +
                        " is not a finite number; correct it, empty the cell, or start the line "
                        "with # to leave it out");
    }

    if (proofs('.') + proofs(',') > 0) usual = proofs('.') >= proofs(',') ? '.' : ',';
    if (given) usual = given;
    if (!usual) {
      const Sighting& cell = seen(doubts(',') > 0 ? ',' : '.').doubtful;
      if (cell.count == 0) return column;
      return refuse(faulty, cell,
                    cell.text + " in " + subject +
                        " could have a decimal mark or a thousands separator; name the decimal "
                        "mark with --decimal . or --decimal ,");
    }
    const Mark& other = seen(other_decimal_mark(*usual));
    if (other.certain.count > 0) {
      return refuse(faulty, other.certain,
                    other.certain.text + " does not fit the decimal mark '" + *usual + "' of " +
                        (given ? "--decimal" : "the rest of " + subject));
    }
    if (other.doubtful.count == 0) return column;
    for (std::size_t i = 0; i < other.doubtful_rows.size(); ++i) {
      if (other.doubtful_rows[i]) column.values[i] = std::round(column.values[i] * 1000);
    }
    notes.push_back("In " + subject + ", " + other.doubtful.text + " on line " +
                    std::to_string(other.doubtful.line) +
                    " and any like it are read as thousands, since the decimal mark is '" + *usual +
                    "'.");
    return column;
  }

 private:
  static constexpr std::size_t most_texts_per_number = 4;

  /// The cells of one sort: how many, and the first.
  struct Sighting {
    std::size_t count = 0;
    std::size_t line = 0;
    std::string text;

    void see(std::string_view field, std::size_t at) {
      if (count++ > 0) return;
      line = at;
      text = cell_excerpt(field);
    }
  };

  struct Mark {
    Sighting certain;
    Sighting doubtful;
    std::vector<bool> doubtful_rows;
  };

  [[nodiscard]] const Mark& seen(char mark) const { return marks_[mark == '.' ? 0 : 1]; }

  std::vector<double> values_;
  std::size_t numbers_ = 0;
  Sighting texts_;
  std::array<Mark, 2> marks_;
};

}  // namespace sympost::detail
