#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <limits>
#include <set>
#include <span>
#include <sympost/core/random.hpp>
#include <sympost/grammar/sampler.hpp>
#include <utility>
#include <vector>

namespace sympost {

struct CorpusOptions {
  std::size_t size = 30'000;
  bool distinct = true;
  /// Which derivations may enter, for example to hold some out; all, if empty.
  std::function<bool(const Derivation&)> keep;
  /// Drawing ends early after so many draws in a row that added nothing.
  std::size_t patience = 10'000;
  std::uint64_t seed = 1;
};

/// Derivations drawn from a grammar, in random order. A grammar that has too few gives a smaller
/// corpus than was asked for.
inline std::vector<Derivation> draw_corpus(const PCFGSampler& sampler,
                                           const CorpusOptions& options = {}) {
  Random random(options.seed);
  std::vector<Derivation> corpus;
  std::set<Derivation> seen;
  for (std::size_t misses = 0; corpus.size() < options.size && misses < options.patience;) {
    Derivation derivation = sampler.sample(random);
    if ((options.keep && !options.keep(derivation)) ||
        (options.distinct && !seen.insert(derivation).second)) {
      ++misses;
    } else {
      misses = 0;
      corpus.push_back(std::move(derivation));
    }
  }
  random.shuffle(corpus);  // of distinct derivations, the probable ones were met first
  return corpus;
}

/// The numbers of the terminals that a derivation spells: its sequence for a `CharacterVAE`.
inline std::vector<std::uint16_t> spell(const RuleSet& rules, std::span<const RuleId> derivation) {
  detail::require(rules.terminal_count() <= std::numeric_limits<std::uint16_t>::max(),
                  "the grammar has too many terminals for a Character VAE");
  std::vector<std::uint16_t> result;
  for_each_terminal(rules, derivation,
                    [&](std::uint32_t i) { result.push_back(static_cast<std::uint16_t>(i)); });
  return result;
}

}  // namespace sympost
