// What the ranks of a cluster exchange and repeat in each round, on simulated data. Two threads
// stand in for two ranks.
#include <fmt/format.h>

#include <array>
#include <barrier>
#include <ctime>
#include <string>
#include <sympost/search/engines.hpp>
#include <sympost/search/search.hpp>
#include <thread>
#include <vector>

#include "problems/laws.hpp"
#include "registry.hpp"

namespace exchange {

using namespace sympost;

double thread_seconds() {
  timespec now{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &now);
  return static_cast<double>(now.tv_sec) + (1e-9 * static_cast<double>(now.tv_nsec));
}

/// Sums of one rank.
struct Tally {
  double rounds = 0;
  double bytes = 0;    ///< that it received
  double merging = 0;  ///< seconds from each exchange to the next work on an island
  double total = 0;
  double exchanged_at = 0;
};

/// Notes when work on the islands begins again.
struct Watched {
  AnyEngine engine;
  Tally* tally;

  [[nodiscard]] std::string name() const { return engine.name(); }
  void prepare(const Problem& problem, const Preparation& run) { engine.prepare(problem, run); }
  void run(Island& island) {
    if (tally->exchanged_at > 0) tally->merging += thread_seconds() - tally->exchanged_at;
    tally->exchanged_at = 0;
    engine.run(island);
  }
};

Tally measure(const std::shared_ptr<const Problem>& problem, std::size_t islands,
              std::uint64_t evaluations) {
  std::vector<std::string> posted(2);
  std::barrier barrier(2);
  std::array<Tally, 2> tallies;
  const auto be_rank = [&](int rank) {
    Tally& tally = tallies[rank];
    const auto all_gather = [&](const std::string& own) {
      posted[rank] = own;
      barrier.arrive_and_wait();
      tally.exchanged_at = thread_seconds();
      auto all = posted;
      barrier.arrive_and_wait();
      tally.rounds += 1;
      tally.bytes += static_cast<double>(all[0].size() + all[1].size());
      return all;
    };
    Search search(problem, Watched{auto_engine(), &tally},
                  {.evaluations = evaluations,
                   .threads = 1,
                   .islands = islands,
                   .cluster = {rank, 2, all_gather}});
    const double began = thread_seconds();
    search.run();
    tally.total = thread_seconds() - began;
  };
  std::thread second(be_rank, 1);
  be_rank(0);
  second.join();
  return tallies[0];
}

void run(const bench::Settings& settings) {
  const bench::Law law{"saturation", "3.1*a*b/(0.7 + a) + c", {"a", "b", "c"}, {3, {0.5, 3}}};
  const auto problem =
      std::make_shared<const Problem>(law.simulate(200, 0.01, 1), Prior(Vocabulary(law.inputs)));
  fmt::print(
      "| islands | rounds | kB a round | an island's work, ms | merging, ms |\n"
      "|---|---|---|---|---|\n");
  for (const std::size_t islands : {8, 32, 128}) {
    const Tally tally = measure(problem, islands, islands * (settings.quick ? 100 : 10'000));
    const double per_round = 1e3 / tally.rounds;
    fmt::print("| {} | {} | {:.0f} | {:.1f} | {:.2f} |\n", islands, tally.rounds,
               tally.bytes / tally.rounds / 1e3,
               per_round * (tally.total - tally.merging) * 2 / static_cast<double>(islands),
               per_round * tally.merging);
  }
}

const bench::Registration registration("exchange", "a cluster's bytes and serial work a round",
                                       run);

}  // namespace exchange
