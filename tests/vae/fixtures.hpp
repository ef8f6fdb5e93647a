#pragma once

#include <sympost/grammar/enumerate.hpp>
#include <sympost/grammar/nltk.hpp>
#include <sympost/vae/corpus.hpp>
#include <sympost/vae/model_file.hpp>
#include <vector>

namespace vae_fixtures {

using namespace sympost;

/// Rules 0 to 4; the terminals are + ( ) x y.
inline Grammar<std::string> sums() {
  return read_nltk("S -> S '+' T | T\nT -> '(' S ')' | 'x' | 'y'");
}

/// An untrained model of two layers, whose sizes all differ and fill no vector register.
template <class VAE>
VAE tiny(int max_length) {
  return VAE(sums(), {.latent_size = 2,
                      .max_length = max_length,
                      .embedding_size = 3,
                      .encoder_layers = 2,
                      .encoder_width = 4,
                      .decoder_layers = 2,
                      .decoder_width = 5});
}

inline std::vector<Sequence> all_derivations(const RuleSet& rules, std::size_t max_rules) {
  const DerivationEnumerator enumerator(rules, max_rules);
  std::vector<Sequence> all(static_cast<std::size_t>(enumerator.count()));
  for (std::size_t i = 0; i < all.size(); ++i) all[i] = enumerator.at(i);
  return all;
}

/// The derivations of `sums` within a cap, as sequences for either kind of model.
template <class VAE>
std::vector<Sequence> formulas(std::size_t max_rules) {
  const auto grammar = sums();
  std::vector<Sequence> all = all_derivations(grammar, max_rules);
  if constexpr (std::same_as<VAE, CharacterVAE>) {
    for (Sequence& sequence : all) sequence = spell(grammar, sequence);
  }
  return all;
}

inline Eigen::VectorXd point(double x, double y) { return Eigen::Vector2d(x, y); }

}  // namespace vae_fixtures
