#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <numeric>
#include <optional>
#include <span>
#include <sympost/core/random.hpp>
#include <sympost/evolution/genome.hpp>
#include <utility>
#include <vector>

namespace sympost {

/// Chooses the given number of parents, as indices into the population. It may repeat them.
template <class T>
concept Selection = requires(const T& select, std::span<const Individual> population,
                             std::size_t count, Random& random) {
  { select(population, count, random) } -> std::convertible_to<std::vector<std::size_t>>;
};

/// Says how many offspring a population of some size breeds, and forms the next one, of that size.
template <class T>
concept Replacement =
    requires(const T& replace, std::size_t size, std::span<const Individual> population,
             std::vector<Individual> offspring) {
      { replace.offspring_count(size) } -> std::convertible_to<std::size_t>;
      { replace(population, std::move(offspring)) } -> std::convertible_to<std::vector<Individual>>;
    };

/// Each parent is the fittest of a few distinct individuals.
struct Tournament {
  std::size_t size = 2;
  bool admit_invalid = false;  ///< they are admitted anyway when no individual is valid

  std::vector<std::size_t> operator()(std::span<const Individual> population, std::size_t count,
                                      Random& random) const {
    detail::require(size > 0 && !population.empty(), "a tournament needs at least one entrant");
    const bool admit_all = admit_invalid || std::ranges::none_of(population, &Individual::valid);
    std::vector<std::size_t> entrants;
    for (std::size_t i = 0; i < population.size(); ++i) {
      if (admit_all || population[i].valid()) entrants.push_back(i);
    }
    std::vector<std::size_t> winners(count);
    for (std::size_t& winner : winners) {
      for (std::size_t i = 0; i < std::min(size, entrants.size()); ++i) {
        std::swap(entrants[i], entrants[i + random.below(entrants.size() - i)]);
        if (i == 0 || population[entrants[i]].fitter_than(population[winner])) winner = entrants[i];
      }
    }
    return winners;
  }
};

/// The offspring replace everyone but the fittest few.
struct Generational {
  std::optional<std::size_t> elites;  ///< by default 1% of the population, and at least one

  [[nodiscard]] std::size_t offspring_count(std::size_t size) const {
    const std::size_t kept = elites.value_or(std::max<std::size_t>((size + 50) / 100, 1));
    detail::require(kept < size, "the elite must be smaller than the population");
    return size - kept;
  }

  std::vector<Individual> operator()(std::span<const Individual> population,
                                     std::vector<Individual> offspring) const {
    std::vector<std::size_t> order(population.size());
    std::iota(order.begin(), order.end(), std::size_t{0});
    std::ranges::sort(order, [&](std::size_t a, std::size_t b) {
      return a < b ? !population[b].fitter_than(population[a])
                   : population[a].fitter_than(population[b]);
    });
    for (std::size_t i = 0; offspring.size() < population.size(); ++i) {
      offspring.push_back(population[order[i]]);
    }
    return offspring;
  }
};

}  // namespace sympost
