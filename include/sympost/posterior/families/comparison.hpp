#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>
#include <sympost/core/compiled.hpp>
#include <sympost/model/given/given_fit.hpp>
#include <sympost/model/prior/formula_prior.hpp>
#include <sympost/posterior/checks/warnings.hpp>
#include <sympost/posterior/checks/zero_evidence.hpp>
#include <sympost/posterior/draws/leading_draws.hpp>
#include <sympost/posterior/draws/sample_leaders.hpp>
#include <sympost/posterior/families/describe.hpp>
#include <sympost/posterior/options.hpp>
#include <sympost/posterior/posterior.hpp>
#include <utility>
#include <vector>

namespace sympost {

namespace detail {

inline constexpr std::size_t parses_of_given = 2000;  ///< of a formula's reorderings
inline constexpr double sampling_of_given = 2e9;      ///< in about nanoseconds

/// Under the grammar, where a constant that is used once may also stand for its `const`.
inline std::optional<Derivation> derive_given(const Prior& prior, const Formula& formula) {
  auto derivation = prior.derive(formula);
  if (!derivation) {
    std::vector<Node> code(formula.code().begin(), formula.code().end());
    for (Node& node : code) {
      if (std::ranges::count(formula.code(), node.name, &Node::name) == 1) node.name = 0;
    }
    derivation = prior.derive(Formula(std::move(code)));
  }
  return derivation;
}

inline std::string moved_origin_message(const Problem& problem, const Formula& given,
                                        const Formula& moved) {
  const auto form = [&](const Formula& formula) {
    return to_text(formula, problem.vocabulary(), {.values = false});
  };
  const auto unnamed = [](const Formula& formula) {
    return std::ranges::count(formula.constant_nodes(), 0, &Node::name);
  };
  return form(given) + " was fitted as " + form(moved) +
         ", which gives the same curves: so far from zero, its own constants would overflow or "
         "need more than 16 digits" +
         (unnamed(moved) > unnamed(given) ? "; the renamed ones have no bounds" : "");
}

/// Where the best fit breaks a constraint, the one that is shown may be a far poorer optimum.
inline void warn_of_better_fit(const Problem& problem, const Family& first, std::uint64_t seed,
                               std::vector<std::string>& warnings) {
  constexpr double far_better = 5;  // nats
  Scoring scoring = problem.scorer().scoring();
  const std::string names = scoring.curve_constraints();
  if (names.empty()) return;
  scoring.constraints.clear();
  Formula formula = first.formula;
  formula.forget_constants();
  Random random(seed);
  ScorerWorkspace space;
  const Score free = Scorer(problem.data(), problem.vocabulary(), std::move(scoring))
                         .score(formula, Effort::thorough(), random, space, first.score.variant);
  if (!(free.log_likelihood > first.score.log_likelihood + far_better)) return;
  warnings.push_back("the first formula fits far better without the constraints (" + names +
                     "); check that the data meet them");
}

}  // namespace detail

SYMPOST_API Posterior score(const Problem& problem, const std::vector<Formula>& formulas,
                            ComparisonOptions options) {
  detail::require(!formulas.empty(), "there is no formula to score");
  detail::require(options.threads >= 0, "threads must not be negative");
  for (std::size_t i = 0; i < options.models.size(); ++i) {
    const std::size_t starts = options.models[i].starts.size();
    detail::require(
        options.models.size() == formulas.size() &&
            (starts == 0 || starts == formulas[i].constant_count()),
        "models must have one entry for each formula, and a start for each constant or none");
  }
  std::vector<detail::Family> families(formulas.size());
  detail::require(
      std::ranges::all_of(formulas, [&](auto& f) { return problem.vocabulary().covers(f); }),
      "a formula was read with another vocabulary than the problem's");
  using Basis = detail::FormulaPrior::Basis;
  std::vector<std::vector<Derivation>> derivations(formulas.size());
  bool by_size = false;
  for (std::size_t i = 0; i < formulas.size() && options.grammar_prior; ++i) {
    if (auto derivation = detail::derive_given(problem.prior(), formulas[i])) {
      derivations[i].push_back(std::move(*derivation));
    }
    by_size = by_size || derivations[i].empty();
  }
  const detail::FormulaPrior prior(problem, !options.grammar_prior ? Basis::equal
                                            : by_size              ? Basis::size
                                                                   : Basis::grammar);
  const detail::Paddings paddings = prior.paddings();
  std::vector<std::string> warnings(formulas.size());
  parallel_for(formulas.size(), options.threads, [&](std::size_t i) {
    detail::Family& family = families[i];
    const auto hints =
        options.models.empty() ? std::span<const double>() : options.models[i].starts;
    static_cast<FormulaFits&>(family) =
        detail::GivenFitter(problem, formulas[i], hints, options.seed).run();
    if (family.formula.size() != formulas[i].size())
      warnings[i] = detail::moved_origin_message(problem, formulas[i], family.formula);
    family.members.push_back(i);
    family.log_prior = prior.total(formulas[i], derivations[i], paddings, detail::parses_of_given);
    if (!options.grammar_prior) family.log_prior -= std::log(formulas.size());
  });
  std::vector<std::string> failures;
  for (detail::Family& family : families) {
    if (family.log_prior == -infinity) {
      failures.push_back(to_text(family.formula, problem.vocabulary(), {.values = false}) +
                         " is ruled out by a constraint");
    } else if (!family.score.finite()) {
      failures.push_back(detail::zero_evidence_message(problem, family.formula));
    }
  }
  if (failures.size() == families.size()) throw InputError({problem.data().source}, failures[0]);

  detail::sort_by_posterior(families);
  if (!options.linearise) {
    const detail::SamplingPlan plan{detail::sampling_of_given, 0, options.seed, options.threads};
    detail::LeaderSampler(problem.scorer(), families, plan).run();
  }
  double log_total = -infinity;
  for (const auto& family : families) log_total = log_add(log_total, family.log_posterior());
  auto contents = detail::describe_families(problem, families, log_total, families.size(),
                                            families.size(), options.threads);
  for (std::size_t i = 0; i < options.models.size(); ++i) {
    detail::give_model_names(contents.formulas[i], options.models[families[i].members[0]].names);
  }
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
  const detail::Units* units = detail::units_of(problem.scorer().scoring());
  for (const Formula& formula : formulas) {
    if (units == nullptr || !units->stated() || !units->clashes(formula)) continue;
    warnings.push_back(
        to_text(formula, problem.vocabulary(), {.values = false}) +
        " adds quantities of different units, or takes a function of one with a unit");
  }
  std::erase(warnings, "");
  diagnostics.warnings.insert(diagnostics.warnings.end(), warnings.begin(), warnings.end());
  detail::warn_of_better_fit(problem, families[0], options.seed, diagnostics.warnings);
  detail::warn_of_noise(problem, contents);
  detail::warn_of_formulas(problem, contents, 0);
  detail::add_leading_draws(problem.scorer(), families[0], options.seed, contents);
  return Posterior(std::move(contents));
}

}  // namespace sympost
