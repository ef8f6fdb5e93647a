#include <set>
#include <support/catch.hpp>
#include <support/derivations.hpp>
#include <sympost/core/storage.hpp>
#include <sympost/evolution/evolve.hpp>
#include <sympost/grammar/bnf.hpp>

namespace population_test {
using namespace sympost;

const Grammar<std::string>& words() {
  static const auto grammar = read_bnf("<w> ::= <l><w> | <l><w> | <l>\n<l> ::= e|g|l|m|n|o|r|s");
  return grammar;
}

double misspelling(const std::vector<std::string>& letters) {
  const std::string target = "lemongrosses";
  double wrong = 0;
  for (std::size_t i = 0; i < std::max(letters.size(), target.size()); ++i) {
    wrong += i < letters.size() && i < target.size() && letters[i][0] == target[i] ? 0 : 1;
  }
  return wrong;
}
double score(const Derivation& derivation) { return misspelling(words().yield(derivation)); }

const StorageFormat format{"population"};
std::string bytes_of(const Population& population) {
  Writer writer(format);
  writer(population);
  return std::move(writer).finish();
}

TEST_CASE("evolution finds one word among 7e10 with either family of operators") {
  // Tournaments of two press too weakly to finish this word in most runs of this length.
  EvolutionOptions options{.population = {.size = 300, .selection = Tournament{7}},
                           .generations = 150,
                           .seed = GENERATE(1U, 2U, 3U)};
  if (GENERATE(false, true)) {
    options.population.initialiser = RampedHalfAndHalf{};
    options.population.crossover = SubtreeCrossover{};
    options.population.mutation = SubtreeMutation{};
  }
  const auto result = evolve(words(), misspelling, options);
  CHECK(joined_yield(words(), result.best.derivation) == "lemongrosses");
  CHECK(misspelling(result.phenotype) == result.best.fitness);
  REQUIRE(result.history.size() == 151);
  for (std::size_t i = 1; i < result.history.size(); ++i) {
    REQUIRE(result.history[i].fitness.min <= result.history[i - 1].fitness.min);
  }
}

TEST_CASE("a run is the same on any threads, and when stored and resumed at every step") {
  const PopulationOptions options{.size = 40, .limits = {.max_wraps = 1}, .cache_size = 25};
  Population plain(words(), options, Random(7));
  Population threaded = plain;
  std::string stored = bytes_of(plain);
  for (int generation = 0; generation < 12; ++generation) {
    plain.step(score);
    threaded.step(score, 3);
    Population resumed(words(), options, Random(99));
    Reader(stored, format, "file")(resumed);
    CHECK_THROWS_AS(resumed.step([](const Derivation&) -> double { throw Error("stop"); }), Error);
    resumed.step(score);
    stored = bytes_of(resumed);
  }
  CHECK(bytes_of(threaded) == bytes_of(plain));
  CHECK(stored == bytes_of(plain));
  Population other(words(), {.size = 40});
  CHECK_THAT(refusal([&] { Reader(stored, format, "file")(other); }), mentions("another grammar"));
}

TEST_CASE("the cache saves calls and changes nothing else") {
  const auto run = [](std::size_t cache_size) {
    Population population(words(), {.size = 50, .cache_size = cache_size});
    std::multiset<std::string> calls;
    for (int generation = 0; generation < 20; ++generation) {
      population.step([&](const Derivation& derivation) {
        calls.insert(joined_yield(words(), derivation));
        return score(derivation);
      });
    }
    for (const Individual& x : population.individuals()) {
      if (x.valid()) REQUIRE(x.fitness == score(x.derivation));
    }
    const EvolutionTotals totals = population.statistics().totals;
    CHECK(totals.evaluations == calls.size());
    if (cache_size == 0) CHECK(totals.evaluations + totals.invalid == 50 + (19 * 49));
    return calls;
  };
  const auto uncached = run(0);
  const auto cached = run(10'000);
  CHECK(std::ranges::equal(cached, std::set(uncached.begin(), uncached.end())));
  CHECK(run(5).size() > cached.size());
  CHECK(run(5).size() < uncached.size());
}

TEST_CASE("offspring keep the limits, and hopeless populations do not hang") {
  Population strict(words(), {.size = 50,
                              .limits = {.max_length = 20},
                              .retry_invalid_crossovers = true,
                              .retry_invalid_mutations = true});
  Population barren(words(), {.size = 10,
                              .initialiser = RandomGenomes{1},
                              .retry_invalid_crossovers = true,
                              .retry_invalid_mutations = true});
  for (int generation = 0; generation < 20; ++generation) {
    strict.step(score);
    barren.step(score);
    REQUIRE(strict.statistics().genome_length.max <= 20);
  }
  CHECK(strict.statistics().totals.invalid == 0);
  CHECK_FALSE(barren.best().valid());
  CHECK(barren.statistics().feasible_share == 0);
  CHECK_THROWS_AS(Population(words(), {.size = 5, .replacement = Generational{5}}), InputError);
  CHECK_THROWS_AS(Population(words(), {.crossover_probability = 1.5}), InputError);
}

TEST_CASE("statistics have PonyGE2's columns") {
  // "le" twice, "g" with no fitness, and an invalid genome.
  const auto seeds = [](const GenomeSpace&, std::size_t, Random&) {
    return std::vector<Genome>{{0, 2, 2, 0}, {1, 2, 2, 0, 9, 9, 9}, {2, 1, 5}, {0, 0}};
  };
  Population population(words(), {.size = 4, .initialiser = seeds});
  population.step([](const Derivation& d) { return d.size() == 2 ? not_a_number : score(d); });
  std::vector rows(2, population.statistics([](const Derivation& d) { return d.size() == 4; }));
  rows[0].seconds = rows[1].seconds = 0.25;
  std::string text = to_stats_tsv(rows);
  std::ranges::replace(text, '\t', ' ');
  const std::string shared =
      "10 4 3.6666666666666665 5 3.3333333333333335 10 0 1 7 4 6 4 2 3 3 2 1 0 0.25 4 ";
  CHECK(text ==
        "ave_fitness ave_genome_length ave_tree_depth ave_tree_nodes ave_used_codons best_fitness "
        "gen invalids max_genome_length max_tree_depth max_tree_nodes max_used_codons "
        "min_genome_length min_tree_depth min_tree_nodes min_used_codons runtime_error "
        "time_adjust time_taken total_inds total_time unique_inds unused_search feasible_share\n" +
            shared + "0.25 2 50 0.5\n" + shared + "0.5 2 50 0.5\n");
}

TEST_CASE("a callback stops evolution") {
  int calls = 0;
  const auto result =
      evolve(words(), misspelling, {.progress = [&](const Progress&) { return ++calls < 3; }},
             [](const std::vector<std::string>& letters) { return letters.size() == 1; });
  CHECK(result.history.size() == 3);
  CHECK(result.history[0].feasible_share < 0.5);
}

}  // namespace population_test
