#pragma once

#include <array>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <sympost/formula/algebra.hpp>
#include <sympost/formula/operators.hpp>
#include <sympost/grammar/grammar.hpp>
#include <utility>
#include <vector>

namespace sympost::detail {

/// Finds the derivation of a formula in canonical form without parsing, for the default grammar and
/// for edited copies of it: it knows rules by their text, and does without those that are missing.
class Speller {
 public:
  /// The rule of column j is `first_column_rule + j`.
  Speller(const Grammar<std::string>& grammar, const OperatorTable& operators,
          RuleId first_column_rule)
      : first_column_rule_(first_column_rule) {
    std::map<std::string, int> ids;
    for (std::size_t id = 0; id < grammar.rules().size(); ++id) {
      const Rule& rule = grammar.rules()[id];
      std::string text = grammar.name(rule.left) + ":";
      for (const Symbol s : rule.right)
        text += s.terminal ? grammar.terminals()[s.index] : grammar.name(s.index);
      if (rule.enabled()) ids.emplace(text, static_cast<int>(id));
    }
    const auto find = [&](const std::string& text) {
      return ids.contains(text) ? ids[text] : missing;
    };
    const auto both = [&](const char* a, const char* b) { return Pair{find(a), find(b)}; };
    formula_ = both("Formula:Term", "Formula:Formula+Term");
    term_ = both("Term:const", "Term:constFactors");
    factors_ = both("Factors:Factor", "Factors:FactorsFactor");
    plain_ = both("Factor:*Base", "Factor:/Base");
    power_ = both("Factor:*Base**Exponent", "Factor:/Base**Exponent");
    root_ = both("Factor:*sqrt(Base)", "Factor:/sqrt(Base)");
    free_power_ = both("Factor:*Base**const", "Factor:*Base**var");
    saturation_ = find("Factor:/(1+const/Base)");
    base_ = both("Base:var", "Base:(Sum)");
    argument_ = both("Argument:Part", "Argument:Sum");
    offset_sum_ = both("Sum:OffsetPart", "Sum:OffsetParts");
    bare_sum_ = find("Sum:Parts");
    parts_ = both("Parts:PartPart", "Parts:PartsPart");
    offset_ = {find("Offset:const"), find("Offset:1"), find("Offset:-1")};
    part_ = {find("Part:+constFactors"), find("Part:+1Factors"), find("Part:-1Factors")};
    exponents_.emplace_back(1.5, find("Exponent:(3/2)"));
    for (int n = 2; n < 13; ++n) exponents_.emplace_back(n, find("Exponent:" + std::to_string(n)));
    for (const Operator& function : operators.all()) {
      const int id = find("Base:" + function.name +
                          (function.arity == 1 ? "(Argument)" : "(Argument,Argument)"));
      if (id != missing && function.code.size() == 1) functions_.emplace_back(function.code[0], id);
    }
    usable_ = formula_[0] != missing && term_[1] != missing && factors_[0] != missing &&
              plain_[0] != missing && base_[0] != missing && grammar.rule(formula_[0]).left == 0;
  }

  /// Whether the grammar has the default one's skeleton.
  [[nodiscard]] bool usable() const { return usable_; }

  /// The functions that the grammar can apply, each with its rule.
  [[nodiscard]] const std::vector<std::pair<Node, int>>& functions() const { return functions_; }

  /// Whether the grammar writes this exact exponent.
  [[nodiscard]] bool has_exponent(double exponent) const {
    const double size = std::abs(exponent);
    const int side = exponent < 0 ? 1 : 0;
    if (size == 1 || size == 0.5) return (size == 1 ? plain_ : root_)[side] != missing;
    return power_[side] != missing && exponent_rule(size) != missing;
  }

  [[nodiscard]] std::optional<Derivation> spell(const algebra::Sum& formula) const {
    Derivation out;
    out.reserve(48);
    const auto term = [&](const algebra::Term& t) {
      return t.coefficient.free && put(term_[t.factors.empty() ? 0 : 1], out) &&
             (t.factors.empty() || factors(t, out));
    };
    if (usable_ && list(formula_, 1, std::span(formula), term, out)) return out;
    return std::nullopt;
  }

 private:
  using Pair = std::array<int, 2>;
  using Signs = std::array<int, 3>;  ///< for a free coefficient, 1 and −1
  static constexpr int missing = -1;

  static bool put(int rule, Derivation& out) {
    out.push_back(static_cast<RuleId>(rule));
    return rule != missing;
  }

  static bool put(const Signs& rules, const algebra::Scalar& coefficient, Derivation& out) {
    if (coefficient.free) return put(rules[0], out);
    return std::abs(coefficient.value()) == 1 && put(rules[coefficient.is(1) ? 1 : 2], out);
  }

  /// A left-recursive list whose first rule holds `fewest` items.
  template <class Item, class Write>
  static bool list(const Pair& rules, std::size_t fewest, std::span<const Item> items,
                   const Write& write, Derivation& out) {
    if (items.size() < fewest) return false;
    for (std::size_t i = fewest; i < items.size(); ++i) {
      if (!put(rules[1], out)) return false;
    }
    return put(rules[0], out) && std::ranges::all_of(items, write);
  }

  [[nodiscard]] int exponent_rule(double size) const {
    const auto found = std::ranges::find(exponents_, size, &std::pair<double, int>::first);
    return found == exponents_.end() ? missing : found->second;
  }

  bool factors(const algebra::Term& term, Derivation& out) const {
    return list(factors_, 1, std::span(term.factors), [&](auto& f) { return factor(f, out); }, out);
  }

  static const algebra::Factor* lone_factor(const algebra::Sum& sum) {
    const bool lone = sum.size() == 1 && sum[0].coefficient.is(1) && sum[0].factors.size() == 1 &&
                      sum[0].factors[0].exponent.is(1);
    return lone ? sum[0].factors.data() : nullptr;
  }

  /// The u of a factor 1/(1 + const/u), or null.
  static const algebra::Factor* saturating(const algebra::Factor& f) {
    if (!f.grouped() || !f.exponent.is(-1) || f.arguments[0].size() != 2) return nullptr;
    const algebra::Term& one = f.arguments[0][0];
    const algebra::Term& ratio = f.arguments[0][1];
    const bool matches = one.factors.empty() && one.coefficient.is(1) && ratio.coefficient.free &&
                         ratio.factors.size() == 1 && ratio.factors[0].exponent.is(-1);
    return matches ? ratio.factors.data() : nullptr;
  }

  bool variable_power(const algebra::Factor& f, Derivation& out) const {
    const algebra::Factor* exponent = lone_factor(f.arguments[1]);
    if (!f.exponent.is(1) || exponent == nullptr || exponent->node.op != Op::variable) return false;
    const algebra::Factor* lone = lone_factor(f.arguments[0]);
    return put(free_power_[1], out) &&
           (lone != nullptr ? base(*lone, out) : put(base_[1], out) && sum(f.arguments[0], out)) &&
           put(first_column_rule_ + exponent->node.index, out);
  }

  bool factor(const algebra::Factor& f, Derivation& out) const {
    if (f.node.op == Op::power) return variable_power(f, out);
    if (const algebra::Factor* u = saturating(f); u != nullptr && saturation_ != missing) {
      return put(saturation_, out) && base(*u, out);
    }
    if (f.exponent.free) return put(free_power_[0], out) && base(f, out);
    const double size = std::abs(f.exponent.value());
    const int side = f.exponent.negative() ? 1 : 0;
    if (size == 1 || size == 0.5)
      return put((size == 1 ? plain_ : root_)[side], out) && base(f, out);
    return put(power_[side], out) && base(f, out) && put(exponent_rule(size), out);
  }

  bool base(const algebra::Factor& f, Derivation& out) const {
    if (f.node.op == Op::variable)
      return put(base_[0], out) && put(first_column_rule_ + f.node.index, out);
    if (f.grouped()) return put(base_[1], out) && sum(f.arguments[0], out);
    const auto found = std::ranges::find_if(functions_, [&](const auto& function) {
      return function.first.op == f.node.op && function.first.index == f.node.index;
    });
    return found != functions_.end() && put(found->second, out) &&
           std::ranges::all_of(f.arguments, [&](const algebra::Sum& argument) {
             if (argument.size() == 1) return put(argument_[0], out) && part(argument[0], out);
             return put(argument_[1], out) && sum(argument, out);
           });
  }

  bool part(const algebra::Term& term, Derivation& out) const {
    return put(part_, term.coefficient, out) && factors(term, out);
  }

  bool sum(std::span<const algebra::Term> terms, Derivation& out) const {
    if (terms.size() < 2) return false;
    if (terms[0].factors.empty()) {
      if (!put(offset_sum_[terms.size() == 2 ? 0 : 1], out) ||
          !put(offset_, terms[0].coefficient, out)) {
        return false;
      }
      terms = terms.subspan(1);
      if (terms.size() == 1) return part(terms[0], out);
    } else if (!put(bare_sum_, out)) {
      return false;
    }
    return list(parts_, 2, terms, [&](auto& term) { return part(term, out); }, out);
  }

  int first_column_rule_;
  bool usable_ = false;
  Pair formula_{}, term_{}, factors_{}, plain_{}, power_{}, root_{}, free_power_{};
  Pair base_{}, argument_{}, offset_sum_{}, parts_{};
  int bare_sum_ = missing;
  int saturation_ = missing;
  Signs offset_{}, part_{};
  std::vector<std::pair<double, int>> exponents_;
  std::vector<std::pair<Node, int>> functions_;
};

}  // namespace sympost::detail
