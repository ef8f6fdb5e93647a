#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace sympost {

struct PosteriorOptions {
  int threads = 0;         ///< 0 for all cores; the result does not depend on it
  bool linearise = false;  ///< samples no constants, even where their posterior is not Gaussian
};

/// What a catalogue knows about a formula that is compared.
struct KnownModel {
  std::vector<std::string> names;
  std::vector<double> starts;  ///< by constant, to try beside drawn ones; NaN where there is none
};

struct ComparisonOptions {
  std::uint64_t seed = 1;  ///< for the starting values that were not given
  int threads = 0;
  /// Whether the formulas take the problem's prior. Otherwise they are equally probable beforehand.
  bool grammar_prior = false;
  std::vector<KnownModel> models;  ///< by formula, or empty
  bool linearise = false;
};

}  // namespace sympost
