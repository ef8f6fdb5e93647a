#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <sympost/core/compiled.hpp>
#include <sympost/model/least_squares/levenberg_marquardt.hpp>
#include <sympost/model/least_squares/starts.hpp>
#include <vector>

namespace sympost::detail {

struct LeastSquaresFit {
  double cost = infinity;
  double rss = infinity;
  std::size_t rank = 0;
};

/// Fits a formula's constants by weighted least squares, from one start or several.
class ConstantFitter {
 public:
  [[nodiscard]] Projection& projection() { return projection_; }
  [[nodiscard]] std::uint64_t work() const { return projection_.work() + guessing_work_; }

  /// The first start keeps the values that the formula has. Later ones draw those it lacks again
  /// or, if it has them all, some of them. The formula gets the best values.
  SYMPOST_API LeastSquaresFit fit(Formula& formula, const WeightedRows& rows,
                                  const DescentLimits& limits, int starts, Random& random);

 private:
  /// Starts at which the formula is undefined, and which are not counted.
  static constexpr int spare_starts = 2;
  /// The share by which a later start must lower the cost to count as better.
  static constexpr double rounding = 1e-9;
  /// The work of a guess, for each node and nonlinear constant.
  static constexpr std::uint64_t guess_work = 60;
  static constexpr DescentLimits proxy_limits{.iterations = 5, .tolerance = 0.01};

  /// Through a forward model no constant is linear, so none can be solved for. Most models leave
  /// y near f(x), and a short fit of that gives the values that a start lacks.
  LeastSquaresFit descend_by_proxy(Formula& formula, const WeightedRows& rows,
                                   const DescentLimits& limits, int starts, Random& random) {
    const WeightedRows proxy{rows.operators, rows.x, rows.y, rows.weights};
    const Formula given = formula;
    const bool complete =
        std::ranges::all_of(given.constants(), [](double value) { return std::isfinite(value); });
    LeastSquaresFit best;
    for (int start = 0; start < starts && best.cost > limits.floor; ++start) {
      Formula trial = given;
      if (complete && start > 0) trial.forget_constants();
      const Formula unfitted = trial;
      if (!complete || start > 0) descend(trial, proxy, proxy_limits, 1, random);
      LeastSquaresFit fit = descend(trial, rows, limits, 1, random);
      if (!std::isfinite(fit.cost)) fit = descend(trial = unfitted, rows, limits, 1, random);
      if (!(fit.cost < best.cost)) continue;
      best = fit;
      formula = std::move(trial);
    }
    return best;
  }

  LeastSquaresFit descend(Formula& formula, const WeightedRows& rows, DescentLimits limits,
                          int starts, Random& random) {
    held_.assign(formula.constant_count(), rows.model != nullptr ? 1 : 0);
    for (std::size_t slot = 0; slot < limits.priors.size(); ++slot) {
      if (limits.priors[slot] != ConstantPrior{}) held_[slot] = 1;
    }
    projection_.prepare(formula, held_);
    const auto& nonlinear = projection_.form().nonlinear();
    const std::vector<double> given = formula.constants();
    const bool complete =
        std::ranges::all_of(nonlinear, [&](auto k) { return std::isfinite(given[k]); });
    if (nonlinear.empty()) starts = 1;
    if (!complete || starts > 1) guesser_.prepare(formula);

    LeastSquaresFit best;
    int spare = complete ? 0 : spare_starts;
    for (int start = 0; start < starts && best.cost > limits.floor; ++start) {
      point_.constants = complete && std::isfinite(best.cost) ? best_ : given;
      if (complete && start > 0) forget_some(nonlinear, random);
      if (!complete || start > 0) guess(formula, rows, random);
      if (!limits.priors.empty()) enter_bounds(limits.priors);
      const auto result = descent_.minimise(projection_, rows, limits, point_);
      if (!std::isfinite(result.cost) && spare-- > 0) ++starts;
      best.rank = std::max(best.rank, result.rank);
      if (!(result.cost < best.cost * (1 - rounding))) continue;
      best = {result.cost, point_.rss, best.rank};
      best_ = point_.constants;
      limits.goal = std::min(limits.goal, best.cost);
    }
    if (std::isfinite(best.cost)) formula.set_constants(best_);
    return best;
  }

  void forget_some(std::span<const std::size_t> nonlinear, Random& random) {
    const double share = random.uniform();
    for (const std::size_t slot : nonlinear) {
      if (random.chance(share)) point_.constants[slot] = not_a_number;
    }
    point_.constants[random.pick(nonlinear)] = not_a_number;
  }

  void guess(const Formula& formula, const WeightedRows& rows, Random& random) {
    guesser_.fill(point_.constants, projection_.form().linear(), rows, projection_.tape(), random);
    guessing_work_ += guess_work * formula.size() * projection_.form().nonlinear().size();
  }

  /// Mirrors a start that lies outside its bounds, or failing that takes a point well inside them.
  void enter_bounds(std::span<const ConstantPrior> priors) {
    for (std::size_t slot = 0; slot < priors.size(); ++slot) {
      const ConstantPrior& prior = priors[slot];
      double& value = point_.constants[slot];
      if (prior.allows(value)) continue;
      if (prior.allows(-value)) {
        value = -value;
      } else if (std::isfinite(prior.upper - prior.lower)) {
        value = (prior.lower + prior.upper) / 2;
      } else {
        const double margin = value == 0 ? 1 : std::abs(value);
        value = std::isfinite(prior.lower) ? prior.lower + margin : prior.upper - margin;
      }
    }
  }

  Projection projection_;
  LevenbergMarquardt descent_;
  StartGuesser guesser_;
  Linearisation point_;
  std::vector<double> best_;
  std::vector<char> held_;
  std::uint64_t guessing_work_ = 0;
};

#if !defined(SYMPOST_COMPILED) || defined(SYMPOST_UNIT_MODEL)

SYMPOST_API LeastSquaresFit ConstantFitter::fit(Formula& formula, const WeightedRows& rows,
                                                const DescentLimits& limits, int starts,
                                                Random& random) {
  return rows.model == nullptr ? descend(formula, rows, limits, starts, random)
                               : descend_by_proxy(formula, rows, limits, starts, random);
}

#endif

}  // namespace sympost::detail
