#pragma once

#include <algorithm>
#include <memory>
#include <optional>
#include <string>
#include <sympost/model/arrays.hpp>
#include <sympost/model/hole.hpp>
#include <sympost/posterior/make_posterior.hpp>
#include <sympost/search/engines.hpp>
#include <sympost/search/search.hpp>
#include <utility>
#include <vector>

namespace sympost {

struct FitOptions {
  double seconds = 0;  ///< for the whole fit; 10 if neither this nor `evaluations` is given
  std::uint64_t evaluations = 0;  ///< proposals; with it, one seed gives one answer
  std::uint64_t seed = 1;
  int threads = 0;  ///< 0 for all cores
  std::size_t islands = 8;

  std::optional<Grammar<std::string>>
      grammar;                         ///< by default, `default_grammar(operators, functions)`
  std::size_t max_rules = 0;           ///< 0 for the grammar's default
  std::vector<std::string> operators;  ///< limits the default grammar to these
  OperatorTable functions;             ///< add your own to it
  Scoring scoring;
  std::optional<AnyEngine> engine;  ///< by default, `auto_engine()`

  ProgressCallback progress;
  std::filesystem::path checkpoint;
  double checkpoint_seconds = 30;
  bool resume = false;
  Cluster cluster;

  std::optional<FormulaTemplate> formula_template;  ///< the grammar then fills its holes
};

/// The prior that the options describe, over a vocabulary.
inline Prior make_prior(Vocabulary vocabulary, const FitOptions& options) {
  detail::require(
      !options.grammar || options.operators.empty(),
      "a list of operators applies to the default grammar; edit your own grammar instead");
  auto grammar =
      options.grammar ? *options.grammar : default_grammar(options.operators, options.functions);
  if (options.formula_template) {
    return Prior(vocabulary, *options.formula_template, grammar, options.max_rules);
  }
  return Prior(std::move(vocabulary), std::move(grammar), options.max_rules);
}

inline std::shared_ptr<const Problem> make_problem(Dataset data, const FitOptions& options) {
  data.validate();
  Prior prior = make_prior(Vocabulary(data.names, options.functions), options);
  return std::make_shared<const Problem>(std::move(data), std::move(prior), options.scoring);
}

/// The search that `fit` runs. It leaves a little of the time for reading the posterior.
inline Search make_search(std::shared_ptr<const Problem> problem, const FitOptions& options) {
  const double seconds =
      options.seconds == 0 && options.evaluations == 0 ? default_seconds : options.seconds;
  return {std::move(problem),
          options.engine ? *options.engine : auto_engine(),
          {.seconds = seconds - std::min(0.3, seconds / 8),
           .evaluations = options.evaluations,
           .seed = options.seed,
           .threads = options.threads,
           .islands = options.islands,
           .progress = options.progress,
           .checkpoint = options.checkpoint,
           .checkpoint_seconds = options.checkpoint_seconds,
           .resume = options.resume,
           .cluster = options.cluster}};
}

/// The formulas that could be behind the data, with their probabilities.
inline Posterior fit(Dataset data, const FitOptions& options = {}) {
  const auto problem = make_problem(std::move(data), options);
  Search search = make_search(problem, options);
  return make_posterior(*problem, search.run(), {.threads = options.threads});
}

}  // namespace sympost
