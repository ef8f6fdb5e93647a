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
  /// that are equally probable. Without a derivation, it is the mass that the catalogue gives.
  [[nodiscard]] double operator()(const Formula& formula, std::span<const RuleId> derivation,
                                  double log_orders = 0) const {
    if (!by_grammar() || derivation.empty()) return with_factors(formula, listed(formula));
    return with_factors(formula, problem_->prior().log_probability(derivation) + log_orders +
                                     problem_->prior().experts().log_grammar_share());
  }

  /// For `total`. Finding them takes a moment.
  [[nodiscard]] Paddings paddings() const {
    const Prior& prior = problem_->prior();
    return by_grammar() && !prior.has_default_skeleton() ? Paddings(prior) : Paddings();
  }

  /// The same for the catalogue, all of these derivations and their respellings, for which at
  /// most `trials` texts are tried.
  [[nodiscard]] double total(const Formula& formula, std::span<const Derivation> derivations,
                             const Paddings& paddings, std::size_t trials) const {
    if (!by_grammar() || derivations.empty()) return with_factors(formula, listed(formula));
    const Prior& prior = problem_->prior();
    PriorMass mass(prior, prior.formula(derivations[0]).key());
    for (const Derivation& derivation : derivations) mass.add(derivation);
    // In the default grammar, the orbits hold every reordering.
    if (!prior.has_default_skeleton()) mass.add_respellings(paddings, trials);
    return with_factors(
        formula, log_add(mass.log_mass() + prior.experts().log_grammar_share(), listed(formula)));
  }

 private:
  [[nodiscard]] double listed(const Formula& formula) const {
    return by_grammar() ? problem_->prior().experts().log_mass(formula) : -infinity;
  }

  [[nodiscard]] double with_factors(const Formula& formula, double log_mass) const {
    double log_prior = basis_ == Basis::grammar ? log_mass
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
