#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <sympost/core/number_text.hpp>
#include <sympost/mcmc/diagnostics.hpp>
#include <sympost/mcmc/sample_stats.hpp>
#include <vector>

namespace sympost {

/// Whether draws pass the usual checks. None can reveal a mode that no chain has found.
struct Convergence {
  static constexpr double greatest_r_hat = 1.01;
  static constexpr double least_effective_size = 400;
  static constexpr double least_bfmi = 0.3;

  double r_hat = not_a_number;           ///< the greatest of any coordinate
  double effective_size = not_a_number;  ///< the least of any coordinate, in bulk or tail
  std::vector<std::string> problems;     ///< a sentence for each check that failed

  [[nodiscard]] bool converged() const { return problems.empty(); }

  [[nodiscard]] std::string text() const {
    std::string result = converged() ? "The chains pass all checks of convergence."
                                     : "The chains have not converged.";
    for (const std::string& problem : problems) result += ' ' + problem;
    return result;
  }
};

/// The limits on R-hat and on effective sizes are those of Vehtari et al. (2021).
inline Convergence check_convergence(const Draws& draws) {
  if (draws.chains() == 0 || draws.length() < detail::fewest_draws) {
    return {.problems = {"There are too few draws to judge."}};
  }
  Convergence result{.r_hat = 0, .effective_size = infinity};
  Eigen::Index least_mixed = 0;
  Eigen::Index least_effective = 0;
  for (Eigen::Index i = 0; i < draws.dimension(); ++i) {
    const Eigen::MatrixXd chains = draws.coordinate(i);
    const double ratio = r_hat(chains);
    if (std::isnan(ratio)) {
      return {.problems = {"Coordinate " + std::to_string(i) + " never moved."}};
    }
    const double size = std::min(ess_bulk(chains), ess_tail(chains));
    if (ratio > result.r_hat) least_mixed = i;
    if (size < result.effective_size) least_effective = i;
    result.r_hat = std::max(result.r_hat, ratio);
    result.effective_size = std::min(result.effective_size, size);
  }
  if (result.r_hat > Convergence::greatest_r_hat) {
    result.problems.push_back("They disagree on coordinate " + std::to_string(least_mixed) +
                              ": R-hat is " + detail::number_text(result.r_hat, 5) + ".");
  }
  if (result.effective_size < Convergence::least_effective_size) {
    result.problems.push_back("Coordinate " + std::to_string(least_effective) + " has only " +
                              std::to_string(static_cast<int>(result.effective_size)) +
                              " effective draws.");
  }
  return result;
}

/// Also checks for divergences, and for energies that change too little from draw to draw (the
/// E-BFMI of Betancourt, 2016).
inline Convergence check_convergence(const Draws& draws, const SampleStats& stats) {
  Convergence result = check_convergence(draws);
  const auto count = [](const Eigen::MatrixXd& flags) {
    return std::to_string(std::llround(flags.sum())) + " of " + std::to_string(flags.size()) +
           " trajectories";
  };
  if (stats.diverging.sum() > 0) {
    result.problems.push_back(count(stats.diverging) +
                              " diverged; raise target_acceptance, or transform the parameters.");
  }
  const Eigen::Index length = stats.energy.rows();
  for (Eigen::Index c = 0; c < stats.energy.cols() && length >= detail::fewest_draws; ++c) {
    double jumps = 0;
    for (Eigen::Index i = 1; i < length; ++i) {
      jumps += std::pow(stats.energy(i, c) - stats.energy(i - 1, c), 2);
    }
    const double bfmi =
        jumps / static_cast<double>(length - 1) / detail::pooled_variance(stats.energy.col(c));
    if (std::isnan(bfmi) || bfmi >= Convergence::least_bfmi) continue;
    result.problems.push_back("Chain " + std::to_string(c) +
                              " explores the energy slowly: E-BFMI is " +
                              detail::number_text(bfmi, 2) + ".");
    break;
  }
  // Alone, this costs only time.
  if (!result.converged() && stats.reached_max_treedepth.sum() > 0) {
    result.problems.push_back(count(stats.reached_max_treedepth) + " ended at max_depth.");
  }
  return result;
}

}  // namespace sympost
