#pragma once

#include <algorithm>
#include <array>
#include <boost/math/distributions/students_t.hpp>
#include <boost/math/special_functions/gamma.hpp>
#include <cmath>
#include <cstddef>
#include <span>
#include <sympost/core/math.hpp>
#include <sympost/model/link.hpp>

namespace sympost::detail {

/// With infinite degrees of freedom it is the normal distribution.
using StudentDistribution = boost::math::students_t_distribution<
    double, boost::math::policies::policy<boost::math::policies::promote_double<false>>>;

inline double student_quantile(double degrees, double probability) {
  return quantile(StudentDistribution(degrees), probability);
}

/// A quantile of the factor that turns a normal variable into Student's t.
inline double student_factor(double degrees, double probability) {
  if (std::isinf(degrees)) return 1;
  return std::sqrt(
      degrees / 2 /
      boost::math::gamma_p_inv(degrees / 2, probability, StudentDistribution::policy_type()));
}

struct ShareAndDensity {
  double share = 0;  ///< the distribution function
  double density = 0;
};

/// Student's t, for the millions of calls that a mixture's quantiles take: its tail is a cubic
/// Hermite spline in u = |z|/(2 + |z|), right to about 1e-9.
class StudentTable {
 public:
  /// `reach()` is the quantile that leaves `tail` above it.
  StudentTable(double degrees, double tail) : reach_(-student_quantile(degrees, tail)) {
    const StudentDistribution student(degrees);
    for (std::size_t i = 0; i <= cells; ++i) {
      const double u = std::min(static_cast<double>(i) / cells, 1 - 1e-12);
      const double z = 2 * u / (1 - u);
      knots_[i] = {cdf(student, -z), -pdf(student, z) * (2 + z) * (2 + z) / (2 * cells)};
    }
  }

  [[nodiscard]] double reach() const { return reach_; }

  [[nodiscard]] ShareAndDensity at(double z) const {
    const double inverse = 1 / (2 + std::abs(z));
    const double position = (1 - (2 * inverse)) * cells;
    const std::size_t cell = std::min(static_cast<std::size_t>(position), cells - 1);
    const double t = position - static_cast<double>(cell);
    const Knot& from = knots_[cell];
    const Knot& to = knots_[cell + 1];
    const double square = (3 * (to.tail - from.tail)) - (2 * from.slope) - to.slope;
    const double cube = (2 * (from.tail - to.tail)) + from.slope + to.slope;
    const double tail = from.tail + (t * (from.slope + (t * (square + (t * cube)))));
    const double slope = from.slope + (t * ((2 * square) + (3 * t * cube)));
    return {z < 0 ? tail : 1 - tail, -slope * 2 * cells * inverse * inverse};
  }

 private:
  static constexpr std::size_t cells = 512;
  struct Knot {
    double tail;
    double slope;  ///< by cell
  };

  double reach_;
  std::array<Knot, cells + 1> knots_{};
};

/// One formula's distribution at one row. A scale of zero makes it a point.
struct StudentComponent {
  double weight;
  double centre;
  double scale;
  const StudentTable* table;
  Link link;  ///< the scale on which it is Student's t

  [[nodiscard]] double bound(double side) const {
    return link.shifted(centre, side * scale * table->reach());
  }
};

inline ShareAndDensity mixture_at(std::span<const StudentComponent> mixture, double x) {
  ShareAndDensity sum;
  for (const StudentComponent& part : mixture) {
    if (part.scale > 0) {
      const auto [share, density] = part.table->at(part.link.residual(x, part.centre) / part.scale);
      sum.share += part.weight * share;
      if (density > 0 && (x != 0 || part.link.knee > 0))
        sum.density += part.weight * density * part.link.slope(x) / part.scale;
    } else if (x >= part.centre) {
      sum.share += part.weight;
    }
  }
  return sum;
}

/// The quantile that leaves `tail` below it (`side` = −1) or above it (+1), or the median (0). The
/// weights sum to 1, the heaviest first, and the tables were made for `tail`.
///
/// The parts' own quantiles bracket it. Where Newton's method leaves the bracket, they are also
/// what splits it, so that neither a point mass nor a part at 1e300 costs a long bisection.
inline double mixture_bound(std::span<const StudentComponent> mixture, double tail, double side) {
  double x = mixture[0].bound(side);
  double low = x;
  double high = x;
  for (const StudentComponent& part : mixture) {
    low = std::min(low, part.bound(side));
    high = std::max(high, part.bound(side));
  }
  if (low == high) return x;
  low = std::nextafter(low, -infinity);
  const auto inside = [&](double value) { return value > low && value < high; };
  bool tried_edge = false;
  for (int iteration = 0; iteration < 200; ++iteration) {
    const auto [share, density] = mixture_at(mixture, x);
    const double excess = share - (0.5 + (side * (0.5 - tail)));
    (excess < 0 ? low : high) = x;
    const double newton = x - (excess / density);
    if (std::abs(excess) < 1e-4 * tail && density > 0) return inside(newton) ? newton : x;
    if (inside(newton) && (iteration < 8 || iteration % 2 == 0)) {
      x = newton;
      continue;
    }
    const auto part = std::ranges::find_if(mixture, [&](auto& p) { return inside(p.bound(side)); });
    if (part != mixture.end()) {
      x = part->bound(side);
    } else {
      x = tried_edge ? (low / 2) + (high / 2) : std::nextafter(high, low);
      tried_edge = true;
    }
    if (!inside(x)) break;
  }
  return high;
}

}  // namespace sympost::detail
