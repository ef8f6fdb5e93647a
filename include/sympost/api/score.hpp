#pragma once

#include <map>
#include <string>
#include <sympost/api/declarations.hpp>
#include <sympost/api/units.hpp>
#include <sympost/core/compiled.hpp>
#include <sympost/model/catalogue/by_name.hpp>
#include <sympost/model/catalogue/proportions.hpp>
#include <sympost/model/data/repeats.hpp>
#include <sympost/posterior/score.hpp>
#include <utility>
#include <vector>

namespace sympost {

SYMPOST_API Posterior score(Dataset data, const std::vector<std::string>& formulas,
                            const FitOptions& options,
                            const std::map<std::string, double>& starts) {
  data.validate();
  if (!options.count_copies) data = without_copied_rows(std::move(data));
  Scoring scoring = options.scoring;
  if (data.trials.size() > 0 && !scoring.likelihood.chosen())
    scoring.likelihood = binomial_noise(data);
  const Catalogue& catalogue =
      options.catalogue ? *options.catalogue : detail::built_in_catalogue(scoring);
  std::vector<std::string> texts = formulas;
  std::vector<KnownModel> models(texts.size());
  for (std::size_t i = 0; i < texts.size(); ++i) {
    const bool column = std::ranges::count(data.names, texts[i]) > 0;
    const StandardModel* model = column ? nullptr : catalogue.find(texts[i]);
    if (model == nullptr) {
      if (!column) detail::refuse_near_name(texts[i], catalogue);
      continue;
    }
    std::vector<std::string> names = Catalogue::names_with_first(*model, texts[i]);
    auto [text, hints] = detail::model_on_data(*model, catalogue, data, options.functions);
    texts[i] = std::move(text);
    models[i] = {std::move(names), std::move(hints)};
  }
  Vocabulary vocabulary(data.names, options.functions);
  const std::vector<Formula> read = read_formulas(texts, vocabulary, starts);
  detail::add_units(scoring, data, options, false);
  const Problem problem(std::move(data), make_prior(std::move(vocabulary), options),
                        std::move(scoring));
  const bool grammar_given = options.grammar || options.formula_template ||
                             !options.operators.empty() || options.max_rules > 0;
  return score(problem, read,
               {.seed = options.seed,
                .threads = options.threads,
                .grammar_prior = grammar_given,
                .models = std::move(models),
                .linearise = options.linearise});
}

}  // namespace sympost
