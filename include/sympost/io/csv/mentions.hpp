#pragma once

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <sympost/formula/operators.hpp>
#include <sympost/grammar/grammar.hpp>
#include <vector>

// What formulas say of columns, before there is a vocabulary to read them with.
namespace sympost::detail {

/// The words of some formulas, or of parts of them, that could mean a column.
struct Mentions {
  std::set<std::string> names;
  std::set<std::size_t> places;  ///< as in x[:, 1]
  bool open_index = false;       ///< the last text ends where the index of x[ is due

  void add(std::string_view text) {
    open_index = false;
    while (!text.empty()) {
      if (is_name_start(text[0])) {
        add_word(text);
      } else if (is_digit(text[0])) {
        skip_number(text);
      } else {
        text.remove_prefix(1);
      }
    }
  }

 private:
  static bool take(std::string_view& text, std::string_view word) {
    text.remove_prefix(std::min(text.find_first_not_of(" \t\r\n"), text.size()));
    const bool found = text.starts_with(word);
    if (found) text.remove_prefix(word.size());
    return found;
  }

  /// With the letter of its exponent.
  static void skip_number(std::string_view& text) {
    text.remove_prefix(std::min(text.find_first_not_of("0123456789."), text.size()));
    if (text.starts_with('e') || text.starts_with('E')) text.remove_prefix(1);
  }

  void add_word(std::string_view& text) {
    take(text, "np.");
    const std::string name(text.begin(), std::ranges::find_if_not(text, is_name_part));
    text.remove_prefix(name.size());
    if (name == "x") take(text, ".iloc");
    if (name == "x" && take(text, "[")) {
      add_place(text);
    } else if (!name.empty() && !take(text, "(") && !take(text, "[")) {
      names.insert(name);
    }
  }

  void add_place(std::string_view& text) {
    if (take(text, ":")) take(text, ",");
    take(text, "");
    open_index = text.empty();
    std::size_t place = 0;
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), place);
    if (error == std::errc()) places.insert(place);
  }
};

/// A grammar's terminals, and every x[i] that it spells in pieces. An index that can be `any_index`
/// stands for every input alike, and is left out.
inline std::vector<std::string> formula_parts(const Grammar<std::string>& grammar,
                                              std::size_t any_index) {
  std::vector<std::string> parts = grammar.terminals();
  std::vector<bool> opens;
  for (const std::string& terminal : parts) {
    Mentions mentions;
    mentions.add(terminal);
    opens.push_back(mentions.open_index);
  }
  std::set<std::uint32_t> indices;  // the non-terminals that follow
  for (const Rule& rule : grammar.rules()) {
    for (std::size_t i = 1; i < rule.right.size(); ++i) {
      const Symbol before = rule.right[i - 1];
      if (!before.terminal || !opens[before.index]) continue;
      if (rule.right[i].terminal) {
        parts.push_back("x[" + grammar.terminals()[rule.right[i].index]);
      } else {
        indices.insert(rule.right[i].index);
      }
    }
  }
  for (const std::uint32_t index : indices) {
    std::set<std::string> spelled;
    for (const RuleId id : grammar.alternatives(index)) {
      const auto& right = grammar.rule(id).right;
      if (right.size() == 1 && right[0].terminal)
        spelled.insert("x[" + grammar.terminals()[right[0].index]);
    }
    if (spelled.contains("x[" + std::to_string(any_index))) continue;
    parts.insert(parts.end(), spelled.begin(), spelled.end());
  }
  return parts;
}

}  // namespace sympost::detail
