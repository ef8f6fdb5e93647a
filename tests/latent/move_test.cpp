#include <support/catch.hpp>
#include <support/exact_posterior.hpp>
#include <sympost/search/chains.hpp>
#include <sympost/search/prior_sampling.hpp>

#include "fixtures.hpp"

namespace latent_move_test {

using namespace sympost;
using namespace latent_fixtures;

/// Lets a move fit its guide to a ledger of draws from the prior.
struct Adapting {
  LatentMove<> move;

  static std::string name() { return "adapting"; }
  void run(Island& island) {
    if (island.round() == 5) move.adapt(island);
    PriorSampling::run(island);
  }
};

LatentMove<> guided(const std::shared_ptr<const Problem>& problem, LatentMove<> move) {
  Search search(problem, Adapting{std::move(move)},
                {.evaluations = 500, .threads = 1, .islands = 1});
  search.run();
  return search.engines()[0].get<Adapting>()->move;
}

/// Leaves the choice of columns out of the ratio.
struct WithoutColumns {
  LatentMove<> move;

  static std::string name() { return "broken"; }
  std::optional<Proposal> propose(const Prior& prior, const Derivation& state, Random& random) {
    auto proposal = move.propose(prior, state, random);
    if (!proposal) return proposal;
    const auto log_columns = [&](const Derivation& from, const Derivation& to) {
      const Derivation bare = prior.without_columns(to);
      return detail::ColumnProposal(prior, from, bare).log_probability(to);
    };
    proposal->log_ratio +=
        log_columns(state, proposal->derivation) - log_columns(proposal->derivation, state);
    return proposal;
  }
};

constexpr exact::ChainPlan plan{.chains = 1000, .steps = 30};

TEST_CASE("the latent move keeps the posterior, whatever its VAE and guide", "[latent]") {
  const auto problem = doubtful_problem();
  const Prior& prior = problem->prior();
  const auto truth = exact::posterior(prior, exact::frozen_evidence(*problem));
  const auto check = [&](const LatentMove<>& move) {
    const auto result = exact::check_move(move, prior, truth, plan);
    CHECK(result.error < exact::tolerance);
    CHECK(result.moved > 0.03);
  };
  SECTION("untrained") { check(LatentMove(small_space(prior, 0))); }
  SECTION("Character VAE") { check(LatentMove(small_space<CharacterVAE>(prior, 200))); }
  SECTION("trained, with a steep guide") {
    const auto move = guided(
        problem,
        LatentMove(small_space(prior, 200), {.duration = 0.8, .guide = {.depth = 6}}, RBF(0.7)));
    check(move);
    CHECK(exact::check_move(exact::WrongRatio<LatentMove<>>{move}, prior, truth, plan).error >
          exact::tolerance);
    CHECK(exact::check_move(WithoutColumns{move}, prior, truth, plan).error > exact::tolerance);
  }
}

TEST_CASE("chains of latent moves alone visit derivations as enumeration says", "[latent]") {
  const auto problem = doubtful_problem();
  const TemperedChains chains({.moves = {{LatentMove(small_space(problem->prior(), 200))}},
                               .temperatures = {1},
                               .restarts = false,
                               .record_visits = true});
  Search search(problem, chains, {.evaluations = 60'000, .threads = 1, .islands = 40});
  search.run();
  std::vector<exact::Visits> visits;
  for (const AnyEngine& engine : search.engines()) {
    visits.push_back(engine.get<TemperedChains>()->visits());
  }
  const auto truth = exact::posterior(problem->prior(), exact::frozen_evidence(*problem));
  CHECK(exact::worst_error(truth, visits) < exact::tolerance);
}

TEST_CASE("a derivation that is too long for the model does not move", "[latent]") {
  const auto problem = doubtful_problem(20);
  LatentMove move(small_space(problem->prior(), 0));
  Random random(1);
  Derivation state;
  while (problem->prior().size(state) <= 10) state = problem->prior().sample(random);
  CHECK_FALSE(move.propose(problem->prior(), state, random));
}

TEST_CASE("a decode tends to keep the columns of the rules that it shares", "[latent]") {
  const Prior prior(Vocabulary({"a", "b", "c", "d"}));
  const auto derive = [&](const char* text) {
    Vocabulary vocabulary = prior.vocabulary();
    return prior.derive(read_formula(text, vocabulary)).value();
  };
  const Derivation parent = derive("const*a*b/c");
  const Derivation child = derive("const*a*b**2/c");
  const Derivation bare = prior.without_columns(child);
  const detail::ColumnProposal proposal(prior, parent, bare);
  const double chance = std::exp(proposal.log_probability(child));
  CHECK(chance > 0.5);
  Random random(1);
  constexpr int draws = 4000;
  double kept = 0;
  for (int i = 0; i < draws; ++i) kept += proposal.sample(random) == child ? 1 : 0;
  CHECK(std::abs((kept / draws) - chance) < 4 * std::sqrt(chance * (1 - chance) / draws));
}

}  // namespace latent_move_test
