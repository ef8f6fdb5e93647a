#include <support/catch.hpp>
#include <support/random_formula.hpp>
#include <sympost/formula/canonical.hpp>
#include <sympost/formula/evaluator.hpp>
#include <sympost/formula/print.hpp>

namespace text_test {
using namespace sympost;

std::string reprinted(const std::string& text) {
  Vocabulary vocabulary({"x", "y"});
  return to_text(read_formula(text, vocabulary), vocabulary);
}

std::string tidied(const std::string& text) {
  Vocabulary vocabulary({"x", "y"});
  return to_text(canonical(read_formula(text, vocabulary)), vocabulary);
}

TEST_CASE("formulas are read with Python's precedence") {
  CHECK(reprinted("-(x^2)") == "-x**2");
  CHECK(reprinted("(-x)**2") == "(-x)**2");
  CHECK(reprinted("x**y**2") == "x**y**2");
  CHECK(reprinted("(x**y)**2") == "(x**y)**2");
  CHECK(reprinted("2**-x*y") == "2**(-x)*y");
  CHECK(reprinted("x-(y-1)/(x*y)") == "x - (y - 1)/(x*y)");
  CHECK(reprinted("np.sin(x[1])*c[0]+arctan(x[:, 0])+07.25") == "sin(y)*c0 + atan(x) + 7.25");
  CHECK(reprinted("aq(x, plog(y))") == "x/sqrt(log(abs(y) + 1)**2 + 1)");
}

TEST_CASE("a bad formula is refused with its place and cause") {
  const auto message = [](const std::string& text) {
    return refusal([&] { return reprinted(text); });
  };
  CHECK_THAT(message("2 x"), mentions("column 3: an operator is missing"));
  CHECK_THAT(message("x + sine(x)"), mentions("column 5: 'sine' is not a known function"));
  CHECK_THAT(message("(x + 1"), mentions("')' is missing"));
  CHECK_THAT(message("x + 1)"), mentions("no '('"));
  CHECK_THAT(message("x *"), mentions("ends too early"));
  CHECK_THAT(message("sin(x, y)"), mentions("number of arguments"));
  CHECK_THAT(message("x[2]"), mentions("past the last input"));
  CHECK_THAT(message("1e999"), mentions("out of range"));
  CHECK_THAT(message(std::string(100000, '(')), mentions("more than 4000"));
}

TEST_CASE("awkward columns get aliases, and constants avoid every name") {
  Vocabulary vocabulary({"N", "pi", "exp", "lambda", "k1", "T (K)", "µ", "T_K", "2x"});
  CHECK(vocabulary.variables() ==
        std::vector<std::string>{"N", "pi_", "exp_", "lambda_", "k1", "T_K_", "mu", "T_K", "x_2x"});
  CHECK(Vocabulary({"r²", "ΔT (°C)", "-x", "λ", "°"}).variables() ==
        std::vector<std::string>{"r_sq", "Delta_T_C", "minus_x", "lambda_", "x5"});
  Formula formula = read_formula("const*k1 + k2*const", vocabulary);
  CHECK(to_text(formula, vocabulary) == "k3*k1 + k2*k4");
  formula.set_constants(std::array{2.0, -1e-6, 0.1});
  CHECK(to_text(formula, vocabulary) == "2.0*k1 - 1e-06*0.1");
}

TEST_CASE("spellings of one formula share a canonical form") {
  CHECK(tidied("x*2*x + const*const") == "k1 + 2*x**2");
  CHECK(tidied("2*2*x+2") == tidied("(1 + x + x)*2"));
  CHECK(tidied("y/x/3*sin(x)") == "y*sin(x)/(3*x)");
  CHECK(tidied("const*x*sqrt(x)") == "k1*x**(3/2)");
  CHECK(tidied("const*x/(const*x + const)") == "k1*x/(1 + k2*x)");
  CHECK(tidied("-1 + 1*x") == "x - 1");
  CHECK(tidied("a*x + a*x") == "2*a*x");
  CHECK(tidied("exp(const*x)*exp(const*x)") == "exp(k1*x)*exp(k2*x)");
  CHECK(tidied("x/x") == "x/x");
  CHECK(tidied("sqrt(x**2)") == "sqrt(x**2)");
}

TEST_CASE("canonical form and printing keep a formula's values and its domain") {
  Random random(3);
  Eigen::MatrixXd points(6, 2);
  points << 0.37, 1.21, 1.9, 0.43, -0.61, 0.77, 0.83, -1.37, -1.13, -0.29, 2.3, 1.7;
  const Columns<double> x(points);
  int finite = 0;
  for (int trial = 0; trial < 4000; ++trial) {
    Vocabulary vocabulary({"x", "y"});
    Evaluator evaluator(vocabulary.operators());
    Formula formula = read_formula(random_formula(random, 3), vocabulary);
    std::vector<double> constants(formula.constant_count());
    for (double& constant : constants) constant = random.uniform(-2, 2);
    formula.set_constants(constants);
    const Formula tidy = canonical(formula);
    INFO(to_text(formula, vocabulary) << "  became  " << to_text(tidy, vocabulary));
    const auto expected = evaluator.values(formula, x);
    for (const Formula& other : {tidy, read_formula(to_text(formula, vocabulary), vocabulary)}) {
      const auto actual = evaluator.values(other, x);
      for (int i = 0; i < points.rows(); ++i) {
        REQUIRE(std::isfinite(actual[i]) == std::isfinite(expected[i]));
        if (!std::isfinite(expected[i])) continue;
        REQUIRE(actual[i] == Approx(expected[i]).epsilon(1e-7).margin(1e-7));
        ++finite;
      }
    }
  }
  CHECK(finite > 30000);
}

}  // namespace text_test
