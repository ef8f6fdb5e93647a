#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <span>
#include <sympost/formula/algebra.hpp>
#include <sympost/model/prior/skeleton.hpp>

namespace sympost::detail {

/// Finds the derivation of a sum in canonical form from a skeleton's rules, without parsing.
class SumDeriver {
 public:
  explicit SumDeriver(const Skeleton& rules) : rules_(rules) {}

  /// A subtree of the skeleton's symbol; nothing if that would take a rule that is missing.
  [[nodiscard]] std::optional<Derivation> derive(const algebra::Sum& formula) const {
    Derivation out;
    out.reserve(48);
    const auto term = [&](const algebra::Term& t) {
      return t.coefficient.free && put(rules_.term[t.factors.empty() ? 0 : 1], out) &&
             (t.factors.empty() || factors(t, out));
    };
    if (list(rules_.formula, 1, std::span(formula), term, out)) return out;
    return std::nullopt;
  }

  /// A subtree of the symbol that plays `Base`, for a factor without its exponent.
  [[nodiscard]] std::optional<Derivation> derive_base(const algebra::Factor& f) const {
    Derivation out;
    return base(f, out) ? std::optional(out) : std::nullopt;
  }

 private:
  using Pair = Skeleton::Pair;
  using Signs = Skeleton::Signs;
  static constexpr int missing = Skeleton::missing;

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

  bool factors(const algebra::Term& term, Derivation& out) const {
    return list(
        rules_.factors, 1, std::span(term.factors), [&](auto& f) { return factor(f, out); }, out);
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
    return put(rules_.free_power[1], out) &&
           (lone != nullptr ? base(*lone, out)
                            : put(rules_.base[1], out) && sum(f.arguments[0], out)) &&
           put(rules_.column_rule(exponent->node.index), out);
  }

  bool factor(const algebra::Factor& f, Derivation& out) const {
    if (f.node.op == Op::power) return variable_power(f, out);
    if (const algebra::Factor* u = saturating(f); u != nullptr && rules_.saturation != missing) {
      return put(rules_.saturation, out) && base(*u, out);
    }
    if (f.exponent.free) return put(rules_.free_power[0], out) && base(f, out);
    const double size = std::abs(f.exponent.value());
    const int side = f.exponent.negative() ? 1 : 0;
    if (size == 1 || size == 0.5)
      return put((size == 1 ? rules_.plain : rules_.root)[side], out) && base(f, out);
    return put(rules_.power[side], out) && base(f, out) && put(rules_.exponent_rule(size), out);
  }

  /// Apart from their own exponents. Lists what stands for the shape's inputs.
  static bool matches(const algebra::Factor& shape, const algebra::Factor& f,
                      std::vector<const algebra::Factor*>& inputs) {
    if (shape.node.op == Op::variable) {
      inputs.push_back(&f);
      return f.node.op != Op::power;
    }
    const auto same_factor = [&](const algebra::Factor& a, const algebra::Factor& b) {
      return algebra::compare(a.exponent, b.exponent) == 0 && matches(a, b, inputs);
    };
    const auto same_term = [&](const algebra::Term& a, const algebra::Term& b) {
      return algebra::compare(a.coefficient, b.coefficient) == 0 &&
             std::ranges::equal(a.factors, b.factors, same_factor);
    };
    return shape.node.op == f.node.op && shape.node.index == f.node.index &&
           std::ranges::equal(shape.arguments, f.arguments, [&](auto& a, auto& b) {
             return std::ranges::equal(a, b, same_term);
           });
  }

  bool base(const algebra::Factor& f, Derivation& out) const {
    if (f.node.op == Op::variable)
      return put(rules_.base[0], out) && put(rules_.column_rule(f.node.index), out);
    for (const Skeleton::Shape& shape : rules_.shapes) {
      std::vector<const algebra::Factor*> inputs;
      if (!matches(shape.factor, f, inputs)) continue;
      return put(shape.rule, out) &&
             std::ranges::all_of(inputs, [&](auto* input) { return base(*input, out); });
    }
    if (f.grouped()) return put(rules_.base[1], out) && sum(f.arguments[0], out);
    const auto found = std::ranges::find_if(rules_.functions, [&](const auto& function) {
      return function.node.op == f.node.op && function.node.index == f.node.index;
    });
    return found != rules_.functions.end() && put(found->rule, out) &&
           std::ranges::all_of(f.arguments, [&](const algebra::Sum& argument) {
             if (argument.size() == 1)
               return put(rules_.argument[0], out) && part(argument[0], out);
             return put(rules_.argument[1], out) && sum(argument, out);
           });
  }

  bool part(const algebra::Term& term, Derivation& out) const {
    return put(rules_.part, term.coefficient, out) && factors(term, out);
  }

  bool sum(std::span<const algebra::Term> terms, Derivation& out) const {
    if (terms.size() < 2) return false;
    if (terms[0].factors.empty()) {
      if (!put(rules_.offset_sum[terms.size() == 2 ? 0 : 1], out) ||
          !put(rules_.offset, terms[0].coefficient, out)) {
        return false;
      }
      terms = terms.subspan(1);
      if (terms.size() == 1) return part(terms[0], out);
    } else if (!put(rules_.bare_sum, out)) {
      return false;
    }
    return list(rules_.parts, 2, terms, [&](auto& term) { return part(term, out); }, out);
  }

  const Skeleton& rules_;
};

}  // namespace sympost::detail
