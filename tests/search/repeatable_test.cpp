#include <array>
#include <barrier>
#include <future>
#include <support/catch.hpp>
#include <support/scratch_file.hpp>
#include <support/simulate.hpp>
#include <sympost/search/chains.hpp>
#include <sympost/search/enumeration.hpp>
#include <sympost/search/mixture.hpp>
#include <sympost/search/prior_sampling.hpp>
#include <sympost/search/search.hpp>

namespace repeatable_test {
using namespace sympost;

constexpr std::uint64_t budget = 6001;

std::shared_ptr<const Problem> saturation(std::uint64_t seed = 1, std::size_t cap = 0) {
  return problem_of(
      simulate({.formula = "3*x/(1 + y)", .names = {"x", "y"}, .rows = 12, .seed = seed}), "", cap);
}

AnyEngine mixed() {
  return Mixture()
      .add(TemperedChains({.exploration = 0.3}), 3)
      .add(PriorSampling())
      .add(Enumeration(1));
}

/// A hash of every bit of the findings that should not depend on how the work was done.
std::uint64_t digest(const Findings& findings) {
  Writer writer({"findings"});
  writer(findings.groups, findings.run.evaluations, findings.run.by_engine);
  return detail::hash_bytes(std::move(writer).finish());
}

std::uint64_t digest_of(const AnyEngine& engine, const SearchOptions& options) {
  return digest(Search(saturation(), engine, options).run());
}

ProgressCallback stop_after(int rounds) {
  return [rounds](const Progress&) mutable { return --rounds > 0; };
}

TEST_CASE("one seed gives one answer on any number of threads") {
  const auto alone = digest_of(mixed(), {.evaluations = budget, .threads = 1});
  CHECK(digest_of(mixed(), {.evaluations = budget, .threads = 2}) == alone);
  CHECK(digest_of(mixed(), {.evaluations = budget, .threads = 8}) == alone);
  CHECK(digest_of(mixed(), {.evaluations = budget, .seed = 2, .threads = 1}) != alone);
}

TEST_CASE("a run that is stopped and resumed gives the unbroken result") {
  const AnyEngine engine =
      GENERATE(mixed(), AnyEngine(TemperedChains()), AnyEngine(Enumeration(1)));
  const int rounds = GENERATE(1, 3);
  CAPTURE(engine.name(), rounds);
  const ScratchFile file;
  Findings found;
  int legs = 0;
  for (; found.run.evaluations < budget; ++legs) {
    const std::uint64_t before = found.run.evaluations;
    found = Search(saturation(), engine,
                   {.evaluations = budget,
                    .threads = 1,
                    .progress = stop_after(rounds),
                    .checkpoint = file.path,
                    .resume = true})
                .run();
    REQUIRE(found.run.resumed_from == before);
    REQUIRE(found.run.evaluations > before);
  }
  CHECK(legs >= 3);
  CHECK(digest(found) == digest_of(engine, {.evaluations = budget, .threads = 1}));
}

TEST_CASE("a timed run is repeated by its count of evaluations") {
  // The limit passes before the first round ends, or the callback ends the run long before it.
  const auto [seconds, rounds] = GENERATE(std::pair(1e-9, 1000), std::pair(1000.0, 9));
  const Findings timed = Search(saturation(), mixed(),
                                {.seconds = seconds, .threads = 1, .progress = stop_after(rounds)})
                             .run();
  REQUIRE(timed.run.evaluations > 0);
  CHECK(digest(timed) == digest_of(mixed(), {.evaluations = timed.run.evaluations, .threads = 1}));
}

TEST_CASE("a checkpoint of another run is refused and left as it is") {
  const ScratchFile file;
  const SearchOptions options{.evaluations = 500, .checkpoint = file.path, .resume = true};
  Search(saturation(), TemperedChains(), options).run();
  const std::string saved = read_file(file.path);
  const auto refused = [&](const std::shared_ptr<const Problem>& problem, const AnyEngine& engine,
                           const SearchOptions& other, const std::string& cause) {
    CHECK_THROWS_WITH(Search(problem, engine, other).run(),
                      mentions(cause) && mentions(file.path.string()));
    CHECK(read_file(file.path) == saved);
  };
  refused(saturation(2), TemperedChains(), options, "other data");
  refused(saturation(1, 20), TemperedChains(), options, "another grammar");
  refused(problem_of(saturation()->data(), "", 0, {.evidence = FixedGPrior{}}), TemperedChains(),
          options, "another evidence");
  refused(problem_of(saturation()->data(), "", 0, {.likelihood = StudentNoise()}), TemperedChains(),
          options, "another noise model");
  refused(saturation(), Enumeration(), options, "another engine");
  refused(saturation(), TemperedChains({.temperatures = {1, 2}}), options, "other settings");
  refused(saturation(), TemperedChains({.moves = {{Regrow()}}}), options, "other settings");
  SearchOptions other = options;
  other.seed = 2;
  refused(saturation(), TemperedChains(), other, "another seed");
  other = options;
  other.islands = 4;
  refused(saturation(), TemperedChains(), other, "another number of islands");
}

TEST_CASE("an engine's invalid derivation is refused") {
  struct Careless {
    static std::string name() { return "careless"; }
    static void run(Island& island) { island.log_evidence({60000}); }
  };
  CHECK_THROWS_WITH(digest_of(Careless(), {.evaluations = 10}), mentions("not a derivation"));
}

TEST_CASE("chains refuse a stored state that their grammar does not derive") {
  const auto problem = saturation();
  Search search(problem, TemperedChains({.temperatures = {1}}), {.evaluations = 500});
  search.run();
  Writer writer({"chains"});
  writer(search.engines()[0]);
  const std::string bytes = std::move(writer).finish();
  const auto other = problem_of(problem->data(), "S -> 'x' | 'y'");
  TemperedChains chains({.temperatures = {1}});
  chains.prepare(*other, {});
  CHECK_THROWS_WITH(Reader(bytes, {"chains"}, "state")(chains), mentions("state is invalid"));
}

/// Runs two ranks as two threads. Only the second is told to stop, after `rounds`.
std::array<Findings, 2> run_two_ranks(const SearchOptions& options, int rounds = 1000) {
  std::barrier meeting(2);
  std::vector<std::string> messages(2);
  const auto run = [&](int rank) {
    SearchOptions own = options;
    if (rank == 1) own.progress = stop_after(rounds);
    own.cluster = {rank, 2, [&, rank](const std::string& message) {
                     messages[rank] = message;
                     meeting.arrive_and_wait();
                     std::vector<std::string> all = messages;
                     meeting.arrive_and_wait();
                     return all;
                   }};
    return Search(saturation(), mixed(), own).run();
  };
  auto second = std::async(std::launch::async, run, 1);
  return {run(0), second.get()};
}

TEST_CASE("two ranks give the answer of one process, and either can resume the other") {
  SearchOptions options{.evaluations = budget, .threads = 1};
  const auto alone = digest_of(mixed(), options);
  for (const Findings& found : run_two_ranks(options)) {
    CHECK(found.run.ranks == 2);
    CHECK(digest(found) == alone);
  }

  const ScratchFile file;
  options.checkpoint = file.path;
  options.resume = true;
  for (const Findings& found : run_two_ranks(options, 3)) CHECK(found.run.interrupted);
  SearchOptions brief = options;
  brief.progress = stop_after(2);
  CHECK(Search(saturation(), mixed(), brief).run().run.evaluations < budget);
  for (const Findings& found : run_two_ranks(options)) {
    CHECK(found.run.resumed_from > 0);
    CHECK(digest(found) == alone);
  }
}

}  // namespace repeatable_test
