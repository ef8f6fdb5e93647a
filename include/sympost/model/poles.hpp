#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <sympost/formula/evaluator.hpp>
#include <vector>

namespace sympost::detail {

/// The logarithm of Occam's factor for fitted poles among the rows. A pole that is put next to one
/// row can absorb that row's error alone, and the rank of the Jacobian does not show how finely it
/// was placed. Its factor is the distance to the nearest row, as a share of the denominator's
/// range.
inline double log_pole_factor(const Formula& formula, const OperatorTable& operators,
                              const Columns<double>& inputs) {
  const auto code = formula.code();
  std::vector<std::uint32_t> starts;
  find_subtree_starts(code, starts);
  double log_factor = 0;
  for (std::size_t i = 2; i < code.size(); ++i) {
    const bool reciprocal = code[i].op == Op::power && code[i - 1].value < 0;
    if (code[i].op != Op::divide && !reciprocal) continue;
    const std::size_t last = reciprocal ? i - 2 : i - 1;
    const Formula denominator({code.begin() + starts[last], code.begin() + last + 1});
    if (denominator.constant_count() == 0 || !denominator.uses_any_column()) continue;
    const Eigen::VectorXd values = Evaluator<double>(operators).values(denominator, inputs);
    const double low = values.minCoeff();
    const double high = values.maxCoeff();
    if (low < 0 && high > 0) log_factor += std::log(values.cwiseAbs().minCoeff() / (high - low));
  }
  return log_factor;
}

}  // namespace sympost::detail
