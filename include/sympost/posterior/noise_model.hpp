#pragma once

#include <functional>
#include <string>
#include <sympost/model/likelihood.hpp>

namespace sympost {

/// How measurements scatter around the curve.
struct NoiseModel {
  NoiseKind kind = NoiseKind::gaussian;
  double degrees = infinity;  ///< of Student noise
  bool known = false;         ///< given by error bars or by the likelihood, and not estimated
  /// The noise's scale: averaged over formulas, or the median error bar. That of relative noise is
  /// a share of the value.
  double level = not_a_number;
  std::string sigma_name;  ///< the column of error bars, if there was one
  /// A custom likelihood's `information`. A result file cannot hold it.
  std::function<double(double, double)> information;
  double probability = 1;  ///< among the noise models of the run, given the data
};

}  // namespace sympost
