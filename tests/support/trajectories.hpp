#pragma once

#include <functional>
#include <string>
#include <sympost/core/random.hpp>
#include <sympost/dynamics.hpp>
#include <utility>
#include <vector>

/// A simulated experiment, integrated by the classical Runge–Kutta rule in small fixed steps.
struct Experiment {
  std::vector<std::string> states;
  std::function<std::vector<double>(const std::vector<double>&, double)> rates;
  std::vector<double> start;
  double duration = 10;
  int rows = 40;
  double noise = 0;
  bool relative = false;

  [[nodiscard]] sympost::TimeSeries measure(std::uint64_t seed = 1) const {
    constexpr int steps = 40;
    sympost::Random random(seed);
    sympost::TimeSeries data{states, Eigen::VectorXd::LinSpaced(rows, 0, duration),
                             Eigen::MatrixXd(rows, states.size())};
    const double h = duration / (rows - 1) / steps;
    const auto along = [](std::vector<double> x, const std::vector<double>& slopes, double step) {
      for (std::size_t s = 0; s < x.size(); ++s) x[s] += step * slopes[s];
      return x;
    };
    std::vector<double> x = start;
    for (int row = 0; row < rows; ++row) {
      for (int s = 0; s < data.y.cols(); ++s)
        data.y(row, s) = x[s] + (noise * random.normal() * (relative ? x[s] : 1));
      for (int step = 0; step < steps; ++step) {
        const double t = data.time[row] + (step * h);
        const auto a = rates(x, t);
        const auto b = rates(along(x, a, h / 2), t + (h / 2));
        const auto c = rates(along(x, b, h / 2), t + (h / 2));
        const auto d = rates(along(x, c, h), t + h);
        x = along(along(along(along(x, a, h / 6), b, h / 3), c, h / 3), d, h / 6);
      }
    }
    return data;
  }
};

inline Experiment decay(double noise, int rows = 20) {
  return {{"A"}, [](auto& x, double) { return std::vector{-0.3 * x[0]}; }, {5}, 10, rows, noise};
}

inline Experiment predators(double noise, int rows = 60) {
  const auto rates = [](auto& x, double) {
    return std::vector{x[0] * (1.1 - (0.4 * x[1])), x[1] * ((0.1 * x[0]) - 0.6)};
  };
  return {{"prey", "hunter"}, rates, {10, 1.5}, 16, rows, noise, true};
}

inline const sympost::FittedConstant& constant_of(const sympost::FittedSystem& system,
                                                  const std::string& name) {
  return system.constants.at(system.vocabulary->find_constant(name) - 1);
}
