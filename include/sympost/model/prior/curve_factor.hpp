#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <span>
#include <sympost/model/constraint.hpp>
#include <sympost/model/forward/predictions.hpp>
#include <sympost/model/score.hpp>
#include <vector>

namespace sympost::detail {

/// The logarithm of the constraints' factors on a fitted curve. Where constants differ by level,
/// each constraint judges the typical curve and that of every level, and the worst counts.
inline double log_curve_factor(std::span<const AnyConstraint> constraints, const Formula& formula,
                               const Score& score, const OperatorTable& operators,
                               const Eigen::MatrixXd& x, std::uint64_t& work) {
  double sum = 0;
  for (const AnyConstraint& constraint : constraints) {
    if (!constraint.on_curve || sum == -infinity) continue;
    Evaluator<double> evaluator(operators);
    Formula own = formula;
    const auto judge = [&] {
      return checked_log_factor(constraint,
                                constraint.on_curve(EvaluatedCurve(own, evaluator, work), x));
    };
    double worst = judge();
    const std::vector<double> typical = formula.constants();
    for (const LevelConstants& part : score.levels.table(typical, score.noise).categories) {
      for (Eigen::Index level = 0; level < part.offsets.cols() && worst > -infinity; ++level) {
        std::vector<double> values = typical;
        for (Eigen::Index k = 0; k < part.offsets.rows(); ++k) values[k] += part.offsets(k, level);
        own.set_constants(values);
        worst = std::min(worst, judge());
      }
    }
    sum += worst;
  }
  return sum;
}

}  // namespace sympost::detail
