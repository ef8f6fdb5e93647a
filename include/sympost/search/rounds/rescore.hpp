#pragma once

#include <algorithm>
#include <array>
#include <map>
#include <optional>
#include <string>
#include <sympost/core/parallel.hpp>
#include <sympost/model/prior/formula_prior.hpp>
#include <sympost/search/rounds/checkpoint.hpp>
#include <utility>
#include <vector>

// From the formulas of a checkpoint to ledgers under today's model.
namespace sympost::detail {

/// Carries derivations from an earlier grammar to a prior, by what their rules say.
class RuleTranslation {
 public:
  RuleTranslation(const Grammar<std::string>& earlier, const Prior& prior) : prior_(&prior) {
    std::multimap<Words, RuleId> present;
    for (RuleId id = 0; id < prior.first_column_rule(); ++id) {
      present.emplace(words(prior.grammar(), id), id);
    }
    for (std::size_t id = 0; id < earlier.rules().size(); ++id) {
      const Words rule = words(earlier, static_cast<RuleId>(id));
      const auto found = present.lower_bound(rule);  // a repeated rule takes the next of its twins
      const bool kept = found != present.end() && found->first == rule;
      numbers_.push_back(kept ? std::optional(found->second) : std::nullopt);
      if (kept) present.erase(found);
    }
    for (std::size_t j = 0; j < prior.vocabulary().columns().size(); ++j) {
      numbers_.emplace_back(prior.first_column_rule() + j);
    }
  }

  std::optional<Derivation> operator()(Derivation derivation) const {
    for (RuleId& id : derivation) {
      if (id >= numbers_.size() || !numbers_[id]) return std::nullopt;
      id = *numbers_[id];
    }
    if (!derives(prior_->rules(), derivation)) return std::nullopt;
    return derivation;
  }

 private:
  using Words = std::vector<std::pair<bool, std::string>>;

  static Words words(const Grammar<std::string>& grammar, RuleId id) {
    Words result{{false, grammar.name(grammar.rule(id).left)}};
    for (const Symbol s : grammar.rule(id).right) {
      result.emplace_back(s.terminal,
                          s.terminal ? grammar.terminals()[s.index] : grammar.name(s.index));
    }
    return result;
  }

  const Prior* prior_;
  std::vector<std::optional<RuleId>> numbers_;  ///< by earlier rule
};

/// Derives each formula again, and fits it from its constants. One to which the present model
/// gives no prior or no evidence is left out.
inline std::array<Ledger, 2> rescore(const Checkpoint& stored, const Problem& problem,
                                     const FormulaPrior& prior, int threads) {
  const RuleTranslation translate(stored.grammar, problem.prior());
  const Scorer& scorer = problem.scorer();
  std::vector<ScorerWorkspace> spaces(thread_count(threads));
  std::array<Ledger, 2> groups;
  for (std::size_t group = 0; group < groups.size(); ++group) {
    std::vector<LedgerEntry> entries(stored.met[group].size());
    parallel_for(entries.size(), threads, [&](std::size_t i) {
      const Formula& formula = stored.met[group][i].formula;
      std::vector<Origin>& origins = entries[i].origins;
      const auto add = [&](const std::optional<Derivation>& derivation) {
        const double log_prior = derivation ? prior(formula, *derivation) : -infinity;
        if (log_prior > -infinity) origins.push_back({log_prior, *derivation});
      };
      for (const Derivation& derivation : stored.met[group][i].derivations)
        add(translate(derivation));
      if (origins.empty()) add(prior.by_grammar() ? problem.prior().derive(formula) : Derivation());
      if (origins.empty()) return;
      entries[i].formula = formula;
      Random random(0, i);
      // The leaders get their other variants as the search goes on.
      ScorerWorkspace& space = spaces[thread_number()];
      scorer.add_variants(entries[i], std::span(scorer.variants()).first(1), {}, random, space);
      if (!entries[i].score.finite())
        scorer.add_variants(entries[i], scorer.variants(), {}, random, space);
    });
    for (const LedgerEntry& entry : entries) {
      if (!entry.score.finite()) continue;
      for (const Origin& origin : entry.origins) {
        groups[group].record({entry, {origin}, origin.log_prior});
      }
    }
  }
  return groups;
}

}  // namespace sympost::detail
