#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <sympost/formula/formula.hpp>
#include <sympost/model/units/dimension.hpp>
#include <sympost/model/units/product_odds.hpp>
#include <unordered_map>
#include <utility>
#include <vector>

namespace sympost::detail {

/// How unlikely the default grammar is to give a formula's terms, by chance, the dimensions that
/// their places ask for.
class Coincidence {
 public:
  Coincidence() = default;

  /// Convolves the distribution of one factor's dimension with itself.
  explicit Coincidence(const std::vector<Dimension>& dimensions) {
    std::map<double, double> columns;
    double dimensional = 0;
    for (const Dimension& dimension : dimensions) {
      codes_.push_back(code_of(dimension));
      if (dimension.pure()) continue;
      ++columns[codes_.back()];
      ++dimensional;
    }
    std::vector<std::pair<double, double>> steps;  // a chance and a code
    for (const auto& [code, count] : columns) {
      for (const auto& [exponent, chance] : ProductOdds::exponents)
        steps.emplace_back(chance * count / dimensional, exponent * code);
    }
    std::ranges::sort(steps, std::greater());
    // The chance of a further factor with a dimension, past any number of others.
    const double share = ProductOdds::column * dimensional / static_cast<double>(dimensions.size());
    const double more = ProductOdds::more * share / (1 - (ProductOdds::more * (1 - share)));
    std::map<std::int64_t, std::pair<double, double>> products{{0, {1 - more, 0}}};
    while (!products.empty()) {
      for (const auto& [key, product] : std::exchange(products, {})) {
        for (const auto& [chance, code] : steps) {
          const double mass = product.first * chance;
          if (mass < negligible) break;
          const double sum = product.second + code;
          chances_[key_of(sum)] += mass;
          products.try_emplace(key_of(sum), 0, sum).first->second.first += more * mass;
        }
      }
    }
  }

  /// −log of that chance. A term counts if it has a column with a dimension, and `pure(slot)` for
  /// its constants. In parentheses, one term only sets the dimension of the others; so too in the
  /// whole formula, unless it is `bound`.
  template <class Pure>
  [[nodiscard]] double surprise(const Formula& formula, const Pure& pure, bool bound) const {
    std::vector<Operand> stack;
    stack.reserve(usual_depth);
    double total = 0;
    for (const Node& node : formula.code()) {
      if (arity(node.op) == 0) {
        Operand& leaf = stack.emplace_back();
        if (node.op == Op::variable) leaf.code = codes_[node.index];
        leaf.counts = leaf.code != 0;
        leaf.pure = node.op != Op::constant || pure(node.index);
        if (node.op == Op::number) leaf.value = node.value;
      } else if (arity(node.op) == 2) {
        const Operand right = stack.back();
        stack.pop_back();
        total += combine(node.op, stack.back(), right);
      } else if (node.op == Op::sqrt || node.op == Op::abs) {
        total += combine(Op::power, stack.back(), {.value = node.op == Op::sqrt ? 0.5 : 1});
      } else if (node.op != Op::negate) {
        total += as_sum(std::exchange(stack.back(), {})).all;
      }
    }
    Operand whole = as_sum(stack.back());
    return total + (bound ? whole.all : as_factor(whole));
  }

 private:
  static constexpr double negligible = 3e-6;
  static constexpr double least_chance = 1e-4;
  static constexpr std::size_t usual_depth = 8;

  /// A product, by its own columns and constants, or else a sum.
  struct Operand {
    double code = 0;
    bool counts = false;
    bool pure = true;
    double value = not_a_number;  ///< of a number
    bool sum = false;
    double all = 0;           ///< the surprise of a sum's terms
    double least = infinity;  ///< that of one among those with pure constants
  };

  /// One number that adds as dimensions do. The square roots of primes are independent over the
  /// rationals, so unlike dimensions get unlike codes.
  static double code_of(const Dimension& dimension) {
    constexpr std::array<double, Dimension::bases> primes{2, 3, 5, 7, 11, 13, 17};
    double code = 0;
    for (std::size_t i = 0; i < primes.size(); ++i)
      code += dimension.powers[i] * std::sqrt(primes[i]);
    return dimension.pure() ? 0 : code;
  }

  static std::int64_t key_of(double code) { return std::llround(1e6 * code); }

  [[nodiscard]] Operand as_sum(const Operand& operand) const {
    if (operand.sum) return operand;
    Operand sum{.sum = true};
    if (operand.pure && operand.counts && std::abs(operand.code) < 1e6) {
      const auto found = chances_.find(key_of(operand.code));
      sum.all = -std::log(std::max(least_chance, found == chances_.end() ? 0 : found->second));
    }
    if (operand.pure) sum.least = sum.all;
    return sum;
  }

  /// Closes a sum's parentheses, and returns its surprise.
  static double as_factor(Operand& operand) {
    if (!operand.sum) return 0;
    const Operand sum = std::exchange(operand, {});
    return sum.all - std::min(sum.all, sum.least);
  }

  double combine(Op op, Operand& left, Operand right) const {
    if (op == Op::add || op == Op::subtract || op == Op::call2) {
      left = as_sum(left);
      right = as_sum(right);
      left.all += right.all;
      left.least = std::min(left.least, right.least);
      return 0;
    }
    if (op == Op::power) {
      const double closed = as_factor(left) + as_sum(right).all;
      if (left.counts) left.code *= right.value;
      left.value = not_a_number;
      return closed;
    }
    const double closed = as_factor(left) + as_factor(right);
    const bool times = op == Op::multiply;
    left = {.code = left.code + (times ? right.code : -right.code),
            .counts = left.counts || right.counts,
            .pure = left.pure && right.pure,
            .value = times ? left.value * right.value : left.value / right.value};
    return closed;
  }

  std::vector<double> codes_;  ///< by column
  /// Of each dimension, among the products that have a column with one.
  std::unordered_map<std::int64_t, double> chances_;
};

}  // namespace sympost::detail
