#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <sympost/core/compiled.hpp>
#include <sympost/model/prior/prior_mass.hpp>
#include <sympost/posterior/checks/residuals.hpp>
#include <sympost/posterior/families/describe.hpp>
#include <sympost/posterior/options.hpp>
#include <sympost/posterior/posterior.hpp>
#include <utility>
#include <vector>

namespace sympost {

namespace detail {

/// The scorer solves for linear constants at every step, so it ignores their starts: it may swap
/// the parts of `a*exp(b*x) + c*exp(d*x)`, or leave the basin that the user meant. This descends in
/// all constants together instead, as the scorer does for those that have bounds.
inline Formula descend_jointly(const Problem& problem, Formula formula, Random& random) {
  constexpr double largest = std::numeric_limits<double>::max();
  Scoring scoring = problem.scorer().scoring();
  for (const std::string& name : problem.vocabulary().constants()) {
    scoring.constants.emplace(name, ConstantPrior::bounded(-largest, largest));
  }
  ScorerWorkspace space;
  Scorer(problem.data(), problem.vocabulary(), std::move(scoring))
      .score(formula, Effort::thorough(1), random, space);
  return formula;
}

/// Decides between two optima that are equally good. A constant that changed sign counts 1.
inline double distance_moved(const std::vector<double>& start, const Formula& fitted) {
  double distance = 0;
  for (const Node& node : fitted.constant_nodes()) {
    const double from = start[node.index];
    if (from != node.value)
      distance += std::abs(node.value - from) / (std::abs(node.value) + std::abs(from));
  }
  return distance;
}

/// Descends from the given start, and searches only for what was not given or does not work.
inline Score fit_given_formula(const Problem& problem, Formula& formula, std::uint64_t seed) {
  ScorerWorkspace space;
  Random random(seed, formula.key());
  SeparableForm form;
  form.split(formula, {});
  const std::vector<double> start = formula.constants();
  if (std::ranges::all_of(form.nonlinear(), [&](auto k) { return std::isfinite(start[k]); })) {
    Formula joint = formula;
    Score score = problem.scorer().score(formula, Effort::thorough(1), random, space);
    if (!form.linear().empty() &&
        std::ranges::all_of(start, [](double v) { return std::isfinite(v); })) {
      joint = descend_jointly(problem, std::move(joint), random);
      const Score other = problem.scorer().score(joint, Effort::thorough(1), random, space);
      const double gain = other.log_evidence - score.log_evidence;
      if (gain > 1e-6 ||
          (gain > -1e-6 && distance_moved(start, joint) < distance_moved(start, formula))) {
        formula = std::move(joint);
        score = other;
      }
    }
    if (score.finite()) return score;
    formula.forget_constants();
  }
  const auto starts =
      static_cast<int>(std::clamp<std::size_t>(200'000 / problem.data().rows(), 4, 60));
  Formula fitted = formula;
  Score score = problem.scorer().score(fitted, {starts, 100, 1e-3}, random, space);
  if (!score.finite()) {
    fitted.forget_constants();
    score = problem.scorer().score(fitted, {starts, 100, 1e-3}, random, space);
  }
  if (!score.finite()) return score;
  formula = std::move(fitted);
  return problem.scorer().score(formula, Effort::thorough(1), random, space);
}

/// Under the grammar, where a constant that is used once may also stand for its `const`.
inline std::optional<double> grammar_log_prior(const Prior& prior, const Formula& formula) {
  auto derivation = prior.derive(formula);
  if (!derivation) {
    std::vector<Node> code(formula.code().begin(), formula.code().end());
    for (Node& node : code) {
      if (std::ranges::count(formula.code(), node.name, &Node::name) == 1) node.name = 0;
    }
    derivation = prior.derive(Formula(std::move(code)));
  }
  if (!derivation) return std::nullopt;
  PriorMass mass(prior, prior.formula(*derivation).key());
  mass.add(*derivation);
  if (!prior.speller().usable()) mass.add_reorderings(2000);
  return mass.log_mass();
}

inline std::string zero_evidence_message(const Problem& problem, const Formula& formula) {
  std::string cause = "no values of its constants were found that make it finite on every row";
  if (formula.constant_count() >= problem.data().rows()) {
    cause =
        "it needs more rows than its " + std::to_string(formula.constant_count()) + " constants";
  } else if (formula.constant_count() == 0) {
    const Eigen::VectorXd values =
        Evaluator(problem.vocabulary().operators()).values(formula, problem.scorer().inputs());
    const auto bad =
        std::find_if(values.begin(), values.end(), [](double v) { return !std::isfinite(v); });
    cause = bad == values.end()
                ? "its likelihood is zero"
                : "it is not finite on row " + std::to_string(bad - values.begin() + 1);
  }
  return to_text(formula, problem.vocabulary(), {.values = false}) + " has evidence zero: " + cause;
}

}  // namespace detail

SYMPOST_API Posterior score(const Problem& problem, const std::vector<Formula>& formulas,
                            ComparisonOptions options) {
  detail::require(!formulas.empty(), "there is no formula to score");
  detail::require(options.threads >= 0, "threads must not be negative");
  std::vector<detail::Family> families(formulas.size());
  detail::require(
      std::ranges::all_of(formulas, [&](auto& f) { return problem.vocabulary().covers(f); }),
      "a formula was read with another vocabulary than the problem's");
  parallel_for(formulas.size(), options.threads, [&](std::size_t i) {
    detail::Family& family = families[i];
    family.formula = formulas[i];
    family.members.push_back(i);
    family.score = detail::fit_given_formula(problem, family.formula, options.seed);
    family.log_prior =
        options.grammar_prior
            ? detail::grammar_log_prior(problem.prior(), formulas[i]).value_or(-infinity)
            : -std::log(formulas.size());
  });
  const bool by_size =
      std::ranges::any_of(families, [](auto& f) { return f.log_prior == -infinity; });
  std::vector<std::string> failures;
  double log_total = -infinity;
  for (detail::Family& family : families) {
    if (by_size) family.log_prior = problem.prior().log_probability_by_size(family.formula);
    if (!family.score.finite())
      failures.push_back(detail::zero_evidence_message(problem, family.formula));
    log_total = log_add(log_total, family.log_posterior());
  }
  if (failures.size() == families.size()) throw InputError({problem.data().source}, failures[0]);

  detail::sort_by_posterior(families);
  auto contents = detail::describe_families(problem, families, log_total, families.size(),
                                            families.size(), options.threads);
  Diagnostics& diagnostics = contents.diagnostics;
  diagnostics.run = {.seed = options.seed,
                     .evaluations = formulas.size(),
                     .prior_by_size = by_size,
                     .equal_priors = !options.grammar_prior,
                     .exhausted = true};
  diagnostics.formulas_met = formulas.size();
  if (by_size && formulas.size() > 1) {
    diagnostics.notes.emplace_back(
        "the grammar does not derive every formula, so the prior depends only on a formula's size");
  }
  if (!options.grammar_prior && formulas.size() > 1) {
    diagnostics.notes.emplace_back("The formulas are taken as equally probable before the data.");
  }
  diagnostics.warnings.insert(diagnostics.warnings.end(), failures.begin(), failures.end());
  detail::ResidualChecks(problem, contents.formulas[0]).warn(diagnostics.warnings);
  detail::warn_of_bounds(problem, contents.formulas[0], diagnostics.warnings);
  for (const FittedFormula& fitted : contents.formulas) {
    const std::string message = detail::unidentified_message(fitted);
    if (!message.empty()) diagnostics.warnings.push_back(message);
  }
  return Posterior(std::move(contents));
}

}  // namespace sympost
