#include <support/catch.hpp>
#include <support/simulate.hpp>
#include <sympost/search/mixture.hpp>
#include <sympost/search/prior_sampling.hpp>
#include <sympost/search/search.hpp>

namespace search_test {
using namespace sympost;

/// An engine with nothing but what the concept asks for.
struct ProposesOnce {
  bool proposed = false;
  static std::string name() { return "once"; }
  void run(Island& island) {
    if (std::exchange(proposed, true)) return;
    island.propose(read_formula("const*sin(x)**6", island.problem().vocabulary()));
  }
};
static_assert(Engine<ProposesOnce> && !Engine<int>);

TEST_CASE("a user's engine feeds the ledger, alone or in a mixture") {
  const auto problem = problem_of(simulate({.formula = "3*sin(x)**6"}));
  Search alone(problem, ProposesOnce(), {.evaluations = 1000});
  CHECK(alone.run().run.exhausted);
  CHECK(alone.findings().run.evaluations == 8);

  Search mixed(problem, Mixture().add(PriorSampling()).add(ProposesOnce()), {.evaluations = 5003});
  const Findings& found = mixed.run();
  CHECK(found.run.by_engine == std::map<std::string, std::uint64_t>{{"once", 8}, {"prior", 4995}});
  CHECK(to_text(found.groups[0].best(1)[0]->formula, problem->vocabulary(), {.values = false}) ==
        "k1*sin(x)**6");
}

}  // namespace search_test
