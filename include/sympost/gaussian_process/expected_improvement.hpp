#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <numbers>
#include <numeric>
#include <sympost/core/error.hpp>
#include <sympost/core/math.hpp>
#include <sympost/core/progress.hpp>
#include <sympost/core/random.hpp>
#include <sympost/gaussian_process/gaussian_process.hpp>
#include <utility>
#include <vector>

namespace sympost {

/// E max(best − Y, 0) for a Gaussian Y: sd (z Φ(z) + φ(z)), with z = (best − mean) / sd.
inline double expected_improvement(double mean, double sd, double best) {
  detail::require(sd >= 0, "sd must not be negative");
  const double gain = best - mean;
  if (sd == 0) return std::max(gain, 0.0);
  const double z = gain / sd;
  const double below = std::erfc(-z / std::numbers::sqrt2) / 2;
  const double density = std::exp(-z * z / 2) / std::sqrt(2 * std::numbers::pi);
  return std::max((gain * below) + (sd * density), 0.0);
}

/// A function to minimise, which may be noisy. A value that is not finite is a failure.
template <class T>
concept ExpensiveObjective = requires(T& objective, const Eigen::VectorXd& x) {
  { objective(x) } -> std::convertible_to<double>;
};

struct ImprovementOptions {
  Eigen::VectorXd lower;  ///< with `upper`, the corners of the box that is searched
  Eigen::VectorXd upper;
  int evaluations = 40;
  int initial = 0;  ///< of them, those in a Latin hypercube; 0 for two a dimension, and four more
  std::uint64_t seed = 1;
  ProgressCallback progress;
};

struct ImprovementResult {
  /// The evaluated point that the process puts lowest. Under noise, the lowest value is partly
  /// luck.
  Eigen::VectorXd best;
  double estimate = not_a_number;  ///< the process's mean there; NaN if every evaluation failed
  std::vector<Eigen::VectorXd> points;
  std::vector<double> values;
};

namespace detail {

/// A process of the values seen so far in the unit cube, and the point that it would try next.
class ImprovementModel {
 public:
  /// A failure counts as the worst value. At least one value must be finite.
  ImprovementModel(const Eigen::MatrixXd& points, const std::vector<double>& values)
      : process_(Matern52(Eigen::VectorXd::Constant(points.rows(), Tuning::length)),
                 {.noise = Tuning::noise, .standardize = true}) {
    double worst = -infinity;
    for (const double value : values) worst = std::isfinite(value) ? std::max(worst, value) : worst;
    Eigen::VectorXd targets(points.cols());
    for (Eigen::Index i = 0; i < targets.size(); ++i) {
      targets[i] = std::isfinite(values[i]) ? values[i] : worst;
    }
    process_.fit(points, std::move(targets));
    process_.learn();
    for (Eigen::Index i = 0; i < points.cols(); ++i) {
      if (!std::isfinite(values[i])) continue;
      lowest_ = std::min(lowest_, {process_.predict(points.col(i)).mean, i});
    }
  }

  [[nodiscard]] double lowest_mean() const { return lowest_.first; }
  [[nodiscard]] Eigen::Index lowest_point() const { return lowest_.second; }

  /// The improvement has many peaks, and a narrow one beside the lowest point. So both that point
  /// and the best of many uniform ones are refined, by random steps that shrink.
  [[nodiscard]] Eigen::VectorXd most_promising(Random& random) const {
    GaussianProcessPrediction prediction;
    const auto offer = [&](Candidate& leader, const Eigen::VectorXd& x) {
      process_.predict(x, prediction);
      const double gain = expected_improvement(prediction.mean, prediction.sd, lowest_mean());
      if (gain > leader.gain) leader = {x, gain};
    };
    Eigen::VectorXd x = process_.points().col(lowest_point());
    Candidate near{x};
    Candidate far{x};
    for (Eigen::Index i = 0; i < Tuning::candidates * x.size(); ++i) {
      for (double& entry : x) entry = random.uniform();
      offer(far, x);
    }
    const Eigen::Index steps = Tuning::steps * x.size();
    for (Eigen::Index i = 0; i < steps; ++i) {
      const double done = static_cast<double>(i) / static_cast<double>(steps);
      const double size = Tuning::first_step * std::pow(Tuning::shrinkage, done);
      for (Candidate* leader : {&far, &near}) {
        x = leader->x;
        for (double& entry : x) entry = std::clamp(entry + (size * random.normal()), 0.0, 1.0);
        offer(*leader, x);
      }
    }
    return near.gain > far.gain ? near.x : far.x;
  }

 private:
  /// Round numbers. Lengths are in sides of the box, and counts are for each dimension.
  struct Tuning {
    static constexpr double length = 0.5;  ///< where learning starts
    static constexpr double noise = 0.1;   ///< likewise, in standard deviations of the values
    static constexpr int candidates = 200;
    static constexpr int steps = 50;
    static constexpr double first_step = 0.2;
    static constexpr double shrinkage = 0.01;  ///< from the first step to the last
  };

  struct Candidate {
    Eigen::VectorXd x;
    double gain = -1;
  };

  GaussianProcess<Matern52> process_;
  std::pair<double, Eigen::Index> lowest_{infinity, 0};
};

/// Columns in the unit cube, one in each of `count` equal slices of every axis.
inline Eigen::MatrixXd latin_hypercube(Eigen::Index dimension, int count, Random& random) {
  Eigen::MatrixXd points(dimension, count);
  std::vector<int> slices(count);
  std::iota(slices.begin(), slices.end(), 0);
  for (Eigen::Index k = 0; k < dimension; ++k) {
    random.shuffle(slices);
    for (int i = 0; i < count; ++i) points(k, i) = (slices[i] + random.uniform()) / count;
  }
  return points;
}

}  // namespace detail

/// Efficient global optimisation (Jones, Schonlau and Welch, 1998): each evaluation goes where a
/// Gaussian process of the earlier ones expects the most improvement. The process learns the noise,
/// and improvement is measured from its lowest mean at an evaluated point.
template <ExpensiveObjective Objective>
ImprovementResult minimize_by_expected_improvement(Objective&& objective,
                                                   const ImprovementOptions& options) {
  const Eigen::Index dimension = options.lower.size();
  detail::require(dimension > 0 && options.upper.size() == dimension,
                  "lower and upper must have one entry for each dimension");
  const Eigen::VectorXd sides = options.upper - options.lower;
  detail::require(sides.allFinite() && sides.minCoeff() > 0,
                  "lower must be below upper, and both must be finite");
  detail::require(options.evaluations > 0, "evaluations must be positive");
  detail::require(options.initial >= 0, "initial must not be negative");
  const int usual = (2 * static_cast<int>(dimension)) + 4;
  const int initial = std::min(options.initial > 0 ? options.initial : usual, options.evaluations);

  Random random(options.seed);
  Eigen::MatrixXd design = detail::latin_hypercube(dimension, initial, random);
  design.conservativeResize(dimension, options.evaluations);
  ImprovementResult result;
  bool any_finite = false;
  const auto model = [&] {
    return detail::ImprovementModel(design.leftCols(std::ssize(result.values)), result.values);
  };
  for (int i = 0; i < options.evaluations; ++i) {
    if (i >= initial) {
      design.col(i) = any_finite ? model().most_promising(random)
                                 : Eigen::VectorXd(detail::latin_hypercube(dimension, 1, random));
    }
    const Eigen::VectorXd x =
        (options.lower + sides.cwiseProduct(design.col(i))).cwiseMin(options.upper);
    result.values.push_back(objective(x));
    result.points.push_back(x);
    any_finite = any_finite || std::isfinite(result.values.back());
    const Progress progress{.stage = "minimising",
                            .fraction = (i + 1.0) / options.evaluations,
                            .done = result.values.size()};
    if (options.progress && !options.progress(progress)) break;
  }
  if (!any_finite) return result;
  const detail::ImprovementModel last = model();
  result.best = result.points[last.lowest_point()];
  result.estimate = last.lowest_mean();
  return result;
}

}  // namespace sympost
