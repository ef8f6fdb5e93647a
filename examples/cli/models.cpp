// The commands and plots that concern a grammar and its latent space.

#include "models.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <sympost/core/file.hpp>
#include <sympost/latent_map.hpp>
#include <sympost/model/catalogue.hpp>
#include <sympost/model/rate_grammar.hpp>
#include <sympost/search/latent/training.hpp>
#include <utility>
#include <vector>

#include "commands.hpp"
#include "console.hpp"
#include "corpus.hpp"
#include "inputs.hpp"
#include "outputs.hpp"

namespace cli {
namespace {

using sympost::Derivation;
using TextGrammar = sympost::Grammar<std::string>;

/// Trains on the corpus, or on draws from the grammar if it is empty.
template <class VAE>
void train_and_save(const Options& options, const TextGrammar& grammar,
                    const std::vector<Derivation>& corpus) {
  constexpr std::size_t usual_length = 32;
  std::size_t length = options.max_rules != 0 ? options.max_rules : usual_length;
  for (const Derivation& derivation : corpus) {
    const bool spelled = std::same_as<VAE, sympost::CharacterVAE>;
    length = std::max(length, spelled ? spell(grammar, derivation).size() : derivation.size());
  }
  sympost::LatentModelOptions<VAE> plan{
      .network = {.latent_size = options.latent_size,
                  .max_length = static_cast<int>(length),
                  .seed = options.seed},
      .training = {.steps = options.steps, .seed = options.seed, .threads = options.threads}};
  plan.corpus.size =
      std::min<std::uint64_t>(plan.corpus.size / plan.training.batch_size, options.steps) *
      plan.training.batch_size;
  plan.corpus.seed = options.seed;

  sympost::Progress last;
  const VAE model = [&] {
    ProgressLine line;
    plan.training.progress = [&last, show = line.callback()](const sympost::Progress& progress) {
      last = progress;
      return show(progress);
    };
    return corpus.empty() ? train_model(grammar, plan) : train_model(grammar, corpus, plan);
  }();
  sympost::write_file(options.out, save_model(model));
  if (last.done < options.steps) tell("warning", "training was stopped early");
  print(printable(fmt::format("Saved a {} of {} to {} after {} steps ({}).\n", VAE::kind,
                              grammar.source(), options.out, last.done, last.note)));
}

}  // namespace

void run_grammar(const Options& options) {
  print(sympost::to_nltk(options.rates ? sympost::rate_grammar(options.operators)
                                       : sympost::default_grammar(options.operators)));
}

void run_catalogue(const Options& /*options*/) {
  print(std::string(sympost::default_catalogue_text()));
}

void run_train(const Options& options) {
  check_outputs(options);
  const auto given = read_grammar(options, options.inputs.size());
  const TextGrammar grammar = given ? *given : sympost::default_grammar(options.operators);
  std::vector<Derivation> corpus;
  if (!options.corpus.empty()) corpus = read_corpus(options, grammar);
  catch_stop_signals();
  if (options.vae == "grammar") {
    train_and_save<sympost::GrammarVAE>(options, grammar, corpus);
  } else {
    train_and_save<sympost::CharacterVAE>(options, grammar, corpus);
  }
}

sympost::LatentMap latent_map(const Options& options, const sympost::Prior& prior,
                              const sympost::Posterior& posterior) {
  constexpr std::size_t most_leaders = 10;
  return sympost::make_latent_map(prior, posterior, read_model(options),
                                  std::min(options.top, most_leaders));
}

sympost::LatentModel read_model(const Options& options) {
  if (options.model.empty()) return {};
  return {sympost::read_file(options.model), options.model};
}

}  // namespace cli
