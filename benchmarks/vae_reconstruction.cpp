// How well both VAEs learn the formulas of Pei's Table 5.1, and at what cost. Arguments change the
// defaults, as in `./run bench vae_reconstruction grammar latent_size=8 steps=2000`.
#include <fmt/format.h>

#include <algorithm>
#include <ctime>
#include <map>
#include <string>
#include <sympost/core/file.hpp>
#include <sympost/grammar/nltk.hpp>
#include <sympost/grammar/parser.hpp>
#include <sympost/vae/corpus.hpp>
#include <sympost/vae/model_file.hpp>
#include <sympost/vae/trainer.hpp>
#include <vector>

#include "registry.hpp"

namespace vae_reconstruction {

using namespace sympost;

/// The `name=value` arguments, of which each must be used.
class Overrides {
 public:
  explicit Overrides(const std::vector<std::string>& arguments) {
    for (const std::string& argument : arguments) {
      if (argument == "grammar" || argument == "character") continue;
      const std::size_t sign = argument.find('=');
      detail::require(sign != std::string::npos, "expected grammar, character or NAME=VALUE");
      values_[argument.substr(0, sign)] = std::stod(argument.substr(sign + 1));
    }
  }

  template <class T>
  void apply(const std::string& name, T& option) {
    if (const auto entry = values_.extract(name)) option = static_cast<T>(entry.mapped());
  }

  void finish() const {
    if (!values_.empty()) throw InputError("this model has no option " + values_.begin()->first);
  }

 private:
  std::map<std::string, double> values_;
};

template <class Options>
void configure(Options& model, TrainingOptions& training, const bench::Settings& settings) {
  if (settings.quick) training.steps = 50;
  training.threads = settings.threads;
  Overrides overrides(settings.arguments);
  overrides.apply("latent_size", model.latent_size);
  overrides.apply("embedding_size", model.embedding_size);
  overrides.apply("encoder_layers", model.encoder_layers);
  overrides.apply("encoder_width", model.encoder_width);
  overrides.apply("decoder_layers", model.decoder_layers);
  overrides.apply("decoder_width", model.decoder_width);
  if constexpr (requires { model.channels; }) overrides.apply("channels", model.channels);
  overrides.apply("steps", training.steps);
  overrides.apply("batch_size", training.batch_size);
  overrides.apply("shards", training.shards);
  overrides.apply("learning_rate", training.learning_rate);
  overrides.apply("beta", training.beta);
  overrides.apply("annealing_share", training.annealing_share);
  overrides.apply("seed", training.seed);
  overrides.finish();
  model.seed = training.seed;
}

template <class VAE, class Valid>
void report_decodes(const VAE& vae, const std::vector<Sequence>& unseen, const Valid& valid) {
  const auto halved = load_model<VAE>(save_model(vae, WeightPrecision::half));
  const std::vector<Encoding> encodings = vae.encode(unseen);
  const Encoding prior{Eigen::VectorXd::Zero(vae.latent_size()),
                       Eigen::VectorXd::Zero(vae.latent_size())};
  typename VAE::Workspace space;
  Random random(2);
  const auto report = [&](const char* name, const auto& holds) {
    double count = 0;
    for (std::size_t i = 0; i < unseen.size(); ++i) count += holds(i) ? 1 : 0;
    fmt::print("  {:<52}{:6.1f}%\n", name, 100 * count / static_cast<double>(unseen.size()));
  };
  const auto greedy = [&](const auto& z) { return vae.decode_greedy(z, space).sequence; };
  const auto sampled = [&](const auto& z) { return vae.decode(z, random, space).sequence; };
  report("exact: mean encoding, greedy",
         [&](auto i) { return greedy(encodings[i].mean) == unseen[i]; });
  report("exact: the same in half precision", [&](auto i) {
    return halved.decode_greedy(halved.encode(unseen[i], space).mean, space).sequence == unseen[i];
  });
  report("exact: sampled encoding, sampled",
         [&](auto i) { return sampled(encodings[i].sample(random)) == unseen[i]; });
  report("valid: mean encoding, greedy", [&](auto i) { return valid(greedy(encodings[i].mean)); });
  report("valid: sampled encoding, sampled",
         [&](auto i) { return valid(sampled(encodings[i].sample(random))); });
  report("valid: z from N(0, I), greedy",
         [&](auto) { return valid(greedy(prior.sample(random))); });
  report("valid: z from N(0, I), sampled",
         [&](auto) { return valid(sampled(prior.sample(random))); });
}

/// Trains on nine tenths of the sequences and tests on the rest.
template <class VAE, class Valid>
void measure(const Grammar<std::string>& grammar, std::vector<Sequence> corpus, const Valid& valid,
             const bench::Settings& settings) {
  typename VAE::Options options;
  TrainingOptions training;
  configure(options, training, settings);
  const std::vector<Sequence> unseen(corpus.end() - (std::ssize(corpus) / 10), corpus.end());
  corpus.resize(corpus.size() - unseen.size());

  VAE vae(grammar, options);
  const std::clock_t start = std::clock();
  const TrainingRecord last = train(vae, corpus, training).back();
  fmt::print("{}: {} weights, {} formulas, {} unseen, {:.1f} CPU seconds of training\n", VAE::kind,
             vae.weights().size(), corpus.size(), unseen.size(),
             static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC);
  const MeanLoss validation = last.validation.value_or(MeanLoss{});
  fmt::print("  nats, training and validation: reconstruction {:.2f}, {:.2f}; KL {:.2f}, {:.2f}\n",
             last.training.reconstruction, validation.reconstruction, last.training.divergence,
             validation.divergence);
  report_decodes(vae, unseen, valid);
}

void run(const bench::Settings& settings) {
  const auto grammar = read_nltk(read_file(SYMPOST_SOURCE_DIR "/examples/grammars/pei.grammar"));
  const auto derivations =
      draw_corpus(PCFGSampler(grammar, 32),
                  {.size = settings.quick ? 1000U : 50'000U,
                   .keep = [&](const Derivation& d) { return spell(grammar, d).size() <= 16; }});
  const auto named = [&](const char* kind) {
    return std::ranges::count(settings.arguments, std::string(kind)) > 0;
  };
  if (named("grammar") || !named("character")) {
    const auto valid = [&](const Sequence& rules) { return derives(grammar, rules); };
    measure<GrammarVAE>(grammar, derivations, valid, settings);
  }
  if (named("character") || !named("grammar")) {
    // The grammar is unambiguous, so distinct derivations spell distinct strings.
    std::vector<Sequence> strings;
    strings.reserve(derivations.size());
    for (const Derivation& derivation : derivations) strings.push_back(spell(grammar, derivation));
    const Parser parser(grammar);
    const auto valid = [&](const Sequence& string) {
      return parser.parse(std::vector<std::uint32_t>(string.begin(), string.end())).has_value();
    };
    measure<CharacterVAE>(grammar, strings, valid, settings);
  }
}

const bench::Registration registration("vae_reconstruction",
                                       "exact and valid decodes of both VAEs on unseen formulas",
                                       run);

}  // namespace vae_reconstruction
