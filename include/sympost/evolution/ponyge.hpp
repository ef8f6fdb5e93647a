#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <sympost/evolution/error_metric.hpp>
#include <sympost/evolution/evolve.hpp>
#include <sympost/evolution/settings.hpp>
#include <vector>

namespace sympost {

/// What a PonyGE2 parameter file for regression says. Paths are as written, and empty if unset.
struct PonyGEParameters {
  EvolutionOptions evolution;
  std::size_t runs = 1;
  std::string grammar_file;
  std::string dataset_train;
  std::string dataset_test;
  std::string dataset_delimiter;
  ErrorMetric error_metric = ErrorMetric::mse;
  bool optimize_constants = false;
  std::vector<std::string> ignored;  ///< the settings in the file that cannot affect the search
};

namespace detail {

inline constexpr std::uint64_t largest_ponyge_count = 1'000'000;

inline GenomeLimits read_ponyge_limits(SettingsFile& file) {
  GenomeLimits limits;
  limits.codon_size = static_cast<Codon>(
      file.count("CODON_SIZE", 1, std::numeric_limits<Codon>::max()).value_or(limits.codon_size));
  limits.max_wraps = file.count("MAX_WRAPS", 0, largest_ponyge_count).value_or(limits.max_wraps);
  limits.max_depth =
      file.count("MAX_TREE_DEPTH", 2, TreeGrower::depth_limit)
          .value_or(file.is_none("MAX_TREE_DEPTH") ? TreeGrower::depth_limit : limits.max_depth);
  limits.max_nodes = file.count("MAX_TREE_NODES", 2, largest_ponyge_count);
  limits.max_length = file.count("MAX_GENOME_LENGTH", 1, largest_ponyge_count);
  return limits;
}

inline AnyInitialiser read_ponyge_initialiser(SettingsFile& file) {
  const std::size_t length =
      file.count("INIT_GENOME_LENGTH", 1, largest_ponyge_count).value_or(RandomGenomes{}.length);
  const std::size_t last =
      file.count("MAX_INIT_TREE_DEPTH", 2, TreeGrower::depth_limit).value_or(PIGrow{}.max_depth);
  std::optional<std::size_t> first = file.count("MIN_INIT_TREE_DEPTH", 1, last - 1);
  if (first) ++*first;  // PonyGE2's ramp starts one above its minimum
  const auto name = file.choice("INITIALISATION", {"PI_grow", "rhh", "uniform_genome"});
  if (name == "uniform_genome") return RandomGenomes{length};
  if (name == "rhh") return RampedHalfAndHalf{first, last};
  return PIGrow{first, last};
}

inline void read_ponyge_variation(SettingsFile& file, PopulationOptions& options) {
  const bool within_used = file.flag("WITHIN_USED").value_or(true);
  options.crossover = VariableOnePoint{within_used};
  if (file.choice("CROSSOVER", {"variable_onepoint", "subtree"}) == "subtree") {
    options.crossover = SubtreeCrossover{};
  }
  options.crossover_probability =
      file.probability("CROSSOVER_PROBABILITY").value_or(options.crossover_probability);
  options.retry_invalid_crossovers = file.flag("NO_CROSSOVER_INVALIDS").value_or(false);
  options.retry_invalid_mutations = file.flag("NO_MUTATION_INVALIDS").value_or(false);

  const std::size_t events = file.count("MUTATION_EVENTS", 0, largest_ponyge_count).value_or(1);
  const auto probability = file.probability("MUTATION_PROBABILITY");
  const bool subtree = file.choice("MUTATION", {"int_flip_per_codon", "subtree"}) == "subtree";
  if (probability && (subtree || events != 1)) {
    file.refuse("MUTATION_PROBABILITY", "goes with neither MUTATION_EVENTS nor subtree mutation");
  }
  options.mutation = IntegerFlip{static_cast<double>(events), probability, within_used};
  if (subtree) options.mutation = SubtreeMutation{events};
}

inline PopulationOptions read_ponyge_population(SettingsFile& file) {
  PopulationOptions options;
  options.size = file.count("POPULATION_SIZE", 2, largest_ponyge_count).value_or(options.size);
  options.limits = read_ponyge_limits(file);
  options.initialiser = read_ponyge_initialiser(file);
  file.choice("SELECTION", {"tournament"});
  options.selection = Tournament{file.count("TOURNAMENT_SIZE", 1, options.size).value_or(2),
                                 file.flag("INVALID_SELECTION").value_or(false)};
  read_ponyge_variation(file, options);
  file.choice("REPLACEMENT", {"generational"});
  options.replacement = Generational{file.count("ELITE_SIZE", 0, options.size - 1)};
  if (!file.flag("CACHE").value_or(true)) options.cache_size = 0;
  return options;
}

inline void refuse_other_ponyge_searches(SettingsFile& file) {
  file.choice("FITNESS_FUNCTION", {"regression"});
  file.choice("SEARCH_LOOP", {"search_loop"});
  file.choice("STEP", {"step"});
  for (const char* key : {"LOOKUP_BAD_FITNESS", "MUTATE_DUPLICATES", "MULTIAGENT", "SAVE_STATE"}) {
    file.choice(key, {"False"});
  }
  for (const char* key : {"FITNESS_FILE", "LOAD_STATE", "REVERSE_MAPPING_TARGET",
                          "SEED_INDIVIDUALS", "TARGET_SEED_FOLDER"}) {
    if (file.text(key)) file.refuse(key, "is not supported");
  }
}

/// These steer PonyGE2's own output, or only searches that are refused, or PonyGE2 works them out
/// and saves them with a run.
inline std::vector<std::string> ignored_ponyge_settings(SettingsFile& file) {
  std::vector<std::string> found;
  for (const char* key :
       {"AGENT_SIZE", "DEBUG", "EXPERIMENT_NAME", "HILL_CLIMBING_HISTORY",
        "INTERACTION_PROBABILITY", "LOOKUP_FITNESS", "MACHINE", "PERMUTATION_RAMPS", "SAVE_ALL",
        "SAVE_PLOTS", "SAVE_STATE_STEP", "SCHC_COUNT_METHOD", "SELECTION_PROPORTION", "SILENT",
        "TARGET", "VERBOSE"}) {
    if (file.text(key)) found.emplace_back(key);
  }
  for (const char* key : {"FILE_PATH", "GENERATION_SIZE", "PARAMETERS", "TIME_STAMP"}) {
    if (file.text(key)) found.emplace_back(key);
  }
  return found;
}

}  // namespace detail

/// Reads a PonyGE2 parameter file; `source` names it in messages. A setting or an operator that is
/// unknown or not supported is refused, with its name and line.
inline PonyGEParameters read_ponyge_parameters(std::string_view text,
                                               const std::string& source = "parameters") {
  detail::SettingsFile file(text, source);
  detail::refuse_other_ponyge_searches(file);
  PonyGEParameters result;
  EvolutionOptions& evolution = result.evolution;
  evolution.population = detail::read_ponyge_population(file);
  evolution.generations =
      file.count("GENERATIONS", 0, detail::largest_ponyge_count).value_or(evolution.generations);
  const auto seed = file.count("RANDOM_SEED", 0, std::numeric_limits<std::uint64_t>::max());
  evolution.seed = seed.value_or(evolution.seed);
  const auto cores = static_cast<int>(file.count("CORES", 1, 1024).value_or(0));
  evolution.threads = file.flag("MULTICORE").value_or(false) ? cores : 1;
  result.runs = file.count("RUNS", 1, detail::largest_ponyge_count).value_or(1);
  result.grammar_file = file.text("GRAMMAR_FILE").value_or("");
  result.dataset_train = file.text("DATASET_TRAIN").value_or("");
  result.dataset_test = file.text("DATASET_TEST").value_or("");
  result.dataset_delimiter = file.text("DATASET_DELIMITER").value_or("");
  if (result.dataset_delimiter == "\\t") result.dataset_delimiter = "\t";
  const auto metric = file.choice("ERROR_METRIC", {"mse", "rmse", "mae"});
  if (metric != "mse") result.error_metric = metric == "mae" ? ErrorMetric::mae : ErrorMetric::rmse;
  result.optimize_constants = file.flag("OPTIMIZE_CONSTANTS").value_or(false);
  result.ignored = detail::ignored_ponyge_settings(file);
  file.refuse_the_rest();
  return result;
}

}  // namespace sympost
