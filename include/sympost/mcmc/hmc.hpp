#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <sympost/core/parallel.hpp>
#include <sympost/core/progress.hpp>
#include <sympost/mcmc/convergence.hpp>
#include <sympost/mcmc/gradient_check.hpp>
#include <sympost/mcmc/warm_up.hpp>
#include <utility>
#include <vector>

namespace sympost {

struct HMCOptions {
  /// Its step size and mass are where adaptation starts. If it gives `steps`, every trajectory has
  /// so many; otherwise each ends by the no-U-turn criterion.
  LeapfrogOptions leapfrog;
  /// Each trajectory's step is uniform within this share of the size. Unset, it is 0.5 for a given
  /// number of steps, and otherwise 0.
  std::optional<double> jitter;
  int burn_in = 500;  ///< iterations that adapt and are discarded
  bool adapt_step_size = true;
  bool adapt_mass = true;          ///< only along with the step size, which must follow it
  double target_acceptance = 0.8;  ///< a no-U-turn burn-in raises it if it meets sharp bends
  int max_depth = 10;              ///< a no-U-turn trajectory has fewer than 2^max_depth steps
  int max_halvings = 8;            ///< of one of its steps, where the target bends sharply
  MassShape mass = MassShape::automatic;
  bool check_gradient = true;  ///< near each start; false allows a gradient that is only rough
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
  SampleStats sample_stats;

  /// Ask this before using the draws. Each call computes it anew.
  [[nodiscard]] Convergence convergence() const { return check_convergence(draws, sample_stats); }
};

/// Hamiltonian Monte Carlo (Duane, Kennedy, Pendleton and Roweth, 1987; Neal, 2011), by default
/// with the no-U-turn criterion (Hoffman and Gelman, 2014).
template <DifferentiablePotential Potential>
class HMC {
  using Limits = detail::TrajectoryLimits;

 public:
  explicit HMC(Potential potential, HMCOptions options = {})
      : potential_(std::move(potential)), options_(std::move(options)) {
    detail::check_step_tuning(jitter(), options_.target_acceptance);
    detail::require(options_.burn_in >= 0, "burn_in must not be negative");
    detail::require(options_.max_depth > 0 && options_.max_depth <= Limits::greatest_depth,
                    "max_depth must be from 1 to 30");
    detail::require(options_.max_halvings >= 0 && options_.max_halvings <= Limits::most_halvings,
                    "max_halvings must be from 0 to 20");
    const HMCOptions usual;
    detail::require(!fixed_length() || (options_.max_depth == usual.max_depth &&
                                        options_.max_halvings == usual.max_halvings),
                    "max_depth and max_halvings do not apply to a given number of leapfrog.steps");
    detail::require(
        options_.mass == usual.mass || (options_.adapt_mass && options_.adapt_step_size),
        "a shape of the mass needs adapt_mass and adapt_step_size");
  }

  /// Burns in one chain. Unless it is given, the first mass comes from a search for each
  /// coordinate's scale; later ones are estimated in windows of growing length.
  [[nodiscard]] FrozenHMC<Potential> warm_up(const Eigen::VectorXd& start, Random random) const {
    Potential potential = potential_;
    const Eigen::VectorXd position = detail::unconstrained(potential, start);
    const Box& bounds = options_.leapfrog.bounds;
    options_.leapfrog.validate(position);
    detail::HMCChain chain{
        detail::checked_start(potential, position), options_.leapfrog, jitter(), random,
        fixed_length() ? Limits{} : Limits{options_.max_depth, options_.max_halvings}};
    if (options_.check_gradient) sympost::check_gradient(potential, position, bounds);
    if (options_.adapt_step_size && options_.burn_in > 0) {
      if (options_.adapt_mass && chain.options.inverse_mass.size() == 0) {
        chain.options.inverse_mass =
            detail::search_scales(potential, chain.state, bounds, chain.random).cwiseAbs2();
      }
      detail::adapt_chain(potential, chain, options_.burn_in, options_.target_acceptance,
                          options_.adapt_mass ? std::optional(options_.mass) : std::nullopt);
    } else {
      for (int i = 0; i < options_.burn_in; ++i) chain.step(potential);
    }
    return {std::move(potential), std::move(chain)};
  }

  /// Burns in and samples several chains. The draws do not depend on the number of threads.
  [[nodiscard]] HMCResult sample(const Eigen::VectorXd& start,
                                 const HMCRunOptions& run = {}) const {
    return sample_from(std::vector(std::max(run.chains, 0), start), run);
  }

  /// The same with a start for each chain. Starts that lie far apart let R-hat reveal more.
  [[nodiscard]] HMCResult sample_from(const std::vector<Eigen::VectorXd>& starts,
                                      const HMCRunOptions& run = {}) const {
    constexpr int round = 256;
    detail::require(run.chains > 0 && run.draws > 0, "chains and draws must be positive");
    detail::require(std::ssize(starts) == run.chains, "chains must be the number of starts");
    for (const auto& start : starts) {
      detail::require(start.size() == starts[0].size(), "the starts must have one dimension");
    }
    std::vector<std::optional<FrozenHMC<Potential>>> chains(run.chains);
    parallel_for(chains.size(), run.threads, [&](std::size_t c) {
      chains[c].emplace(warm_up(starts[c], Random(run.seed, c)));
    });

    HMCResult result{.draws = Draws(run.chains, run.draws, starts[0].size())};
    result.sample_stats.resize(run.draws, run.chains);
    std::vector<std::vector<Transition>> moves(chains.size());
    for (int done = 0; done < run.draws;) {
      const int count = std::min(round, run.draws - done);
      parallel_for(chains.size(), run.threads, [&](std::size_t c) {
        const auto column = static_cast<Eigen::Index>(c);
        moves[c].clear();
        for (int i = done; i < done + count; ++i) {
          moves[c].push_back(chains[c]->step());
          result.draws(column, i) = chains[c]->position();
          result.sample_stats.record(i, column, moves[c].back(), chains[c]->state().potential);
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
        result.sample_stats.keep_first(done);
        break;
      }
    }
    return result;
  }

 private:
  [[nodiscard]] bool fixed_length() const { return options_.leapfrog.steps.given(); }
  [[nodiscard]] double jitter() const { return options_.jitter.value_or(fixed_length() ? 0.5 : 0); }

  Potential potential_;
  HMCOptions options_;
};

}  // namespace sympost
