// What each engine and move contributes at equal work: how often a search of a fixed CPU time meets
// a formula as probable as the law behind the data. Whether the model then ranks the law first is
// another matter.
#include <fmt/format.h>

#include <string>
#include <sympost/search/engines.hpp>
#include <sympost/search/prior_sampling.hpp>
#include <sympost/search/search.hpp>
#include <utility>
#include <vector>

#include "problems/laws.hpp"
#include "registry.hpp"
#include "timing.hpp"

namespace ablation {

using namespace sympost;

std::vector<std::pair<std::string, AnyEngine>> variants() {
  std::vector<std::pair<std::string, AnyEngine>> all{
      {"tree", tree_engine()},
      {"auto, given the embedded model", auto_engine({.model = embedded_model()})},
      {"tree without relaxed exponents", tree_engine({.climb = {.relaxation = false}})},
      {"tree without pursuit", tree_engine({.climb = {.pursuit = false}})},
      {"tree without pruning", tree_engine({.climb = {.pruning = false}})},
      {"tree without algebraic edits", tree_engine({.climb = {.algebra = false}})},
      {"climbing alone", Climb()},
      {"latent", latent_engine()},
      {"prior sampling", PriorSampling()},
      {"chains alone", TemperedChains()}};
  for (std::size_t i = 0; i < tree_moves().size(); ++i) {
    ChainOptions options;
    const std::string name = options.moves[i].move.name();
    options.moves.erase(options.moves.begin() + static_cast<std::ptrdiff_t>(i));
    all.emplace_back("chains without " + name, TemperedChains(options));
  }
  return all;
}

/// The CPU seconds until the goal was met, or infinity.
double time_to(double goal, const std::shared_ptr<const Problem>& problem, const AnyEngine& engine,
               double budget) {
  double start = 0;
  const Search* running = nullptr;
  double met = infinity;
  const auto watch = [&](const Progress&) {
    const double seconds = bench::processor_seconds() - start;
    for (const Ledger& ledger : running->findings().groups) {
      if (ledger.best_log_posterior() >= goal) met = seconds;
    }
    return met == infinity && seconds < budget;
  };
  Search search(problem, engine,
                {.evaluations = 1'000'000'000, .threads = 1, .islands = 2, .progress = watch});
  running = &search;
  start = bench::processor_seconds();
  search.run();
  return met;
}

/// Arguments: the CPU seconds for each search, then a file of laws in place of the standard ones,
/// or `prior` for draws from the prior.
void run(const bench::Settings& settings) {
  const auto& arguments = settings.arguments;
  const double budget = arguments.empty() ? (settings.quick ? 0.05 : 0.4) : std::stod(arguments[0]);
  const std::string source =
      arguments.size() > 1 ? arguments[1] : SYMPOST_SOURCE_DIR "/benchmarks/problems/standard.tsv";
  auto laws = source == "prior" ? bench::draw_laws(60, 1) : bench::read_laws(source);
  if (settings.quick && laws.size() > 2) laws.resize(2);
  std::vector<std::pair<std::shared_ptr<const Problem>, double>> tasks;
  for (const bench::Law& law : laws) {
    auto problem =
        std::make_shared<const Problem>(law.simulate(200, 0.01, 1), Prior(Vocabulary(law.inputs)));
    const double goal = bench::log_posterior_of(law, *problem) - 1;
    if (std::isfinite(goal)) tasks.emplace_back(std::move(problem), goal);
  }
  fmt::print(
      "Laws met, of {}, on 200 simulated rows with 1% noise\n\n| search | in {} s | in {} s "
      "|\n|---|---|---|\n",
      tasks.size(), budget / 4, budget);
  for (const auto& [name, engine] : variants()) {
    int early = 0;
    int late = 0;
    for (const auto& [problem, goal] : tasks) {
      const double seconds = time_to(goal, problem, engine, budget);
      early += seconds <= budget / 4 ? 1 : 0;
      late += seconds < infinity ? 1 : 0;
    }
    fmt::print("| {} | {} | {} |\n", name, early, late);
    std::fflush(stdout);
  }
}

const bench::Registration registration("ablation",
                                       "what each engine and move contributes at equal work", run);

}  // namespace ablation
