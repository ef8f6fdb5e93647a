#pragma once

#include <string>
#include <sympost/posterior/make_posterior.hpp>
#include <sympost/posterior/score.hpp>
#include <vector>

/// The findings of a search in which both groups met exactly these formulas, each with prior
/// e^(−size).
inline sympost::Findings findings_of(const sympost::Problem& problem,
                                     const std::vector<std::string>& texts) {
  using namespace sympost;
  Findings findings{.run = {.evaluations = texts.size(), .prior_by_size = true}};
  ScorerWorkspace space;
  Random random(1);
  for (const std::string& text : texts) {
    Formula formula = read_formula(text, problem.vocabulary());
    const Score fit = problem.scorer().score(formula, {.starts = 8}, random, space);
    for (Ledger& group : findings.groups) {
      group.record(formula, fit, {-static_cast<double>(formula.size())});
    }
  }
  return findings;
}

inline sympost::Posterior scored(const sympost::Dataset& data,
                                 const std::vector<std::string>& texts,
                                 const sympost::Scoring& scoring = {},
                                 const std::map<std::string, double>& starts = {},
                                 const sympost::ComparisonOptions& options = {}) {
  using namespace sympost;
  Vocabulary vocabulary(data.names);
  const auto formulas = read_formulas(texts, vocabulary, starts);
  return score(Problem(data, Prior(vocabulary), scoring), formulas, options);
}

inline std::string warnings_of(const sympost::Posterior& posterior) {
  std::string all;
  for (const std::string& warning : posterior.diagnostics().warnings) all += warning + '\n';
  return all;
}
