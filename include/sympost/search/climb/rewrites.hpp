#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <sympost/core/random.hpp>
#include <sympost/search/climb/odds.hpp>
#include <sympost/search/climb/sites.hpp>
#include <utility>

// Edits that keep the curve, or nearly so. They find cheaper forms, and forms from which
// another edit reaches further. Each returns whether it applied.
namespace sympost::detail::algebra {

inline Term inverse(Term term) {
  term.coefficient =
      term.coefficient.free ? Scalar::constant(1 / term.coefficient.value()) : term.coefficient;
  for (Factor& factor : term.factors) factor.exponent = factor.exponent * Scalar{-1};
  return term;
}

inline void multiply(Term& term, const Term& other) {
  term.coefficient = term.coefficient * other.coefficient;
  term.factors.insert(term.factors.end(), other.factors.begin(), other.factors.end());
}

inline Term raised(Term term, const Scalar& exponent) {
  const double value = term.coefficient.value();
  const double size = std::pow(std::abs(value), exponent.value());
  const bool odd = !exponent.integer() || std::fmod(exponent.value(), 2) != 0;
  term.coefficient = {odd ? std::copysign(size, value) : size, 1, term.coefficient.free};
  for (Factor& factor : term.factors) factor.exponent = factor.exponent * exponent;
  return term;
}

inline bool near_one(double value, double within) { return std::abs(std::abs(value) - 1) < within; }

/// sin(u + c) with c near a multiple of π/2 becomes ±sin(u) or ±cos(u).
inline bool snap_phase(Term& term, Factor& factor, double within) {
  const bool cosine = factor.node.op == Op::cos;
  if (!cosine && factor.node.op != Op::sin) return false;
  Sum& angle = factor.arguments[0];
  if (angle.size() < 2 || !angle[0].factors.empty()) return false;
  const double quarters = (angle[0].coefficient.value() * 2 / std::numbers::pi) + (cosine ? 1 : 0);
  if (!(std::abs(quarters - std::round(quarters)) < within)) return false;
  const double quadrant = std::round(quarters) - (4 * std::floor(std::round(quarters) / 4));
  take(angle, 0);
  factor.node.op = quadrant == 1 || quadrant == 3 ? Op::cos : Op::sin;
  if (quadrant >= 2) term.coefficient.numerator *= std::pow(-1, factor.exponent.value());
  return true;
}

/// Fixes free constants that came out near ±1, free exponents near a half or a whole number, and
/// phases.
inline bool snap(Sites& sites, Random& random) {
  const double within =
      random.chance(Odds::Snap::strict) ? Odds::Snap::strict_within : Odds::Snap::loose_within;
  const double share = random.chance(Odds::Snap::all) ? 1 : Odds::Snap::some_share;
  bool changed = false;
  for (auto sum = sites.sums.begin() + 1; sum != sites.sums.end(); ++sum) {
    for (Term& term : **sum) {
      Scalar& scale = term.coefficient;
      if (!scale.free || !near_one(scale.value(), within) || !random.chance(share)) continue;
      scale = {std::copysign(1, scale.value())};
      changed = true;
    }
  }
  for (const auto& [term, index] : sites.factors) {
    Scalar& exponent = term->factors[index].exponent;
    if (!exponent.free || !(std::abs(exponent.value()) < Odds::Snap::max_exponent) ||
        !random.chance(share))
      continue;
    const double steps = random.chance(Odds::Snap::whole_exponent) ? 1 : 2;
    exponent = halves(std::round(exponent.value() * steps) / steps);
    changed = true;
  }
  // From the inside out, since dropping a phase moves the terms of its angle.
  for (std::size_t i = sites.factors.size(); i-- > 0;) {
    const auto [term, place] = sites.factors[i];
    changed = snap_phase(*term, term->factors[place], within) || changed;
  }
  return changed;
}

/// Takes out of all terms what they share. Factors that differ only in their constants count as
/// one.
inline std::vector<Factor> extract_common(Sum& terms, bool keep_variables) {
  std::vector<Factor> common;
  for (Factor factor : std::vector(terms[0].factors)) {
    const auto same = [&](const Factor& other) {
      return compare_bases(factor, other) == 0 && factor.exponent.free == other.exponent.free &&
             factor.exponent.negative() == other.exponent.negative();
    };
    if (keep_variables && factor.node.op == Op::variable) continue;
    if (!std::ranges::all_of(terms,
                             [&](auto& term) { return std::ranges::any_of(term.factors, same); }))
      continue;
    for (const Term& term : terms) {
      const Scalar& exponent = std::ranges::find_if(term.factors, same)->exponent;
      if (std::abs(exponent.value()) < std::abs(factor.exponent.value()))
        factor.exponent = exponent;
    }
    for (Term& term : terms) {
      Scalar& exponent = std::ranges::find_if(term.factors, same)->exponent;
      exponent = exponent.free ? Scalar{0} : exponent + (factor.exponent * Scalar{-1});
    }
    common.push_back(std::move(factor));
  }
  return common;
}

/// c*a*u + d*b*u becomes c*u*(a + (d/c)*b). Terms with nearly equal coefficients come to share one.
inline bool gather(Sites& sites, Random& random) {
  Sum& sum = random.chance(Odds::Gather::outermost) ? *sites.sums[0] : *random.pick(sites.sums);
  if (sum.size() < 2) return false;
  const double lead = random.pick(sum).coefficient.value();
  const double within = random.chance(Odds::Gather::strict) ? Odds::Gather::strict_within
                                                            : Odds::Gather::loose_within;
  const double kind = random.uniform();
  Sum taken;
  for (std::size_t i = sum.size(); i-- > 0;) {
    const bool alike = near_one(sum[i].coefficient.value() / lead, within);
    if (kind < Odds::Gather::alike_below
            ? alike
            : kind < Odds::Gather::all_below || random.chance(Odds::Gather::some_share))
      taken.push_back(take(sum, i));
  }
  if (taken.size() < 2) return false;
  Term result{Scalar::constant(lead),
              extract_common(taken, random.chance(Odds::Gather::keep_variables))};
  for (Term& term : taken) {
    const double ratio = term.coefficient.value() / lead;
    term.coefficient =
        near_one(ratio, within) ? Scalar{std::copysign(1, ratio)} : Scalar::constant(ratio);
  }
  result.factors.push_back(group(std::move(taken)));
  sum.push_back(std::move(result));
  return true;
}

/// u*(a + b) becomes u*a + u*b.
inline bool distribute(Sites& sites, Random& random) {
  Sum& sum = *random.pick(sites.sums);
  Term term = take(sum, random.below(sum.size()));
  if (term.factors.empty()) return false;
  Factor factor = take(term.factors, random.below(term.factors.size()));
  if (!factor.grouped() || !(factor.exponent.is(1) || factor.exponent.is(2))) return false;
  const Sum others = factor.exponent.is(2) ? factor.arguments[0] : Sum(1);
  for (const Term& other : others) {
    for (Term part : factor.arguments[0]) {
      multiply(part, other);
      multiply(part, term);
      sum.push_back(std::move(part));
    }
  }
  return true;
}

/// (a + b)**n becomes u**n*(a/u + b/u)**n, where u is one of the terms or one of their variables.
inline bool rescale(Sites& sites, Random& random) {
  if (sites.factors.empty()) return false;
  const auto [term, index] = random.pick(sites.factors);
  Factor& factor = term->factors[index];
  if (!factor.grouped()) return false;
  Term unit = random.pick(factor.arguments[0]);
  if (random.chance(Odds::Rescale::part_of_term)) {
    std::erase_if(unit.factors,
                  [&](auto& f) { return random.chance(0.5) != f.exponent.negative(); });
    if (random.chance(Odds::Rescale::without_coefficient)) unit.coefficient = {};
  }
  if (std::ranges::any_of(unit.factors,
                          [](auto& f) { return f.exponent.free || holds_free_constant(f); }))
    return false;
  if (!factor.exponent.integer()) unit.coefficient.numerator = std::abs(unit.coefficient.numerator);
  const Term divisor = inverse(unit);
  for (Term& part : factor.arguments[0]) {
    multiply(part, divisor);
    if (near_one(part.coefficient.value(), Odds::Rescale::rounding))
      part.coefficient = {std::copysign(1, part.coefficient.value())};
  }
  multiply(*term, raised(std::move(unit), factor.exponent));
  return true;
}

/// a/u + b becomes (a + b*u)/u.
inline bool common_denominator(Sites& sites, Random& random) {
  Sum& sum = *random.pick(sites.sums);
  Term& owner = random.pick(sum);
  if (sum.size() < 2 || owner.factors.empty()) return false;
  const Factor divisor = take(owner.factors, random.below(owner.factors.size()));
  if (!divisor.exponent.negative()) return false;
  for (Term& term : sum) {
    if (&term != &owner) multiply(term, inverse(term_of(divisor)));
  }
  Term whole = term_of(group(std::move(sum)));
  whole.factors.push_back(divisor);
  sum = sum_of(std::move(whole));
  return true;
}

}  // namespace sympost::detail::algebra
