#pragma once

// Boost 1.74 does not know that libc++ has dropped `std::unary_function`.
#ifndef BOOST_NO_CXX98_FUNCTION_BASE
#define BOOST_NO_CXX98_FUNCTION_BASE
#endif

#include <algorithm>
#include <boost/spirit/home/x3.hpp>
#include <cstddef>
#include <string>
#include <string_view>
#include <sympost/core/error.hpp>
#include <sympost/io/csv/cell.hpp>
#include <sympost/io/csv/lines.hpp>
#include <vector>

namespace sympost::detail {

/// Splits a record as RFC 4180 does, allowing blanks around fields. The fields keep their quotes.
/// Returns false if a quote is still open at the end.
inline bool split_csv_fields(std::string_view record, char delimiter,
                             std::vector<std::string_view>& fields) {
  namespace x3 = boost::spirit::x3;
  using x3::standard::char_;
  fields.clear();
  if (delimiter == ' ') record = trim_cell(record);
  const auto keep = [&](const auto& context) {
    const auto& range = x3::_attr(context);
    fields.push_back(trim_cell({range.begin(), range.end()}));
  };
  const auto separator = x3::lit(delimiter) | x3::lit(delimiter == ' ' ? '\t' : delimiter);
  const auto padding = *((x3::lit(' ') | '\t') - x3::lit(delimiter == '\t' ? '\t' : '\0'));
  const auto quoted = x3::lit('"') >> *(x3::lit("\"\"") | x3::omit[~char_('"')]) >> '"';
  const auto field = x3::raw[(quoted | !x3::lit('"')) >> *x3::omit[char_ - separator]];
  const char* begin = record.data();
  return x3::parse(begin, begin + record.size(), (padding >> field[keep]) % separator >> x3::eoi);
}

/// The rows of a file: no blank ones unless asked for, and one for a quoted field's several lines.
class CsvRecords {
 public:
  CsvRecords(CsvLines lines, char delimiter, bool comments, bool empty_rows = false)
      : lines_(std::move(lines)),
        delimiter_(delimiter),
        comments_(comments),
        empty_rows_(empty_rows) {}

  /// Moves to the next row or comment.
  bool next() {
    for (std::string_view text; lines_.next(text);) {
      line_ = lines_.number();
      if (trim_cell(text).starts_with("```")) continue;  // pasted from Markdown
      const std::size_t marker = comments_ ? comment_marker(text) : 0;
      is_comment_ = marker != 0;
      const bool spaced = is_comment_ && text.substr(marker).starts_with(' ');
      marker_ = text.substr(0, marker + (spaced ? 1 : 0));
      is_open_ = !split_csv_fields(text.substr(marker), delimiter_, fields_) && !is_comment_;
      if (is_open_) continue_quoted_field(text);
      const auto filled = [](std::string_view field) { return !cell_content(field).empty(); };
      is_empty_ = !is_open_ && std::ranges::none_of(fields_, filled);
      if (!is_empty_ || (empty_rows_ && !is_comment_)) return true;
    }
    return false;
  }

  /// Valid until `next`. A comment's are those of its text.
  [[nodiscard]] const std::vector<std::string_view>& fields() const { return fields_; }
  [[nodiscard]] std::size_t line() const { return line_; }
  [[nodiscard]] bool is_comment() const { return is_comment_; }
  [[nodiscard]] bool is_empty() const { return is_empty_; }
  /// What begins a comment, with a space if one follows.
  [[nodiscard]] std::string_view marker() const { return marker_; }
  /// Whether the row opens a quote that is never closed.
  [[nodiscard]] bool is_open() const { return is_open_; }

  [[nodiscard]] InputError open_quote_error() const {
    return {{lines_.source(), line_, fields_.size() + 1}, "a quote opens here and is not closed"};
  }

 private:
  /// The length of what makes this line a comment, or 0. A row may start with "#N/A".
  [[nodiscard]] std::size_t comment_marker(std::string_view text) const {
    const std::size_t start = text.find_first_not_of(delimiter_ == '\t' ? " " : " \t");
    if (start == std::string_view::npos) return 0;
    text.remove_prefix(start);
    if (text.starts_with("//") || text.starts_with("% ")) return start + 2;
    if (!text.starts_with('#')) return 0;
    if (spells_missing(trim_cell(text.substr(0, text.find(delimiter_))))) return 0;
    return start + std::min(text.find_first_not_of('#'), text.size());
  }

  void continue_quoted_field(std::string_view text) {
    constexpr int most_lines = 100;
    joined_ = text;
    for (int count = 1; is_open_ && count < most_lines && lines_.next(text); ++count) {
      (joined_ += '\n') += text;
      lines_.check_length(joined_.size());
      is_open_ = !split_csv_fields(joined_, delimiter_, fields_);
    }
  }

  CsvLines lines_;
  char delimiter_;
  bool comments_;
  bool empty_rows_;
  std::string_view marker_;
  std::string joined_;
  std::vector<std::string_view> fields_;
  std::size_t line_ = 0;
  bool is_comment_ = false;
  bool is_empty_ = false;
  bool is_open_ = false;
};

}  // namespace sympost::detail
