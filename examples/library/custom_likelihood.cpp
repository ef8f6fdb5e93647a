// A likelihood of your own: simulated Poisson counts from a decaying source.
#include <iostream>
#include <random>
#include <sympost/fit.hpp>

namespace custom_likelihood {

/// A formula that is not positive on every row gets a NaN here, and so no evidence.
struct Poisson {
  static constexpr bool has_scale = false;

  /// Without the term log y!, which is the same for every formula.
  static double log_density(double y, double mean, double /*scale*/) {
    return (y * std::log(mean)) - mean;
  }
  static double weight(double /*y*/, double mean, double /*scale*/) { return 1 / mean; }
  static double information(double mean, double /*scale*/) { return 1 / mean; }
};

}  // namespace custom_likelihood

int main() try {
  sympost::Dataset data{.names = {"t"}, .x = Eigen::VectorXd::LinSpaced(40, 0, 10)};
  data.y = 300 * (-0.42 * data.x.array()).exp();
  sympost::Random random(1);
  for (double& y : data.y) y = std::poisson_distribution(y)(random);

  const auto posterior = sympost::fit(
      data, {.evaluations = 20000, .scoring = {.likelihood = custom_likelihood::Poisson()}});

  std::cout << "simulated from 300*exp(-0.42*t):\n";
  for (const auto& f : posterior.top(3)) std::cout << f.probability << ' ' << f.text << '\n';
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
