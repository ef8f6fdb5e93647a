#include <support/catch.hpp>
#include <sympost/mcmc/bridge_sampling.hpp>

namespace bridge_sampling_test {
using namespace sympost;

TEST_CASE("bridge sampling finds the integral of a skewed, bent density") {
  // x has a gamma distribution of shape 4, and y is normal about it with a width of 2.
  const auto log_density = [](const Eigen::VectorXd& p) {
    return p[0] > 0 ? (3 * std::log(p[0])) - p[0] - (std::pow(p[1] - p[0], 2) / 8) : -infinity;
  };
  Random random(1);
  Draws draws(4, 1000, 2);
  for (Eigen::Index i = 0; i < 4000; ++i) {
    double x = 0;
    for (int k = 0; k < 4; ++k) x -= std::log(random.uniform());
    draws(i % 4, i / 4) << x, x + (2 * random.normal());
  }
  const double exact = std::log(6 * std::sqrt(8 * std::numbers::pi));
  CHECK(log_normaliser(draws, log_density, random) == Approx(exact).margin(0.04));
  CHECK(std::isnan(log_normaliser(Draws(4, 100, 2), log_density, random)));
}

}  // namespace bridge_sampling_test
