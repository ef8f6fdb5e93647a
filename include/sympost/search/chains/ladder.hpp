#pragma once

#include <algorithm>
#include <cmath>
#include <sympost/model/problem.hpp>
#include <vector>

namespace sympost {

namespace detail {

/// Set for the least distance from the exact posterior, in the benchmark `exactness`.
struct LadderTuning {
  static constexpr std::size_t most = 16;
  static constexpr double first_step = 1.4;  ///< the ratio of the second temperature to the first
  static constexpr double step_growth = 1.15;
  static constexpr double misfit_per_degree = 20;  ///< of χ², for the hottest temperature
  /// A chain's share of the steps is a floor, and a part that falls with each rung.
  static constexpr double least_share = 0.15;
  static constexpr double share_decay = 0.7;
};

}  // namespace detail

/// Temperatures from 1 up to where the gap in log evidence between a constant and a good formula
/// shrinks to a few nats. That gap is a few times the rows if the noise is unknown, and half the
/// constant's χ² if it is known. The steps are short near 1, where the chains fill the ledger, and
/// lengthen upwards.
inline std::vector<double> default_temperatures(const Dataset& data) {
  using Tuning = detail::LadderTuning;
  auto hottest = static_cast<double>(data.rows());
  if (data.sigma.size() > 0) {
    const double mean = data.y.mean();
    double misfit = 0;
    for (Eigen::Index i = 0; i < data.y.size(); ++i) {
      misfit += std::pow((data.y[i] - mean) / data.sigma[i], 2);
    }
    hottest = std::max(hottest, misfit / Tuning::misfit_per_degree);
  }
  std::vector<double> ladder{1};
  for (double step = Tuning::first_step; ladder.back() < hottest && ladder.size() < Tuning::most;
       step *= Tuning::step_growth) {
    ladder.push_back(ladder.back() * step);
  }
  return ladder;
}

namespace detail {

/// How often each chain of a ladder moves. The cold ones get the most, but none starves.
inline std::vector<double> ladder_shares(std::size_t count) {
  std::vector<double> shares(count);
  for (std::size_t i = 0; i < count; ++i)
    shares[i] = LadderTuning::least_share + std::pow(LadderTuning::share_decay, i);
  return shares;
}

}  // namespace detail
}  // namespace sympost
