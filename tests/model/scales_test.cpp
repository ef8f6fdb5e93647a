#include <Eigen/Cholesky>
#include <support/catch.hpp>
#include <support/simulate.hpp>

namespace scales_test {
using namespace sympost;

/// On the rows x = 0, 1, …, 10.
double log_factor(const std::string& text, double value, const ConstantPrior& prior = {}) {
  const Eigen::MatrixXd x = Eigen::VectorXd::LinSpaced(11, 0, 10);
  Vocabulary vocabulary({"x"});
  const Formula formula = read_formula(text, vocabulary);
  const ConstantScales scales;
  detail::ScalePrior price;
  price.prepare(formula, std::span(&prior, 1), scales, detail::resolution_of(x));
  return price.log_factor(&value, vocabulary.operators(), Columns<double>(x));
}

TEST_CASE("a pole among the rows has one price, and more for how near to one it was put") {
  CHECK(log_factor("x/(x - b)", 3.01) == Approx(std::log(1e-3 * 0.001)));
  CHECK(log_factor("(x - b)**-2", 3.01) == Approx(std::log(1e-3 * 0.001)));
  CHECK(log_factor("b/(x - 3.01)", 1) == Approx(std::log(1e-3)));
  CHECK(log_factor("x/(x - b)", -0.01) == 0);
  CHECK(log_factor("b/(9 + 1/(x - 3.5))", 1) == Approx(std::log(1e-3)));
}

TEST_CASE("waves pay for their cycles, and one that the rows cannot resolve is all but ruled out") {
  const double turn = 2 * std::numbers::pi;
  CHECK(log_factor("sin(b*x)", 2) == Approx(-std::log(std::hypot(1, 20 / turn))));
  CHECK(log_factor("sin(b*x)", turn - 2) < log_factor("sin(b*x)", 2) - 25);
  CHECK(log_factor("sin(x + b)", 50) == 0);
  CHECK(log_factor("sin(b*x)", 2, ConstantPrior::normal(2, 1)) == 0);
}

TEST_CASE("exponents and rates pay for their size") {
  CHECK(log_factor("x**b", 300) == Approx(-std::log(1 + 1e4)));
  CHECK(log_factor("exp(b*x)", -100) == Approx(-std::log(std::hypot(1, 100))));
  CHECK(log_factor("b*x**300", 1) == 0);
}

TEST_CASE("a row that is interpolated is priced by its leverage") {
  Dataset data = simulate({.formula = "x", .rows = GENERATE(20, 700)});
  data.x(3, 0) = 2000;
  Eigen::MatrixXd design(data.rows(), 2);
  design << Eigen::VectorXd::Ones(data.y.size()), data.x;
  const Eigen::MatrixXd normal = design.transpose().lazyProduct(design);
  const Eigen::VectorXd row = design.row(3);
  const double left = 1 - row.dot(normal.llt().solve(row));
  const Vocabulary vocabulary(data.names);
  Formula line = read_formula("const + const*x", vocabulary);
  ScorerWorkspace space;
  CHECK(Scorer(data, vocabulary).frozen_score(line, 1, space).log_scale_factor ==
        Approx(std::log(left / ConstantScales().lone_row)));
}

TEST_CASE("constants that have run off to a limit still count") {
  const Dataset data = simulate({.formula = "1 + 2/x", .noise = 0.01});
  Vocabulary vocabulary(data.names);
  Formula formula = read_formula("a + b*tanh(c/x)", vocabulary);
  formula.set_constants(std::array{1.0, 2e12, 1e-12});
  Random random(1);
  ScorerWorkspace space;
  CHECK(Scorer(data, vocabulary).score(formula, {}, random, space).rank == 3);
}

}  // namespace scales_test
