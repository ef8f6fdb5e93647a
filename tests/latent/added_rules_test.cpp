#include <support/catch.hpp>
#include <support/exact_posterior.hpp>
#include <support/grammar_copies.hpp>

#include "fixtures.hpp"

namespace latent_added_rules_test {

using namespace sympost;
using namespace latent_fixtures;

TEST_CASE("rules are matched by structure, even where the first guess is wrong", "[latent]") {
  const auto part = read_nltk("S -> A | B\nA -> 'a' | 'a' A\nB -> 'a' | 'b'");
  const auto match = [&](const char* text) { return detail::match_rules(part, read_nltk(text)); };
  CHECK(match("T -> P | Q | 'c'\nP -> 'b' | 'a'\nQ -> 'a' Q | 'a'") ==
        Derivation{1, 0, 6, 5, 4, 3});
  CHECK_FALSE(match("T -> P | Q | 'c'\nP -> 'b' | 'a'\nQ -> 'a' P | 'a'"));
  CHECK_FALSE(match("T -> P | 'c' | 'd'\nP -> 'a' | 'b' | 'a' P"));
}

TEST_CASE("the embedded model means the same under a grammar with more rules", "[latent]") {
  const Vocabulary names({"x"});
  const Prior original(names);
  const Prior grown(names, copy_of(default_grammar(),
                                   {.reversed = true, .added = {{"Base", "cosh(", "var", ")"}}}));
  const LatentSpace before(embedded_model(), original);
  const LatentSpace after(embedded_model(), grown);
  LatentSpace::Workspace workspace;
  int others = 0;
  for (const Derivation& draw : draw_corpus(PCFGSampler(grown.grammar(), 20), {.size = 100})) {
    const bool known = std::ranges::count(draw, 0) == 0;
    REQUIRE(after.holds(draw) == known);
    others += known ? 0 : 1;
    if (!known) continue;
    const Eigen::VectorXd z = after.encode(draw, workspace).mean;
    const Decoded theirs = before.decode_greedy(z, workspace);
    const Decoded ours = after.decode_greedy(z, workspace);
    REQUIRE(grown.grammar().yield(ours.sequence) == original.grammar().yield(theirs.sequence));
    REQUIRE(after.encode(ours.sequence, workspace).mean ==
            before.encode(theirs.sequence, workspace).mean);
    REQUIRE(after.log_probability(ours.sequence, z, workspace) == Approx(theirs.log_probability));
  }
  CHECK(others > 10);
  CHECK(others < 90);
  CHECK(detail::embedded_model_serves(copy_of(default_grammar(), {.reversed = true})));
  CHECK_FALSE(detail::embedded_model_serves(grown.grammar()));
}

TEST_CASE("the latent move keeps the posterior under a grammar with more rules", "[latent]") {
  const auto trained_for = doubtful_problem();
  const Prior& old = trained_for->prior();
  const Problem problem(
      trained_for->data(),
      Prior(old.vocabulary(), copy_of(old.grammar(), {.reversed = true, .added = {{"T", "3"}}}),
            4));
  const auto truth = exact::posterior(problem.prior(), exact::frozen_evidence(problem));
  for (const auto& space : {small_space(old, 200), small_space<CharacterVAE>(old, 200)}) {
    const LatentMove move(std::make_shared<const LatentSpace>(space->model(), problem.prior()));
    const auto result =
        exact::check_move(move, problem.prior(), truth, {.chains = 1000, .steps = 30});
    CHECK(result.error < exact::tolerance);
    CHECK(result.moved > 0.03);
  }
}

}  // namespace latent_added_rules_test
