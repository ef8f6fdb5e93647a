#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numbers>
#include <span>
#include <sympost/formula/operators.hpp>
#include <vector>

namespace sympost::detail {

inline constexpr std::size_t max_states = 8;
using State = std::array<double, max_states>;

/// Each state's derivative as postfix code. The columns are the states, the inputs and the time.
/// A constant's `index` is its place among those of the whole system.
using Equations = std::vector<std::vector<Node>>;

/// Evaluates all the equations at one point, each repeated subtree once. An integrator asks for one
/// point after another, which the evaluator's blocks of rows cannot speed up.
class RightHandSide {
 public:
  /// The operators must outlive it.
  RightHandSide(const Equations& equations, std::size_t inputs, std::size_t constants,
                const OperatorTable& operators)
      : operators_(&operators),
        first_constant_(equations.size() + inputs + 1),
        first_result_(first_constant_ + constants),
        cells_(first_result_) {
    for (const std::vector<Node>& code : equations) {
      std::vector<Cell> stack;
      for (const Node& node : code) {
        const Cell right = arity(node.op) > 0 ? pop(stack) : 0;
        const Cell left = arity(node.op) > 1 ? pop(stack) : right;
        stack.push_back(arity(node.op) == 0 ? leaf(node) : operation(node, left, right));
      }
      outputs_.push_back(stack.back());
    }
  }

  [[nodiscard]] std::size_t states() const { return outputs_.size(); }

  [[nodiscard]] bool holds_time() const { return holds_time_; }

  void set_constants(std::span<const double> values) {
    std::ranges::copy(values, cells_.data() + first_constant_);
  }

  /// The values of the inputs, for the caller to set.
  [[nodiscard]] std::span<double> inputs() {
    return std::span(cells_).subspan(states(), first_constant_ - states() - 1);
  }

  void operator()(const State& x, State& slopes, double time) {
    double* const cells = cells_.data();
    for (std::size_t s = 0; s < states(); ++s) cells[s] = x[s];
    cells[first_constant_ - 1] = time;
    for (const Step& step : steps_) cells[step.out] = apply(step, cells[step.a], cells[step.b]);
    slopes = {};
    for (std::size_t s = 0; s < states(); ++s) slopes[s] = cells[outputs_[s]];
  }

 private:
  using Cell = std::uint32_t;

  struct Step {
    Op op;
    std::uint16_t function;
    Cell a;
    Cell b;
    Cell out;
  };

  static Cell pop(std::vector<Cell>& stack) {
    const Cell top = stack.back();
    stack.pop_back();
    return top;
  }

  Cell new_cell(double value) {
    cells_.push_back(value);
    return static_cast<Cell>(cells_.size() - 1);
  }

  Cell leaf(const Node& node) {
    holds_time_ = holds_time_ || (node.op == Op::variable && node.index + 1U == first_constant_);
    if (node.op == Op::variable) return node.index;
    if (node.op == Op::constant) return static_cast<Cell>(first_constant_ + node.index);
    const double value = node.op == Op::pi ? std::numbers::pi : node.value;
    const auto known =
        std::find(cells_.data() + first_result_, cells_.data() + cells_.size(), value) -
        cells_.data();
    return known < std::ssize(cells_) ? static_cast<Cell>(known) : new_cell(value);
  }

  /// The cell of a result holds NaN until it is evaluated, so any other value there is a number.
  Cell operation(const Node& node, Cell a, Cell b) {
    constexpr double most_products = 6;
    const double n = cells_[b];
    if (node.op == Op::power && n >= 2 && n <= most_products && n == std::trunc(n)) {
      Cell product = a;
      for (int k = 1; k < static_cast<int>(n); ++k) product = operation({Op::multiply}, product, a);
      return product;
    }
    for (const Step& step : steps_) {
      if (step.op == node.op && step.function == node.index && step.a == a && step.b == b)
        return step.out;
    }
    steps_.push_back({node.op, node.index, a, b, new_cell(not_a_number)});
    return steps_.back().out;
  }

  [[nodiscard, gnu::always_inline]] double apply(const Step& step, double a, double b) const {
    if (step.op == Op::multiply) return a * b;
    if (step.op == Op::add) return a + b;
    // clang-format off
    switch (step.op) {
      case Op::subtract: return a - b;
      case Op::divide: return a / b;
      case Op::power: return std::pow(a, b);
      case Op::negate: return -a;
      case Op::sqrt: return std::sqrt(a);
      case Op::exp: return std::exp(a);
      case Op::log: return std::log(a);
      case Op::sin: return std::sin(a);
      case Op::cos: return std::cos(a);
      case Op::tanh: return std::tanh(a);
      case Op::asin: return std::asin(a);
      case Op::abs: return std::abs(a);
      default: return operators_->all()[step.function].value(a, b);
    }
    // clang-format on
  }

  const OperatorTable* operators_;
  std::size_t first_constant_;
  std::size_t first_result_;
  std::vector<double> cells_;  ///< the columns, the constants, and then numbers and results
  std::vector<Step> steps_;
  std::vector<Cell> outputs_;
  bool holds_time_ = false;
};

}  // namespace sympost::detail
