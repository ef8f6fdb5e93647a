#pragma once

#include <algorithm>
#include <optional>
#include <set>
#include <sstream>
#include <string>
#include <string_view>
#include <sympost/core/compiled.hpp>
#include <sympost/formula/operators.hpp>
#include <sympost/grammar/nltk.hpp>
#include <vector>

namespace sympost {

/// The cap on rules in a derivation, unless another is given. A factor of the default grammar takes
/// three or four rules.
inline constexpr std::size_t default_grammar_max_rules = 80;
/// For any other grammar. The tables of a cap grow as its square, so one of many rules gets less.
inline constexpr std::size_t user_grammar_max_rules = 128;
inline constexpr std::size_t large_grammar_rules = 500;
inline constexpr std::size_t large_grammar_max_rules = 32;

namespace detail {

// A sum of terms, each with its own coefficient. Inside a function or parentheses, a part may have
// a coefficient of its own or just a sign. Every list has one kind of item, so that all orders of
// its items are equally probable. The last kind of factor is u/(const + u), with u written once.
// The embedded VAE knows these rules by their order.
inline constexpr std::string_view default_grammar_text = R"(
Formula -> Term [0.6] | Formula '+' Term [0.4]
Term -> 'const' Factors [0.75] | 'const' [0.25]
Factors -> Factor [0.55] | Factors Factor [0.45]
Factor -> '*' Base [0.42] | '/' Base [0.21]
  | '*' Base '**' Exponent [0.15] | '/' Base '**' Exponent [0.06]
  | '*' 'sqrt' '(' Base ')' [0.035] | '/' 'sqrt' '(' Base ')' [0.03]
  | '*' Base '**' 'const' [0.055] | '*' Base '**' 'var' [0.005]
  | '/' '(' '1' '+' 'const' '/' Base ')' [0.035]
Exponent -> '2' [0.58] | '3' [0.2] | '4' [0.1] | '5' [0.045] | '6' [0.025]
  | '(' '3' '/' '2' ')' [0.05]
Base -> 'var' [0.68] | '(' Sum ')' [0.14]
  | 'exp' '(' Argument ')' [0.06] | 'log' '(' Argument ')' [0.045]
  | 'sin' '(' Argument ')' [0.03] | 'cos' '(' Argument ')' [0.03]
  | 'tanh' '(' Argument ')' [0.007] | 'asin' '(' Argument ')' [0.003]
  | 'atan' '(' Argument ')' [0.003] | 'abs' '(' Argument ')' [0.002]
Argument -> Part [0.7] | Sum [0.3]
Sum -> Offset Part [0.62] | Offset Parts [0.08] | Parts [0.3]
Parts -> Part Part [0.75] | Parts Part [0.25]
Offset -> '1' [0.6] | '-' '1' [0.1] | 'const' [0.3]
Part -> '+' 'const' Factors [0.5] | '+' '1' Factors [0.33] | '-' '1' Factors [0.17]
)";

struct AddedRule {
  std::vector<Symbol> right;  ///< of the grammar that it is added to
  double probability = 0;
};

/// The grammar with more rules for one symbol, after all its own. The others of that symbol make
/// room.
inline Grammar<std::string> with_rules(const Grammar<std::string>& grammar, const std::string& left,
                                       const std::vector<AddedRule>& added) {
  if (added.empty()) return grammar;
  GrammarBuilder<std::string> builder(grammar.source());
  builder.start(NonTerminal(grammar.name(RuleSet::start())));
  const auto items = [&](const std::vector<Symbol>& symbols) {
    std::vector<GrammarBuilder<std::string>::Item> right;
    for (const Symbol symbol : symbols) {
      if (symbol.terminal) {
        right.emplace_back(grammar.terminals()[symbol.index]);
      } else {
        right.emplace_back(NonTerminal(grammar.name(symbol.index)));
      }
    }
    return right;
  };
  double room = 1;
  for (const AddedRule& rule : added) room -= rule.probability;
  // A builder takes no disabled rule, so those come in with next to nothing and are disabled again.
  constexpr double next_to_nothing = 1e-300;
  for (const Rule& rule : grammar.rules()) {
    const std::string& name = grammar.name(rule.left);
    const bool in_use = std::ranges::any_of(grammar.alternatives(rule.left),
                                            [&](RuleId id) { return grammar.rule(id).enabled(); });
    const double probability =
        std::max(rule.probability * (name == left ? room : 1), next_to_nothing);
    builder.rule(NonTerminal(name), items(rule.right),
                 in_use ? std::optional(probability) : std::nullopt, rule.line);
  }
  for (const AddedRule& rule : added)
    builder.rule(NonTerminal(left), items(rule.right), rule.probability);
  return builder.build().without(
      [&](RuleId id) { return id < grammar.rules().size() && !grammar.rule(id).enabled(); });
}

/// What messages call it. Any list of operators follows, after " with ".
inline constexpr std::string_view default_grammar_name = "the default grammar";

/// The grammar with a rule for each of `functions`, as probable as a sine.
inline Grammar<std::string> with_functions(Grammar<std::string> standard,
                                           const std::vector<const Operator*>& functions) {
  if (functions.empty()) return standard;
  constexpr double added = 0.03;
  const double total = 1 + (added * static_cast<double>(functions.size()));
  GrammarBuilder<std::string> builder(standard.source());
  std::vector<GrammarBuilder<std::string>::Item> right;
  for (const Rule& rule : standard.rules()) {
    right.clear();
    for (const Symbol symbol : rule.right) {
      if (symbol.terminal) {
        right.emplace_back(standard.terminals()[symbol.index]);
      } else {
        right.emplace_back(NonTerminal(standard.name(symbol.index)));
      }
    }
    const std::string& left = standard.name(rule.left);
    builder.rule(NonTerminal(left), right, rule.probability / (left == "Base" ? total : 1));
  }
  for (const Operator* function : functions) {
    right = {function->name, "(", NonTerminal("Argument"), ")"};
    if (function->only_if_called) right = {function->name + "(", NonTerminal("Argument"), ")"};
    if (function->arity == 2) right.insert(right.end() - 1, {",", NonTerminal("Argument")});
    builder.rule(NonTerminal("Base"), right, added / total);
  }
  return builder.build();
}

/// The operator that a name in a list of operators stands for.
inline std::string operator_symbol(const std::string& name) {
  if (name == "add") return "+";
  if (name == "sub") return "-";
  if (name == "mul") return "*";
  if (name == "div") return "/";
  return name == "pow" || name == "^" ? "**" : name;
}

/// `default_grammar`, from the text that it has in this or an earlier release.
SYMPOST_API Grammar<std::string> with_operators(std::string_view text,
                                                const std::vector<std::string>& operators,
                                                const OperatorTable& table);

/// The list of operators that a default grammar was made with; nothing for any other grammar.
inline std::optional<std::vector<std::string>> default_operators(
    const Grammar<std::string>& grammar, const OperatorTable& table) {
  if (!grammar.source().starts_with(default_grammar_name)) return std::nullopt;
  std::istringstream words(grammar.source().substr(default_grammar_name.size()));
  std::vector<std::string> operators;
  std::string word;
  for (words >> word; words >> word;) operators.push_back(word);
  const auto made = with_operators(default_grammar_text, operators, table);
  const auto odds = [](const Rule& rule) { return rule.probability; };
  if (same_rules(made, grammar) &&
      std::ranges::equal(made.rules(), grammar.rules(), {}, odds, odds)) {
    return operators;
  }
  return std::nullopt;
}

#if !defined(SYMPOST_COMPILED) || defined(SYMPOST_UNIT_MODEL)

SYMPOST_API Grammar<std::string> with_operators(std::string_view text,
                                                const std::vector<std::string>& operators,
                                                const OperatorTable& table) {
  std::set<std::string> allowed{"+", "*"};
  for (const std::string& name : operators) {
    const std::string symbol = operator_symbol(name);
    const bool infix =
        symbol == "+" || symbol == "-" || symbol == "*" || symbol == "/" || symbol == "**";
    if (!infix && table.find(symbol) == nullptr) {
      std::string known = "+ - * / **";
      for (const Operator& function : table.all()) known += " " + function.name;
      throw InputError(in_quotes(name) + " is not an operator; choose from " + known);
    }
    allowed.insert(symbol);
  }
  std::vector<const Operator*> missing;
  const std::size_t standard_count = OperatorTable().all().size();
  for (std::size_t i = 0; i < table.all().size(); ++i) {
    const Operator& function = table.all()[i];
    const bool wanted = operators.empty() ? i >= standard_count : allowed.contains(function.name);
    const bool present = text.find(in_quotes(function.name) + " '('") != std::string_view::npos;
    if (wanted && !present) missing.push_back(&function);
  }
  std::string name(default_grammar_name);
  if (!operators.empty()) {
    name += " with";
    for (const std::string& symbol : allowed) name += " " + symbol;
  }
  auto grammar = with_functions(read_nltk(text, name), missing);
  if (operators.empty()) return grammar;
  return grammar.without([&](RuleId id) {
    return std::ranges::any_of(grammar.rule(id).right, [&](const Symbol& symbol) {
      if (!symbol.terminal) return false;
      const std::string& word = grammar.terminals()[symbol.index];
      const bool is_operator =
          word == "-" || word == "/" || word == "**" || table.find(word) != nullptr;
      return is_operator && !allowed.contains(word);
    });
  });
}

#endif

}  // namespace detail

/// The grammar that stands for no particular knowledge. If `operators` lists any (`+ - * / **` and
/// function names), the rules that need others are disabled, and listed functions that it lacks are
/// added. Without a list, it gains the functions that were added to `table`. Sums and products are
/// its skeleton, and always stay.
inline Grammar<std::string> default_grammar(const std::vector<std::string>& operators = {},
                                            const OperatorTable& table = {}) {
  return detail::with_operators(detail::default_grammar_text, operators, table);
}

}  // namespace sympost
