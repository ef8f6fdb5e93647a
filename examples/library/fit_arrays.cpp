// Fits of data that is already in memory, in std::vector, Eigen or xtensor. The data are simulated.
#include <iostream>
#include <sympost/fit.hpp>
#include <sympost/io/xtensor.hpp>
#include <vector>

int main() try {
  // A pendulum's length and gravity, and its period.
  const std::vector<std::vector<double>> rows{{0.25, 9.81}, {0.5, 9.81}, {1, 9.81}, {2, 9.81},
                                              {0.5, 1.62},  {1.5, 1.62}, {1, 3.71}, {3, 3.71}};
  const std::vector<double> periods{1.00, 1.42, 2.01, 2.84, 3.49, 6.05, 3.26, 5.65};
  const auto pendulum =
      sympost::fit(sympost::make_dataset(rows, periods, {"L", "g"}), {.evaluations = 20'000});
  std::cout << pendulum.best().text << " is " << pendulum.best()({1, 24.8}) << " on Jupiter\n";

  const Eigen::ArrayXd t = Eigen::ArrayXd::LinSpaced(20, 0, 4);
  const auto fall = sympost::fit(sympost::make_dataset(t, 4.9 * t * t), {.evaluations = 3000});
  std::cout << fall.best().text << '\n';

  const xt::xtensor<double, 1> volume{1, 1.5, 2, 3, 4, 6, 8};
  const xt::xtensor<double, 1> pressure{24.1, 15.9, 12.0, 8.1, 5.9, 4.0, 3.0};
  const auto gas =
      sympost::fit(sympost::make_dataset(volume, pressure, {"V"}), {.evaluations = 3000});
  const auto next = gas.predict(sympost::to_matrix(xt::xtensor<double, 1>{5, 10}));
  std::cout << gas.best().text << " is " << next.lower[1] << " to " << next.upper[1] << " at 10\n";
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
