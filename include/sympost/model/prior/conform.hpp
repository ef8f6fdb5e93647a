#pragma once

#include <algorithm>
#include <cmath>
#include <sympost/formula/canonical.hpp>
#include <sympost/model/prior/skeleton.hpp>
#include <utility>
#include <vector>

// Bringing a formula into a shape that the default grammar derives.
namespace sympost::detail::algebra {

inline bool varies(const Factor& factor) {
  return factor.node.op == Op::variable ||
         std::ranges::any_of(factor.arguments, [](const Sum& sum) {
           return std::ranges::any_of(
               sum, [](const Term& term) { return std::ranges::any_of(term.factors, varies); });
         });
}

inline void release(Scalar& scalar) { scalar = Scalar::constant(scalar.value()); }

template <class T>
T take(std::vector<T>& list, std::size_t index) {
  T taken = std::move(list[index]);
  list.erase(list.begin() + static_cast<std::ptrdiff_t>(index));
  return taken;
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

/// Inside functions, k*(a + u) becomes k*a + k*u, and exp(a + u) gets a coefficient to take in
/// exp(a).
inline void open_arguments(Sum& sum) {
  for (Term& term : sum) {
    for (Factor& factor : term.factors) {
      for (Sum& argument : factor.arguments) {
        open_arguments(argument);
        const bool scaled_sum =
            !factor.grouped() && argument.size() == 1 && argument[0].factors.size() == 1 &&
            argument[0].factors[0].grouped() && argument[0].factors[0].exponent.is(1);
        if (!scaled_sum) continue;
        const Scalar scale = argument[0].coefficient;
        argument = Sum(argument[0].factors[0].arguments[0]);
        for (Term& part : argument) part.coefficient = part.coefficient * scale;
      }
      if (factor.node.op == Op::exp && factor.arguments[0].size() > 1 &&
          factor.arguments[0][0].factors.empty()) {
        release(term.coefficient);
      }
    }
  }
}

/// A formula that holds the curve of any other, with constants that are all its own. It has more
/// freedom where a constant recurred, or where the skeleton lacks a number.
inline Sum grammar_form(const Formula& formula, const Skeleton& skeleton) {
  std::vector<Node> code(formula.code().begin(), formula.code().end());
  for (Node& node : code) node.name = 0;
  Sum sum = to_sum(Formula(std::move(code)), true);
  open_arguments(sum);
  conform(sum, skeleton);
  return sum;
}

}  // namespace sympost::detail::algebra
