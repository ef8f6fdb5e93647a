#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace sympost {

/// How much work a run did.
struct RunRecord {
  std::uint64_t seed = 1;
  std::uint64_t evaluations = 0;  ///< proposals, repeats included
  std::map<std::string, std::uint64_t> by_engine;
  std::uint64_t resumed_from = 0;  ///< the evaluations that the checkpoint held
  int ranks = 1;
  double seconds = 0;
  /// Below 1 for a run of under half a second, whose opening and reading then do that share of
  /// their usual work.
  double thoroughness = 1;
  bool prior_by_size = false;  ///< the run left the grammar
  bool equal_priors = false;   ///< for formulas that were given
  bool exhausted = false;      ///< nothing was left to propose
  bool interrupted = false;    ///< the progress callback stopped it
  /// False if the two groups shared one task out, so that comparing them says nothing.
  bool groups_independent = true;
  /// The checkpoint was scored under another release's model, so only its formulas were kept.
  bool rescored = false;
  std::string checkpoint_error;  ///< why the last checkpoint was not saved, if it was not
};

}  // namespace sympost
