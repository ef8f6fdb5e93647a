#pragma once

#include <algorithm>
#include <cmath>
#include <sympost/formula/canonical.hpp>
#include <sympost/model/prior/conform.hpp>
#include <sympost/model/prior/orders.hpp>
#include <sympost/model/prior/skeleton.hpp>
#include <vector>

// Walking a formula's algebraic shape.
namespace sympost::detail::algebra {

/// Every place in a formula that an edit can take hold of. Changing a list invalidates what is in
/// it.
struct Sites {
  std::vector<Sum*> sums;  ///< the whole formula first
  std::vector<Term*> terms;
  std::vector<std::pair<Term*, std::size_t>> factors;

  void collect(Sum& root) {
    sums.clear();
    terms.clear();
    factors.clear();
    add(root);
  }

 private:
  void add(Sum& sum) {
    sums.push_back(&sum);
    for (Term& term : sum) {
      terms.push_back(&term);
      for (std::size_t i = 0; i < term.factors.size(); ++i) {
        factors.emplace_back(&term, i);
        for (Sum& argument : term.factors[i].arguments) add(argument);
      }
    }
  }
};

inline Factor variable(std::size_t column, Scalar exponent = {}) {
  return {Node::variable(column), {}, exponent};
}

inline Scalar halves(double value) { return Scalar::fraction(2 * value, 2); }

}  // namespace sympost::detail::algebra
