#pragma once

#include <sympost/core/eigen.hpp>

// Potentials with known moments, for the samplers' tests and benchmark.
namespace densities {

/// Mean 0, and Cov(xᵢ, xⱼ) = correlation^|i − j|.
struct CorrelatedGaussian {
  Eigen::Index dimension = 2;
  double correlation = 0.9;

  double operator()(const Eigen::VectorXd& x, Eigen::VectorXd& gradient) const {
    const double precision = 1 / (1 - (correlation * correlation));
    double value = x[0] * x[0] / 2;
    gradient[0] = x[0];
    for (Eigen::Index i = 1; i < dimension; ++i) {
      const double innovation = x[i] - (correlation * x[i - 1]);
      value += precision * innovation * innovation / 2;
      gradient[i] = precision * innovation;
      gradient[i - 1] -= correlation * gradient[i];
    }
    return value;
  }
};

/// x ~ N(0, 1), and y given x ~ N(bend · (x² − 1), width²).
struct Banana {
  Eigen::Index dimension = 2;
  double bend = 0.5;
  double width = 0.5;

  double operator()(const Eigen::VectorXd& x, Eigen::VectorXd& gradient) const {
    const double residual = (x[1] - (bend * ((x[0] * x[0]) - 1))) / width;
    gradient[1] = residual / width;
    gradient[0] = x[0] - (2 * bend * x[0] * gradient[1]);
    return ((x[0] * x[0]) + (residual * residual)) / 2;
  }
};

/// The log density of a potential, with its gradient withheld.
template <class Potential>
auto value_only(Potential potential) {
  return [potential](const Eigen::VectorXd& x) {
    Eigen::VectorXd unused(x.size());
    return -potential(x, unused);
  };
}

}  // namespace densities
