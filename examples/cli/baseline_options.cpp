#include "baseline_options.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <filesystem>
#include <memory>
#include <sympost/core/file.hpp>
#include <sympost/evolution/ponyge.hpp>
#include <utility>

#include "values.hpp"

namespace cli {
namespace {

using Given = std::function<bool(const std::string&)>;

/// PonyGE2 keeps the folders parameters, grammars and datasets side by side, and saves a run's
/// parameters in results/RUN or results/EXPERIMENT/RUN beside them.
std::string ponyge_path(const Options& options, const char* setting, const std::string& name,
                        const char* folder) {
  const auto home = std::filesystem::path(options.parameters).parent_path();
  const auto beside = home / name;
  const auto in_folder = home / ".." / folder / name;
  std::error_code ignored;
  if (std::filesystem::exists(beside, ignored)) return beside.string();
  for (const char* up : {"..", "../..", "../../.."}) {
    const auto path = home / up / folder / name;
    if (std::filesystem::exists(path, ignored)) return path.string();
  }
  throw sympost::InputError({options.parameters},
                            fmt::format("{} is neither at '{}' nor at '{}'", setting,
                                        beside.string(), in_folder.string()));
}

void apply_ponyge_files(const sympost::PonyGEParameters& file, Options& o) {
  if (o.grammar.empty() && o.operators.empty() && !file.grammar_file.empty()) {
    o.grammar = ponyge_path(o, "GRAMMAR_FILE", file.grammar_file, "grammars");
  }
  // The file's test set and delimiter belong to its own training set.
  if (!o.data.empty() || file.dataset_train.empty()) return;
  o.data = ponyge_path(o, "DATASET_TRAIN", file.dataset_train, "datasets");
  if (o.test.empty() && !file.dataset_test.empty()) {
    o.test = ponyge_path(o, "DATASET_TEST", file.dataset_test, "datasets");
  }
  if (o.table.delimiter || file.dataset_delimiter.empty()) return;
  try {
    o.table.delimiter = read_character(file.dataset_delimiter);
    o.table.validate();
  } catch (const sympost::InputError& error) {
    throw sympost::InputError({o.parameters}, std::string("DATASET_DELIMITER: ") + error.what());
  }
}

void apply_ponyge_parameters(Options& o, const Given& given) {
  o.ponyge = std::make_shared<const sympost::PonyGEParameters>(
      sympost::read_ponyge_parameters(sympost::read_file(o.parameters), o.parameters));
  const sympost::EvolutionOptions& evolution = o.ponyge->evolution;
  apply_ponyge_files(*o.ponyge, o);
  if (!given("--seed")) o.seed = evolution.seed;
  if (!given("--threads") && evolution.threads > 1) o.threads = evolution.threads;
  if (!given("--islands")) o.islands = o.ponyge->runs;
  if (o.islands > most_islands) {
    throw sympost::InputError({o.parameters}, fmt::format("RUNS must be at most {}", most_islands));
  }
  if (o.seconds == 0 && o.evaluations == 0) {
    o.evaluations = o.islands * (evolution.generations + 1) * evolution.population.size;
  }
}

}  // namespace

void read_library(std::string_view text, Options& options) {
  constexpr std::string_view degree = "degree=";
  std::string term;
  for (const std::string& item : read_list(text)) {
    term += item;
    if (std::ranges::count(term, '(') > std::ranges::count(term, ')')) {
      term += ',';  // between a function's arguments
    } else if (term.starts_with(degree)) {
      options.library_degree =
          read_count(std::exchange(term, "").substr(degree.size()), 0, most_degree);
    } else {
      options.library.push_back(std::exchange(term, ""));
    }
  }
  require(term.empty(), "')' is missing");
}

void settle_baseline_options(Options& options, const Given& given) {
  if (given("--parameters") && !given("--engine")) options.engine = "ge";
  if (given("--library") && !given("--engine")) options.engine = "sindy";
  const std::string& engine = options.engine;
  const auto only_if = [&](const char* option, bool useful) {
    if (useful || !given(option)) return;
    throw sympost::InputError({option}, "--engine " + engine + " has no use for it");
  };
  only_if("--parameters", engine == "ge");
  only_if("--stats", engine == "ge");
  only_if("--library", engine == "sindy");
  only_if("--operators", engine != "sindy");
  only_if("--grammar", engine != "sindy" && engine != "genetic");
  only_if("--max-rules", engine != "sindy" && engine != "genetic");

  if ((engine == "ge" || engine == "genetic") && !given("--islands")) options.islands = 1;
  if (given("--parameters")) apply_ponyge_parameters(options, given);
  require(!options.data.empty(), "DATA is required");
}

}  // namespace cli
