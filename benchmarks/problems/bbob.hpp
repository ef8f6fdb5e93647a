#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numbers>
#include <numeric>
#include <span>
#include <sympost/core/error.hpp>
#include <utility>
#include <vector>

namespace bench {

/// The functions f2 (ellipsoid), f3 (Rastrigin), f10 (rotated ellipsoid) and f16 (Weierstrass) of
/// Hansen, Finck, Ros and Auger, "Real-parameter black-box optimization benchmarking 2009:
/// noiseless functions definitions", with the shifts and rotations of IOHexperimenter's instances.
class BbobFunction {
 public:
  BbobFunction(int function, int instance, std::size_t dimension) : function_(function) {
    using sympost::detail::require;
    require(function == 2 || function == 3 || function == 10 || function == 16,
            "the BBOB function must be 2, 3, 10 or 16");
    require(instance >= 0 && instance <= 200'000, "the BBOB instance must be from 0 to 200000");
    require(dimension >= 2, "a BBOB function needs at least two dimensions");
    const std::int64_t seed = function + (std::int64_t{10'000} * instance);
    for (const double u : uniforms(dimension, seed)) {
      const double coordinate = (8 * std::floor(1e4 * u) / 1e4) - 4;
      optimum_.push_back(coordinate == 0 ? -1e-5 : coordinate);
    }
    const double ratio = normals(1, seed)[0] / normals(1, seed + 1)[0];
    minimum_ = std::clamp(std::floor((1e4 * ratio) + 0.5) / 100, -1000.0, 1000.0);
    if (function >= 10) outer_ = rotation(dimension, seed + 1'000'000);
    if (function == 16) inner_ = rotation(dimension, seed);
  }

  [[nodiscard]] const std::vector<double>& optimum() const { return optimum_; }
  [[nodiscard]] double minimum() const { return minimum_; }

  double operator()(std::span<const double> x) const {
    sympost::detail::require(x.size() == optimum_.size(), "the point has the wrong dimension");
    Vector z(x.size());
    for (std::size_t i = 0; i < x.size(); ++i) z[i] = x[i] - optimum_[i];
    if (function_ >= 10) z = rotated(outer_, z);
    for (double& value : z) value = oscillated(value);
    if (function_ == 3) return minimum_ + rastrigin(z);
    if (function_ == 16) return minimum_ + weierstrass(z) + boundary_penalty(x);
    return minimum_ + ellipsoid(z);
  }

 private:
  using Vector = std::vector<double>;
  using Columns = std::vector<Vector>;
  static constexpr double two_pi = 2 * std::numbers::pi;

  /// The minimal standard generator of Park and Miller, behind a Bays–Durham shuffle.
  static Vector uniforms(std::size_t count, std::int64_t state) {
    constexpr std::int64_t modulus = 2'147'483'647;
    const auto next = [&] { return state = state * 16807 % modulus; };
    std::array<std::int64_t, 32> table{};
    for (std::size_t i = 40; i-- > 0;) table[std::min<std::size_t>(i, 31)] = next();
    std::int64_t drawn = table[0];
    Vector result(count);
    for (double& value : result) {
      drawn = std::exchange(table[static_cast<std::size_t>(drawn / 67'108'865)], next());
      value = static_cast<double>(drawn) / modulus;
    }
    return result;
  }

  static Vector normals(std::size_t count, std::int64_t seed) {
    Vector u = uniforms(2 * count, seed);
    for (std::size_t i = 0; i < count; ++i) {
      u[i] = std::sqrt(-2 * std::log(u[i])) * std::cos(two_pi * u[count + i]);
    }
    u.resize(count);
    return u;
  }

  /// Gram–Schmidt on columns of normals.
  static Columns rotation(std::size_t dimension, std::int64_t seed) {
    const auto dot = [](const Vector& a, const Vector& b) {
      return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
    };
    const Vector entries = normals(dimension * dimension, seed);
    Columns columns;
    for (std::size_t j = 0; j < dimension; ++j) {
      const auto drawn = std::span(entries).subspan(j * dimension, dimension);
      Vector column(drawn.begin(), drawn.end());
      for (const Vector& earlier : columns) {
        const double overlap = dot(column, earlier);
        for (std::size_t i = 0; i < dimension; ++i) column[i] -= overlap * earlier[i];
      }
      const double length = std::sqrt(dot(column, column));
      for (double& value : column) value /= length;
      columns.push_back(column);
    }
    return columns;
  }

  static Vector rotated(const Columns& columns, const Vector& x) {
    Vector result(x.size());
    for (std::size_t j = 0; j < x.size(); ++j) {
      for (std::size_t i = 0; i < x.size(); ++i) result[i] += columns[j][i] * x[j];
    }
    return result;
  }

  /// T_osz.
  static double oscillated(double value) {
    if (value == 0) return 0;
    const double h = std::log(std::abs(value));
    const double waves =
        value > 0 ? std::sin(10 * h) + std::sin(7.9 * h) : std::sin(5.5 * h) + std::sin(3.1 * h);
    return std::copysign(std::exp(h + (0.049 * waves)), value);
  }

  /// From 0 for the first coordinate to 1 for the last.
  static double ramp(std::size_t i, const Vector& z) {
    return static_cast<double>(i) / static_cast<double>(z.size() - 1);
  }

  static double ellipsoid(const Vector& z) {
    double sum = 0;
    for (std::size_t i = 0; i < z.size(); ++i) sum += std::pow(1e6, ramp(i, z)) * z[i] * z[i];
    return sum;
  }

  static double rastrigin(const Vector& z) {
    double sum = 0;
    for (std::size_t i = 0; i < z.size(); ++i) {
      const double t = ramp(i, z);
      const double skewed = z[i] > 0 ? std::pow(z[i], 1 + (0.2 * t * std::sqrt(z[i]))) : z[i];
      const double scaled = std::pow(10, t / 2) * skewed;
      sum += (10 * (1 - std::cos(two_pi * scaled))) + (scaled * scaled);
    }
    return sum;
  }

  [[nodiscard]] double weierstrass(const Vector& oscillating) const {
    Vector z = rotated(inner_, oscillating);
    for (std::size_t i = 0; i < z.size(); ++i) z[i] *= std::pow(0.01, ramp(i, z) / 2);
    double sum = 0;
    for (const double value : rotated(outer_, z)) {
      double frequency = 1;
      for (int k = 0; k < 12; ++k, frequency *= 3) {
        sum += std::ldexp(std::cos(two_pi * (value + 0.5) * frequency), -k);
      }
    }
    return 10 * std::pow((sum / static_cast<double>(z.size())) + 2 - 0x1p-11, 3);
  }

  static double boundary_penalty(std::span<const double> x) {
    double sum = 0;
    for (const double value : x) sum += std::pow(std::max(std::abs(value) - 5, 0.0), 2);
    return 10 * sum / static_cast<double>(x.size());
  }

  int function_;
  Vector optimum_;
  double minimum_ = 0;
  Columns outer_;  ///< R
  Columns inner_;  ///< Q
};

}  // namespace bench
