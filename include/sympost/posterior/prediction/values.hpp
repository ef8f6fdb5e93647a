#pragma once

#include <sympost/core/compiled.hpp>
#include <sympost/formula/evaluator.hpp>

namespace sympost::detail {

SYMPOST_API Eigen::VectorXd formula_values(const Formula& formula, const OperatorTable& operators,
                                           const Eigen::Ref<const Eigen::MatrixXd>& x) {
  return Evaluator(operators).values(formula, Columns<double>(x));
}

}  // namespace sympost::detail
