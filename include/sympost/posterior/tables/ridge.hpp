#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <span>
#include <sympost/core/eigen.hpp>
#include <sympost/core/math.hpp>
#include <vector>

namespace sympost::detail {

/// The lower-triangular root of a positive definite matrix, of which it reads the lower half.
inline Eigen::MatrixXd lower_root(Eigen::MatrixXd m) {
  constexpr double least_pivot = 1e-13;
  for (Eigen::Index j = 0, rest = m.rows(); j < m.rows(); ++j, --rest) {
    const double whole = m(j, j);
    for (Eigen::Index k = 0; k < j; ++k) m.col(j).tail(rest) -= m(j, k) * m.col(k).tail(rest);
    m(j, j) = std::max(m(j, j), least_pivot * whole);
    m.col(j).tail(rest) /= std::sqrt(m(j, j));
    m.col(j).head(j).setZero();
  }
  return m;
}

inline Eigen::MatrixXd lower_inverse(const Eigen::MatrixXd& lower) {
  const Eigen::Index size = lower.rows();
  Eigen::MatrixXd inverse = Eigen::MatrixXd::Identity(size, size);
  for (Eigen::Index c = 0; c < size; ++c) {
    for (Eigen::Index j = c; j < size; ++j) {
      const double value = inverse(j, c) /= lower(j, j);
      inverse.col(c).tail(size - j - 1) -= value * lower.col(j).tail(size - j - 1);
    }
  }
  return inverse;
}

/// Linear regression in which the coefficients of each block of columns are draws from one
/// Gaussian, whose variance is estimated (MacKay, 1992). Block 0 is the intercept, and has a flat
/// prior.
class Ridge {
 public:
  /// `blocks` gives each column's. The columns must outlive it.
  Ridge(const Eigen::MatrixXd& columns, std::vector<std::size_t> blocks)
      : columns_(&columns), blocks_(std::move(blocks)), gram_(columns.cols(), columns.cols()) {
    for (Eigen::Index j = 0; j < gram_.cols(); ++j) {
      for (Eigen::Index i = j; i < gram_.cols(); ++i)
        gram_(j, i) = gram_(i, j) = columns.col(i).dot(columns.col(j));
    }
  }

  /// Without `shrink`, it is least squares.
  void fit(const Eigen::VectorXd& y, bool shrink) {
    ratios_.assign(std::ranges::max(blocks_) + 1, shrink ? first_ratio : flat);
    ratios_[0] = flat;
    solve(y);
    for (int round = 0; round < rounds && shrink; ++round) {
      std::vector<double> squares(ratios_.size());
      std::vector<double> told(ratios_.size());
      for (Eigen::Index k = 0; k < weights_.size(); ++k) {
        squares[blocks_[k]] += weights_[k] * weights_[k];
        told[blocks_[k]] += determined(k);
      }
      for (std::size_t b = 1; b < ratios_.size(); ++b)
        ratios_[b] =
            std::clamp(squares[b] / variance() / std::max(told[b], least_ratio), least_ratio, flat);
      solve(y);
    }
  }

  [[nodiscard]] const Eigen::VectorXd& weights() const { return weights_; }
  [[nodiscard]] const Eigen::VectorXd& means() const { return means_; }
  /// Of the noise.
  [[nodiscard]] double variance() const { return cost_ / static_cast<double>(means_.size() - 1); }
  /// The prior variance of a column's coefficient, over the noise's.
  [[nodiscard]] double ratio(Eigen::Index column) const { return ratios_[blocks_[column]]; }
  /// The covariance of two coefficients, over the noise's variance, is the product of their
  /// columns.
  [[nodiscard]] const Eigen::MatrixXd& root() const { return root_; }

  /// The number of coefficients that the rows determine.
  [[nodiscard]] double freedom_taken() const {
    double sum = 0;
    for (Eigen::Index k = 0; k < weights_.size(); ++k) sum += determined(k);
    return sum;
  }

  /// With all coefficients but the intercept integrated out, and a price on each block's variance.
  [[nodiscard]] double log_likelihood() const {
    const auto rows = static_cast<double>(means_.size());
    double log_volume = -std::log(flat * rows);
    for (Eigen::Index k = 0; k < weights_.size(); ++k)
      log_volume += std::log(ratio(k) / std::pow(root_(k, k), 2));
    return (-0.5 * ((rows * std::log(2 * std::numbers::pi * variance())) + rows - 1 + log_volume)) -
           (variance_price * static_cast<double>(ratios_.size() - 1));
  }

  /// That these columns belong, at even odds beforehand, by the ratio of Savage and Dickey.
  [[nodiscard]] double probability_of(std::span<const Eigen::Index> chosen) const {
    const auto count = std::ssize(chosen);
    Eigen::MatrixXd covariance(count, count);
    for (Eigen::Index a = 0; a < count; ++a) {
      for (Eigen::Index b = 0; b < count; ++b)
        covariance(a, b) = root_.col(chosen[a]).dot(root_.col(chosen[b]));
    }
    const Eigen::MatrixXd lower = lower_root(std::move(covariance));
    Eigen::VectorXd z(count);
    double log_odds = -variance_price;
    for (Eigen::Index a = 0; a < count; ++a) {
      z[a] = weights_[chosen[a]] / std::sqrt(variance());
      for (Eigen::Index b = 0; b < a; ++b) z[a] -= lower(a, b) * z[b];
      z[a] /= lower(a, a);
      log_odds += 0.5 * ((z[a] * z[a]) + std::log(lower(a, a) * lower(a, a) / ratio(chosen[a])));
    }
    return 1 / (1 + std::exp(-log_odds));
  }

 private:
  static constexpr double flat = 1e6;
  static constexpr double first_ratio = 0.1;
  static constexpr double least_ratio = 1e-7;
  static constexpr double variance_price = 1.5;  ///< in nats
  static constexpr int rounds = 12;

  [[nodiscard]] double determined(Eigen::Index k) const {
    return 1 - (root_.col(k).squaredNorm() / ratio(k));
  }

  void solve(const Eigen::VectorXd& y) {
    Eigen::MatrixXd precision = gram_;
    for (Eigen::Index k = 0; k < precision.rows(); ++k) precision(k, k) += 1 / ratio(k);
    root_ = lower_inverse(lower_root(std::move(precision)));
    const Eigen::VectorXd centred = y.array() - y.mean();
    Eigen::VectorXd whitened = Eigen::VectorXd::Zero(root_.rows());
    for (Eigen::Index k = 0; k < root_.cols(); ++k)
      whitened += columns_->col(k).dot(centred) * root_.col(k);
    weights_.resize(root_.cols());
    means_.setConstant(y.size(), y.mean());
    cost_ = 0;
    for (Eigen::Index k = 0; k < root_.cols(); ++k) {
      weights_[k] = root_.col(k).dot(whitened);
      means_ += weights_[k] * columns_->col(k);
      cost_ += weights_[k] * weights_[k] / ratio(k);
    }
    cost_ += (y - means_).squaredNorm();
    weights_[0] += y.mean();
  }

  const Eigen::MatrixXd* columns_;
  std::vector<std::size_t> blocks_;
  Eigen::MatrixXd gram_;
  std::vector<double> ratios_;
  Eigen::MatrixXd root_;
  Eigen::VectorXd weights_;
  Eigen::VectorXd means_;
  double cost_ = 0;
};

}  // namespace sympost::detail
