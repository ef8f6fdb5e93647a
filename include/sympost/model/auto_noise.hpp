#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <optional>
#include <span>
#include <sympost/gaussian_process/radial_kernels.hpp>
#include <sympost/model/correlated_noise.hpp>
#include <sympost/model/count_noise.hpp>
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
  static constexpr double widened =
      0.15;  ///< error bars, by a factor that is even in its logarithm
  static constexpr double most_widening = 100;

  static constexpr double correlated = 0.2;
  /// On fewer rows, a drift cannot be told from the shape of the curve.
  static constexpr std::size_t rows_for_correlation = 8;
  static constexpr double out_of_order =
      0.1;  ///< the share of steps in a table that is still sorted

  struct Drift {
    double length;    ///< as a share of the data's range
    double variance;  ///< in units of the white noise's
  };
  static constexpr std::array<Drift, 4> drifts{{{0.05, 2}, {0.05, 30}, {0.2, 3}, {0.2, 100}}};
};

/// What errors can drift along: input columns, and nothing for the order of the rows.
using DriftWays = std::vector<std::optional<std::size_t>>;

/// Whether at most this share of the steps from row to row go against the others.
inline bool runs_one_way(std::span<const double> values, double tolerance = 0) {
  double up = 0;
  double down = 0;
  for (std::size_t i = 1; i < values.size(); ++i) {
    up += values[i] > values[i - 1] ? 1 : 0;
    down += values[i] < values[i - 1] ? 1 : 0;
  }
  return std::min(up, down) <= tolerance * (up + down);
}

/// The only input, and the order of the rows where that is another order. A table that was sorted
/// by its target has lost the order of measuring, and a drift along it would explain everything.
inline DriftWays drift_ways(const Dataset& data) {
  const auto columns = static_cast<std::size_t>(data.x.cols());
  bool by_input = false;
  for (std::size_t j = 0; j < columns && !by_input; ++j) {
    const std::span column(data.x.col(j).data(), data.rows());
    by_input = runs_one_way(column) && column.front() != column.back();
  }
  const bool by_target = runs_one_way({data.y.data(), data.rows()}, AutoNoiseTuning::out_of_order);
  DriftWays ways;
  if (columns == 1) ways.emplace_back(0);
  if (data.categories.empty() && (by_input ? columns > 1 : !by_target)) ways.emplace_back();
  return ways;
}

inline void add_drifts(std::vector<WeightedLikelihood>& parts, const DriftWays& ways, Link link,
                       double probability) {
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
  detail::DriftWays ways = detail::drift_ways(data);
  if (ways.empty()) ways.emplace_back();
  std::vector<WeightedLikelihood> parts;
  detail::add_drifts(parts, ways, {}, 1);
  return LikelihoodMixture(std::move(parts));
}

/// What `fit` weighs by default: scatter that is even or grows with the value, stray rows, and
/// errors that drift. Error bars settle how the scatter grows, but may be too small.
inline LikelihoodMixture auto_noise(const Dataset& data) {
  using Tuning = detail::AutoNoiseTuning;
  data.validate();
  if (data.trials.size() > 0) return binomial_noise(data);
  const detail::DriftWays ways = detail::drift_ways(data);
  const bool exact_inputs = data.x_sigma.size() == 0;
  const std::size_t runs = data.categories.empty() ? 1 : data.categories[0].levels.size();
  const bool may_drift = data.rows() >= runs * Tuning::rows_for_correlation && !ways.empty() &&
                         data.categories.size() < 2 && exact_inputs;
  const double correlated = may_drift ? Tuning::correlated : 0;
  std::vector<WeightedLikelihood> parts;
  std::vector<WeightedLikelihood> drifting;
  const auto add = [&](const AnyLikelihood& noise, double probability, double drift) {
    parts.push_back({noise, probability * (1 - drift), exact_inputs ? usual_stray_probability : 0});
    if (drift > 0) detail::add_drifts(drifting, ways, *noise.link, probability * drift);
  };
  add(GaussianNoise(), Tuning::even, correlated);
  std::vector<double> sizes;
  for (const double y : data.y) {
    if (y != 0) sizes.push_back(std::abs(y));
  }
  if (data.sigma.size() > 0) {
    // An estimated scale has no price in the evidence, which matters only beside a known one. The
    // rows tell its logarithm to within about this share of its range.
    const double occam = std::sqrt(std::numbers::pi / static_cast<double>(data.rows() + 1)) /
                         std::log(Tuning::most_widening);
    add(WidenedErrorBars(), Tuning::widened * occam, 0);
  } else if (!sizes.empty()) {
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
