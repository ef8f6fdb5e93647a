#pragma once

#include <string>
#include <sympost/core/compiled.hpp>
#include <sympost/formula/vocabulary.hpp>
#include <sympost/model/forward/predictions.hpp>

namespace sympost::detail {

SYMPOST_API Eigen::VectorXd formula_values(const Formula& formula, const Vocabulary& vocabulary,
                                           const AnyForwardModel& model, const Eigen::MatrixXd& x) {
  const auto given = static_cast<std::size_t>(x.cols());
  if (given != vocabulary.columns().size()) {
    throw InputError("the formula takes " + std::to_string(vocabulary.columns().size()) +
                     " inputs in each row, not " + std::to_string(given));
  }
  return Predictions(model, vocabulary.operators())(formula, x);
}

}  // namespace sympost::detail
