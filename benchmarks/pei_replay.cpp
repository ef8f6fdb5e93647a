// Replays the experiment behind Table 5.3 of Pei's thesis, on simulated data. The VAE is trained on
// five formulas, and the truth is one of them: this tests the sampler, and is no discovery.
// An argument sets the number of seeds.
#include <fmt/format.h>

#include <array>
#include <string>

#include "pei/protocol.hpp"
#include "registry.hpp"

namespace pei_replay {

using namespace pei;

constexpr std::array variants{ChainVariant{"adapted, with jumps (default)", true, true},
                              ChainVariant{"adapted, no jumps", true, false},
                              ChainVariant{"fixed, no jumps", false, false}};

void run(const bench::Settings& settings) {
  const std::size_t iterations = settings.quick ? 100 : 1000;
  std::uint64_t seeds = settings.quick ? 1 : 10;
  if (!settings.arguments.empty()) seeds = std::stoul(settings.arguments[0]);
  detail::require(seeds > 0, "the number of seeds must be positive");
  std::array<Criteria, variants.size()> rows;
  for (std::uint64_t seed = 1; seed <= seeds; ++seed) {
    const Stage stage = dataset1_stage({settings.quick, settings.threads}, seed);
    for (std::size_t v = 0; v < variants.size(); ++v) {
      judge(stage.sample(protocol(iterations, variants[v])), rows[v]);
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
    const Criteria& row = rows[v];
    print(variants[v].name, row.first_hit.summary(), row.truth_share.summary(),
          row.valid_share.summary(), row.evaluations.summary(), row.misses);
  }
}

const bench::Registration registration("pei_replay",
                                       "Pei's Table 5.3 again, with the truth in training", run);

}  // namespace pei_replay
