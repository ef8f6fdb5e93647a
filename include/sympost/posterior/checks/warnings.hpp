#pragma once

#include <algorithm>
#include <string>
#include <sympost/posterior/checks/hidden_poles.hpp>
#include <sympost/posterior/checks/residuals.hpp>
#include <sympost/posterior/posterior.hpp>
#include <vector>

// What `fit` and `score` both warn of. Each kind comes once, and causes come before their effects.
namespace sympost::detail {

struct WarningTuning {
  static constexpr double probable = 0.5;     ///< of a stray row, or of correlated errors
  static constexpr double noticeable = 0.1;   ///< of a formula whose constants are checked
  static constexpr std::size_t leaders = 10;  ///< whose constants are checked
  static constexpr std::size_t lines_named = 10;
};

inline void warn_of_strays(const Problem& problem, Posterior::Contents& contents) {
  std::string lines;
  std::size_t count = 0;
  for (const Outlier& outlier : contents.outliers) {
    if (outlier.probability < WarningTuning::probable || ++count > WarningTuning::lines_named)
      continue;
    lines += (count > 1 ? ", " : "") + std::to_string(outlier.line) + " (" +
             percent_text(outlier.probability) + ")";
  }
  if (count == 0) return;
  if (count > WarningTuning::lines_named)
    lines += " and " + std::to_string(count - WarningTuning::lines_named) + " more";
  const Dataset& data = problem.data();
  const std::string place = data.source.empty() ? "row" : "line";
  contents.diagnostics.warnings.push_back(
      count == 1 ? place + " " + lines +
                       " is probably a stray measurement, and has no say in the fit; check it"
                 : place + "s " + lines +
                       " are probably stray measurements, and have no say in the fit; check them");
}

inline void warn_of_bounds(const Problem& problem, const FittedFormula& fitted,
                           std::vector<std::string>& warnings) {
  std::string stopped;
  const auto& priors = problem.scorer().scoring().constants;
  for (const FittedConstant& constant : fitted.constants) {
    const auto prior = priors.find(constant.name);
    if (prior == priors.end() || !fitted.name.empty() ||
        (constant.value > prior->second.lower && constant.value < prior->second.upper)) {
      continue;
    }
    stopped += (stopped.empty() ? "" : ", and ") + constant.name + " stopped at its bound of " +
               number_text(constant.value, 6);
  }
  if (stopped.empty()) return;
  warnings.push_back(stopped +
                     ": the data would take it further, and its standard error means little");
}

inline void warn_of_overflow(const FittedFormula& fitted, std::vector<std::string>& warnings) {
  constexpr double most_decades = 285;
  for (const FittedConstant& constant : fitted.constants) {
    if (constant.value == 0 || std::abs(std::log10(std::abs(constant.value))) < most_decades)
      continue;
    warnings.push_back(constant.name +
                       " is at the end of the range of a double, which may have stopped the fit; "
                       "fit its logarithm instead");
    return;
  }
}

/// The most probable formula with such constants is named, and the others by their rank.
inline void warn_of_unidentified(Posterior::Contents& contents, double least_probability) {
  std::string warning;
  std::string ranks;
  for (std::size_t i = 0; i < std::min(contents.formulas.size(), WarningTuning::leaders); ++i) {
    const FittedFormula& fitted = contents.formulas[i];
    std::string names;
    for (const FittedConstant& constant : fitted.constants) {
      if (fitted.covariance_root && !constant.sd)
        names += (names.empty() ? "" : ", ") + constant.name;
    }
    if (names.empty()) continue;
    if (warning.empty() && (i == 0 || fitted.probability >= least_probability)) {
      warning = "the data cannot identify " + names + " in " + fitted.form +
                ": other values give the same curve, so there is no standard error";
    } else {
      ranks.append(ranks.empty() ? "" : ", ").append(std::to_string(i + 1));
    }
  }
  if (!warning.empty()) contents.diagnostics.warnings.push_back(warning);
  if (ranks.empty()) return;
  contents.diagnostics.notes.push_back("The data cannot identify every constant at rank " + ranks +
                                       ".");
}

/// Returns whether the noise model misdescribes the data. A longer search then only makes a wrong
/// answer surer.
inline bool warn_of_noise(const Problem& problem, Posterior::Contents& contents) {
  std::vector<std::string>& warnings = contents.diagnostics.warnings;
  warn_of_strays(problem, contents);
  const bool weighed = std::ranges::any_of(
      contents.noise_models, [](auto& noise) { return noise.kind != NoiseKind::correlated; });
  const bool drifts = weighed && probability_of(NoiseKind::correlated, contents.noise_models) >
                                     WarningTuning::probable;
  if (drifts) {
    warnings.emplace_back(
        "neighbouring errors agree: the measurements drift, or the first formula misses part of "
        "the signal; the intervals allow for that");
  }
  const bool misdescribed = ResidualChecks(problem, contents.formulas[0]).warn(warnings);
  const std::string constraints = problem.scorer().scoring().curve_constraints();
  if ((drifts || misdescribed) && !constraints.empty()) {
    warnings.push_back("the constraints (" + constraints +
                       ") may be the cause of that; check that the data meet them");
  }
  return misdescribed;
}

/// Constraints that the data contradict leave only formulas that follow nothing.
inline void warn_of_constraints(const Problem& problem, const FittedFormula& best,
                                std::vector<std::string>& warnings) {
  constexpr double hardly_better = 0.99;
  const std::string names = problem.scorer().scoring().curve_constraints();
  const Eigen::VectorXd& y = problem.data().y;
  const double spread = std::sqrt((y.array() - y.mean()).square().mean());
  if (names.empty() || !(best.rmse > hardly_better * spread)) return;
  warnings.push_back(
      "under the constraints (" + names +
      "), the first formula fits no better than the mean; check that the data meet them");
}

inline void warn_of_formulas(const Problem& problem, Posterior::Contents& contents,
                             double least_probability) {
  const FittedFormula& best = contents.formulas[0];
  if (PoleFinder(problem.data().x, problem.vocabulary().operators()).hides_a_pole(best.formula)) {
    contents.diagnostics.warnings.emplace_back(
        "the first formula has a pole between the rows, of which they give no sign; it is wildly "
        "wrong near that");
  }
  warn_of_constraints(problem, best, contents.diagnostics.warnings);
  warn_of_bounds(problem, best, contents.diagnostics.warnings);
  warn_of_overflow(best, contents.diagnostics.warnings);
  warn_of_unidentified(contents, least_probability);
}

}  // namespace sympost::detail
