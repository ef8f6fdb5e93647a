#pragma once

#include <cmath>
#include <sympost/core/random.hpp>
#include <sympost/model/least_squares/projection.hpp>
#include <sympost/model/least_squares/sites.hpp>
#include <vector>

namespace sympost::detail {

/// Solves for the constants that are linear in a part of a formula, though not in the whole.
class InnerFit {
 public:
  [[nodiscard]] std::uint64_t work() const { return projection_.work(); }

  /// Brings the subtree from `start` to `node` nearest to the rows' `y`, and returns the sum of
  /// squares that is left. Where that is infinite, the formula is as it was.
  double solve(Formula& formula, std::size_t start, std::size_t node, const WeightedRows& rows) {
    const auto code = formula.code().subspan(start, node + 1 - start);
    const Formula part({code.begin(), code.end()});
    projection_.prepare(part, {});
    Linearisation point{.constants = part.constants()};
    if (!projection_.evaluate(rows, point)) return infinity;
    std::vector<double> constants = formula.constants();
    for (std::size_t i = 0; i < code.size(); ++i) {
      if (code[i].op == Op::constant)
        constants[code[i].index] = point.constants[part.code()[i].index];
    }
    formula.set_constants(constants);
    return point.rss;
  }

  /// Straightens the measurements, as a plot of log y or of 1/y does: undoes the formula from the
  /// outside, along a random path, and solves where that ends. It gives 1/(a + b*x) or exp(a - k*x)
  /// the target's scale. The rows need a `sample`.
  bool straighten(Formula& formula, const WeightedRows& rows, Random& random) {
    const RowSample& sample = *rows.sample;
    tree_.prepare(formula);
    tape_.forward(formula.code(), formula.constants().data(), *rows.operators, sample.x, 0);
    targets_.assign(tape_.rows(), 0);
    weights_.assign(tape_.rows(), 0);
    for (std::size_t i = 0; i < sample.rows.size(); ++i) {
      targets_[i] = rows.y[sample.rows[i]];
      weights_[i] = rows.weights[sample.rows[i]];
    }
    std::size_t node = formula.size() - 1;
    for (bool inside = false; arity(tree_.op(node)) > 0 && !(inside && random.chance(stops));) {
      const Op op = tree_.op(node);
      const bool left = arity(op) == 2 && tree_.holds_constant(tree_.left(node)) &&
                        (!tree_.holds_constant(node - 1) || random.chance(0.5));
      if (!undo(node, left)) return false;
      inside = inside || !(tree_.is_sum(node) || op == Op::multiply || op == Op::negate ||
                           (op == Op::divide && left));
      node = left ? tree_.left(node) : node - 1;
    }
    const WeightedRows inner{rows.operators, &sample.x, targets_.data(), weights_.data()};
    return solve(formula, tree_.start(node), node, inner) < infinity;
  }

 private:
  static constexpr double stops = 0.7;  ///< at each node inside a function or a denominator

  struct Inverse {
    double value;
    double slope;  ///< of the node by its operand
  };

  /// What an operand must be for the node to be `t`, if the other operand stays `other`.
  static Inverse inverse(Op op, bool left, double t, double other) {
    // clang-format off
    switch (op) {
      case Op::add: return {t - other, 1};
      case Op::subtract: return {left ? t + other : other - t, 1};
      case Op::negate: return {-t, 1};
      case Op::multiply: return {t / other, other};
      case Op::divide: return left ? Inverse{t * other, 1 / other} : Inverse{other / t, t * t / other};
      case Op::exp: return {std::log(t), t};
      case Op::log: return {std::exp(t), std::exp(-t)};
      case Op::sqrt: return {t * t, 1 / t};
      case Op::tanh: return {std::atanh(t), 1 - (t * t)};
      case Op::power: return left ? Inverse{std::pow(t, 1 / other), std::pow(t, 1 - (1 / other))}
                                  : Inverse{std::log(t) / std::log(other), t * std::log(other)};
      default: return {not_a_number, 0};
    }
    // clang-format on
  }

  /// Rows without an inverse lose their weight; false if all do.
  bool undo(std::size_t node, bool left) {
    const Op op = tree_.op(node);
    const auto other = tape_.value(left || arity(op) == 1 ? node - 1 : tree_.left(node));
    bool any = false;
    for (std::size_t i = 0; i < targets_.size(); ++i) {
      const auto [value, slope] = inverse(op, left, targets_[i], other.values[i & other.mask]);
      const bool usable = std::isfinite(value) && std::isnormal(weights_[i] * slope);
      targets_[i] = usable ? value : 0;
      weights_[i] = usable ? weights_[i] * slope : 0;
      any = any || usable;
    }
    return any;
  }

  Projection projection_;
  BlockTape<double> tape_;
  ConstantSites tree_;
  simd::Buffer<double> targets_;
  simd::Buffer<double> weights_;
};

}  // namespace sympost::detail
