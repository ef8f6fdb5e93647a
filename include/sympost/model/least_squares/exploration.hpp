#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <sympost/model/least_squares/fitter.hpp>
#include <sympost/model/least_squares/inner_fit.hpp>
#include <vector>

namespace sympost::detail {

/// Searches for the best of a formula's optima. Each round draws many starts, which are cheap, and
/// descends from the best. Half the rounds draw only a part of the best fit again, which finds a
/// second peak or wave once the first is known.
class Exploration {
 public:
  /// All must outlive it.
  Exploration(ConstantFitter& fitter, const WeightedRows& rows, const DescentLimits& limits,
              Random& random)
      : fitter_(fitter), rows_(rows), limits_(limits), random_(random) {}

  /// The values that the formula has are tried, but not kept to. It gets the best values.
  LeastSquaresFit run(Formula& formula) {
    const Formula given = formula;
    const std::uint64_t last_work = fitter_.work() + most_work;
    SeparableForm form;
    form.split(given, {});
    tree_.prepare(given);
    const std::size_t patience = rounds_per_constant * form.nonlinear().size();
    LeastSquaresFit best = fitter_.fit(formula, rows_, limits_, 1, random_);
    for (std::size_t idle = 0; idle < patience && best.cost > limits_.floor; ++idle) {
      if (fitter_.work() > last_work) break;
      Formula trial =
          best.cost < infinity && random_.chance(0.5) ? without_part(formula, form) : given;
      if (!lacks_value(trial, form) || random_.chance(afresh)) trial.forget_constants();
      if (!draw_best(trial)) continue;
      const LeastSquaresFit fit = fitter_.fit(trial, rows_, limits_, 1, random_);
      best.rank = std::max(best.rank, fit.rank);
      if (!(fit.cost < best.cost)) continue;
      if (fit.cost < best.cost * (1 - (progress * limits_.tolerance))) idle = 0;
      best = {fit.cost, fit.rss, best.rank};
      formula.set_constants(trial.constants());
    }
    return best;
  }

 private:
  /// The search ends after so many rounds without progress, or this much work.
  static constexpr std::size_t rounds_per_constant = 100;
  static constexpr std::uint64_t most_work = 2'000'000'000;
  static constexpr double progress = 20;  ///< in tolerances of a descent
  static constexpr double afresh = 0.2;   ///< the share of the rounds that keep no value
  /// The best of many draws is seldom a narrow one, so some rounds take few.
  static constexpr std::array draws{1, 8, 40};
  static constexpr StartStyle style{.wide = 0.8};
  static constexpr double straightened = 0.6;  ///< the share of the draws, in half the rounds
  static constexpr double climbs = 0.85;       ///< from a forgotten node to its parent

  static bool lacks_value(const Formula& formula, const SeparableForm& form) {
    const std::vector<double> values = formula.constants();
    return std::ranges::any_of(form.nonlinear(), [&](auto k) { return std::isnan(values[k]); });
  }

  /// Forgets a subtree around one nonlinear constant, and the linear constants.
  Formula without_part(Formula formula, const SeparableForm& form) {
    const std::size_t slot = random_.pick(form.nonlinear());
    const auto code = tree_.code();
    std::size_t node = 0;
    while (code[node].op != Op::constant || code[node].index != slot) ++node;
    while (tree_.parent(node) != ConstantSite::none && random_.chance(climbs))
      node = tree_.parent(node);
    std::vector<double> values = formula.constants();
    for (std::size_t i = tree_.start(node); i <= node; ++i) {
      if (code[i].op == Op::constant) values[code[i].index] = not_a_number;
    }
    for (const std::size_t linear : form.linear()) values[linear] = not_a_number;
    formula.set_constants(values);
    return formula;
  }

  /// False if the formula was undefined at every draw.
  bool draw_best(Formula& formula) {
    const Formula pattern = formula;
    double least = infinity;
    const auto consider = [&](Formula& drawn) {
      const double cost = fitter_.draw(drawn, rows_, limits_.priors, random_, style);
      if (!(cost < least)) return;
      least = cost;
      formula = drawn;
    };
    const bool may_straighten = random_.chance(0.5);
    for (int left = random_.pick(draws); left > 0; --left) {
      Formula drawn = pattern;
      consider(drawn);
      if (may_straighten && random_.chance(straightened) &&
          inner_.straighten(drawn, rows_, random_)) {
        consider(drawn);
      }
    }
    return least < infinity;
  }

  ConstantFitter& fitter_;
  const WeightedRows& rows_;
  const DescentLimits& limits_;
  Random& random_;
  ConstantSites tree_;
  InnerFit inner_;
};

}  // namespace sympost::detail
