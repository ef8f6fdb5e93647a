// GP-HMC on a density that needs a simulation and has no gradient: the stiffness and damping of a
// pendulum, from simulated measurements of its angle.
#include <cmath>
#include <iostream>
#include <sympost/mcmc/diagnostics.hpp>
#include <sympost/mcmc/gphmc.hpp>

namespace {

/// The angle after each of 12 half seconds.
Eigen::VectorXd swing(double stiffness, double damping) {
  constexpr double step = 1e-3;
  Eigen::VectorXd angles(12);
  double angle = 2;
  double speed = 0;
  for (double& recorded : angles) {
    for (int i = 0; i < 500; ++i) {
      speed -= step * ((stiffness * std::sin(angle)) + (damping * speed));
      angle += step * speed;
    }
    recorded = angle;
  }
  return angles;
}

}  // namespace

int main() try {
  constexpr double noise = 0.1;
  sympost::Random random(1);
  Eigen::VectorXd measured = swing(2, 0.4);
  for (double& angle : measured) angle += noise * random.normal();
  const auto log_density = [&](const Eigen::VectorXd& x) {
    return -(swing(x[0], x[1]) - measured).squaredNorm() / (2 * noise * noise);
  };

  const sympost::Box prior{.lower = Eigen::Vector2d(1, 0), .upper = Eigen::Vector2d(4, 2)};
  sympost::GPHMC sampler(sympost::RBF(), Eigen::Vector2d(3, 1), {.leapfrog = {.bounds = prior}});
  const auto result = sampler.sample(log_density, {.exploration = 150, .draws = 400});

  std::cout << "stiffness and damping (simulated with 2 and 0.4):\n";
  for (const auto& summary : sympost::summarize(result.draws)) {
    std::cout << summary.mean << " ± " << summary.sd << ", R-hat " << summary.r_hat << ", ESS "
              << summary.ess_bulk << '\n';
  }
  std::cout << result.evaluations << " simulations\n";
  std::cout << result.convergence().text() << '\n';
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
