#pragma once

#include <cstddef>
#include <span>
#include <sympost/model/prior/prior_mass.hpp>
#include <sympost/model/problem.hpp>

namespace sympost::detail {

/// The one place where a formula gets its prior. Engines, the ledger, the result and `score` all
/// ask here.
class FormulaPrior {
 public:
  enum class Basis : std::uint8_t {
    grammar,
    size,   ///< for a run that leaves the grammar
    equal,  ///< for formulas that the user gave
  };

  FormulaPrior() = default;
  FormulaPrior(const Problem& problem, Basis basis) : problem_(&problem), basis_(basis) {}

  static FormulaPrior of_search(const Problem& problem, bool leaves_grammar) {
    return {problem, leaves_grammar ? Basis::size : Basis::grammar};
  }

  [[nodiscard]] bool by_grammar() const { return basis_ == Basis::grammar; }

  /// The logarithm of the mass that one derivation gives its formula, or with `log_orders` so many
  /// that are equally probable. An empty derivation stands for none.
  [[nodiscard]] double operator()(const Formula& formula, std::span<const RuleId> derivation,
                                  double log_orders = 0) const {
    if (!by_grammar() || derivation.empty()) return with_factors(formula, -infinity);
    return with_factors(formula, problem_->prior().log_probability(derivation) + log_orders);
  }

  /// The same for all of these derivations and their reorderings, of which at most `parses` are
  /// found by parsing.
  [[nodiscard]] double total(const Formula& formula, std::span<const Derivation> derivations,
                             std::size_t parses) const {
    if (!by_grammar() || derivations.empty()) return with_factors(formula, -infinity);
    const Prior& prior = problem_->prior();
    PriorMass mass(prior, prior.formula(derivations[0]).key());
    for (const Derivation& derivation : derivations) mass.add(derivation);
    // In the default grammar, the orbits hold every reordering.
    if (!prior.has_default_skeleton()) mass.add_reorderings(parses);
    return with_factors(formula, mass.log_mass());
  }

 private:
  [[nodiscard]] double with_factors(const Formula& formula, double log_grammar_mass) const {
    double log_prior = basis_ == Basis::grammar ? log_grammar_mass
                       : basis_ == Basis::size  ? problem_->prior().log_probability_by_size(formula)
                                                : 0;
    for (const AnyConstraint& constraint : problem_->scorer().scoring().constraints) {
      if (!constraint.on_form || log_prior == -infinity) continue;
      log_prior += checked_log_factor(constraint, constraint.on_form(formula));
    }
    return log_prior;
  }

  const Problem* problem_ = nullptr;
  Basis basis_ = Basis::grammar;
};

}  // namespace sympost::detail
