#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <sympost/formula/evaluator.hpp>
#include <utility>
#include <vector>

namespace sympost::detail {

/// The parts of a formula that depend on a column, and at whose zeros it divides by zero.
inline std::vector<Formula> denominators(const Formula& formula) {
  const auto code = formula.code();
  std::vector<std::uint32_t> starts;
  find_subtree_starts(code, starts);
  std::vector<Formula> found;
  std::vector<char> divides(code.size());
  for (std::size_t i = code.size(); i-- > 0;) {
    const Op op = code[i].op;
    if (op == Op::multiply || op == Op::divide || op == Op::power) {
      const bool reciprocal =
          op == Op::power && (code[i - 1].value < 0 || code[i - 1].op == Op::negate);
      divides[starts[i - 1] - 1] = static_cast<char>(divides[i] != char{reciprocal});
      divides[i - 1] = static_cast<char>(op != Op::power && divides[i] != char{op == Op::divide});
    } else if (op == Op::abs || op == Op::sqrt || op == Op::negate) {
      divides[i - 1] = divides[i];
    } else if (divides[i] != 0) {
      Formula part({code.begin() + starts[i], code.begin() + i + 1});
      if (part.uses_any_column()) found.push_back(std::move(part));
    }
  }
  return found;
}

/// The logarithm of Occam's factor for fitted poles among the rows. A pole that is put next to one
/// row can absorb that row's error alone, and the rank of the Jacobian does not show how finely it
/// was placed. Its factor is the distance to the nearest row, as a share of the denominator's
/// range.
inline double log_pole_factor(const Formula& formula, const OperatorTable& operators,
                              const Columns<double>& inputs) {
  double log_factor = 0;
  for (const Formula& denominator : denominators(formula)) {
    if (denominator.constant_count() == 0) continue;
    const Eigen::VectorXd values = Evaluator<double>(operators).values(denominator, inputs);
    const double low = values.minCoeff();
    const double high = values.maxCoeff();
    if (low < 0 && high > 0) log_factor += std::log(values.cwiseAbs().minCoeff() / (high - low));
  }
  return log_factor;
}

}  // namespace sympost::detail
