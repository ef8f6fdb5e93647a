#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <sympost/core/eigen.hpp>
#include <sympost/formula/formula.hpp>
#include <tuple>
#include <vector>

namespace sympost::detail {

/// Turns the constants that the data hardly need into 0, ±1 or a round exponent, the cheapest
/// first, while the others make up for it: the optimal brain surgeon of Hassibi and Stork (1993).
class Pruning {
 public:
  /// `slopes` is by the formula's constants, in units of the noise.
  Pruning(const Formula& formula, const Eigen::MatrixXd& slopes)
      : code_(formula.code().begin(), formula.code().end()), values_(formula.constants()) {
    const Eigen::ArrayXd lengths = slopes.colwise().norm();
    scales_ = (lengths > 0).select(lengths.inverse(), 1);
    const Eigen::MatrixXd scaled = slopes.array().rowwise() * scales_.transpose();
    covariance_ = scaled.transpose().lazyProduct(scaled);
    covariance_.diagonal().array() += ridge;
    for (Eigen::Index k = 0; k < covariance_.rows(); ++k) {  // Goodnight's sweep inverts it
      const Eigen::VectorXd column = covariance_.col(k);
      covariance_ -= column.lazyProduct(column.transpose()) / column[k];
      covariance_.row(k) = covariance_.col(k) = column / column[k];
      covariance_(k, k) = -1 / column[k];
    }
    covariance_ *= -1;
  }

  /// Fixes unnamed constants among the nodes from `first` up to `end`, while each costs less than
  /// `price` nats. Returns whether it fixed any.
  bool run(std::size_t first, std::size_t end, double price) {
    for (bool any = false;; any = true) {
      std::size_t cheapest = end;
      double target = 0;
      double least = price;
      for (std::size_t i = first; i < end; ++i) {
        if (code_[i].op != Op::constant || code_[i].name != 0) continue;
        const Eigen::Index k = code_[i].index;
        const bool exponent = i + 1 < end && code_[i + 1].op == Op::power;
        const double round =
            exponent ? std::round(2 * values_[k]) / 2 : std::copysign(1, values_[k]);
        for (const double value : {0.0, round}) {
          // A term that goes takes the prior's price with it, and a round value saves only its own.
          const double cost = std::pow((values_[k] - value) / scales_[k], 2) / covariance_(k, k) /
                              (value == 0 ? 2 : 1);
          if (cost >= 0 && cost < least)
            std::tie(cheapest, target, least) = std::tuple(i, value, cost);
        }
      }
      if (cheapest == end) return any;
      fix(cheapest, target);
    }
  }

  [[nodiscard]] Formula formula() const {
    std::vector<Node> code = code_;
    for (Node& node : code) {
      if (node.op == Op::constant) node.value = values_[node.index];
    }
    return Formula(std::move(code));
  }

 private:
  static constexpr double ridge = 1e-12;

  void fix(std::size_t node, double value) {
    const Eigen::Index k = code_[node].index;
    const Eigen::VectorXd column = covariance_.col(k);
    const double step = (value - values_[k]) / scales_[k] / column[k];
    for (Eigen::Index i = 0; i < column.size(); ++i) values_[i] += step * column[i] * scales_[i];
    covariance_ -= column.lazyProduct(column.transpose()) / column[k];
    code_[node] = Node::number(value);
  }

  std::vector<Node> code_;
  std::vector<double> values_;
  Eigen::ArrayXd scales_;
  Eigen::MatrixXd covariance_;  ///< of the constants, each in units of its scale
};

}  // namespace sympost::detail
