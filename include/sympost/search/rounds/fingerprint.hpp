#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <sympost/core/storage.hpp>
#include <sympost/model/problem.hpp>
#include <sympost/model/units/units.hpp>
#include <sympost/search/engine.hpp>
#include <utility>
#include <vector>

namespace sympost::detail {

/// What keeps a checkpoint from being resumed by the wrong run.
struct Fingerprint {
  struct Part {
    std::string difference;  ///< the words that say that it differs; stored files know it by them
    std::uint64_t digest = 0;
    /// What the user said, if that left some of this part to the library, so that the digest may
    /// change with a release.
    std::string by_default;

    bool operator==(const Part&) const = default;
    void serialize(auto& archive) { archive(difference, digest, by_default); }
  };

  static constexpr const char* grammar = "another grammar";
  static constexpr const char* noise = "another noise model";
  static constexpr const char* levels = "other groups, trials or error bars on inputs";
  static constexpr const char* evidence = "another evidence";
  static constexpr const char* catalogue = "another catalogue or other guesses";
  static constexpr const char* scales = "other scales of constants";
  static constexpr const char* copies = "other rows taken for copies";
  static constexpr const char* unchosen = "the default";

  std::vector<Part> parts;

  static std::uint64_t digest(const auto&... values) {
    Writer writer({"fingerprint"});
    writer(values...);
    return hash_bytes(std::move(writer).finish());
  }

  // Code is told apart by what it gives, to fewer digits than builds differ in.
  static std::uint64_t digest_of(const AnyLikelihood& likelihood) {
    const std::uint64_t white =
        digest(likelihood.kind, static_cast<float>(likelihood.log_density(3, 2, 0.7)));
    const auto& process = likelihood.process;
    return process
               ? digest(white, process->along, static_cast<float>(process->covariance(0.1, 0.13)))
               : white;
  }

  static Fingerprint of(const Problem& problem, const AnyEngine& engine, std::uint64_t seed,
                        std::size_t islands) {
    const Dataset& data = problem.data();
    const Prior& prior = problem.prior();
    const Scoring& scoring = problem.scorer().scoring();
    const FitSummary any_fit{20, 3, false, -9, 17, 900, 400};
    Fingerprint result{
        {{"other data",
          data.given_rows.empty() ? digest_of(data) : digest_of(data.subset(data.given_rows))},
         {grammar, digest(prior.grammar(), prior.max_rules()), grammar_choice(prior)},
         {"other functions", digest(own_functions(problem.vocabulary().operators()))},
         {noise, digest_of(scoring.likelihood), scoring.likelihood.chosen() ? "" : unchosen},
         {evidence, digest(static_cast<float>(scoring.evidence(any_fit))),
          scoring.evidence.target<EmpiricalGPrior>() != nullptr ? unchosen : ""},
         {"other bounds or priors on constants", digest(scoring.constants)},
         {"another engine", digest(engine.name(), engine.leaves_grammar())},
         {"another seed", digest(seed)},
         {"another number of islands", digest(islands)}}};
    const Expertise* expertise = prior.expertise();
    result.parts.push_back(
        {catalogue, expertise != nullptr ? expertise->digest : hash_bytes(""),
         expertise != nullptr && expertise->choice != 0 ? std::to_string(expertise->choice) : ""});
    const auto stated = scoring.scales.value_or(ConstantScales());
    result.parts.push_back({scales,
                            digest(scoring.scales.has_value(), stated.angle, stated.growth,
                                   stated.exponent, stated.alias, stated.pole, stated.lone_row),
                            scoring.scales == ConstantScales() ? unchosen : ""});
    result.parts.push_back({copies, digest(data.rows()), unchosen});
    if (const auto& lone = scoring.likelihood.parts();
        scoring.likelihood.chosen() && lone.size() == 1 &&
        lone[0].stray_probability !=
            LikelihoodMixture(lone[0].likelihood).parts()[0].stray_probability) {
      result.parts.push_back(
          {"another probability of stray rows", digest(lone[0].stray_probability)});
    }
    // A part that a run does without is left out, so that older checkpoints agree with it.
    if (!scoring.forward.direct()) {
      result.parts.push_back({"another forward model", digest(scoring.forward.name)});
    }
    if (!data.categories.empty() || data.x_sigma.size() + data.trials.size() > 0) {
      const bool by_default = std::ranges::none_of(data.categories, &Category::group) &&
                              data.x_sigma.size() + data.trials.size() == 0 &&
                              scoring.sharing.shared.empty() && scoring.sharing.separate.empty();
      result.parts.push_back({levels,
                              digest(data.categories, hash_of(data.levels), scoring.sharing,
                                     hash_of(data.x_sigma), hash_of(data.trials)),
                              by_default ? unchosen : ""});
    } else {
      result.parts.push_back({levels, 0, unchosen});
    }
    std::vector<std::string> names;
    for (const AnyConstraint& constraint : scoring.constraints) {
      const auto* units = constraint.get<Units>();
      if (units == nullptr) {
        names.push_back(constraint.name);
      } else if (units->weighs()) {
        result.parts.push_back(
            {"other units", digest(units->name()), units->stated() ? "" : unchosen});
      }
    }
    if (!names.empty()) result.parts.push_back({"other constraints", digest(names)});
    return result;
  }

  /// The first part that the user chose differently.
  [[nodiscard]] std::optional<std::string> difference(const Fingerprint& other) const {
    for (const auto& [one, two] : {std::pair(this, &other), std::pair(&other, this)}) {
      for (const Part& part : one->parts) {
        const auto twin = std::ranges::find(two->parts, part.difference, &Part::difference);
        const bool agree =
            twin == two->parts.end()
                ? part.by_default == unchosen
                : (twin->digest == part.digest ||
                   (!part.by_default.empty() && twin->by_default == part.by_default));
        if (!agree) return part.difference;
      }
    }
    return std::nullopt;
  }

  /// Whether the defaults, too, came to the same.
  [[nodiscard]] bool same_model(const Fingerprint& other) const {
    return std::ranges::equal(parts, other.parts, {}, &Part::digest, &Part::digest);
  }

  void serialize(auto& archive) { archive(parts); }

 private:
  static std::uint64_t digest_of(const Dataset& data) {
    return digest(data.names, hash_of(data.x), hash_of(data.y), hash_of(data.sigma));
  }

  static std::uint64_t digest_of(const LikelihoodMixture& mixture) {
    if (mixture.parts().size() == 1) return digest_of(mixture.parts()[0].likelihood);
    std::vector<std::uint64_t> each;
    for (const auto& [likelihood, probability, strays] : mixture.parts()) {
      each.push_back(digest(digest_of(likelihood), static_cast<float>(probability), strays));
    }
    return digest(each);
  }

  /// The default grammar's name holds its list of operators.
  static std::string grammar_choice(const Prior& prior) {
    const Grammar<std::string>& given = prior.given_grammar();
    const bool by_default = default_operators(given, prior.vocabulary().operators()).has_value();
    return (by_default ? given.source() : std::to_string(digest(given))) + ", " +
           std::to_string(prior.stated_max_rules());
  }

  static std::vector<std::string> own_functions(const OperatorTable& operators) {
    std::vector<std::string> names;
    for (const Operator& function :
         std::span(operators.all()).subspan(OperatorTable().all().size()))
      names.push_back(function.name);
    return names;
  }

  static std::uint64_t hash_of(const auto& matrix) {
    std::uint64_t hash = 0;
    for (const double value : std::span(matrix.data(), matrix.size())) {
      hash = hash_combine(hash, std::bit_cast<std::uint64_t>(value));
    }
    return hash;
  }
};

}  // namespace sympost::detail
