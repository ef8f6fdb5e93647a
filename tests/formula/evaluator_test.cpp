#include <map>
#include <support/catch.hpp>
#include <support/random_formula.hpp>
#include <sympost/formula/evaluator.hpp>
#include <sympost/formula/print.hpp>

namespace evaluator_test {
using namespace sympost;

TEST_CASE("the logarithm of a subnormal number is right") {
  const Vocabulary vocabulary({"x"});
  const Columns<double> x(Eigen::MatrixXd::Constant(16, 1, 1e-310));
  CHECK(Evaluator(vocabulary.operators()).values(read_formula("log(x)", vocabulary), x)[0] ==
        Approx(std::log(1e-310)));
}

TEST_CASE("elementary functions are within three units in the last place") {
  using Exact = long double (*)(long double);
  const std::map<std::string, std::pair<Exact, double>> functions{
      {"exp(x)", {expl, 700}},
      {"log(abs(x))", {[](long double v) { return logl(fabsl(v)); }, 1e300}},
      {"log(1 + abs(x))",
       {[](long double v) { return logl(1 + std::abs(static_cast<double>(v))); }, 3}},
      {"sin(x)", {sinl, 8e5}},
      {"cos(x)", {cosl, 8e5}},
      {"tanh(x)", {tanhl, 50}}};
  const Vocabulary vocabulary({"x"});
  Random random(1);
  for (const auto& [text, function] : functions) {
    const auto [exact, reach] = function;
    Eigen::VectorXd x(50'000);
    for (double& v : x) v = random.uniform(-1, 1) * std::pow(reach, random.uniform(-1, 1));
    const Eigen::VectorXd values = Evaluator(vocabulary.operators())
                                       .values(read_formula(text, vocabulary), Columns<double>(x));
    double worst = 0;
    for (Eigen::Index i = 0; i < x.size(); ++i) {
      const double unit = std::nextafter(std::abs(values[i]), infinity) - std::abs(values[i]);
      const auto error = static_cast<double>(std::abs(values[i] - exact(x[i])) / unit);
      if (!(error <= worst)) worst = std::isnan(error) ? infinity : error;
    }
    CAPTURE(text);
    CHECK(worst < 3);
  }
}

TEST_CASE("square roots are the C library's to the last bit") {
  const Vocabulary vocabulary({"x"});
  Random random(1);
  Eigen::VectorXd x(200'000);
  for (Eigen::Index i = 0; i < x.size(); ++i) {
    x[i] = i % 2 == 0 ? std::pow(10, random.uniform(-275, 275)) : static_cast<double>(i * i);
  }
  const Eigen::VectorXd roots =
      Evaluator(vocabulary.operators())
          .values(read_formula("sqrt(x)", vocabulary), Columns<double>(x));
  CHECK((roots.array() != x.array().unaryExpr([](double v) { return std::sqrt(v); })).count() == 0);
}

TEMPLATE_TEST_CASE("vector functions agree with the C library, at the edges too", "", float,
                   double) {
  using T = TestType;
  const std::map<std::string, T (*)(T)> functions{
      {"exp(x)", [](T v) { return std::exp(v); }},
      {"log(x)", [](T v) { return std::log(v); }},
      {"sin(x)", [](T v) { return std::sin(v); }},
      {"cos(x)", [](T v) { return std::cos(v); }},
      {"tanh(x)", [](T v) { return std::tanh(v); }},
      {"asin(x)", [](T v) { return std::asin(v); }},
      {"sqrt(x)", [](T v) { return std::sqrt(v); }},
      {"abs(x)", [](T v) { return std::abs(v); }},
      {"x**-1", [](T v) { return 1 / v; }},
      {"x**3", [](T v) { return v * v * v; }},
      {"x**0.75", [](T v) { return std::pow(v, T{0.75}); }},
      {"x**-0.25", [](T v) { return std::pow(v, T{-0.25}); }}};
  Vocabulary vocabulary({"x"});
  Evaluator<T> evaluator(vocabulary.operators());
  const double tolerance = 200 * std::numeric_limits<T>::epsilon();
  for (const auto& [text, expected] : functions) {
    for (const double point : {0.0, 0.3, -0.7, 1.0, -1.0, 2.5, -40.0, 88.5, 150.0, 709.7, -720.0,
                               1e5, 1e12, 1e-30, infinity, -infinity, not_a_number}) {
      Eigen::VectorXd x = Eigen::VectorXd::Constant(70, 0.5);
      x[29] = point;
      const T actual = evaluator.values(read_formula(text, vocabulary), Columns<T>(x))[29];
      const T wanted = expected(static_cast<T>(point));
      INFO(text << " at " << point << " gave " << actual << ", not " << wanted);
      CHECK((std::isnan(wanted) ? std::isnan(actual)
                                : actual == wanted || std::abs((actual / wanted) - 1) < tolerance));
    }
  }
}

TEST_CASE("every row is evaluated, across blocks and in the padding") {
  Vocabulary vocabulary({"x"});
  Evaluator evaluator(vocabulary.operators());
  for (const int rows : {0, 1, 7, 256, 257, 1001}) {
    const Eigen::VectorXd x = Eigen::VectorXd::LinSpaced(rows, 1, 2);
    const auto values = evaluator.values(read_formula("2*x + 1/x", vocabulary), Columns<double>(x));
    CHECK(values.isApprox((2 * x.array() + x.array().inverse()).matrix()));
    CHECK(evaluator.values(read_formula("1 + 2", vocabulary), Columns<double>(x)).sum() ==
          3 * rows);
  }
}

/// Checks the Jacobian against central differences, and returns how many entries it could check.
int check_jacobian(Formula formula, const Vocabulary& vocabulary, Random& random) {
  Eigen::MatrixXd points(3, 2);
  points << 0.37, 1.21, 0.9, 0.43, 0.61, 0.77;
  const Columns<double> x(points);
  Evaluator evaluator(vocabulary.operators());
  std::vector<double> constants(formula.constant_count());
  for (double& constant : constants) constant = random.uniform(0.2, 1.2);
  formula.set_constants(constants);
  Eigen::MatrixXd jacobian;
  const auto values = evaluator.values(formula, x, jacobian);
  INFO(to_text(formula, vocabulary));
  int checked = 0;
  for (std::size_t k = 0; k < constants.size(); ++k) {
    const auto at = [&](double step) {
      auto moved = constants;
      moved[k] += step;
      formula.set_constants(moved);
      return evaluator.values(formula, x);
    };
    const Eigen::VectorXd slope = (at(1e-6) - at(-1e-6)) / 2e-6;
    for (int i = 0; i < 3; ++i) {
      if (!(std::abs(values[i]) + std::abs(slope[i]) < 100) || slope[i] == 0) continue;
      REQUIRE(jacobian(i, k) == Approx(slope[i]).epsilon(1e-4).margin(1e-6));
      ++checked;
    }
  }
  return checked;
}

TEST_CASE("Jacobians agree with finite differences") {
  Random random(5);
  Vocabulary vocabulary({"x", "y"});
  int checked = 0;
  for (int trial = 0; trial < 1500; ++trial) {
    checked +=
        check_jacobian(read_formula(random_formula(random, 3), vocabulary), vocabulary, random);
  }
  CHECK(checked > 3000);
  for (const Operator& function : vocabulary.operators().all()) {
    const auto text =
        function.name + (function.arity == 1 ? "(const*x/2)" : "(const*x, const + y)");
    const int slopes = function.name == "min" || function.name == "max" ? 1 : function.arity;
    CHECK(check_jacobian(read_formula(text, vocabulary), vocabulary, random) == 3 * slopes);
  }
}

TEST_CASE("a user's operator is read, evaluated, differentiated and printed") {
  OperatorTable operators;
  operators.add(
      "softplus", [](double a) { return std::log1p(std::exp(a)); },
      [](double a) { return 1 / (1 + std::exp(-a)); }, {.python = "log(1 + exp({0}))"});
  Vocabulary vocabulary({"x", "y"}, operators);
  Random random(1);
  const Formula formula = read_formula("softplus(const*x)", vocabulary);
  CHECK(check_jacobian(formula, vocabulary, random) == 3);
  CHECK(to_text(formula, vocabulary) == "log(1 + exp(k1*x))");
  const auto same = [](double a) { return a; };
  CHECK_THAT(refusal([&] { operators.add("sin", same, same); }), mentions("'sin' exists"));
}

}  // namespace evaluator_test
