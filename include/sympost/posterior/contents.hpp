#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <sympost/mcmc/draws.hpp>
#include <sympost/posterior/fitted_formula.hpp>
#include <sympost/posterior/noise_model.hpp>
#include <sympost/posterior/run_record.hpp>
#include <utility>
#include <vector>

namespace sympost {

/// A row that may be stray.
struct Outlier {
  std::size_t line = 0;  ///< in the file, or else its number; both count from 1
  double probability = 0;
};

/// How far a posterior can be trusted.
struct Diagnostics {
  RunRecord run;
  std::size_t rows = 0;          ///< of the data
  std::size_t formulas_met = 0;  ///< in the ledger, before spellings were merged
  /// The share of one group's posterior that the other never found, averaged over both. Absent,
  /// like `disagreement`, unless two groups searched independently.
  std::optional<double> missing_mass;
  std::optional<double> disagreement;  ///< the total variation between the groups' posteriors
  std::vector<std::string> notes;      ///< what was assumed
  std::vector<std::string> warnings;   ///< what needs the user's attention, in plain words
  /// The probability that is left to formulas which the search never met.
  double unmet = 0;
};

/// The RMSE of plain least squares, on a table of several columns.
struct Baselines {
  double linear = not_a_number;
  double log_linear = not_a_number;  ///< of log y on the logarithms of the positive inputs
};

/// All that a `Posterior` holds.
struct PosteriorContents {
  std::shared_ptr<const Vocabulary> vocabulary;
  std::string target;
  std::vector<FittedFormula> formulas;
  std::vector<FittedFormula> front;
  std::vector<double> input_probabilities;
  std::vector<NoiseModel> noise_models;
  Diagnostics diagnostics;
  std::vector<Outlier> outliers;
  std::vector<std::pair<double, double>> input_ranges;  ///< or empty
  Draws draws;
  std::shared_ptr<const std::vector<Category>> categories =
      std::make_shared<const std::vector<Category>>();
  std::vector<double> category_probabilities;
  Baselines baselines;
};

}  // namespace sympost
