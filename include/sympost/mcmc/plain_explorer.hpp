#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <sympost/mcmc/adaptation.hpp>
#include <sympost/mcmc/explorer.hpp>
#include <sympost/mcmc/plain_proposer.hpp>
#include <sympost/mcmc/surrogate_tuning.hpp>
#include <vector>

namespace sympost::detail {

/// Rasmussen's exploration: trajectories on the surrogate's mean less its standard deviation, in
/// the caller's coordinates.
class PlainExplorer {
  using Vector = Eigen::VectorXd;

  /// Round numbers, which affect only the exploration and the tuning, and never correctness.
  struct Tuning {
    static constexpr double heat = 8;  ///< the temperature is 1 + √(heat/dimension)
    static constexpr int iterations = 200;
    static constexpr std::size_t remembered_states = 256;
    static constexpr std::size_t stale_part = 3;  ///< the oldest one in so many is not tuned on
    static constexpr std::size_t fewest_for_mass = 20;
  };

 public:
  PlainExplorer() = default;
  explicit PlainExplorer(const GPHMCOptions& options)
      : adaptation_(options.leapfrog.step_size, options.target_acceptance),
        step_size_(options.leapfrog.step_size) {}

  [[nodiscard]] static ExplorationPlan plan(Eigen::Index dimension) {
    return {.temperature = 1 + std::sqrt(Tuning::heat / static_cast<double>(dimension)),
            .iterations = Tuning::iterations};
  }

  [[nodiscard]] static Vector start_near(const Vector& x, const Box& /*bounds*/) { return x; }
  [[nodiscard]] static bool reaches(const Vector& /*x*/) { return true; }
  static void observe(const Vector& /*x*/, double /*log_density*/) {}

  void arrive(const Vector& x) {
    if (recent_.size() == Tuning::remembered_states) recent_.erase(recent_.begin());
    recent_.push_back(x);
  }

  /// The step size adapts to the trajectory's error on the surrogate.
  template <class Kernel, class Known>
  SurrogateProposal propose(const ExplorerView<Kernel, Known>& at, Random& random) {
    const GPHMCOptions& options = at.options;
    GaussianProcessPrediction prediction;
    const auto optimistic = [&](const Vector& x, Vector& gradient) {
      at.surrogate.process().predict(x, prediction);
      gradient = prediction.mean_gradient - options.optimism * prediction.sd_gradient;
      return prediction.mean - (options.optimism * prediction.sd);
    };
    // Against the sd at the start too: under a noisy density it is large everywhere.
    at.surrogate.process().predict(at.position, prediction);
    const double stop_sd = std::max(options.stop_sd, 2 * prediction.sd);
    LeapfrogOptions trajectory = options.leapfrog;
    trajectory.step_size = step_size_;
    auto proposal = surrogate_trajectory(
        optimistic, at.known, at.position, with_jittered_step(trajectory, options.jitter, random),
        at.temperature, random, [&] { return prediction.sd > stop_sd; });
    if (options.adapt_step_size) {
      step_size_ = adaptation_.update(proposal.acceptance(), step_limit(options, trajectory));
    }
    return proposal;
  }

  template <class Kernel, class Known>
  PlainProposer freeze(const ExplorerView<Kernel, Known>& at, Random& random) const {
    const GPHMCOptions& options = at.options;
    LeapfrogOptions tuned = options.leapfrog;
    if (!options.adapt_step_size) return {tuned, options.jitter};
    const auto states =
        std::span<const Vector>(recent_).subspan(recent_.size() / Tuning::stale_part);
    if (options.adapt_mass && states.size() >= Tuning::fewest_for_mass) {
      MassEstimator mass(at.position.size());
      for (const auto& state : states) mass.add(state);
      mass.update(tuned.inverse_mass);
    }
    // The states are those of the exploration, so the momenta have its temperature too.
    const auto trial = [&](const Vector& from, const LeapfrogOptions& leapfrog, Random& stream) {
      return PlainProposer{leapfrog, options.jitter}.propose(at.surrogate, at.known, from,
                                                             at.temperature, stream);
    };
    tuned.step_size = adaptation_.average();
    tuned.step_size = stable_step_size(trial, states, tuned, options.target_acceptance,
                                       step_limit(options, tuned), random);
    tuned.step_size = best_mixing_step_size(trial, states, tuned, random);
    return {tuned, options.jitter};
  }

  void serialize(auto& archive) { archive(recent_, adaptation_, step_size_); }

 private:
  [[nodiscard]] double step_limit(const GPHMCOptions& options,
                                  const LeapfrogOptions& trajectory) const {
    return std::max(options.leapfrog.step_size, crossing_step_size(recent_, trajectory));
  }

  std::vector<Vector> recent_;  ///< the last positions that the chain moved to
  DualAveraging adaptation_;
  double step_size_ = 0;
};

}  // namespace sympost::detail
