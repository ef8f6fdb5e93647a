#pragma once

#include <cstddef>
#include <cstdint>
#include <sympost/formula/canonical.hpp>
#include <sympost/formula/evaluator.hpp>

namespace sympost::detail {

/// Where terms nearly cancel under a root, a small error leaves some row undefined, and no fit can
/// start. So this shrinks the terms that are negative there. Returns its work.
inline std::uint64_t lift(algebra::Sum& sum, const Columns<double>& x,
                          Evaluator<double>& evaluator) {
  constexpr std::size_t most_rows = 2048;
  constexpr int passes = 3;
  constexpr double margin = 0.99;
  constexpr std::uint64_t work_per_value = 3;
  if (x.rows() > most_rows) return 0;
  Eigen::ArrayXXd terms(x.rows(), sum.size());
  for (Eigen::Index k = 0; k < terms.cols(); ++k)
    terms.col(k) = evaluator.values(algebra::to_formula({sum[k]}), x);
  for (int pass = 0; pass < passes && terms.allFinite(); ++pass) {
    const Eigen::ArrayXd below = -terms.min(0).rowwise().sum();
    const Eigen::ArrayXd rooms = (below > 0).select(terms.max(0).rowwise().sum() / below, infinity);
    Eigen::Index worst = 0;
    const double room = rooms.minCoeff(&worst);
    if (room > 1 || room == 0) break;
    for (Eigen::Index k = 0; k < terms.cols(); ++k) {
      if (terms(worst, k) >= 0) continue;
      terms.col(k) *= margin * room;
      sum[k].coefficient.numerator *= margin * room;
    }
  }
  return work_per_value * static_cast<std::uint64_t>(terms.size());
}

}  // namespace sympost::detail
