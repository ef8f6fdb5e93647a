#include <support/catch.hpp>
#include <sympost/evolution/ponyge.hpp>

namespace ponyge_test {
using namespace sympost;

/// The operator in a holder; fails the test if it is of another type.
template <class T>
T held(const auto& holder) {
  const T* found = holder.call.template target<T>();
  REQUIRE(found != nullptr);
  return *found;
}

TEST_CASE("the settings of Schreurs' thesis are read") {
  const auto parameters = read_ponyge_parameters(
      "# Appendix C\r\nCACHE:\tTrue\r\nCODON_SIZE: 100000\nCROSSOVER: variable_onepoint\n"
      "CROSSOVER_PROBABILITY: 0.75\nDATASET_TRAIN: f2/Train.txt\nDATASET_TEST: []\nDEBUG: False\n"
      "ERROR_METRIC: mse\nGENERATIONS: 100 # a comment\nMAX_GENOME_LENGTH: 500\n\n"
      "GRAMMAR_FILE: \"a b#.bnf\"\nINITIALISATION: PI_grow\nINVALID_SELECTION: False\n"
      "MAX_INIT_TREE_DEPTH: 10\nMAX_TREE_DEPTH: 17\nMUTATION: int_flip_per_codon\n"
      "POPULATION_SIZE: 500\nFITNESS_FUNCTION: supervised_learning.regression\n"
      "REPLACEMENT: generational\nSELECTION: tournament\nTOURNAMENT_SIZE: 2\nVERBOSE: False\n"
      "OPTIMIZE_CONSTANTS: True\nEXPERIMENT_NAME: []\nRUNS: 20");
  const PopulationOptions& population = parameters.evolution.population;
  CHECK(parameters.evolution.generations == 100);
  CHECK(parameters.runs == 20);
  CHECK(parameters.grammar_file == "a b#.bnf");
  CHECK(parameters.dataset_train == "f2/Train.txt");
  CHECK(parameters.dataset_test.empty());
  CHECK(parameters.optimize_constants);
  CHECK(parameters.ignored == std::vector<std::string>{"DEBUG", "VERBOSE"});
  CHECK(population.limits.max_depth == 17);
  CHECK(population.limits.max_length == 500U);
  CHECK(population.replacement.offspring_count(population.size) == 495);
  CHECK(held<PIGrow>(population.initialiser).max_depth == 10);
  CHECK(held<VariableOnePoint>(population.crossover).within_used);
  CHECK(held<IntegerFlip>(population.mutation).events == 1);
}

TEST_CASE("a parameter file chooses other operators") {
  const auto parameters = read_ponyge_parameters(
      "INITIALISATION: operators.initialisation.rhh\nMIN_INIT_TREE_DEPTH: 4\nCROSSOVER: subtree\n"
      "MUTATION: 'operators.mutation.subtree'\nMUTATION_EVENTS: 2\nTOURNAMENT_SIZE: 7\n"
      "ELITE_SIZE: 0\nCACHE: False\nMAX_TREE_DEPTH: None\nRANDOM_SEED: 12\nMULTICORE: True\n"
      "CORES: 3\nERROR_METRIC: rmse\nDATASET_DELIMITER: \"\\t\"\nMULTIAGENT: False");
  const PopulationOptions& population = parameters.evolution.population;
  CHECK(held<RampedHalfAndHalf>(population.initialiser).min_depth == 5U);
  held<SubtreeCrossover>(population.crossover);
  CHECK(held<SubtreeMutation>(population.mutation).events == 2);
  CHECK(held<Tournament>(population.selection).size == 7);
  CHECK(population.replacement.offspring_count(500) == 500);
  CHECK(population.cache_size == 0);
  CHECK(population.limits.max_depth == TreeGrower::depth_limit);
  CHECK(parameters.evolution.seed == 12);
  CHECK(parameters.evolution.threads == 3);
  CHECK(parameters.error_metric == ErrorMetric::rmse);
  CHECK(parameters.dataset_delimiter == "\t");
}

TEST_CASE("an unsupported setting is refused by name") {
  for (const std::string line :
       {"SELECTION: nsga2_selection", "REPLACEMENT: steady_state", "CROSSOVER: fixed_twopoint",
        "MUTATE_DUPLICATES: True", "FITNESS_FUNCTION: string_match", "ERROR_METRIC: f1_score",
        "TARGET_SEED_FOLDER: seeds", "POPULATON_SIZE: 5", "POPULATION_SIZE: -5", "GENERATIONS: 2.5",
        "CROSSOVER_PROBABILITY: nan", "CACHE: yes", "ELITE_SIZE: 500"}) {
    CHECK_THAT(refusal([&] { return read_ponyge_parameters("RUNS: 1\n" + line, "p.txt"); }),
               mentions("p.txt, line 2: '" + line + "'"));
  }
  const auto message = [](const char* text) {
    return refusal([&] { return read_ponyge_parameters(text); });
  };
  CHECK_THAT(message("RUNS = 1"), mentions("expected KEY: value"));
  CHECK_THAT(message("RUNS: 1\nRUNS: 2"), mentions("line 2: RUNS is set twice"));
  CHECK_THAT(message("MUTATION_PROBABILITY: 0.1\nMUTATION_EVENTS: 3"), mentions("neither"));
}

}  // namespace ponyge_test
