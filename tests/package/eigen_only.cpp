// A user of the sampler and the Gaussian process, who has no other library than Eigen.
#include <cmath>
#include <sympost/gaussian_process/gaussian_process.hpp>
#include <sympost/mcmc/diagnostics.hpp>
#include <sympost/mcmc/hmc.hpp>

#include "second_unit.hpp"

#ifndef EIGEN_DONT_PARALLELIZE
#error "sympost::sympost must keep Eigen on one thread"
#endif
#ifndef GATHERED_SOURCES
#if defined(XSIMD_VERSION_MAJOR) || defined(XTENSOR_VERSION_MAJOR) || defined(BOOST_CONFIG_HPP) || \
    defined(NLOHMANN_JSON_VERSION_MAJOR)
#error "these headers must need only Eigen"
#endif
#endif

int main() {
  const sympost::HMC hmc([](const Eigen::VectorXd& x, Eigen::VectorXd& gradient) {
    gradient = x;
    return x.squaredNorm() / 2;
  });
  const auto result = hmc.sample(Eigen::VectorXd::Zero(1), {.chains = 2, .draws = 300});
  const double sd = sympost::summarize(result.draws)[0].sd;

  sympost::GaussianProcess process(sympost::RBF(1));
  process.fit(Eigen::MatrixXd::Identity(2, 2), Eigen::VectorXd::Ones(2));
  sympost::GaussianProcessPrediction at_point;
  process.predict(Eigen::VectorXd::Unit(2, 0), at_point);

  const bool same_draw = first_draw(7) == sympost::Random(7).normal();
  return std::abs(sd - 1) < 0.3 && std::abs(at_point.mean - 1) < 0.1 && same_draw ? 0 : 1;
}
