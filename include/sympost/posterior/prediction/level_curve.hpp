#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <string>
#include <sympost/model/levels/level_constants.hpp>
#include <sympost/model/levels/varied_curve.hpp>
#include <vector>

namespace sympost::detail {

/// A fitted formula on rows that have levels. A level of NaN is a new one.
class LevelCurve {
 public:
  /// `levels` is rows by categories. It and `by_level` must outlive the curve.
  LevelCurve(const Formula& formula, const OperatorTable& operators, const ByLevel& by_level,
             const Eigen::MatrixXd& x, const Eigen::MatrixXd& levels)
      : by_level_(&by_level), levels_(&levels), jacobian_(x.rows(), formula.constant_count()) {
    const Columns<double> columns(x);
    VariedCurve curve;
    curve.reset(formula, formula.constants(), columns);
    for (const LevelConstants& part : by_level.categories) {
      for (Eigen::Index k = 0; k < part.spread.size(); ++k) {
        if (!part.differs(k)) continue;
        curve.shift(k, [&](std::size_t row) {
          const Eigen::Index level = level_of(part, static_cast<Eigen::Index>(row));
          return level < part.offsets.cols() ? part.offsets(k, level) : 0;
        });
      }
    }
    std::vector<double> means;
    curve.evaluate(operators, means);
    means_ = Eigen::Map<const Eigen::VectorXd>(means.data(), x.rows());
    for (Eigen::Index k = 0; k < jacobian_.cols(); ++k)
      std::copy_n(curve.slope(k), x.rows(), jacobian_.col(k).data());
  }

  [[nodiscard]] const Eigen::VectorXd& means() const { return means_; }
  [[nodiscard]] const Eigen::MatrixXd& jacobian() const { return jacobian_; }

  /// The number of levels stands for a new one.
  [[nodiscard]] Eigen::Index level_of(const LevelConstants& part, Eigen::Index row) const {
    const double level = (*levels_)(row, static_cast<Eigen::Index>(part.category));
    if (std::isnan(level)) return part.offsets.cols();
    if (level >= 0 && level < static_cast<double>(part.offsets.cols()) &&
        level == std::floor(level))
      return static_cast<Eigen::Index>(level);
    throw InputError("a level must be given by its number, from 0 to " +
                     std::to_string(part.offsets.cols() - 1) + ", or as NaN if it is new");
  }

  /// The curve's standard error. `widening` is by category, for the spread of a new level.
  [[nodiscard]] double sd(Eigen::Index row, std::span<const double> widening) const {
    const Eigen::VectorXd slopes = jacobian_.row(row).transpose();
    const auto variance_by = [&](const Eigen::MatrixXd& root) {
      double sum = 0;
      for (const auto column : root.colwise()) sum += std::pow(column.dot(slopes), 2);
      return sum;
    };
    const double base = variance_by(by_level_->base_root);
    double variance = base;
    double least = infinity;
    for (const LevelConstants& part : by_level_->categories) {
      const Eigen::Index level = level_of(part, row);
      double own = variance_by(part.roots[level]);
      if (level == part.offsets.cols()) {
        own +=
            std::pow(widening[part.category], 2) * (slopes.cwiseProduct(part.spread).squaredNorm() +
                                                    std::pow(slopes.dot(part.together), 2));
      }
      variance += own - base;
      least = std::min(least, own);
    }
    return std::sqrt(std::max(variance, least));
  }

 private:
  const ByLevel* by_level_;
  const Eigen::MatrixXd* levels_;
  Eigen::VectorXd means_;
  Eigen::MatrixXd jacobian_;
};

}  // namespace sympost::detail
