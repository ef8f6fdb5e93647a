#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <sympost/core/read_number.hpp>
#include <sympost/grammar/grammar.hpp>
#include <sympost/grammar/lines.hpp>
#include <unordered_set>
#include <utility>
#include <vector>

namespace sympost {

namespace detail {

/// The length of the non-terminal's name that starts a text. An arrow ends it.
inline std::size_t nltk_name_length(std::string_view text) {
  std::size_t size = 0;
  for (; size < text.size() && !text.substr(size).starts_with("->"); ++size) {
    const char c = text[size];
    const bool word = (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') ||
                      c == '_' || static_cast<unsigned char>(c) >= 0x80U;
    if (!word && (size == 0 || std::string_view("/^<>-").find(c) == std::string_view::npos)) break;
  }
  return size;
}

class NltkReader {
 public:
  NltkReader(std::string_view text, const std::string& source)
      : cursor_(text, source), builder_(source) {}

  Grammar<std::string> read() && {
    while (cursor_.next_line()) {
      if (cursor_.at_end()) continue;
      if (cursor_.rest().starts_with("%start")) {
        read_start();
        continue;
      }
      if (left_.name.empty() || !cursor_.skip("|")) read_left();
      read_alternative();
      while (cursor_.skip("|")) read_alternative();
    }
    return builder_.build();
  }

 private:
  NonTerminal read_name(const char* expected) {
    const std::size_t size = nltk_name_length(cursor_.rest());
    if (size == 0)
      cursor_.fail("expected " + std::string(expected) + ", found " + cursor_.excerpt());
    return NonTerminal(std::string(cursor_.take(size)));
  }

  void read_start() {
    if (started_) cursor_.fail("%start must come once, before the first rule");
    started_ = cursor_.skip("%start");
    cursor_.skip_blanks();
    builder_.start(read_name("the start symbol"), cursor_.line());
    cursor_.skip_blanks();
    if (!cursor_.at_end()) cursor_.fail("expected the end of the line, found " + cursor_.excerpt());
  }

  void read_left() {
    if (cursor_.rest().find("::=") < cursor_.rest().find_first_of("'\"#")) {
      cursor_.fail("'::=' is BNF; write '->', or give the file a name that ends in .bnf");
    }
    started_ = true;
    left_ = read_name("a rule such as S -> 'x'");
    skip_space();
    if (cursor_.skip("->")) return;
    cursor_.fail("expected '->' after " + in_quotes(left_.name) + ", found " + cursor_.excerpt());
  }

  /// Skips blanks, and line ends after a backslash.
  void skip_space() {
    for (cursor_.skip_blanks(); cursor_.skip("\\");) {
      cursor_.skip_blanks();
      if (!cursor_.at_end()) cursor_.fail("a backslash continues a rule only at the end of a line");
      cursor_.next_line();
    }
  }

  void read_alternative() {
    std::vector<GrammarBuilder<std::string>::Item> right;
    std::optional<double> probability;
    const std::size_t bar_line = cursor_.line();
    skip_space();
    const std::size_t line = cursor_.line();
    bool blank = true;
    for (; !cursor_.at_end() && !cursor_.rest().starts_with('|'); skip_space()) {
      if (probability) cursor_.fail("expected '|' after a probability, found " + cursor_.excerpt());
      if (cursor_.skip("[")) {
        probability = read_probability();
      } else if (!cursor_.at_quote()) {
        right.emplace_back(read_name("a name, a terminal in quotes, [probability] or '|'"));
      } else if (const auto text = cursor_.take_quoted(); !text.empty()) {
        right.emplace_back(std::string(text));
      }
      blank = false;
    }
    builder_.rule(left_, right, probability, blank ? bar_line : line);
  }

  double read_probability() {
    cursor_.skip_blanks();
    const std::string_view rest = cursor_.rest();
    double value = 0;
    const auto [end, error] = read_number(rest, value);
    if (error == std::errc()) cursor_.take(static_cast<std::size_t>(end - rest.data()));
    cursor_.skip_blanks();
    if (error != std::errc() || !cursor_.skip("]")) {
      cursor_.fail("expected a probability such as [0.25] in a rule for " + in_quotes(left_.name) +
                   ", found " + cursor_.excerpt());
    }
    return value;
  }

  LineCursor cursor_;
  GrammarBuilder<std::string> builder_;
  NonTerminal left_{""};
  bool started_ = false;
};

/// The grammar's names, with a stand-in for each that the notation cannot write.
inline std::vector<std::string> nltk_names(const RuleSet& rules) {
  std::vector<std::string> names;
  names.reserve(rules.nonterminal_count());
  for (std::uint32_t i = 0; i < rules.nonterminal_count(); ++i) names.push_back(rules.name(i));
  const std::unordered_set<std::string> taken(names.begin(), names.end());
  for (std::size_t i = 0; i < names.size(); ++i) {
    if (!names[i].empty() && nltk_name_length(names[i]) == names[i].size()) continue;
    names[i] = "N" + std::to_string(i);
    while (taken.contains(names[i])) names[i] += '_';
  }
  return names;
}

inline std::string nltk_terminal(const std::string& text) {
  const char quote = text.find('\'') == std::string::npos ? '\'' : '"';
  if (text.find_first_of(std::string{quote, '\r', '\n', '\0'}) != std::string::npos) {
    throw InputError("NLTK's notation cannot spell the terminal " + in_quotes(text));
  }
  return quote + text + quote;
}

/// Twelve digits, and no exponent, which NLTK does not read.
inline std::string nltk_probability(double probability) {
  std::string text = stated_probability(probability);
  const std::size_t e = text.find('e');
  if (e == std::string::npos) return text;
  const std::size_t zeros = std::stoul(text.substr(e + 2)) - 1;
  text.erase(e);
  std::erase(text, '.');
  return "0." + std::string(zeros, '0') + text;
}

}  // namespace detail

/// Reads a grammar in NLTK's notation; `source` names it in messages.
///
///     S -> S '+' T [0.4] | T       # alternatives without a probability share the rest
///     T -> 'sin' '(' S ')'
///        | "x"
///
/// A rule goes on in a line that starts with `|`, or after a backslash. An alternative with no
/// symbols, or with `''`, is empty. The first left side is the start symbol, unless `%start NAME`
/// comes before it.
inline Grammar<std::string> read_nltk(std::string_view text,
                                      const std::string& source = "grammar") {
  return detail::NltkReader(text, source).read();
}

/// Text that `read_nltk` and NLTK's `PCFG.fromstring` read back, one rule to a line, without
/// disabled rules and without what only they reach.
inline std::string to_nltk(const Grammar<std::string>& grammar) {
  detail::require_rules(grammar);
  const std::vector<std::string> names = detail::nltk_names(grammar);
  const std::vector<bool> reached = grammar.reachable();
  std::string text;
  for (const Rule& rule : grammar.rules()) {
    if (!rule.enabled() || !reached[rule.left]) continue;
    if (text.empty() && rule.left != RuleSet::start()) text += "%start " + names[0] + '\n';
    text += names[rule.left] + " ->";
    for (const auto [terminal, index] : rule.right) {
      text += ' ';
      text += terminal ? detail::nltk_terminal(grammar.terminals()[index]) : names[index];
    }
    text += " [" + detail::nltk_probability(rule.probability) + "]\n";
  }
  return text;
}

}  // namespace sympost
