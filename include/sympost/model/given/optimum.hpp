#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <sympost/model/given/conventions.hpp>
#include <sympost/model/problem.hpp>
#include <utility>
#include <vector>

namespace sympost::detail {

/// Finds the best constants of a formula as it is written, under the problem's first likelihood.
class OptimumFinder {
 public:
  static constexpr double equally_good = 1e-4;  ///< in nats

  /// The problem must outlive it.
  OptimumFinder(const Problem& problem, Random random) : problem_(&problem), random_(random) {}

  /// The formula's values are the user's starts, and the `hints` a catalogue's, by slot. The
  /// optimum that the starts lead to stands unless a search finds a better one.
  FormulaFits operator()(const Formula& given, std::span<const double> hints) {
    best_ = {given};
    SeparableForm form;
    form.split(given, {});
    const std::vector<double> start = given.constants();
    if (form.nonlinear().empty()) {
      offer(given);
      return best_;
    }
    const auto has_start = [&](std::size_t k) { return std::isfinite(start[k]); };
    if (std::ranges::all_of(form.nonlinear(), has_start)) {
      // Solving for the linear constants ignores their starts, and may leave the basin of those.
      if (std::ranges::all_of(form.linear(), has_start)) offer(descend_jointly(given));
      offer(given);
    }
    search(given, hints);
    if (!best_.score.finite()) return best_;

    Formula usual = best_.formula;
    Conventions(problem_->scorer(), usual, start).apply(usual);
    offer(std::move(usual), -equally_good);
    return best_;
  }

 private:
  static constexpr Effort each_start{.iterations = 200, .tolerance = 1e-3};
  static constexpr std::size_t most_searched_rows = 4000;
  static constexpr double tightening = 100;  ///< of the least error bar, from one fit to the next

  /// Polishes a start, and takes it if it is better by the margin.
  void offer(Formula formula, double margin = equally_good) {
    Score score = problem_->scorer().score(formula, Effort::thorough(1), random_, space_);
    if (score.log_evidence > best_.score.log_evidence + margin)
      best_ = {std::move(formula), std::move(score)};
  }

  Formula descend_jointly(Formula formula) {
    Effort effort = Effort::thorough(1);
    effort.joint = true;
    problem_->scorer().score(formula, effort, random_, space_);
    return formula;
  }

  [[nodiscard]] Scorer scorer_of(const Dataset& data) const {
    return {data, problem_->vocabulary(), problem_->scorer().scoring()};
  }

  void search(const Formula& given, std::span<const double> hints) {
    const Dataset& all = problem_->data();
    const Dataset data = all.subset(spread_rows(all.y, most_searched_rows));
    offer(explore(scorer_of(data), given, hints));
    if (!Rows::is_graded(all.sigma)) return;

    // A few very small error bars leave a valley too narrow to descend, so they are approached.
    const Eigen::VectorXd bars = effective_error_bars(all);
    double least = median(std::span(bars.data(), bars.size()));
    const auto loosened = [&](Dataset rows) {
      rows.sigma = rows.sigma.cwiseMax(least);
      return scorer_of(rows);
    };
    Formula formula = explore(loosened(data), given, hints);
    for (; least > bars.minCoeff(); least /= tightening)
      loosened(all).score(formula, Effort::thorough(1), random_, space_);
    offer(std::move(formula));
  }

  Formula explore(const Scorer& scorer, const Formula& given, std::span<const double> hints) {
    FormulaFits found{given};
    const auto attempt = [&](Formula formula, const Effort& effort) {
      Score score = scorer.score(formula, effort, random_, space_);
      found.add(formula.constants(), std::move(score));
    };
    Effort effort = each_start;
    if (!hints.empty()) {
      Formula hinted = given;
      hinted.set_constants(hints);
      attempt(std::move(hinted), effort);
    }
    Formula blank = given;
    blank.forget_constants();
    effort.scan = true;
    attempt(std::move(blank), effort);
    effort.scan = false;
    effort.explore = true;
    attempt(given, effort);
    return found.formula;
  }

  const Problem* problem_;
  Random random_;
  ScorerWorkspace space_;
  FormulaFits best_;
};

}  // namespace sympost::detail
