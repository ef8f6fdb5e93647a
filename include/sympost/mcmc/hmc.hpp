#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <sympost/core/parallel.hpp>
#include <sympost/core/progress.hpp>
#include <sympost/mcmc/adaptation.hpp>
#include <sympost/mcmc/draws.hpp>
#include <sympost/mcmc/transition.hpp>
#include <utility>
#include <vector>

namespace sympost {

struct HMCOptions {
  LeapfrogOptions leapfrog;  ///< its step size and mass are where adaptation starts
  double jitter = 0.5;       ///< each trajectory's step is uniform within this share of the size
  int burn_in = 500;         ///< iterations that adapt and are discarded
  bool adapt_step_size = true;
  bool adapt_mass = true;  ///< only along with the step size, which must follow it
  double target_acceptance = 0.8;
};

struct HMCRunOptions {
  int chains = 4;
  int draws = 1000;  ///< in each chain
  std::uint64_t seed = 1;
  int threads = 1;  ///< 0 for all cores; with more than one, copies of the potential run at once
  ProgressCallback progress;
};

struct HMCResult {
  Draws draws;
  TransitionCounts transitions;  ///< after burn-in
};

namespace detail {

template <class Potential>
Transition hmc_transition(const Potential& potential, PhasePoint& state,
                          const LeapfrogOptions& options, double jitter, Random& random) {
  PhasePoint proposal = state;
  draw_momentum(proposal, random, options);
  const double before = total_energy(proposal, options);
  if (!leapfrog(potential, proposal, with_jittered_step(options, jitter, random))) {
    return divergent_transition;
  }
  const double error = total_energy(proposal, options) - before;
  if (error > divergent_energy_error) return divergent_transition;
  const Transition transition = metropolis_transition(error, random);
  if (transition.accepted) state = std::move(proposal);
  return transition;
}

}  // namespace detail

/// One chain after burn-in. Nothing adapts any more, so every step leaves the target invariant.
template <DifferentiablePotential Potential>
class FrozenHMC {
 public:
  FrozenHMC(Potential potential, PhasePoint state, LeapfrogOptions options, double jitter,
            Random random)
      : potential_(std::move(potential)),
        state_(std::move(state)),
        options_(std::move(options)),
        jitter_(jitter),
        random_(random) {}

  Transition step() {
    return detail::hmc_transition(potential_, state_, options_, jitter_, random_);
  }

  [[nodiscard]] const PhasePoint& state() const { return state_; }
  [[nodiscard]] const LeapfrogOptions& leapfrog_options() const { return options_; }

  /// Everything but the potential.
  void serialize(auto& archive) { archive(state_, options_, jitter_, random_); }

 private:
  Potential potential_;
  PhasePoint state_;
  LeapfrogOptions options_;
  double jitter_;
  Random random_;
};

/// Hamiltonian Monte Carlo (Duane, Kennedy, Pendleton and Roweth, 1987; Neal, 2011).
template <DifferentiablePotential Potential>
class HMC {
 public:
  explicit HMC(Potential potential, HMCOptions options = {})
      : potential_(std::move(potential)), options_(std::move(options)) {
    detail::check_step_tuning(options_.jitter, options_.target_acceptance);
    detail::require(options_.burn_in >= 0, "burn_in must not be negative");
  }

  /// Burns in one chain. The mass is estimated in three windows of doubling length, between a
  /// first stretch that finds the target and a last one that settles the step size.
  [[nodiscard]] FrozenHMC<Potential> warm_up(const Eigen::VectorXd& start, Random random) const {
    constexpr int shortest_window = 10;
    Potential potential = potential_;
    LeapfrogOptions tuned = options_.leapfrog;
    tuned.validate(start);
    PhasePoint state = phase_point(potential, start);
    detail::require(state.gradient.size() == start.size(),
                    "the potential's gradient must have the size of the position");
    detail::require(std::isfinite(state.potential + state.gradient.squaredNorm()),
                    "the potential and its gradient must be finite at the start");

    const auto run_window = [&](int iterations, bool estimate_mass) {
      detail::DualAveraging step_size(tuned.step_size, options_.target_acceptance);
      detail::MassEstimator mass(start.size());
      for (int i = 0; i < iterations; ++i) {
        const auto move = detail::hmc_transition(potential, state, tuned, options_.jitter, random);
        if (options_.adapt_step_size) tuned.step_size = step_size.update(move.acceptance);
        mass.add(state.position);
      }
      if (options_.adapt_step_size) tuned.step_size = step_size.average();
      if (estimate_mass) mass.update(tuned.inverse_mass);
    };
    int left = options_.burn_in;
    constexpr int units_in_all = 10;
    const int unit = left / units_in_all;
    if (options_.adapt_mass && options_.adapt_step_size && unit >= shortest_window) {
      run_window(unit, false);
      left -= unit;
      for (const int units : {1, 2, 4}) {
        run_window(units * unit, true);
        left -= units * unit;
      }
    }
    run_window(left, false);
    return {std::move(potential), std::move(state), std::move(tuned), options_.jitter, random};
  }

  /// Burns in and samples several chains. The draws do not depend on the number of threads.
  [[nodiscard]] HMCResult sample(const Eigen::VectorXd& start,
                                 const HMCRunOptions& run = {}) const {
    constexpr int round = 256;
    detail::require(run.chains > 0 && run.draws > 0, "chains and draws must be positive");
    std::vector<std::optional<FrozenHMC<Potential>>> chains(run.chains);
    parallel_for(chains.size(), run.threads,
                 [&](std::size_t c) { chains[c].emplace(warm_up(start, Random(run.seed, c))); });

    HMCResult result{.draws = Draws(run.chains, run.draws, start.size())};
    std::vector<std::vector<Transition>> moves(chains.size());
    for (int done = 0; done < run.draws;) {
      const int count = std::min(round, run.draws - done);
      parallel_for(chains.size(), run.threads, [&](std::size_t c) {
        moves[c].clear();
        for (int i = done; i < done + count; ++i) {
          moves[c].push_back(chains[c]->step());
          result.draws(static_cast<Eigen::Index>(c), i) = chains[c]->state().position;
        }
      });
      for (const auto& chain : moves) {
        for (const Transition& move : chain) result.transitions.add(move);
      }
      done += count;
      if (run.progress && !run.progress({.stage = "sampling",
                                         .fraction = static_cast<double>(done) / run.draws,
                                         .done = result.transitions.iterations})) {
        result.draws = result.draws.slice(0, done);
        break;
      }
    }
    return result;
  }

 private:
  Potential potential_;
  HMCOptions options_;
};

}  // namespace sympost
