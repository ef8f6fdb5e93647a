#pragma once

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <span>
#include <string>
#include <sympost/core/math.hpp>
#include <sympost/core/parallel.hpp>
#include <sympost/vae/decoder.hpp>
#include <utility>
#include <vector>

namespace sympost {

/// The largest network that is accepted.
struct VAELimits {
  static constexpr int layers = 64;
  static constexpr int size = 4096;       ///< any width, length or window
  static constexpr float weight = 65504;  ///< the largest number of half precision
};

namespace detail {

inline void require_vae_size(const std::string& name, int value, int limit = VAELimits::size) {
  if (value >= 1 && value <= limit) return;
  throw InputError(name + " must be from 1 to " + std::to_string(limit) + ", not " +
                   std::to_string(value));
}

/// Checks the options that both kinds have.
template <class Options>
Options checked_vae_options(const Options& options) {
  require_vae_size("latent_size", options.latent_size);
  require_vae_size("max_length", options.max_length);
  require_vae_size("embedding_size", options.embedding_size);
  require_vae_size("encoder_layers", options.encoder_layers, VAELimits::layers);
  require_vae_size("encoder_width", options.encoder_width);
  require_vae_size("decoder_layers", options.decoder_layers, VAELimits::layers);
  require_vae_size("decoder_width", options.decoder_width);
  return options;
}

/// A variational autoencoder of sequences (Kingma and Welling, 2014): all that `CharacterVAE` and
/// `GrammarVAE` share. The language says which symbols may come next. If it has a marker, that is
/// one more symbol, which ends a sequence.
template <class Language, class Encoder, class Layer>
class SequenceVAE {
 public:
  using Options = typename Encoder::Options;

  /// Scratch space for one thread. It suits any model, and is reused to avoid allocation.
  struct Workspace {
    DecoderWorkspace decoder;
    nn::Tape<float> tape;
  };

  [[nodiscard]] const Options& options() const { return options_; }
  [[nodiscard]] Eigen::Index latent_size() const { return options_.latent_size; }
  [[nodiscard]] std::size_t max_length() const { return language_.max_length; }

  /// Whether the decoder can produce this sequence.
  [[nodiscard]] bool accepts(const Sequence& sequence) const {
    auto cursor = language_.cursor();
    for (const int symbol : sequence) {
      if (symbol >= language_.symbols() || !cursor.allows(symbol)) return false;
      cursor.apply(symbol);
    }
    return Language::markers > 0 || cursor.done();
  }

  [[nodiscard]] Encoding encode(const Sequence& sequence, Workspace& workspace) const;

  [[nodiscard]] Encoding encode(const Sequence& sequence) const {
    Workspace workspace;
    return encode(sequence, workspace);
  }

  [[nodiscard]] std::vector<Encoding> encode(std::span<const Sequence> sequences,
                                             int threads = 1) const;

  /// A draw from p(sequence | z).
  [[nodiscard]] Decoded decode(const Eigen::VectorXd& z, Random& random,
                               Workspace& workspace) const;

  /// The most probable symbol at each step.
  [[nodiscard]] Decoded decode_greedy(const Eigen::VectorXd& z, Workspace& workspace) const;

  /// log p(sequence | z); −∞ for a sequence that the model does not accept.
  [[nodiscard]] double log_probability(const Sequence& sequence, const Eigen::VectorXd& z,
                                       Workspace& workspace) const;

  [[nodiscard]] const nn::Layout& layout() const { return layout_; }
  [[nodiscard]] const nn::Vector<float>& weights() const { return weights_; }

  void set_weights(const nn::Vector<float>& weights);

  /// The loss of accepted sequences, at the weights that the tape was started with.
  template <class Scalar>
  VAELoss<Scalar> loss(nn::Tape<Scalar>& tape, const SequenceBatch& batch, Random& random) const {
    const auto features = encoder_(tape, batch);
    const auto mean = mean_(features);
    const auto log_sd = log_sd_(features);
    return {decoder_.loss(nn::reparameterise(mean, log_sd, random), batch, language_),
            nn::gaussian_divergence(mean, log_sd)};
  }

 protected:
  /// Plans the network, but allocates no weights: a stored shape may be a lie.
  SequenceVAE(Language language, const Options& options)
      : options_(checked_vae_options(options)),
        language_(std::move(language)),
        encoder_(layout_, language_.symbols(), options),
        mean_(layout_, options.encoder_width, options.latent_size),
        // Starting with little noise keeps the decoder from learning to ignore z.
        log_sd_(layout_, options.encoder_width, options.latent_size, -2),
        decoder_(layout_, {.symbols = language_.symbols() + Language::markers,
                           .contexts = language_.contexts(),
                           .steps = options.max_length + Language::markers,
                           .latent_size = options.latent_size,
                           .embedding_size = options.embedding_size,
                           .layers = options.decoder_layers,
                           .width = options.decoder_width}) {
    require(max_length() <= static_cast<std::size_t>(options.max_length),
            "the cap on length is above the network's max_length");
    static_cast<void>(language_.cursor());  // refuses a cap under which nothing finishes
  }

  void initialise() {
    Random random(options_.seed);
    set_weights(layout_.initial_weights(random));
  }

  [[nodiscard]] const Language& language() const { return language_; }

 private:
  void encode_into(std::span<Encoding> result, const SequenceBatch& batch,
                   nn::Tape<float>& tape) const {
    for (int i = 0; i < batch.size(); ++i) {
      require(std::ssize(batch[i]) <= options_.max_length,
              "a sequence is longer than the model's max_length");
      require(std::ssize(batch[i]) + Language::markers > 0, "a derivation is empty");
      require(std::ranges::all_of(batch[i], [&](int s) { return s < language_.symbols(); }),
              "a sequence has a symbol that the model does not know");
    }
    tape.start(weights_);
    const nn::Variable<float> features = encoder_(tape, batch);
    const auto mean = mean_(features).value();
    const auto log_sd = log_sd_(features).value();
    for (int i = 0; i < batch.size(); ++i) {
      result[batch.position_in_corpus(i)] = {mean.col(i).cast<double>(),
                                             log_sd.col(i).cast<double>()};
    }
  }

  DecoderWorkspace& prepared(Workspace& workspace, const Eigen::VectorXd& z) const {
    require(z.size() == latent_size(), "z must have the model's latent size");
    constexpr double far = 1e12;  // the gates have long saturated, and floats cannot overflow
    workspace.decoder.z.resize(z.size());
    for (Eigen::Index i = 0; i < z.size(); ++i) {
      require(!std::isnan(z[i]), "z has an element that is not a number");
      workspace.decoder.z[i] = static_cast<float>(std::clamp(z[i], -far, far));
    }
    return workspace.decoder;
  }

  template <class Pick>
  Decoded decode_by(const Eigen::VectorXd& z, Workspace& workspace, const Pick& pick) const {
    DecoderWorkspace& space = prepared(workspace, z);
    Decoded result;
    result.sequence.reserve(max_length());
    result.log_probability = decoder_.run(weights_, tables_, language_.cursor(), space, [&](int) {
      const std::size_t chosen = pick(space.odds);
      const int symbol = space.candidates[chosen];
      if (symbol < language_.symbols())
        result.sequence.push_back(static_cast<std::uint16_t>(symbol));
      return chosen;
    });
    return result;
  }

  Options options_;
  Language language_;
  nn::Layout layout_;
  Encoder encoder_;
  nn::Dense mean_, log_sd_;
  SequenceDecoder<Layer> decoder_;
  nn::Vector<float> weights_;
  DecoderTables tables_;
};

// These stand outside the class, so that they are not inline and instances.hpp can compile them
// once.

template <class Language, class Encoder, class Layer>
Encoding SequenceVAE<Language, Encoder, Layer>::encode(const Sequence& sequence,
                                                       Workspace& workspace) const {
  Encoding result;
  encode_into({&result, 1}, SequenceBatch({&sequence, 1}, {0}), workspace.tape);
  return result;
}

template <class Language, class Encoder, class Layer>
std::vector<Encoding> SequenceVAE<Language, Encoder, Layer>::encode(
    std::span<const Sequence> sequences, int threads) const {
  constexpr std::size_t block = 48;
  std::vector<Encoding> result(sequences.size());
  std::vector<nn::Tape<float>> tapes(thread_count(threads));
  parallel_for((sequences.size() + block - 1) / block, threads, [&](std::size_t i) {
    std::vector<std::size_t> members(std::min(block, sequences.size() - (i * block)));
    std::iota(members.begin(), members.end(), i * block);
    encode_into(result, SequenceBatch(sequences, std::move(members)), tapes[thread_number()]);
  });
  return result;
}

template <class Language, class Encoder, class Layer>
Decoded SequenceVAE<Language, Encoder, Layer>::decode(const Eigen::VectorXd& z, Random& random,
                                                      Workspace& workspace) const {
  return decode_by(z, workspace, [&](const auto& odds) { return random.categorical(odds); });
}

template <class Language, class Encoder, class Layer>
Decoded SequenceVAE<Language, Encoder, Layer>::decode_greedy(const Eigen::VectorXd& z,
                                                             Workspace& workspace) const {
  return decode_by(z, workspace, [](const auto& odds) {
    return static_cast<std::size_t>(std::ranges::max_element(odds) - odds.begin());
  });
}

template <class Language, class Encoder, class Layer>
double SequenceVAE<Language, Encoder, Layer>::log_probability(const Sequence& sequence,
                                                              const Eigen::VectorXd& z,
                                                              Workspace& workspace) const {
  DecoderWorkspace& space = prepared(workspace, z);
  if (!accepts(sequence)) return -infinity;
  return decoder_.run(weights_, tables_, language_.cursor(), space, [&](int step) {
    const int symbol = step < std::ssize(sequence) ? sequence[step] : language_.symbols();
    return std::ranges::find(space.candidates, symbol) - space.candidates.begin();
  });
}

template <class Language, class Encoder, class Layer>
void SequenceVAE<Language, Encoder, Layer>::set_weights(const nn::Vector<float>& weights) {
  require(weights.size() == layout_.size(), "the number of weights does not fit the network");
  require(std::ranges::all_of(std::span(weights.data(), weights.size()),
                              [](float w) { return std::abs(w) <= VAELimits::weight; }),
          "a weight is not a number, or far too large");
  weights_ = weights;
  tables_ = decoder_.tabulate(weights_);
}

/// Reads and writes the private parts of models; see model_file.hpp.
struct ModelFile;

}  // namespace detail
}  // namespace sympost
