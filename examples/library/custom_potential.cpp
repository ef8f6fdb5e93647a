// Hamiltonian Monte Carlo on a potential of your own: logistic regression on made-up trials.
#include <array>
#include <cmath>
#include <iostream>
#include <sympost/mcmc/diagnostics.hpp>
#include <sympost/mcmc/hmc.hpp>

namespace {

/// The negative log posterior of an intercept and a slope, with N(0, 10²) priors.
struct DoseResponse {
  struct Group {
    double dose, trials, successes;
  };
  std::array<Group, 4> groups{{{-1, 20, 2}, {0, 20, 7}, {1, 20, 15}, {2, 20, 19}}};

  double operator()(const Eigen::VectorXd& x, Eigen::VectorXd& gradient) const {
    double potential = x.squaredNorm() / 200;
    gradient = x / 100;
    for (const auto& [dose, trials, successes] : groups) {
      const double logit = x[0] + (x[1] * dose);
      potential += (trials * sympost::log_add(0, logit)) - (successes * logit);
      const double excess = (trials / (1 + std::exp(-logit))) - successes;
      gradient[0] += excess;
      gradient[1] += excess * dose;
    }
    return potential;
  }
};

}  // namespace

int main() try {
  const sympost::HMC hmc(DoseResponse{});
  const auto result = hmc.sample(Eigen::VectorXd::Zero(2), {.chains = 4, .draws = 1000});
  for (const auto& summary : sympost::summarize(result.draws)) {
    std::cout << summary.mean << " ± " << summary.sd << ", R-hat " << summary.r_hat << ", ESS "
              << summary.ess_bulk << '\n';
  }
  std::cout << result.transitions.divergent << " divergences\n";
  std::cout << result.convergence().text() << '\n';
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
