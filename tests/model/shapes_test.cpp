#include <support/catch.hpp>
#include <support/simulate.hpp>
#include <sympost/api.hpp>

namespace shapes_test {
using namespace sympost;

/// The words that hold of a formula without constants, with x and z from 0.5 to 3.
std::string shapes_of(const std::string& text, const std::vector<std::string>& names) {
  const Dataset data = simulate({.formula = "x", .names = names});
  const Vocabulary vocabulary(names);
  const Formula formula = read_formula(text, vocabulary);
  Evaluator<double> evaluator(vocabulary.operators());
  std::uint64_t work = 0;
  std::string held;
  for (const char* word : {"positive", "increasing:x", "decreasing:x", "convex:x", "concave:x"}) {
    const AnyConstraint shape = read_shapes({word}, data)[0];
    if (shape.on_curve(detail::EvaluatedCurve(formula, evaluator, work), data.x) == 0)
      held += std::string(held.empty() ? "" : " ") + word;
  }
  return held;
}

TEST_CASE("shapes agree with calculus") {
  CHECK(shapes_of("x/(1 + x)", {"x"}) == "positive increasing:x concave:x");
  CHECK(shapes_of("exp(-x) - 0.1", {"x"}) == "decreasing:x convex:x");
  CHECK(shapes_of("1e6 + x/3", {"x"}) == "positive increasing:x convex:x concave:x");
  CHECK(shapes_of("(x - 2)**3", {"x"}) == "increasing:x");
  CHECK(shapes_of("1/(x - 1.7)", {"x"}).empty());
  CHECK(shapes_of("exp(20*x - 20) - 1000*x", {"x"}) == "convex:x");
  CHECK(shapes_of("sqrt(x)*z", {"z", "x"}) == "positive increasing:x concave:x");
  CHECK(shapes_of("x**2*(2.7 - z)", {"z", "x"}).empty());
  CHECK(shapes_of("z", {"z", "x"}) == "positive increasing:x decreasing:x convex:x concave:x");
}

TEST_CASE("a shape must hold in every group") {
  Dataset data = simulate({.formula = "5 + 2*x", .rows = 30});
  std::vector<std::string> groups(data.rows());
  for (std::size_t i = 0; i < groups.size(); ++i) groups[i] = std::to_string(i % 3);
  data.add_category("run", groups, true);
  const FitOptions options{.scoring = {.constraints = {Increasing(data)}}};
  CHECK(score(data, {"a + b*x"}, options).best().probability == 1);
  for (Eigen::Index i = 0; i < data.y.size(); i += 3) data.y[i] -= 2.5 * data.x(i, 0);
  REQUIRE(score(data, {"a + b*x"}).best().constants[1].value > 0);
  CHECK_THAT(refusal([&] { return score(data, {"a + b*x"}, options); }),
             mentions("the constraints (increasing in x)"));
}

TEST_CASE("bad shapes are refused") {
  const Dataset data = simulate({.formula = "x", .names = {"x", "dose (mg)"}});
  const auto refused = [&](const std::vector<std::string>& words) {
    return refusal([&] { return read_shapes(words, data); });
  };
  CHECK_THAT(refused({"increasng:x"}), mentions("did you mean 'increasing'"));
  CHECK_THAT(refused({"convex:dos"}), mentions("'dos', which is not a numeric input"));
  CHECK_THAT(refused({"convex"}), mentions("name one, as in 'convex:x'"));
  CHECK_THAT(refused({"positive:x"}), mentions("takes no column"));
  CHECK_THAT(refused({"convex:dose", "concave:dose_mg"}), mentions("cannot be both"));
}

}  // namespace shapes_test
