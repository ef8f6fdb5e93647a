// A function of your own, from the grammar to the exports. The data are simulated.
#include <iostream>
#include <sympost/fit.hpp>
#include <sympost/io/export.hpp>

int main() try {
  const auto langevin = [](double u) { return (1 / std::tanh(u)) - (1 / u); };
  sympost::OperatorTable functions;
  functions.add("langevin", langevin,
                [](double u) { return std::pow(u, -2) - std::pow(std::sinh(u), -2); },
                {.python = "(1/tanh({0}) - 1/({0}))",
                 .cpp = "(1/std::tanh({0}) - 1/({0}))",
                 .latex = R"(L\left({0}\right))"});

  sympost::Dataset data{.names = {"B"}, .x = Eigen::VectorXd::LinSpaced(40, 0.1, 8), .target = "M"};
  data.y = 4 * (1.7 * data.x).unaryExpr(langevin);
  sympost::Random random(1);
  for (double& y : data.y) y += 0.005 * random.normal();

  // The default grammar gains a rule for each function that you add.
  const auto posterior = sympost::fit(data, {.evaluations = 20000, .functions = functions});

  std::cout << "simulated from 4*langevin(1.7*B):\n"
            << posterior.best().probability << ' ' << posterior.best().text << '\n'
            << sympost::export_latex(posterior.best(), posterior.target());
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
