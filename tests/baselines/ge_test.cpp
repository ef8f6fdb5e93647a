#include <sympost/grammar/bnf.hpp>
#include <sympost/search/ge.hpp>

#include "runs.hpp"

namespace ge_test {
using namespace baseline_runs;

std::shared_ptr<const Problem> under(const std::string& bnf, const Dataset& data,
                                     std::size_t max_rules = 0) {
  return std::make_shared<const Problem>(
      data, Prior(Vocabulary(data.names), read_bnf(bnf, "g.bnf", {data.names.size()}), max_rules));
}

const std::string digits =
    "<e> ::= <e>+<e> | <e>*<e> | np.sin(<e>) | x[:, <i>] | <d>.<d>\n"
    "<i> ::= GE_RANGE:dataset_n_vars\n<d> ::= GE_RANGE:10\n";
const std::string fitted =
    "<e> ::= <e>+<e> | c[<k>]*<e> | np.exp(<e>) | x.iloc[:, <i>]\n"
    "<i> ::= GE_RANGE:dataset_n_vars\n<k> ::= GE_RANGE:3\n";

TEST_CASE("the engine evolves as a plain population does with the error of the text as fitness") {
  const Dataset data = simulate({.formula = "a*b + sin(a)", .names = {"a", "b"}});
  const auto problem = under(digits, data, 6);
  const auto options = GrammaticalOptions::from(read_ponyge_parameters(
      "POPULATION_SIZE: 100\nGENERATIONS: 8\nERROR_METRIC: mae\nMAX_TREE_DEPTH: 12"));
  Search search(problem, GrammaticalEvolution(options), {.evaluations = 100'000, .islands = 1});
  CHECK(search.run().run.exhausted);
  CHECK(search.findings().run.evaluations == 100 + (8 * 99));  // one elite
  const auto& engine = *search.engines()[0].get<GrammaticalEvolution>();
  REQUIRE(engine.history().size() == 9);

  const Prior& prior = problem->prior();
  const auto text = [&](const Derivation& d) { return prior.token_grammar().text(d); };
  Population plain(prior.rules(), options.population, Random(Random(1, 1)()));
  for (const GenerationStatistics& row : engine.history()) {
    // Rounding must not break ties differently, so the error comes from the same meter.
    plain.step([&](const Derivation& d) {
      const Formula formula = read_formula(text(d), prior.vocabulary());
      return ErrorMeter(data, {})(std::span(&formula, 1))[0].absolute;
    });
    const auto expected = plain.statistics([&](const Derivation& d) {
      return text(d).find(" 0]") != std::string::npos && text(d).find(" 1]") != std::string::npos;
    });
    CHECK(row.fitness.mean == expected.fitness.mean);
    CHECK(row.depth.mean == expected.depth.mean);
    CHECK(row.feasible_share == expected.feasible_share);
    CHECK(row.totals.evaluations == expected.totals.evaluations);
  }
  CHECK(engine.champion().error == plain.best().fitness);
  CHECK(engine.champion().error == Approx(plain_errors(engine.champion().formula, data).absolute));
  CHECK(engine.champion().length > prior.max_rules());
}

TEST_CASE("evolution fits indexed constants, and its ledger leads with the law") {
  const auto problem =
      under(fitted, simulate({.formula = "2.5*a + exp(0.8*b)", .names = {"a", "b"}}));
  const bool grammar_prior = GENERATE(false, true);
  Search search(problem,
                GrammaticalEvolution({.population = {.size = 200}, .grammar_prior = grammar_prior}),
                {.evaluations = 18'000, .islands = 6});  // one population in ten misses it
  CHECK(search.run().run.prior_by_size == !grammar_prior);
  CHECK(best_individual<GrammaticalEvolution>(search.engines()).error < 2 * 0.05 * 0.05);
  const LedgerEntry& leader = *search.findings().groups[0].best(1)[0];
  CHECK(leader.score.rank == 2);
  // Any spelling will do, such as c0*c0*a, but only the law holds far from the data.
  const Dataset far = simulate(
      {.formula = "2.5*a + exp(0.8*b)", .names = {"a", "b"}, .noise = 0, .low = -9, .high = -3});
  CHECK(plain_errors(leader.formula, far).absolute < 0.2);
  CHECK(leader.origins[0].derivation.empty() == !grammar_prior);
}

TEST_CASE("free constants are refused unless they are optimised") {
  Search search(under(fitted, simulate({.formula = "x"})),
                GrammaticalEvolution({.optimize_constants = false}), {.evaluations = 500});
  CHECK_THAT(refusal([&] { return search.run(); }), mentions("OPTIMIZE_CONSTANTS"));
}

TEST_CASE("a phenotype that is too long for a formula only fails") {
  const auto problem =
      under("<e> ::= <e>+<e> | aq(aq(x[0],2),aq(x[0],3))", simulate({.formula = "x"}));
  const PopulationOptions population{.size = 20, .initialiser = RampedHalfAndHalf{3, 12}};
  Search search(problem, GrammaticalEvolution({population, 0}), {.evaluations = 20, .islands = 1});
  search.run();
  const auto& engine = *search.engines()[0].get<GrammaticalEvolution>();
  CHECK(engine.history().at(0).totals.failures > 0);
  CHECK(engine.champion().found());
}

TEST_CASE("a formula that is too large for a step of its fit only fails") {
  const auto found = [](int terms) {
    std::string grammar = "<e> ::= c[0]*x[0]";
    for (int k = 1; k < terms; ++k) grammar += "+c[" + std::to_string(k) + "]*x[0]";
    const PopulationOptions population{.size = 4, .initialiser = RandomGenomes{}};
    Search search(under(grammar, simulate({.formula = "x", .rows = 100})),
                  GrammaticalEvolution({population, 0}), {.evaluations = 4, .islands = 1});
    search.run();
    return best_individual<GrammaticalEvolution>(search.engines()).found();
  };
  CHECK(found(30));
  CHECK(!found(60));
}

TEST_CASE("grammatical evolution resumes within a generation") {
  check_resuming(under(GENERATE(digits, fitted), simulate({.formula = "x*sin(x)"})),
                 GrammaticalEvolution({.population = {.size = 170}}));
}

}  // namespace ge_test
