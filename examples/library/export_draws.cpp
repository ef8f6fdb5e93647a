// Writes draws for Python, where numpy.load("draws.npy") has the axes [chain, draw, dimension].
#include <iostream>
#include <sympost/io/npy.hpp>
#include <sympost/mcmc/hmc.hpp>

int main(int argc, char** argv) try {
  const auto standard_normal = [](const Eigen::VectorXd& x, Eigen::VectorXd& gradient) {
    gradient = x;
    return x.squaredNorm() / 2;
  };
  const auto result = sympost::HMC(standard_normal).sample(Eigen::VectorXd::Zero(3));

  const char* path = argc > 1 ? argv[1] : "draws.npy";
  sympost::write_npy(path, result.draws);
  std::cout << "wrote " << result.draws.chains() << " chains of " << result.draws.length()
            << " draws to " << path << '\n';
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
