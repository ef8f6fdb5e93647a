#pragma once

#include <array>
#include <cmath>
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

/// Neal's (2003): v ~ N(0, 3²), and each other coordinate given v ~ N(0, exp v).
struct Funnel {
  double operator()(const Eigen::VectorXd& x, Eigen::VectorXd& gradient) const {
    const auto others = static_cast<double>(x.size() - 1);
    const double precision = std::exp(-x[0]);
    const double squares = precision * x.tail(x.size() - 1).squaredNorm();
    gradient = precision * x;
    gradient[0] = (x[0] / 9) + ((others - squares) / 2);
    return (x[0] * x[0] / 18) + (((others * x[0]) + squares) / 2);
  }
};

/// Rubin's (1981) coaching effects, in the coordinates μ, log τ and (θⱼ − μ)/τ. The priors are
/// μ ~ N(0, 5²) and τ ~ half-Cauchy(5).
struct EightSchools {
  static constexpr std::array<double, 8> effects{28, 8, -3, 7, -1, 1, 18, 12};
  static constexpr std::array<double, 8> errors{15, 10, 16, 11, 9, 11, 10, 18};

  double operator()(const Eigen::VectorXd& x, Eigen::VectorXd& gradient) const {
    const double tau = std::exp(x[1]);
    double value = (x[0] * x[0] / 50) + std::log1p(tau * tau / 25) - x[1];
    gradient[0] = x[0] / 25;
    gradient[1] = (2 * tau * tau / (25 + (tau * tau))) - 1;
    for (int j = 0; j < 8; ++j) {
      const double z = x[2 + j];
      const double residual = (x[0] + (tau * z) - effects[j]) / errors[j];
      value += ((z * z) + (residual * residual)) / 2;
      gradient[0] += residual / errors[j];
      gradient[1] += residual / errors[j] * tau * z;
      gradient[2 + j] = z + (residual / errors[j] * tau);
    }
    return value;
  }
};

// Two of NIST's Statistical Reference Datasets for nonlinear regression, with flat priors, and the
// certified residual standard deviation as the noise.

/// b₁ (1 − exp(−b₂ x)), on Misra's (1978) measurements of adsorption.
struct Misra1a {
  static constexpr std::array x{77.6,  114.9, 141.1, 190.8, 239.9, 289.0, 332.8,
                                378.4, 434.8, 477.3, 536.8, 593.1, 689.1, 760.0};
  static constexpr std::array y{10.07, 14.73, 17.94, 23.93, 29.61, 35.18, 40.02,
                                44.82, 50.76, 55.05, 61.01, 66.40, 75.47, 81.78};
  static constexpr double noise = 0.10187876330;

  static Eigen::VectorXd optimum() { return Eigen::Vector2d(238.94212918, 5.5015643181e-4); }

  double operator()(const Eigen::VectorXd& b, Eigen::VectorXd& gradient) const {
    double value = 0;
    gradient.setZero();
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

/// b₁ exp(b₂ / (x + b₃)), on Meyer's (1970) generated data. The posterior is a thin, bent ridge.
struct MGH10 {
  static constexpr std::array<double, 16> x{50, 55, 60,  65,  70,  75,  80,  85,
                                            90, 95, 100, 105, 110, 115, 120, 125};
  static constexpr std::array<double, 16> y{34780, 28610, 23650, 19630, 16370, 13720, 11540, 9744,
                                            8261,  7030,  6005,  5147,  4427,  3820,  3307,  2872};
  static constexpr double noise = 2.6009740065;

  static Eigen::VectorXd optimum() {
    return Eigen::Vector3d(5.6096364710e-3, 6181.3463463, 345.22363462);
  }

  double operator()(const Eigen::VectorXd& b, Eigen::VectorXd& gradient) const {
    double value = 0;
    gradient.setZero();
    for (std::size_t i = 0; i < x.size(); ++i) {
      const double inverse = 1 / (x[i] + b[2]);
      const double growth = std::exp(b[1] * inverse);
      const double residual = ((b[0] * growth) - y[i]) / noise;
      value += residual * residual / 2;
      gradient[0] += residual / noise * growth;
      gradient[1] += residual / noise * b[0] * growth * inverse;
      gradient[2] -= residual / noise * b[0] * growth * b[1] * inverse * inverse;
    }
    return value;
  }
};

/// The log density of a potential, with its gradient withheld.
template <class Potential>
auto value_only(const Potential& potential) {
  return [potential](const Eigen::VectorXd& x) {
    Eigen::VectorXd unused(x.size());
    return -potential(x, unused);
  };
}

}  // namespace densities
