#pragma once

#include <array>
#include <functional>
#include <span>
#include <string>
#include <string_view>
#include <sympost/model/likelihood.hpp>

namespace sympost {

/// How measurements scatter around the curve.
struct NoiseModel {
  NoiseKind kind = NoiseKind::gaussian;
  double degrees = infinity;  ///< of Student noise
  bool known = false;         ///< given by error bars, though they be widened, or by the likelihood
  /// The noise's scale: averaged over formulas, or the median error bar. That of relative noise is
  /// a share of the value.
  double level = not_a_number;
  std::string sigma_name;  ///< the column of error bars, if there was one
  /// A custom likelihood's `information`. A result file cannot hold it.
  std::function<double(double, double)> information;
  double probability = 1;          ///< among the noise models of the run, given the data
  Link link;                       ///< the scale on which `level` is a standard deviation
  double process_variance = 0;     ///< of correlated errors, in units of the white part's
  std::optional<CountLaw> counts;  ///< of trials, `level` is 1/√(their median number)
  std::string trials_name;
};

/// In the order of `NoiseKind`.
inline constexpr std::array<std::string_view, 11> noise_kind_names{
    "gaussian",   "student", "relative", "custom",   "lognormal",    "growing",
    "correlated", "widened", "poisson",  "binomial", "overdispersed"};

/// Summed over the models of that kind.
inline double probability_of(NoiseKind kind, std::span<const NoiseModel> models) {
  double sum = 0;
  for (const NoiseModel& model : models) sum += model.kind == kind ? model.probability : 0;
  return std::min(sum, 1.0);
}

}  // namespace sympost
