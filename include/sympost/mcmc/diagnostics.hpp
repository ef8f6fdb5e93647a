#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <sympost/core/error.hpp>
#include <sympost/core/math.hpp>
#include <sympost/mcmc/draws.hpp>
#include <utility>
#include <vector>

// The diagnostics of Vehtari, Gelman, Simpson, Carpenter and Bürkner (2021), "Rank-normalization,
// folding, and localization". Each takes the draws of one scalar, a chain to a column, and is NaN
// if they are all equal. Otherwise they have the values of ArviZ's functions.
namespace sympost {
namespace detail {

inline constexpr Eigen::Index fewest_draws = 8;  ///< in a chain

/// Φ⁻¹(p): Abramowitz and Stegun's 26.2.22, polished by Newton's method.
inline double standard_normal_quantile(double p) {
  const double tail = std::min(p, 1 - p);
  const double t = std::sqrt(-2 * std::log(tail));
  double z = t - ((2.30753 + (0.27061 * t)) / (1 + (t * (0.99229 + (0.04481 * t)))));
  for (int i = 0; i < 2; ++i) {
    const double density = std::exp(-z * z / 2) / std::sqrt(2 * std::numbers::pi);
    z += ((std::erfc(z / std::numbers::sqrt2) / 2) - tail) / density;
  }
  return p < 0.5 ? -z : z;
}

/// Each chain's halves as chains of their own, which exposes a trend.
inline Eigen::MatrixXd split_chains(const Eigen::MatrixXd& chains) {
  require(chains.rows() >= fewest_draws && chains.cols() > 0,
          "diagnostics need 8 draws or more in a chain");
  for (Eigen::Index i = 0; i < chains.size(); ++i) {
    require(std::isfinite(chains(i)), "diagnostics need finite draws");
  }
  const Eigen::Index half = chains.rows() / 2;
  Eigen::MatrixXd halves(half, 2 * chains.cols());
  halves.leftCols(chains.cols()) = chains.topRows(half);
  halves.rightCols(chains.cols()) = chains.bottomRows(half);
  return halves;
}

/// Normal scores of the pooled ranks; ties share their average rank.
inline Eigen::MatrixXd rank_normalized(Eigen::MatrixXd chains) {
  const Eigen::Index size = chains.size();
  std::vector<std::pair<double, Eigen::Index>> order;
  order.reserve(size);
  for (Eigen::Index i = 0; i < size; ++i) order.emplace_back(chains(i), i);
  std::sort(order.begin(), order.end());
  for (Eigen::Index first = 0, end = 0; first < size; first = end) {
    while (end < size && order[end].first == order[first].first) ++end;
    const double rank = static_cast<double>(first + 1 + end) / 2;
    const double z = standard_normal_quantile((rank - 0.375) / (static_cast<double>(size) + 0.25));
    for (Eigen::Index i = first; i < end; ++i) chains(order[i].second) = z;
  }
  return chains;
}

inline double pooled_quantile(const Eigen::MatrixXd& chains, double probability) {
  std::vector<double> values(chains.data(), chains.data() + chains.size());
  std::sort(values.begin(), values.end());
  const double place = probability * static_cast<double>(values.size() - 1);
  const auto below = static_cast<std::size_t>(place);
  return std::lerp(values[below], values[below + 1], place - std::floor(place));
}

inline double pooled_variance(const Eigen::MatrixXd& chains) {
  return (chains.array() - chains.mean()).square().sum() / static_cast<double>(chains.size() - 1);
}

/// The variance within chains, W, and the estimate of the target's variance, var⁺ (Eq. 3.3).
struct ChainVariances {
  Eigen::MatrixXd centred;
  double within = not_a_number;
  double total = not_a_number;

  explicit ChainVariances(Eigen::MatrixXd chains) : centred(std::move(chains)) {
    if (centred.minCoeff() == centred.maxCoeff()) return;
    Eigen::MatrixXd means(centred.cols(), 1);
    for (Eigen::Index c = 0; c < centred.cols(); ++c) {
      means(c) = centred.col(c).mean();
      centred.col(c).array() -= means(c);
    }
    const auto length = static_cast<double>(centred.rows());
    within = autocovariance(0) * length / (length - 1);
    total = autocovariance(0) + pooled_variance(means);
  }

  [[nodiscard]] double autocovariance(Eigen::Index lag) const {
    const Eigen::Index count = centred.rows() - lag;
    double sum = 0;
    for (Eigen::Index c = 0; c < centred.cols(); ++c) {
      sum += centred.col(c).head(count).dot(centred.col(c).tail(count));
    }
    return sum / static_cast<double>(centred.size());
  }

  [[nodiscard]] double r_hat() const { return std::sqrt(total / within); }

  /// Sums autocorrelations by Geyer's (1992) initial monotone sequence. The pair that ends the
  /// sum, by its sign or by being the last whole one before the longest lag, adds only its first.
  [[nodiscard]] double effective_size() const {
    if (std::isnan(total)) return not_a_number;
    const auto correlation = [&](Eigen::Index lag) {
      return lag == 0 ? 1 : 1 - ((within - autocovariance(lag)) / total);
    };
    double time = -1;
    double previous = infinity;
    for (Eigen::Index lag = 0;; lag += 2) {
      const double even = correlation(lag);
      const double pair = even + correlation(lag + 1);
      if (pair <= 0 || std::isnan(pair) || lag + 4 >= centred.rows()) {
        time += pair < 0 ? std::max(even, 0.0) : even;
        break;
      }
      previous = std::min(previous, pair);
      time += 2 * previous;
    }
    const auto size = static_cast<double>(centred.size());
    return size / std::max(time, 1 / std::log10(size));
  }
};

}  // namespace detail

/// Rank-normalised split R-hat: the larger of that of the draws and that of their distances from
/// the median. Above 1.01, the chains have not mixed.
inline double r_hat(const Eigen::MatrixXd& chains) {
  Eigen::MatrixXd halves = detail::split_chains(chains);
  const double bulk = detail::ChainVariances(detail::rank_normalized(halves)).r_hat();
  const double median = detail::pooled_quantile(halves, 0.5);
  for (Eigen::Index i = 0; i < halves.size(); ++i) halves(i) = std::abs(halves(i) - median);
  return std::fmax(bulk, detail::ChainVariances(detail::rank_normalized(halves)).r_hat());
}

/// The number of independent draws that would estimate the mean as well.
inline double ess_mean(const Eigen::MatrixXd& chains) {
  return detail::ChainVariances(detail::split_chains(chains)).effective_size();
}

/// The effective sample size of the ranks, which exists under any tails.
inline double ess_bulk(const Eigen::MatrixXd& chains) {
  return detail::ChainVariances(detail::rank_normalized(detail::split_chains(chains)))
      .effective_size();
}

/// The smaller of the effective sample sizes of the 5% and 95% quantiles.
inline double ess_tail(const Eigen::MatrixXd& chains) {
  const Eigen::MatrixXd halves = detail::split_chains(chains);
  const auto at = [&](double probability) {
    const double quantile = detail::pooled_quantile(chains, probability);
    Eigen::MatrixXd below = halves;
    for (Eigen::Index i = 0; i < below.size(); ++i) below(i) = halves(i) <= quantile ? 1 : 0;
    if (below.minCoeff() == below.maxCoeff()) return static_cast<double>(below.size());
    return detail::ChainVariances(std::move(below)).effective_size();
  };
  if (halves.minCoeff() == halves.maxCoeff()) return not_a_number;
  return std::min(at(0.05), at(0.95));
}

/// The Monte Carlo standard error of the mean.
inline double mcse_mean(const Eigen::MatrixXd& chains) {
  const double size = ess_mean(chains);
  return std::sqrt(detail::pooled_variance(chains) / size);
}

struct ChainSummary {
  double mean = 0;
  double sd = 0;
  double mcse = 0;  ///< of the mean
  double ess_bulk = 0;
  double ess_tail = 0;
  double r_hat = 0;
};

inline ChainSummary summarize(const Eigen::MatrixXd& chains) {
  const double mcse = mcse_mean(chains);
  return {.mean = chains.mean(),
          .sd = std::sqrt(detail::pooled_variance(chains)),
          .mcse = mcse,
          .ess_bulk = ess_bulk(chains),
          .ess_tail = ess_tail(chains),
          .r_hat = r_hat(chains)};
}

/// A summary of each coordinate.
inline std::vector<ChainSummary> summarize(const Draws& draws) {
  std::vector<ChainSummary> summaries;
  summaries.reserve(draws.dimension());
  for (Eigen::Index i = 0; i < draws.dimension(); ++i) {
    summaries.push_back(summarize(draws.coordinate(i)));
  }
  return summaries;
}

}  // namespace sympost
