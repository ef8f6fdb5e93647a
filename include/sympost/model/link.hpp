#pragma once

#include <algorithm>
#include <cmath>
#include <sympost/core/math.hpp>

namespace sympost {

/// The scale on which scatter is even: asinh(y/knee), the generalised logarithm of Durbin and
/// others (2002). Scatter is then constant for |y| below the knee, and in proportion to |y| above
/// it. An infinite knee stands for y itself, and a knee of zero for its logarithm, which keeps each
/// sign apart.
struct Link {
  double knee = infinity;

  bool operator==(const Link&) const = default;

  [[nodiscard]] bool identity() const { return knee == infinity; }

  /// The link of `y` less that of `mean`.
  [[nodiscard]] double residual(double y, double mean) const {
    if (identity()) return y - mean;
    if (knee == 0 && (y == 0 || mean == 0 || (y < 0) != (mean < 0)))
      return y > mean ? infinity : -infinity;
    const double ratio =
        (y < 0) == (mean < 0) ? lift(y) / lift(mean) : (lift(y) / knee) * (lift(mean) / knee);
    return y < 0 ? -std::log(ratio) : std::log(ratio);
  }

  [[nodiscard]] double slope(double y) const { return identity() ? 1 : 1 / size(y); }

  /// The value whose `residual` from `mean` is given. It stays finite.
  [[nodiscard]] double shifted(double mean, double residual) const {
    if (identity()) return mean + residual;
    constexpr double largest = 1e300;
    const double value = knee > 0 ? knee * std::sinh(std::asinh(mean / knee) + residual)
                                  : mean * std::exp(mean < 0 ? -residual : residual);
    return mean == 0 && knee == 0 ? 0 : std::clamp(value, -largest, largest);
  }

 private:
  [[nodiscard]] double size(double y) const {
    return knee == 0 ? std::abs(y) : std::sqrt((y * y) + (knee * knee));
  }
  [[nodiscard]] double lift(double y) const { return std::abs(y) + size(y); }
};

}  // namespace sympost
