#pragma once

#include <algorithm>
#include <array>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <sympost/formula/vocabulary.hpp>
#include <utility>
#include <vector>

namespace sympost::detail {

/// How a name is set: `k1` as k₁, `S_T` with a subscript, `alpha` as α, and a word upright.
struct MathName {
  std::string stem;
  std::string subscript;
  std::string_view greek;  ///< the letter that the stem spells, if any

  explicit MathName(std::string_view name, bool verbatim = false) : stem(name) {
    if (verbatim || !is_identifier(name) || name.starts_with('_')) return;
    name = name.substr(0, name.find_last_not_of('_') + 1);
    const std::size_t cut = std::min(name.find('_'), name.find_last_not_of("0123456789") + 1);
    subscript = stem.substr(cut + (cut < name.size() && name[cut] == '_' ? 1 : 0));
    // An alias such as `lambda_` loses its mark, unless it is a letter or `pi` with another
    // meaning.
    const bool marked = cut == name.size() && stem.size() > cut;
    if (marked) subscript.clear();
    if (marked && (cut == 1 || name == "pi")) return;
    stem.resize(cut);
    static constexpr auto letters = std::to_array<std::pair<std::string_view, std::string_view>>(
        {{"alpha", "α"},   {"beta", "β"},  {"gamma", "γ"}, {"delta", "δ"},  {"epsilon", "ε"},
         {"zeta", "ζ"},    {"eta", "η"},   {"theta", "θ"}, {"kappa", "κ"},  {"lambda", "λ"},
         {"mu", "μ"},      {"nu", "ν"},    {"xi", "ξ"},    {"pi", "π"},     {"rho", "ρ"},
         {"sigma", "σ"},   {"tau", "τ"},   {"phi", "φ"},   {"chi", "χ"},    {"psi", "ψ"},
         {"omega", "ω"},   {"Delta", "Δ"}, {"Phi", "Φ"},   {"Omega", "Ω"},  {"iota", "ι"},
         {"upsilon", "υ"}, {"Gamma", "Γ"}, {"Theta", "Θ"}, {"Lambda", "Λ"}, {"Xi", "Ξ"},
         {"Pi", "Π"},      {"Sigma", "Σ"}, {"Psi", "Ψ"}});
    for (const auto& [word, letter] : letters) {
      if (word == stem) greek = letter;
    }
  }
};

/// How the names of one equation are set: a column without its unit, and no two alike.
class MathNames {
 public:
  /// Those `constants` that are numbers play no part.
  MathNames(const Vocabulary& vocabulary, std::span<const std::string> constants,
            const std::string& target = "") {
    for (const std::string& constant : constants) {
      if (is_identifier(constant)) spellings_[constant] = constant;
    }
    spellings_["pi"] = "pi";
    const auto add = [&](const std::string& alias, const std::string& heading) {
      const std::string_view bare = without_unit(heading, vocabulary.operators());
      const bool named = std::ranges::any_of(spelled_out(bare), is_name_part);
      spellings_[alias] = bare != heading && named ? alias_stem(bare, 0) : alias;
    };
    for (std::size_t j = 0; j < vocabulary.columns().size(); ++j)
      add(vocabulary.variables()[j], vocabulary.columns()[j]);
    if (!target.empty()) {
      target_ = std::ranges::any_of(spelled_out(target), is_name_part)
                    ? Vocabulary({target}, vocabulary.operators()).variables()[0]
                    : "y";
      while (spellings_.contains(target_)) target_ += '_';
      add(target_, target);
    }

    count_looks();
    for (auto& [alias, spelling] : spellings_) {
      if (shared(spelling)) spelling = alias;
    }
    count_looks();
  }

  /// The target's identifier, which nothing else has.
  [[nodiscard]] const std::string& target() const { return target_; }

  /// An identifier, without any unit that it can do without.
  [[nodiscard]] const std::string& spelling(const std::string& alias) const {
    return spellings_.at(alias);
  }

  /// Names that would look alike, as `x1` and `x_1` do, are set as they are spelled.
  [[nodiscard]] MathName operator[](const std::string& alias) const {
    const std::string& text = spelling(alias);
    return MathName(text, text != "pi" && shared(text));
  }

 private:
  static std::pair<std::string, std::string> look(const std::string& spelling) {
    MathName name(spelling);
    return {std::move(name.stem), std::move(name.subscript)};
  }

  void count_looks() {
    looks_.clear();
    for (const auto& entry : spellings_) ++looks_[look(entry.second)];
  }

  [[nodiscard]] bool shared(const std::string& spelling) const {
    return looks_.at(look(spelling)) > 1;
  }

  std::map<std::string, std::string> spellings_;  ///< by identifier
  std::map<std::pair<std::string, std::string>, int> looks_;
  std::string target_;
};

}  // namespace sympost::detail
