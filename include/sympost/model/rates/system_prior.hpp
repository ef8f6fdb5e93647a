#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <optional>
#include <sympost/model/prior.hpp>
#include <sympost/model/prior/conform.hpp>
#include <sympost/model/prior/orders.hpp>
#include <sympost/model/rates/system.hpp>
#include <utility>
#include <vector>

namespace sympost::detail {

/// The prior on systems. Each hole is a sum that the grammar derives, except that a term of one
/// hole is likely to recur in another, as an interaction does in both of its partners.
class SystemPrior {
 public:
  // The least mass of a term that recurs: with constants of its own, with the same ones and the
  // other sign, and with the same sign.
  static constexpr double echo = 0.06;
  static constexpr double balance = 0.02;
  static constexpr double twin = 0.003;
  static constexpr double empty_hole = 0.05;

  SystemPrior(const Vocabulary& vocabulary, Grammar<std::string> grammar)
      : prior_(vocabulary, std::move(grammar)) {
    if (!prior_.has_default_skeleton()) {
      throw InputError({prior_.grammar().source()},
                       "differential equations need an edited copy of the default grammar; to fix "
                       "a part of their form, give equations with holes");
    }
    const auto log_odds = [&](int rule) {
      return rule == Skeleton::missing ? -infinity
                                       : std::log(prior_.rules().rule(rule).probability);
    };
    log_further_term_ = log_odds(skeleton().formula[1]) - log_odds(skeleton().formula[0]);
    require(std::isfinite(log_further_term_), "differential equations need a grammar with sums");
  }

  [[nodiscard]] const Prior& grammar() const { return prior_; }
  [[nodiscard]] const Skeleton& skeleton() const { return prior_.skeletons()[0]; }

  /// The terms of a sum, as flows that stand in no hole yet. Those that the grammar lacks are left
  /// out.
  [[nodiscard]] std::vector<Flow> flows_of(algebra::Sum sum) const {
    algebra::conform(sum, skeleton());
    if (multiply_out(sum)) algebra::conform(sum, skeleton());
    std::vector<Flow> flows;
    for (algebra::Term& term : sum) {
      const algebra::Sum alone = algebra::sum_of(std::move(term));
      const auto derivation = SumDeriver(skeleton()).derive(alone);
      const double log_mass = derivation ? prior_.log_probability(*derivation) : -infinity;
      if (log_mass == -infinity) continue;
      flows.push_back(
          {algebra::to_formula(alone), {}, log_mass + log_further_term_ + log_orders(alone)});
    }
    return flows;
  }

  /// Of a term in a hole that may use only some of the columns.
  [[nodiscard]] double log_mass(const Flow& flow, const std::vector<std::size_t>& columns) const {
    const auto uses = std::ranges::count(flow.term.code(), Op::variable, &Node::op);
    const auto all = static_cast<double>(prior_.vocabulary().columns().size());
    return flow.log_mass +
           (static_cast<double>(uses) * std::log(all / static_cast<double>(columns.size())));
  }

  /// What a flow adds, apart from the orders of the terms.
  [[nodiscard]] double log_mass(const Flow& flow, const Scheme& scheme, bool recurs) const {
    double sum = 0;
    int first_sign = 0;
    for (std::size_t hole = 0; hole < scheme.holes.size(); ++hole) {
      if (flow.signs[hole] == 0) continue;
      if (first_sign != 0) {
        sum += std::log(flow.signs[hole] == first_sign ? twin : balance);
        continue;
      }
      first_sign = flow.signs[hole] > 0 ? 1 : -1;
      const double own = log_mass(flow, scheme.holes[hole]);
      sum += recurs ? std::max(own, std::log(echo)) : own;
    }
    return sum;
  }

  /// Whether one of these flows has the same term, in other holes.
  static bool recurs(const Flow& flow, std::span<const Flow> others) {
    const std::uint64_t key = flow.term.key();
    return std::ranges::any_of(others, [&](const Flow& other) {
      const auto apart = [](std::int8_t a, std::int8_t b) { return a == 0 || b == 0; };
      return other.term.size() == flow.term.size() &&
             std::ranges::equal(flow.signs, other.signs, apart) && other.term.key() == key;
    });
  }

  /// Up to a factor that all systems share.
  [[nodiscard]] double operator()(const System& system, const Scheme& scheme) const {
    double sum = 0;
    for (std::size_t k = 0; k < system.flows.size(); ++k) {
      const Flow& flow = system.flows[k];
      sum += log_mass(flow, scheme, recurs(flow, std::span(system.flows).first(k)));
    }
    for (std::size_t hole = 0; hole < scheme.holes.size(); ++hole) {
      int terms = 0;
      for (const Flow& flow : system.flows) sum += flow.signs[hole] != 0 ? std::log(++terms) : 0;
      sum += (terms == 0 ? std::log(empty_hole) : 0) - log_further_term_;
    }
    return sum;
  }

 private:
  /// k*u*(1 + k*v) becomes k*u + k*u*v, which has as many constants. Returns whether any term did.
  static bool multiply_out(algebra::Sum& sum) {
    bool changed = false;
    for (std::size_t i = 0; i < sum.size(); ++i) {
      const auto& factors = sum[i].factors;
      const auto found = std::ranges::find_if(factors, [](const algebra::Factor& factor) {
        const auto fixed = [](const algebra::Term& part) { return !part.coefficient.free; };
        return factor.grouped() && factor.exponent.is(1) &&
               std::ranges::count_if(factor.arguments[0], fixed) <= 1;
      });
      if (found == factors.end()) continue;
      algebra::Term rest = sum[i];
      const algebra::Sum parts = algebra::take(rest.factors, found - factors.begin()).arguments[0];
      if (algebra::holds_free_constant(rest)) continue;
      algebra::take(sum, i--);
      for (algebra::Term part : parts) {
        part.coefficient = part.coefficient * rest.coefficient;
        part.factors.insert(part.factors.end(), rest.factors.begin(), rest.factors.end());
        sum.push_back(std::move(part));
      }
      changed = true;
    }
    return changed;
  }

  Prior prior_;
  double log_further_term_ = 0;
};

}  // namespace sympost::detail
