#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <string>
#include <sympost/model/prior/formula_prior.hpp>
#include <sympost/posterior/ledger.hpp>
#include <sympost/search/rounds/fingerprint.hpp>
#include <vector>

namespace sympost::detail {

/// A formula that a search met, with nothing that depends on how it was scored.
struct MetFormula {
  Formula formula;  ///< with its best constants
  std::vector<Derivation> derivations;

  void serialize(auto& archive) { archive(formula, derivations); }
};

/// A stored search. All but `state` outlives the model that scored it.
struct Checkpoint {
  static constexpr StorageFormat format{"checkpoint", 2};
  /// Rises with every change to what the ledger, an island or an engine stores.
  static constexpr StorageFormat state_format{"search state", 4};

  Fingerprint fingerprint;
  Grammar<std::string> grammar;  ///< whose rules the derivations name
  std::uint64_t round = 0;
  std::uint64_t evaluations = 0;
  std::map<std::string, std::uint64_t> by_engine;
  bool exhausted = false;
  std::array<std::vector<MetFormula>, 2> met;  ///< by group

  std::uint32_t scoring_revision = Scorer::revision;
  std::uint32_t state_version = state_format.version;
  std::string state;  ///< the ledgers, islands and engines

  /// Whether a run can go on from `state`, as if it had never stopped.
  [[nodiscard]] bool current(const Fingerprint& run) const {
    return scoring_revision == Scorer::revision && state_version == state_format.version &&
           fingerprint.same_model(run);
  }

  void serialize(auto& archive) {
    archive(fingerprint, grammar, round, evaluations, by_engine, exhausted, met, scoring_revision,
            state_version, state);
  }
};

/// Without those that only the catalogue gives, which every run fits for itself.
inline std::vector<MetFormula> met_formulas(const Ledger& ledger, const FormulaPrior& prior) {
  std::vector<MetFormula> met;
  met.reserve(ledger.size());
  for (const LedgerEntry& entry : ledger.entries()) {
    if (prior.by_grammar() && entry.derived().derivation.empty()) continue;
    met.push_back({entry.formula, entry.derivations()});
  }
  return met;
}

/// Whether a loaded ledger refers only to what the problem has.
inline bool belongs_to(const Ledger& ledger, const Problem& problem) {
  return std::ranges::all_of(ledger.entries(), [&](const LedgerEntry& entry) {
    const auto valid_fit = [&](const FormulaFits::Other& other) {
      return problem.scorer().has(other.score.variant) &&
             other.constants.size() == entry.formula.constant_count();
    };
    const auto valid_origin = [&](const Origin& origin) {
      return origin.derivation.empty() || derives(problem.prior().rules(), origin.derivation);
    };
    return problem.vocabulary().covers(entry.formula) &&
           problem.scorer().has(entry.score.variant) &&
           std::ranges::all_of(entry.others, valid_fit) && !entry.origins.empty() &&
           std::ranges::all_of(entry.origins, valid_origin);
  });
}

}  // namespace sympost::detail
