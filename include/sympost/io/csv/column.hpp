#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <sympost/core/error.hpp>
#include <sympost/io/csv/cell.hpp>
#include <sympost/io/csv/contents.hpp>
#include <sympost/io/csv/dates.hpp>
#include <vector>

namespace sympost::detail {

/// The decimal mark of a file as a whole.
struct UsualMark {
  char mark = 0;        ///< 0 if it has none
  bool proven = false;  ///< by some number, and not merely customary with the delimiter
};

/// Collects a column in one pass. The decimal mark may become clear only at the end of the file,
/// so the few bits that are needed to reread a number such as 1,234 are kept until then.
class TableColumnBuilder {
 public:
  void add(std::string_view field, std::size_t line) {
    const CsvCell cell = read_cell(field);
    values_.push_back(cell.value);
    if (cell.is_text()) add_text(field, line);
    add_label(field, cell.is_number());
    if (cell.is_number()) ++numbers_;
    if (cell.is_number() && cell.mark == 0) add_whole(std::abs(cell.value));
    if (cell.mark == 0) return;
    Mark& mark = marks_[cell.mark == '.' ? 0 : 1];
    (cell.doubtful ? mark.doubtful : mark.certain).see(field, line);
    if (!cell.doubtful) return;
    greatest_doubtful_ = std::max(greatest_doubtful_, std::abs(cell.value));
    if (mark.doubtful_rows.size() < values_.size()) mark.doubtful_rows.resize(2 * values_.size());
    mark.doubtful_rows[values_.size() - 1] = true;
  }

  /// So far, and with the decimal mark that each cell suggests.
  [[nodiscard]] const std::vector<double>& values() const { return values_; }

  /// A few numbers among names, as in a column of sample labels, do not make it numeric.
  [[nodiscard]] bool is_numeric() const {
    return numbers_ > 0 && most_texts_per_number * numbers_ >= texts_.count;
  }

  /// How many cells can be read only with this decimal mark.
  [[nodiscard]] std::size_t proofs(char mark) const { return seen(mark).certain.count; }
  /// How many cells could have it either as their decimal mark or between thousands.
  [[nodiscard]] std::size_t doubts(char mark) const { return seen(mark).doubtful.count; }

  /// `given` is the user's decimal mark. That of the `file` serves a column
  /// that does not show its own. `place` has no line yet.
  TableColumn finish(std::string name, Place place, std::optional<char> given, UsualMark file,
                     std::vector<std::string>& notes) && {
    using enum TableColumn::Kind;
    TableColumn column{.name = std::move(name), .values = std::move(values_)};
    column.spelled = labels_.size() <= most_spellings || numbers_ == 0;
    if (labels_.size() <= most_labels && (column.spelled || texts_.count > 0)) {
      column.labels.resize(labels_.size());
      for (const auto& [label, number] : labels_) column.labels[number - 1] = label;
      column.label_numbers = std::move(label_numbers_);
      column.label_numbers.resize(column.values.size());
    }
    const std::string subject = "column " + in_quotes(column.name);
    const auto refuse = [&](TableColumn::Kind kind, const Sighting& cell, const std::string& why) {
      place.line = cell.line;
      column.kind = kind;
      column.problem = place.text() + ": " + why;
      return std::move(column);
    };
    if (numbers_ + texts_.count == 0) return refuse(empty, {}, subject + " has no values");
    if (numbers_ == 0 && (dates_ == texts_.count || truths_ == texts_.count)) {
      column.kind = dates_ > 0 ? dates : truths;
      return column;
    }
    if (quantities_.count == texts_.count && quantities_.count > numbers_) {
      column.quantities = true;
      return refuse(faulty, quantities_,
                    quantities_.text + " in " + subject +
                        (sign_ == "\u00B1" ? " is a value with its error; give each a column, and "
                                             "name the second with --sigma-column"
                                           : " is a number with a unit; move " + in_quotes(sign_) +
                                                 " from the cells to the heading"));
    }
    if (!is_numeric()) {
      return refuse(text, texts_, subject + " holds text such as " + texts_.text + ", not numbers");
    }
    if (texts_.count > 0) {
      return refuse(faulty, texts_,
                    texts_.text + " in " + subject +
                        " is not a finite number; correct it, empty the cell, or start the line "
                        "with # to leave it out");
    }

    char usual = file.proven || !reads_as_thousands() ? file.mark : '\0';
    if (proofs('.') + proofs(',') > 0) usual = proofs('.') >= proofs(',') ? '.' : ',';
    usual = given.value_or(usual);
    if (usual == 0) {
      const Sighting& cell = seen(doubts(',') > 0 ? ',' : '.').doubtful;
      if (cell.count == 0) return column;
      return refuse(faulty, cell,
                    cell.text + " in " + subject +
                        " could have a decimal mark or a thousands separator; name the decimal "
                        "mark with --decimal . or --decimal ,");
    }
    const Mark& other = seen(other_decimal_mark(usual));
    if (other.certain.count > 0) {
      return refuse(faulty, other.certain,
                    other.certain.text + " does not fit the decimal mark '" + usual + "' of " +
                        (given ? "--decimal" : "the rest of " + subject));
    }
    if (other.doubtful.count == 0) return column;
    for (std::size_t i = 0; i < other.doubtful_rows.size(); ++i) {
      if (other.doubtful_rows[i]) column.values[i] = std::round(column.values[i] * 1000);
    }
    notes.push_back("In " + subject + ", " + other.doubtful.text + " on line " +
                    std::to_string(other.doubtful.line) +
                    " and any like it are read as thousands, since the decimal mark is '" + usual +
                    "'.");
    return column;
  }

 private:
  static constexpr std::size_t most_texts_per_number = 4;
  static constexpr std::size_t most_labels = 100'000;
  static constexpr std::size_t most_spellings = 128;  ///< with more, numbers go by their values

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

  /// Any cell may name a level: "-" and "None" often do, and 1.1 is not 1.10.
  void add_label(std::string_view field, bool number) {
    if (labels_.size() > most_labels || (number && labels_.size() > most_spellings)) return;
    const std::string_view content = cell_content(field);
    if (content.empty() || content == "NA" || content == "NaN" || content == "N/A") return;
    label_numbers_.resize(values_.size());
    label_numbers_.back() = labels_.try_emplace(cell_text(field), labels_.size() + 1).first->second;
  }

  void add_text(std::string_view field, std::size_t line) {
    texts_.see(field, line);
    const std::string_view content = cell_content(field);
    if (const auto days = iso_date(content)) {
      values_.back() = *days;
      ++dates_;
    } else if (const auto truth = truth_value(content)) {
      values_.back() = *truth;
      ++truths_;
    } else if (const auto sign = sign_after_number(content);
               !sign.empty() && (sign_.empty() || sign == sign_)) {
      sign_ = sign;
      quantities_.see(field, line);
    }
  }

  void add_whole(double size) {
    constexpr double two_digits = 10;
    greatest_whole_ = std::max(greatest_whole_, size);
    if (size >= two_digits) ++long_wholes_;
  }

  /// As in 421, 781, 1.241. Three decimals would seldom come to a whole number.
  [[nodiscard]] bool reads_as_thousands() const {
    constexpr double thousand = 1000;
    return greatest_whole_ < thousand &&
           long_wholes_ > (greatest_whole_ > greatest_doubtful_ ? 0U : 1U);
  }

  [[nodiscard]] const Mark& seen(char mark) const { return marks_[mark == '.' ? 0 : 1]; }

  std::vector<double> values_;
  std::map<std::string, std::uint32_t> labels_;
  std::vector<std::uint32_t> label_numbers_;
  std::size_t numbers_ = 0;
  std::size_t dates_ = 0;   ///< they count as texts too
  std::size_t truths_ = 0;  ///< likewise
  Sighting texts_;
  Sighting quantities_;  ///< texts that are a number and `sign_`
  std::string sign_;
  std::size_t long_wholes_ = 0;
  double greatest_whole_ = 0;
  double greatest_doubtful_ = 0;
  std::array<Mark, 2> marks_;
};

}  // namespace sympost::detail
