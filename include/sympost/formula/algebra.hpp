#pragma once

#include <algorithm>
#include <cmath>
#include <compare>
#include <cstdint>
#include <numeric>
#include <sympost/formula/formula.hpp>
#include <tuple>
#include <utility>
#include <vector>

// A formula as a sum of terms, each a coefficient times powers of factors. The canonical form and
// the search's algebraic edits work on this shape.
namespace sympost::detail::algebra {

/// A coefficient or an exponent: an exact fraction, a decimal, or a free constant with its value.
struct Scalar {
  double numerator = 1;
  double denominator = 1;
  bool free = false;

  static Scalar constant(double value = not_a_number) { return {value, 1, true}; }

  static Scalar fraction(double top, double bottom) {
    const auto whole = [](double v) { return std::abs(v) < 1e15 && v == std::trunc(v); };
    if (bottom == 1 || !whole(top) || !whole(bottom)) return {(top / bottom) + 0.0};
    const auto common = static_cast<double>(
        std::gcd(static_cast<std::int64_t>(top), static_cast<std::int64_t>(bottom)));
    const double divisor = std::copysign(common, bottom);
    return {(top / divisor) + 0.0, bottom / divisor};
  }

  [[nodiscard]] double value() const { return numerator / denominator; }
  [[nodiscard]] bool is(double number) const { return !free && value() == number; }
  [[nodiscard]] bool integer() const {
    return !free && denominator == 1 && numerator == std::trunc(numerator);
  }
  [[nodiscard]] bool negative() const { return !free && numerator < 0; }

  friend Scalar operator+(const Scalar& a, const Scalar& b) {
    if (a.free || b.free) return constant(a.value() + b.value());
    return fraction((a.numerator * b.denominator) + (b.numerator * a.denominator),
                    a.denominator * b.denominator);
  }

  friend Scalar operator*(const Scalar& a, const Scalar& b) {
    if (a.is(0) || b.is(0)) return {0};
    if (a.free || b.free) return constant(a.value() * b.value());
    return fraction(a.numerator * b.numerator, a.denominator * b.denominator);
  }
};

struct Factor;

struct Term {
  Scalar coefficient;
  std::vector<Factor> factors;
};

/// No terms at all is zero.
using Sum = std::vector<Term>;

/// `Op::add` stands for a sum in parentheses, and `Op::constant` for a named constant.
struct Factor {
  Node node;
  std::vector<Sum> arguments;
  Scalar exponent;

  [[nodiscard]] bool grouped() const { return node.op == Op::add; }
};

inline Factor apply(Node node, Sum argument, Scalar exponent = {}) {
  Factor factor{node, {}, exponent};
  factor.arguments.push_back(std::move(argument));
  return factor;
}

inline Factor group(Sum sum, Scalar exponent = {}) {
  return apply({Op::add}, std::move(sum), exponent);
}

inline Sum sum_of(Term term) {
  Sum sum;
  sum.push_back(std::move(term));
  return sum;
}

inline Term term_of(Factor factor, Scalar coefficient = {}) {
  Term term{coefficient};
  term.factors.push_back(std::move(factor));
  return term;
}

// A total order on forms, blind to the values of free constants. It is also the order of printing:
// named constants, then variables, then functions, and low powers before high ones.

inline int compare(const Sum& a, const Sum& b);

template <class T>
int compare_values(const T& a, const T& b) {
  return static_cast<int>(b < a) - static_cast<int>(a < b);
}

template <class T, class Compare>
int compare_lists(const std::vector<T>& a, const std::vector<T>& b, const Compare& element) {
  if (a.size() != b.size()) return compare_values(a.size(), b.size());
  for (std::size_t i = 0; i < a.size(); ++i) {
    if (const int order = element(a[i], b[i])) return order;
  }
  return 0;
}

inline int compare(const Scalar& a, const Scalar& b) {
  return a.free || b.free ? compare_values(a.free, b.free) : compare_values(a.value(), b.value());
}

inline int compare_bases(const Factor& a, const Factor& b) {
  const auto rank = [](const Node& node) {
    const bool named = node.op == Op::constant;
    return std::tuple(named ? Op::pi : node.op, node.name, named ? 0 : node.index);
  };
  if (const int order = compare_values(rank(a.node), rank(b.node))) return order;
  return compare_lists(a.arguments, b.arguments, [](auto& u, auto& v) { return compare(u, v); });
}

inline int compare(const Factor& a, const Factor& b) {
  const int order = compare_bases(a, b);
  return order != 0 ? order : compare(a.exponent, b.exponent);
}

inline int compare_factors(const Term& a, const Term& b) {
  return compare_lists(a.factors, b.factors, [](auto& u, auto& v) { return compare(u, v); });
}

inline int compare(const Term& a, const Term& b) {
  const int order = compare_factors(a, b);
  return order != 0 ? order : compare(a.coefficient, b.coefficient);
}

inline int compare(const Sum& a, const Sum& b) {
  return compare_lists(a, b, [](auto& u, auto& v) { return compare(u, v); });
}

inline bool holds_free_constant(const Term& term);

/// Two factors that look alike are still different if their arguments hold free constants.
inline bool holds_free_constant(const Factor& base) {
  return std::ranges::any_of(base.arguments, [](const Sum& sum) {
    return std::ranges::any_of(
        sum, [](const Term& term) { return term.coefficient.free || holds_free_constant(term); });
  });
}

/// Apart from its coefficient.
inline bool holds_free_constant(const Term& term) {
  return std::ranges::any_of(term.factors, [](const Factor& factor) {
    return factor.exponent.free || holds_free_constant(factor);
  });
}

}  // namespace sympost::detail::algebra
