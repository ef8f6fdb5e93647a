#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <sympost/core/error.hpp>
#include <sympost/core/read_number.hpp>
#include <sympost/core/suggest.hpp>

namespace sympost::detail {

/// Without the spaces, tabs and no-break spaces at either end.
inline std::string_view trim_cell(std::string_view text) {
  constexpr std::string_view no_break = "\u00A0";
  while (text.starts_with(' ') || text.starts_with('\t') || text.starts_with(no_break)) {
    text.remove_prefix(text.starts_with(no_break) ? no_break.size() : 1);
  }
  while (text.ends_with(' ') || text.ends_with('\t') || text.ends_with(no_break)) {
    text.remove_suffix(text.ends_with(no_break) ? no_break.size() : 1);
  }
  return text;
}

/// What stands between a field's quotes, or all of a field that has none.
inline std::string_view cell_content(std::string_view field) {
  const bool quoted = field.size() >= 2 && field.starts_with('"') && field.ends_with('"');
  return trim_cell(quoted ? field.substr(1, field.size() - 2) : field);
}

/// A field as one line of text, with doubled quotes undone.
inline std::string cell_text(std::string_view field) {
  const std::string_view content = cell_content(field);
  std::string text;
  for (std::size_t i = 0; i < content.size(); ++i) {
    text += static_cast<unsigned char>(content[i]) < ' ' ? ' ' : content[i];
    if (field.starts_with('"') && content.substr(i).starts_with("\"\"")) ++i;
  }
  return std::string(trim_cell(text));
}

/// A field for a message: in quotes, and cut short between two characters.
inline std::string cell_excerpt(std::string_view field) {
  const std::string text = cell_text(field);
  constexpr std::size_t longest = 40;
  std::size_t end = longest;
  if (text.size() <= end) return in_quotes(text);
  while (end > 0 && (text[end] & 0xC0) == 0x80) --end;
  return in_quotes(text.substr(0, end) + "...");
}

/// The ways in which people, R, pandas, SAS, databases and spreadsheets write "no value".
inline bool spells_missing(std::string_view text) {
  static constexpr auto spellings = std::to_array<std::string_view>(
      {"",          "na",     "n/a",    "n.a.",   "n.a",  "<na>",    "nan", "-nan",  "+nan",
       "-nan(ind)", "null",   "(null)", "none",   "nil",  "missing", "nd",  "n.d.",  "n/d",
       "k.a.",      "\\n",    ".",      "..",     "...",  "?",       "*",   "-",     "--",
       "---",       "\u2013", "\u2014", "\u2212", "#n/a", "#na",     "#nv", "#name?"});
  constexpr std::size_t longest = 12;
  if (text.size() > longest) return false;
  const bool spreadsheet_error =
      text.starts_with('#') && text.ends_with('!') && text.find(' ') == std::string_view::npos;
  return spreadsheet_error || std::ranges::find(spellings, ascii_lower(text)) != spellings.end();
}

/// 1 or 0 for the ways in which programs, spreadsheets and people write true and false.
inline std::optional<double> truth_value(std::string_view text) {
  static constexpr auto words = std::to_array<std::string_view>(
      {"false", "true", "no", "yes", "falsch", "wahr", "faux", "vrai"});
  constexpr std::size_t longest = 6;
  if (text.size() > longest) return {};
  const auto* const word = std::ranges::find(words, ascii_lower(text));
  if (word == words.end()) return {};
  return (word - words.begin()) % 2;
}

struct CsvCell {
  enum class Kind { missing, number, text };

  Kind kind = Kind::text;
  double value = std::numeric_limits<double>::quiet_NaN();
  char mark = 0;          ///< the decimal mark that the spelling implies, if any
  bool doubtful = false;  ///< as in 1,234: if `mark` separates thousands, `value` is 1000 too small

  [[nodiscard]] bool is_number() const { return kind == Kind::number; }
  [[nodiscard]] bool is_text() const { return kind == Kind::text; }
};

inline char other_decimal_mark(char mark) { return mark == '.' ? ',' : '.'; }

inline std::optional<double> finite_number(std::string_view text) {
  double value = 0;
  const auto [end, error] = read_number(text, value);
  if (error != std::errc() || end != text.data() + text.size() || !std::isfinite(value)) return {};
  return value;
}

/// Whether this is a whole number with `separator` between its thousands.
inline bool groups_thousands(std::string_view text, char separator) {
  if (text.starts_with('-')) text.remove_prefix(1);
  if (text.size() < 5 || text.size() % 4 == 0 || text.front() == '0') return false;
  for (std::size_t i = 0; i < text.size(); ++i) {
    const bool between_groups = (text.size() - i) % 4 == 0;
    if (between_groups ? text[i] != separator : text[i] < '0' || text[i] > '9') return false;
  }
  return true;
}

/// Undoes typography: a leading plus, the minus sign, Fortran's exponent letter, and the
/// spaces between thousands, which become the apostrophe that the Swiss write there.
inline std::string plain_spelling(std::string_view text) {
  using Change = std::pair<std::string_view, char>;
  static constexpr auto changes = std::to_array<Change>({{"\u2212", '-'},
                                                         {" ", '\''},
                                                         {"\u00A0", '\''},
                                                         {"\u202F", '\''},
                                                         {"\u2009", '\''},
                                                         {"\u2019", '\''}});
  if (text.starts_with('+') && !text.starts_with("+-")) text.remove_prefix(1);
  std::string plain(text.substr(0, text.find_first_not_of("0123456789.-")));
  text.remove_prefix(plain.size());
  while (!text.empty()) {
    const auto change =
        std::ranges::find_if(changes, [&](const Change& c) { return text.starts_with(c.first); });
    const bool fortran =
        text.size() > 1 && (text[0] == 'D' || text[0] == 'd') && (text[1] == '+' || text[1] == '-');
    plain += change != changes.end() ? change->second : fortran ? 'e' : text.front();
    text.remove_prefix(change != changes.end() ? change->first.size() : 1);
  }
  return plain;
}

/// Reads `text` as a number whose decimal mark is `mark`, with or without thousands separators.
inline std::optional<double> number_with_mark(std::string text, char mark) {
  const std::string_view whole = std::string_view(text).substr(0, text.find(mark));
  for (const char separator : {other_decimal_mark(mark), '\''}) {
    if (!groups_thousands(whole, separator)) continue;
    if (text.find(separator, whole.size()) != std::string::npos) return {};
    std::erase(text, separator);
    break;
  }
  if (text.find(other_decimal_mark(mark)) != std::string::npos) return {};
  std::ranges::replace(text, mark, '.');
  return finite_number(text);
}

/// Reads a field without knowing the file's decimal mark, and reports what it says about that.
inline CsvCell read_cell(std::string_view field) {
  using enum CsvCell::Kind;
  const std::string_view content = cell_content(field);
  if (const auto value = finite_number(content)) {
    const char mark = content.find('.') == std::string_view::npos ? '\0' : '.';
    return {number, *value, mark, groups_thousands(content, '.')};
  }
  if (spells_missing(content)) return {missing};
  constexpr std::size_t longest_number = 400;
  if (content.empty() || content.size() > longest_number ||
      (content[0] >= 'A' && content[0] <= 'z'))
    return {};

  const std::string plain = plain_spelling(content);
  const auto with_point = number_with_mark(plain, '.');
  const auto with_comma = number_with_mark(plain, ',');
  if (with_point && with_comma) {
    const std::size_t at = plain.find_first_of(".,");
    if (at == std::string::npos) return {number, *with_point};
    return {number, plain[at] == '.' ? *with_point : *with_comma, plain[at], true};
  }
  if (with_point) return {number, *with_point, '.'};
  if (with_comma) return {number, *with_comma, ','};
  return {};
}

/// What follows the number in a text such as "12%", "2.1 ± 0.1" or "5 mg": "%", "±" or "mg". It is
/// empty for a label such as "2b", a time or a date.
inline std::string_view sign_after_number(std::string_view text) {
  constexpr std::string_view months = "jan feb mar apr may jun jul aug sep oct nov dec";
  const std::size_t end = text.find_first_not_of("0123456789.,", text.starts_with('-') ? 1 : 0);
  if (end == std::string_view::npos || !read_cell(text.substr(0, end)).is_number()) return {};
  const std::string_view rest = trim_cell(text.substr(end));
  if (rest.starts_with("\u00B1") || rest.starts_with("+/-") || rest.starts_with("+-"))
    return "\u00B1";
  if (rest == "%" || rest.starts_with("\u00B0")) return rest;
  if (const std::string word = ascii_lower(rest); word == "am" || word == "pm") return {};
  const bool month =
      rest.size() >= 3 && months.find(ascii_lower(rest.substr(0, 3))) != std::string_view::npos;
  return text[end] == ' ' && !month && rest.find_first_of(" :") == std::string_view::npos ? rest
                                                                                          : "";
}

}  // namespace sympost::detail
