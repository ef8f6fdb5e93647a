#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <functional>
#include <span>
#include <sympost/model/constant_prior.hpp>
#include <sympost/model/least_squares/projection.hpp>
#include <sympost/model/least_squares/starts.hpp>
#include <utility>
#include <vector>

namespace sympost::detail {

struct DescentLimits {
  int iterations = 20;
  double tolerance = 1e-4;  ///< stops when a full step would gain less than this share of the cost
  double floor = 0;         ///< a cost that counts as an exact fit
  double goal = infinity;   ///< gives up when progress is too slow to get below this cost
  std::span<const ConstantPrior> priors;  ///< by slot, or empty
  double noise = 1;  ///< the residuals' scale, which weighs the priors; 0 if unknown
  /// Weighs in the choice among starts, and not in a descent.
  std::function<double(const std::vector<double>&)> log_prior;
  StartStyle style;
  bool joint = false;  ///< whether linear constants descend with the others, and are not solved for
};

/// Chosen for the most laws found in a given time on the benchmark problems, among settings that
/// reach NIST's certified fits.
struct DescentTuning {
  static constexpr double first_damping = 1e-3;
  static constexpr double least_damping = 1e-12;  ///< from which a refused step raises it
  /// Factors on the damping after the first, the second and any later refused step.
  static constexpr std::array raises{16.0, 64.0, 256.0};
  static constexpr double good_gain = 0.25;  ///< the share of the promised gain in a good step
  static constexpr double good_step = 0.02;  ///< the factor on the damping after one
  static constexpr double poor_step = 0.3;
  static constexpr int refusals = 3;  ///< in a row, and one more for so many iterations:
  static constexpr int iterations_per_refusal = 10;
  /// A descent gives up on its goal if a full step promises no less than this multiple of it, or if
  /// so many more steps at the last one's pace would not reach it.
  static constexpr double hopeless = 4;
  static constexpr double horizon = 8;
  /// A constant that runs off to a limit stops here, where its powers are still finite.
  static constexpr double largest_value = 1e60;
  /// A constant is redundant below these shares of its squared column, left by the linear constants
  /// and by the nonlinear ones before it.
  static constexpr double spanned_by_linear = 1e-19;
  static constexpr double spanned_by_nonlinear = 1e-13;
};

/// Levenberg–Marquardt over the nonlinear constants of a projected problem, within bounds.
class LevenbergMarquardt {
 public:
  struct Result {
    double cost = infinity;  ///< the RSS, plus the priors' share
    /// The highest rank of the Jacobian on the way: a constant that runs off to a limit still
    /// counts.
    std::size_t rank = 0;
  };

  /// Descends from `point.constants`, and leaves the best point there.
  Result minimise(Projection& projection, const WeightedRows& rows, const DescentLimits& limits,
                  Linearisation& point) {
    slots_ = projection.form().nonlinear();
    Result result{.cost = cost_at(projection, rows, limits, point)};
    if (!std::isfinite(result.cost)) return result;
    double damping = Tuning::first_damping;
    for (int iteration = 0;; ++iteration) {
      const double best_gain = solve(point, limits, 0);
      result.rank = std::max(result.rank, point.linear_rank + rank_);
      if (iteration >= limits.iterations || result.cost <= limits.floor ||
          !(best_gain > limits.tolerance * result.cost) ||
          (iteration >= 2 && result.cost - best_gain > Tuning::hopeless * limits.goal)) {
        return result;
      }
      double cost = infinity;
      for (int refusals = 0; !(cost < result.cost); ++refusals) {
        if (refusals > Tuning::refusals + (limits.iterations / Tuning::iterations_per_refusal)) {
          return result;
        }
        if (refusals > 0) {
          damping = std::max(damping, Tuning::least_damping) *
                    Tuning::raises[std::min<std::size_t>(refusals, Tuning::raises.size()) - 1];
        }
        solve(point, limits, damping);
        move(point, limits);
        cost = cost_at(projection, rows, limits, trial_);
      }
      damping *= result.cost - cost > Tuning::good_gain * best_gain ? Tuning::good_step
                                                                    : Tuning::poor_step;
      const double pace = cost / result.cost;
      result.cost = cost;
      std::swap(point, trial_);
      if (iteration >= 1 && cost * std::pow(pace, Tuning::horizon) > limits.goal) return result;
    }
  }

 private:
  using Tuning = DescentTuning;

  double cost_at(Projection& projection, const WeightedRows& rows, const DescentLimits& limits,
                 Linearisation& point) const {
    if (!projection.evaluate(rows, point)) return infinity;
    double cost = point.rss;
    for (std::size_t k = 0; k < slots_.size() && !limits.priors.empty(); ++k) {
      const ConstantPrior& prior = limits.priors[slots_[k]];
      const double residual = limits.noise * prior.z_score(point.constants[slots_[k]]);
      const double slope = limits.noise * prior.slope(point.constants[slots_[k]]);
      cost += residual * residual;
      point.gradient[k] -= slope * residual;
      if (prior.shape != ConstantPrior::Shape::uniform)
        point.normal[k * (slots_.size() + 1)] += slope * slope;
    }
    return cost;
  }

  [[nodiscard]] bool pinned(const Linearisation& point, const DescentLimits& limits,
                            std::size_t k) const {
    if (limits.priors.empty()) return false;
    const ConstantPrior& prior = limits.priors[slots_[k]];
    const double value = point.constants[slots_[k]];
    return point.gradient[k] > 0 ? value >= prior.upper : value <= prior.lower;
  }

  /// Solves the damped normal equations by LDLᵀ into `step_`, and returns the gain that they
  /// promise. Constants that are redundant, or pressed against a bound, stay where they are.
  double solve(const Linearisation& point, const DescentLimits& limits, double damping) {
    const std::size_t n = slots_.size();
    factor_ = point.normal;
    step_ = point.gradient;
    inverse_.assign(n, 0);
    rank_ = 0;
    double gain = 0;
    for (std::size_t k = 0; k < n; ++k) {
      const double diagonal = point.normal[k * (n + 1)];
      const double pivot = factor_[k * (n + 1)] + (damping * diagonal);
      if (!(diagonal > Tuning::spanned_by_linear * point.lengths[k] &&
            pivot > Tuning::spanned_by_nonlinear * diagonal))
        continue;
      ++rank_;
      if (pinned(point, limits, k)) continue;
      inverse_[k] = 1 / pivot;
      gain += step_[k] * step_[k] * inverse_[k];
      for (std::size_t i = k + 1; i < n; ++i) {
        const double share = factor_[(i * n) + k] * inverse_[k];
        step_[i] -= share * step_[k];
        for (std::size_t j = k + 1; j <= i; ++j)
          factor_[(i * n) + j] -= share * factor_[(j * n) + k];
      }
    }
    for (std::size_t k = n; k-- > 0;) {
      for (std::size_t i = k + 1; i < n; ++i) step_[k] -= factor_[(i * n) + k] * step_[i];
      step_[k] *= inverse_[k];
    }
    return gain;
  }

  void move(const Linearisation& from, const DescentLimits& limits) {
    trial_.constants = from.constants;
    for (std::size_t k = 0; k < slots_.size(); ++k) {
      double& value = trial_.constants[slots_[k]];
      const double before = value;
      const double largest = std::max(std::abs(before), Tuning::largest_value);
      value = std::clamp(value + step_[k], -largest, largest);
      if (limits.priors.empty()) continue;
      const ConstantPrior& prior = limits.priors[slots_[k]];
      if (prior.shape == ConstantPrior::Shape::lognormal) value = std::max(value, before / 10);
      value = std::clamp(value, prior.lower, prior.upper);
    }
  }

  std::span<const std::size_t> slots_;
  Linearisation trial_;
  std::vector<double> factor_;
  std::vector<double> inverse_;
  std::vector<double> step_;
  std::size_t rank_ = 0;
};

}  // namespace sympost::detail
