#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <sympost/core/progress.hpp>
#include <sympost/evolution/population.hpp>
#include <sympost/grammar/grammar.hpp>
#include <type_traits>
#include <vector>

namespace sympost {

struct EvolutionOptions {
  PopulationOptions population;
  std::size_t generations = 50;  ///< after the initial one
  std::uint64_t seed = 1;
  int threads = 1;  ///< 0 for all cores; any but 1 needs a fitness that threads can share
  ProgressCallback progress;
};

template <Terminal T>
struct Evolved {
  Individual best;           ///< invalid if nothing could be scored
  std::vector<T> phenotype;  ///< what the best yields
  std::vector<GenerationStatistics> history;
};

/// Searches a grammar's language for the string of lowest fitness, by grammatical evolution.
/// `feasible` only sets the share that the history reports.
template <Terminal T, Fitness<std::vector<T>> F>
Evolved<T> evolve(
    const Grammar<T>& grammar, F&& fitness, const EvolutionOptions& options = {},
    const std::type_identity_t<std::function<bool(const std::vector<T>&)>>& feasible = {}) {
  Population population(grammar, options.population, Random(options.seed));
  Evolved<T> result;
  for (std::size_t generation = 0; generation <= options.generations; ++generation) {
    const Stopwatch stopwatch;
    population.step([&](const Derivation& d) { return fitness(grammar.yield(d)); },
                    options.threads);
    GenerationStatistics& row = result.history.emplace_back(population.statistics(
        [&](const Derivation& d) { return !feasible || feasible(grammar.yield(d)); }));
    row.seconds = stopwatch.seconds();
    const Progress progress{.stage = "evolving",
                            .fraction = static_cast<double>(generation + 1) /
                                        (static_cast<double>(options.generations) + 1),
                            .done = row.totals.evaluations,
                            .note = "best fitness " + detail::statistic_text(row.best_fitness)};
    if (options.progress && !options.progress(progress)) break;
  }
  result.best = population.best();
  if (result.best.valid()) result.phenotype = grammar.yield(result.best.derivation);
  return result;
}

}  // namespace sympost
