#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <map>
#include <optional>
#include <string>
#include <sympost/core/progress.hpp>
#include <sympost/formula/operators.hpp>
#include <sympost/grammar/grammar.hpp>
#include <sympost/model/constant_prior.hpp>
#include <sympost/model/scatter.hpp>
#include <sympost/search/cluster.hpp>
#include <vector>

namespace sympost {

struct DynamicsOptions {
  double seconds = 0;  ///< for the whole fit; 10 if neither this nor `evaluations` is given
  /// Systems to integrate and fit, rounded up to a whole round; with it, one seed gives one answer.
  std::uint64_t evaluations = 0;
  std::uint64_t seed = 1;
  int threads = 0;  ///< 0 for all cores
  std::size_t islands = 8;

  /// Each is `state = derivative`, or several of those joined by `;`. Entries that share a state
  /// are rivals. A call of an unknown name is a hole, which is one function wherever it stands, and
  /// any other unknown name is a constant. A state that the data lack is unobserved, and a state
  /// without an equation is searched.
  std::vector<std::string> equations;
  std::map<std::string, double> starts;            ///< first guesses at named constants
  std::map<std::string, ConstantPrior> constants;  ///< bounds and priors, by name
  /// States that begin every trajectory at a known value. The time's own name says when.
  std::map<std::string, double> initial;
  bool uses_time = false;  ///< whether searched equations may hold the time itself
  Scatter scatter = Scatter::automatic;

  /// An edited copy of the default grammar; by default, `rate_grammar(operators, functions)`.
  std::optional<Grammar<std::string>> grammar;
  std::vector<std::string> operators;  ///< limits the default to these
  OperatorTable functions;             ///< add your own to it

  ProgressCallback progress;
  std::filesystem::path checkpoint;
  double checkpoint_seconds = 30;
  bool resume = false;
  Cluster cluster;
};

}  // namespace sympost
