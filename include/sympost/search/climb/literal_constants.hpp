#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <sympost/formula/canonical.hpp>
#include <utility>
#include <vector>

namespace sympost::detail {

/// Carries fitted values from a canonical form back to the formula as its derivation writes it.
///
/// The canonical form merges constants across the borders of holes, as in `1 + (const + const*x)`,
/// so each of its constants is a sum or a product of powers of the literal ones. Each is given one
/// literal constant to solve for, and the equations are solved in turn (nonlinear Gauss–Seidel).
/// The spare constants stay at 1.
class LiteralConstants {
 public:
  LiteralConstants(Formula literal, const Formula& fitted)
      : literal_(std::move(literal)),
        wanted_(fitted.constants()),
        values_(literal_.constant_count(), 1.0) {}

  /// By slot of the literal formula. They only start a fit, so a failure is not reported.
  std::vector<double> solve() && {
    if (merged().size() != wanted_.size()) return std::move(values_);
    const auto pivots = choose_pivots();
    bool solved = false;
    for (int sweep = 0; sweep < max_sweeps && !solved; ++sweep) {
      solved = true;
      for (const auto& [equation, slot] : pivots) solved = solve_for(equation, slot) && solved;
    }
    return std::move(values_);
  }

 private:
  static constexpr int max_sweeps = 6;
  static constexpr double tolerance = 1e-9;  ///< relative

  std::vector<double> merged() {
    literal_.set_constants(values_);
    return canonical(literal_).constants();
  }

  std::vector<double> merged_with(std::size_t slot, double value) {
    const double kept = std::exchange(values_[slot], value);
    std::vector<double> result = merged();
    values_[slot] = kept;
    return result;
  }

  /// Pairs of an equation and a slot. The slots that disturb the fewest others are used first.
  std::vector<std::pair<std::size_t, std::size_t>> choose_pivots() {
    std::vector<std::vector<std::size_t>> moved(values_.size());
    for (std::size_t slot = 0; slot < values_.size(); ++slot) {
      const std::vector<double> marked = merged_with(slot, not_a_number);
      for (std::size_t i = 0; i < marked.size(); ++i) {
        if (std::isnan(marked[i])) moved[slot].push_back(i);
      }
    }
    std::vector<std::pair<std::size_t, std::size_t>> pivots;
    std::vector<bool> taken(wanted_.size());
    for (std::size_t count = 1; count <= wanted_.size(); ++count) {
      for (std::size_t slot = 0; slot < moved.size(); ++slot) {
        if (moved[slot].size() != count) continue;
        const auto open = std::ranges::find_if(moved[slot], [&](auto i) { return !taken[i]; });
        if (open == moved[slot].end()) continue;
        taken[*open] = true;
        pivots.emplace_back(*open, slot);
      }
    }
    return pivots;
  }

  /// Exact for a power of the constant, and for a line in it. Returns whether nothing was to do.
  bool solve_for(std::size_t equation, std::size_t slot) {
    const double wanted = wanted_[equation];
    const double now = merged()[equation];
    if (!(std::abs(now - wanted) > tolerance * std::abs(wanted))) return true;
    const double value = values_[slot];
    const double doubled = merged_with(slot, 2 * value)[equation];
    const double power = std::log2(doubled / now);
    const bool odd_power = std::abs(std::abs(std::remainder(power, 2)) - 1) < tolerance;
    const double ratio = wanted / now;
    const double next = odd_power
                            ? value * std::copysign(std::pow(std::abs(ratio), 1 / power), ratio)
                            : value * (1 + ((wanted - now) / (doubled - now)));
    if (std::isnormal(next)) values_[slot] = next;
    return false;
  }

  Formula literal_;
  std::vector<double> wanted_;
  std::vector<double> values_;
};

}  // namespace sympost::detail
