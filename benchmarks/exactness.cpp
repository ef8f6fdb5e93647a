#include <fmt/format.h>

#include <sympost/posterior/make_posterior.hpp>
#include <sympost/search/engines.hpp>
#include <sympost/search/search.hpp>

#include "problems/enumerable.hpp"
#include "problems/exact_functions.hpp"
#include "registry.hpp"

namespace exactness_benchmark {
using namespace sympost;

double total_variation(const bench::ExactFunctions& exact, const Posterior& posterior,
                       const Dataset& data) {
  std::vector<double> gaps = exact.probabilities;
  gaps.push_back(0);  // for curves that match no function
  for (const FittedFormula& formula : posterior.formulas()) {
    gaps[exact.find(formula(data.x))] -= formula.probability;
  }
  double sum = 0;
  for (const double gap : gaps) sum += std::abs(gap);
  return sum / 2;
}

void describe(const std::string& name, const bench::ExactFunctions& exact) {
  double entropy = 0;
  for (const double p : exact.probabilities) entropy -= p > 0 ? p * std::log(p) : 0;
  fmt::print("{}: {} derivations, entropy {:.2f} nats, top probability {:.2f}\n", name,
             exact.derivations, entropy, std::ranges::max(exact.probabilities));
}

/// The arguments are the evaluations and the number of seeds.
void run(const bench::Settings& settings) {
  const auto argument = [&](std::size_t i, std::uint64_t quick, std::uint64_t full) {
    if (i < settings.arguments.size()) return std::uint64_t{std::stoul(settings.arguments[i])};
    return settings.quick ? quick : full;
  };
  const std::uint64_t evaluations = argument(0, 2000, 100'000);
  const std::uint64_t seeds = argument(1, 1, 3);
  const std::vector<std::pair<std::string, AnyEngine>> engines{
      {"auto", auto_engine()},
      {"tree", tree_engine()},
      {"tree without exploration", tree_engine({.chains = ChainOptions()})},
      {"chains with exploration", TemperedChains({.exploration = 0.8})},
      {"chains", TemperedChains()},
      {"chains, regrowth alone", TemperedChains({.moves = {{Regrow()}}})}};
  fmt::print("Total variation from the exact posterior after {} evaluations, by seed\n",
             evaluations);
  for (const auto& [name, grammar, cap, simulation] : bench::enumerable_problems()) {
    const auto problem = problem_of(simulate(simulation), grammar, settings.quick ? 6 : cap);
    const bench::ExactFunctions exact(*problem);
    describe(name, exact);
    for (const auto& [label, engine] : engines) {
      fmt::print("  {:<26}", label);
      for (std::uint64_t seed = 1; seed <= seeds; ++seed) {
        Search search(problem, engine,
                      {.evaluations = evaluations, .seed = seed, .threads = settings.threads});
        const Posterior posterior =
            make_posterior(*problem, search.run(), {.threads = settings.threads});
        fmt::print("{:>8.4f}", total_variation(exact, posterior, problem->data()));
      }
      fmt::print("\n");
    }
  }
}

const bench::Registration registration(
    "exactness", "distance from the exact posterior on enumerable grammars (simulated data)", run);

}  // namespace exactness_benchmark
