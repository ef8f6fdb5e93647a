// The CPU time of training, encoding and decoding, on one thread and on sequences of 32 steps.
#include <fmt/core.h>

#include <ctime>
#include <string>
#include <sympost/grammar/nltk.hpp>
#include <sympost/vae/character_vae.hpp>
#include <sympost/vae/corpus.hpp>
#include <sympost/vae/grammar_vae.hpp>
#include <sympost/vae/latent_prior.hpp>
#include <sympost/vae/trainer.hpp>
#include <vector>

#include "registry.hpp"

namespace vae_speed {

using namespace sympost;

template <class Work>
double microseconds(const bench::Settings& settings, const Work& work) {
  work();
  const std::clock_t budget = CLOCKS_PER_SEC / (settings.quick ? 100 : 2);
  const std::clock_t start = std::clock();
  double calls = 0;
  for (int round = 1; std::clock() - start < budget; calls += round, round *= 2) {
    for (int i = 0; i < round; ++i) work();
  }
  return 1e6 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC / calls;
}

/// Scoring runs the code of decoding, but for a known number of steps.
template <class VAE>
void measure(const char* name, const VAE& vae, const std::vector<Sequence>& corpus,
             const bench::Settings& settings) {
  const TrainingOptions options{.batch_size = 256, .validation_share = 0, .threads = 1};
  Trainer trainer(vae, corpus, options);
  typename VAE::Workspace space;
  Eigen::VectorXd z = vae.encode(corpus[0]).mean;
  const double scoring =
      microseconds(settings, [&] { static_cast<void>(vae.log_probability(corpus[0], z, space)); });
  const double encoding = microseconds(settings, [&] { z = vae.encode(corpus[0], space).mean; });
  const double training = microseconds(settings, [&] { trainer.step(); });
  fmt::print("{:<32}{:>9}{:>10.1f}{:>10.1f}{:>10.1f}\n", name, vae.weights().size(),
             training / static_cast<double>(options.batch_size), encoding, scoring);
}

void run(const bench::Settings& settings) {
  const auto grammar = read_nltk(R"(S -> S '+' T | S '*' T | S '/' T | T
                                    T -> '(' S ')' | 'sin' '(' S ')' | 'x' | '1' | '2' | '3')");
  const auto derivations =
      draw_corpus(PCFGSampler(grammar, 32),
                  {.size = 256, .keep = [](const Derivation& d) { return d.size() == 32; }});
  std::vector<Sequence> strings;
  for (const Derivation& derivation : derivations) {
    strings.emplace_back(spell(grammar, derivation)).resize(31);  // and the end marker
  }
  fmt::print("{:<32}{:>9}{:>10}{:>10}{:>10}\n", "microseconds for each sequence", "weights",
             "train", "encode", "decode");
  const GrammarVAE vae(grammar);
  measure("Grammar VAE, default", vae, derivations, settings);
  measure("Grammar VAE, decoder of 96", GrammarVAE(grammar, {.decoder_width = 96}), derivations,
          settings);
  measure("Character VAE, default", CharacterVAE(grammar), strings, settings);
  const CharacterVAEOptions large{.embedding_size = 32,
                                  .encoder_layers = 3,
                                  .encoder_width = 128,
                                  .decoder_layers = 3,
                                  .decoder_width = 128};
  measure("Character VAE, 3 layers of 128", CharacterVAE(grammar, large), strings, settings);

  const LatentPrior prior(vae.encode(derivations));
  const Eigen::VectorXd z = Eigen::VectorXd::Zero(vae.latent_size());
  Eigen::VectorXd gradient;
  fmt::print("LatentPrior of {} encodings, density and gradient: {:.1f} microseconds\n",
             derivations.size(), microseconds(settings, [&] { prior.log_density(z, gradient); }));
}

const bench::Registration registration("vae_speed", "CPU time of training, encoding and decoding",
                                       run);

}  // namespace vae_speed
