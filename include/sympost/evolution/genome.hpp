#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <sympost/core/hash.hpp>
#include <sympost/core/math.hpp>
#include <sympost/core/random.hpp>
#include <sympost/evolution/growth.hpp>
#include <sympost/evolution/mapping.hpp>
#include <sympost/grammar/derivation.hpp>
#include <utility>
#include <vector>

namespace sympost {

using Genome = std::vector<Codon>;

/// A genome and what it maps to. An invalid one has no derivation, and never a fitness.
struct Individual {
  Genome genome;
  Derivation derivation;
  std::size_t depth = 0;  ///< the root counts 1, and the terminals add a level
  std::size_t nodes = 0;  ///< one for each rule, and one more for each without non-terminals
  double fitness = not_a_number;  ///< lower is better, and NaN is worst

  [[nodiscard]] bool valid() const { return !derivation.empty(); }

  /// More than the genome holds if it wrapped.
  [[nodiscard]] std::size_t used_codons() const { return derivation.size(); }

  [[nodiscard]] bool fitter_than(const Individual& other) const {
    return fitness < other.fitness || (std::isnan(other.fitness) && !std::isnan(fitness));
  }
};

struct GenomeLimits {
  Codon codon_size = 100'000;  ///< codons are drawn below this
  std::size_t max_wraps = 0;   ///< how often a genome may be read again from its start
  std::size_t max_depth = 90;
  std::size_t max_rules = 10'000;
  std::optional<std::size_t> max_nodes;
  std::optional<std::size_t> max_length;  ///< of a genome, in codons
};

/// The genomes of a grammar, and the mapping of grammatical evolution (O'Neill and Ryan, 2001): the
/// leftmost non-terminal takes the alternative that the next codon chooses under a `Mapping`. As
/// in PonyGE2 (Fenton and others, 2017), a sole alternative uses a codon too. Disabled rules are
/// not counted as alternatives.
class GenomeSpace {
 public:
  explicit GenomeSpace(const RuleSet& rules, GenomeLimits limits = {},
                       const AnyMapping& mapping = ModuloMapping{})
      : limits_(validated(limits)), grower_(rules, limits.max_depth) {
    for (std::uint32_t symbol = 0; symbol < rules.nonterminal_count(); ++symbol) {
      add_wheel(symbol, mapping);
    }
    if (grower_.min_rules(RuleSet::start(), limits.max_depth) > rule_budget()) {
      throw InputError({rules.source()}, "nothing can be derived within a depth of " +
                                             std::to_string(limits.max_depth) + " and " +
                                             std::to_string(rule_budget()) + " rules");
    }
  }

  [[nodiscard]] const RuleSet& rules() const { return grower_.rules(); }
  [[nodiscard]] const GenomeLimits& limits() const { return limits_; }
  [[nodiscard]] const TreeGrower& grower() const { return grower_; }

  /// A number of rules with which a tree is sure to keep all the limits on size.
  [[nodiscard]] std::size_t rule_budget() const {
    return std::min({limits_.max_rules, limits_.max_length.value_or(RuleSet::never),
                     limits_.max_nodes.value_or(RuleSet::never) / 2});
  }

  [[nodiscard]] bool too_long(const Genome& genome) const {
    return genome.size() > limits_.max_length.value_or(genome.size());
  }

  /// The individual is invalid if the codons run out, or if its tree passes a limit.
  [[nodiscard]] Individual map(Genome genome) const {
    const std::size_t reads = std::min(limits_.max_wraps, limits_.max_rules) + 1;
    const std::size_t budget = std::min(genome.size() * reads, limits_.max_rules);
    Individual result;
    result.derivation.reserve(std::min(genome.size(), budget));
    std::vector<std::pair<std::uint32_t, std::size_t>> open;  // with their depths
    open.reserve(32);
    open.emplace_back(RuleSet::start(), 1);
    while (!open.empty() && result.used_codons() + open.size() <= budget &&
           open.back().second < limits_.max_depth) {
      const auto [symbol, depth] = open.back();
      open.pop_back();
      const Codon codon = genome[result.used_codons() % genome.size()];
      result.derivation.push_back(grower_.alternatives(symbol)[wheels_[symbol].choice(codon)]);
      const auto& children = rules().rule(result.derivation.back()).children;
      for (auto i = children.size(); i-- > 0;) open.emplace_back(children[i], depth + 1);
      result.depth = std::max(result.depth, depth + 1);
      result.nodes += children.empty() ? 2 : 1;
    }
    if (!open.empty() || result.nodes > limits_.max_nodes.value_or(result.nodes)) result = {};
    result.genome = std::move(genome);
    return result;
  }

  [[nodiscard]] Codon random_codon(Random& random) const {
    return static_cast<Codon>(random.below(limits_.codon_size));
  }

  /// Random codons among those that map to a derivation, or to a subtree of one.
  [[nodiscard]] Genome encode(std::span<const RuleId> derivation, Random& random) const {
    Genome genome;
    genome.reserve(derivation.size());
    for (const RuleId id : derivation) {
      detail::require(id < rules().rules().size() && rules().rule(id).enabled(),
                      "no codon stands for a disabled or unknown rule");
      const std::uint32_t symbol = rules().rule(id).left;
      const auto alternatives = grower_.alternatives(symbol);
      const auto choice = static_cast<std::size_t>(std::ranges::lower_bound(alternatives, id) -
                                                   alternatives.begin());
      genome.push_back(wheels_[symbol].random_codon(choice, random));
    }
    return genome;
  }

  /// A hash of all that the mapping depends on.
  [[nodiscard]] std::uint64_t fingerprint() const {
    std::uint64_t hash = 0;
    const auto add = [&](auto... values) { ((hash = detail::hash_combine(hash, values)), ...); };
    add(limits_.codon_size, limits_.max_wraps, limits_.max_depth, limits_.max_rules,
        limits_.max_nodes.value_or(0), limits_.max_length.value_or(0));
    for (const Rule& rule : rules().rules()) {
      add(rule.left, rule.enabled(), rule.right.size());
      for (const Symbol symbol : rule.right) add(symbol.terminal, symbol.index);
    }
    for (std::uint32_t symbol = 0; symbol < wheels_.size(); ++symbol) {
      for (std::size_t i = 0; i < grower_.alternatives(symbol).size(); ++i) {
        // Single slots are left out, so that populations stored by 0.1.0 agree.
        if (wheels_[symbol].slots(i) > 1) add(symbol, i, wheels_[symbol].slots(i));
      }
    }
    return hash;
  }

 private:
  static GenomeLimits validated(GenomeLimits limits) {
    detail::require(limits.max_rules <= 1'000'000, "max_rules must be at most 1000000");
    return limits;
  }

  void add_wheel(std::uint32_t symbol, const AnyMapping& mapping) {
    const auto alternatives = grower_.alternatives(symbol);
    if (alternatives.size() > limits_.codon_size) {
      throw InputError({rules().source()},
                       "codon_size is less than the number of alternatives of " +
                           detail::in_quotes(rules().name(symbol)));
    }
    std::vector<double> probabilities;
    for (const RuleId id : alternatives) probabilities.push_back(rules().rule(id).probability);
    const auto& wheel = wheels_.emplace_back(mapping, probabilities, limits_.codon_size);
    for (std::size_t i = 0; i < alternatives.size(); ++i) {
      grower_.set_weight(alternatives[i], wheel.slots(i));
    }
  }

  GenomeLimits limits_;
  TreeGrower grower_;
  std::vector<detail::CodonWheel> wheels_;  ///< by non-terminal
};

}  // namespace sympost
