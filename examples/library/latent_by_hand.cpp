// Pei's method assembled from its parts, for something other than formulas: a grammar over tosses
// of a coin, and the posterior over the sequences after seeing a noisy count of heads.
#include <algorithm>
#include <cmath>
#include <iostream>
#include <map>
#include <sympost/mcmc/gphmc.hpp>
#include <sympost/vae/corpus.hpp>
#include <sympost/vae/grammar_vae.hpp>
#include <sympost/vae/latent_prior.hpp>
#include <sympost/vae/trainer.hpp>

namespace latent_by_hand {

enum class Toss { heads, tails };

}  // namespace latent_by_hand

int main() try {
  using namespace sympost;
  using latent_by_hand::Toss;

  // The prior: one to four tosses.
  const NonTerminal tosses("Tosses");
  const NonTerminal toss("Toss");
  GrammarBuilder<Toss> builder;
  builder.choice(tosses, {{toss}, {toss, tosses}});
  builder.choice(toss, {{Toss::heads}, {Toss::tails}});
  const Grammar<Toss> grammar = builder.build();
  const auto draws = draw_corpus(PCFGSampler(grammar, 8), {.size = 4000, .distinct = false});

  // A latent space for it, and the prior there (Eq. 4.4).
  GrammarVAE vae(grammar, {.latent_size = 2, .max_length = 8, .decoder_width = 32});
  train(vae, draws, {.steps = 300, .batch_size = 32, .beta = 1});
  const LatentPrior prior(vae.encode(std::span(draws).first(300)));
  const auto known = [&](const Eigen::VectorXd& z, Eigen::VectorXd& gradient) {
    const double log_density = prior.log_density(z, gradient);
    gradient = -gradient;
    return -log_density;
  };

  // The likelihood of one decode estimates Eq. 4.5. The count was 2, give or take 0.5.
  GrammarVAE::Workspace workspace;
  const auto likelihood = [&](const Eigen::VectorXd& z, Random& random) {
    const auto outcome = grammar.yield(vae.decode(z, random, workspace).sequence);
    const auto heads = static_cast<int>(std::ranges::count(outcome, Toss::heads));
    return DensityEstimate<int>{-2 * std::pow(heads - 2, 2), heads};
  };

  // The sampler's surrogate is a GaussianProcess with this kernel.
  GPHMC<Matern52, int> sampler(Matern52(1), Eigen::VectorXd::Zero(2));
  for (int i = 0; i < 100; ++i) sampler.explore(likelihood, known);
  auto chain = sampler.freeze(known);
  std::map<int, double> shares;
  for (int i = 0; i < 2000; ++i) {
    chain.step(likelihood, known);
    shares[chain.state().payload] += 1.0 / 2000;
  }
  for (const auto& [heads, share] : shares) std::cout << heads << " heads: " << share << '\n';
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
