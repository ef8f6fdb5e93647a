#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <sympost/search/climb/rewrites.hpp>
#include <sympost/search/climb/sites.hpp>
#include <utility>
#include <vector>

// What a palette takes from the leading formulas. None of it has a constant.
namespace sympost::detail {

/// The different products that stand inside a formula's functions and parentheses, without their
/// constants, and with the least exponents that are in the same proportion. Outer ones come first.
inline void collect_cores(algebra::Sum sum, std::vector<algebra::Term>& cores) {
  algebra::Sites sites;
  sites.collect(sum);
  for (const algebra::Sum* inner : std::span(sites.sums).subspan(1)) {
    for (algebra::Term core : *inner) {
      std::erase_if(core.factors, [](const algebra::Factor& factor) {
        return factor.exponent.free || holds_free_constant(factor);
      });
      if (core.factors.empty()) continue;
      core.coefficient = {};
      const algebra::Scalar lead = core.factors[0].exponent;
      const algebra::Term reduced =
          algebra::raised(core, algebra::Scalar::fraction(lead.denominator, lead.numerator));
      if (std::ranges::all_of(reduced.factors, [](auto& f) { return f.exponent.integer(); }))
        core = reduced;
      if (std::ranges::none_of(cores, [&](auto& known) { return compare(known, core) == 0; }))
        cores.push_back(std::move(core));
    }
  }
}

/// The different functions and parentheses of one or two products of columns in a formula, with
/// signs for coefficients: cos(0.7 + 0.8*a - 0.9*b) gives cos(a - b).
inline void collect_parts(algebra::Sum sum, std::vector<algebra::Term>& parts) {
  algebra::Sites sites;
  sites.collect(sum);
  for (const auto& [term, index] : sites.factors) {
    const algebra::Factor& factor = term->factors[index];
    if (factor.arguments.size() != 1) continue;
    algebra::Sum inside = factor.arguments[0];
    std::erase_if(inside, [&](const algebra::Term& part) {
      return (part.factors.empty() && !factor.grouped()) ||
             std::ranges::any_of(part.factors, [](const algebra::Factor& inner) {
               return inner.exponent.free || !inner.arguments.empty();
             });
    });
    if (inside.size() > 2 || inside.size() < (factor.grouped() ? 2U : 1U)) continue;
    const double lead = factor.node.op == Op::exp ? 1 : inside[0].coefficient.value();
    for (algebra::Term& part : inside)
      part.coefficient = {std::copysign(1, part.coefficient.value() * lead)};
    algebra::Term part = algebra::term_of(algebra::apply(factor.node, std::move(inside)));
    if (std::ranges::none_of(parts, [&](auto& known) { return compare(known, part) == 0; }))
      parts.push_back(std::move(part));
  }
}

}  // namespace sympost::detail
