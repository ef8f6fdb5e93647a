#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <sympost/core/error.hpp>
#include <sympost/grammar/rule_set.hpp>
#include <utility>

namespace sympost::detail {

/// Walks through a grammar or parameter file line by line, whatever its line ends, and knows the
/// place for messages.
class LineCursor {
 public:
  LineCursor(std::string_view text, std::string source) : text_(text), source_(std::move(source)) {
    if (text.size() > GrammarLimits::text_bytes) {
      throw InputError({source_}, "is longer than the limit of " +
                                      std::to_string(GrammarLimits::text_bytes) + " bytes");
    }
    if (text.find('\0') != std::string_view::npos) {
      throw InputError({source_}, "is not UTF-8 text; save it with that encoding");
    }
    if (text_.starts_with("\xEF\xBB\xBF")) text_.remove_prefix(3);
  }

  /// Moves to the first visible character of the next line; false if there is no line left.
  bool next_line() {
    if (text_.empty()) return false;
    line_ = rest_ = text_.substr(0, text_.find_first_of("\r\n"));
    text_.remove_prefix(line_.size());
    text_.remove_prefix(text_.starts_with("\r\n") ? 2 : std::min<std::size_t>(text_.size(), 1));
    ++number_;
    if (line_.size() > GrammarLimits::line_bytes) {
      fail("the line is longer than the limit of " + std::to_string(GrammarLimits::line_bytes) +
           " bytes");
    }
    skip_blanks();
    return true;
  }

  /// What is left of the line.
  [[nodiscard]] std::string_view rest() const { return rest_; }
  [[nodiscard]] std::size_t line() const { return number_; }
  [[nodiscard]] const std::string& source() const { return source_; }

  /// Whether nothing but a comment is left of the line.
  [[nodiscard]] bool at_end() const { return rest_.empty() || rest_.front() == '#'; }

  std::string_view take(std::size_t count) {
    const std::string_view taken = rest_.substr(0, count);
    rest_.remove_prefix(taken.size());
    return taken;
  }

  bool skip(std::string_view prefix) {
    return rest_.starts_with(prefix) && !take(prefix.size()).empty();
  }
  void skip_blanks() { take(rest_.find_first_not_of(" \t")); }

  [[nodiscard]] bool at_quote() const { return rest_.starts_with('\'') || rest_.starts_with('"'); }

  /// The text between the quote at the cursor and its partner.
  std::string_view take_quoted() {
    const std::size_t close = rest_.find(rest_.front(), 1);
    if (close == std::string_view::npos) fail("this quote is never closed");
    return take(close + 1).substr(1, close - 1);
  }

  /// The next few characters, to show in a message.
  [[nodiscard]] std::string excerpt() const {
    if (rest_.empty()) return "the end of the line";
    std::size_t size = std::min({rest_.find_first_of(" \t", 1), rest_.size(), std::size_t{20}});
    while (size < rest_.size() && size < 24 && continues_character(rest_[size])) ++size;
    return in_quotes(rest_.substr(0, size));
  }

  [[noreturn]] void fail(const std::string& cause) const {
    const std::string_view before = line_.substr(0, line_.size() - rest_.size());
    const auto extra = static_cast<std::size_t>(std::ranges::count_if(before, continues_character));
    throw InputError({source_, number_, before.size() - extra + 1}, cause);
  }

 private:
  static bool continues_character(char byte) {
    return (static_cast<unsigned char>(byte) & 0xC0U) == 0x80U;
  }

  std::string_view text_;
  std::string source_;
  std::string_view line_;
  std::string_view rest_;
  std::size_t number_ = 0;
};

inline std::string_view without_outer_blanks(std::string_view text) {
  text.remove_prefix(std::min(text.find_first_not_of(" \t"), text.size()));
  return text.substr(0, text.find_last_not_of(" \t") + 1);
}

}  // namespace sympost::detail
