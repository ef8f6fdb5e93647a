#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <span>

namespace sympost::detail {

/// Exponents are small fractions, so what is less than this comes from rounding.
inline bool vanishes(double exponent) { return std::abs(exponent) < 1e-7; }

inline bool all_vanish(std::span<const double> exponents) {
  return std::ranges::all_of(exponents, vanishes);
}

/// What a unit measures, and how large it is. Products of units add.
struct Dimension {
  static constexpr std::size_t bases = 7;

  /// The exponents of kg, m, s, A, K, mol and cd, and then log₁₀ of the size in those.
  std::array<double, bases + 1> powers{};

  /// Whether it is a number, as 1 and % are.
  [[nodiscard]] bool pure() const { return all_vanish(std::span(powers).first(bases)); }
  [[nodiscard]] bool one() const { return all_vanish(powers); }
  [[nodiscard]] double log_size() const { return powers[bases]; }

  void add(const Dimension& other, double times = 1) {
    for (std::size_t i = 0; i < powers.size(); ++i) powers[i] += times * other.powers[i];
  }

  friend Dimension operator-(Dimension a, const Dimension& b) {
    a.add(b, -1);
    return a;
  }
};

}  // namespace sympost::detail
