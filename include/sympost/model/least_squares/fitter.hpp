#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <sympost/core/compiled.hpp>
#include <sympost/model/least_squares/bounds.hpp>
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

  /// After a fit to these rows.
  Leverage greatest_leverage(const Formula& formula, const WeightedRows& rows) {
    if (rows.model != nullptr) prepare(formula, rows, {});  // it was prepared for a copy
    return projection_.greatest_leverage(rows, formula.constants());
  }

  /// The rank of the Jacobian at ordinary values of the constants. At a fit it may be lower, where
  /// constants have run off to a limit, but that makes the formula no simpler.
  std::size_t generic_rank(Formula formula, WeightedRows rows) {
    simd::Buffer<double> even;
    if (rows.graded) {  // the heaviest rows would hide the others
      even.assign(simd::padded<double>(rows.x->rows()), 0);
      for (std::size_t i = 0; i < even.size(); ++i) even[i] = rows.weights[i] > 0 ? 1 : 0;
      rows.weights = even.data();
    }
    Random random(0, formula.key());
    std::size_t rank = 0;
    for (int draw = 0; draw < rank_draws && rank < formula.constant_count(); ++draw) {
      formula.forget_constants();
      rank = std::max(rank, descend(formula, rows, {.iterations = 0}, 1, random).rank);
    }
    return rank;
  }

  /// Gives the formula the values that it lacks, as for a start of y = f(x), and returns the sum of
  /// squares there.
  double draw(Formula& formula, WeightedRows rows, std::span<const ConstantPrior> priors,
              Random& random, StartStyle style) {
    rows.model = nullptr;
    DescentLimits limits{.iterations = 0, .priors = priors, .noise = 0, .style = style};
    return descend(formula, rows, limits, 1, random).rss;
  }

  /// If a frequency has no value, gives the formula the best of a grid of starts that runs up to
  /// the fastest wave that the rows resolve. A descent finds only the nearest of a wave's many
  /// optima.
  void scan_frequencies(Formula& formula, const WeightedRows& rows, Random& random) {
    prepare(formula, rows, {});
    guesser_.prepare(formula);
    const std::vector<double> given = formula.constants();
    const std::size_t count =
        std::min(frequencies_per_row * rows.x->rows(), most_scanned_rows / rows.x->rows());
    double least = infinity;
    for (std::size_t step = 1; step <= count; ++step) {
      point_.constants = given;
      const double share =
          static_cast<double>(step) / static_cast<double>(frequencies_per_row * rows.x->rows());
      if (!guess(formula, rows, random, {.frequency = share})) return;
      if (!projection_.evaluate(rows, point_) || !(point_.rss < least)) continue;
      least = point_.rss;
      formula.set_constants(point_.constants);
    }
  }

 private:
  /// Starts at which the formula is undefined, and which are not counted.
  static constexpr int spare_starts = 2;
  /// The share by which a later start must lower the cost to count as better.
  static constexpr double rounding = 1e-9;
  /// The work of a guess, for each node and nonlinear constant.
  static constexpr std::uint64_t guess_work = 60;
  static constexpr int proxy_iterations = 5;
  static constexpr double proxy_tolerance = 0.01;
  static constexpr int rank_draws = 2;
  /// A scan tries so many frequencies for each row, up to a limit on the rows that it evaluates.
  static constexpr std::size_t frequencies_per_row = 3;
  static constexpr std::size_t most_scanned_rows = 20'000'000;

  /// Through a forward model no constant is linear, so none can be solved for. Most models leave
  /// y near f(x), and a short fit of that gives the values that a start lacks.
  LeastSquaresFit descend_by_proxy(Formula& formula, const WeightedRows& rows,
                                   const DescentLimits& limits, int starts, Random& random) {
    WeightedRows proxy = rows;
    proxy.model = nullptr;
    proxy.whitening = nullptr;
    const Formula given = formula;
    const bool complete =
        std::ranges::all_of(given.constants(), [](double value) { return std::isfinite(value); });
    LeastSquaresFit best;
    for (int start = 0; start < starts && best.cost > limits.floor; ++start) {
      Formula trial = given;
      if (complete && start > 0) trial.forget_constants();
      const Formula unfitted = trial;
      if (!complete || start > 0) {
        descend(trial, proxy, {.iterations = proxy_iterations, .tolerance = proxy_tolerance}, 1,
                random);
      }
      LeastSquaresFit fit = descend(trial, rows, limits, 1, random);
      if (!std::isfinite(fit.cost)) fit = descend(trial = unfitted, rows, limits, 1, random);
      if (!(fit.cost < best.cost)) continue;
      best = fit;
      formula.set_constants(trial.constants());
    }
    return best;
  }

  /// A linear constant that has only bounds is solved for, unless it has come to one of them.
  void prepare(const Formula& formula, const WeightedRows& rows, const DescentLimits& limits) {
    held_.assign(formula.constant_count(), rows.model != nullptr || limits.joint ? 1 : 0);
    for (const Node& node : formula.code().first(limits.priors.empty() ? 0 : formula.size())) {
      if (node.op != Op::constant) continue;
      const ConstantPrior& prior = limits.priors[node.index];
      if (has_centre(prior) || node.value == prior.lower || node.value == prior.upper)
        held_[node.index] = 1;
    }
    projection_.prepare(formula, held_);
  }

  /// Descends from `point_`. A linear constant that ends beyond a bound is put on it and held, and
  /// the descent goes on; it may leave the bound again.
  LevenbergMarquardt::Result minimise(const Formula& formula, const WeightedRows& rows,
                                      const DescentLimits& limits, Random& random) {
    if (limits.priors.empty()) return descent_.minimise(projection_, rows, limits, point_);
    for (;; projection_.prepare(formula, held_)) {
      for (const std::size_t slot : projection_.form().nonlinear()) {
        point_.constants[slot] = enter_bounds(limits.priors[slot], point_.constants[slot], random);
      }
      const auto result = descent_.minimise(projection_, rows, limits, point_);
      const auto& linear = projection_.form().linear();
      const auto beyond = std::ranges::find_if(
          linear, [&](auto k) { return !limits.priors[k].allows(point_.constants[k]); });
      if (beyond == linear.end() || !std::isfinite(result.cost)) return result;
      const ConstantPrior& prior = limits.priors[*beyond];
      point_.constants[*beyond] = std::clamp(point_.constants[*beyond], prior.lower, prior.upper);
      held_[*beyond] = 1;
    }
  }

  /// The cost that would be as improbable as `cost` is together with the prior of the constants.
  [[nodiscard]] double with_prior(double cost, const DescentLimits& limits,
                                  std::size_t rows) const {
    const double price = limits.log_prior ? -2 * limits.log_prior(point_.constants) : 0;
    return limits.noise > 0 ? cost + (price * limits.noise * limits.noise)
                            : cost * std::exp(price / static_cast<double>(rows));
  }

  LeastSquaresFit descend(Formula& formula, const WeightedRows& rows, DescentLimits limits,
                          int starts, Random& random) {
    prepare(formula, rows, limits);
    const auto& nonlinear = projection_.form().nonlinear();
    const std::vector<double> given = formula.constants();
    const bool complete =
        std::ranges::all_of(nonlinear, [&](auto k) { return std::isfinite(given[k]); });
    if (nonlinear.empty()) starts = 1;
    if (!complete || starts > 1) guesser_.prepare(formula);

    LeastSquaresFit best;
    int spare = complete ? 0 : spare_starts;
    for (int start = 0; start < starts && best.cost > limits.floor; ++start) {
      if (start > 0 && !limits.priors.empty()) prepare(formula, rows, limits);
      point_.constants = complete && std::isfinite(best.cost) ? best_ : given;
      if (complete && start > 0) forget_some(nonlinear, random);
      if (!complete || start > 0) {
        draw_from_priors(limits.priors, random);
        guess(formula, rows, random, limits.style);
      }
      const auto result = minimise(formula, rows, limits, random);
      if (!std::isfinite(result.cost) && spare-- > 0) ++starts;
      best.rank = std::max(best.rank, result.rank);
      if (!(result.cost < best.cost * (1 - rounding))) continue;
      const double cost = with_prior(result.cost, limits, rows.x->rows());
      if (!(cost < best.cost * (1 - rounding))) continue;
      best = {cost, point_.rss, best.rank};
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

  /// Half the time, since the data may be far more precise than a prior.
  void draw_from_priors(std::span<const ConstantPrior> priors, Random& random) {
    for (std::size_t slot = 0; slot < priors.size(); ++slot) {
      double& value = point_.constants[slot];
      if (std::isnan(value) && has_centre(priors[slot]) && random.chance(0.5))
        value = draw_from(priors[slot], random);
    }
  }

  bool guess(const Formula& formula, const WeightedRows& rows, Random& random, StartStyle style) {
    guessing_work_ += guess_work * formula.size() * projection_.form().nonlinear().size();
    return guesser_.fill(point_.constants, projection_.form().linear(), rows, projection_.tape(),
                         random, style);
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
