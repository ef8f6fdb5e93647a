#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numbers>
#include <span>
#include <sympost/core/math.hpp>
#include <sympost/vae/autoencoder.hpp>
#include <vector>

namespace sympost {

/// A prior over sequences, carried into the latent space as the mixture of the encodings of M draws
/// from it: p(z) = Σ wₘ q(z | eₘ) (Eq. 4.4 of Pei's thesis).
class LatentPrior {
 public:
  /// The weights need not add up to 1, and are equal if there are none.
  explicit LatentPrior(std::span<const Encoding> encodings, std::span<const double> weights = {}) {
    detail::require(!encodings.empty(), "a latent prior needs at least one encoding");
    detail::require(weights.empty() || weights.size() == encodings.size(),
                    "a latent prior needs one weight for each encoding");
    const Eigen::Index size = encodings[0].mean.size();
    const Eigen::Index count = std::ssize(encodings);
    means_.resize(count, size);
    inverse_sds_.resize(count, size);
    log_peaks_.resize(count);
    double total = 0;
    for (Eigen::Index m = 0; m < count; ++m) {
      const auto& [mean, log_sd] = encodings[m];
      const double weight = weights.empty() ? 1 : weights[m];
      detail::require(mean.size() == size && log_sd.size() == size, "the encodings' sizes differ");
      detail::require(weight >= 0, "a latent prior's weights must not be negative");
      for (Eigen::Index i = 0; i < size; ++i) {
        means_(m, i) = mean[i];
        inverse_sds_(m, i) = std::exp(-log_sd[i]);
        detail::require(std::isfinite(mean[i]) && std::isnormal(inverse_sds_(m, i)),
                        "an encoding is not finite");
      }
      log_peaks_[m] = std::log(weight) - log_sd.sum();
      cumulative_.push_back(total += weight);
    }
    detail::require(total > 0 && total < infinity, "the weights must have a positive, finite sum");
    log_peaks_ -=
        std::log(total) + (static_cast<double>(size) * std::log(2 * std::numbers::pi) / 2);
  }

  [[nodiscard]] Eigen::Index latent_size() const { return means_.cols(); }

  [[nodiscard]] double log_density(const Eigen::VectorXd& z) const {
    Eigen::ArrayXd shares;
    return mix(z, shares);
  }

  /// Also sets the gradient of the log density. It is zero where the density is.
  double log_density(const Eigen::VectorXd& z, Eigen::VectorXd& gradient) const {
    Eigen::ArrayXd shares;
    const double result = mix(z, shares);
    gradient.setZero(z.size());
    for (Eigen::Index i = 0; i < z.size() && result > -infinity; ++i) {
      gradient[i] = (shares * (means_.col(i) - z[i]) * inverse_sds_.col(i).square()).sum();
    }
    return result;
  }

  [[nodiscard]] Eigen::VectorXd sample(Random& random) const {
    const auto m = std::ranges::lower_bound(cumulative_, random.uniform() * cumulative_.back()) -
                   cumulative_.begin();
    Eigen::VectorXd z(latent_size());
    for (Eigen::Index i = 0; i < z.size(); ++i) {
      z[i] = means_(m, i) + (random.normal() / inverse_sds_(m, i));
    }
    return z;
  }

 private:
  /// The log density, and each component's share of it.
  double mix(const Eigen::VectorXd& z, Eigen::ArrayXd& shares) const {
    detail::require(z.size() == latent_size(), "z must have the prior's latent size");
    if (!z.allFinite()) return -infinity;
    shares = log_peaks_;
    for (Eigen::Index i = 0; i < z.size(); ++i) {
      shares -= 0.5 * ((means_.col(i) - z[i]) * inverse_sds_.col(i)).square();
    }
    const double highest = shares.maxCoeff();
    if (highest == -infinity) return highest;
    shares = (shares - highest).max(-200.0).exp();  // far below rounding, but never subnormal
    const double total = shares.sum();
    shares *= 1 / total;
    return highest + std::log(total);
  }

  // A row for each component, so that the loops above run along columns.
  Eigen::ArrayXXd means_;
  Eigen::ArrayXXd inverse_sds_;
  Eigen::ArrayXd log_peaks_;  ///< log(wₘ q(mean | eₘ))
  std::vector<double> cumulative_;
};

}  // namespace sympost
