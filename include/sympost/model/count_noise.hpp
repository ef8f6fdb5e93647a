#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <string>
#include <sympost/model/dataset.hpp>
#include <sympost/model/likelihood_mixture.hpp>
#include <vector>

namespace sympost {

namespace detail {

/// By Stirling's series. `std::lgamma` sets a global, so threads cannot share it.
inline double log_gamma(double x) {
  constexpr double large = 10;
  double product = 1;
  while (x < large) product *= x++;
  const double square = 1 / (x * x);
  const double series =
      (1.0 / 12 - square * (1.0 / 360 - square * (1.0 / 1260 - square / 1680))) / x;
  return ((x - 0.5) * std::log(x)) - x + series +
         std::log(std::sqrt(2 * std::numbers::pi) / product);
}

/// log(Γ(x + k)/Γ(x)).
inline double log_rising(double x, double k) {
  if (k == 0) return 0;
  return x > 1e7 * k ? k * std::log(x + ((k - 1) / 2)) : log_gamma(x + k) - log_gamma(x);
}

inline double times_log(double count, double value) {
  return count == 0 ? 0 : count * std::log(value);
}

inline constexpr double least_count_mean = 1e-12;  ///< in a weight

}  // namespace detail

/// Counts, of which the formula gives the mean. With a dispersion they are negative binomial, and
/// the constants solve the quasi-likelihood equations.
class PoissonNoise {
 public:
  static constexpr bool has_scale = false;

  explicit PoissonNoise(Dispersion dispersion = {}) : dispersion_(dispersion) {
    detail::require(dispersion.even >= 0 && dispersion.growing >= 0,
                    "a dispersion must not be negative");
  }

  [[nodiscard]] CountLaw counts() const { return {false, dispersion_}; }

  [[nodiscard]] double log_density(double y, double mean, double /*scale*/) const {
    if (!(mean > 0)) return mean == 0 && y == 0 ? 0 : -infinity;
    const double excess = dispersion_.excess(mean);
    const double log_orders = detail::log_gamma(y + 1);
    if (excess == 0) return detail::times_log(y, mean) - mean - log_orders;
    const double size = mean / excess;
    return detail::log_rising(size, y) - log_orders + detail::times_log(y, excess) -
           ((size + y) * std::log1p(excess));
  }
  [[nodiscard]] double weight(double /*y*/, double mean, double scale) const {
    return information(mean, scale);
  }
  [[nodiscard]] double information(double mean, double /*scale*/) const {
    return 1 / (std::max(mean, detail::least_count_mean) *
                (1 + dispersion_.excess(std::max(mean, 0.0))));
  }

 private:
  Dispersion dispersion_;
};

/// The share of successes in `Dataset::trials`, or in one trial; the formula gives their
/// probability. With a correlation among a row's trials, they are beta-binomial (Williams, 1982).
class BinomialNoise {
 public:
  static constexpr bool has_scale = false;

  explicit BinomialNoise(double correlation = 0) : correlation_(correlation) {
    detail::require(correlation >= 0 && correlation < 1,
                    "a correlation of trials must be from 0 to below 1");
  }

  [[nodiscard]] CountLaw counts() const { return {true, {.growing = correlation_}}; }

  /// `scale` is 1/√trials.
  [[nodiscard]] double log_density(double y, double mean, double scale) const {
    using namespace detail;
    if (!(mean >= 0 && mean <= 1)) return -infinity;
    const double trials = std::round(1 / (scale * scale));
    const double hits = std::round(y * trials);
    const double misses = trials - hits;
    const double log_orders =
        hits * misses == 0 ? 0 : log_rising(misses + 1, hits) - log_gamma(hits + 1);
    if (correlation_ == 0 || mean == 0 || mean == 1)
      return log_orders + times_log(hits, mean) + times_log(misses, 1 - mean);
    const double size = (1 / correlation_) - 1;
    return log_orders + log_rising(size * mean, hits) + log_rising(size * (1 - mean), misses) -
           log_rising(size, trials);
  }
  [[nodiscard]] double weight(double /*y*/, double mean, double scale) const {
    return information(mean, scale);
  }
  [[nodiscard]] double information(double mean, double scale) const {
    const double share = std::lerp(scale * scale, 1, correlation_);
    return 1 / (share * std::max(mean * (1 - mean), detail::least_count_mean));
  }

 private:
  double correlation_;
};

namespace detail {

inline constexpr double overdispersed = 0.3;  ///< before the data

inline void require_row(bool condition, const Dataset& data, std::size_t row,
                        const std::string& cause) {
  if (condition) return;
  throw InputError(
      {data.source, data.lines.empty() ? 0 : data.lines[row]},
      "row " + std::to_string(row + 1) + " of " + in_quotes(data.target) + " " + cause);
}

/// Throws unless the target can have come from the law.
inline void check_counts(const Dataset& data, const CountLaw& law) {
  require(data.sigma.size() == 0, "counts have their own scatter, and take no error bars");
  for (Eigen::Index i = 0; i < data.y.size(); ++i) {
    const double count = data.y[i] * (data.trials.size() > 0 ? data.trials[i] : 1);
    require_row(count >= 0, data, i, "is negative, which a count cannot be");
    require_row(!law.of_trials || data.y[i] <= 1, data, i,
                data.trials.size() > 0 ? "has more successes than trials"
                                       : "is above 1; name the column of trials with --trials");
    require_row(std::abs(count - std::round(count)) < 1e-9 * (1 + count), data, i,
                "is not a whole count");
  }
}

}  // namespace detail

/// Poisson counts, and overdispersed ones for the evidence to weigh against them.
inline LikelihoodMixture poisson_noise() {
  std::vector<WeightedLikelihood> parts{{PoissonNoise(), 1 - detail::overdispersed}};
  const auto add = [&](Dispersion d) {
    parts.push_back({PoissonNoise(d), detail::overdispersed / 12});
  };
  for (const double even : {0.5, 1.2, 3.0, 7.0, 20.0, 60.0}) add({.even = even});
  for (const double growing : {0.001, 0.005, 0.02, 0.08, 0.3, 1.0}) add({.growing = growing});
  return LikelihoodMixture(std::move(parts));
}

/// The same for successes in trials. Single trials cannot be overdispersed.
inline LikelihoodMixture binomial_noise(const Dataset& data) {
  if (data.trials.size() == 0 || data.trials.maxCoeff() == 1) return BinomialNoise();
  std::vector<WeightedLikelihood> parts{{BinomialNoise(), 1 - detail::overdispersed}};
  for (const double correlation : {0.001, 0.004, 0.015, 0.05, 0.15, 0.4})
    parts.push_back({BinomialNoise(correlation), detail::overdispersed / 6});
  return LikelihoodMixture(std::move(parts));
}

}  // namespace sympost
