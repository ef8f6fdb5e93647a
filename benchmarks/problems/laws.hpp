#pragma once

#include <cmath>
#include <sstream>
#include <string>
#include <sympost/core/file.hpp>
#include <sympost/model/prior/conform.hpp>
#include <sympost/model/problem.hpp>
#include <vector>

// Known laws, and simulated measurements of them.
namespace bench {

struct Law {
  std::string name;
  std::string formula;
  std::vector<std::string> inputs;
  std::vector<std::pair<double, double>> ranges;

  /// Uniform inputs, and Gaussian noise as a share of the target's standard deviation.
  [[nodiscard]] sympost::Dataset simulate(int rows, double noise, std::uint64_t seed) const {
    using namespace sympost;
    Random random(seed, detail::hash_bytes(name));
    Dataset data{.names = inputs, .x = Eigen::MatrixXd(rows, inputs.size())};
    for (Eigen::Index j = 0; j < data.x.cols(); ++j) {
      for (double& x : data.x.col(j)) x = random.uniform(ranges[j].first, ranges[j].second);
    }
    const Vocabulary vocabulary(inputs);
    data.y = Evaluator(vocabulary.operators())
                 .values(read_formula(formula, vocabulary), Columns<double>(data.x));
    const double sd = std::sqrt((data.y.array() - data.y.mean()).square().mean());
    for (double& y : data.y) y += noise * sd * random.normal();
    return data;
  }
};

/// With its decimal numbers fitted; infinite if the grammar does not derive it.
inline double log_posterior_of(const Law& law, const sympost::Problem& problem) {
  using namespace sympost;
  auto sum = detail::algebra::to_sum(read_formula(law.formula, problem.vocabulary()));
  const detail::Skeleton& skeleton = problem.prior().skeletons().at(0);
  detail::algebra::conform(sum, skeleton);
  const auto derivation = detail::SumDeriver(skeleton).derive(sum);
  if (!derivation) return infinity;
  Formula formula = detail::algebra::to_formula(sum);
  Random random;
  ScorerWorkspace space;
  return problem.prior().log_probability(*derivation) +
         problem.scorer()
             .score(formula, {.starts = 5, .iterations = 50}, random, space)
             .log_evidence;
}

/// From a file with a header and lines of `name <tab> formula <tab> x:low:high y:low:high …`.
inline std::vector<Law> read_laws(const std::string& path) {
  std::istringstream file(sympost::read_file(path));
  std::vector<Law> laws;
  std::string line;
  std::getline(file, line);
  for (Law law; std::getline(file, law.name, '\t') && std::getline(file, law.formula, '\t') &&
                std::getline(file, line);
       law = {}) {
    std::ranges::replace(line, ':', ' ');
    std::istringstream fields(line);
    std::pair<double, double> range;
    for (std::string name; fields >> name >> range.first >> range.second;) {
      law.inputs.push_back(name);
      law.ranges.push_back(range);
    }
    laws.push_back(law);
  }
  return laws;
}

/// Draws of 22 to 40 rules from the default prior, over four inputs on [0.5, 3], with constants of
/// size 0.5 to 2. Those with poles or no variation are passed over.
inline std::vector<Law> draw_laws(std::size_t count, std::uint64_t seed) {
  using namespace sympost;
  const std::vector<std::string> inputs{"a", "b", "c", "d"};
  const Prior prior(Vocabulary(inputs), default_grammar(), 40);
  Random random(seed);
  std::vector<Law> laws;
  while (laws.size() < count) {
    const Derivation derivation = prior.sample(random);
    if (prior.size(derivation) < 22) continue;
    Formula formula = prior.formula(derivation);
    std::vector<double> values(formula.constant_count());
    for (double& value : values) value = random.uniform(0.5, 2) * (random.chance(0.3) ? -1 : 1);
    formula.set_constants(values);
    const Law law{"drawn-" + std::to_string(laws.size() + 1),
                  to_text(formula, prior.vocabulary(), {.digits = 3}),
                  inputs,
                  {4, {0.5, 3}}};
    const Eigen::ArrayXd y = law.simulate(4000, 0, seed).y;
    const double sd = std::sqrt((y - y.mean()).square().mean());
    if (y.allFinite() && sd > 0.01 && (y - y.mean()).abs().maxCoeff() < 10 * sd)
      laws.push_back(law);
  }
  return laws;
}

}  // namespace bench
