#pragma once

#include <charconv>
#include <cstddef>
#include <string>
#include <string_view>
#include <sympost/grammar/grammar.hpp>
#include <sympost/grammar/lines.hpp>
#include <unordered_set>
#include <utility>
#include <vector>

namespace sympost {

struct BnfOptions {
  std::size_t variables = 0;  ///< what `GE_RANGE:dataset_n_vars` stands for; 0 refuses it
};

namespace detail {

/// The length of the `<name>` that starts a text, or 0.
inline std::size_t bnf_name_length(std::string_view text) {
  if (!text.starts_with('<')) return 0;
  const std::size_t close = text.find_first_of("<>| \t", 1);
  return close != std::string_view::npos && close > 1 && text[close] == '>' ? close + 1 : 0;
}

class BnfReader {
 public:
  BnfReader(std::string_view text, const std::string& source, BnfOptions options)
      : cursor_(text, source), builder_(source), options_(options) {}

  Grammar<std::string> read() && {
    while (cursor_.next_line()) {
      while (!cursor_.at_end()) read_part();
      blanks_.clear();
    }
    end_rule();
    return builder_.build();
  }

 private:
  static bool defines(std::string_view after_name) {
    const std::size_t visible = after_name.find_first_not_of(" \t");
    return visible != std::string_view::npos && after_name.substr(visible).starts_with("::=");
  }

  void read_part() {
    const std::string_view rest = cursor_.rest();
    const std::size_t name = bnf_name_length(rest);
    if (name > 0 && defines(rest.substr(name))) {
      start_rule(rest.substr(1, name - 2));
      cursor_.take(rest.find("::=", name) + 3);
    } else if (left_.name.empty()) {
      cursor_.fail("expected a rule such as <e> ::= x[0], found " + cursor_.excerpt());
    } else if (cursor_.skip("|")) {
      end_alternative();
    } else if (rest.front() == ' ' || rest.front() == '\t') {
      blanks_ += cursor_.take(1);
    } else {
      read_symbol(name);
    }
  }

  /// Blanks count only between two symbols on one line.
  void read_symbol(std::size_t name_length) {
    const bool first = line_ == 0;
    if (first) line_ = cursor_.line();
    blank_rule_line_ = 0;
    if (!first) text_ += blanks_;
    blanks_.clear();
    if (range_ > 0 || (!first && cursor_.rest().starts_with("GE_RANGE:"))) {
      cursor_.fail("GE_RANGE must be a whole alternative of " + in_quotes(left_.name));
    }
    if (name_length > 0) {
      end_terminal();
      right_.emplace_back(
          NonTerminal(std::string(cursor_.take(name_length).substr(1, name_length - 2))));
    } else if (cursor_.skip("GE_RANGE:")) {
      read_range();
    } else {
      text_ += cursor_.at_quote() ? cursor_.take_quoted() : cursor_.take(1);
    }
  }

  void read_range() {
    const std::string_view word = cursor_.rest().substr(0, cursor_.rest().find_first_of(" \t|#"));
    const char* const last = word.data() + word.size();
    if (word == "dataset_n_vars" || word == "dataset_n_is") {
      range_ = options_.variables;
      if (range_ == 0) cursor_.fail("GE_RANGE:" + std::string(word) + " needs data with inputs");
    } else if (std::from_chars(word.data(), last, range_).ptr != last || range_ == 0) {
      cursor_.fail("expected a positive count or dataset_n_vars after GE_RANGE:, found " +
                   cursor_.excerpt());
    }
    cursor_.take(word.size());
  }

  void start_rule(std::string_view name) {
    end_rule();
    left_.name = name;
    blank_rule_line_ = cursor_.line();
    if (!defined_.emplace(name).second) {
      cursor_.fail(in_quotes(name) + " is defined twice; join its alternatives with '|'");
    }
  }

  void end_rule() {
    end_alternative();
    if (blank_rule_line_ == 0) return;
    throw InputError({cursor_.source(), blank_rule_line_},
                     in_quotes(left_.name) + " has no alternatives");
  }

  void end_terminal() {
    if (!text_.empty()) right_.emplace_back(std::exchange(text_, {}));
  }

  /// As in PonyGE2, a blank alternative is skipped, while `""` is an empty one.
  void end_alternative() {
    end_terminal();
    for (std::size_t i = 0; i < range_; ++i) builder_.rule(left_, {std::to_string(i)}, {}, line_);
    if (line_ != 0 && range_ == 0) builder_.rule(left_, right_, {}, line_);
    right_.clear();
    line_ = range_ = 0;
  }

  LineCursor cursor_;
  GrammarBuilder<std::string> builder_;
  BnfOptions options_;
  std::unordered_set<std::string> defined_;
  NonTerminal left_{""};
  std::size_t blank_rule_line_ = 0;  ///< 0 once the rule has an alternative

  // The alternative being read.
  std::vector<GrammarBuilder<std::string>::Item> right_;
  std::string text_;
  std::string blanks_;
  std::size_t line_ = 0;  ///< 0 while it is blank
  std::size_t range_ = 0;
};

}  // namespace detail

/// Reads a grammar in PonyGE2's notation; `source` names it in messages.
///
///     <e> ::= (<e>+<e>) | np.sin(<e>)   # a comment
///           | x[<i>] | "a|b"
///     <i> ::= GE_RANGE:dataset_n_vars
///
/// The first rule is the start, and a rule runs until the next `<name> ::=`. All the text between
/// two non-terminals is one terminal, so a yield is to be joined with nothing in between. Quotes
/// protect `|`, `#` and `<`. Alternatives are equally probable, and keep their order and their
/// duplicates, as the mapping of codons needs. Names are stored without their brackets.
inline Grammar<std::string> read_bnf(std::string_view text, const std::string& source = "grammar",
                                     BnfOptions options = {}) {
  return detail::BnfReader(text, source, options).read();
}

}  // namespace sympost
