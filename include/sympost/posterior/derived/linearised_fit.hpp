#pragma once

#include <cstdint>
#include <sympost/model/forward/predictions.hpp>
#include <sympost/posterior/fitted_formula.hpp>
#include <sympost/posterior/prediction/level_curve.hpp>
#include <vector>

namespace sympost::detail {

/// A fit's curve at some rows. Its errors are `spread` times independent standard ones, of which
/// each `block` of rows has its own.
struct LinearisedFit {
  /// What a row without a known level stands for. All new levels are taken to be one.
  enum class NoLevel : std::uint8_t { is_typical, is_new };

  Eigen::VectorXd means;
  Eigen::MatrixXd spread;
  std::vector<Eigen::Index> blocks;

  /// A row's errors are those of its first level that is known, or else those of the typical curve.
  /// Further categories only add to their size.
  LinearisedFit(const FittedFormula& fitted, const Eigen::MatrixXd& x,
                const Eigen::MatrixXd& levels, NoLevel no_level = NoLevel::is_typical)
      : blocks(x.rows()) {
    const OperatorTable& operators = fitted.vocabulary->operators();
    if (fitted.by_level.empty()) {
      Eigen::MatrixXd jacobian;
      means = Predictions(fitted.forward, operators)(fitted.formula, x, jacobian);
      spread = jacobian.lazyProduct(*fitted.covariance_root);
      return;
    }
    const LevelCurve curve(fitted.formula, operators, fitted.by_level, x, levels);
    const std::vector<double> widening(levels.cols(), no_level == NoLevel::is_new ? 1 : 0);
    means = curve.means();
    spread.setZero(x.rows(), (2 * curve.jacobian().cols()) + 1);
    for (Eigen::Index i = 0; i < x.rows(); ++i) {
      const Eigen::MatrixXd* root = &*fitted.covariance_root;
      for (const LevelConstants& part : fitted.by_level.categories) {
        const Eigen::Index level = curve.level_of(part, i);
        if (level == part.offsets.cols()) continue;
        root = &part.roots[level];
        blocks[i] = level + 1;
        break;
      }
      for (Eigen::Index j = 0; j < root->cols(); ++j)
        spread(i, j) = curve.jacobian().row(i).dot(root->col(j));
      if (blocks[i] == 0 && no_level == NoLevel::is_new) {
        const LevelConstants& part = fitted.by_level.categories[0];
        const Eigen::Index count = part.spread.size();
        spread.row(i).segment(count, count) =
            curve.jacobian().row(i).cwiseProduct(part.spread.transpose());
        spread(i, 2 * count) = curve.jacobian().row(i).dot(part.together);
      }
      if (fitted.by_level.categories.size() > 1 && spread.row(i).norm() > 0)
        spread.row(i) *= curve.sd(i, widening) / spread.row(i).norm();
    }
  }
};

}  // namespace sympost::detail
