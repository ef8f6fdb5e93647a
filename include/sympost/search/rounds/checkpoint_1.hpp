#pragma once

#include <array>
#include <cstdint>
#include <set>
#include <string>
#include <string_view>
#include <sympost/search/rounds/checkpoint.hpp>
#include <utility>
#include <vector>

// Reading checkpoints of format 1. It holds only hashes of its model, so the defaults that it was
// written under are set down here, and never change.
namespace sympost::detail::checkpoint_1 {

inline constexpr std::string_view grammar_text = R"(
Formula -> Term [0.6] | Formula '+' Term [0.4]
Term -> 'const' Factors [0.75] | 'const' [0.25]
Factors -> Factor [0.55] | Factors Factor [0.45]
Factor -> '*' Base [0.42] | '/' Base [0.21]
  | '*' Base '**' Exponent [0.15] | '/' Base '**' Exponent [0.06]
  | '*' 'sqrt' '(' Base ')' [0.035] | '/' 'sqrt' '(' Base ')' [0.03]
  | '*' Base '**' 'const' [0.055] | '*' Base '**' 'var' [0.005]
  | '/' '(' '1' '+' 'const' '/' Base ')' [0.035]
Exponent -> '2' [0.58] | '3' [0.2] | '4' [0.1] | '5' [0.045] | '6' [0.025]
  | '(' '3' '/' '2' ')' [0.05]
Base -> 'var' [0.68] | '(' Sum ')' [0.14]
  | 'exp' '(' Argument ')' [0.06] | 'log' '(' Argument ')' [0.045]
  | 'sin' '(' Argument ')' [0.03] | 'cos' '(' Argument ')' [0.03]
  | 'tanh' '(' Argument ')' [0.007] | 'asin' '(' Argument ')' [0.003]
  | 'atan' '(' Argument ')' [0.003] | 'abs' '(' Argument ')' [0.002]
Argument -> Part [0.7] | Sum [0.3]
Sum -> Offset Part [0.62] | Offset Parts [0.08] | Parts [0.3]
Parts -> Part Part [0.75] | Parts Part [0.25]
Offset -> '1' [0.6] | '-' '1' [0.1] | 'const' [0.3]
Part -> '+' 'const' Factors [0.5] | '+' '1' Factors [0.33] | '-' '1' Factors [0.17]
)";
inline constexpr std::array<std::size_t, 2> default_caps{80, 32};
inline constexpr std::size_t standard_functions = 19;  ///< after which a user's were numbered
/// What the default likelihood and evidence gave for `Fingerprint`'s arguments.
inline constexpr float likelihood_value = -1.5826718F;
inline constexpr float evidence_value = -19.199514F;

struct Entry : MetFormula {
  void serialize(auto& archive) {
    std::array<double, 3> score{};
    std::uint32_t rank = 0;
    std::vector<std::pair<double, Derivation>> origins;
    double log_prior = 0;
    bool refitted = false;
    archive(formula, score, rank, origins, log_prior, refitted);
    static const std::size_t added = OperatorTable().all().size() - standard_functions;
    std::vector<Node> code(formula.code().begin(), formula.code().end());
    for (Node& node : code) {
      if ((node.op == Op::call1 || node.op == Op::call2) && node.index >= standard_functions)
        node.index += added;
    }
    formula = Formula(std::move(code));
    for (auto& origin : origins) {
      if (!origin.second.empty()) derivations.push_back(std::move(origin.second));
    }
  }
};

/// `run` is the fingerprint of the run that resumes, on this `prior`.
inline Checkpoint read(Reader& reader, const Prior& prior, const Fingerprint& run) {
  Checkpoint stored{.grammar = prior.given_grammar(), .scoring_revision = 0};
  std::vector<std::pair<std::string, std::uint64_t>> parts;
  std::vector<std::string> islands;
  std::uint64_t quota = 0;
  double work = 0;
  reader(parts, islands, stored.round, quota, work);
  for (std::vector<MetFormula>& group : stored.met) {
    std::vector<Entry> entries;
    double threshold = 0;
    std::uint64_t kept = 0;
    reader(entries, threshold, kept);
    group.assign(entries.begin(), entries.end());
  }
  reader(stored.evaluations, stored.exhausted, stored.by_engine);

  const OperatorTable& table = prior.vocabulary().operators();
  if (const auto operators = default_operators(stored.grammar, table)) {
    stored.grammar = with_operators(grammar_text, *operators, table);
  }
  std::set<std::pair<std::string, std::uint64_t>> defaults{
      {Fingerprint::noise, Fingerprint::digest(NoiseKind::gaussian, likelihood_value)},
      {Fingerprint::evidence, Fingerprint::digest(evidence_value)}};
  for (const std::size_t cap : default_caps) {
    const std::size_t stated = prior.stated_max_rules();
    defaults.emplace(Fingerprint::grammar,
                     Fingerprint::digest(stored.grammar, stated != 0 ? stated : cap));
  }
  for (const auto& part : parts) {
    const auto own = std::ranges::find(run.parts, part.first, &Fingerprint::Part::difference);
    const bool by_default = own != run.parts.end() && defaults.contains(part);
    stored.fingerprint.parts.push_back(
        {part.first, part.second, by_default ? own->by_default : ""});
  }
  // Its runs could choose none of these.
  for (const char* name : {Fingerprint::catalogue, Fingerprint::scales, Fingerprint::copies}) {
    stored.fingerprint.parts.push_back(
        *std::ranges::find(run.parts, name, &Fingerprint::Part::difference));
  }
  stored.fingerprint.parts.push_back({Fingerprint::levels, 0, Fingerprint::unchosen});
  return stored;
}

}  // namespace sympost::detail::checkpoint_1
