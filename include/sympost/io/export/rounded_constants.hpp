#pragma once

#include <algorithm>
#include <limits>
#include <string>
#include <sympost/io/export/rounding.hpp>
#include <sympost/posterior/fitted_formula.hpp>
#include <sympost/posterior/fitted_system.hpp>
#include <vector>

namespace sympost::detail {

/// A constant's standard error if all the others were known. Where constants cancel it is far below
/// its own, and tells how many digits the curve needs.
inline double conditional_sd(Eigen::MatrixXd root, Eigen::Index constant) {
  for (Eigen::Index k = 0; k < root.rows() && root.cols() > 0; ++k) {
    if (k == constant || !(root.row(k).hypotNorm() > 0)) continue;
    const Eigen::RowVectorXd unit = root.row(k) / root.row(k).hypotNorm();
    for (Eigen::Index i = 0; i < root.rows(); ++i) root.row(i) -= root.row(i).dot(unit) * unit;
  }
  return root.cols() > 0 ? root.row(constant).hypotNorm() : 0;
}

/// Each constant, rounded to its uncertainty, or less where that would move the curve.
inline std::vector<std::string> rounded_constants(const FittedFormula& fitted) {
  constexpr double slack = 3;  // the last digit is a tenth of the error, or less
  std::vector<std::string> texts;
  texts.reserve(fitted.constants.size());
  for (const FittedConstant& constant : fitted.constants) {
    double error = constant.sd.value_or(0);
    if (fitted.covariance_root) {
      const double alone = conditional_sd(*fitted.covariance_root, std::ssize(texts));
      if (alone > std::numeric_limits<double>::epsilon() * error)
        error = std::min(error, slack * alone);
    }
    texts.push_back(rounded_to_error(constant.value, error));
  }
  return texts;
}

inline std::vector<std::string> rounded_constants(const FittedSystem& system) {
  return rounded_constants(
      FittedFormula{.constants = system.constants, .covariance_root = system.covariance_root});
}

}  // namespace sympost::detail
