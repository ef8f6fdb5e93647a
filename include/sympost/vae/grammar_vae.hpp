#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <sympost/grammar/grammar.hpp>
#include <sympost/grammar/masker.hpp>
#include <sympost/vae/sequence_vae.hpp>
#include <utility>
#include <vector>

namespace sympost {

struct GrammarVAEOptions {
  int latent_size = 16;
  int max_length = 32;  ///< rules in a derivation
  int embedding_size = 16;
  int encoder_layers = 2;  ///< convolutions
  int channels = 16;       ///< of each convolution
  int window = 3;          ///< of each convolution; odd
  int encoder_width = 96;  ///< of the dense layer after the convolutions
  int decoder_layers = 1;
  int decoder_width = 64;
  std::uint64_t seed = 1;  ///< of the initial weights

  void serialize(auto& archive) {
    archive(latent_size, max_length, embedding_size, encoder_layers, channels, window,
            encoder_width, decoder_layers, decoder_width, seed);
  }
};

namespace detail {

/// The leftmost derivations of a grammar within a cap. The context is the pending non-terminal.
struct RuleLanguage {
  static constexpr int markers = 0;

  struct Cursor {
    GrammarMasker masker;

    [[nodiscard]] bool done() const { return masker.done(); }
    [[nodiscard]] int context() const { return static_cast<int>(masker.pending()); }
    [[nodiscard]] bool allows(int rule) const { return masker.allows(static_cast<RuleId>(rule)); }
    void apply(int rule) { masker.apply(static_cast<RuleId>(rule)); }
  };

  RuleSet rules;
  std::optional<Grammar<std::string>> grammar;
  std::uint64_t max_length = 0;

  [[nodiscard]] int symbols() const { return static_cast<int>(rules.rules().size()); }
  [[nodiscard]] int contexts() const { return static_cast<int>(rules.nonterminal_count()); }
  [[nodiscard]] Cursor cursor() const { return {GrammarMasker(rules, max_length)}; }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(max_length, grammar);
    if (!grammar) archive(rules);
    if (grammar && Archive::loading) rules = static_cast<const RuleSet&>(*grammar);
  }
};

/// Convolutions over the rules, and a dense layer over all their positions.
class ConvolutionalEncoder {
 public:
  using Options = GrammarVAEOptions;

  ConvolutionalEncoder(nn::Layout& layout, int symbols, const Options& options)
      : embedding_(layout, symbols, checked(options).embedding_size),
        dense_(layout, options.channels, options.max_length, options.encoder_width) {
    for (int i = 0; i < options.encoder_layers; ++i) {
      convolutions_.emplace_back(layout, i == 0 ? options.embedding_size : options.channels,
                                 options.channels, options.window);
    }
  }

  template <class Scalar>
  nn::Variable<Scalar> operator()(nn::Tape<Scalar>& tape, const SequenceBatch& batch) const {
    const nn::Packing packing = batch.packing(0);
    auto x = embedding_(tape, packing.pack([&](int i, int step) { return batch[i][step]; }));
    for (const nn::Conv1D& convolution : convolutions_) x = nn::relu(convolution(x, packing));
    return nn::relu(dense_(x, packing));
  }

 private:
  static Options checked(const Options& options) {
    require_vae_size("channels", options.channels);
    require_vae_size("window", options.window);
    return options;
  }

  nn::Embedding embedding_;
  nn::SequenceDense dense_;
  std::vector<nn::Conv1D> convolutions_;
};

}  // namespace detail

/// An `Autoencoder` of derivations (Kusner, Paige and Hernández-Lobato, "Grammar Variational
/// Autoencoder", 2017), with a convolutional encoder and a GRU decoder. Rules that do not fit the
/// pending non-terminal, or cannot finish within `max_length`, are masked in training and decoding
/// alike, so every decode is a complete derivation.
class GrammarVAE
    : public detail::SequenceVAE<detail::RuleLanguage, detail::ConvolutionalEncoder, nn::GRU> {
 public:
  static constexpr std::string_view kind = "Grammar VAE";

  /// An untrained model.
  explicit GrammarVAE(const Grammar<std::string>& grammar, const Options& options = {})
      : GrammarVAE({grammar, grammar, static_cast<std::uint64_t>(options.max_length)}, options) {
    initialise();
  }

  /// The same for a grammar with any other type of terminal, of which it keeps only the rules.
  explicit GrammarVAE(const RuleSet& rules, const Options& options = {})
      : GrammarVAE({rules, std::nullopt, static_cast<std::uint64_t>(options.max_length)}, options) {
    initialise();
  }

  [[nodiscard]] const RuleSet& rules() const { return language().rules; }

  /// The grammar with its terminals, if they are strings.
  [[nodiscard]] const std::optional<Grammar<std::string>>& grammar() const {
    return language().grammar;
  }

  /// The same network, decoding under a copy of its grammar that has other rules disabled, and a
  /// cap up to `options().max_length`. Probabilities are renormalised at each step; encodings stay.
  [[nodiscard]] GrammarVAE restricted(const Grammar<std::string>& allowed,
                                      std::size_t max_rules) const {
    detail::require(!grammar() || same_rules(*grammar(), allowed), other_grammar);
    return with_language({allowed, allowed, max_rules});
  }
  [[nodiscard]] GrammarVAE restricted(const RuleSet& allowed, std::size_t max_rules) const {
    return with_language({allowed, std::nullopt, max_rules});
  }

 private:
  friend struct detail::ModelFile;
  using Language = detail::RuleLanguage;

  static constexpr std::string_view other_grammar = "the model was made for a different grammar";

  GrammarVAE(Language language, const Options& options)
      : SequenceVAE(std::move(language), options) {}

  [[nodiscard]] GrammarVAE with_language(Language language) const {
    const auto same = [](const Rule& a, const Rule& b) {
      return a.left == b.left && a.right == b.right;
    };
    detail::require(std::ranges::equal(rules().rules(), language.rules.rules(), same),
                    other_grammar);
    GrammarVAE result(std::move(language), options());
    result.set_weights(weights());
    return result;
  }
};

}  // namespace sympost
