#pragma once

#include <cmath>
#include <cstdint>
#include <span>
#include <sympost/model/levels/level_constants.hpp>
#include <vector>

namespace sympost::detail {

/// One constant that differs by one category. The slot after the last is a factor on the whole
/// curve.
struct LevelOffsets {
  std::uint16_t category = 0;
  std::uint16_t slot = 0;
  double ratio = 0;  ///< the variance of its offsets, over the noise's
  bool separate = false;
  std::vector<double> values;  ///< by level
  bool logarithmic = false;    ///< whether they add to its logarithm

  /// The standard deviation among levels.
  [[nodiscard]] double spread(double noise) const {
    if (!separate) return noise * std::sqrt(ratio);
    double squares = 0;
    for (const double value : values) squares += value * value;
    return std::sqrt(squares / static_cast<double>(values.size() - 1));
  }
  void serialize(auto& archive) { archive(category, slot, ratio, separate, values, logarithmic); }
};

/// What a fit found of the categories. It is empty if the data has none.
struct LevelValues {
  std::vector<LevelOffsets> offsets;  ///< in the order of the categories
  std::vector<double> matters;        ///< for each, the probability that a constant differs by it
  double freedom_taken = 0;           ///< by the offsets, beyond the fit's rank
  std::vector<std::uint16_t> amplitudes;  ///< the slots that a factor on the whole curve multiplies

  /// Without roots.
  [[nodiscard]] ByLevel table(std::span<const double> typical, double noise) const {
    const Eigen::Index constants = std::ssize(typical);
    ByLevel table;
    for (const LevelOffsets& one : offsets) {
      const Eigen::Index levels = std::ssize(one.values);
      if (table.empty() || table.categories.back().category != one.category) {
        table.categories.push_back({one.category, Eigen::VectorXd::Zero(constants),
                                    Eigen::MatrixXd::Zero(constants, levels)});
      }
      LevelConstants& last = table.categories.back();
      const auto multiply = [&](std::size_t k) {
        for (Eigen::Index g = 0; g < levels; ++g)
          last.offsets(k, g) += (typical[k] + last.offsets(k, g)) * std::expm1(one.values[g]);
        return typical[k] * one.spread(noise);
      };
      if (one.slot == typical.size()) {
        for (const std::size_t k : amplitudes) last.together[k] = multiply(k);
      } else if (one.logarithmic) {
        last.spread[one.slot] = std::abs(multiply(one.slot));
      } else {
        last.spread[one.slot] = one.spread(noise);
        for (Eigen::Index g = 0; g < levels; ++g) last.offsets(one.slot, g) = one.values[g];
      }
    }
    return table;
  }
  void serialize(auto& archive) { archive(offsets, matters, freedom_taken, amplitudes); }
};

}  // namespace sympost::detail
