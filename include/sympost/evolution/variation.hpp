#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <sympost/core/random.hpp>
#include <sympost/evolution/genome.hpp>
#include <utility>
#include <vector>

namespace sympost {

/// Makes two genomes from two parents, which may be invalid.
template <class T>
concept Crossover =
    requires(const T& cross, const GenomeSpace& space, const Individual& parent, Random& random) {
      { cross(space, parent, parent, random) } -> std::convertible_to<std::pair<Genome, Genome>>;
    };

/// Makes a genome from one individual, which may be invalid.
template <class T>
concept Mutation =
    requires(const T& mutate, const GenomeSpace& space, const Individual& parent, Random& random) {
      { mutate(space, parent, random) } -> std::convertible_to<Genome>;
    };

namespace detail {

/// How many leading codons the linear operators act on.
inline std::size_t active_codons(const Individual& individual, bool within_used) {
  const std::size_t all = individual.genome.size();
  return within_used && individual.valid() ? std::min(individual.used_codons(), all) : all;
}

inline Genome spliced_codons(std::span<const Codon> head, std::span<const Codon> middle,
                             std::span<const Codon> tail = {}) {
  Genome genome;
  genome.reserve(head.size() + middle.size() + tail.size());
  for (const auto part : {head, middle, tail})
    genome.insert(genome.end(), part.begin(), part.end());
  return genome;
}

/// A subtree's codons. With any wraps written out, codon i belongs to rule i of the derivation.
class CodonSubtree {
 public:
  CodonSubtree(const RuleSet& rules, const Individual& individual, std::size_t begin)
      : codons_(individual.genome),
        begin_(begin),
        end_(subtree_end(rules, individual.derivation, begin)) {
    while (codons_.size() < individual.used_codons()) {
      codons_.push_back(individual.genome[codons_.size() % individual.genome.size()]);
    }
  }

  [[nodiscard]] std::span<const Codon> codons() const {
    return std::span(codons_).subspan(begin_, end_ - begin_);
  }

  /// The whole genome, with other codons for the subtree.
  [[nodiscard]] Genome replaced_by(std::span<const Codon> other) const {
    return spliced_codons(std::span(codons_).first(begin_), other,
                          std::span(codons_).subspan(end_));
  }

 private:
  Genome codons_;
  std::size_t begin_;
  std::size_t end_;
};

}  // namespace detail

/// Cuts each parent at a point of its own, after at least one codon, and swaps the tails.
struct VariableOnePoint {
  bool within_used = true;  ///< never cut in the unused tail

  std::pair<Genome, Genome> operator()(const GenomeSpace& /*space*/, const Individual& first,
                                       const Individual& second, Random& random) const {
    const auto cut = [&](const Individual& parent) {
      const std::size_t active = detail::active_codons(parent, within_used);
      return std::min(1 + random.below(active), active);
    };
    const std::size_t i = cut(first);
    const std::size_t j = cut(second);
    const std::span a(first.genome);
    const std::span b(second.genome);
    return {detail::spliced_codons(a.first(i), b.subspan(j)),
            detail::spliced_codons(b.first(j), a.subspan(i))};
  }
};

/// Draws a non-terminal that both parents use, and swaps one of its subtrees in each. A swap that
/// breaks a limit is drawn again, a few times; invalid parents are returned as they are.
struct SubtreeCrossover {
  std::pair<Genome, Genome> operator()(const GenomeSpace& space, const Individual& first,
                                       const Individual& second, Random& random) const {
    const RuleSet& rules = space.rules();
    const Sites ours = sites(rules, first);
    const Sites theirs = sites(rules, second);
    std::vector<std::uint32_t> shared;
    for (const auto& [symbol, positions] : ours) {
      if (theirs.contains(symbol)) shared.push_back(symbol);
    }
    constexpr int max_attempts = 20;
    for (int attempt = 0; attempt < max_attempts && !shared.empty(); ++attempt) {
      const std::uint32_t symbol = random.pick(shared);
      const detail::CodonSubtree a(rules, first, random.pick(ours.at(symbol)));
      const detail::CodonSubtree b(rules, second, random.pick(theirs.at(symbol)));
      Individual one = space.map(a.replaced_by(b.codons()));
      Individual other = space.map(b.replaced_by(a.codons()));
      if (one.valid() && other.valid()) return {std::move(one.genome), std::move(other.genome)};
    }
    return {first.genome, second.genome};
  }

 private:
  using Sites = std::map<std::uint32_t, std::vector<std::size_t>>;

  static Sites sites(const RuleSet& rules, const Individual& parent) {
    Sites result;
    for (std::size_t i = 0; i < parent.derivation.size(); ++i) {
      result[rules.rule(parent.derivation[i]).left].push_back(i);
    }
    return result;
  }
};

/// Redraws each codon independently.
struct IntegerFlip {
  double events = 1;                  ///< the expected number of codons redrawn
  std::optional<double> probability;  ///< for each codon, instead of `events`
  bool within_used = true;            ///< leave the unused tail alone

  Genome operator()(const GenomeSpace& space, const Individual& parent, Random& random) const {
    detail::require(events >= 0, "the number of mutation events must not be negative");
    detail::require(!probability || (*probability >= 0 && *probability <= 1),
                    "the mutation probability must be between 0 and 1");
    Genome genome = parent.genome;
    const std::size_t active = detail::active_codons(parent, within_used);
    const double chance = probability.value_or(events / std::max(static_cast<double>(active), 1.0));
    for (std::size_t i = 0; i < active; ++i) {
      if (random.chance(chance)) genome[i] = space.random_codon(random);
    }
    return genome;
  }
};

/// Regrows a uniformly drawn subtree, to any depth and size that the limits leave. An invalid
/// individual has no tree, and is returned as it is.
struct SubtreeMutation {
  std::size_t events = 1;

  Genome operator()(const GenomeSpace& space, const Individual& parent, Random& random) const {
    Individual current = parent;
    for (std::size_t event = 0; event < events && current.valid(); ++event) {
      const std::size_t site = random.below(current.derivation.size());
      const detail::CodonSubtree subtree(space.rules(), current, site);
      const std::size_t kept = current.derivation.size() - subtree.codons().size();
      const Growth growth{
          .depth = space.limits().max_depth - ancestors(space.rules(), current.derivation, site),
          .max_rules = std::max(space.rule_budget(), current.derivation.size()) - kept};
      const std::uint32_t symbol = space.rules().rule(current.derivation[site]).left;
      const Derivation grown = space.grower().grow(symbol, growth, random);
      Individual changed = space.map(subtree.replaced_by(space.encode(grown, random)));
      if (changed.valid()) current = std::move(changed);
    }
    return std::move(current.genome);
  }

 private:
  static std::size_t ancestors(const RuleSet& rules, const Derivation& derivation,
                               std::size_t site) {
    std::vector<std::size_t> open{0};
    for (std::size_t i = 0; i < site; ++i) {
      const std::size_t above = open.back();
      open.pop_back();
      open.insert(open.end(), rules.rule(derivation[i]).children.size(), above + 1);
    }
    return open.back();
  }
};

}  // namespace sympost
