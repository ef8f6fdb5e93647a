#pragma once

#include <algorithm>
#include <cmath>
#include <sympost/formula/canonical.hpp>
#include <sympost/formula/evaluator.hpp>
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

/// sin(-k*x) becomes -sin(k*x), and likewise for the other odd and even functions.
inline void turn_argument(Term& term, Factor& factor) {
  const Op op = factor.node.op;
  const bool odd = op == Op::sin || op == Op::tanh || op == Op::asin;
  if (!(odd && factor.exponent.integer()) && op != Op::cos && op != Op::abs) return;
  Sum& argument = factor.arguments[0];
  if (argument.empty() || !argument.back().coefficient.free ||
      !(argument.back().coefficient.value() < 0))
    return;
  for (Term& part : argument) part.coefficient.numerator *= -1;
  if (odd) term.coefficient.numerator *= std::pow(-1, factor.exponent.value());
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
      turn_argument(term, factor);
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

/// Fitted exponents that are simple fractions to many digits become those fractions. Returns
/// whether any did.
inline bool snap_exponents(Sum& sum) {
  constexpr int greatest_denominator = 6;
  constexpr double within = 1e-7;
  bool changed = false;
  for (Term& term : sum) {
    for (Factor& factor : term.factors) {
      for (Sum& argument : factor.arguments) changed = snap_exponents(argument) || changed;
      for (int bottom = 1; bottom <= greatest_denominator && factor.exponent.free; ++bottom) {
        const double top = factor.exponent.value() * bottom;
        if (!(std::abs(top - std::round(top)) < within) || std::round(top) == 0) continue;
        factor.exponent = Scalar::fraction(std::round(top), bottom);
        changed = true;
      }
    }
  }
  return changed;
}

/// Makes positive each constant whose sign has no effect, such as a width, or none if a later one's
/// turns with it, such as a frequency with its phase.
inline void drop_idle_signs(Formula& formula, const Columns<double>& x,
                            const OperatorTable& operators) {
  Evaluator<double> evaluator(operators);
  const Eigen::VectorXd curve = evaluator.values(formula, x);
  std::vector<double> values = formula.constants();
  for (std::size_t k = 0; k < values.size(); ++k) {
    for (std::size_t other = k; other < values.size() && values[k] < 0; ++other) {
      std::vector<double> turned = values;
      turned[k] = -values[k];
      turned[other] = -values[other];
      formula.set_constants(turned);
      if (evaluator.values(formula, x) == curve) values = std::move(turned);
    }
  }
  formula.set_constants(values);
}

}  // namespace sympost::detail::algebra
