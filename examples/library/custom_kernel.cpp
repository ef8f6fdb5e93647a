// A kernel of your own, in a whole fit: it shapes the Gaussian processes that steer the latent
// engine. The data are simulated.
#include <iostream>
#include <sympost/fit.hpp>
#include <sympost/search/latent.hpp>

namespace custom_kernel {

/// k(x, y) = 1 / (1 + |x − y|²/length²). Its heavy tail lets a good formula pull from afar.
struct Cauchy {
  double length = 1;

  double operator()(sympost::VectorIn x, sympost::VectorIn y) const {
    return 1 / (1 + ((x - y).squaredNorm() / (length * length)));
  }

  /// Adds weight · ∂k/∂x.
  void add_gradient(sympost::VectorIn x, sympost::VectorIn y, double weight,
                    sympost::VectorOut gradient) const {
    const double k = (*this)(x, y);
    gradient -= (2 * weight * k * k / (length * length)) * (x - y);
  }
};

}  // namespace custom_kernel

int main() try {
  sympost::Dataset data{.names = {"t"}, .x = Eigen::VectorXd::LinSpaced(30, 0.2, 6)};
  data.y = 5 * (-0.8 * data.x.array()).exp();
  sympost::Random random(1);
  for (double& y : data.y) y += 0.03 * random.normal();

  const sympost::LatentEngine engine({}, custom_kernel::Cauchy{.length = 2});
  const auto posterior = sympost::fit(data, {.evaluations = 4000, .engine = engine});

  std::cout << "simulated from 5*exp(-0.8*t):\n";
  for (const auto& formula : posterior.top(3)) {
    std::cout << formula.probability << "  " << formula.text << '\n';
  }
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
