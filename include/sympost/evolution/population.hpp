#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <span>
#include <sympost/core/parallel.hpp>
#include <sympost/core/random.hpp>
#include <sympost/evolution/cache.hpp>
#include <sympost/evolution/genome.hpp>
#include <sympost/evolution/options.hpp>
#include <sympost/evolution/statistics.hpp>
#include <unordered_map>
#include <utility>
#include <vector>

namespace sympost {

/// Scores a candidate: lower is better, and NaN means that it could not be scored.
template <class T, class Candidate = Derivation>
concept Fitness = requires(T& fitness, const Candidate& candidate) {
  { fitness(candidate) } -> std::convertible_to<double>;
};

/// A generation's new individuals, between breeding and scoring.
class Brood {
 public:
  /// With the invalid ones, and those whose fitness is known.
  [[nodiscard]] std::size_t size() const { return individuals_.size(); }

  [[nodiscard]] std::size_t unscored_count() const { return unknown_.size(); }
  [[nodiscard]] const Derivation& unscored(std::size_t i) const {
    return individuals_[unknown_[i].first].derivation;
  }
  void set_fitness(std::size_t i, double fitness) {
    individuals_[unknown_[i].first].fitness = fitness;
  }

 private:
  friend class Population;

  std::vector<Individual> individuals_;
  std::vector<std::pair<std::size_t, std::uint64_t>> unknown_;  ///< places, with phenotypes' keys
  std::vector<std::pair<std::size_t, std::size_t>> repeats_;    ///< places, with those they repeat
  Random random_;                                               ///< as breeding left it
};

/// The state of a run of grammatical evolution, advanced one generation at a time. It owns a copy
/// of the rules and its random stream.
class Population {
 public:
  explicit Population(const RuleSet& rules, PopulationOptions options = {},
                      Random random = Random())
      : options_(std::move(options)),
        space_(rules, options_.limits, options_.mapping),
        random_(random),
        cache_(options_.cache_size) {
    detail::require(options_.size >= 2, "a population needs at least two individuals");
    detail::require(options_.crossover_probability >= 0 && options_.crossover_probability <= 1,
                    "crossover_probability must be between 0 and 1");
    detail::require(options_.replacement.offspring_count(options_.size) > 0,
                    "the replacement must ask for some offspring");
  }

  /// Makes and scores the next generation; the first call makes the initial one. The fitness sees
  /// only valid derivations whose yield is not in the cache. With one thread it is called in a
  /// fixed order and may keep state; with more (0 for all cores) it must be safe to share, and the
  /// result is the same. If it throws, the population is left as it was.
  template <Fitness F>
  void step(F&& fitness, int threads = 1) {
    Brood brood = conceive();
    const auto score = [&](std::size_t i) { brood.set_fitness(i, fitness(brood.unscored(i))); };
    if (threads == 1) {
      for (std::size_t i = 0; i < brood.unscored_count(); ++i) score(i);
    } else {
      parallel_for(brood.unscored_count(), threads, score);
    }
    admit(std::move(brood));
  }

  /// The first half of `step`, for a caller who scores in batches or with pauses. Until `admit`,
  /// every call gives the same brood.
  [[nodiscard]] Brood conceive() const {
    Brood brood;
    brood.random_ = random_;
    brood.individuals_ = individuals_.empty() ? initialise(brood.random_) : breed(brood.random_);
    look_up(brood);
    return brood;
  }

  /// The second half: makes the scored brood the next generation.
  void admit(Brood brood) {
    std::vector<Individual>& fresh = brood.individuals_;
    for (const auto& [i, first] : brood.repeats_) fresh[i].fitness = fresh[first].fitness;
    for (const auto& [i, key] : brood.unknown_) {
      cache_.insert(key, fresh[i].fitness);
      totals_.failures += std::isnan(fresh[i].fitness) ? 1 : 0;
    }
    for (const Individual& individual : fresh) {
      totals_.invalid += individual.valid() ? 0 : 1;
      if (individual.fitter_than(best_)) best_ = individual;
    }
    if (!individuals_.empty()) fresh = options_.replacement.call(individuals_, std::move(fresh));
    detail::require(fresh.size() == options_.size,
                    "the replacement must keep the population's size");
    individuals_ = std::move(fresh);
    totals_.evaluations += brood.unknown_.size();
    totals_.individuals += options_.size;
    random_ = brood.random_;
  }

  [[nodiscard]] const GenomeSpace& space() const { return space_; }
  [[nodiscard]] std::span<const Individual> individuals() const { return individuals_; }

  /// The number of steps taken.
  [[nodiscard]] std::uint64_t generations() const { return totals_.individuals / options_.size; }

  /// The fittest individual of the whole run. It is invalid until one has had a fitness.
  [[nodiscard]] const Individual& best() const { return best_; }

  /// Describes the latest generation. Without a predicate, every valid individual is feasible.
  [[nodiscard]] GenerationStatistics statistics(
      const std::function<bool(const Derivation&)>& feasible = {}) const {
    detail::require(!individuals_.empty(), "a population has no statistics before its first step");
    const auto over_all = [&](auto value) { return detail::mean_and_range(individuals_, value); };
    const auto over_valid = [&](auto count) {
      return over_all([&](const Individual& x) {
        return x.valid() ? static_cast<double>(std::invoke(count, x)) : not_a_number;
      });
    };
    const auto counted = [&](const Individual& x) {
      return x.valid() && (!feasible || feasible(x.derivation)) ? 1.0 : 0.0;
    };
    return {.generation = generations() - 1,
            .totals = totals_,
            .genome_length =
                over_all([](const Individual& x) { return static_cast<double>(x.genome.size()); }),
            .used_codons = over_valid(&Individual::used_codons),
            .depth = over_valid(&Individual::depth),
            .nodes = over_valid(&Individual::nodes),
            .fitness = over_valid(&Individual::fitness),
            .best_fitness = best_.fitness,
            .feasible_share = over_all(counted).mean};
  }

  /// Load into a population that was constructed with the same rules and options. Other rules,
  /// limits, mappings or sizes are refused; other operators cannot be detected.
  template <class Archive>
  void serialize(Archive& archive) {
    const std::uint64_t expected = detail::hash_combine(space_.fingerprint(), options_.size);
    std::uint64_t fingerprint = expected;
    archive(fingerprint);
    if constexpr (Archive::loading) {
      if (fingerprint != expected) {
        archive.fail("holds a population of another grammar, size, limits or mapping");
      }
    }
    archive(random_, totals_, cache_);
    individuals_.resize(generations() == 0 ? 0 : options_.size);
    const auto transfer = [&](Individual& individual) {
      double fitness = individual.fitness;
      archive(individual.genome, fitness);
      if constexpr (Archive::loading) {
        individual = space_.map(std::move(individual.genome));
        if (individual.valid()) individual.fitness = fitness;
      }
    };
    transfer(best_);
    for (Individual& individual : individuals_) transfer(individual);
  }

 private:
  /// Variation that keeps breaking a limit gives up after this many tries, and copies the parents.
  static constexpr int max_attempts = 100;

  [[nodiscard]] std::vector<Individual> initialise(Random& random) const {
    std::vector<Individual> result;
    for (Genome& genome : options_.initialiser.call(space_, options_.size, random)) {
      result.push_back(space_.map(std::move(genome)));
    }
    detail::require(result.size() == options_.size,
                    "the initialiser gave a wrong number of genomes");
    return result;
  }

  /// Selection fills a pool, and each mating draws two of its places.
  [[nodiscard]] std::vector<Individual> breed(Random& random) const {
    const std::size_t count = options_.replacement.offspring_count(options_.size);
    const auto pool =
        options_.selection.call(individuals_, std::max<std::size_t>(count, 2), random);
    detail::require(pool.size() >= 2 && std::ranges::max(pool) < individuals_.size(),
                    "the selection must give two or more indices into the population");
    std::vector<Individual> offspring;
    offspring.reserve(options_.size);
    while (offspring.size() < count) {
      auto [first, second] = mate(pool, random);
      offspring.push_back(mutate(std::move(first), random));
      if (offspring.size() < count) offspring.push_back(mutate(std::move(second), random));
    }
    return offspring;
  }

  [[nodiscard]] bool acceptable(const Individual& child, bool must_be_valid) const {
    return !child.genome.empty() && !space_.too_long(child.genome) &&
           (child.valid() || !must_be_valid);
  }

  std::pair<Individual, Individual> mate(std::span<const std::size_t> pool, Random& random) const {
    for (int attempt = 0;; ++attempt) {
      const std::size_t place = random.below(pool.size());
      const Individual& a = individuals_[pool[place]];
      const Individual& b =
          individuals_[pool[(place + 1 + random.below(pool.size() - 1)) % pool.size()]];
      if (attempt == max_attempts || !random.chance(options_.crossover_probability)) return {a, b};
      auto [one, other] = options_.crossover.call(space_, a, b, random);
      std::pair children(space_.map(std::move(one)), space_.map(std::move(other)));
      const bool strict = options_.retry_invalid_crossovers;
      if (acceptable(children.first, strict) && acceptable(children.second, strict))
        return children;
    }
  }

  Individual mutate(Individual parent, Random& random) const {
    for (int attempt = 0; attempt < max_attempts; ++attempt) {
      Genome genome = options_.mutation.call(space_, parent, random);
      Individual child = genome == parent.genome ? parent : space_.map(std::move(genome));
      if (acceptable(child, options_.retry_invalid_mutations)) return child;
    }
    return parent;
  }

  /// Fills in the fitness that the cache knows.
  void look_up(Brood& brood) const {
    std::vector<Individual>& fresh = brood.individuals_;
    std::unordered_map<std::uint64_t, std::size_t> firsts;
    for (std::size_t i = 0; i < fresh.size(); ++i) {
      if (!fresh[i].valid()) continue;
      const std::uint64_t key = detail::phenotype_key(space_.rules(), fresh[i].derivation);
      if (const auto known = cache_.find(key)) {
        fresh[i].fitness = *known;
      } else if (options_.cache_size == 0 || firsts.emplace(key, i).second) {
        brood.unknown_.emplace_back(i, key);
      } else {
        brood.repeats_.emplace_back(i, firsts[key]);
      }
    }
  }

  PopulationOptions options_;
  GenomeSpace space_;
  Random random_;
  detail::FitnessCache cache_;
  std::vector<Individual> individuals_;
  Individual best_;
  EvolutionTotals totals_;
};

}  // namespace sympost
