#pragma once

#include <memory>
#include <string>
#include <sympost/model/problem.hpp>
#include <vector>

/// How to simulate measurements: uniform inputs, a formula, and Gaussian noise.
struct Simulation {
  std::string formula;
  std::vector<std::string> names{"x"};
  int rows = 40;
  double noise = 0.05;  ///< the standard deviation
  double low = 0.5;
  double high = 3;
  bool error_bars = false;  ///< whether the data states its noise
  std::uint64_t seed = 1;
};

inline sympost::Dataset simulate(const Simulation& plan) {
  sympost::Random random(plan.seed, 77);
  sympost::Dataset data{.names = plan.names, .x = Eigen::MatrixXd(plan.rows, plan.names.size())};
  for (Eigen::Index i = 0; i < data.x.size(); ++i) data.x(i) = random.uniform(plan.low, plan.high);
  const sympost::Vocabulary vocabulary(plan.names);
  data.y = sympost::Evaluator(vocabulary.operators())
               .values(read_formula(plan.formula, vocabulary), sympost::Columns<double>(data.x));
  for (double& y : data.y) y += plan.noise * random.normal();
  if (plan.error_bars) data.sigma.setConstant(plan.rows, plan.noise);
  return data;
}

/// A problem under a grammar in NLTK's notation, or under the default one if that is empty.
inline std::shared_ptr<const sympost::Problem> problem_of(const sympost::Dataset& data,
                                                          const std::string& grammar = "",
                                                          std::size_t max_rules = 0,
                                                          const sympost::Scoring& scoring = {}) {
  using namespace sympost;
  Prior prior(Vocabulary(data.names), grammar.empty() ? default_grammar() : read_nltk(grammar),
              max_rules);
  return std::make_shared<const Problem>(data, std::move(prior), scoring);
}
