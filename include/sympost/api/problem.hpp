#pragma once

#include <memory>
#include <sympost/api/declarations.hpp>
#include <sympost/api/units.hpp>
#include <sympost/core/compiled.hpp>
#include <sympost/model/auto_noise.hpp>
#include <sympost/model/catalogue/proportions.hpp>
#include <sympost/model/data/repeats.hpp>
#include <sympost/model/problem.hpp>
#include <sympost/model/shapes.hpp>
#include <sympost/model/with_catalogue.hpp>
#include <utility>

namespace sympost {

SYMPOST_API Prior make_prior(Vocabulary vocabulary, const FitOptions& options) {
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

SYMPOST_API std::shared_ptr<const Problem> make_problem(Dataset data, const FitOptions& options) {
  data.validate();
  if (data.rows() < 2) {
    throw InputError({data.source}, "a formula needs more rows than constants, and there is " +
                                        std::string(data.rows() == 0 ? "no row" : "only one row"));
  }
  if (!options.count_copies) data = without_copied_rows(std::move(data));
  Scoring scoring = options.scoring;
  if (!scoring.likelihood.chosen()) scoring.likelihood = auto_noise(data);
  Prior prior =
      with_catalogue(make_prior(Vocabulary(data.names, options.functions), options),
                     options.catalogue, options.guesses, detail::built_in_catalogue(scoring));
  detail::add_units(
      scoring, data, options,
      !prior.skeletons().empty() && !(options.engine && options.engine->leaves_grammar()));
  return std::make_shared<const Problem>(std::move(data), std::move(prior), std::move(scoring));
}

}  // namespace sympost
