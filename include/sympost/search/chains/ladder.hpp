#pragma once

#include <algorithm>
#include <cmath>
#include <sympost/model/problem.hpp>
#include <vector>

namespace sympost {

/// Temperatures from 1 up to where the gap in log evidence between a constant and a good formula
/// shrinks to a few nats. That gap is a few times the rows if the noise is unknown, and half the
/// constant's χ² if it is known. The steps are short near 1, where the chains fill the ledger, and
/// lengthen upwards.
inline std::vector<double> default_temperatures(const Dataset& data) {
  constexpr std::size_t most = 16;
  auto hottest = static_cast<double>(data.rows());
  if (data.sigma.size() > 0) {
    const double mean = data.y.mean();
    double misfit = 0;
    for (Eigen::Index i = 0; i < data.y.size(); ++i) {
      misfit += std::pow((data.y[i] - mean) / data.sigma[i], 2);
    }
    hottest = std::max(hottest, misfit / 20);
  }
  std::vector<double> ladder{1};
  for (double step = 1.4; ladder.back() < hottest && ladder.size() < most; step *= 1.15) {
    ladder.push_back(ladder.back() * step);
  }
  return ladder;
}

namespace detail {

/// How often each chain of a ladder moves. The cold ones get the most, but none starves.
inline std::vector<double> ladder_shares(std::size_t count) {
  std::vector<double> shares(count);
  for (std::size_t i = 0; i < count; ++i) shares[i] = 0.15 + std::pow(0.7, i);
  return shares;
}

}  // namespace detail
}  // namespace sympost
