#pragma once

#include <array>
#include <cmath>
#include <functional>
#include <string>
#include <sympost/core/math.hpp>
#include <sympost/core/random.hpp>
#include <sympost/mcmc/transform.hpp>
#include <vector>

#include "../../tests/support/densities.hpp"

// Standard posteriors for the samplers. peers/posteriors.stan states them again, in this order.
namespace posteriors {
using Eigen::VectorXd;

/// On 200 simulated rows, with an intercept and seven correlated inputs of unequal spread. The
/// priors are N(0, 5²).
struct Logistic {
  Eigen::MatrixXd inputs{8, 200};
  VectorXd outcomes{200};

  Logistic() {
    sympost::Random random(1);
    for (Eigen::Index i = 0; i < outcomes.size(); ++i) {
      const double shared = random.normal();
      double logit = inputs(0, i) = 1;
      for (int k = 1; k < 8; ++k) {
        const double value = 1 + (0.7 * shared) + (0.7 * random.normal());
        inputs(k, i) = k * value;
        logit += (k % 2 == 0 ? 0.6 : -0.6) * value;
      }
      outcomes[i] = random.chance(1 / (1 + std::exp(-logit))) ? 1 : 0;
    }
  }

  double operator()(const VectorXd& x, VectorXd& gradient) const {
    double value = x.squaredNorm() / 50;
    gradient = x / 25;
    for (Eigen::Index i = 0; i < outcomes.size(); ++i) {
      const double logit = inputs.col(i).dot(x);
      const double softplus = sympost::log_add(0, logit);
      value += softplus - (outcomes[i] * logit);
      gradient += (std::exp(logit - softplus) - outcomes[i]) * inputs.col(i);
    }
    return value;
  }
};

/// A Gaussian with scales from 0.01 to 100, and a correlation of 0.9 between neighbours.
struct IllConditioned {
  VectorXd scales = (std::log(100) * VectorXd::LinSpaced(100, -1, 1)).array().exp();

  double operator()(const VectorXd& x, VectorXd& gradient) const {
    const double value =
        densities::CorrelatedGaussian{.dimension = x.size()}(x.cwiseQuotient(scales), gradient);
    gradient = gradient.cwiseQuotient(scales);
    return value;
  }
};

/// a (1 − exp(−k t)) on Marske's (1967) biochemical oxygen demand, as in R's `BOD`, with a noise of
/// 2.5, a ~ uniform(0, 60) and log k ~ N(−1, 1).
struct OxygenDemand {
  static constexpr std::array<double, 6> x{1, 2, 3, 4, 5, 7};
  static constexpr std::array<double, 6> y{8.3, 10.3, 19, 16, 15.6, 19.8};
  static constexpr double noise = 2.5;

  double operator()(const VectorXd& b, VectorXd& gradient) const {
    const double log_rate = std::log(b[1]);
    double value = ((log_rate + 1) * (log_rate + 1) / 2) + log_rate;
    gradient << 0, (log_rate + 2) / b[1];
    for (std::size_t i = 0; i < x.size(); ++i) {
      const double decay = std::exp(-b[1] * x[i]);
      const double residual = ((b[0] * (1 - decay)) - y[i]) / noise;
      value += residual * residual / 2;
      gradient[0] += residual / noise * (1 - decay);
      gradient[1] += residual / noise * b[0] * x[i] * decay;
    }
    return value;
  }
};

/// The spherical Student's t with 10 degrees of freedom.
inline double student(const VectorXd& x, VectorXd& gradient) {
  const double power = 10 + static_cast<double>(x.size());
  gradient = power / (10 + x.squaredNorm()) * x;
  return power / 2 * std::log1p(x.squaredNorm() / 10);
}

struct Case {
  std::string name;
  std::function<double(const VectorXd&, VectorXd&)> potential;
  VectorXd start;
  std::vector<sympost::ParameterRange> ranges;  ///< empty if all parameters are free
};

inline std::vector<Case> standard() {
  return {{"schools", densities::EightSchools(), VectorXd::Zero(10)},
          {"funnel", densities::Funnel(), VectorXd::Ones(10)},
          {"logistic", Logistic(), VectorXd::Zero(8)},
          {"ill-conditioned", IllConditioned(), VectorXd::Ones(100)},
          {"Misra1a", densities::Misra1a(), densities::Misra1a::optimum()},
          {"MGH10", densities::MGH10(), densities::MGH10::optimum()},
          {"BOD", OxygenDemand(), Eigen::Vector2d(30, 1), {{0, 60}, sympost::Ranges::positive}},
          {"banana", densities::Banana(), VectorXd::Ones(2)},
          {"Student", student, VectorXd::Ones(6)}};
}

}  // namespace posteriors
