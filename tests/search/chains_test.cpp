#include <set>
#include <support/catch.hpp>
#include <support/exact_posterior.hpp>
#include <support/simulate.hpp>
#include <sympost/model/prior/formula_prior.hpp>
#include <sympost/search/chains.hpp>
#include <sympost/search/mixture.hpp>
#include <sympost/search/prior_sampling.hpp>
#include <sympost/search/search.hpp>

namespace chains_test {
using namespace sympost;

/// Ambiguous, and so prone to grow that the cap decides most of its prior. Logarithms of sines give
/// formulas without evidence.
const std::string ambiguous = R"(
  E -> E '+' E [0.3] | E '*' E [0.2] | 'sin' '(' E ')' [0.1] | 'log' '(' E ')' [0.05]
     | 'var' [0.25] | '2' [0.1])";

/// Recursive only through chains of rules, with rules that share some children, and a disabled one.
const std::string layered = R"(
  S -> T [0.5] | T '+' S [0.4] | T '-' T [0.1]
  T -> B [0.5] | B '**' N [0.2] | 'const' '*' B [0.3]
  B -> 'var' [0.5] | 'cos' '(' S ')' [0.3] | '(' N '+' T ')' [0.2] | 'exp' '(' S ')' [0]
  N -> '2' [0.7] | '3' [0.3])";

std::shared_ptr<const Problem> doubtful(const std::string& grammar, std::size_t cap) {
  return problem_of(
      simulate(
          {.formula = "x*y + x", .names = {"x", "y"}, .rows = 5, .noise = 3, .error_bars = true}),
      grammar, cap);
}

static_assert(Move<Regrow> && Move<AnyMove> && !Move<PriorSampling>);

TEST_CASE("each tree move keeps the exact posterior, and none does with a wrong ratio") {
  const auto problem = GENERATE(doubtful(ambiguous, 6), doubtful(layered, 9));
  const Prior& prior = problem->prior();
  const auto truth = exact::posterior(prior, exact::frozen_evidence(*problem));
  const exact::ChainPlan plan{.chains = 4000, .steps = 200};
  for (const WeightedMove& weighted : tree_moves()) {
    CAPTURE(weighted.move.name(), truth.size());
    const auto check = exact::check_move(weighted.move, prior, truth, plan);
    CHECK(check.error < exact::tolerance);
    CHECK(check.moved > 0.01);
  }
  CHECK(exact::check_move(exact::WrongRatio<Regrow>{}, prior, truth, plan).error >
        exact::tolerance);
  CHECK(exact::check_move(exact::WrongRatio<WrapOrHoist>{}, prior, truth, plan).error >
        exact::tolerance);
}

TEST_CASE("each tree move keeps the default grammar's prior") {
  const Prior prior(Vocabulary({"x", "y"}), default_grammar(), 12);
  const auto truth = exact::posterior(prior, [](const Derivation&) { return 0.0; });
  for (const WeightedMove& weighted : tree_moves()) {
    CAPTURE(weighted.move.name(), truth.size());
    const auto check = exact::check_move(weighted.move, prior, truth);
    CHECK(check.error < exact::tolerance);
    CHECK(check.moved > 0.01);
  }
  CHECK(exact::check_move(exact::WrongRatio<WrapOrHoist>{}, prior, truth).error > exact::tolerance);
}

double error_of_cold_chains(const std::shared_ptr<const Problem>& problem,
                            const std::vector<WeightedMove>& moves) {
  const TemperedChains chains({.moves = moves,
                               .temperatures = {1, 2, 6},
                               .restarts = false,
                               .record_visits = true,
                               .exploration = 0.01});
  // The mixture cuts the chains' work into short turns.
  Search search(problem, Mixture().add(chains, 9).add(PriorSampling()),
                {.evaluations = 400'000, .threads = 1, .islands = 40});
  search.run();
  std::vector<exact::Visits> visits;
  for (const AnyEngine& engine : search.engines()) {
    visits.push_back(engine.get<Mixture>()->part<TemperedChains>()->visits());
  }
  return exact::worst_error(exact::posterior(problem->prior(), exact::frozen_evidence(*problem)),
                            visits);
}

TEST_CASE("the cold chain visits derivations as often as the exact posterior says") {
  CHECK(error_of_cold_chains(doubtful(ambiguous, 6), tree_moves()) < exact::tolerance);
  CHECK(error_of_cold_chains(doubtful(layered, 9), tree_moves()) < exact::tolerance);
  CHECK(error_of_cold_chains(doubtful(ambiguous, 6), {{exact::WrongRatio<Regrow>{}}}) >
        exact::tolerance);
}

/// The exact probability that a short run's formulas and the spellings counted for them leave out.
double missed_mass(double exploration) {
  const auto problem = doubtful(ambiguous, 7);
  const Prior& prior = problem->prior();
  Search search(problem, TemperedChains({.exploration = exploration}),
                {.evaluations = 8000, .threads = 1});
  Ledger ledger = search.run().groups[0];
  ledger.merge(search.findings().groups[1]);
  const auto counter = detail::FormulaPrior::of_search(*problem, false);
  double missed = 1;
  std::set<std::uint64_t> counted;
  for (const auto& [derivation, probability] :
       exact::posterior(prior, exact::frozen_evidence(*problem))) {
    const LedgerEntry* entry = ledger.find(prior.formula(derivation).key());
    if (entry == nullptr || !counted.insert(entry->formula.key()).second) continue;
    const double log_prior = counter.total(entry->formula, entry->derivations(), {}, 1000);
    missed -= probability * std::exp(log_prior - prior.log_probability(derivation));
  }
  return missed;
}

TEST_CASE("exploration at least halves the mass that a search misses") {
  CHECK(missed_mass(0.7) < missed_mass(0) / 2);
}

TEST_CASE("the default ladder crosses gaps of thousands of nats") {
  const auto problem = problem_of(
      simulate({.formula = "3*x/y + 2*y**2", .names = {"x", "y"}, .rows = 300, .noise = 0.01}));
  Search search(problem, TemperedChains(), {.evaluations = 30'000, .threads = 1, .islands = 2});
  const Findings& found = search.run();
  const auto key = canonical(read_formula("const*x/y + const*y**2", problem->vocabulary())).key();
  CHECK((found.groups[0].find(key) != nullptr || found.groups[1].find(key) != nullptr));
}

/// Regrowth with every optional member, which rests in odd rounds.
struct Moody {
  bool prepared = false;
  std::optional<std::uint64_t> round;

  static std::string name() { return "moody"; }
  static std::uint64_t work() { return 50'000; }
  void prepare(const Problem& /*problem*/, const Preparation& /*run*/) { prepared = true; }
  void adapt(Island& island) {
    if (!prepared || round == island.round()) throw Error("adapt is out of turn");
    round = island.round();
  }
  [[nodiscard]] bool available() const { return round.value_or(1) % 2 == 0; }
  std::optional<Proposal> propose(const Prior& prior, const Derivation& state,
                                  Random& random) const {
    if (!available()) throw Error("propose is out of turn");
    return Regrow().propose(prior, state, random);
  }
};

TEST_CASE("a move adapts once a round, may rest, and is booked under its own name") {
  const TemperedChains chains({.moves = {{Regrow(), 1}, {Moody(), 1, "guest"}}});
  Search search(doubtful(ambiguous, 6), Mixture().add(chains), {.evaluations = 5003, .threads = 1});
  const RunRecord& run = search.run().run;
  CHECK(run.evaluations == 5003);
  CHECK(run.by_engine.size() == 2);
  CHECK(run.by_engine.at("guest") > 500);
  CHECK(run.by_engine.at("tree") > 2500);
}

TEST_CASE("chains end on budget where nothing can change, or nothing has evidence") {
  const auto grammar = GENERATE("S -> 'x'", "S -> 'log' '(' '-' 'x' ')'");
  Search search(problem_of(simulate({.formula = "x"}), grammar),
                TemperedChains({.exploration = 0.5}), {.evaluations = 301, .threads = 1});
  CHECK(search.run().run.evaluations == 301);
}

struct Proposes {
  Derivation derivation;
  static std::string name() { return "fixed"; }
  std::optional<Proposal> propose(const Prior& /*prior*/, const Derivation& /*state*/,
                                  Random& /*random*/) const {
    return Proposal{derivation};
  }
};

/// Tells the ledger the answer, which chains that cannot move then reach only by a restart.
struct Hints {
  static std::string name() { return "hint"; }
  static void run(Island& island) {
    island.propose(read_formula("x*y + sin(x)", island.problem().vocabulary()));
  }
};

TEST_CASE("a restart takes the cold chain to the ledger's leader and is not counted as a draw") {
  const auto problem =
      problem_of(simulate({.formula = "x*y + sin(x)", .names = {"x", "y"}}), ambiguous, 6);
  const bool restarts = GENERATE(false, true);
  const TemperedChains chains({.moves = {{Proposes{Derivation{5}}}},
                               .temperatures = {1},
                               .restarts = restarts,
                               .record_visits = true});
  Search search(problem, Mixture().add(chains).add(Hints()),
                {.evaluations = 2000, .threads = 1, .islands = 1});
  const Formula leader = search.run().groups[0].best(1)[0]->formula;
  const auto& visits = search.engines()[0].get<Mixture>()->part<TemperedChains>()->visits();
  REQUIRE(!visits.empty());
  for (const auto& visit : visits) {
    CHECK((problem->prior().formula(visit.first).key() == leader.key()) == restarts);
  }
}

TEST_CASE("bad options and a move's malformed proposal are refused by name") {
  CHECK_THROWS_WITH(TemperedChains({.moves = {}}), mentions("at least one move"));
  CHECK_THROWS_WITH(TemperedChains({.moves = {{Regrow(), 0}}}), mentions("weight"));
  CHECK_THROWS_WITH(TemperedChains({.exploration = 1}), mentions("exploration"));
  for (const std::vector<double>& ladder : {std::vector{2.0, 3.0}, {1, 3, 2}, {1, not_a_number}}) {
    CHECK_THROWS_WITH(TemperedChains({.temperatures = ladder}), mentions("temperatures"));
  }
  Search search(doubtful(ambiguous, 6), TemperedChains({.moves = {{Proposes{Derivation{0, 5}}}}}),
                {.evaluations = 1000, .threads = 1});
  CHECK_THROWS_WITH(search.run(), mentions("'fixed'"));
}

}  // namespace chains_test
