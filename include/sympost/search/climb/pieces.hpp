#pragma once

#include <array>
#include <sympost/model/prior.hpp>
#include <sympost/search/climb/relaxation.hpp>
#include <utility>

namespace sympost::detail::algebra {

/// Draws the small new parts that edits put into a formula: from scratch, or copied from a donor.
class Pieces {
 public:
  /// With a `relaxation`, new terms get free exponents.
  Pieces(const Prior& prior, const Sites& donor, const Relaxation* relaxation, Random& random)
      : prior_(&prior), donor_(&donor), relaxation_(relaxation), random_(&random) {}

  std::size_t column() { return random_->below(prior_->vocabulary().columns().size()); }
  Scalar sign() { return {random_->chance(0.5) ? 1.0 : -1.0}; }

  Scalar variable_exponent() {
    static constexpr std::array usual{1.,  1., 1., 1., 1.,  1.,  -1.,  -1.,
                                      -1., 2., 2., 2., -2., 0.5, -0.5, 3.};
    return random_->chance(0.04) ? Scalar::constant() : halves(random_->pick(usual));
  }

  Scalar sum_exponent() {
    static constexpr std::array usual{1., 1., 1., -1., -1., -1., 0.5, -0.5, 2., -2.};
    return random_->chance(0.05) ? Scalar::constant() : halves(random_->pick(usual));
  }

  /// As often as the grammar applies it. Without any, parentheses.
  Node function() {
    Node chosen{Op::add};
    double total = 0;
    for (const auto& [node, rule] : prior_->speller().functions()) {
      const double weight = prior_->rules().rule(static_cast<RuleId>(rule)).probability;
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
    if (random_->chance(0.15)) result.factors = random_->pick(donor_->terms)->factors;
    while (result.factors.empty() || random_->chance(0.25)) {
      const bool nested = depth > 0 && random_->chance(0.2);
      result.factors.push_back(nested ? factor(depth - 1)
                                      : variable(column(), variable_exponent()));
    }
    return finish(std::move(result));
  }

  /// Frees a new term's exponents, or else may trade its coefficient for a sign.
  Term finish(Term term) {
    if (relaxation_ != nullptr && random_->chance(0.85)) {
      relaxation_->open(term);
    } else if (random_->chance(0.35)) {
      term.coefficient = sign();
    }
    return term;
  }

  /// A function, or a sum in parentheses.
  Factor factor(int depth = 1) {
    if (!donor_->factors.empty() && random_->chance(0.15)) {
      const auto [holder, index] = random_->pick(donor_->factors);
      if (!holder->factors[index].arguments.empty()) return holder->factors[index];
    }
    if (random_->chance(0.5)) {
      Factor result = call(argument(depth));
      if (random_->chance(0.15)) result.exponent = sum_exponent();
      return result;
    }
    return group(pair(depth), sum_exponent());
  }

  /// Two terms: 1 + u, or x ± y to one power.
  Sum pair(int depth) {
    if (random_->chance(0.75)) return {Term{}, term(depth)};
    const Scalar exponent{random_->chance(0.7) ? 1.0 : 2.0};
    return {term_of(variable(column(), exponent)), term_of(variable(column(), exponent), sign())};
  }

 private:
  Sum argument(int depth) {
    const double kind = random_->uniform();
    if (kind < 0.25) return sum_of(term_of(variable(column())));
    if (kind < 0.4) return sum_of(term_of(variable(column()), Scalar::constant()));
    if (kind < 0.8) return sum_of(term(depth));
    if (kind < 0.9) return pair(0);
    return {Term{Scalar::constant()}, term(0)};
  }

  const Prior* prior_;
  const Sites* donor_;
  const Relaxation* relaxation_;
  Random* random_;
};

}  // namespace sympost::detail::algebra
