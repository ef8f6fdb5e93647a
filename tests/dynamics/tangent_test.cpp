#include <support/catch.hpp>
#include <sympost/formula/read.hpp>
#include <sympost/model/rates/integrator.hpp>
#include <sympost/model/rates/tangent.hpp>

namespace tangent_test {
using namespace sympost;
using namespace sympost::detail;

struct Setting {
  Vocabulary names{{"x", "y", "u", "t"}};
  Equations equations;
  Trajectory run{"", Eigen::VectorXd::LinSpaced(9, 0, 2).array().square(), Eigen::MatrixXd(9, 1)};

  explicit Setting(const std::vector<std::string>& texts) {
    run.u << 0, 1, 1, 0.5, -1, 0, 2, 2, 0;
    for (const std::string& text : texts) {
      const Formula formula = read_formula(text, names);
      for (Node& node : equations.emplace_back(formula.code().begin(), formula.code().end())) {
        if (node.op == Op::constant) node.index = node.name - 1;
      }
    }
  }

  /// The constants, and then the start. The path is short if the integrator gave up.
  [[nodiscard]] Path path(const std::vector<double>& values, std::size_t steps = 100'000) const {
    RightHandSide rates(equations, 1, values.size() - 2, names.operators());
    rates.set_constants(std::span(values).first(values.size() - 2));
    Path found;
    Integrator(rates, {1e-11, {1, 1}, {1e6, 1e6}, steps}, found)
        .add_piece(run, 0, 9, {values[values.size() - 2], values.back()});
    return found;
  }
};

TEST_CASE("trajectories agree with a closed form, and integrate an input exactly") {
  const Setting setting({"-k*x**2", "u"});
  const Path path = setting.path({0.7, 3, 0});
  double area = 0;
  for (Eigen::Index row = 1; row < 9; ++row) {
    const Trajectory& run = setting.run;
    area += (run.u(row) + run.u(row - 1)) / 2 * (run.time[row] - run.time[row - 1]);
    CHECK(path.at_row(row, 0) == Approx(3 / (1 + (2.1 * run.time[row]))).epsilon(1e-9));
    CHECK(path.at_row(row, 1) == Approx(area).margin(1e-12));
  }
}

TEST_CASE("sensitivities agree with finite differences") {
  const Setting setting(
      {"a*y - b*x/(1 + c*x**2) + u", "-a*sin(x) + atan(c*y)*exp(-t) - abs(y)**d*y"});
  const std::vector values{1.3, 0.8, 0.4, 2.5, 0.9, -0.3};
  const Path path = setting.path(values);
  Tangent tangent;
  tangent.prepare(setting.equations, std::span(values).first(4), setting.names.operators(), path);
  tangent.begin_with_constants(4);
  tangent.solve(path.first_nodes);
  for (Eigen::Index k = 0; k < 6; ++k) {
    constexpr double step = 1e-4;
    auto above = values;
    auto below = values;
    above[k] += step;
    below[k] -= step;
    const Path high = setting.path(above);
    const Path low = setting.path(below);
    for (Eigen::Index row = 0; row < 9; ++row) {
      for (Eigen::Index s = 0; s < 2; ++s) {
        CHECK(tangent.at(path.row_nodes[row], s)[k] ==
              Approx((high.at_row(row, s) - low.at_row(row, s)) / (2 * step)).margin(2e-6));
      }
    }
  }
}

TEST_CASE("a stiff, exploding or undefined system is given up within its budget") {
  const std::string text = GENERATE("-1e9*k*(x - y)", "k*x**2", "-k*sqrt(x) - 1");
  const Path path = Setting({text, "1"}).path({1, 1, 0}, 2000);
  CHECK(path.row_nodes.size() < 9);
  CHECK(path.size() < 2010);
}

}  // namespace tangent_test
