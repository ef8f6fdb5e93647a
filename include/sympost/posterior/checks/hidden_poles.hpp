#pragma once

#include <algorithm>
#include <cmath>
#include <sympost/core/math.hpp>
#include <sympost/core/subset.hpp>
#include <sympost/formula/evaluator.hpp>
#include <sympost/model/prior/poles.hpp>
#include <utility>

namespace sympost::detail {

inline std::vector<Formula> denominators(const Formula& formula) {
  const auto code = formula.code();
  std::vector<std::uint32_t> starts;
  std::vector<char> divides;
  find_subtree_starts(code, starts);
  mark_denominators(code, starts, divides);
  std::vector<Formula> found;
  for (std::size_t i = 0; i < code.size(); ++i) {
    if (divides[i] != 0)
      found.emplace_back(std::vector(code.begin() + starts[i], code.begin() + i + 1));
  }
  return found;
}

/// Finds poles that lie between rows which give no sign of them. A formula with one fits the data,
/// and is wildly wrong on some later row.
class PoleFinder {
 public:
  PoleFinder(const Eigen::MatrixXd& x, const OperatorTable& operators)
      : operators_(&operators), x_(thinned(x)), columns_(x_) {}

  [[nodiscard]] bool hides_a_pole(const Formula& formula) const {
    Evaluator<double> evaluator(*operators_);
    for (const Formula& denominator : denominators(formula)) {
      const Eigen::ArrayXd d = evaluator.values(denominator, columns_);
      Eigen::Index below = 0;
      Eigen::Index above = 0;
      if (d.hasNaN() || !std::isfinite((d < 0).select(-d, infinity).minCoeff(&below) +
                                       (d > 0).select(d, infinity).minCoeff(&above))) {
        continue;
      }
      const Eigen::ArrayXd f = evaluator.values(formula, columns_);
      if (stands_out(f, d.abs())) continue;

      // Where the numerator vanishes too, as in sin(x)/x, the formula stays small.
      Eigen::MatrixXd ends(2, x_.cols());
      ends << x_.row(below), x_.row(above);
      for (int round = 0; round < closings; ++round) ends = closer(ends, denominator, evaluator);
      const Eigen::ArrayXd there = evaluator.values(formula, Columns<double>(ends));
      if ((there.abs() > runaway * std::max(std::abs(f[below]), std::abs(f[above]))).any())
        return true;
    }
    return false;
  }

 private:
  static constexpr Eigen::Index most_rows = 1000;
  static constexpr int closings = 4;      ///< steps towards a pole
  static constexpr double runaway = 100;  ///< times the value at the nearest rows

  static Eigen::MatrixXd thinned(const Eigen::MatrixXd& x) {
    const auto rows = random_subset(x.rows(), most_rows);
    Eigen::MatrixXd kept(rows.size(), x.cols());
    for (Eigen::Index i = 0; i < kept.rows(); ++i) kept.row(i) = x.row(rows[i]);
    return kept;
  }

  /// Whether the values are further from their median, on average, in the tenth of the rows that
  /// are nearest a pole than in all.
  static bool stands_out(const Eigen::ArrayXd& values, const Eigen::ArrayXd& distances) {
    Eigen::ArrayXd sorted = distances;
    double* const edge = sorted.data() + (sorted.size() / 10);
    std::nth_element(sorted.data(), edge, sorted.data() + sorted.size());
    const Eigen::ArrayXd near = (distances <= *edge).cast<double>();
    const Eigen::ArrayXd deviations =
        (values - median({values.data(), values.data() + values.size()})).abs();
    return (near * deviations).sum() >= near.sum() * deviations.mean();
  }

  /// The 31st part of the line between two points in which a denominator passes through zero.
  static Eigen::MatrixXd closer(const Eigen::MatrixXd& ends, const Formula& denominator,
                                Evaluator<double>& evaluator) {
    constexpr int parts = 31;
    Eigen::MatrixXd line(parts + 1, ends.cols());
    for (int i = 0; i <= parts; ++i) {
      const double share = static_cast<double>(i) / parts;
      line.row(i) = ((1 - share) * ends.row(0)) + (share * ends.row(1));
    }
    const Eigen::VectorXd d = evaluator.values(denominator, Columns<double>(line));
    std::pair<double, int> gentlest{infinity, 0};  // a steep crossing is the denominator's own pole
    for (int i = 0; i < parts; ++i) {
      if (d[i] * d[i + 1] <= 0) gentlest = std::min(gentlest, {std::abs(d[i] - d[i + 1]), i});
    }
    return line.middleRows(gentlest.second, 2);
  }

  const OperatorTable* operators_;
  Eigen::MatrixXd x_;
  Columns<double> columns_;
};

}  // namespace sympost::detail
