#include <support/catch.hpp>
#include <support/findings.hpp>
#include <support/simulate.hpp>
#include <sympost/model/prior/hidden_poles.hpp>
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

TEST_CASE("only the default grammar doubts a hidden pole, by the stated factor") {
  const Dataset data = simulate({.formula = "exp(3*x)", .noise = 50});
  const auto odds = [&](const std::string& grammar, const PosteriorOptions& options) {
    const auto problem = problem_of(data, grammar);
    Findings findings;
    ScorerWorkspace space;
    for (const char* text : {"const*exp(const*x)", "const*exp(const*x) + const/(1 - x)"}) {
      const Formula written = read_formula(text, problem->vocabulary());
      const Derivation derivation = problem->prior().derive(written).value();
      Formula formula = problem->prior().formula(derivation);
      const Score score = problem->scorer().frozen_score(formula, 1, space);
      findings.groups[0].record(formula, score,
                                {problem->prior().log_probability(derivation), derivation});
    }
    const Posterior posterior = make_posterior(*problem, findings, options);
    return posterior.formulas().at(1).probability / posterior.best().probability;
  };
  const std::string own = R"g(S -> T | T '+' T
      T -> 'const' '*' 'exp' '(' 'const' '*' 'x' ')' | 'const' '/' '(' '1' '-' 'x' ')')g";
  CHECK(odds("", {}) / odds("", {.hidden_pole_factor = 1}) == Approx(1e-3));
  CHECK(odds(own, {}) == odds(own, {.hidden_pole_factor = 1}));
  CHECK_THAT(refusal([&] { odds("", {.hidden_pole_factor = 0}); }), mentions("hidden_pole_factor"));
}

}  // namespace hidden_poles_test
