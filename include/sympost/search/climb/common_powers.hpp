#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <set>
#include <sympost/model/units/product_odds.hpp>
#include <sympost/search/climb/sites.hpp>
#include <vector>

namespace sympost::detail::algebra {

/// Of a column in a term; NaN if it is fitted.
inline double exponent_of(const Term& term, std::size_t column) {
  double total = 0;
  for (const Factor& factor : term.factors) {
    if (factor.node.op == Op::variable && factor.node.index == column)
      total += factor.exponent.free ? not_a_number : factor.exponent.value();
  }
  return total;
}

/// Roughly what the prior gives a term with such a power, against one without the column.
inline double odds_of_power(double exponent) {
  constexpr double further_column = 0.2;
  return exponent == 0 ? 1 : further_column * ProductOdds::chance_of(exponent);
}

/// The power of a column that, put into each term of `group` and taken from outside it, leaves the
/// most probable text.
inline double best_shift(const Term& outside, const Factor& group, std::size_t column) {
  const double outer = exponent_of(outside, column);
  const double power = group.exponent.value();
  std::vector<double> inner;
  for (const Term& term : group.arguments[0]) inner.push_back(exponent_of(term, column));
  const auto odds = [&](double shift) {
    double product = odds_of_power(outer - (shift * power));
    for (const double exponent : inner) product *= odds_of_power(exponent + shift);
    return product;
  };
  double best = odds(outer / power) > odds(0) ? outer / power : 0;
  for (const double exponent : inner) best = odds(-exponent) > odds(best) ? -exponent : best;
  return best;
}

/// Moves powers of columns into and out of parentheses wherever that is shorter, so that
/// x*sqrt(1 + y**2/x**2) becomes sqrt(x**2 + y**2). For a negative x that is another curve,
/// which its fit then shows.
inline void move_common_powers(Sum& sum) {
  Simplifier(true)(sum);
  for (Term& term : sum) {
    for (std::size_t i = term.factors.size(); i-- > 0;) {
      for (Sum& argument : term.factors[i].arguments) move_common_powers(argument);
      if (!term.factors[i].grouped() || term.factors[i].exponent.free) continue;
      std::set<std::size_t> columns;
      for (const Term& part : term.factors[i].arguments[0]) {
        for (const Factor& factor : part.factors) {
          if (factor.node.op == Op::variable) columns.insert(factor.node.index);
        }
      }
      for (const std::size_t column : columns) {
        const Scalar shift = halves(best_shift(term, term.factors[i], column));
        if (shift.is(0)) continue;
        for (Term& part : term.factors[i].arguments[0])
          part.factors.push_back(variable(column, shift));
        term.factors.push_back(variable(column, shift * term.factors[i].exponent * Scalar{-1}));
      }
    }
  }
}

}  // namespace sympost::detail::algebra
