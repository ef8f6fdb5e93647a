#pragma once

#include <string>
#include <sympost/core/compiled.hpp>
#include <sympost/formula/vocabulary.hpp>
#include <sympost/model/forward/predictions.hpp>
#include <sympost/posterior/prediction/level_curve.hpp>

namespace sympost::detail {

SYMPOST_API Eigen::VectorXd formula_values(const Formula& formula, const Vocabulary& vocabulary,
                                           const AnyForwardModel& model, const Eigen::MatrixXd& x,
                                           const ByLevel& by_level, Eigen::Index categories) {
  const Eigen::Index inputs = std::ssize(vocabulary.columns());
  if (x.cols() != inputs && x.cols() != inputs + categories) {
    throw InputError("the formula takes " + std::to_string(inputs) + " inputs in each row, not " +
                     std::to_string(x.cols()));
  }
  if (x.cols() == inputs || by_level.empty())
    return Predictions(model, vocabulary.operators())(formula, x);
  const Eigen::MatrixXd levels = x.rightCols(x.cols() - inputs);
  return LevelCurve(formula, vocabulary.operators(), by_level, x, levels).means();
}

}  // namespace sympost::detail
