#include <support/random_formula.hpp>
#include <sympost/search/baselines/error_meter.hpp>

#include "runs.hpp"

namespace meter_test {
using namespace baseline_runs;

/// Formulas built from a few parts, so that they share much.
std::vector<Formula> relatives(const Dataset& data) {
  Random random(3);
  const Vocabulary vocabulary(data.names);
  std::vector<std::string> texts{"x", "2", "x"};
  for (int i = 0; i < 30; ++i) texts.push_back(random_formula(random, 3, false));
  for (int i = 0; i < 60; ++i) {
    const std::string left = random.pick(texts);
    texts.push_back("sin(" + left + ")*x - tanh(" + texts[random.below(33)] + ")");
  }
  std::vector<Formula> formulas;
  formulas.reserve(texts.size());
  for (const std::string& text : texts) formulas.push_back(read_formula(text, vocabulary));
  for (const double value : {0.5, 0.7}) {
    formulas.push_back(read_formula("exp(const*y)", vocabulary));
    formulas.back().set_constants(std::array{value});
  }
  return formulas;
}

TEST_CASE("a batch's errors are those of each formula alone") {
  const int rows = GENERATE(5, 257, 2500);
  Dataset data = simulate({.formula = "x*y", .names = {"x", "y"}, .rows = rows});
  if (rows == 257) data.sigma = data.x.col(0);
  const auto formulas = relatives(data);
  const ErrorMeter meter(data, {});
  const auto errors = meter(formulas, 3);
  int finite = 0;
  for (std::size_t i = 0; i < formulas.size(); ++i) {
    const MeanErrors expected = plain_errors(formulas[i], data);
    REQUIRE(std::isfinite(errors[i].squared) == std::isfinite(expected.squared));
    if (!std::isfinite(expected.squared)) continue;
    ++finite;
    CHECK(errors[i].by(ErrorMetric::mse) == Approx(expected.squared).epsilon(1e-12));
    CHECK(errors[i].by(ErrorMetric::mae) == Approx(expected.absolute).epsilon(1e-12));
    CHECK(errors[i].squared == meter(std::span(&formulas[i], 1))[0].squared);
  }
  CHECK(finite > 40);
  CHECK(ErrorMeter<float>(data, {})(formulas).back().squared ==
        Approx(errors.back().squared).epsilon(1e-5));
}

TEST_CASE("a shared subtree is computed once, and one without a column beforehand") {
  const Vocabulary vocabulary({"x", "y"});
  const detail::SharedPlan plan(std::vector{read_formula("sin(x*y) + 1", vocabulary),
                                            read_formula("y/sin(x*y) + sin(2)", vocabulary),
                                            read_formula("sin(x*y)", vocabulary)},
                                [](std::span<const Node> /*code*/) { return 0.0; });
  std::ptrdiff_t sines = 0;
  for (const auto& piece : plan.pieces())
    sines += std::ranges::count(piece.code, Op::sin, &Node::op);
  CHECK(sines == 1);
}

}  // namespace meter_test
