// Pei's method from end to end: a grammar states the prior, a VAE learns its formulas, and GP-HMC
// samples the latent space. The data are simulated.
#include <iostream>
#include <map>
#include <string>
#include <sympost/fit.hpp>
#include <sympost/search/latent.hpp>

int main() try {
  const auto grammar = sympost::read_nltk(R"(
    S -> T [0.6] | S '+' T [0.4]
    T -> 'x' [0.4] | 'x' '*' 'x' [0.2] | 'sin' '(' 'x' ')' [0.2] | '1' [0.2]
  )");
  const auto vae = sympost::train_model(
      grammar,
      sympost::LatentModelOptions<>{.network = {.latent_size = 2, .max_length = 6},
                                    .corpus = {.size = 5000, .distinct = false},
                                    .training = {.steps = 400, .batch_size = 32, .beta = 1}});

  // Few and noisy rows, so that several formulas stay probable.
  sympost::Dataset data{.names = {"x"}, .x = Eigen::VectorXd::LinSpaced(8, 0.2, 1.8)};
  data.y = data.x.array() + data.x.array().sin();
  data.sigma.setConstant(8, 0.6);
  sympost::Random random(1);
  for (double& y : data.y) y += 0.6 * random.normal();

  const sympost::FitOptions options{
      .evaluations = 40'000,
      .islands = 2,
      .grammar = grammar,
      .max_rules = 6,
      .scoring = {.likelihood = sympost::GaussianNoise()},
      .engine = sympost::LatentEngine({.model = vae, .chain_share = 1})};
  const auto problem = sympost::make_problem(data, options);
  sympost::Search search = sympost::make_search(problem, options);
  const auto posterior = sympost::make_posterior(*problem, search.run(), {});

  // The chains' frequencies carry the VAE's picture of the prior; the ledger uses the prior itself.
  std::map<std::string, double> frequencies;
  for (const sympost::AnyEngine& engine : search.engines()) {
    const auto& record = engine.get<sympost::LatentEngine<>>()->chain().record();
    for (const auto& [derivation, count] : record.frequencies) {
      frequencies[to_text(problem->prior().formula(derivation), problem->vocabulary())] +=
          static_cast<double>(count) / static_cast<double>(record.samples * options.islands);
    }
  }
  std::cout << "simulated from x + sin(x)\nledger\tchains\tformula\n" << std::fixed;
  std::cout.precision(3);
  for (const auto& formula : posterior.top(5)) {
    std::cout << formula.probability << '\t' << frequencies[formula.text] << '\t' << formula.text
              << '\n';
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
