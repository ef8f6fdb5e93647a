#pragma once

#include <algorithm>
#include <string>
#include <sympost/model/default_grammar.hpp>
#include <vector>

/// How a copy of a grammar differs from it.
struct GrammarCopy {
  bool reversed = false;  ///< the order of the rules
  bool joined = false;    ///< neighbouring terminals become one, except for `var`
  /// Rules to put first, each as its left side in the original and then its terminals. They share
  /// what the others leave, so there must be one for a left side at most.
  std::vector<std::vector<std::string>> added;
};

/// Every non-terminal is renamed.
inline sympost::Grammar<std::string> copy_of(const sympost::Grammar<std::string>& grammar,
                                             const GrammarCopy& plan = {}) {
  using namespace sympost;
  using Builder = GrammarBuilder<std::string>;
  const auto renamed = [](const std::string& name) {
    return NonTerminal(std::string(name.rbegin(), name.rend()));
  };
  Builder builder("a copy");
  builder.start(renamed(grammar.name(0)));
  for (const auto& rule : plan.added) {
    builder.rule(renamed(rule[0]), std::vector<Builder::Item>(rule.begin() + 1, rule.end()));
  }
  std::vector<Rule> rules = grammar.rules();
  if (plan.reversed) std::ranges::reverse(rules);
  for (const Rule& rule : rules) {
    std::vector<Builder::Item> right;
    bool joinable = false;
    for (const auto [terminal, index] : rule.right) {
      const bool joins = plan.joined && terminal && grammar.terminals()[index] != "var";
      if (joins && joinable) {
        std::get<std::string>(right.back()) += grammar.terminals()[index];
      } else if (terminal) {
        right.emplace_back(grammar.terminals()[index]);
      } else {
        right.emplace_back(renamed(grammar.name(index)));
      }
      joinable = joins;
    }
    const std::string& left = grammar.name(rule.left);
    const bool shares = std::ranges::any_of(plan.added, [&](auto& own) { return own[0] == left; });
    builder.rule(renamed(left), right, rule.probability * (shares ? 0.7 : 1));
  }
  return builder.build();
}
