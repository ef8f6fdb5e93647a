#include <support/catch.hpp>
#include <support/findings.hpp>
#include <support/simulate.hpp>
#include <sympost/posterior/checks/hidden_poles.hpp>
#include <sympost/posterior/make_posterior.hpp>

namespace hidden_poles_test {
using namespace sympost;

TEST_CASE("a pole is hidden if it lies among the rows and none of them shows it") {
  const auto [text, hidden] = GENERATE(table<std::string, bool>({
      {"exp(3*x) + 0.01/(x - 1)", true},
      {"exp(3*x) + 0.001/(x - 1)**2", true},
      {"exp(3*x) + 0.01/abs(1 - 1/x)", true},
      {"exp(3*x) + 0.01/x", true},
      {"exp(3*x) + 0.001*(x + y + 2)**-1", true},
      {"exp(3*x) + 0.01/(x + 3)", false},
      {"exp(3*x) + (1 - x**3)/(1 - x)", false},
      {"exp(3*x) + sin(x)/x", false},
      {"exp(3*x)*(x - 1)", false},
      {"100 - 1/(x - 1)**2", false},
      {"1/(x - y)", false},
  }));
  const Dataset data =
      simulate({.formula = "x", .names = {"x", "y"}, .rows = GENERATE(60, 2500), .low = -2});
  const Vocabulary vocabulary(data.names);
  CAPTURE(text, data.rows());
  CHECK(detail::PoleFinder(data.x, vocabulary.operators())
            .hides_a_pole(read_formula(text, vocabulary)) == hidden);
}

TEST_CASE("a pole in a gap of a designed grid shows, in either order of the rows") {
  Eigen::MatrixXd x(40, 2);
  for (int i = 0; i < 40; ++i)
    x.row(i) << std::array{-2.0, -1.0, 1.0, 2.0}[i % 4], std::ceil((i + 1) / 4.0);
  if (GENERATE(false, true)) x.colwise().reverseInPlace();
  const Vocabulary vocabulary({"x", "v"});
  CHECK_FALSE(
      detail::PoleFinder(x, vocabulary.operators()).hides_a_pole(read_formula("v/x", vocabulary)));
}

TEST_CASE("a given formula pays for a pole too, and one that still leads is warned of") {
  const Dataset data = simulate({.formula = "exp(3*x)", .noise = 50});
  const std::vector<std::string> pole{"a*exp(b*x) + c/(1 - x)"};
  const Posterior priced = scored(data, pole, {}, {}, {.linearise = true});
  const Posterior unpriced =
      scored(data, pole, {.scales = ConstantScales{.pole = 1}}, {}, {.linearise = true});
  CHECK(priced.best().log_evidence - unpriced.best().log_evidence == Approx(std::log(1e-3)));
  CHECK_THAT(warnings_of(priced), mentions("a pole between the rows"));
  CHECK_THAT(refusal([&] { return scored(data, pole, {.scales = ConstantScales{.pole = 0}}); }),
             mentions("pole"));
}

}  // namespace hidden_poles_test
