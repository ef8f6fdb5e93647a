// Writes draws for Python, where numpy.load("draws.npy") has the axes [chain, draw, dimension].
#include <filesystem>
#include <iostream>
#include <sympost/io/npy.hpp>
#include <sympost/mcmc/hmc.hpp>

int main() try {
  const auto standard_normal = [](const Eigen::VectorXd& x, Eigen::VectorXd& gradient) {
    gradient = x;
    return x.squaredNorm() / 2;
  };
  const auto result = sympost::HMC(standard_normal).sample(Eigen::VectorXd::Zero(3));

  const auto path = std::filesystem::temp_directory_path() / "draws.npy";
  sympost::write_npy(path, result.draws);
  std::cout << "wrote " << result.draws.chains() << " chains of " << result.draws.length()
            << " draws to " << path << '\n';
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
