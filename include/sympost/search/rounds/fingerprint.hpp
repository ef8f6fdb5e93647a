#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <sympost/core/storage.hpp>
#include <sympost/model/problem.hpp>
#include <sympost/posterior/ledger.hpp>
#include <sympost/search/engine.hpp>
#include <utility>
#include <vector>

// What keeps a checkpoint from being resumed by the wrong run.
namespace sympost::detail {

struct Fingerprint {
  /// A hash of each part of the run, after the words that say that it differs.
  std::vector<std::pair<std::string, std::uint64_t>> parts;

  static Fingerprint of(const Problem& problem, const AnyEngine& engine, std::uint64_t seed,
                        std::size_t islands) {
    Fingerprint result;
    const auto add = [&](const char* difference, const auto&... values) {
      Writer writer({"fingerprint"});
      writer(values...);
      result.parts.emplace_back(difference, hash_bytes(std::move(writer).finish()));
    };
    const Dataset& data = problem.data();
    const Scoring& scoring = problem.scorer().scoring();
    add("other data", data.names, hash_of(data.x), hash_of(data.y), hash_of(data.sigma));
    add("another grammar", problem.prior().grammar(), problem.prior().max_rules());
    add("other functions", own_functions(problem.vocabulary().operators()));
    // Code is told apart by what it gives, to fewer digits than builds differ in.
    const AnyLikelihood& noise = scoring.likelihood;
    add("another noise model", noise.kind, static_cast<float>(noise.log_density(3, 2, 0.7)));
    add("another evidence", static_cast<float>(scoring.evidence({20, 3, false, -9, 17, 900, 400})));
    add("other bounds or priors on constants", scoring.constants);
    add("another engine", engine.name(), engine.leaves_grammar());
    add("another seed", seed);
    add("another number of islands", islands);
    return result;
  }

  [[nodiscard]] std::optional<std::string> difference(const Fingerprint& other) const {
    for (const auto& part : parts) {
      if (std::ranges::find(other.parts, part) == other.parts.end()) return part.first;
    }
    return std::nullopt;
  }

  void serialize(auto& archive) { archive(parts); }

 private:
  static std::vector<std::string> own_functions(const OperatorTable& operators) {
    const OperatorTable standard;
    std::vector<std::string> names;
    for (const Operator& function : operators.all()) {
      if (standard.find(function.name) == nullptr) names.push_back(function.name);
    }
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

/// Whether a loaded ledger refers only to what the problem has.
inline bool fits(const Ledger& ledger, const Problem& problem) {
  return std::ranges::all_of(ledger.entries(), [&](const LedgerEntry& entry) {
    return problem.vocabulary().covers(entry.formula) && !entry.origins.empty() &&
           std::ranges::all_of(entry.origins, [&](const Origin& origin) {
             return origin.derivation.empty() ||
                    derives(problem.prior().rules(), origin.derivation);
           });
  });
}

}  // namespace sympost::detail
