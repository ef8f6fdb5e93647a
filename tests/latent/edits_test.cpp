#include <support/catch.hpp>
#include <support/grammar_copies.hpp>

#include "fixtures.hpp"

namespace latent_edits_test {

using namespace sympost;
using namespace latent_fixtures;
namespace algebra = detail::algebra;

std::shared_ptr<const LatentSpace> space_of(const GrammarVAE& model, const Prior& prior) {
  return std::make_shared<const LatentSpace>(model, prior);
}

/// What each edit makes of a formula in 40 tries, as text.
std::vector<std::string> edited(const std::shared_ptr<const LatentSpace>& space,
                                const std::string& text) {
  const Prior& prior = space->prior();
  Random random(1);
  std::vector<std::string> results;
  for (const Edit& edit : latent_edits(space)) {
    for (int i = 0; i < 40; ++i) {
      algebra::Sum sum = algebra::to_sum(read_formula(text, prior.vocabulary()));
      algebra::conform(sum, prior.skeletons()[0]);
      algebra::Sites sites;
      sites.collect(sum);
      EditTarget target(
          sites, {prior.skeletons()[0], prior.skeletons()[0].columns, sites, nullptr, random},
          prior.vocabulary(), random);
      if (!edit.apply(target)) continue;
      REQUIRE(target.work() > 0);
      results.push_back(to_text(target.formula(), prior.vocabulary()));
    }
  }
  return results;
}

double share_with(const std::vector<std::string>& texts, const std::string& part) {
  const auto has = [&](const std::string& text) { return text.find(part) != std::string::npos; };
  return static_cast<double>(std::ranges::count_if(texts, has)) / static_cast<double>(texts.size());
}

TEST_CASE("latent edits bring in what the model has learned", "[latent]") {
  const Prior prior(Vocabulary({"x", "y"}));
  const Derivation only = prior.without_columns(
      prior.derive(read_formula("const*atan(x)", prior.vocabulary())).value());
  const GrammarVAE narrow = train_model(
      prior.grammar(), std::vector(16, only),
      LatentModelOptions<>{
          .network = {.latent_size = 2, .encoder_width = 8, .decoder_width = 16},
          .training = {.steps = 200, .batch_size = 8, .learning_rate = 0.03, .threads = 1}});
  CHECK(share_with(edited(space_of(narrow, prior), "2*x + 3*y"), "atan") > 0.9);
  CHECK(share_with(edited(space_of(embedded_model(), prior), "2*x + 3*y"), "atan") < 0.1);
}

TEST_CASE("a part that stands for a var keeps its constants", "[latent]") {
  const Prior prior(Vocabulary({"x", "y"}));
  detail::TermDecoder decoder(space_of(embedded_model(), prior));
  const algebra::Sum part = algebra::to_sum(read_formula("tanh(1.25*y)", prior.vocabulary()));
  Random random(1);
  std::vector<std::string> texts;
  for (int i = 0; i < 100; ++i) {
    const Formula formula = algebra::to_formula(decoder.fresh(random, part));
    REQUIRE(prior.vocabulary().covers(formula));
    texts.push_back(to_text(formula, prior.vocabulary()));
  }
  CHECK(share_with(texts, "tanh(1.25*y)") > 0.9);
  CHECK(share_with(texts, "exp(") > 0.05);
}

TEST_CASE("the latent engine finds a law that is longer than its model", "[latent]") {
  const auto problem = problem_of(
      simulate({.formula = "40*a + 27*b + 18*c + 12*d + 8*e**2 + 5*f**2 + 3*g**2 + 2*h**2",
                .names = {"a", "b", "c", "d", "e", "f", "g", "h"},
                .rows = 64,
                .low = -2,
                .high = 2}));
  const Ledger found =
      merged(Search(problem, latent_engine(), {.evaluations = 30'000, .islands = 2}).run());
  const LedgerEntry& best = *found.best(1).at(0);
  CHECK(best.score.noise < 0.07);
  CHECK(problem->prior().size(best.derived().derivation) > embedded_model().max_length());
}

TEST_CASE("latent edits serve any copy of the default grammar, and no other", "[latent]") {
  const Dataset data = simulate({.formula = "2*x*y + 1", .names = {"x", "y"}});
  for (const auto& grammar :
       {default_grammar({"+"}), copy_of(default_grammar(), {.reversed = true})}) {
    const auto problem =
        std::make_shared<const Problem>(data, Prior(Vocabulary(data.names), grammar));
    const Climb climb = latent_climb(space_of(embedded_model(), problem->prior()));
    const Ledger found = merged(Search(problem, climb, {.evaluations = 1500, .islands = 2}).run());
    CHECK(found.best(1).at(0)->score.noise < 0.07);
  }
  const auto other = small_space(doubtful_problem()->prior(), 0);
  CHECK(latent_edits(other).empty());
  CHECK_THAT(refusal([&] { return latent_climb(other); }), mentions("default grammar"));
}

}  // namespace latent_edits_test
