#include <filesystem>
#include <support/catch.hpp>
#include <support/simulate.hpp>
#include <sympost/search/climb.hpp>
#include <sympost/search/search.hpp>

namespace climb_test {
using namespace sympost;
namespace algebra = sympost::detail::algebra;

const LedgerEntry& leader(const Findings& findings) {
  const auto& [first, second] = findings.groups;
  return *(first.best_log_posterior() > second.best_log_posterior() ? first : second).best(1)[0];
}

std::string form(const Findings& findings, const Problem& problem) {
  return to_text(leader(findings).formula, problem.vocabulary(), {.values = false});
}

TEST_CASE("relaxed exponents find a product of many powers at once") {
  const auto problem = problem_of(simulate({.formula = "3*a**2*sqrt(b)*e*g/(c*d**3*f)",
                                            .names = {"a", "b", "c", "d", "e", "f", "g", "h"},
                                            .rows = 100,
                                            .noise = 0.01,
                                            .low = 1,
                                            .high = 2}));
  const auto found = [&](bool relaxation) {
    Search search(problem, Climb({.relaxation = relaxation, .pursuit = false}),
                  {.evaluations = 300, .islands = 2});
    return form(search.run(), *problem);
  };
  CHECK(found(true) == "k1*a**2*sqrt(b)*e*g/(c*d**3*f)");
  CHECK(found(false) != found(true));
}

TEST_CASE("every formula that climbing records is the one that its derivations yield") {
  const auto problem =
      problem_of(simulate({.formula = "x/sqrt(1 + y**2) + sin(x*y)", .names = {"x", "y"}}));
  Search search(problem, Climb(), {.evaluations = 30000, .islands = 2});
  const Findings& findings = search.run();
  CHECK(leader(findings).score.noise == Approx(0.05).epsilon(0.3));
  REQUIRE(findings.groups[0].size() > 500);
  for (const LedgerEntry& entry : findings.groups[0].entries()) {
    for (const Origin& origin : entry.origins) {
      INFO(problem->prior().token_grammar().text(origin.derivation)
           << " as " << to_text(entry.formula, problem->vocabulary()));
      REQUIRE(problem->prior().formula(origin.derivation).key() == entry.formula.key());
    }
  }
}

TEST_CASE("rewrites keep the curve") {
  const Vocabulary vocabulary({"x", "y"});
  const Columns<double> x(simulate({.formula = "x", .names = {"x", "y"}}).x);
  Evaluator evaluator(vocabulary.operators());
  Formula formula =
      read_formula("const*x*(1 + const*y/x)**2 + const*x**2/sqrt(x + const*y)", vocabulary);
  formula.set_constants(std::array{2.0, 0.3, -7.0, 5.0});
  Random random(1);
  for (const auto edit : {algebra::distribute, algebra::rescale, algebra::common_denominator}) {
    int applied = 0;
    for (int trial = 0; trial < 100; ++trial) {
      auto sum = algebra::to_sum(formula);
      algebra::Sites sites;
      sites.collect(sum);
      if (!edit(sites, random)) continue;
      ++applied;
      REQUIRE(evaluator.values(algebra::to_formula(sum), x).isApprox(evaluator.values(formula, x)));
    }
    CHECK(applied > 3);
  }
}

TEST_CASE("climbing works under a user's grammar") {
  const auto problem = problem_of(simulate({.formula = "sin(x*x) + x"}),
                                  "S -> S '+' T | S '*' T | T\nT -> 'x' | 'sin' '(' S ')'");
  Search search(problem, Climb(), {.evaluations = 4000});
  CHECK(form(search.run(), *problem) == "x + sin(x**2)");
}

TEST_CASE("large data is screened, but the evidence is that of all rows, also after a resume") {
  const auto problem =
      problem_of(simulate({.formula = "2*x/y + 1", .names = {"x", "y"}, .rows = 5000}));
  SearchOptions options{.evaluations = 120000, .islands = 2};
  std::uint64_t rounds = 0;
  options.progress = [&](const Progress&) { return ++rounds > 0; };
  Search search(problem, Climb(), options);
  const Findings& findings = search.run();
  CHECK(form(findings, *problem) == "k1 + k2*x/y");
  Formula formula = leader(findings).formula;
  ScorerWorkspace space;
  CHECK(leader(findings).score.log_evidence ==
        Approx(problem->scorer().frozen_score(formula, 1, space).log_evidence));

  REQUIRE(rounds > 66);  // the search itself went on to a larger subset
  options.checkpoint = std::filesystem::temp_directory_path() / "sympost_climb_test.checkpoint";
  rounds = 0;
  options.progress = [&](const Progress&) { return ++rounds != 66; };
  Search(problem, Climb(), options).run();
  options.resume = true;
  Search resumed(problem, Climb(), options);
  const auto bytes = [](const Findings& found) {
    Writer writer({"ledgers"});
    writer(found.groups);
    return detail::hash_bytes(std::move(writer).finish());
  };
  CHECK(bytes(resumed.run()) == bytes(findings));
  CHECK(resumed.findings().run.resumed_from > 0);
  std::filesystem::remove(options.checkpoint);
}

}  // namespace climb_test
