#include <filesystem>
#include <random>
#include <support/catch.hpp>
#include <support/derivations.hpp>
#include <sympost/io/csv.hpp>
#include <sympost/search/chains.hpp>
#include <sympost/search/engines.hpp>

#include "fixtures.hpp"

namespace latent_engine_test {

using namespace sympost;
using namespace latent_fixtures;

std::string best_form(const Problem& problem, const Findings& findings) {
  const Ledger all = merged(findings);
  return to_text(all.best(1).at(0)->formula, problem.vocabulary(), {.digits = 3});
}

AnyEngine mixed_engine() {
  return WithLatentSpace("mixed", {}, [](const std::shared_ptr<const LatentSpace>& space) {
    ChainOptions chains;
    Mixture mixture;
    if (space) {
      chains.moves.push_back({LatentMove(space), 0.1, "latent"});
      mixture.add(LatentExplorer(space), 0.3);
    }
    return AnyEngine(mixture.add(TemperedChains(chains)));
  });
}

struct TemporaryCheckpoint {
  std::filesystem::path path = std::filesystem::temp_directory_path() /
                               ("sympost-latent-" + std::to_string(std::random_device()()));
  ~TemporaryCheckpoint() {
    std::error_code ignored;
    std::filesystem::remove(path, ignored);
  }
};

TEST_CASE("the embedded model is one of today's default grammar", "[latent]") {
  INFO("after a change to the default grammar's rules, run ./run bench embed_model");
  REQUIRE(same_rules(embedded_model().grammar().value(), default_grammar()));
  const Prior prior(Vocabulary({"x"}));
  const LatentSpace space(embedded_model(), prior);
  LatentSpace::Workspace workspace;
  int exact = 0;
  for (const Derivation& draw : draw_corpus(PCFGSampler(prior.grammar(), 20), {.size = 200})) {
    const Encoding encoding = space.encode(draw, workspace);
    exact += space.decode_greedy(encoding.mean, workspace).sequence == draw ? 1 : 0;
  }
  CHECK(exact > 170);
}

TEST_CASE("the latent engine finds Kepler's law without training", "[latent]") {
  const auto problem = problem_of(read_csv(SYMPOST_SOURCE_DIR "/examples/data/planets.csv", {}));
  const auto searching = [](const Progress& progress) { return progress.stage != "training"; };
  Search search(problem, latent_engine(), {.evaluations = 4000, .progress = searching});
  CHECK(best_form(*problem, search.run()) == "0.999*distance**(3/2)");
  CHECK(search.findings().run.by_engine.at("latent") == 4000);
}

TEST_CASE("the embedded model decodes only the operators that are allowed", "[latent]") {
  const Prior prior(Vocabulary({"x"}), default_grammar({"/", "exp"}), 25);
  const LatentSpace space(embedded_model(), prior);
  const Encoding wide{Eigen::VectorXd::Zero(space.dimension()),
                      Eigen::VectorXd::Ones(space.dimension())};
  LatentSpace::Workspace workspace;
  Random random(1);
  for (int i = 0; i < 300; ++i) {
    const Derivation decoded = space.decode(wide.sample(random), random, workspace).sequence;
    REQUIRE(prior.log_probability(decoded) > -infinity);
  }
}

TEST_CASE("a model of another grammar is refused by name", "[latent]") {
  const auto problem = doubtful_problem();
  const auto refused = [&](const std::string& bytes) {
    return refusal([&] { return Search(problem, latent_engine({.model = {bytes, "my.model"}})); });
  };
  CHECK_THAT(refused(save_model(embedded_model())), mentions("my.model: was trained for another"));
  CHECK_THAT(refused(save_model(CharacterVAE(default_grammar()))), mentions("another grammar"));
  CHECK_THAT(refused("text"), mentions("my.model"));
}

TEST_CASE("training suits the language and the budget", "[latent]") {
  const auto steps = [](const std::string& grammar, const AnyEngine& engine, std::uint64_t budget) {
    double total = 0;
    const auto stop_at_once = [&](const Progress& progress) {
      total = static_cast<double>(progress.done) / progress.fraction;
      return false;
    };
    const Search search(problem_of(simulate({.formula = "x"}), example_grammar_text(grammar)),
                        engine, {.evaluations = budget, .progress = stop_at_once});
    return total;
  };
  CHECK(steps("langmuir.grammar", latent_engine(), 10'000'000) < 200);
  CHECK(steps("pei.grammar", latent_engine(), 10'000'000) > 2000);
  CHECK(steps("pei.grammar", latent_engine(), 1000) < 100);
  CHECK(steps("pei.grammar", mixed_engine(), 1000) == 0);
}

TEST_CASE("auto uses a latent space only if it is given a model", "[latent]") {
  const auto problem = problem_of(simulate({.formula = "x/y + 1", .names = {"x", "y"}}));
  const auto found_by = [&](const AnyEngine& engine, int threads = 1) {
    return bytes_of(Search(problem, engine, {.evaluations = 1500, .threads = threads}).run());
  };
  const std::string plain = found_by(tree_engine());
  CHECK((found_by(auto_engine()) == plain));
  const AnyEngine given = auto_engine({.model = embedded_model()});
  const std::string decoded = found_by(given);
  CHECK((decoded != plain));
  CHECK((found_by(given, 2) == decoded));
}

TEST_CASE("threads and a resume do not change a latent search", "[latent]") {
  const bool trains = GENERATE(false, true);
  const bool mixed = GENERATE(false, true);
  const auto problem = trains ? problem_of(simulate({.formula = "2*x/(1 + x)"}),
                                           example_grammar_text("langmuir.grammar"))
                              : problem_of(simulate({.formula = "x/y + 1", .names = {"x", "y"}}));
  const LatentOptions options{.chain_share = 0.9, .chain = {.exploration = 10}};
  const AnyEngine engine = mixed ? mixed_engine() : latent_engine(options);
  const std::uint64_t evaluations = trains ? 40'000 : 3000;
  SearchOptions run{.evaluations = evaluations, .threads = 1, .islands = 2};
  Search unbroken(problem, engine, run);
  CHECK(unbroken.run().run.by_engine.at("latent") > 0);

  const TemporaryCheckpoint checkpoint;
  run.threads = 2;
  run.checkpoint = checkpoint.path;
  run.resume = true;
  // The first stop comes during training, if there is any.
  for (const std::uint64_t stop : {std::uint64_t{5}, evaluations / 50, evaluations / 2}) {
    run.progress = [&](const Progress& p) {
      return p.done < stop || (stop > 5 && p.stage == "training");
    };
    Search(problem, engine, run).run();
  }
  run.progress = [](const Progress& progress) { return progress.stage != "training"; };
  Search resumed(problem, engine, run);
  CHECK((bytes_of(resumed.run()) == bytes_of(unbroken.findings())));
  CHECK(resumed.findings().run.resumed_from > 0);
}

TEST_CASE("a checkpoint is not resumed with another model", "[latent]") {
  const auto problem = doubtful_problem();
  const TemporaryCheckpoint checkpoint;
  const auto run_with = [&](std::uint64_t seed) {
    const GrammarVAE vae(problem->prior().grammar(), {.seed = seed});
    Search(problem, latent_engine({.model = vae}),
           {.evaluations = 50, .checkpoint = checkpoint.path, .resume = true})
        .run();
  };
  run_with(1);
  CHECK_THAT(refusal([&] { run_with(2); }), mentions("another model"));
}

}  // namespace latent_engine_test
