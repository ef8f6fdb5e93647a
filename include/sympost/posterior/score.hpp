#pragma once

#include <cmath>
#include <map>
#include <string>
#include <sympost/core/compiled.hpp>
#include <sympost/formula/read.hpp>
#include <sympost/model/problem.hpp>
#include <sympost/posterior/options.hpp>
#include <sympost/posterior/posterior.hpp>
#include <vector>

namespace sympost {

/// Reads formulas to compare, and gives their named constants the starting values in `starts`. The
/// names join the vocabulary, so call it before making the `Prior`.
inline std::vector<Formula> read_formulas(const std::vector<std::string>& texts,
                                          Vocabulary& vocabulary,
                                          const std::map<std::string, double>& starts = {}) {
  std::vector<Formula> formulas;
  for (const std::string& text : texts) {
    const std::string source = "the formula " + detail::in_quotes(text);
    Formula& formula = formulas.emplace_back(read_formula(text, vocabulary, source));
    if (!formula.uses_any_column()) {
      std::string inputs;
      for (const auto& name : vocabulary.variables()) inputs += (inputs.empty() ? "" : ", ") + name;
      throw InputError({source}, "it uses no input column; the inputs are " + inputs);
    }
    std::vector<double> values;
    for (const Node& node : formula.constant_nodes()) {
      const auto start =
          node.name == 0 ? starts.end() : starts.find(vocabulary.constants()[node.name - 1]);
      values.push_back(start == starts.end() ? not_a_number : start->second);
    }
    formula.set_constants(values);
    detail::refuse_fitted_e(formula, vocabulary, source);
  }
  for (const auto& [name, value] : starts) {
    detail::require(vocabulary.find_constant(name) != 0,
                    "there is a start for " + detail::in_quotes(name) +
                        ", but no formula has a constant of that name");
    detail::require(std::isfinite(value), "the start of " + name + " must be a finite number");
  }
  return formulas;
}

/// Fits the given formulas and compares them with one another. They keep their forms and names,
/// and nothing is merged. With `grammar_prior`, the prior is the grammar's if it derives all of
/// them, and otherwise one on size. Throws if none has evidence.
SYMPOST_API Posterior score(const Problem& problem, const std::vector<Formula>& formulas,
                            ComparisonOptions options = {});

}  // namespace sympost

#ifndef SYMPOST_COMPILED
#include <sympost/posterior/families/comparison.hpp>
#endif
