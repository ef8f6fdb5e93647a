#include <future>
#include <support/catch.hpp>
#include <support/simulate.hpp>
#include <sympost/fit.hpp>
#include <sympost/io/json.hpp>

namespace fit_test {
using namespace sympost;

std::string result_for(const std::string& formula) {
  return to_json(fit(simulate({.formula = formula}), {.evaluations = 3000, .threads = 2}));
}

TEST_CASE("fits that run at once give the results of fits that run alone") {
  auto first = std::async(std::launch::async, result_for, "2*x**3");
  auto second = std::async(std::launch::async, result_for, "5*exp(-x)");
  const std::array together{first.get(), second.get()};
  CHECK(together[0] == result_for("2*x**3"));
  CHECK(together[1] == result_for("5*exp(-x)"));
  CHECK_THAT(together[0], mentions("k1*x**3"));
}

TEST_CASE("a fit keeps to its template") {
  const Dataset data = simulate({.formula = "2*x**3/(1 + 4*y)", .names = {"x", "y"}});
  const auto best = [&](const char* text) {
    const FitOptions options{.evaluations = 6000, .formula_template = FormulaTemplate{text}};
    return fit(data, options).top(1)[0].formula;
  };
  const Formula law = read_formula("const*x**3/(1 + const*y)", Vocabulary(data.names));
  CHECK(best("f(x)/(1 + g(y))").key() == canonical(law).key());
  CHECK_FALSE(best("x*f(x)").uses(1));
}

}  // namespace fit_test
