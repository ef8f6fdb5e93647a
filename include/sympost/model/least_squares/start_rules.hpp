#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <sympost/core/random.hpp>
#include <sympost/formula/evaluator.hpp>

// By what factor to multiply a product inside a formula, so that it suits the rows. No rule depends
// on a unit.
namespace sympost::detail {

/// A node's finite values on the rows; the others count as zero.
struct Spread {
  double mean = 0;
  double sd = 0;
  double low = 0;
  double high = 0;
  double least = 0;  ///< in magnitude, apart from zeros
  double first = 0;  ///< at the row that the draw is about

  Spread() = default;
  Spread(const Operand<double>& values, std::size_t rows, std::size_t row)
      : first(values.values[row & values.mask]) {
    using Pack = simd::Pack<double>;
    const Pack origin(std::isfinite(first) ? first : 0);  // keeps the digits of far values
    Pack sum(0.0);
    Pack squares(0.0);
    Pack lows(infinity);
    Pack highs(-infinity);
    Pack leasts(infinity);
    for (std::size_t i = 0; i < rows; i += Pack::size) {
      const Pack value = simd::finite_or_zero(values[i]);
      sum += value - origin;
      squares += (value - origin) * (value - origin);
      lows = xsimd::min(lows, value);
      highs = xsimd::max(highs, value);
      leasts = xsimd::min(leasts, xsimd::select(value == Pack(0.0), leasts, xsimd::abs(value)));
    }
    const auto count = static_cast<double>(rows);
    const double offset = simd::sum_of_lanes(sum) / count;
    mean = simd::lanes(origin)[0] + offset;
    sd = std::sqrt(std::max(0.0, (simd::sum_of_lanes(squares) / count) - (offset * offset)));
    low = std::ranges::min(simd::lanes(lows));
    high = std::ranges::max(simd::lanes(highs));
    least = std::ranges::min(simd::lanes(leasts));
  }

  [[nodiscard]] double size() const { return std::hypot(mean, sd); }
  [[nodiscard]] double peak() const { return std::max(-low, high); }
  [[nodiscard]] double range() const { return high - low; }
};

/// A product, with what surrounds it.
struct StartPlace {
  enum class Role : std::uint8_t {
    term,      ///< of the whole formula
    angle,     ///< of a sine or a cosine
    exponent,  ///< of a power
    growth,    ///< the argument of an exponential, or of a step
    bounded,   ///< of a function that may be undefined beyond 1
    positive,  ///< of a logarithm, a root, a fitted power or a division
    other
  };
  Role role = Role::term;
  Spread own;
  bool summed = false;
  Spread other;  ///< the rest of its sum, if `summed`
  double rows = 0;

  /// The standard deviation of an angle that turns by half a cycle between evenly spaced rows.
  [[nodiscard]] double fastest_angle() const { return std::numbers::pi * rows / std::sqrt(12.0); }
};

/// Drawn from with a uniform logarithm.
struct LogRange {
  double low;
  double high;
  double operator()(Random& random) const { return low * std::pow(high / low, random.uniform()); }
};

/// Starts of ordinary size. The ranges and shares were set by how often one start reaches the
/// optimum of the benchmark laws.
struct UsualStarts {
  static constexpr std::array exponents{0.3, 0.5, 0.7, 1.5, 2.5, -0.5, -1.5};
  static constexpr double phase = 3;  ///< the largest, of either sign
  /// An angle's standard deviation: in half the starts slow, and else up to one radian for so many
  /// rows. Beyond a cycle in every few rows, a frequency only finds aliases.
  static constexpr LogRange slow_angle{0.25, 2};
  static constexpr double rows_per_radian = 8;
  static constexpr double fastest_angle = 25;
  static constexpr LogRange rate{0.3, 3};     ///< the size, or else the spread, of an exponent
  static constexpr double largest_rate = 30;  ///< of size to spread
  static constexpr LogRange bounded_argument{0.3, 1};
  static constexpr LogRange argument{0.2, 5};
  /// A term beside its sibling, with the cumulative shares of the first three kinds.
  static constexpr LogRange same_sign{0.1, 10};
  static constexpr LogRange crossing{0.5, 2};
  static constexpr LogRange above{1.05, 3};
  static constexpr LogRange below{0.3, 0.95};  ///< drawn uniformly
  static constexpr std::array kinds{0.55, 0.67, 0.79};

  static double factor(const StartPlace& place, Random& random) {
    using Role = StartPlace::Role;
    const Spread& own = place.own;
    const double sign = random.chance(0.5) ? 1 : -1;
    if (own.sd == 0 && place.role == Role::exponent) return random.pick(exponents) / own.mean;
    if (place.role == Role::angle) {
      if (own.sd == 0) return random.uniform(-phase, phase) / own.mean;
      LogRange range = slow_angle;
      if (!random.chance(0.5)) {
        range.high = std::clamp(place.rows / rows_per_radian, range.high, fastest_angle);
      }
      return (place.summed ? sign : 1) * range(random) / own.sd;
    }
    if (place.role == Role::growth || place.role == Role::exponent) {
      if (own.sd == 0) return (random.normal() - place.other.mean) / own.mean;
      const double size = sign * rate(random);
      return size / (random.chance(0.5) ? own.size() : std::max(own.sd, own.size() / largest_rate));
    }
    if (place.summed) return beside(own, place.other, random);
    if (place.role == Role::bounded) return bounded_argument(random) / own.peak();
    return place.role == Role::term ? 1 : argument(random) / own.size();
  }

  /// Against its sibling's sign, a term stays below it or above it, so that roots and ratios are
  /// safe, or crosses it within the data, as a shift does.
  static double beside(const Spread& own, const Spread& other, Random& random) {
    const double along = own.mean * other.mean < 0 ? -1 : 1;
    const double kind = random.uniform();
    if (kind < kinds[0]) return along * same_sign(random) * other.size() / own.size();
    if (kind < kinds[1]) return -along * crossing(random) * other.size() / own.size();
    if (kind < kinds[2]) return -along * above(random) * other.peak() / own.least;
    return -along * random.uniform(below.low, below.high) * other.least / own.peak();
  }
};

/// Starts at every place and scale that the rows can show: a peak or a step at any row, as narrow
/// as their spacing, and a decay in any decade.
struct WideStarts {
  static constexpr LogRange exponent{0.2, 8};
  static constexpr double keeps_sign = 0.7;
  static constexpr double slowest_angle = 0.25;
  static constexpr LogRange reach{0.1, 3};  ///< beyond the least and the greatest scale of the rows
  static constexpr double widest = 1e12;    ///< of the greatest scale to the least
  static constexpr LogRange margin{0.01, 30};  ///< of a zero outside the rows, in their ranges
  /// Of the shifts, those that put the sum's zero at a row, and of the others, those outside.
  static constexpr double at_row = 0.6;
  static constexpr double at_row_if_positive = 0.1;
  static constexpr double outside = 0.5;

  static double factor(const StartPlace& place, Random& random) {
    using Role = StartPlace::Role;
    const Spread& own = place.own;
    const double sign = random.chance(keeps_sign) ? 1 : -1;
    if (own.sd == 0 && place.other.sd > 0 && place.role != Role::angle) {
      return shift(place, random) / own.mean;
    }
    if (own.sd == 0) {
      return place.role == Role::exponent ? sign * exponent(random) / std::abs(own.mean)
                                          : UsualStarts::factor(place, random);
    }
    if (place.role == Role::angle) {
      const double fastest = place.fastest_angle();
      const double sd = random.chance(0.5) ? fastest * random.uniform()
                                           : LogRange{slowest_angle, fastest}(random);
      return (place.summed ? sign : 1) * sd / own.sd;
    }
    const double least = std::max(own.least, own.peak() / widest);
    if (place.role == Role::growth || place.role == Role::exponent || place.role == Role::bounded) {
      const double finest = std::min(least, own.range() / place.rows);
      return sign * LogRange{reach.low / own.range(), reach.high / finest}(random);
    }
    const double factor = LogRange{reach.low / own.peak(), reach.high / least}(random);
    if (!place.summed) return place.role == Role::term ? 1 : factor;
    const double along = own.mean * place.other.mean < 0 ? -1 : 1;
    return sign * along * factor *
           (random.chance(0.5) ? place.other.size() : std::abs(place.other.first));
  }

  /// The value of a constant term beside one that varies.
  static double shift(const StartPlace& place, Random& random) {
    const Spread& other = place.other;
    if (random.chance(place.role == StartPlace::Role::positive ? at_row_if_positive : at_row)) {
      // Not exactly at the row, which may be a pole.
      const double spacing = std::min(other.range() / place.rows, std::abs(other.first));
      return (spacing * random.uniform(-0.5, 0.5)) - other.first;
    }
    if (random.chance(outside)) {
      const double distance = margin(random) * other.range();
      return random.chance(keeps_sign) ? distance - other.low : -distance - other.high;
    }
    const double least = std::max(other.least, other.peak() / widest);
    return std::copysign(LogRange{reach.low * least, reach.high * other.peak()}(random),
                         other.mean);
  }
};

}  // namespace sympost::detail
