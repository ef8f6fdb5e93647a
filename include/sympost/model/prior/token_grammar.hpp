#pragma once

#include <algorithm>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <sympost/formula/read.hpp>
#include <sympost/grammar/grammar.hpp>
#include <sympost/grammar/parser.hpp>
#include <tuple>
#include <utility>
#include <vector>

namespace sympost::detail {

struct AssembledRules : RuleSet {
  AssembledRules(std::vector<std::string> names, std::size_t terminals, std::vector<Rule> rules,
                 std::string source)
      : RuleSet(std::move(names), terminals, std::move(rules), std::move(source)) {}
};

/// A grammar bound to the data's columns, with its terminals read as formula tokens once and for
/// all. `var` becomes the last non-terminal, with a rule for each column after the grammar's own.
class TokenGrammar {
 public:
  /// Adds the grammar's named constants to the vocabulary.
  TokenGrammar(const Grammar<std::string>& grammar, Vocabulary& vocabulary)
      : texts_(grammar.terminals()), rules_(bind(grammar, vocabulary)), parser_(tokenised()) {}

  [[nodiscard]] const RuleSet& rules() const { return rules_; }

  /// A terminal as formulas write it: a column's heading becomes its alias.
  static const std::string& formula_text(const std::string& terminal,
                                         const Vocabulary& vocabulary) {
    const auto& columns = vocabulary.columns();
    const auto column = std::ranges::find(columns, terminal);
    const bool heading = column != columns.end() && terminal != "pi" && terminal != "const" &&
                         !vocabulary.operators().reserves(terminal) && !is_digit(terminal[0]);
    return heading ? vocabulary.variables()[column - columns.begin()] : terminal;
  }

  /// Nothing if the terminal is only part of a token, as a digit of a number is.
  [[nodiscard]] const std::optional<std::vector<Token>>& tokens_of(std::uint32_t terminal) const {
    return tokens_[terminal];
  }

  /// Nothing if that holds for any of its terminals.
  [[nodiscard]] std::optional<std::vector<Token>> tokens(std::span<const RuleId> derivation) const {
    std::vector<Token> result;
    result.reserve(2 * derivation.size());
    bool whole = true;
    for_each_terminal(rules_, derivation, [&](std::uint32_t terminal) {
      whole = whole && tokens_[terminal].has_value();
      if (whole) result.insert(result.end(), tokens_[terminal]->begin(), tokens_[terminal]->end());
    });
    if (!whole) return std::nullopt;
    return result;
  }

  [[nodiscard]] std::string text(std::span<const RuleId> derivation) const {
    std::string result;
    for_each_terminal(rules_, derivation,
                      [&](std::uint32_t terminal) { result += texts_[terminal]; });
    return result;
  }

  /// The most probable derivation of exactly these tokens.
  [[nodiscard]] std::optional<Derivation> parse(std::span<const Token> tokens) const {
    std::vector<std::uint32_t> words;
    for (const Token& token : tokens) {
      const auto found = numbers_.find(identity(token));
      if (found == numbers_.end()) return std::nullopt;
      words.push_back(found->second);
    }
    auto found = parser_.parse(words);
    if (!found) return std::nullopt;
    return std::move(found->derivation);
  }

 private:
  static constexpr int max_indexed_constants = 100;

  using Identity = std::tuple<Token::Kind, Op, std::uint16_t, std::uint16_t, double>;

  static Identity identity(const Token& token) {
    const Node& node = token.node;
    return {token.kind, node.op, node.index, node.name, node.op == Op::number ? node.value : 0};
  }

  static std::vector<std::string> names_of(const RuleSet& rules) {
    std::vector<std::string> names;
    names.reserve(rules.nonterminal_count());
    for (std::uint32_t i = 0; i < rules.nonterminal_count(); ++i) names.push_back(rules.name(i));
    return names;
  }

  void read_terminals(Vocabulary& vocabulary) {
    for (std::string& text : texts_) {
      text = formula_text(text, vocabulary);
      // PonyGE2's c[<i>] names its constants in pieces.
      for (int i = 0; i < max_indexed_constants && text.ends_with("c["); ++i) {
        FormulaLexer("c[" + std::to_string(i) + "]", vocabulary, &vocabulary, {}).tokens();
      }
      try {
        tokens_.emplace_back(FormulaLexer(text, vocabulary, &vocabulary, {}).tokens());
      } catch (const InputError&) {
        tokens_.emplace_back();  // it may make sense once joined to its neighbours
      }
    }
  }

  RuleSet bind(const Grammar<std::string>& grammar, Vocabulary& vocabulary) {
    const auto var = grammar.terminal_index("var");
    const auto nonterminal = static_cast<std::uint32_t>(grammar.nonterminal_count());
    if (var) texts_[*var] = " ";
    std::vector<Rule> rules = grammar.rules();
    for (Rule& rule : rules) {
      if (var) std::ranges::replace(rule.right, Symbol{true, *var}, Symbol{false, nonterminal});
    }
    const auto& variables = vocabulary.variables();
    require(!variables.empty(), "a prior needs at least one input column");
    require(rules.size() + variables.size() <= GrammarLimits::rules,
            "the grammar's rules and the input columns are together more than 65535");
    for (const std::string& name : variables) {
      rules.push_back({.left = nonterminal,
                       .right = {{true, static_cast<std::uint32_t>(texts_.size())}},
                       .probability = 1 / static_cast<double>(variables.size())});
      texts_.push_back(name);
    }
    read_terminals(vocabulary);
    auto names = names_of(grammar);
    names.emplace_back("var");
    return AssembledRules(std::move(names), texts_.size(), std::move(rules), grammar.source());
  }

  /// The same rules over single tokens. Number 0 stands for any part of a token.
  RuleSet tokenised() {
    std::vector<Rule> rules = rules_.rules();
    for (Rule& rule : rules) {
      std::vector<Symbol> right;
      for (const Symbol symbol : rule.right) {
        if (!symbol.terminal || !tokens_[symbol.index]) {
          right.push_back(symbol.terminal ? Symbol{true, 0} : symbol);
          continue;
        }
        for (const Token& token : *tokens_[symbol.index]) {
          right.push_back(
              {true, numbers_.emplace(identity(token), numbers_.size() + 1).first->second});
        }
      }
      rule.right = std::move(right);
    }
    return AssembledRules(names_of(rules_), numbers_.size() + 1, std::move(rules), rules_.source());
  }

  std::vector<std::string> texts_;                         ///< by terminal
  std::vector<std::optional<std::vector<Token>>> tokens_;  ///< by terminal
  std::map<Identity, std::uint32_t> numbers_;
  RuleSet rules_;
  Parser parser_;
};

}  // namespace sympost::detail
