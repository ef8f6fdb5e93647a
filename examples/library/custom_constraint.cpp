// A constraint of your own: the curve must rise with x, also somewhat beyond the measurements. The
// data are simulated, and end before the curve has flattened.
#include <iostream>
#include <sympost/fit.hpp>

namespace custom_constraint {

struct Increasing {
  double reach = 3;  ///< in ranges of the data

  static std::string name() { return "increasing in x"; }

  [[nodiscard]] double log_factor(const sympost::Curve& f, const Eigen::MatrixXd& x) const {
    const double low = x.minCoeff();
    const double high = low + (reach * (x.maxCoeff() - low));
    constexpr int points = 60;
    const Eigen::ArrayXd values = f(Eigen::VectorXd::LinSpaced(points, low, high));
    return (values.tail(points - 1) >= values.head(points - 1)).all() ? 0 : -sympost::infinity;
  }
};

}  // namespace custom_constraint

int main() try {
  sympost::Dataset data{.names = {"x"}, .x = Eigen::VectorXd::LinSpaced(12, 0.2, 2)};
  data.y = 5 * data.x.array() / (3 + data.x.array());
  sympost::Random random(1);
  for (double& y : data.y) y += 0.03 * random.normal();

  for (const bool constrained : {false, true}) {
    sympost::FitOptions options{.evaluations = 8000};
    if (constrained) options.scoring.constraints.emplace_back(custom_constraint::Increasing());
    const auto posterior = sympost::fit(data, options);
    double falling = 0;
    for (const auto& f : posterior.top(100)) falling += f({5}) < f({4}) ? f.probability : 0;
    std::cout << (constrained ? "increasing" : "free") << ": " << falling
              << " on formulas that fall from x = 4 to 5\n";
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
