#pragma once

#include <array>
#include <utility>

namespace sympost::detail {

/// The default grammar's probabilities for a product of columns, rounded.
struct ProductOdds {
  static constexpr double more = 0.45;    ///< of a further factor
  static constexpr double column = 0.68;  ///< that a factor's base is one
  /// Pairs of an exponent and its probability.
  static constexpr auto exponents = std::to_array<std::pair<double, double>>({{1, 0.42},
                                                                              {-1, 0.21},
                                                                              {2, 0.087},
                                                                              {-2, 0.035},
                                                                              {0.5, 0.035},
                                                                              {-0.5, 0.03},
                                                                              {3, 0.03},
                                                                              {-3, 0.012},
                                                                              {4, 0.015},
                                                                              {-4, 0.006},
                                                                              {1.5, 0.0075},
                                                                              {-1.5, 0.003},
                                                                              {5, 0.0068},
                                                                              {-5, 0.0027},
                                                                              {6, 0.0038},
                                                                              {-6, 0.0015}});

  /// Zero if the grammar lacks it.
  static constexpr double chance_of(double exponent) {
    for (const auto& [written, chance] : exponents) {
      if (written == exponent) return chance;
    }
    return 0;
  }
};

}  // namespace sympost::detail
