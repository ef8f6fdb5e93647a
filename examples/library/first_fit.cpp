// A fit from a file, a prediction, and a found formula called as a function.
#include <iostream>
#include <sympost/sympost.hpp>

int main() try {
  const auto data = sympost::read_csv("examples/data/planets.csv", {.target = "period"});
  const auto posterior = sympost::fit(data, {.seconds = 1, .seed = 1});
  for (const auto& f : posterior.top(3)) std::cout << f.probability << ' ' << f.text << '\n';

  const double ceres = 2.77;
  const auto prediction = posterior.predict(Eigen::MatrixXd::Constant(1, 1, ceres), {.level = 0.9});
  std::cout << "At " << ceres << " au: " << posterior.best()({ceres})
            << " years, and with 90% from " << prediction.lower[0] << " to " << prediction.upper[0]
            << '\n';
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
