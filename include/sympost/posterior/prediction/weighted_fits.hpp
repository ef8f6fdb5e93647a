#pragma once

#include <cmath>
#include <sympost/posterior/contents.hpp>
#include <sympost/posterior/prediction.hpp>
#include <vector>

namespace sympost::detail {

/// A formula under one noise model.
struct WeightedFit {
  const FittedFormula* fitted;
  const NoiseModel* noise;
  double probability;

  /// The standard deviation of a measurement on the link, given the noise level and an error bar.
  [[nodiscard]] double scatter(double mean, double level, double bar) const {
    const double scale = level * (noise->known ? bar : 1);
    if (const auto& law = noise->counts) {
      return std::sqrt(law->of_trials
                           ? mean * (1 - mean) * std::lerp(bar * bar, 1, law->dispersion.growing)
                           : mean * (mean < 0 ? 1 : 1 + law->dispersion.excess(mean)));
    }
    if (noise->kind == NoiseKind::relative) return scale * std::abs(mean);
    return noise->information ? 1 / std::sqrt(noise->information(mean, scale))
                              : scale * std::sqrt(1 + noise->process_variance);
  }
};

/// Those that predictions average over, the first formula's first.
inline std::vector<WeightedFit> weighted_fits(const PosteriorContents& posterior) {
  std::vector<WeightedFit> fits;
  const std::vector<NoiseModel>& noise = posterior.noise_models;
  for (const FittedFormula& fitted :
       predictive_formulas(posterior.formulas, posterior.diagnostics.unmet)) {
    const std::size_t own = fits.size();
    fits.push_back({&fitted, &noise[fitted.noise_model], fitted.probability});
    for (const FittedFormula& other : fitted.alternatives) {
      fits.push_back({&other, &noise[other.noise_model], other.probability});
      fits[own].probability -= other.probability;
    }
  }
  require(!fits.empty(), "a prediction needs the covariance of the leading formula");
  return fits;
}

}  // namespace sympost::detail
