#pragma once

#include <cstddef>
#include <functional>
#include <span>
#include <sympost/evolution/genome.hpp>
#include <sympost/evolution/initialisation.hpp>
#include <sympost/evolution/selection.hpp>
#include <sympost/evolution/variation.hpp>
#include <utility>
#include <vector>

// Each holder takes any operator that meets its concept, so that a parameter file can choose among
// them at run time. Operators are not stored with a population, and so must keep no state.
namespace sympost {

struct AnyInitialiser {
  template <Initialiser T>
  AnyInitialiser(T initialiser) : call(std::move(initialiser)) {}
  std::function<std::vector<Genome>(const GenomeSpace&, std::size_t, Random&)> call;
};

struct AnySelection {
  template <Selection T>
  AnySelection(T selection) : call(std::move(selection)) {}
  std::function<std::vector<std::size_t>(std::span<const Individual>, std::size_t, Random&)> call;
};

struct AnyCrossover {
  template <Crossover T>
  AnyCrossover(T crossover) : call(std::move(crossover)) {}
  std::function<std::pair<Genome, Genome>(const GenomeSpace&, const Individual&, const Individual&,
                                          Random&)>
      call;
};

struct AnyMutation {
  template <Mutation T>
  AnyMutation(T mutation) : call(std::move(mutation)) {}
  std::function<Genome(const GenomeSpace&, const Individual&, Random&)> call;
};

struct AnyReplacement {
  template <Replacement T>
  AnyReplacement(T replacement)
      : offspring_count([replacement](std::size_t n) { return replacement.offspring_count(n); }),
        call(std::move(replacement)) {}
  std::function<std::size_t(std::size_t)> offspring_count;
  std::function<std::vector<Individual>(std::span<const Individual>, std::vector<Individual>)> call;
};

/// The defaults are PonyGE2's, except that the cache is on.
struct PopulationOptions {
  std::size_t size = 500;
  GenomeLimits limits;
  AnyInitialiser initialiser = PIGrow{};
  AnySelection selection = Tournament{};
  AnyCrossover crossover = VariableOnePoint{};
  AnyMutation mutation = IntegerFlip{};
  AnyReplacement replacement = Generational{};
  double crossover_probability = 0.75;
  bool retry_invalid_crossovers = false;
  bool retry_invalid_mutations = false;

  /// Phenotypes whose fitness is remembered. Use 0 if the fitness is noisy, changes over time, or
  /// depends on more of a derivation than its yield.
  std::size_t cache_size = 100'000;
  AnyMapping mapping = ModuloMapping{};
};

}  // namespace sympost
