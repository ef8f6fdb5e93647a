#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <sympost/formula/canonical.hpp>

// What fills a hole has coefficients of its own, which repeat a named constant that multiplies it.
namespace sympost::detail::algebra {

using TakesAnyValue = std::function<bool(const Node&)>;

/// Makes a sum's first coefficient 1, if all are free. Returns the factor that it took out.
inline double take_out_coefficient(Sum& sum) {
  if (sum.empty() || !std::ranges::all_of(sum, [](auto& t) { return t.coefficient.free; }))
    return 1;
  const double first = sum[0].coefficient.value();
  if (!std::isnormal(first)) return 1;
  for (Term& term : sum) term.coefficient.numerator /= first;
  sum[0].coefficient = {};
  return first;
}

/// `k*V*u` becomes `V*u`, and `V*(a + b*u)` becomes `V*(1 + b*u)`. The curve stays.
inline void fold_into_named_factors(Sum& sum, const TakesAnyValue& takes_any_value) {
  const auto simple = [](const Factor& f) { return f.exponent.is(1) || f.exponent.is(-1); };
  for (Term& term : sum) {
    for (Factor& factor : term.factors) {
      for (Sum& argument : factor.arguments) fold_into_named_factors(argument, takes_any_value);
    }
    const auto named = std::ranges::find_if(term.factors, [&](const Factor& factor) {
      return factor.node.op == Op::constant && simple(factor) && takes_any_value(factor.node);
    });
    if (named == term.factors.end()) continue;
    const auto fold = [&](double value) {
      named->node.value *= std::pow(value, named->exponent.value());
    };
    if (term.coefficient.free && std::isnormal(term.coefficient.value())) {
      fold(term.coefficient.value());
      term.coefficient = {};
    }
    for (Factor& factor : term.factors) {
      if (factor.grouped() && simple(factor))
        fold(std::pow(take_out_coefficient(factor.arguments[0]), factor.exponent.value()));
    }
  }
}

/// Only a constant that stands once, and that is `unconstrained`, takes in others.
inline Formula without_repeated_coefficients(const Formula& formula,
                                             const TakesAnyValue& unconstrained) {
  Sum sum = to_sum(formula);
  fold_into_named_factors(sum, [&](const Node& constant) {
    return std::ranges::count(formula.code(), constant.name, &Node::name) == 1 &&
           unconstrained(constant);
  });
  const Formula folded = to_formula(sum);
  return folded.constant_count() < formula.constant_count() ? folded : formula;
}

}  // namespace sympost::detail::algebra
