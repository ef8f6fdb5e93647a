#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <sympost/core/compiled.hpp>
#include <sympost/core/progress.hpp>
#include <sympost/grammar/grammar.hpp>
#include <sympost/model/catalogue.hpp>
#include <sympost/model/dataset.hpp>
#include <sympost/model/hole.hpp>
#include <sympost/model/scoring.hpp>
#include <sympost/posterior/posterior.hpp>
#include <sympost/search/any_engine.hpp>
#include <sympost/search/cluster.hpp>
#include <vector>

// What `api.hpp` and `fit.hpp` share. It must stay quick to compile.
namespace sympost {

class Prior;
class Problem;
class Search;

struct FitOptions {
  double seconds = 0;  ///< for the whole fit; 10 if neither this nor `evaluations` is given
  std::uint64_t evaluations = 0;  ///< proposals; with it, one seed gives one answer
  std::uint64_t seed = 1;
  int threads = 0;  ///< 0 for all cores
  std::size_t islands = 8;

  std::optional<Grammar<std::string>>
      grammar;                         ///< by default, `default_grammar(operators, functions)`
  std::size_t max_rules = 0;           ///< 0 for the grammar's default
  std::vector<std::string> operators;  ///< limits the default grammar to these
  OperatorTable functions;             ///< add your own to it
  Scoring scoring;
  std::optional<AnyEngine> engine;  ///< by default, `auto_engine()`

  ProgressCallback progress;
  std::filesystem::path checkpoint;
  double checkpoint_seconds = 30;
  bool resume = false;
  Cluster cluster;

  std::optional<FormulaTemplate> formula_template;  ///< the grammar then fills its holes
  /// By default, `default_catalogue()` under the default grammar or a copy of it, and else none. An
  /// empty one turns it off.
  std::optional<Catalogue> catalogue;
  std::vector<std::string> guesses;  ///< formulas to start from
  bool count_copies = false;         ///< whether rows that look pasted twice count twice
  bool linearise = false;  ///< samples no constants, even where their posterior is not Gaussian
  /// By column, such as {"v", "km/h"}. They take the place of those in the headings.
  std::map<std::string, std::string> units;
  bool heading_units = true;  ///< whether a name such as "T (K)" gives a unit
};

/// The grammar's prior that the options describe, over a vocabulary.
SYMPOST_API Prior make_prior(Vocabulary vocabulary, const FitOptions& options);

/// With the catalogue, and `auto_noise` unless the options name a likelihood.
SYMPOST_API std::shared_ptr<const Problem> make_problem(Dataset data, const FitOptions& options);

/// The search that `fit` runs. It leaves a little of the time for reading the posterior.
SYMPOST_API Search make_search(std::shared_ptr<const Problem> problem, const FitOptions& options);

/// The formulas that could be behind the data, with their probabilities.
SYMPOST_API Posterior fit(Dataset data, const FitOptions& options = {});

}  // namespace sympost
