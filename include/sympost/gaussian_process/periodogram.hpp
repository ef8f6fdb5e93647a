#pragma once

#include <algorithm>
#include <cmath>
#include <complex>
#include <numbers>
#include <sympost/core/eigen.hpp>
#include <utility>
#include <vector>

namespace sympost::detail {

/// The period of the highest peak (rank 0), or of a lower one, in Schuster's periodogram of the
/// values along any one coordinate. A straight line is taken out first. Periods run from the
/// coordinate's range down to twice its mean spacing. It is 1 if there is no peak.
inline double prominent_period(const Eigen::MatrixXd& points, const Eigen::VectorXd& values,
                               int rank) {
  constexpr int oversampling = 8;
  const Eigen::Index count = points.cols();
  std::vector<std::pair<double, double>> peaks;  // the negative power, and the period
  for (Eigen::Index k = 0; k < points.rows(); ++k) {
    Eigen::VectorXd x = points.row(k);
    const double range = x.maxCoeff() - x.minCoeff();
    if (range == 0) continue;
    x.array() -= x.mean();
    const double mean = values.mean();
    const double slope = x.dot(values) / x.dot(x);
    const double spacing = 2 * std::numbers::pi / (oversampling * range);  // of the frequencies
    std::vector<std::complex<double>> sums((oversampling * count / 2) + 1);
    for (Eigen::Index i = 0; i < count; ++i) {
      const std::complex turn = std::polar(1.0, spacing * x[i]);
      std::complex<double> term = values[i] - mean - (slope * x[i]);
      for (auto& sum : sums) sum += std::exchange(term, term * turn);
    }
    for (std::size_t j = oversampling; j + 1 < sums.size(); ++j) {
      const double power = std::norm(sums[j]);
      if (power <= std::norm(sums[j - 1]) || power < std::norm(sums[j + 1])) continue;
      peaks.emplace_back(-power, oversampling * range / static_cast<double>(j));
    }
  }
  std::sort(peaks.begin(), peaks.end());
  return peaks.empty() ? 1 : peaks[rank % peaks.size()].second;
}

}  // namespace sympost::detail
