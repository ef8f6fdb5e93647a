#pragma once

#include <algorithm>
#include <cmath>
#include <sympost/formula/canonical.hpp>
#include <sympost/model/prior/skeleton.hpp>
#include <vector>

// Walking a formula's algebraic shape, and bringing an edited one back into the default grammar.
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

inline bool varies(const Factor& factor) {
  return factor.node.op == Op::variable ||
         std::ranges::any_of(factor.arguments, [](const Sum& sum) {
           return std::ranges::any_of(
               sum, [](const Term& term) { return std::ranges::any_of(term.factors, varies); });
         });
}

inline Factor variable(std::size_t column, Scalar exponent = {}) {
  return {Node::variable(column), {}, exponent};
}

inline Scalar halves(double value) { return Scalar::fraction(2 * value, 2); }

inline void release(Scalar& scalar) { scalar = Scalar::constant(scalar.value()); }

template <class T>
T take(std::vector<T>& list, std::size_t index) {
  T taken = std::move(list[index]);
  list.erase(list.begin() + static_cast<std::ptrdiff_t>(index));
  return taken;
}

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

/// exp(a)**n*exp(b) becomes exp(n*a + b).
inline bool join_exponentials(Term& term) {
  bool changed = false;
  Sum* joined = nullptr;
  for (Factor& factor : term.factors) {
    if (factor.node.op != Op::exp || factor.exponent.is(0)) continue;
    changed = changed || joined != nullptr || !factor.exponent.is(1);
    for (Term& part : factor.arguments[0]) {
      part.coefficient = part.coefficient * factor.exponent;
      if (joined != nullptr) joined->push_back(part);
    }
    factor.exponent = {joined == nullptr ? 1.0 : 0.0};
    if (joined == nullptr) joined = factor.arguments.data();
  }
  // A constant in the exponent only repeats a free coefficient.
  if (joined != nullptr && term.coefficient.free && joined->size() > 1 &&
      joined->front().factors.empty()) {
    term.coefficient.numerator *= std::exp(take(*joined, 0).coefficient.value());
    changed = true;
  }
  return changed;
}

/// Frees the numbers that the grammar cannot write, and drops factors that do not vary. Returns
/// whether anything changed.
inline bool loosen(Sum& sum, const Skeleton& skeleton, bool outermost) {
  bool changed = false;
  for (Term& term : sum) {
    changed = join_exponentials(term) || changed;
    if (std::erase_if(term.factors, [](const Factor& factor) { return !varies(factor); }) > 0) {
      term.coefficient = Scalar::constant();
      changed = true;
    }
    if (!term.coefficient.free && (outermost || std::abs(term.coefficient.value()) != 1)) {
      release(term.coefficient);
      changed = true;
    }
    for (Factor& factor : term.factors) {
      if (!factor.exponent.free && !factor.exponent.is(0) &&
          !skeleton.has_exponent(factor.exponent.value())) {
        release(factor.exponent);
        changed = true;
      }
      for (Sum& argument : factor.arguments) changed = loosen(argument, skeleton, false) || changed;
    }
  }
  return changed;
}

/// Simplifies an edited formula into a shape that the skeleton is likely to derive.
inline void conform(Sum& sum, const Skeleton& skeleton) {
  for (Term& term : sum) release(term.coefficient);
  const Simplifier simplify(true);
  simplify(sum);
  constexpr int max_passes = 3;
  for (int pass = 0; pass < max_passes && loosen(sum, skeleton, true); ++pass) simplify(sum);
}

}  // namespace sympost::detail::algebra
