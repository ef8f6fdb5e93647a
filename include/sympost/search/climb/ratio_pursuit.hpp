#pragma once

#include <Eigen/Cholesky>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <sympost/formula/evaluator.hpp>
#include <sympost/search/climb/pursuit.hpp>
#include <utility>

namespace sympost::detail {

/// Seeks y = P/Q, which is linear as y·Q = P (Levy, 1959). P is made of an index's terms, and Q of
/// some of a few given ones.
class RatioPursuit {
 public:
  /// The first of `below` stays in Q as it is. `y` is weighted.
  RatioPursuit(algebra::Sum below, const Eigen::VectorXd& y, const Columns<double>& x,
               Evaluator<double>& evaluator)
      : below_(std::move(below)),
        x_(&x),
        evaluator_(&evaluator),
        columns_(y.size(), below_.size()) {
    for (std::size_t k = 0; k < below_.size(); ++k)
      columns_.col(static_cast<Eigen::Index>(k)) = y.cwiseProduct(values({below_[k]}));
  }

  /// P/Q, or no factors if none was found. P is times `multiplier`, which holds the weights.
  algebra::Term run(const TermIndex& index, const Eigen::VectorXd& multiplier, std::size_t most,
                    Random& random) {
    const Eigen::VectorXd target = columns_.col(0);
    Eigen::MatrixXd others = columns_.rightCols(columns_.cols() - 1);
    Pursuit pursuit(index, multiplier, target, random);
    for (const auto& column : others.colwise()) pursuit.set_aside(column);
    algebra::Sum above = pursuit.run(most);
    work_ = pursuit.work();
    if (above.empty()) return {};

    const Eigen::VectorXd lengths = others.colwise().norm();
    others.array().rowwise() /= lengths.transpose().array();
    const Eigen::VectorXd rest = multiplier.cwiseProduct(values(above)) - target;
    const Eigen::MatrixXd gram = others.transpose().lazyProduct(others);
    const Eigen::VectorXd parts = gram.llt().solve(others.transpose() * rest);
    algebra::Sum kept = algebra::sum_of(below_[0]);
    for (Eigen::Index k = 0; k < parts.size(); ++k) {
      if (!(std::abs(parts[k]) > least_part * target.norm())) continue;
      kept.push_back({algebra::Scalar::constant(parts[k] / lengths[k]), below_[k + 1].factors});
    }
    if (kept.size() < 2) return {};
    return {{}, {algebra::group(std::move(above)), algebra::group(std::move(kept), {-1})}};
  }

  [[nodiscard]] std::uint64_t work() const { return work_; }

 private:
  static constexpr double least_part = 0.12;  ///< of the first term of Q, that another must reach

  Eigen::VectorXd values(const algebra::Sum& sum) {
    return evaluator_->values(algebra::to_formula(sum), *x_);
  }

  algebra::Sum below_;
  const Columns<double>* x_;
  Evaluator<double>* evaluator_;
  Eigen::MatrixXd columns_;  ///< y times each term of `below_`
  std::uint64_t work_ = 0;
};

}  // namespace sympost::detail
