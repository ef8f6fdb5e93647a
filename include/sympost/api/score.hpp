#pragma once

#include <map>
#include <string>
#include <sympost/api/declarations.hpp>
#include <sympost/core/compiled.hpp>
#include <sympost/posterior/score.hpp>
#include <utility>
#include <vector>

namespace sympost {

SYMPOST_API Posterior score(Dataset data, const std::vector<std::string>& formulas,
                            const FitOptions& options,
                            const std::map<std::string, double>& starts) {
  data.validate();
  Vocabulary vocabulary(data.names, options.functions);
  const std::vector<Formula> read = read_formulas(formulas, vocabulary, starts);
  const Problem problem(std::move(data), make_prior(std::move(vocabulary), options),
                        options.scoring);
  const bool grammar_given = options.grammar || options.formula_template ||
                             !options.operators.empty() || options.max_rules > 0;
  return score(problem, read,
               {.seed = options.seed, .threads = options.threads, .grammar_prior = grammar_given});
}

}  // namespace sympost
