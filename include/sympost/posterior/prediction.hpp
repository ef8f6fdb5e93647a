#pragma once

#include <cmath>
#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <sympost/posterior/fitted_formula.hpp>
#include <vector>

namespace sympost {

class Posterior;

struct PredictOptions {
  double level = 0.9;  ///< the probability inside each interval
  /// The new rows' error bars, after a fit with error bars. By default, the data's median one.
  Eigen::VectorXd sigma;
  int threads = 0;
  /// The input that each column of `x` holds, if not all in their order. The others are missing.
  /// Categories are numbered after the inputs.
  std::optional<std::vector<std::size_t>> inputs;
  /// After a binomial fit. By default, the data's median number.
  Eigen::VectorXd trials;
};

/// A value for each row; NaN where no formula is defined.
struct Prediction {
  Eigen::VectorXd mean;
  Eigen::VectorXd lower;  ///< of a new measurement
  Eigen::VectorXd upper;
  Eigen::VectorXd curve_lower;  ///< of the curve alone
  Eigen::VectorXd curve_upper;
  Eigen::VectorXd undefined;  ///< the probability of the formulas that had to be left out
  std::vector<std::string> warnings;
  Eigen::VectorXd median;  ///< of a new measurement
  std::vector<std::string> notes;
};

namespace detail {

inline std::string percent_text(double share) {
  return std::to_string(std::lround(100 * share)) + "%";
}

inline constexpr double predictive_share = 0.999;  ///< of the probability

/// The leading formulas that predictions average over.
inline std::span<const FittedFormula> predictive_formulas(std::span<const FittedFormula> all,
                                                          double unmet) {
  std::size_t count = 0;
  for (double mass = 0;
       count < all.size() && mass < predictive_share * (1 - unmet) && all[count].covariance_root;
       ++count) {
    mass += all[count].probability;
  }
  return all.first(count);
}

}  // namespace detail
}  // namespace sympost
