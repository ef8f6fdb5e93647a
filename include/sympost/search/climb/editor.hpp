#pragma once

#include <sympost/search/climb/pieces.hpp>
#include <sympost/search/climb/rewrites.hpp>
#include <utility>

namespace sympost::detail::algebra {

/// Random edits of a formula's algebraic shape. They are not reversible, and constants keep their
/// values through them. Each returns whether it applied; if not, the formula may be left in pieces.
class Editor {
 public:
  Editor(Sites& sites, Pieces pieces, Random& random)
      : sites_(sites), pieces_(pieces), random_(random) {}

  template <bool (*Rewrite)(Sites&, Random&)>
  bool rewrite() {
    return Rewrite(sites_, random_);
  }

  bool times_variable() { return times(variable(pieces_.column(), pieces_.variable_exponent())); }
  bool times_factor() { return times(pieces_.factor()); }

  bool add_term() {
    Term term = random_.chance(Odds::AddTerm::constant) ? Term{Scalar::constant()} : pieces_.term();
    if (random_.chance(Odds::AddTerm::one_factor))
      term = term_of(pieces_.factor(), Scalar::constant());
    Sum& sum = some_sum();
    if (sum.size() > 1 && random_.chance(Odds::AddTerm::replace))
      take(sum, random_.below(sum.size()));
    sum.push_back(std::move(term));
    return true;
  }

  /// Adds a variant of a term: laws repeat themselves over variables, powers and rates.
  bool copy_term() {
    Sum& sum = some_sum();
    Term copy = random_.pick(sum);
    Sum holder = sum_of(copy);
    Sites inside;
    inside.collect(holder);
    const double kind = random_.uniform();
    if (kind < Odds::CopyTerm::renamed_below && !inside.factors.empty()) {
      do {
        const auto [term, index] = random_.pick(inside.factors);
        if (plain(term->factors[index]))
          rename(holder[0], term->factors[index].node.index, pieces_.column(), false);
      } while (random_.chance(Odds::CopyTerm::rename_another));
    } else if (kind < Odds::CopyTerm::new_constants_below && holds_free_constant(copy)) {
      std::ranges::for_each(inside.terms, [](Term* term) { forget_scale(*term); });
    } else {
      holder[0].factors.push_back(kind < Odds::CopyTerm::times_variable_below
                                      ? variable(pieces_.column(), pieces_.variable_exponent())
                                      : pieces_.factor(0));
      holder[0].coefficient = Scalar::constant();
      holder[0] = pieces_.finish(std::move(holder[0]));
    }
    sum.push_back(std::move(holder[0]));
    return true;
  }

  /// In one place or in all, x becomes x ± y, x + const, x + u, or x**y.
  bool widen_variable() {
    const auto [term, factor] = some_factor(random_.chance(Odds::Widen::variable) ? plain : any);
    if (factor == nullptr) return false;
    const Scalar exponent = std::exchange(factor->exponent, {});
    const double kind = random_.uniform();
    if (kind < Odds::Widen::power_below) {
      *factor = apply({Op::power}, sum_of(term_of(*factor)));
      factor->arguments.push_back(sum_of(term_of(variable(pieces_.column()))));
      return true;
    }
    const Term other = kind < Odds::Widen::plus_variable_below
                           ? term_of(variable(pieces_.column()), pieces_.sign())
                       : kind < Odds::Widen::plus_constant_below ? Term{Scalar::constant()}
                                                                 : pieces_.term(0);
    if (plain(*factor) && random_.chance(Odds::Widen::everywhere)) {
      factor->exponent = exponent;
      substitute(*sites_.sums[0], factor->node.index,
                 {term_of(variable(factor->node.index)), other});
      return true;
    }
    *factor = group({term_of(*factor), other},
                    random_.chance(Odds::Widen::keep_exponent) ? exponent : pieces_.sum_exponent());
    return true;
  }

  /// Puts some of a term's factors, or a whole sum, inside a function.
  bool wrap() {
    Sum& sum = some_sum();
    if (sum.size() > 1 && random_.chance(Odds::Wrap::whole_sum))
      sum = sum_of(term_of(group(std::move(sum))));
    Term& term = random_.pick(sum);
    Term inside{random_.chance(Odds::Wrap::scaled) ? Scalar::constant() : Scalar{}};
    inside.factors = take_some(term);
    if (inside.factors.empty()) return false;
    if (random_.chance(Odds::Wrap::inverted)) inside = inverse(std::move(inside));
    Sum argument = sum_of(pieces_.finish(std::move(inside)));
    const bool offset = random_.chance(Odds::Wrap::offset);
    if (offset) argument.emplace_back();
    term.factors.push_back(offset && random_.chance(Odds::Wrap::parentheses)
                               ? group(std::move(argument), pieces_.sum_exponent())
                               : pieces_.call(std::move(argument)));
    forget_scale(term);
    return true;
  }

  /// Factors u become something that approaches u in a limit: 1 + k*u, 1/(1 + k/u), 1 - exp(k*u).
  bool saturate() {
    Term& term = some_term();
    Term inside{Scalar::constant()};
    inside.factors = take_some(term);
    if (inside.factors.empty()) return false;
    const bool inverted = random_.chance(Odds::Saturate::inverted);
    if (inverted) inside = inverse(std::move(inside));
    inside = pieces_.finish(std::move(inside));
    if (random_.chance(Odds::Saturate::exponential)) {
      inside = term_of(apply({Op::exp}, sum_of(std::move(inside))),
                       random_.chance(Odds::Saturate::from_zero) ? Scalar{-1} : Scalar::constant());
    }
    term.factors.push_back(group({Term{}, std::move(inside)}, {inverted ? -1.0 : 1.0}));
    forget_scale(term);
    return true;
  }

  /// a + b becomes (a**(1/n) + b**(1/n))**n, which agrees with it wherever one term dominates.
  bool power_mean() {
    Sum& sum = some_sum();
    const double power = random_.pick(Odds::PowerMean::powers);
    if (sum.size() < 2) return false;
    for (Term& term : sum) term = raised(std::move(term), halves(1 / power));
    sum = sum_of(term_of(group(std::move(sum), halves(power))));
    return true;
  }

  bool change_exponent() {
    const auto [term, factor] = some_factor(any);
    if (factor == nullptr) return false;
    const double kind = random_.uniform();
    if (kind < Odds::ChangeExponent::free_below) {
      release(factor->exponent);
    } else if (kind < Odds::ChangeExponent::step_below && !factor->exponent.free) {
      factor->exponent = factor->exponent + pieces_.sign();
    } else {
      const Scalar before = std::exchange(
          factor->exponent, plain(*factor) ? pieces_.variable_exponent() : pieces_.sum_exponent());
      // (1 + k*u)**n keeps its slope at small u.
      if (factor->grouped() && factor->arguments[0][0].factors.empty()) {
        for (Term& part : factor->arguments[0]) {
          if (part.coefficient.free && !part.factors.empty())
            part.coefficient.numerator *= before.value() / factor->exponent.value();
        }
      }
    }
    if (random_.chance(Odds::Site::new_scale)) forget_scale(*term);
    return true;
  }

  bool change_variable() {
    const auto [term, factor] = some_factor(plain);
    if (factor == nullptr) return false;
    const std::size_t from = factor->node.index;
    const std::size_t to = pieces_.column();
    if (random_.chance(Odds::ChangeVariable::in_one_place)) {
      factor->node = Node::variable(to);
    } else {
      for (Term& whole : *sites_.sums[0]) rename(whole, from, to, true);
    }
    return from != to;
  }

  /// Also between f(u) and (1 + u)**n.
  bool change_function() {
    const auto [term, factor] = some_factor(compound);
    if (factor == nullptr) return false;
    Sum argument = std::move(factor->arguments[0]);
    const bool was_group = factor->grouped();
    if (was_group && argument[0].factors.empty() &&
        random_.chance(Odds::ChangeFunction::drop_offset))
      take(argument, 0);
    if (random_.chance(Odds::Site::new_scale)) std::ranges::for_each(argument, forget_scale);
    if (!was_group && random_.chance(Odds::ChangeFunction::parentheses)) {
      if (argument.size() == 1) argument.emplace_back();
      *factor = group(std::move(argument), pieces_.sum_exponent());
    } else {
      const Scalar exponent =
          random_.chance(Odds::ChangeFunction::keep_exponent) ? factor->exponent : Scalar{};
      *factor = pieces_.call(std::move(argument));
      factor->exponent = exponent;
    }
    forget_scale(*term);
    return true;
  }

  bool remove_factor() {
    const auto [term, factor] = some_factor(any);
    if (factor == nullptr) return false;
    take(term->factors, factor - term->factors.data());
    if (random_.chance(Odds::Site::new_scale)) forget_scale(*term);
    return true;
  }

  bool remove_term() {
    Sum& sum = some_sum();
    take(sum, random_.below(sum.size()));
    return !sum.empty();
  }

  bool unwrap() {
    const auto [term, factor] = some_factor(compound);
    if (factor == nullptr || factor->grouped()) return false;
    *factor = group(Sum(factor->arguments[0]), factor->exponent);
    return true;
  }

  bool change_coefficient() {
    Term& term = *random_.pick(sites_.terms);
    if (!term.coefficient.free) {
      term.coefficient = random_.chance(Odds::ChangeCoefficient::free)
                             ? Scalar::constant(term.coefficient.value())
                             : term.coefficient * Scalar{-1};
    } else {
      term.coefficient = {std::copysign(1, term.coefficient.value())};
    }
    return true;
  }

  /// Moves or copies a factor to another term.
  bool move_factor() {
    const auto [term, factor] = some_factor(any);
    if (factor == nullptr) return false;
    Factor copy = *factor;
    if (random_.chance(Odds::MoveFactor::move)) factor->exponent = {0};
    some_term().factors.push_back(std::move(copy));
    return true;
  }

 private:
  Sum& some_sum() {
    return random_.chance(Odds::Site::outermost) ? *sites_.sums[0] : *random_.pick(sites_.sums);
  }
  Term& some_term() { return random_.pick(some_sum()); }

  /// Null if the formula has none, or none of the wanted kind turned up.
  template <class Wanted>
  std::pair<Term*, Factor*> some_factor(const Wanted& wanted) {
    for (int attempt = 0; attempt < Odds::Site::factor_attempts && !sites_.factors.empty();
         ++attempt) {
      const auto [term, index] = random_.pick(sites_.factors);
      if (wanted(term->factors[index])) return {term, &term->factors[index]};
    }
    return {};
  }
  static bool any(const Factor& /*factor*/) { return true; }
  static bool plain(const Factor& factor) { return factor.node.op == Op::variable; }
  static bool compound(const Factor& factor) { return !factor.arguments.empty(); }

  /// A term that was changed inside needs a new guess at its scale.
  static void forget_scale(Term& term) {
    if (term.coefficient.free) term.coefficient = Scalar::constant();
  }

  std::vector<Factor> take_some(Term& term) {
    std::vector<Factor> taken;
    const double share = random_.uniform(Odds::Site::least_taken, Odds::Site::most_taken);
    for (std::size_t i = term.factors.size(); i-- > 0;) {
      if (random_.chance(share)) taken.push_back(take(term.factors, i));
    }
    return taken;
  }

  /// Multiplies one term, or a whole sum.
  bool times(Factor factor) {
    Sum& sum = some_sum();
    if (sum.size() > 1 && random_.chance(Odds::Times::whole_sum)) {
      if (compound(factor)) sum = sum_of(term_of(group(std::move(sum))));
      for (Term& term : sum) term.factors.push_back(factor);
      return true;
    }
    Term& term = random_.pick(sum);
    if (!term.factors.empty() && random_.chance(Odds::Times::replace))
      take(term.factors, random_.below(term.factors.size()));
    term.factors.push_back(std::move(factor));
    if (random_.chance(Odds::Site::new_scale)) forget_scale(term);
    return true;
  }

  static void rename(Term& term, std::size_t from, std::size_t to, bool both_ways) {
    for (Factor& factor : term.factors) {
      if (plain(factor) && (factor.node.index == from || (both_ways && factor.node.index == to))) {
        factor.node = Node::variable(factor.node.index == from ? to : from);
      }
      for (Sum& argument : factor.arguments) {
        for (Term& inner : argument) rename(inner, from, to, both_ways);
      }
    }
  }

  static void substitute(Sum& sum, std::size_t column, const Sum& value) {
    for (Term& term : sum) {
      for (Factor& factor : term.factors) {
        for (Sum& argument : factor.arguments) substitute(argument, column, value);
        if (plain(factor) && factor.node.index == column) factor = group(value, factor.exponent);
      }
    }
  }

  Sites& sites_;
  Pieces pieces_;
  Random& random_;
};

}  // namespace sympost::detail::algebra
