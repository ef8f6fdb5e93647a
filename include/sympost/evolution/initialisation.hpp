#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <sympost/core/random.hpp>
#include <sympost/evolution/genome.hpp>
#include <utility>
#include <vector>

namespace sympost {

/// Makes the given number of genomes for the first generation.
template <class T>
concept Initialiser =
    requires(const T& initialise, const GenomeSpace& space, std::size_t count, Random& random) {
      { initialise(space, count, random) } -> std::convertible_to<std::vector<Genome>>;
    };

/// Uniform codons. Many of these genomes are invalid, and many others map to tiny trees.
struct RandomGenomes {
  std::size_t length = 200;

  std::vector<Genome> operator()(const GenomeSpace& space, std::size_t count,
                                 Random& random) const {
    detail::require(length > 0, "the length of random genomes must be positive");
    const std::size_t codons = std::min(length, space.limits().max_length.value_or(length));
    std::vector<Genome> genomes(count, Genome(codons));
    for (Genome& genome : genomes) {
      for (Codon& codon : genome) codon = space.random_codon(random);
    }
    return genomes;
  }
};

namespace detail {

/// Equal shares of trees for each depth and method. Each genome holds its tree's codons in
/// pre-order, so that it maps back to the tree, and then a random tail of half their number.
inline std::vector<Genome> ramped_genomes(const GenomeSpace& space, std::size_t count,
                                          std::optional<std::size_t> min_depth,
                                          std::size_t max_depth,
                                          std::span<const GrowthMethod> methods, Random& random) {
  require(min_depth.value_or(0) <= max_depth, "the least initial depth exceeds the greatest");
  std::size_t shallowest = 2;
  while (space.grower().min_rules(RuleSet::start(), shallowest) > space.rule_budget()) ++shallowest;
  if (shallowest > max_depth) {
    throw InputError({space.rules().source()},
                     "the shallowest tree has a depth of " + std::to_string(shallowest) +
                         ", but the greatest initial depth is " + std::to_string(max_depth));
  }
  const std::size_t last = std::min(max_depth, space.limits().max_depth);
  const std::size_t first = std::clamp(min_depth.value_or(shallowest + 1), shallowest, last);
  std::vector<Genome> genomes;
  genomes.reserve(count);
  for (std::size_t i = 0; i < count; ++i) {
    const Growth growth{.method = methods[i % methods.size()],
                        .depth = first + (i / methods.size() % (last - first + 1)),
                        .max_rules = space.rule_budget()};
    Genome genome = space.encode(space.grower().grow(RuleSet::start(), growth, random), random);
    const std::size_t wanted = genome.size() + (genome.size() / 2);
    const std::size_t length = std::min(wanted, space.limits().max_length.value_or(wanted));
    while (genome.size() < length) genome.push_back(space.random_codon(random));
    genomes.push_back(std::move(genome));
  }
  return genomes;
}

}  // namespace detail

/// Ramped half-and-half (Koza, 1992): for each depth, as many full trees as freely grown ones.
struct RampedHalfAndHalf {
  std::optional<std::size_t> min_depth;  ///< by default one more than the shallowest tree's
  std::size_t max_depth = 10;

  std::vector<Genome> operator()(const GenomeSpace& space, std::size_t count,
                                 Random& random) const {
    const std::array methods{GrowthMethod::grow, GrowthMethod::full};
    return detail::ramped_genomes(space, count, min_depth, max_depth, methods, random);
  }
};

/// Position-independent grow: an equal share for each depth, which one branch at least reaches if
/// the grammar and the limits on size let it.
struct PIGrow {
  std::optional<std::size_t> min_depth;  ///< by default one more than the shallowest tree's
  std::size_t max_depth = 10;

  std::vector<Genome> operator()(const GenomeSpace& space, std::size_t count,
                                 Random& random) const {
    const std::array methods{GrowthMethod::pi_grow};
    return detail::ramped_genomes(space, count, min_depth, max_depth, methods, random);
  }
};

}  // namespace sympost
