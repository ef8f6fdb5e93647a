#include <support/catch.hpp>
#include <support/findings.hpp>
#include <support/simulate.hpp>
#include <sympost/search/chains.hpp>
#include <sympost/search/enumeration.hpp>
#include <sympost/search/search.hpp>

namespace constraint_test {
using namespace sympost;

struct AgainstRoots {
  double factor;
  static std::string name() { return "against roots"; }
  [[nodiscard]] double log_factor(const Formula& formula) const {
    return std::ranges::count(formula.code(), Op::sqrt, &Node::op) > 0 ? std::log(factor) : 0;
  }
};

/// The same formulas, known by their values.
struct AgainstConcave {
  double factor;
  static std::string name() { return "against concave"; }
  [[nodiscard]] double log_factor(const Curve& f, const Eigen::MatrixXd& /*x*/) const {
    const Eigen::VectorXd y = f(Eigen::VectorXd::LinSpaced(3, 1, 3));
    return y[0] + y[2] < 1.99 * y[1] ? std::log(factor) : 0;
  }
};

Dataset doubtful() { return simulate({.formula = "x**0.75", .rows = 8, .noise = 0.4}); }
const std::string two_laws = "S -> 'const' '*' 'x' | 'const' '*' 'sqrt' '(' 'x' ')'";

double chance_of_root(const Posterior& posterior) {
  const auto root = std::ranges::find(posterior.formulas(), "k1*sqrt(x)", &FittedFormula::form);
  return root == posterior.formulas().end() ? 0 : root->probability;
}

TEST_CASE("a constraint multiplies the odds, in the result, in the chains and in score") {
  const double factor = GENERATE(0.0, 0.2);
  const Scoring scoring{.constraints = {GENERATE_COPY(AnyConstraint(AgainstRoots{factor}),
                                                      AnyConstraint(AgainstConcave{factor}))}};
  const auto enumerated = [](const std::shared_ptr<const Problem>& problem) {
    return make_posterior(*problem, Search(problem, Enumeration(), {.evaluations = 100}).run());
  };
  const double free = chance_of_root(enumerated(problem_of(doubtful(), two_laws)));
  REQUIRE((free > 0.2 && free < 0.9));
  const double expected = factor * free / ((factor * free) + 1 - free);

  const auto problem = problem_of(doubtful(), two_laws, 0, scoring);
  CHECK(chance_of_root(enumerated(problem)) == Approx(expected));
  CHECK(chance_of_root(scored(doubtful(), {"const*x", "const*sqrt(x)"}, scoring)) ==
        Approx(expected));

  Search search(problem,
                TemperedChains({.temperatures = {1}, .restarts = false, .record_visits = true}),
                {.evaluations = 4000, .islands = 1});
  search.run();
  std::array<double, 2> visits{};
  for (const auto& [derivation, count] : search.engines()[0].get<TemperedChains>()->visits()) {
    visits.at(derivation[0]) += static_cast<double>(count);
  }
  CHECK(visits[1] / (visits[0] + visits[1]) == Approx(expected).margin(0.03));
}

TEST_CASE("a constraint that gives NaN is refused by name") {
  CHECK_THAT(refusal([] {
               return scored(doubtful(), {"a*sqrt(x)"}, {.constraints = {AgainstRoots{-1}}});
             }),
             mentions("'against roots'"));
}

}  // namespace constraint_test
