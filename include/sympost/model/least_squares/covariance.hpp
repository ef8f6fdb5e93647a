#pragma once

#include <cmath>
#include <span>
#include <sympost/core/eigen.hpp>
#include <sympost/model/constant_prior.hpp>
#include <sympost/model/least_squares/projection.hpp>
#include <sympost/model/levels/level_constants.hpp>
#include <vector>

namespace sympost {

/// The Gaussian approximation to the posterior of a formula's constants.
struct ConstantCovariance {
  /// Constants by rank; the covariance is root · rootᵀ. A redundant constant is held fixed, which
  /// leaves the variance of every prediction right.
  Eigen::MatrixXd root;
  std::vector<bool> identified;  ///< false if other constants can stand in for this one
  std::size_t free_rank = 0;     ///< by the constants that have no prior of their own
  /// The logarithm of the factor by which those priors scale the evidence, by Laplace's method.
  double log_prior_factor = 0;
  ByLevel by_level;
};

namespace detail {

/// The Jacobian, compressed to a square, over a row for each constant's prior.
struct InformationRoot {
  Eigen::MatrixXd columns;      ///< empty if the formula is not finite
  std::vector<double> lengths;  ///< of the columns, as far as their rounding errors go
  /// The share of the lengths that cancel in it, below which a column's remainder is such an error.
  double precision = 1e-14;
};

/// `rows` must be weighted so that the noise has variance `noise`².
inline InformationRoot information_root(const Formula& formula, WeightedRows rows, double noise,
                                        std::span<const ConstantPrior> priors,
                                        Projection& projection) {
  constexpr double finite_differences = 1e-9;
  const auto count = static_cast<Eigen::Index>(formula.constant_count());
  projection.prepare(formula, std::vector<char>(count, 1));
  Linearisation point{.constants = formula.constants()};
  rows.y = nullptr;
  if (!projection.evaluate(rows, point)) return {};
  InformationRoot root{Eigen::MatrixXd::Zero(2 * count, count)};
  if (rows.model != nullptr) root.precision = finite_differences;
  const BlockQR& triangle = projection.triangle();
  for (Eigen::Index k = 0; k < count; ++k) {
    for (Eigen::Index i = 0; i <= k; ++i) root.columns(i, k) = triangle(i + 1, k + 1) / noise;
    if (!priors.empty()) root.columns(count + k, k) = priors[k].slope(point.constants[k]);
    root.lengths.push_back(std::hypot(triangle.norm(k + 1) / noise, root.columns(count + k, k)));
  }
  return root;
}

/// Orthogonalises the columns. Those with priors come last, so that their pivots are their
/// precisions with the other constants integrated out.
inline ConstantCovariance constant_covariance(InformationRoot root, std::span<const double> values,
                                              std::span<const ConstantPrior> priors) {
  constexpr double involved = 1e-6;  // the share of a column's length that counts as standing in
  Eigen::MatrixXd& columns = root.columns;
  const std::vector<double>& lengths = root.lengths;
  const Eigen::Index count = columns.cols();
  const auto has_prior = [&](Eigen::Index k) {
    return !priors.empty() && priors[k].shape != ConstantPrior::Shape::none;
  };
  std::vector<Eigen::Index> order;
  for (const bool last : {false, true}) {
    for (Eigen::Index k = 0; k < count; ++k) {
      if (has_prior(k) == last) order.push_back(k);
    }
  }
  ConstantCovariance result{Eigen::MatrixXd(count, count), std::vector(count, true)};
  Eigen::MatrixXd recipes =
      Eigen::MatrixXd::Identity(count, count);  // columns = original · recipes
  Eigen::Index rank = 0;
  for (auto at = order.begin(); at != order.end(); ++at) {
    const Eigen::Index k = *at;
    const double length = columns.col(k).hypotNorm();
    double cancelled = 0;
    for (Eigen::Index i = 0; i < count; ++i) cancelled += std::abs(recipes(i, k)) * lengths[i];
    if (!(length > root.precision * cancelled)) {
      for (Eigen::Index i = 0; i < count; ++i) {
        if (i == k || std::abs(recipes(i, k)) * lengths[i] > involved * lengths[k])
          result.identified[i] = false;
      }
      continue;
    }
    columns.col(k) /= length;
    recipes.col(k) /= length;
    result.root.col(rank++) = recipes.col(k);
    for (auto later = at + 1; later != order.end(); ++later) {
      const double share = columns.col(k).dot(columns.col(*later));
      columns.col(*later) -= share * columns.col(k);
      recipes.col(*later) -= share * recipes.col(k);
    }
    if (has_prior(k)) {
      const double z = priors[k].z_score(values[k]);
      result.log_prior_factor +=
          std::log(priors[k].slope(values[k]) / length / priors[k].mass()) - (0.5 * z * z);
    } else {
      ++result.free_rank;
    }
  }
  result.root = result.root.leftCols(rank).eval();
  return result;
}

}  // namespace detail
}  // namespace sympost
