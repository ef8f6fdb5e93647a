#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <sympost/core/compiled.hpp>
#include <sympost/model/prior/formula_prior.hpp>
#include <sympost/posterior/checks/warnings.hpp>
#include <sympost/posterior/families/describe.hpp>
#include <sympost/posterior/options.hpp>
#include <sympost/posterior/posterior.hpp>
#include <utility>
#include <vector>

namespace sympost {

namespace detail {

/// Set on NIST's certified fits.
struct ComparisonTuning {
  static constexpr double equally_good = 1e-6;  ///< in nats
  /// A search for starts fits about so many rows in all, within limits on the starts.
  static constexpr std::size_t rows_of_starts = 200'000;
  static constexpr std::size_t fewest_starts = 4;
  static constexpr std::size_t most_starts = 60;
  static constexpr Effort each_start{.iterations = 100, .tolerance = 1e-3};
  static constexpr std::size_t parses = 2000;  ///< of a formula's reorderings
};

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
inline Score fit_given_formula(const Problem& problem, Formula& formula,
                               std::span<const double> hints, std::uint64_t seed) {
  using Tuning = ComparisonTuning;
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
      if (gain > Tuning::equally_good ||
          (gain > -Tuning::equally_good &&
           distance_moved(start, joint) < distance_moved(start, formula))) {
        formula = std::move(joint);
        score = other;
      }
    }
    if (score.finite()) return score;
    formula.forget_constants();
  }
  Effort search = Tuning::each_start;
  search.starts = static_cast<int>(std::clamp(Tuning::rows_of_starts / problem.data().rows(),
                                              Tuning::fewest_starts, Tuning::most_starts));
  Formula fitted = formula;
  Score score = problem.scorer().score(fitted, search, random, space);
  if (!score.finite()) {
    fitted.forget_constants();
    score = problem.scorer().score(fitted, search, random, space);
  }
  const auto attempt = [&](Formula other, const Effort& effort) {
    Score rival = problem.scorer().score(other, effort, random, space);
    if (!(rival.log_evidence > score.log_evidence + Tuning::equally_good)) return;
    fitted = std::move(other);
    score = std::move(rival);
  };
  Effort once = Tuning::each_start;
  if (!hints.empty()) {
    std::vector<double> values = formula.constants();
    for (std::size_t k = 0; k < values.size(); ++k)
      values[k] = std::isfinite(values[k]) ? values[k] : hints[k];
    Formula hinted = formula;
    hinted.set_constants(values);
    attempt(std::move(hinted), once);
  }
  once.scan = true;
  attempt(formula, once);
  if (!score.finite()) return score;
  formula = std::move(fitted);
  return problem.scorer().score(formula, Effort::thorough(1), random, space);
}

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

inline std::string zero_evidence_message(const Problem& problem, const Formula& formula) {
  std::string cause = "no values of its constants were found that make it finite on every row";
  if (!problem.scorer().scoring().constraints.empty()) cause += " and meet the constraints";
  if (formula.constant_count() >= problem.data().rows()) {
    cause =
        "it needs more rows than its " + std::to_string(formula.constant_count()) + " constants";
  } else if (formula.constant_count() == 0) {
    const Eigen::VectorXd values =
        Predictions(problem.scorer().scoring().forward, problem.vocabulary().operators())(
            formula, problem.data().x);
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
  parallel_for(formulas.size(), options.threads, [&](std::size_t i) {
    detail::Family& family = families[i];
    family.formula = formulas[i];
    family.members.push_back(i);
    family.score = detail::fit_given_formula(
        problem, family.formula,
        options.models.empty() ? std::span<const double>() : options.models[i].starts,
        options.seed);
    ScorerWorkspace space;
    Random random(options.seed, formulas[i].key() + 1);
    if (!problem.scorer().has_one_variant()) {
      problem.scorer().weigh_variants(family, problem.scorer().variants(), Effort::thorough(1),
                                      random, space);
    }
    family.log_prior = prior.total(formulas[i], derivations[i], detail::ComparisonTuning::parses);
    if (!options.grammar_prior) family.log_prior -= std::log(formulas.size());
  });
  std::vector<std::string> failures;
  double log_total = -infinity;
  for (detail::Family& family : families) {
    if (family.log_prior == -infinity) {
      failures.push_back(to_text(family.formula, problem.vocabulary(), {.values = false}) +
                         " is ruled out by a constraint");
    } else if (!family.score.finite()) {
      failures.push_back(detail::zero_evidence_message(problem, family.formula));
    }
    log_total = log_add(log_total, family.log_posterior());
  }
  if (failures.size() == families.size()) throw InputError({problem.data().source}, failures[0]);

  detail::sort_by_posterior(families);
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
  detail::warn_of_noise(problem, contents);
  detail::warn_of_formulas(problem, contents, 0);
  return Posterior(std::move(contents));
}

}  // namespace sympost
