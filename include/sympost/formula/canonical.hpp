#pragma once

#include <algorithm>
#include <iterator>
#include <sympost/core/compiled.hpp>
#include <sympost/formula/simplify.hpp>
#include <utility>
#include <vector>

namespace sympost {
namespace detail::algebra {

inline Term as_term(Sum sum) {
  return sum.size() == 1 ? std::move(sum[0]) : term_of(group(std::move(sum)));
}

inline Sum leaf_sum(const Node& node) {
  if (node.op == Op::number) return sum_of({Scalar{node.value}});
  if (node.op == Op::constant && node.name == 0) return sum_of({Scalar::constant(node.value)});
  return sum_of(term_of({node}));
}

inline void apply_unary(const Node& node, Sum& operand) {
  if (node.op == Op::negate) {
    for (Term& term : operand) term.coefficient.numerator *= -1;
  } else if (node.op == Op::sqrt) {
    operand = sum_of(term_of(group(std::move(operand), {1, 2})));
  } else {
    operand = sum_of(term_of(apply(node, std::move(operand))));
  }
}

inline void apply_binary(const Node& node, Sum& left, Sum right) {
  if (node.op == Op::add || node.op == Op::subtract) {
    if (node.op == Op::subtract) apply_unary({Op::negate}, right);
    std::ranges::move(right, std::back_inserter(left));
  } else if (node.op == Op::multiply || node.op == Op::divide) {
    if (left.size() != 1) left = sum_of(term_of(group(std::move(left))));
    Term other =
        node.op == Op::divide ? term_of(group(std::move(right), {-1})) : as_term(std::move(right));
    left[0].coefficient = left[0].coefficient * other.coefficient;
    std::ranges::move(other.factors, std::back_inserter(left[0].factors));
  } else {
    Factor factor = apply(node, std::move(left));
    factor.arguments.push_back(std::move(right));
    left = sum_of(term_of(std::move(factor)));
  }
}

/// The formula in canonical form; see `Simplifier` for `cancel`.
SYMPOST_API Sum to_sum(const Formula& formula, bool cancel = false);

/// Writes a sum as postfix code, the way people write it: a positive term first, and one fraction
/// bar in each term.
class SumWriter {
 public:
  Formula write(const Sum& sum) && {
    code_.reserve(32);
    put(sum);
    return Formula(std::move(code_));
  }

 private:
  void put(const Sum& sum) {
    if (sum.empty()) {
      code_.push_back(Node::number(0));
      return;
    }
    auto first = std::ranges::find_if(sum, [](auto& term) { return !term.coefficient.negative(); });
    if (first == sum.end()) first = sum.begin();
    put(*first);
    if (first->coefficient.negative()) code_.push_back({Op::negate});
    for (const Term& term : sum) {
      if (&term == &*first) continue;
      put(term);
      code_.push_back({term.coefficient.negative() ? Op::subtract : Op::add});
    }
  }

  /// Without its sign.
  void put(const Term& term) {
    const Scalar& scale = term.coefficient;
    const Node top =
        scale.free ? Node::constant(scale.value()) : Node::number(std::abs(scale.numerator));
    if (!put_product(term, top, false)) code_.push_back(Node::number(1));
    if (put_product(term, Node::number(scale.denominator), true)) code_.push_back({Op::divide});
  }

  /// The factors above the bar, or those below it; false if there are none.
  bool put_product(const Term& term, const Node& lead, bool below) {
    bool any = lead.op == Op::constant || lead.value != 1;
    if (any) code_.push_back(lead);
    for (const Factor& factor : term.factors) {
      if (factor.exponent.negative() != below) continue;
      put(factor);
      if (std::exchange(any, true)) code_.push_back({Op::multiply});
    }
    return any;
  }

  /// Without the sign of an exact exponent.
  void put(const Factor& factor) {
    for (const Sum& argument : factor.arguments) put(argument);
    if (!factor.grouped()) code_.push_back(factor.node);
    const Scalar& exponent = factor.exponent;
    if (exponent.is(0.5) || exponent.is(-0.5)) {
      code_.push_back({Op::sqrt});
    } else if (!exponent.is(1) && !exponent.is(-1)) {
      put(Term{exponent});
      code_.push_back({Op::power});
    }
  }

  std::vector<Node> code_;
};

SYMPOST_API Formula to_formula(const Sum& sum);

#if !defined(SYMPOST_COMPILED) || defined(SYMPOST_UNIT_MODEL)

SYMPOST_API Sum to_sum(const Formula& formula, bool cancel) {
  std::vector<Sum> stack;
  stack.reserve(8);
  for (const Node& node : formula.code()) {
    if (arity(node.op) == 0) {
      stack.push_back(leaf_sum(node));
    } else if (arity(node.op) == 1) {
      apply_unary(node, stack.back());
    } else {
      Sum right = std::move(stack.back());
      stack.pop_back();
      apply_binary(node, stack.back(), std::move(right));
    }
  }
  Simplifier{cancel}(stack.back());
  return std::move(stack.back());
}

SYMPOST_API Formula to_formula(const Sum& sum) { return SumWriter().write(sum); }

#endif

}  // namespace detail::algebra

/// One form for formulas that differ in order, grouping, exact arithmetic, repeated factors or
/// spare constants: `x*2*x + const*const` and `const + 2*x**2` give the same code. The result is
/// undefined wherever the original is, and its constants' values give the same curve.
inline Formula canonical(const Formula& formula) {
  return detail::algebra::to_formula(detail::algebra::to_sum(formula));
}

}  // namespace sympost
