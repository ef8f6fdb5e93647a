#pragma once

#include <algorithm>
#include <sympost/formula/canonical.hpp>
#include <sympost/model/dataset.hpp>
#include <utility>
#include <vector>

// The default grammar's spelling of a formula is not always the one that people write.
namespace sympost::detail::algebra {

inline void times_variable(Term& term, const Node& variable, const Scalar& exponent) {
  const auto same = std::ranges::find_if(term.factors, [&](const Factor& factor) {
    return factor.node.op == Op::variable && factor.node.index == variable.index;
  });
  if (same == term.factors.end()) {
    term.factors.push_back({variable, {}, exponent});
  } else {
    same->exponent = same->exponent + exponent;
  }
}

/// 1/(1 + k/x) becomes x/(k + x). A longer sum is cleared of x only if x is 0 in some row.
inline void clear_fraction(Term& term, std::size_t index, const Dataset& data) {
  Factor& group = term.factors[index];
  if (!group.grouped() || !group.exponent.integer() || !group.exponent.negative()) return;
  Sum& sum = group.arguments[0];
  for (const Term& part : sum) {
    for (const Factor& divisor : part.factors) {
      if (divisor.node.op != Op::variable || !divisor.exponent.negative()) continue;
      const bool saturation = sum.size() == 2 && sum[0].factors.empty() &&
                              part.factors.size() == 1 && part.coefficient.free &&
                              divisor.exponent.is(-1);
      if (!saturation && (data.x.col(divisor.node.index).array() != 0).all()) continue;
      const Node variable = divisor.node;
      const Scalar exponent = divisor.exponent;
      for (Term& other : sum) times_variable(other, variable, exponent * Scalar{-1});
      return times_variable(term, variable, exponent * group.exponent);
    }
  }
}

inline void make_customary(Sum& sum, const Dataset& data) {
  for (Term& term : sum) {
    for (std::size_t i = 0; i < term.factors.size(); ++i) {
      Factor& factor = term.factors[i];
      for (Sum& argument : factor.arguments) make_customary(argument, data);
      // exp(u)**k becomes exp(k*u), and 1/exp(u) becomes exp(-u).
      if (factor.node.op == Op::exp && factor.arguments[0].size() == 1) {
        Scalar& scale = factor.arguments[0][0].coefficient;
        scale = scale * std::exchange(factor.exponent, {});
      }
      clear_fraction(term, i, data);
    }
  }
}

/// The same family of curves, with constants that give the same curve.
inline Formula customary_spelling(const Formula& formula, const Dataset& data) {
  Sum sum = to_sum(formula);
  make_customary(sum, data);
  Simplifier{false}(sum);
  return to_formula(sum);
}

}  // namespace sympost::detail::algebra
