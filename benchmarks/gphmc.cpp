#include <fmt/format.h>

#include <algorithm>
#include <ctime>
#include <sympost/mcmc/diagnostics.hpp>
#include <sympost/mcmc/gphmc.hpp>
#include <sympost/mcmc/hmc.hpp>
#include <utility>

#include "problems/posteriors.hpp"
#include "registry.hpp"
#include "timing.hpp"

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
  constexpr int steps = 20;
  double best = infinity;
  for (const double target : {0.65, 0.8, 0.9, 0.95, 0.99, 0.997}) {
    for (const double jitter : {0.2, 0.5, 0.9}) {
      const HMC hmc(potential, {.leapfrog = {.steps = steps},
                                .jitter = jitter,
                                .burn_in = 1000,
                                .target_acceptance = target,
                                .mass = MassShape::diagonal});
      Cost cost;
      for (std::uint64_t seed = 1; std::cmp_less_equal(seed, seeds); ++seed) {
        const auto result = hmc.sample(start, {.draws = draws, .seed = seed});
        cost.add(result.transitions.iterations * steps, result.draws);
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

/// Evaluations per effective draw of random-walk Metropolis, with every advantage: it is given the
/// target's covariance and exact starts, and the best of several scales is chosen afterwards.
template <class Potential>
double random_walk_cost(const Potential& potential, const Draws& exact, double wanted) {
  constexpr int length = 5000;
  constexpr int most_thinning = 1024;
  const Eigen::Index size = exact.dimension();
  const Eigen::MatrixXd root =
      detail::WhiteningMap::fit(Eigen::Map<const Eigen::MatrixXd>(exact.values().data(), size,
                                                                  exact.chains() * exact.length()))
          .value()
          .root;
  double best = infinity;
  for (const double scale : {3.4, 2.4, 1.7, 1.2, 0.6, 0.3}) {
    Cost cost;
    for (int thinning = 1; cost.effective < wanted && thinning <= most_thinning; thinning *= 4) {
      Random random;
      Draws draws(exact.chains(), length, size);
      VectorXd next(size);
      VectorXd unused(size);
      for (Eigen::Index chain = 0; chain < draws.chains(); ++chain) {
        VectorXd x = exact(chain, 0);
        double value = potential(x, unused);
        for (int i = 0; i < length * thinning; ++i) {
          for (double& entry : next) entry = scale / std::sqrt(size) * random.normal();
          detail::multiply_lower(root, next);
          const double proposed = potential(next += x, unused);
          if (random.chance(std::exp(value - proposed))) {
            x = next;
            value = proposed;
          }
          draws(chain, i / thinning) = x;
        }
      }
      cost = {};
      cost.add(draws.chains() * length * thinning, draws);
    }
    best = std::min(best, cost.pooled());
  }
  return best;
}

/// The greatest difference between any means or variances, in standard errors.
double worst_error(const Draws& draws, const Draws& exact) {
  double worst = 0;
  for (Eigen::Index i = 0; i < draws.dimension(); ++i) {
    const double centre = exact.coordinate(i).mean();
    for (const int power : {1, 2}) {
      const auto moment = [&](const auto& x) { return std::pow(x[i] - centre, power); };
      const Eigen::MatrixXd ours = draws.map(moment);
      const Eigen::MatrixXd theirs = exact.map(moment);
      worst = std::max(worst, std::abs(ours.mean() - theirs.mean()) /
                                  std::hypot(mcse_mean(ours), mcse_mean(theirs)));
    }
  }
  return worst;
}

/// A long run of HMC stands for the truth. The random walk moves in free coordinates, as HMC does.
void compare_with_random_walk(const posteriors::Case& target, int seeds, bool quick) {
  const Eigen::Index size = target.start.size();
  const Ranges ranges(target.ranges.empty() ? std::vector<ParameterRange>(size) : target.ranges);
  const Transformed free(target.potential, ranges);
  const Draws exact = HMC(free).sample(target.start, {.draws = quick ? 1000 : 50'000}).draws;
  Draws exact_free = exact;
  for (Eigen::Index i = 0; i < exact.chains() * exact.length(); ++i) {
    exact_free(i / exact.length(), i % exact.length()) =
        ranges.unconstrain(exact(i / exact.length(), i % exact.length()));
  }
  const double walk = random_walk_cost(free, exact_free, quick ? 20 : 1000);

  Box bounds{VectorXd(target.ranges.size()), VectorXd(target.ranges.size())};
  for (Eigen::Index i = 0; i < bounds.lower.size(); ++i) {
    bounds.lower[i] = target.ranges[i].lower;
    bounds.upper[i] = target.ranges[i].upper;
  }
  const GPHMCRunOptions run;
  Draws all(seeds * run.chains, run.draws, size);
  Cost cost;
  double worst_r_hat = 0;
  int converged = 0;
  const double began = bench::processor_seconds();
  for (int seed = 0; seed < seeds; ++seed) {
    const auto result =
        GPHMC(RBF(), target.start, {.leapfrog = {.bounds = bounds}, .seed = seed + 1U})
            .sample(densities::value_only(target.potential), run);
    cost.add(result.evaluations, result.draws);
    const Convergence convergence = result.convergence();
    worst_r_hat = std::max(worst_r_hat, convergence.r_hat);
    converged += convergence.converged() ? 1 : 0;
    for (int c = 0; c < run.chains; ++c) {
      for (int i = 0; i < run.draws; ++i) all((seed * run.chains) + c, i) = result.draws(c, i);
    }
  }
  fmt::print("{:<12}{:>8.1f}{:>8.2f}{:>8.1f}{:>8}{:>8.3f}{:>8.1f}{:>9.1f}\n", target.name, walk,
             cost.pooled(), walk / cost.pooled(), converged, worst_r_hat, worst_error(all, exact),
             (bench::processor_seconds() - began) / seeds);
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

const bench::Registration standard_registration(
    "gphmc_walk", "GPHMC beside a tuned random walk on standard posteriors, or on those named",
    [](const bench::Settings& settings) {
      const int seeds = settings.quick ? 1 : 10;
      fmt::print("True evaluations per effective draw, {} seeds\n", seeds);
      fmt::print("{:<12}{:>8}{:>8}{:>8}{:>8}{:>8}{:>8}{:>9}\n", "posterior", "walk", "GPHMC",
                 "ratio", "passed", "R-hat", "error", "seconds");
      const auto& named = settings.arguments;
      for (const auto& target : posteriors::standard()) {
        if (named.empty() ? target.start.size() <= 10 && target.name != "funnel"
                          : std::ranges::count(named, target.name) > 0) {
          compare_with_random_walk(target, seeds, settings.quick);
        }
      }
    });

}  // namespace gphmc_benchmark
