#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <sympost/core/storage.hpp>
#include <sympost/vae/character_vae.hpp>
#include <sympost/vae/grammar_vae.hpp>
#include <utility>
#include <variant>
#include <vector>

namespace sympost {

namespace detail {
inline constexpr StorageFormat model_format{"model", 1};
}

enum class WeightPrecision : std::uint8_t { single, half };

/// Either kind of model, as a file may hold.
using AnyVAE = std::variant<CharacterVAE, GrammarVAE>;

/// A file holds the kind, the options, the language, the precision and the weights.
struct detail::ModelFile {
  template <class VAE>
  static std::string write(const VAE& vae, WeightPrecision precision) {
    Writer writer(detail::model_format);
    writer(std::string(VAE::kind), vae.options(), vae.language(), precision);
    if (precision == WeightPrecision::single) {
      writer(vae.weights());
    } else {
      std::vector<std::uint16_t> halves;
      halves.reserve(vae.weights().size());
      for (const float weight : vae.weights()) {
        halves.push_back(Eigen::numext::bit_cast<std::uint16_t>(Eigen::half(weight)));
      }
      writer(halves);
    }
    return std::move(writer).finish();
  }

  static std::string read_kind(Reader& reader) {
    std::string kind;
    reader(kind);
    reader.check(kind == CharacterVAE::kind || kind == GrammarVAE::kind,
                 "the kind of model is unknown");
    return kind;
  }

  template <class VAE>
  static VAE read(Reader& reader) {
    typename VAE::Options options;
    typename VAE::Language language;
    reader(options, language);
    const nn::Vector<float> weights = read_weights(reader);
    try {
      VAE vae(std::move(language), options);
      vae.set_weights(weights);
      return vae;
    } catch (const InputError& error) {
      reader.fail(std::string("is corrupted: ") + error.what());
    }
  }

  static nn::Vector<float> read_weights(Reader& reader) {
    WeightPrecision precision{};
    reader(precision);
    nn::Vector<float> weights;
    if (precision == WeightPrecision::single) {
      reader(weights);
      return weights;
    }
    reader.check(precision == WeightPrecision::half, "the precision of the weights is unknown");
    std::vector<std::uint16_t> halves;
    reader(halves);
    weights.resize(std::ssize(halves));
    for (Eigen::Index i = 0; i < weights.size(); ++i) {
      weights[i] = static_cast<float>(Eigen::numext::bit_cast<Eigen::half>(halves[i]));
    }
    return weights;
  }
};

/// The bytes of a model file, for `write_file`. Half precision takes two bytes a weight.
template <class VAE>
std::string save_model(const VAE& vae, WeightPrecision precision = WeightPrecision::single) {
  return detail::ModelFile::write(vae, precision);
}

/// Reads a model of the stated kind, or of either. `source` names the bytes in messages.
template <class VAE = AnyVAE>
VAE load_model(std::string_view bytes, const std::string& source = "model") {
  using File = detail::ModelFile;
  Reader reader(bytes, detail::model_format, source);
  const std::string kind = File::read_kind(reader);
  if constexpr (std::same_as<VAE, AnyVAE>) {
    if (kind == CharacterVAE::kind) return File::read<CharacterVAE>(reader);
    return File::read<GrammarVAE>(reader);
  } else {
    if (kind != VAE::kind) reader.fail("holds a " + kind + ", not a " + std::string(VAE::kind));
    return File::read<VAE>(reader);
  }
}

}  // namespace sympost
