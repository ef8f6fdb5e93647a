#include <fmt/format.h>

#include <algorithm>
#include <ctime>
#include <sympost/mcmc/diagnostics.hpp>
#include <sympost/mcmc/gphmc.hpp>
#include <sympost/mcmc/hmc.hpp>
#include <utility>

#include "../tests/support/densities.hpp"
#include "registry.hpp"

namespace gphmc_benchmark {
using namespace sympost;
using Eigen::VectorXd;

/// The least of the bulk and tail sizes of all coordinates. The bulk alone would reward a
/// trajectory that only mirrors the state.
double effective_size(const Draws& draws) {
  double least = infinity;
  for (const auto& summary : summarize(draws)) {
    least = std::min({least, summary.ess_bulk, summary.ess_tail});
  }
  return least;
}

/// Evaluations per effective sample, over several seeds.
struct Cost {
  double evaluations = 0;
  double effective = 0;
  double worst = 0;

  void add(std::uint64_t count, const Draws& draws) {
    const double size = effective_size(draws);
    evaluations += static_cast<double>(count);
    effective += size;
    worst = std::max(worst, static_cast<double>(count) / size);
  }
  [[nodiscard]] double pooled() const { return evaluations / effective; }
};

/// HMC gets every advantage: its burn-in is free, a value with its gradient counts once, and the
/// best of a grid of settings is chosen afterwards. GPHMC runs at its defaults and pays for all.
template <class Potential>
void compare(const char* name, const Potential& potential, int seeds, int draws) {
  const VectorXd start = VectorXd::Constant(potential.dimension, 1);
  double best = infinity;
  for (const double target : {0.65, 0.8, 0.9, 0.95, 0.99, 0.997}) {
    for (const double jitter : {0.2, 0.5, 0.9}) {
      const HMC hmc(potential, {.jitter = jitter,
                                .burn_in = 1000,
                                .target_acceptance = target,
                                .no_u_turn = false,
                                .mass = MassShape::diagonal});
      Cost cost;
      for (std::uint64_t seed = 1; std::cmp_less_equal(seed, seeds); ++seed) {
        const auto result = hmc.sample(start, {.draws = draws, .seed = seed});
        cost.add(result.transitions.iterations * LeapfrogOptions().steps, result.draws);
      }
      best = std::min(best, cost.pooled());
    }
  }
  Cost cost;
  for (std::uint64_t seed = 1; std::cmp_less_equal(seed, seeds); ++seed) {
    const auto result = GPHMC(RBF(), start, {.seed = seed})
                            .sample(densities::value_only(potential), {.draws = draws});
    cost.add(result.evaluations, result.draws);
  }
  fmt::print("{:<22}{:>8.1f}{:>8.2f}{:>12.2f}{:>8.1f}\n", name, best, cost.pooled(), cost.worst,
             best / cost.pooled());
}

void time_process(int calls) {
  Random random;
  Eigen::MatrixXd points(16, 250);
  VectorXd targets(points.cols());
  for (Eigen::Index i = 0; i < points.size(); ++i) points(i) = random.normal();
  for (double& target : targets) target = random.normal();
  GaussianProcess process(RBF(3));
  const auto time = [](const char* name, int count, const auto& action) {
    const std::clock_t start = std::clock();
    for (int i = 0; i < count; ++i) action();
    const auto ticks = static_cast<double>(std::clock() - start);
    fmt::print("{:<34}{:>10.2f} µs\n", name, 1e6 * ticks / CLOCKS_PER_SEC / count);
  };
  fmt::print("\nCPU time with an RBF kernel, 250 points, 16 dimensions\n");
  VectorXd x = points.col(0);
  GaussianProcessPrediction prediction;
  time("fit", 1 + (calls / 2000), [&] { process.fit(points, targets); });
  time("mean and gradient", calls, [&] {
    process.mean(x, prediction.mean_gradient);
    x += 1e-6 * prediction.mean_gradient;
  });
  time("mean, sd and gradients", calls / 10, [&] {
    process.predict(x, prediction);
    x += 1e-6 * prediction.sd_gradient;
  });
  time("marginal likelihood's gradient", 1 + (calls / 2000),
       [&] { x[0] += 1e-9 * process.log_marginal_likelihood_gradient()[0]; });
}

const bench::Registration registration(
    "gphmc", "true evaluations per effective sample of GPHMC and HMC",
    [](const bench::Settings& settings) {
      const int seeds = settings.quick ? 1 : 10;
      const int draws = settings.quick ? 200 : 2000;
      fmt::print(
          "True evaluations per effective sample: 20 leapfrog steps, 4 chains of {} draws, "
          "{} seeds\n{:<22}{:>8}{:>8}{:>12}{:>8}\n",
          draws, seeds, "density", "HMC", "GPHMC", "worst seed", "ratio");
      compare("Gaussian, 2 dim.", densities::CorrelatedGaussian{}, seeds, draws);
      compare("Gaussian, 8 dim.", densities::CorrelatedGaussian{.dimension = 8}, seeds, draws);
      compare("banana", densities::Banana{}, seeds, draws);
      time_process(settings.quick ? 2000 : 200000);
    });

}  // namespace gphmc_benchmark
