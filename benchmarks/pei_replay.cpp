// Replays the experiment behind Table 5.3 of Pei's thesis, on simulated data. The VAE is trained on
// five formulas, and the truth is one of them: this tests the sampler, and is no discovery.
// An argument sets the number of seeds.
#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <memory>
#include <sstream>
#include <string>
#include <sympost/core/file.hpp>
#include <sympost/search/latent.hpp>
#include <sympost/search/search.hpp>
#include <vector>

#include "registry.hpp"

namespace pei_replay {

using namespace sympost;

constexpr std::size_t truth = 1;

std::vector<Derivation> dataset1(const Grammar<std::string>& grammar) {
  std::vector<Derivation> derivations;
  for (const char* text : {"1 + x * 2", "2 * 2 * x + 2", "2 * sin ( x )",
                           "2 + cos ( sin ( x * x ) )", "exp ( 3 / exp ( 2 + x / 2 ) + x )"}) {
    std::istringstream stream(text);
    std::vector<std::string> symbols;
    for (std::string symbol; stream >> symbol;) symbols.push_back(symbol);
    derivations.push_back(parse(grammar, symbols).value().derivation);
  }
  return derivations;
}

Dataset measurements(std::uint64_t seed) {
  constexpr int rows = 10;
  Dataset data{.names = {"x"}, .x = Eigen::VectorXd::LinSpaced(rows, 0.1, 10)};
  data.y = (4 * data.x.array()) + 2;
  data.sigma.setOnes(rows);
  Random random(seed, 99);
  for (double& y : data.y) y += random.normal();
  return data;
}

struct Variant {
  const char* name;
  bool adapt;  ///< the step size and the kernel, from the thesis's values
  bool jump;
};

constexpr std::array variants{Variant{"adapted, with jumps (default)", true, true},
                              Variant{"adapted, no jumps", true, false},
                              Variant{"fixed, no jumps", false, false}};

LatentChainOptions protocol(std::size_t iterations, const Variant& variant) {
  const Box box{.lower = Eigen::Vector2d(-5, -5), .upper = Eigen::Vector2d(15, 8)};
  LatentChainOptions chain{.prior_draws = 0,
                           .greedy = true,
                           .exploration = iterations * 3 / 10,
                           .burn_in = 0,
                           .start = Eigen::Vector2d(5, 8),
                           .trace_length = iterations};
  chain.sampler.leapfrog = {.step_size = 0.015, .steps = 10, .bounds = box};
  chain.sampler.adapt_step_size = variant.adapt;
  if (!variant.jump) chain.jump_share = 0;
  if (!variant.adapt) {
    chain.sampler.temperature = 1;
    chain.sampler.jitter = 0;
    chain.sampler.surrogate.learn = false;
  }
  return chain;
}

/// Stops a chain after a number of iterations, where a search would count evaluations.
struct Iterations {
  LatentChain<> chain;
  std::uint64_t count = 0;

  static std::string name() { return "latent"; }
  void run(Island& island) {
    while (!island.done() && chain.record().iterations < count) chain.step(island);
  }
};

struct Column {
  std::vector<double> values;

  [[nodiscard]] std::string summary() const {
    const Eigen::Map<const Eigen::ArrayXd> all(values.data(), std::ssize(values));
    return fmt::format("{:.1f} ± {:.1f}", all.mean(),
                       std::sqrt((all - all.mean()).square().mean()));
  }
};

struct Row {
  Column first_hit, truth_share, valid_share, evaluations;
  int misses = 0;  ///< runs without a hit, whose first hit counts as their length

  void add(const LatentChainRecord& record, const Derivation& wanted) {
    const auto holds = [&](const Derivation& derivation) {
      return static_cast<double>(
          std::ranges::count(record.trace, derivation, &GPHMCState<Derivation>::payload));
    };
    const auto hit = std::ranges::find(record.trace, wanted, &GPHMCState<Derivation>::payload);
    const auto length = static_cast<double>(record.trace.size());
    const double valid = length - holds({});
    misses += hit == record.trace.end() ? 1 : 0;
    first_hit.values.push_back(
        std::min(length, static_cast<double>(hit - record.trace.begin() + 1)));
    truth_share.values.push_back(100 * holds(wanted) / std::max(valid, 1.0));
    valid_share.values.push_back(100 * valid / length);
    evaluations.values.push_back(static_cast<double>(record.decodes));
  }
};

void run(const bench::Settings& settings) {
  const auto grammar = read_nltk(read_file(SYMPOST_SOURCE_DIR "/examples/grammars/pei.grammar"));
  const std::vector<Derivation> corpus = dataset1(grammar);
  const std::size_t iterations = settings.quick ? 100 : 1000;
  std::uint64_t seeds = settings.quick ? 1 : 10;
  if (!settings.arguments.empty()) seeds = std::stoul(settings.arguments[0]);
  detail::require(seeds > 0, "the number of seeds must be positive");
  std::array<Row, variants.size()> rows;
  for (std::uint64_t seed = 1; seed <= seeds; ++seed) {
    const auto vae = train_model<CharacterVAE>(grammar, corpus,
                                               {.network = {.latent_size = 2, .seed = seed},
                                                .training = {.steps = settings.quick ? 100U : 600U,
                                                             .batch_size = 40,
                                                             .shards = 2,
                                                             .seed = seed,
                                                             .threads = settings.threads}});
    const auto problem =
        std::make_shared<const Problem>(measurements(seed), Prior(Vocabulary({"x"}), grammar));
    const auto space = std::make_shared<const LatentSpace>(vae, problem->prior());
    for (std::size_t v = 0; v < variants.size(); ++v) {
      const LatentChain chain(space, protocol(iterations, variants[v]));
      Search search(problem, Iterations{chain, iterations},
                    {.evaluations = 2 * iterations, .seed = seed, .threads = 1, .islands = 1});
      search.run();
      rows[v].add(search.engines()[0].get<Iterations>()->chain.record(), corpus[truth]);
    }
  }

  fmt::print("Simulated data from 2*2*x+2, which IS one of the VAE's five training formulas.\n");
  fmt::print("Mean ± sd over {} seeds of {} iterations.\n\n", seeds, iterations);
  const auto print = [](const auto&... cells) {
    fmt::print("{:<30}{:>15}{:>17}{:>14}{:>18}{:>8}\n", cells...);
  };
  print("", "first hit", "truth in valid %", "valid %", "true evaluations", "no hit");
  print("the thesis, Table 5.3", "70.5 ± 72.6", "94.2 ± 3.1", "78.4 ± 8.5", "", "");
  for (std::size_t v = 0; v < variants.size(); ++v) {
    const Row& row = rows[v];
    print(variants[v].name, row.first_hit.summary(), row.truth_share.summary(),
          row.valid_share.summary(), row.evaluations.summary(), row.misses);
  }
}

const bench::Registration registration("pei_replay",
                                       "Pei's Table 5.3 again, with the truth in training", run);

}  // namespace pei_replay
