#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <string>
#include <sympost/model/rates/rate_problem.hpp>
#include <sympost/posterior/prediction.hpp>
#include <sympost/posterior/system_posterior.hpp>

namespace sympost::detail {

struct SearchEnd {
  double last_progress =
      0;             ///< the share of the rounds that had passed when the best fit last rose
  bool cut = false;  ///< the clock ended the last round
};

/// Adds the notes and warnings on a posterior's first system.
inline void check_systems(const RateProblem& problem, SearchEnd end, SystemContents& contents) {
  constexpr std::size_t few_systems = 60;
  constexpr double rounding = 1e-5;  // of a state's size
  constexpr double late = 0.7;
  constexpr double poor_share = 0.5;  // of a state's variance, left unexplained
  constexpr double high_correlation = 0.6;
  constexpr double much_unmet = 0.2;
  const FittedSystem& best = contents.systems[0];
  const RunRecord& run = contents.diagnostics.run;
  auto& notes = contents.diagnostics.notes;
  auto& warnings = contents.diagnostics.warnings;
  if (run.interrupted)
    notes.emplace_back("The search was interrupted, and these are the systems that it had found.");
  if (!run.checkpoint_error.empty())
    warnings.push_back("The checkpoint was not saved: " + run.checkpoint_error);
  if (end.cut)
    notes.emplace_back(
        "The time ran out within a round, so the same number of evaluations does more work.");
  if (problem.has_holes() && contents.diagnostics.formulas_met < few_systems) {
    warnings.push_back("The probabilities compare only " +
                       std::to_string(contents.diagnostics.formulas_met) +
                       " systems, and mean little; give the search more time.");
  } else if (problem.has_holes() && end.last_progress > late)
    warnings.emplace_back(
        "Better systems were still turning up at the end; give the search more time.");
  if (contents.diagnostics.unmet > much_unmet) {
    warnings.push_back("Many systems fit about as well, and " +
                       percent_text(contents.diagnostics.unmet) +
                       " of the probability is with those that are not listed. A trajectory from "
                       "another start would "
                       "tell them apart.");
  }
  if (best.starts.size() > contents.trajectories.size()) {
    warnings.push_back("No system follows the data from its start alone, so it was fitted in " +
                       std::to_string(best.starts.size()) +
                       " pieces, each with a start of its own. The system may be chaotic, or lack "
                       "a term or an input.");
  }
  for (std::size_t s = 0; s < problem.series.states.size(); ++s) {
    const Eigen::ArrayXd& y = problem.series.states[s].y;
    const std::string name = in_quotes(contents.states[s]);
    if (std::pow(best.noise[s].rmse, 2) > poor_share * (y - y.mean()).square().mean() &&
        y.maxCoeff() > y.minCoeff())
      notes.push_back("The first system explains less than half of the variance of " + name + ".");
    std::string strays;
    for (const std::uint32_t stray : best.noise[s].strays) {
      const Series& series = problem.series;
      const Eigen::Index row = series.observations[series.states[s].observations[stray]].row;
      strays += (strays.empty() ? "" : ", ") + std::to_string(series.lines[row]);
    }
    if (!strays.empty())
      warnings.push_back(name + " looks stray at line " + strays +
                         ", which had no say in the first system.");
    if (best.noise[s].correlation > high_correlation &&
        best.noise[s].rmse > rounding * problem.sizes[s]) {
      notes.push_back(
          "Neighbouring errors of " + name +
          " agree, from drift or from a term that is missing. The error bars allow for it.");
    }
  }
  for (std::size_t s = problem.series.states.size(); s < problem.states(); ++s) {
    notes.push_back(in_quotes(contents.states[s]) +
                    " is not among the measured states, so it is unobserved" +
                    (std::isnan(problem.initial[s]) ? ", and its start is estimated." : "."));
  }
  const auto twin = [&](const FittedSystem& other) { return other.forms == best.forms; };
  if (!problem.has_holes() && std::ranges::count_if(contents.systems, twin) > 1)
    warnings.emplace_back(
        "The first system fits with quite different constants too, and is listed for each set.");
  std::string open;
  for (const FittedConstant& constant : best.constants) {
    if (!constant.sd) open += (open.empty() ? "" : ", ") + constant.name;
  }
  if (!open.empty())
    warnings.push_back(
        "The data do not determine " + open + " in the first system." +
        (problem.all_measured() ? "" : " An unobserved state's initial value may settle that."));
}

}  // namespace sympost::detail
