// A forward model of your own: a signal seen through a detector that is slow to read. The search
// finds the signal behind the readings. The data are simulated.
#include <array>
#include <iostream>
#include <sympost/fit.hpp>

namespace custom_forward_model {

/// Each reading mixes the signal now with the signal at two later times.
struct SlowDetector {
  static std::string name() { return "slow detector"; }

  static Eigen::VectorXd predict(const sympost::Curve& signal, const Eigen::MatrixXd& t) {
    constexpr std::array response{0.5, 0.3, 0.2};
    Eigen::VectorXd reading = Eigen::VectorXd::Zero(t.rows());
    for (int lag = 0; lag < std::ssize(response); ++lag) {
      reading += response[lag] * signal(t.array() + lag);
    }
    return reading;
  }
};

}  // namespace custom_forward_model

int main() try {
  sympost::Dataset data{.names = {"t"}, .x = Eigen::VectorXd::LinSpaced(40, 1, 8)};
  const Eigen::ArrayXd t = data.x;
  data.y = 12 * ((0.5 / t.square()) + (0.3 / (t + 1).square()) + (0.2 / (t + 2).square()));
  sympost::Random random(1);
  for (double& y : data.y) y += 0.01 * random.normal();

  const auto posterior = sympost::fit(
      data, {.evaluations = 3000, .scoring = {.forward = custom_forward_model::SlowDetector()}});

  const sympost::FittedFormula& law = posterior.best();
  const Eigen::MatrixXd at = Eigen::MatrixXd::Constant(1, 1, 2);
  std::cout << "simulated from 12/t**2:\n" << law.probability << ' ' << law.text << '\n';
  std::cout << "at t = 2 the signal is " << law.curve(at)[0] << " and the reading " << law(at)[0]
            << '\n';
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
