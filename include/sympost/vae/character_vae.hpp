#pragma once

#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <sympost/grammar/grammar.hpp>
#include <sympost/vae/sequence_vae.hpp>
#include <utility>
#include <vector>

namespace sympost {

struct CharacterVAEOptions {
  int latent_size = 16;
  int max_length = 32;  ///< symbols in a string
  int embedding_size = 16;
  int encoder_layers = 1;
  int encoder_width = 64;
  int decoder_layers = 1;
  int decoder_width = 64;
  std::uint64_t seed = 1;  ///< of the initial weights

  void serialize(auto& archive) {
    archive(latent_size, max_length, embedding_size, encoder_layers, encoder_width, decoder_layers,
            decoder_width, seed);
  }
};

namespace detail {

/// All strings over an alphabet up to a length, at which only the end marker may follow.
struct StringLanguage {
  static constexpr int markers = 1;

  struct Cursor {
    int end_marker = 0;
    std::uint64_t room = 0;
    bool ended = false;

    [[nodiscard]] bool done() const { return ended; }
    [[nodiscard]] static int context() { return 0; }
    [[nodiscard]] bool allows(int symbol) const { return room > 0 || symbol == end_marker; }
    void apply(int symbol) {
      ended = symbol == end_marker;
      if (!ended) --room;
    }
  };

  std::vector<std::string> alphabet;
  std::optional<Grammar<std::string>> grammar;
  std::uint64_t max_length = 0;

  [[nodiscard]] int symbols() const { return static_cast<int>(alphabet.size()); }
  [[nodiscard]] static int contexts() { return 1; }
  [[nodiscard]] Cursor cursor() const { return {.end_marker = symbols(), .room = max_length}; }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(max_length, grammar);
    if (!grammar) archive(alphabet);
    if (grammar && Archive::loading) alphabet = grammar->terminals();
  }
};

/// The last state of stacked LSTMs. They read backwards, from the end marker, so that what the
/// decoder needs first is freshest (Sutskever, Vinyals and Le, 2014).
class RecurrentEncoder {
 public:
  using Options = CharacterVAEOptions;

  RecurrentEncoder(nn::Layout& layout, int symbols, const Options& options)
      : end_marker_(symbols), embedding_(layout, symbols + 1, options.embedding_size) {
    require_vae_size("the alphabet's size", symbols, std::numeric_limits<std::uint16_t>::max());
    for (int i = 0; i < options.encoder_layers; ++i) {
      layers_.emplace_back(layout, i == 0 ? options.embedding_size : options.encoder_width,
                           options.encoder_width);
    }
  }

  template <class Scalar>
  nn::Variable<Scalar> operator()(nn::Tape<Scalar>& tape, const SequenceBatch& batch) const {
    const nn::Packing packing = batch.packing(1);
    std::vector<int> symbols = packing.pack([&](int i, int step) {
      return step == 0 ? end_marker_ : int{batch[i][batch[i].size() - step]};
    });
    // Project whichever is smaller: the alphabet or the batch.
    const nn::Dense& input = layers_[0].input();
    auto fed = end_marker_ < packing.columns()
                   ? deferred_sum<Scalar>({{input(embedding_.table(tape)), std::move(symbols)}})
                   : input.deferred(embedding_(tape, std::move(symbols)));
    auto x = layers_[0].recur(std::move(fed), packing);
    for (std::size_t i = 1; i < layers_.size(); ++i) x = layers_[i](x, packing);
    return nn::gather(x, packing.last_columns());
  }

 private:
  int end_marker_;
  nn::Embedding embedding_;
  std::vector<nn::LSTM> layers_;
};

}  // namespace detail

/// An `Autoencoder` of strings of symbols, with LSTMs on both sides (Bowman et al., "Generating
/// Sentences from a Continuous Space", 2016). It has to learn the syntax, so a decode may be
/// ill-formed, or empty.
class CharacterVAE
    : public detail::SequenceVAE<detail::StringLanguage, detail::RecurrentEncoder, nn::LSTM> {
 public:
  static constexpr std::string_view kind = "Character VAE";

  /// An untrained model.
  explicit CharacterVAE(const std::vector<std::string>& alphabet, const Options& options = {})
      : CharacterVAE({alphabet, std::nullopt, static_cast<std::uint64_t>(options.max_length)},
                     options) {
    initialise();
  }

  /// The alphabet is the grammar's terminals. The grammar is only remembered.
  explicit CharacterVAE(const Grammar<std::string>& grammar, const Options& options = {})
      : CharacterVAE({grammar.terminals(), grammar, static_cast<std::uint64_t>(options.max_length)},
                     options) {
    initialise();
  }

  [[nodiscard]] const std::vector<std::string>& alphabet() const { return language().alphabet; }
  [[nodiscard]] const std::optional<Grammar<std::string>>& grammar() const {
    return language().grammar;
  }

 private:
  friend struct detail::ModelFile;
  using Language = detail::StringLanguage;

  CharacterVAE(Language language, const Options& options)
      : SequenceVAE(std::move(language), options) {}
};

}  // namespace sympost
