#pragma once

#include <concepts>
#include <cstddef>
#include <string>
#include <sympost/vae/corpus.hpp>
#include <sympost/vae/instances.hpp>
#include <sympost/vae/model_file.hpp>
#include <sympost/vae/trainer.hpp>
#include <utility>
#include <vector>

namespace sympost {

/// How to make a `GrammarVAE` or a `CharacterVAE` of a grammar's formulas.
template <Autoencoder VAE = GrammarVAE>
struct LatentModelOptions {
  typename VAE::Options network;  ///< its `max_length` bounds the formulas that are drawn
  CorpusOptions corpus{.size = 100'000};
  TrainingOptions training;
};

/// A model trained on the given derivations. Stopped by the progress callback, it returns the model
/// as trained so far.
template <Autoencoder VAE = GrammarVAE>
VAE train_model(const Grammar<std::string>& grammar, std::vector<Derivation> corpus,
                const LatentModelOptions<VAE>& options = {}) {
  if constexpr (std::same_as<VAE, CharacterVAE>) {
    for (Derivation& derivation : corpus) derivation = spell(grammar, derivation);
  }
  VAE model(grammar, options.network);
  train(model, std::move(corpus), options.training);
  return model;
}

/// A model trained on draws from the grammar. `var` is one symbol, so it serves any columns.
template <Autoencoder VAE = GrammarVAE>
VAE train_model(const Grammar<std::string>& grammar, const LatentModelOptions<VAE>& options = {}) {
  const auto length = static_cast<std::size_t>(options.network.max_length);
  CorpusOptions drawing = options.corpus;
  std::size_t max_rules = length;
  if constexpr (std::same_as<VAE, CharacterVAE>) {
    max_rules = 2 * length;  // not every rule spells a symbol
    drawing.keep = [&](const Derivation& derivation) {
      return spell(grammar, derivation).size() <= length &&
             (!options.corpus.keep || options.corpus.keep(derivation));
    };
  }
  return train_model(grammar, draw_corpus(PCFGSampler(grammar, max_rules), drawing), options);
}

}  // namespace sympost
