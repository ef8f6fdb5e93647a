#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <numeric>
#include <optional>
#include <string>
#include <sympost/grammar/parser.hpp>
#include <sympost/grammar/rule_match.hpp>
#include <sympost/model/prior.hpp>
#include <sympost/search/latent/renumbering.hpp>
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

  /// Refuses, under its `name`, a model that has a rule which the prior's grammar lacks. Names,
  /// order, probabilities and disabled rules may differ, and the grammar may have more rules.
  LatentSpace(const AnyVAE& model, const Prior& prior, const std::string& name = "the model")
      : numbers_(std::visit([&](const auto& vae) { return matched(vae, prior, name); }, model)),
        model_(std::visit([&](const auto& vae) { return adapted(vae, prior); }, model)),
        prior_(prior) {
    if (std::holds_alternative<CharacterVAE>(model_)) parser_.emplace(prior_.grammar());
    std::visit([&](const auto& vae) { measure(vae); }, model_);
  }

  [[nodiscard]] const AnyVAE& model() const { return model_; }
  [[nodiscard]] const Prior& prior() const { return prior_; }
  [[nodiscard]] Eigen::Index dimension() const { return dimension_; }

  /// Whether the derivation is short enough to be encoded, and uses no rule that is disabled or
  /// unknown to the model. A Character VAE need only know the terminals.
  [[nodiscard]] bool holds(const Derivation& derivation) const {
    if (const auto* vae = std::get_if<GrammarVAE>(&model_))
      return vae->accepts(numbers_.to_model(derivation));
    return !derivation.empty() && std::get<CharacterVAE>(model_).accepts(string_of(derivation));
  }

  /// q(z | derivation), for a derivation that the space holds.
  [[nodiscard]] Encoding encode(const Derivation& derivation, Workspace& workspace) const {
    workspace.work += Work::call + (derivation.size() * encoding_work_);
    if (const auto* vae = std::get_if<GrammarVAE>(&model_)) {
      return vae->encode(numbers_.to_model(derivation), workspace.rules);
    }
    return std::get<CharacterVAE>(model_).encode(string_of(derivation), workspace.symbols);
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
    workspace.work += Work::call + (derivation.size() * decoding_work_);
    if (const auto* vae = std::get_if<GrammarVAE>(&model_)) {
      return vae->log_probability(numbers_.to_model(derivation), z, workspace.rules);
    }
    const Sequence string = spell(prior_.grammar(), derivation);
    if (parsed(string, workspace) != derivation) return -infinity;
    return std::get<CharacterVAE>(model_).log_probability(numbers_.to_model(string), z,
                                                          workspace.symbols);
  }

 private:
  /// Rough nanoseconds on one core: for a call, and else for each symbol. A rate is the
  /// multiplications in a nanosecond.
  struct Work {
    static constexpr std::uint64_t call = 1000;
    static constexpr std::uint64_t parsing = 500;
    static constexpr std::uint64_t decoding = 400;
    static constexpr std::uint64_t reading = 200;
    static constexpr std::uint64_t convolving = 100;
    static constexpr std::uint64_t recurrent_rate = 20;
    static constexpr std::uint64_t convolving_rate = 30;
  };

  /// A model that was made without terminals has only its rules' numbers to go by.
  static std::optional<Sequence> numbers_in(const Grammar<std::string>& grammar,
                                            const GrammarVAE& vae) {
    if (vae.grammar()) return detail::match_rules(*vae.grammar(), grammar);
    const auto same = [](const Rule& a, const Rule& b) {
      return a.left == b.left && a.right == b.right;
    };
    if (!std::ranges::equal(vae.rules().rules(), grammar.rules(), same)) return std::nullopt;
    Sequence numbers(grammar.rules().size());
    std::iota(numbers.begin(), numbers.end(), RuleId{0});
    return numbers;
  }

  static std::optional<Sequence> numbers_in(const Grammar<std::string>& grammar,
                                            const CharacterVAE& vae) {
    if (vae.grammar() && !detail::match_rules(*vae.grammar(), grammar)) return std::nullopt;
    Sequence numbers;
    for (const std::string& symbol : vae.alphabet()) {
      const auto number = grammar.terminal_index(symbol);
      if (!number || std::ranges::find(numbers, *number) != numbers.end()) return std::nullopt;
      numbers.push_back(static_cast<std::uint16_t>(*number));
    }
    return numbers;
  }

  template <class VAE>
  static detail::Renumbering matched(const VAE& vae, const Prior& prior, const std::string& name) {
    const Grammar<std::string>& grammar = prior.grammar();
    if (auto numbers = numbers_in(grammar, vae)) {
      return {std::move(*numbers), std::max(grammar.rules().size(), grammar.terminal_count())};
    }
    const bool named = vae.grammar() && !vae.grammar()->source().empty();
    const std::string own = named ? " (" + vae.grammar()->source() + ")" : "";
    throw InputError({name}, "was trained for another grammar" + own + ", whose rules are not " +
                                 "all among those of " + grammar.source() +
                                 "; train one for this grammar");
  }

  /// Masks the rules that the prior has disabled, so that every decode has prior mass.
  [[nodiscard]] AnyVAE adapted(const GrammarVAE& vae, const Prior& prior) const {
    const auto cap = std::min<std::size_t>(vae.options().max_length, prior.max_rules());
    if (!vae.grammar()) return vae.restricted(prior.grammar(), cap);
    std::vector<double> weights;
    for (const RuleId id : numbers_.known()) weights.push_back(prior.rules().rule(id).probability);
    return vae.restricted(vae.grammar()->reweighted(weights), cap);
  }
  static AnyVAE adapted(const CharacterVAE& vae, const Prior& /*prior*/) { return vae; }

  [[nodiscard]] Sequence string_of(const Derivation& derivation) const {
    return numbers_.to_model(spell(prior_.grammar(), derivation));
  }

  /// The work for each symbol follows from the multiplications that it takes.
  template <class VAE>
  void measure(const VAE& vae) {
    const auto& o = vae.options();
    const auto recurrent = [](std::uint64_t width, std::uint64_t layers) {
      return 3 * width * width * ((2 * layers) - 1);
    };
    dimension_ = vae.latent_size();
    decoding_work_ =
        Work::decoding + (recurrent(o.decoder_width, o.decoder_layers) / Work::recurrent_rate);
    if constexpr (std::same_as<VAE, GrammarVAE>) {
      const std::uint64_t channels = o.channels;
      encoding_work_ = Work::convolving +
                       (channels * (o.encoder_width + (channels * o.window * o.encoder_layers)) /
                        Work::convolving_rate);
    } else {
      encoding_work_ =
          Work::reading + (recurrent(o.encoder_width, o.encoder_layers) / Work::recurrent_rate);
    }
  }

  template <class Decode>
  Decoded decode_by(Workspace& workspace, const Decode& decode) const {
    const auto* vae = std::get_if<GrammarVAE>(&model_);
    Decoded result = vae != nullptr ? decode(*vae, workspace.rules)
                                    : decode(std::get<CharacterVAE>(model_), workspace.symbols);
    workspace.work += Work::call + (result.sequence.size() * decoding_work_);
    result.sequence = numbers_.to_grammar(std::move(result.sequence));
    if (vae == nullptr) result.sequence = parsed(result.sequence, workspace);
    return result;
  }

  [[nodiscard]] Derivation parsed(const Sequence& string, Workspace& workspace) const {
    workspace.work += string.size() * Work::parsing;
    auto parse = parser_->parse(std::vector<std::uint32_t>(string.begin(), string.end()));
    if (!parse || parse->derivation.size() > prior_.max_rules()) return {};
    return std::move(parse->derivation);
  }

  detail::Renumbering numbers_;
  AnyVAE model_;
  Prior prior_;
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
