#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <sympost/core/math.hpp>

namespace sympost {

/// What an evidence knows about a fit. Sums of squares are in units of the noise.
struct FitSummary {
  std::size_t rows = 0;
  std::size_t rank = 0;  ///< of the Jacobian, by the constants that have no prior of their own
  bool noise_known = false;
  double log_likelihood = -infinity;  ///< at the fit; an unknown variance is taken as RSS/(n − p)
  double misfit = 0;                  ///< the residuals' sum of squares
  double signal = 0;                  ///< the sum of squares that the formula explains
  double variation = 0;               ///< the part of that which is not the target's mean
};

/// Turns a fit into a log marginal likelihood. One run uses one evidence for every formula.
template <class E>
concept Evidence = requires(const E& evidence, const FitSummary& fit) {
  { evidence(fit) } -> std::convertible_to<double>;
};

/// Zellner's g-prior on the constants with g estimated from the data, after Hansen and Yu's gMDL
/// (2001). It does not depend on units. Two changes: g is at least the number of rows, so that a
/// junk constant is never free; and only one constant pays for the target's distance from zero, the
/// others for its variation, so that an offset in the target does not change their price.
struct EmpiricalGPrior {
  double operator()(const FitSummary& fit) const {
    const auto price = [&](double count, double signal) {
      if (count < 1) return 0.0;
      const double spread = std::max(signal / count, 1 + static_cast<double>(fit.rows));  // 1 + g
      return 0.5 * ((count * std::log(spread)) + (signal / spread));
    };
    const auto rank = static_cast<double>(fit.rank);
    return fit.log_likelihood - price(std::min(rank, 1.0), fit.signal) -
           price(rank - 1, fit.variation);
  }
};

/// Zellner's g-prior with a stated g, and Jeffreys' prior on an unknown noise level. For Gaussian
/// noise and constants that enter linearly, it is the exact marginal likelihood up to a factor that
/// all formulas share.
struct FixedGPrior {
  double g = 100;

  double operator()(const FitSummary& fit) const {
    const auto rows = static_cast<double>(fit.rows);
    const double squares = fit.misfit + (fit.signal / (1 + g));
    const double price = fit.noise_known ? squares : rows * (1 + std::log(squares / rows));
    return fit.log_likelihood +
           (0.5 * (fit.misfit - price - (static_cast<double>(fit.rank) * std::log1p(g))));
  }
};

static_assert(Evidence<EmpiricalGPrior> && Evidence<FixedGPrior>);

}  // namespace sympost
