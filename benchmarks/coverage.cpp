// How often 90% intervals hold new measurements, on simulated data.
#include <fmt/format.h>

#include <sympost/fit.hpp>
#include <sympost/posterior/test_errors.hpp>

#include "problems/laws.hpp"
#include "registry.hpp"

namespace coverage {

using namespace sympost;

/// Arguments: a file of laws in place of the standard ones, or `prior` for draws from the prior.
void run(const bench::Settings& settings) {
  const std::string standard = SYMPOST_SOURCE_DIR "/benchmarks/problems/standard.tsv";
  const std::string source = settings.arguments.empty() ? standard : settings.arguments[0];
  auto laws = source == "prior" ? bench::draw_laws(40, 2) : bench::read_laws(source);
  if (settings.quick && laws.size() > 2) laws.resize(2);
  constexpr int new_rows = 500;
  for (const int rows : {20, 200}) {
    double covered = 0;
    for (const bench::Law& law : laws) {
      const Dataset all = law.simulate(rows + new_rows, 0.01, 1);
      const Dataset seen{all.names, all.x.topRows(rows), all.y.head(rows)};
      const Dataset unseen{all.names, all.x.bottomRows(new_rows), all.y.tail(new_rows)};
      const Posterior posterior = fit(
          seen, {.evaluations = settings.quick ? 3000U : 100'000U, .threads = settings.threads});
      covered += test_errors(posterior, unseen).coverage / static_cast<double>(laws.size());
    }
    fmt::print("{} laws, {} rows: 90% intervals cover {:.1f}%\n", laws.size(), rows, 100 * covered);
  }
}

const bench::Registration registration("coverage", "how often predictive intervals hold", run);

}  // namespace coverage
