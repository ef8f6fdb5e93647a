#pragma once

#include <cmath>
#include <sympost/formula/algebra.hpp>

namespace sympost::detail::algebra {

/// The logarithm of the number of orders in which the default grammar can write a sum's terms and
/// factors. Each order adds as much prior mass.
inline double log_orders(const Sum& sum, bool outermost = true) {
  double orders = 1;
  double inside = 0;
  int terms = 0;
  for (const Term& term : sum) {
    if (outermost || !term.factors.empty()) orders *= ++terms;
    int factors = 0;
    for (const Factor& factor : term.factors) {
      orders *= ++factors;
      for (const Sum& argument : factor.arguments) inside += log_orders(argument, false);
    }
  }
  return orders > 1 ? inside + std::log(orders) : inside;
}

}  // namespace sympost::detail::algebra
