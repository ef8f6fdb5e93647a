#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <sympost/grammar/parser.hpp>
#include <sympost/model/prior.hpp>
#include <sympost/vae/corpus.hpp>
#include <sympost/vae/model_file.hpp>
#include <utility>
#include <variant>
#include <vector>

namespace sympost {

/// A VAE of either kind, seen as a model of a prior's derivations without their columns. It never
/// changes, so engines, moves and threads share it.
class LatentSpace {
 public:
  /// Scratch space for one thread.
  struct Workspace {
    GrammarVAE::Workspace rules;
    CharacterVAE::Workspace symbols;
    std::uint64_t work = 0;  ///< spent through it, in the units of `Island::add_work`
  };

  /// Refuses, under its `name`, a model of a grammar with other rules. Probabilities and disabled
  /// rules may differ.
  LatentSpace(const AnyVAE& model, const Prior& prior, const std::string& name = "the model")
      : model_(std::visit([&](const auto& vae) { return adapted(vae, prior, name); }, model)),
        grammar_(prior.grammar()),
        max_rules_(prior.max_rules()) {
    if (std::holds_alternative<CharacterVAE>(model_)) parser_.emplace(grammar_);
    std::visit([&](const auto& vae) { measure(vae); }, model_);
  }

  [[nodiscard]] const AnyVAE& model() const { return model_; }
  [[nodiscard]] Eigen::Index dimension() const { return dimension_; }

  /// Whether the derivation is short enough to be encoded, and uses no disabled rule.
  [[nodiscard]] bool holds(const Derivation& derivation) const {
    if (const auto* vae = std::get_if<GrammarVAE>(&model_)) return vae->accepts(derivation);
    return !derivation.empty() &&
           std::get<CharacterVAE>(model_).accepts(spell(grammar_, derivation));
  }

  /// q(z | derivation), for a derivation that the space holds.
  [[nodiscard]] Encoding encode(const Derivation& derivation, Workspace& workspace) const {
    workspace.work += call_work + (derivation.size() * encoding_work_);
    if (const auto* vae = std::get_if<GrammarVAE>(&model_)) {
      return vae->encode(derivation, workspace.rules);
    }
    return std::get<CharacterVAE>(model_).encode(spell(grammar_, derivation), workspace.symbols);
  }

  /// A draw from p(derivation | z). The derivation is empty if a Character VAE wrote a string that
  /// the grammar does not derive within its cap.
  [[nodiscard]] Decoded decode(const Eigen::VectorXd& z, Random& random,
                               Workspace& workspace) const {
    return decode_by(workspace,
                     [&](const auto& vae, auto& own) { return vae.decode(z, random, own); });
  }

  [[nodiscard]] Decoded decode_greedy(const Eigen::VectorXd& z, Workspace& workspace) const {
    return decode_by(workspace,
                     [&](const auto& vae, auto& own) { return vae.decode_greedy(z, own); });
  }

  /// log p(derivation | z). Of the derivations of one string, a Character VAE gives only the most
  /// probable.
  [[nodiscard]] double log_probability(const Derivation& derivation, const Eigen::VectorXd& z,
                                       Workspace& workspace) const {
    workspace.work += call_work + (derivation.size() * decoding_work_);
    if (const auto* vae = std::get_if<GrammarVAE>(&model_)) {
      return vae->log_probability(derivation, z, workspace.rules);
    }
    const Sequence string = spell(grammar_, derivation);
    if (parsed(string, workspace) != derivation) return -infinity;
    return std::get<CharacterVAE>(model_).log_probability(string, z, workspace.symbols);
  }

 private:
  static constexpr std::uint64_t call_work = 1000;
  static constexpr std::uint64_t parsing_work = 500;  ///< for each symbol

  template <class VAE>
  static AnyVAE adapted(const VAE& vae, const Prior& prior, const std::string& name) {
    const Grammar<std::string>& grammar = prior.grammar();
    bool matches = !vae.grammar() || same_rules(*vae.grammar(), grammar);
    if constexpr (std::same_as<VAE, CharacterVAE>) {
      matches = matches && vae.alphabet() == grammar.terminals();
    } else {
      matches = matches && std::ranges::equal(vae.rules().rules(), grammar.rules(),
                                              [](const Rule& a, const Rule& b) {
                                                return a.left == b.left && a.right == b.right;
                                              });
    }
    if (!matches) {
      const bool named = vae.grammar() && !vae.grammar()->source().empty();
      const std::string own = named ? " (" + vae.grammar()->source() + ")" : "";
      throw InputError({name}, "was trained for another grammar" + own + ", whose rules are not " +
                                   "those of " + grammar.source() + "; train one for this grammar");
    }
    if constexpr (std::same_as<VAE, GrammarVAE>) {
      const auto length = static_cast<std::size_t>(vae.options().max_length);
      return vae.restricted(grammar, std::min(length, prior.max_rules()));
    } else {
      return vae;
    }
  }

  /// The work for each symbol follows from the multiplications that it takes.
  template <class VAE>
  void measure(const VAE& vae) {
    const auto& o = vae.options();
    const auto recurrent = [](std::uint64_t width, std::uint64_t layers) {
      return 3 * width * width * ((2 * layers) - 1);
    };
    dimension_ = vae.latent_size();
    decoding_work_ = 400 + (recurrent(o.decoder_width, o.decoder_layers) / 20);
    if constexpr (std::same_as<VAE, GrammarVAE>) {
      const std::uint64_t channels = o.channels;
      encoding_work_ =
          100 + (channels * (o.encoder_width + (channels * o.window * o.encoder_layers)) / 30);
    } else {
      encoding_work_ = 200 + (recurrent(o.encoder_width, o.encoder_layers) / 20);
    }
  }

  template <class Decode>
  Decoded decode_by(Workspace& workspace, const Decode& decode) const {
    const auto* vae = std::get_if<GrammarVAE>(&model_);
    Decoded result = vae != nullptr ? decode(*vae, workspace.rules)
                                    : decode(std::get<CharacterVAE>(model_), workspace.symbols);
    workspace.work += call_work + (result.sequence.size() * decoding_work_);
    if (vae == nullptr) result.sequence = parsed(result.sequence, workspace);
    return result;
  }

  [[nodiscard]] Derivation parsed(const Sequence& string, Workspace& workspace) const {
    workspace.work += string.size() * parsing_work;
    auto parse = parser_->parse(std::vector<std::uint32_t>(string.begin(), string.end()));
    if (!parse || parse->derivation.size() > max_rules_) return {};
    return std::move(parse->derivation);
  }

  AnyVAE model_;
  Grammar<std::string> grammar_;
  std::size_t max_rules_;
  std::optional<Parser> parser_;
  Eigen::Index dimension_ = 0;
  std::uint64_t encoding_work_ = 0;
  std::uint64_t decoding_work_ = 0;
};

namespace detail {

inline std::shared_ptr<const LatentSpace> required_space(std::shared_ptr<const LatentSpace> space) {
  require(space != nullptr, "the latent space must not be null");
  return space;
}

}  // namespace detail
}  // namespace sympost
