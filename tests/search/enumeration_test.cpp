#include <set>
#include <support/catch.hpp>
#include <support/exact_posterior.hpp>
#include <support/findings.hpp>
#include <support/simulate.hpp>
#include <sympost/search/enumeration.hpp>
#include <sympost/search/search.hpp>

namespace enumeration_test {
using namespace sympost;

std::set<Derivation> origins_of(const Findings& findings) {
  std::set<Derivation> found;
  for (const Ledger& ledger : findings.groups) {
    for (const LedgerEntry& entry : ledger.entries()) {
      for (const Origin& origin : entry.origins) found.insert(origin.derivation);
    }
  }
  return found;
}

TEST_CASE("enumeration meets each derivation and assignment of columns once, and ends") {
  const auto problem = problem_of(simulate({.formula = "x*y", .names = {"x", "y", "z"}}),
                                  "E -> E '+' E | 'var' '*' 'var' | 'sin' '(' E ')' | '2'", 4);
  std::set<Derivation> all;
  exact::for_each_derivation(problem->prior(), [&](const Derivation& d, double) { all.insert(d); });
  const std::size_t islands = GENERATE(1, 3, 64);
  Search search(problem, Enumeration(), {.evaluations = 100'000, .islands = islands});
  const Findings& found = search.run();
  CHECK(found.run.exhausted);
  CHECK(!found.run.groups_independent);
  CHECK(found.run.by_engine.at("enumerate") == all.size());
  CHECK(origins_of(found) == all);
}

TEST_CASE("enumeration takes the small derivations first") {
  const auto problem =
      problem_of(simulate({.formula = "x"}), "E -> E '+' E | 'sin' '(' E ')' | 'x'");
  Search search(problem, Enumeration(), {.evaluations = 1 + 1 + 2 + 4 + 9, .islands = 1});
  const auto found = origins_of(search.run());
  CHECK(found.size() == 17);
  for (const Derivation& derivation : found) CHECK(derivation.size() <= 5);
}

TEST_CASE("enumeration fits constants that do not enter linearly") {
  const auto problem = problem_of(simulate({.formula = "2*sin(4*x)", .noise = 0.01}),
                                  "S -> 'const' '*' 'sin' '(' 'const' '*' 'x' ')'");
  Search search(problem, Enumeration(), {.evaluations = 10, .islands = 1});
  CHECK(search.run().groups[0].best(1)[0]->score.noise < 0.02);
}

TEST_CASE("a listed formula with too many constants is shown, with the cause") {
  const auto problem = problem_of(simulate({.formula = "2*x", .rows = 3}),
                                  "S -> 'a*x' | 'a + b*x + c*x**2 + d*x**3'");
  Search search(problem, Enumeration(), {.evaluations = 10, .islands = 1});
  const Posterior posterior = make_posterior(*problem, search.run());
  REQUIRE(posterior.formulas().size() == 2);
  CHECK(posterior.formulas()[1].probability == 0);
  CHECK_THAT(warnings_of(posterior), mentions("more rows than its 4 constants"));
}

}  // namespace enumeration_test
