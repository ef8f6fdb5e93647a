#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <sympost/gaussian_process/radial_kernels.hpp>
#include <sympost/model/correlated_noise.hpp>
#include <sympost/model/dataset.hpp>
#include <sympost/model/likelihood_mixture.hpp>
#include <vector>

namespace sympost {

namespace detail {

/// Probabilities before the data. They are round judgements of how laboratory data scatter; on more
/// than a dozen rows the evidence outweighs them.
struct AutoNoiseTuning {
  static constexpr double even = 0.6;
  static constexpr double growing = 0.1;  ///< even below the median value, and then in proportion
  static constexpr double proportional = 0.3;

  static constexpr double correlated = 0.1;
  /// On fewer rows, a drift cannot be told from the shape of the curve.
  static constexpr std::size_t rows_for_correlation = 20;

  struct Drift {
    double length;    ///< as a share of the data's range
    double variance;  ///< in units of the white noise's
  };
  static constexpr std::array<Drift, 4> drifts{{{0.05, 2}, {0.05, 30}, {0.2, 3}, {0.2, 100}}};
};

/// Drifts along the only input, and along the order of the rows where that is another order.
inline void add_drifts(std::vector<WeightedLikelihood>& parts, const Dataset& data, Link link,
                       double probability) {
  std::vector<std::optional<std::size_t>> ways;
  const auto first = std::span(data.x.data(), data.rows());
  if (data.x.cols() == 1) ways.emplace_back(0);
  if (ways.empty() ||
      !(std::ranges::is_sorted(first) || std::ranges::is_sorted(first, std::greater()))) {
    ways.emplace_back();
  }
  const auto count = static_cast<double>(ways.size() * AutoNoiseTuning::drifts.size());
  for (const auto& along : ways) {
    for (const auto [length, variance] : AutoNoiseTuning::drifts) {
      parts.push_back(
          {CorrelatedNoise(Matern12(length, variance), along, link), probability / count});
    }
  }
}

}  // namespace detail

/// Even errors that drift, over several lengths and strengths.
inline LikelihoodMixture correlated_noise(const Dataset& data) {
  data.validate();
  std::vector<WeightedLikelihood> parts;
  detail::add_drifts(parts, data, {}, 1);
  return LikelihoodMixture(std::move(parts));
}

/// What `fit` weighs by default: scatter that is even or grows with the value, stray rows, and
/// errors that drift. Error bars settle how the scatter grows.
inline LikelihoodMixture auto_noise(const Dataset& data) {
  using Tuning = detail::AutoNoiseTuning;
  data.validate();
  const double correlated = data.rows() >= Tuning::rows_for_correlation ? Tuning::correlated : 0;
  std::vector<WeightedLikelihood> parts;
  std::vector<WeightedLikelihood> drifting;
  const auto add = [&](const AnyLikelihood& noise, double probability, double drift) {
    parts.push_back({noise, probability * (1 - drift), usual_stray_probability});
    if (drift > 0) detail::add_drifts(drifting, data, *noise.link, probability * drift);
  };
  add(GaussianNoise(), Tuning::even, correlated);
  std::vector<double> sizes;
  for (const double y : data.y) {
    if (y != 0) sizes.push_back(std::abs(y));
  }
  if (data.sigma.size() == 0 && !sizes.empty()) {
    add(GrowingNoise(detail::median(sizes)), Tuning::growing, 0);
    // A logarithm cannot pass through zero, so there the scatter stops falling at the least value.
    const bool one_sign = data.y.minCoeff() > 0 || data.y.maxCoeff() < 0;
    add(one_sign ? AnyLikelihood(LognormalNoise()) : GrowingNoise(std::ranges::min(sizes)),
        Tuning::proportional, correlated);
  }
  parts.insert(parts.end(), drifting.begin(), drifting.end());
  return LikelihoodMixture::by_default(std::move(parts));
}

}  // namespace sympost
