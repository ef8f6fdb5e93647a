#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <sympost/core/math.hpp>
#include <sympost/grammar/closure.hpp>
#include <sympost/grammar/rule_set.hpp>
#include <vector>

namespace sympost::detail {

/// The log-probabilities of a set of derivations, and of the best among them.
struct ParseWeight {
  double total = -infinity;
  double best = -infinity;

  [[nodiscard]] bool possible() const { return best > -infinity; }
  ParseWeight operator*(ParseWeight other) const {
    return {total + other.total, best + other.best};
  }
};

/// All that a parser can work out before it sees a string. Empty derivations and chains of unit
/// rules are summed here, because there can be infinitely many of them.
class ParserTables {
 public:
  /// A rule with a dot before one of its symbols, or at its end. A rule's states are consecutive.
  struct State {
    Symbol next;
    std::uint32_t left = 0;
    RuleId rule = 0;
    bool first = false;
    bool end = false;
  };

  /// A state, weighted by its rule and by the emptiness of some of the rule's other symbols.
  struct Entry {
    std::uint32_t state;
    ParseWeight weight;
  };

  /// Index a non-terminal's facts by its number.
  struct Facts {
    ParseWeight empty;                    ///< of deriving the empty string
    RuleId empty_rule = 0;                ///< the first rule of the best way to do so
    std::vector<Entry> opens;             ///< where all the symbols before it can be empty
    std::vector<Entry> fills;             ///< where all the other symbols can be empty
    std::vector<std::uint32_t> predicts;  ///< the non-terminals that open its own rules
  };

  explicit ParserTables(const RuleSet& rules)
      : facts(rules.nonterminal_count()), terminal_opens(rules.terminal_count()) {
    require_rules(rules);
    std::size_t work = 0;
    find_best_empty_derivations(rules);
    sum_empty_derivations(rules, work);
    closure = PathClosure(unit_graph(rules, /*nullable_only=*/false), work, rules.source());
    for (std::size_t id = 0; id < rules.rules().size(); ++id) {
      add_rule(rules.rules()[id], static_cast<RuleId>(id));
    }
    for (Facts& symbol : facts) {
      std::ranges::sort(symbol.predicts);
      symbol.predicts.erase(std::ranges::unique(symbol.predicts).begin(), symbol.predicts.end());
    }
  }

  [[nodiscard]] ParseWeight empty(Symbol symbol) const {
    return symbol.terminal ? ParseWeight{} : facts[symbol.index].empty;
  }

  std::vector<State> states;
  std::vector<std::uint32_t> end_states;  ///< by rule
  std::vector<Facts> facts;
  std::vector<std::vector<Entry>> terminal_opens;
  PathClosure closure;  ///< over `fills`

 private:
  /// Calls `visit(position, before, after)` with the weight of the rule and of its symbols before
  /// the position being empty, and with that of the symbols after it being empty.
  template <class Visit>
  void for_each_opening(const Rule& rule, Visit visit) const {
    std::vector<ParseWeight> from(rule.right.size() + 1, ParseWeight{0, 0});
    for (std::size_t i = rule.right.size(); i-- > 0;) from[i] = from[i + 1] * empty(rule.right[i]);
    ParseWeight before{rule.log_probability, rule.log_probability};
    for (std::uint32_t i = 0; i < rule.right.size() && before.possible(); ++i) {
      visit(i, before, from[i + 1]);
      before = before * empty(rule.right[i]);
    }
  }

  /// U(A, B): the probability that one rule turns A into B and otherwise nothing.
  [[nodiscard]] PathClosure::Graph unit_graph(const RuleSet& rules, bool nullable_only) const {
    PathClosure::Graph graph(facts.size());
    for (const Rule& rule : rules.rules()) {
      for_each_opening(rule, [&](std::uint32_t i, ParseWeight before, ParseWeight after) {
        const Symbol child = rule.right[i];
        if (child.terminal || !after.possible()) return;
        if (nullable_only && !empty(child).possible()) return;
        graph[rule.left].push_back({child.index, (before * after).total});
      });
    }
    return graph;
  }

  void find_best_empty_derivations(const RuleSet& rules) {
    const auto cost = [](const Rule& rule, const std::vector<double>& costs) {
      double sum = rule.right.size() == rule.children.size() ? -rule.log_probability : infinity;
      for (const auto child : rule.children) sum += costs[child];
      return sum;
    };
    const CheapestDerivations cheapest(rules.rules(), facts.size(), cost);
    for (std::size_t symbol = 0; symbol < facts.size(); ++symbol) {
      facts[symbol].empty = {-cheapest.costs[symbol], -cheapest.costs[symbol]};
      facts[symbol].empty_rule = cheapest.first_rules[symbol];
    }
  }

  /// The probabilities e of deriving nothing are the least solution of e = f(e), with f(e)(A) =
  /// Σ_rules p · Π e(child). Newton's method rises to it from below, a bit a step at worst
  /// (Etessami and Yannakakis, 2009), and f's Jacobian is the unit graph.
  void sum_empty_derivations(const RuleSet& rules, std::size_t& work) {
    constexpr int max_iterations = 100;
    constexpr double rounding = 1e-14;
    for (int iteration = 0; iteration < max_iterations; ++iteration) {
      std::vector<double> step(facts.size(), -infinity);
      for (const Rule& rule : rules.rules()) {
        double term = rule.log_probability;
        for (const Symbol symbol : rule.right) term += empty(symbol).total;
        add_log_term(step[rule.left], term);
      }
      bool settled = true;
      for (std::size_t symbol = 0; symbol < facts.size(); ++symbol) {
        const double now = facts[symbol].empty.total;
        const double gap = now > -infinity ? step[symbol] - now : 0;
        const bool short_of_it = gap > rounding * std::max(1.0, -now);
        step[symbol] = short_of_it ? step[symbol] + std::log(-std::expm1(-gap)) : -infinity;
        settled = settled && !short_of_it;
      }
      if (settled) return;
      PathClosure(unit_graph(rules, /*nullable_only=*/true), work, rules.source()).solve(step);
      for (std::size_t symbol = 0; symbol < facts.size(); ++symbol) {
        double& total = facts[symbol].empty.total;
        total = std::min(log_add(total, step[symbol]), 0.0);
      }
    }
  }

  void add_rule(const Rule& rule, RuleId id) {
    const auto first = static_cast<std::uint32_t>(states.size());
    for (const Symbol symbol : rule.right) states.push_back({symbol, rule.left, id});
    end_states.push_back(static_cast<std::uint32_t>(states.size()));
    states.push_back({.left = rule.left, .rule = id, .end = true});
    states[first].first = true;
    for_each_opening(rule, [&](std::uint32_t i, ParseWeight before, ParseWeight after) {
      const auto [terminal, index] = rule.right[i];
      (terminal ? terminal_opens[index] : facts[index].opens).push_back({first + i, before});
      if (terminal) return;
      facts[rule.left].predicts.push_back(index);
      if (after.possible()) facts[index].fills.push_back({first + i, before * after});
    });
  }
};

}  // namespace sympost::detail
