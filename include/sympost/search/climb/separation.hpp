#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <sympost/formula/evaluator.hpp>
#include <sympost/search/climb/sites.hpp>
#include <vector>

namespace sympost::detail {

/// A curve as a product of powers of some columns, times a function of the others. A formula that
/// only approximates the law still shows which those are: ∂log f/∂log x is the same on most rows.
struct Separation {
  Separation(const Formula& formula, std::span<const std::size_t> columns, Columns<double> x,
             Evaluator<double>& evaluator) {
    constexpr double step = 1e-3;
    constexpr double tolerance = 0.15;
    constexpr double most_rows = 0.8;
    const Eigen::ArrayXd values = evaluator.values(formula, x);
    for (const std::size_t column : columns) {
      if (!formula.uses(column)) continue;
      Eigen::Map<Eigen::ArrayXd> input(x.column(column), values.size());
      input *= 1 + step;
      Eigen::ArrayXd slopes = ((evaluator.values(formula, x).array() / values) - 1) / step;
      input /= 1 + step;
      slopes = slopes.isFinite().select(slopes, infinity);
      const auto middle = slopes.begin() + (slopes.size() / 2);
      std::nth_element(slopes.begin(), middle, slopes.end());
      const double exponent = std::round(2 * *middle) / 2;
      // A column that matters little may matter in any way.
      if (exponent != 0 &&
          ((slopes - exponent).abs() < tolerance).cast<double>().mean() > most_rows) {
        powers.factors.push_back(algebra::variable(column, algebra::halves(exponent)));
      } else {
        others.push_back(column);
      }
    }
  }

  [[nodiscard]] bool splits() const { return !powers.factors.empty() && !others.empty(); }

  algebra::Term powers;
  std::vector<std::size_t> others;  ///< of those that the formula uses
};

}  // namespace sympost::detail
