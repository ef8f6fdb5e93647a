#include <sympost/search/genetic.hpp>

#include "runs.hpp"

namespace genetic_test {
using namespace baseline_runs;

TEST_CASE("genetic programming finds a polynomial, and reports its program's own error") {
  const Dataset data = simulate(
      {.formula = "a*a - b*b + b", .names = {"a", "b"}, .noise = 0.01, .low = -1, .high = 1});
  const auto problem = problem_of(data);
  // One population often stalls, so there are eight.
  Search search(problem, GeneticProgramming({.generations = 10}), {.evaluations = 99'999});
  CHECK(search.run().run.evaluations == 80'000);
  const Champion best = best_individual<GeneticProgramming>(search.engines());
  CHECK(best.error < 0.012);
  CHECK(best.error == Approx(plain_errors(best.formula, data).absolute));
  CHECK(best.length == best.formula.size());
  const Dataset far = simulate({.formula = "a*a - b*b + b", .names = {"a", "b"}, .noise = 0});
  CHECK(plain_errors(leader(search), far).absolute < 1e-12);
}

// Evolution breeds such programs: a part that is 10¹¹ times the target, and cancels.
TEST_CASE("a fit lost in rounding does not pass for a perfect one") {
  const auto problem = problem_of(simulate({.formula = "sin(9*x)"}));
  Formula formula = read_formula("const*x + 1e14*x", problem->vocabulary());
  ScorerWorkspace space;
  CHECK(problem->scorer().frozen_score(formula, 1, space).rss > 10);
}

TEST_CASE("parsimony shortens programs") {
  const auto problem = problem_of(simulate({.formula = "sin(3*x)"}));
  const auto length = [&](double parsimony) {
    Search search(problem, GeneticProgramming({.population = 200, .parsimony = parsimony}),
                  {.evaluations = 4000, .islands = 1});
    search.run();
    return best_individual<GeneticProgramming>(search.engines()).length;
  };
  CHECK(2 * length(0.05) < length(0));
}

TEST_CASE("variation keeps programs whole and within their limits") {
  const detail::ProgramSpace space(
      Vocabulary({"x", "y"}),
      {.functions = {"+", "aq", "plog", "sin"}, .point_replace = 0.5, .max_length = 40});
  Random random;
  detail::Program program = space.draw(random);
  int shrunk = 0;
  for (int i = 0; i < 1000; ++i) {
    program = space.cross(program, space.draw(random), random);
    const auto hoisted = space.hoist(program, random);
    const auto mutated = space.mutate_points(program, random);
    REQUIRE((space.holds(program) && space.holds(hoisted) && space.holds(mutated)));
    REQUIRE((hoisted.size() <= program.size() && program.size() <= 40));
    REQUIRE(std::ranges::equal(program, mutated,
                               [](Node a, Node b) { return arity(a.op) == arity(b.op); }));
    shrunk += hoisted.size() < program.size() ? 1 : 0;
  }
  CHECK(shrunk > 300);
}

TEST_CASE("genetic programming refuses impossible settings") {
  CHECK_THAT(refusal([] { return GeneticProgramming({.point_mutation = 0.5}); }),
             mentions("at most 1"));
  CHECK_THAT(
      refusal([] { return detail::ProgramSpace(Vocabulary({"x"}), {.functions = {"sinn"}}); }),
      mentions("'sinn' is not a known function"));
}

TEST_CASE("genetic programming resumes within a generation") {
  check_resuming(problem_of(simulate({.formula = "x*sin(x)"})),
                 GeneticProgramming({.population = 170}));
}

}  // namespace genetic_test
