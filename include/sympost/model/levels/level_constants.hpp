#pragma once

#include <cstddef>
#include <sympost/core/eigen.hpp>
#include <vector>

namespace sympost {

/// How a formula's constants differ among the levels of one category.
struct LevelConstants {
  std::size_t category = 0;
  /// By constant, the standard deviation among levels of what it does alone.
  Eigen::VectorXd spread;
  Eigen::MatrixXd offsets;  ///< from the typical values, as constants by levels
  /// Of the covariance of each level's constants, and last of the typical ones. It is empty if the
  /// formula has no covariance.
  std::vector<Eigen::MatrixXd> roots;
  /// How far each moves with one standard deviation of a factor on the whole curve.
  Eigen::VectorXd together = Eigen::VectorXd::Zero(spread.size());

  [[nodiscard]] bool differs(Eigen::Index constant) const {
    return spread[constant] != 0 || together[constant] != 0;
  }
};

/// The same for all categories by which any constant differs. At a row, the variance is that by
/// `base_root`, plus what the root of each of its levels has beyond that.
struct ByLevel {
  std::vector<LevelConstants> categories;
  Eigen::MatrixXd base_root;

  [[nodiscard]] bool empty() const { return categories.empty(); }
};

}  // namespace sympost
