#pragma once

#include <algorithm>
#include <cmath>
#include <iterator>
#include <sympost/formula/algebra.hpp>
#include <utility>

namespace sympost::detail::algebra {

/// Brings a sum into canonical form, and carries the values of its constants along.
class Simplifier {
 public:
  /// Without `cancel`, a formula stays undefined wherever it was: x/x and sqrt(x)**2 remain. With
  /// it, every factor is taken to be positive.
  explicit Simplifier(bool cancel) : cancel_(cancel) {}

  void operator()(Sum& sum) const {
    for (Term& term : sum) simplify_term(term);
    open_sums(sum);
    std::ranges::sort(sum, [](const Term& a, const Term& b) { return compare(a, b) < 0; });
    std::size_t kept = 0;
    for (std::size_t i = 0; i < sum.size(); ++i) {
      if (kept > 0 && compare_factors(sum[kept - 1], sum[i]) == 0 && !holds_free_constant(sum[i])) {
        sum[kept - 1].coefficient = sum[kept - 1].coefficient + sum[i].coefficient;
      } else if (kept++ != i) {
        sum[kept - 1] = std::move(sum[i]);
      }
    }
    sum.resize(kept);
    std::erase_if(sum, [&](const Term& t) { return t.coefficient.is(0) && (cancel_ || total(t)); });
  }

 private:
  static bool all_free(const Sum& sum) {
    return std::ranges::all_of(sum, [](const Term& term) { return term.coefficient.free; });
  }

  /// Whether a term is defined for every input.
  static bool total(const Term& term) {
    return std::ranges::all_of(term.factors, [](const Factor& factor) {
      return !traits(factor.node.op).partial && factor.exponent.integer() &&
             !factor.exponent.negative() &&
             std::ranges::all_of(factor.arguments,
                                 [](const Sum& sum) { return std::ranges::all_of(sum, total); });
    });
  }

  /// 2*(a + b) and const*(const*a + const*b) lose their parentheses.
  static void open_sums(Sum& sum) {
    for (std::size_t i = sum.size(); i-- > 0;) {
      if (sum[i].factors.size() != 1) continue;
      Factor& factor = sum[i].factors[0];
      const Scalar scale = sum[i].coefficient;
      if (!factor.grouped() || !factor.exponent.is(1)) continue;
      if (scale.free && !all_free(factor.arguments[0])) continue;
      Sum inner = std::move(factor.arguments[0]);
      sum.erase(sum.begin() + static_cast<std::ptrdiff_t>(i));
      for (Term& term : inner) {
        term.coefficient = term.coefficient * scale;
        sum.push_back(std::move(term));
      }
    }
  }

  void simplify_term(Term& term) const {
    for (Factor& factor : term.factors) {
      for (Sum& argument : factor.arguments) (*this)(argument);
      if (factor.node.op == Op::power) lower_power(factor);
    }
    // Factors that come out of parentheses join the end of the list, and are met in turn.
    for (std::size_t i = 0; i < term.factors.size();) i += open_product(term, i) ? 0 : 1;
    if (term.coefficient.free) {
      for (Factor& factor : term.factors) remove_spare_scale(term.coefficient, factor);
    }
    std::ranges::sort(term.factors, [](auto& a, auto& b) { return compare(a, b) < 0; });
    collect_powers(term.factors);
    std::erase_if(term.factors, [](const Factor& factor) { return factor.exponent.is(0); });
  }

  /// A power whose exponent is a plain scalar becomes a group with that exponent.
  static void lower_power(Factor& factor) {
    const Sum& exponent = factor.arguments[1];
    if (exponent.size() > 1 || (exponent.size() == 1 && !exponent[0].factors.empty())) return;
    Factor lowered = group(std::move(factor.arguments[0]),
                           exponent.empty() ? Scalar{0} : exponent[0].coefficient);
    factor = factor.exponent.is(1) ? std::move(lowered)
                                   : group(sum_of(term_of(std::move(lowered))), factor.exponent);
  }

  /// Whether (u**inner)**outer and u**(inner*outer) agree, also on where they are defined.
  [[nodiscard]] bool composes(const Scalar& inner, const Scalar& outer) const {
    if (cancel_ || outer.is(1) || inner.is(1) || (inner.integer() && outer.integer())) return true;
    const bool even = inner.integer() && std::fmod(inner.value(), 2) == 0;
    return !even && !(inner * outer).integer();
  }

  /// (c*a*b)**n becomes c**n*a**n*b**n.
  bool open_product(Term& term, std::size_t index) const {
    Factor& factor = term.factors[index];
    if (!factor.grouped() || factor.arguments[0].size() > 1) return false;
    const Scalar outer = factor.exponent;
    if (factor.arguments[0].empty()) {
      if (outer.free || outer.value() <= 0) return false;
      factor.arguments[0].push_back({Scalar{0}});
    }
    Term& inside = factor.arguments[0][0];
    Scalar scale = inside.coefficient;
    if (!raise(scale, outer, cancel_ && term.coefficient.free)) return false;
    if (!outer.integer() && !cancel_ && inside.factors.size() > 1) return false;
    for (const Factor& inner : inside.factors) {
      if (!composes(inner.exponent, outer)) return false;
    }
    // One free exponent must not become several.
    if (outer.free && inside.factors.size() > 1) return false;

    std::vector<Factor> opened = std::move(inside.factors);
    term.coefficient = term.coefficient * scale;
    term.factors.erase(term.factors.begin() + static_cast<std::ptrdiff_t>(index));
    for (Factor& inner : opened) {
      inner.exponent = inner.exponent * outer;
      term.factors.push_back(std::move(inner));
    }
    return true;
  }

  /// Raises a coefficient to a power, if the result is again exact or again free. `absorbed` says
  /// that a free constant will take it up, whatever it is.
  static bool raise(Scalar& scale, const Scalar& exponent, bool absorbed) {
    const double n = exponent.value();
    if (scale.is(1) || exponent.is(1)) return true;
    if (absorbed || (scale.free && exponent.integer() && std::fmod(n, 2) != 0)) {
      scale = Scalar::constant(std::pow(scale.value(), n));
      return true;
    }
    if (scale.free || !exponent.integer() || (scale.is(0) && n < 0)) return false;
    const double top = std::pow(scale.numerator, std::abs(n));
    const double bottom = std::pow(scale.denominator, std::abs(n));
    if (!std::isnormal(top / bottom) && !scale.is(0)) return false;
    scale = n < 0 ? Scalar::fraction(bottom, top) : Scalar::fraction(top, bottom);
    return true;
  }

  /// const*(const + const*x)**n has a constant too many, and becomes const*(1 + const*x)**n.
  void remove_spare_scale(Scalar& coefficient, Factor& factor) const {
    if (!factor.grouped() || !(factor.exponent.integer() || cancel_)) return;
    Sum& sum = factor.arguments[0];
    if (sum.empty() || !all_free(sum)) return;
    const bool keep_sign = !factor.exponent.integer() && sum[0].coefficient.value() < 0;
    const double scale = sum[0].coefficient.value() * (keep_sign ? -1 : 1);
    for (Term& term : sum) term.coefficient.numerator /= scale;
    sum[0].coefficient = {keep_sign ? -1.0 : 1.0};
    coefficient.numerator *= std::pow(scale, factor.exponent.value());
    // Without its constant, a first term that is a sum loses its parentheses.
    if (sum[0].factors.size() == 1 && sum[0].factors[0].grouped()) (*this)(sum);
  }

  /// Whether u**a*u**b and u**(a + b) agree, also on where they are defined.
  [[nodiscard]] bool adds(const Scalar& a, const Scalar& b) const {
    if (cancel_ || a.free || b.free) return true;
    return a.negative() == b.negative() && ((a.integer() && b.integer()) || !(a + b).integer());
  }

  void collect_powers(std::vector<Factor>& factors) const {
    for (std::size_t i = 1; i < factors.size();) {
      Factor& previous = factors[i - 1];
      if (compare_bases(previous, factors[i]) != 0 || holds_free_constant(previous) ||
          !adds(previous.exponent, factors[i].exponent)) {
        ++i;
        continue;
      }
      previous.exponent = previous.exponent + factors[i].exponent;
      factors.erase(factors.begin() + static_cast<std::ptrdiff_t>(i));
      i = std::max<std::size_t>(i - 1, 1);
    }
  }

  bool cancel_;
};

}  // namespace sympost::detail::algebra
