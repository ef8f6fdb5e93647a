// Training and decoding on one thread. Every sequence has 32 steps, so that packing saves nothing.
#include <fmt/format.h>

#include <string>
#include <sympost/grammar/nltk.hpp>
#include <sympost/vae/character_vae.hpp>
#include <sympost/vae/corpus.hpp>
#include <sympost/vae/grammar_vae.hpp>
#include <sympost/vae/trainer.hpp>
#include <vector>

#include "../../registry.hpp"
#include "../../timing.hpp"

namespace network_workload {

using namespace sympost;

/// Scoring a sequence runs the code of decoding, but for a known number of steps.
template <class VAE>
void measure(const char* name, const VAE& vae, const std::vector<Sequence>& corpus) {
  Trainer trainer(vae, corpus, {.batch_size = 256, .validation_share = 0, .threads = 1});
  typename VAE::Workspace space;
  const Eigen::VectorXd z = vae.encode(corpus[0]).mean;
  const double decoding = bench::seconds_per_call(
      0.3, [&] { static_cast<void>(vae.log_probability(corpus[0], z, space)); });
  const double training = bench::seconds_per_call(1, [&] { trainer.step(); });
  fmt::print("{0}_weights {1}\n{0}_training {2}\n{0}_decoding {3}\n", name, vae.weights().size(),
             training, decoding);
}

void run(const bench::Settings& /*unused*/) {
  const auto grammar = read_nltk(R"(S -> S '+' T | S '*' T | S '/' T | T
                                    T -> '(' S ')' | 'sin' '(' S ')' | 'x' | '1' | '2' | '3')");
  const auto derivations =
      draw_corpus(PCFGSampler(grammar, 32),
                  {.size = 256, .keep = [](const Derivation& d) { return d.size() == 32; }});
  std::vector<Sequence> strings;
  for (const Derivation& derivation : derivations) {
    strings.emplace_back(spell(grammar, derivation)).resize(31);  // and the end marker
  }
  measure("small", GrammarVAE(grammar, {.decoder_width = 96}), derivations);
  const CharacterVAEOptions large{.max_length = 31,
                                  .embedding_size = 32,
                                  .encoder_layers = 3,
                                  .encoder_width = 128,
                                  .decoder_layers = 3,
                                  .decoder_width = 128};
  measure("large", CharacterVAE(grammar, large), strings);
}

const bench::Registration registration("networks", "seconds to train a batch, and to decode", run);

}  // namespace network_workload
