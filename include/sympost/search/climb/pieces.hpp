#pragma once

#include <span>
#include <sympost/search/climb/odds.hpp>
#include <sympost/search/climb/relaxation.hpp>
#include <utility>

namespace sympost::detail::algebra {

/// Draws the small new parts that edits put into a formula: from scratch, or copied from a donor.
class Pieces {
 public:
  /// New parts are of the `attended` columns. With a `relaxation`, new terms get free exponents.
  Pieces(const Skeleton& skeleton, std::span<const std::size_t> attended, const Sites& donor,
         const Relaxation* relaxation, Random& random)
      : skeleton_(&skeleton),
        attended_(attended),
        donor_(&donor),
        relaxation_(relaxation),
        random_(&random) {}

  [[nodiscard]] std::span<const std::size_t> columns() const { return skeleton_->columns; }
  std::size_t column() { return attended_[random_->below(attended_.size())]; }
  Scalar sign() { return {random_->chance(0.5) ? 1.0 : -1.0}; }

  Scalar variable_exponent() {
    return random_->chance(Odds::NewExponent::free_of_variable)
               ? Scalar::constant()
               : halves(random_->pick(Odds::NewExponent::of_variable));
  }

  Scalar sum_exponent() {
    return random_->chance(Odds::NewExponent::free_of_sum)
               ? Scalar::constant()
               : halves(random_->pick(Odds::NewExponent::of_sum));
  }

  /// As often as the grammar applies it. Without any, parentheses.
  Node function() {
    Node chosen{Op::add};
    double total = 0;
    for (const auto& [node, rule, weight] : skeleton_->functions) {
      total += weight;
      if (random_->chance(weight / total)) chosen = node;
    }
    return chosen;
  }

  Factor call(Sum argument) {
    Factor factor = apply(function(), std::move(argument));
    if (arity(factor.node.op) == 2 && !factor.grouped())
      factor.arguments.push_back(sum_of(term(0)));
    return factor;
  }

  /// A product of a few powers. `depth` bounds the functions and sums inside it.
  Term term(int depth = 1) {
    Term result{Scalar::constant()};
    if (random_->chance(Odds::NewTerm::from_donor))
      result.factors = random_->pick(donor_->terms)->factors;
    while (result.factors.empty() || random_->chance(Odds::NewTerm::another_factor)) {
      const bool nested = depth > 0 && random_->chance(Odds::NewTerm::nested);
      result.factors.push_back(nested ? factor(depth - 1)
                                      : variable(column(), variable_exponent()));
    }
    return finish(std::move(result));
  }

  /// Frees a new term's exponents, or else may trade its coefficient for a sign.
  Term finish(Term term) {
    if (relaxation_ != nullptr && random_->chance(Odds::NewTerm::relaxed)) {
      relaxation_->open(term);
    } else if (random_->chance(Odds::NewTerm::sign_only)) {
      term.coefficient = sign();
    }
    return term;
  }

  /// A function, or a sum in parentheses.
  Factor factor(int depth = 1) {
    if (!donor_->factors.empty() && random_->chance(Odds::NewFactor::from_donor)) {
      const auto [holder, index] = random_->pick(donor_->factors);
      if (!holder->factors[index].arguments.empty()) return holder->factors[index];
    }
    if (!skeleton_->shapes.empty() && random_->chance(Odds::NewFactor::taught)) {
      Sum holder = sum_of(term_of(random_->pick(skeleton_->shapes).factor));
      Sites inside;
      inside.collect(holder);
      const Node input = Node::variable(column());
      for (const auto& [term, index] : inside.factors) {
        if (term->factors[index].node.op == Op::variable) term->factors[index].node = input;
      }
      holder[0].factors[0].exponent = holder[0].factors[0].grouped() ? sum_exponent() : Scalar();
      return std::move(holder[0].factors[0]);
    }
    if (random_->chance(Odds::NewFactor::call)) {
      Factor result = call(argument(depth));
      if (random_->chance(Odds::NewFactor::raised_call)) result.exponent = sum_exponent();
      return result;
    }
    return group(pair(depth), sum_exponent());
  }

  /// Two terms: 1 + u, or x ± y to one power.
  Sum pair(int depth) {
    if (random_->chance(Odds::NewFactor::one_plus)) return {Term{}, term(depth)};
    const Scalar exponent{random_->chance(Odds::NewFactor::first_powers) ? 1.0 : 2.0};
    return {term_of(variable(column(), exponent)), term_of(variable(column(), exponent), sign())};
  }

 private:
  Sum argument(int depth) {
    const double kind = random_->uniform();
    if (kind < Odds::NewArgument::variable_below) return sum_of(term_of(variable(column())));
    if (kind < Odds::NewArgument::scaled_variable_below)
      return sum_of(term_of(variable(column()), Scalar::constant()));
    if (kind < Odds::NewArgument::term_below) return sum_of(term(depth));
    if (kind < Odds::NewArgument::pair_below) return pair(0);
    return {Term{Scalar::constant()}, term(0)};
  }

  const Skeleton* skeleton_;
  std::span<const std::size_t> attended_;
  const Sites* donor_;
  const Relaxation* relaxation_;
  Random* random_;
};

}  // namespace sympost::detail::algebra
