#pragma once

#include <cstdint>

namespace sympost {

struct PosteriorOptions {
  int threads = 0;  ///< 0 for all cores; the result does not depend on it
  /// Under the default grammar, this multiplies the prior of a formula that has a pole between rows
  /// which give no sign of it. 1 leaves the grammar's prior as it is.
  double hidden_pole_factor = 1e-3;
};

struct ComparisonOptions {
  std::uint64_t seed = 1;  ///< for the starting values that were not given
  int threads = 0;
  /// Whether the formulas take the problem's prior. Otherwise they are equally probable beforehand.
  bool grammar_prior = false;
};

}  // namespace sympost
