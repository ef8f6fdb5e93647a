#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <optional>
#include <span>
#include <sympost/core/progress.hpp>
#include <sympost/mcmc/adaptation.hpp>
#include <sympost/mcmc/convergence.hpp>
#include <sympost/mcmc/frozen_gphmc.hpp>
#include <sympost/mcmc/peak_search.hpp>
#include <sympost/mcmc/surrogate_tuning.hpp>
#include <utility>
#include <vector>

namespace sympost {

struct GPHMCOptions {
  LeapfrogOptions leapfrog;  ///< its step size and mass are where adaptation starts
  double jitter = 0.5;       ///< each trajectory's step is uniform within this share of the size
  bool adapt_step_size = true;
  bool adapt_mass = true;          ///< on freezing, and only along with the step size
  double target_acceptance = 0.8;  ///< on the surrogate: a noisy density accepts little at any step
  double optimism = 1;             ///< exploration follows mean − optimism · sd
  double stop_sd = 3;              ///< an exploring trajectory ends where the sd passes this
  /// Exploration targets the density to the power 1/temperature, so that the design reaches farther
  /// than the draws will. The default, 1 + √(8/dimension), raises the mean potential of a Gaussian
  /// by two standard deviations. A whitened surrogate needs less: 1 + 3/dimension.
  std::optional<double> temperature;
  SurrogateOptions surrogate;
  std::uint64_t seed = 1;
  /// Finds the density's scale, correlation and bends, and works in coordinates without them. Of
  /// the options above, that uses only the bounds, the temperature, the seed, and the surrogate's
  /// `process`, `learning`, `zero_density_margin` and `max_points`.
  ///
  /// False gives Rasmussen's algorithm in the caller's coordinates, which suits several modes
  /// better. So does turning off an adaptation or the surrogate's learning, and so does a density
  /// that is noisy, flat, zero at the start, or of more than 30 dimensions.
  bool whiten = true;

  template <class Archive>
  void serialize(Archive& archive) {
    const bool marked = detail::serialize_extension_mark(archive, whiten);
    if constexpr (Archive::loading) whiten = marked;
    archive(leapfrog, jitter, adapt_step_size, adapt_mass, target_acceptance, optimism, stop_sd,
            temperature, surrogate, seed);
  }
};

struct GPHMCRunOptions {
  static constexpr int automatic = -1;

  /// Iterations that build the surrogate, which the chains share. `automatic` is 200, or with a
  /// whitening 60 for each dimension if that is more.
  int exploration = automatic;
  int burn_in = 20;  ///< in each chain
  int chains = 4;
  int draws = 1000;  ///< in each chain
  ProgressCallback progress;
};

template <class Payload = NoPayload>
struct GPHMCResult {
  Draws draws;
  std::vector<std::vector<Payload>> payloads;  ///< [chain][draw]
  TransitionCounts transitions;                ///< after burn-in
  std::uint64_t evaluations = 0;               ///< calls of the density in all phases

  /// Ask this before using the draws. Each call computes it anew.
  [[nodiscard]] Convergence convergence() const { return check_convergence(draws); }
};

/// Hamiltonian Monte Carlo for an expensive density without a gradient (Rasmussen, 2003). This
/// class is the exploration, whose states are not draws, and which makes every evaluation a design
/// point. `freeze` begins the sampling. With a whitening, both phases take their proposals from a
/// `WhitenedProposer`; without, exploration follows the surrogate's mean less its standard
/// deviation.
///
/// The target is density(x) · exp(−known(x)), where `known` is an optional cheap potential that a
/// plain surrogate need not learn. Neither is stored, so the sampler can be saved without them.
template <CovarianceKernel Kernel = RBF, class Payload = NoPayload>
class GPHMC {
 public:
  /// Only for loading into.
  GPHMC() = default;

  GPHMC(Kernel kernel, const Eigen::VectorXd& start, GPHMCOptions options = {})
      : options_(std::move(options)),
        surrogate_(std::move(kernel), options_.surrogate),
        adaptation_(options_.leapfrog.step_size, options_.target_acceptance),
        step_size_(options_.leapfrog.step_size),
        random_(options_.seed) {
    detail::check_step_tuning(options_.jitter, options_.target_acceptance);
    detail::require(options_.optimism >= 0 && std::isfinite(options_.optimism),
                    "optimism must be finite and not negative");
    detail::require(options_.stop_sd > 0, "stop_sd must be positive");
    restart(start);
    detail::require(temperature() > 0 && std::isfinite(temperature()),
                    "temperature must be positive and finite");
    detail::check_kernel_dimension(surrogate_.process().kernel(), start.size());
    options_.whiten = options_.whiten && options_.adapt_step_size && options_.adapt_mass &&
                      options_.surrogate.learn && start.size() <= Tuning::most_whitened_dimensions;
  }

  /// Moves the chain and keeps the surrogate. The next iteration evaluates `start` first.
  void restart(const Eigen::VectorXd& start) {
    if (state_.position.size() > 0) check_dimension(start);
    options_.leapfrog.validate(start);
    state_ = {.position = whitened_ ? off_the_walls(start) : start};
    started_ = false;
  }

  /// Adds a design point whose log density is known already.
  void observe(const Eigen::VectorXd& x, double log_density) {
    check_dimension(x);
    detail::require(log_density != infinity, "the density must not be infinite");
    if (whitened_) return whitened_->observe(x, log_density);
    surrogate_.add(x, -log_density);
  }

  /// Evaluates the density and adds the design point; the chain does not move.
  template <ExpensiveDensity<Payload> Density>
  DensityEstimate<Payload> probe(Density&& density, const Eigen::VectorXd& x) {
    check_dimension(x);
    ++evaluations_;
    auto estimate = detail::estimate_density<Payload>(density, x, random_);
    observe(x, estimate.log_density);
    return estimate;
  }

  /// One iteration, with one true evaluation unless the trajectory diverges. The first is preceded
  /// by the search for a whitening, which takes a few times d² evaluations.
  template <ExpensiveDensity<Payload> Density, DifferentiablePotential Known = FlatPotential>
  Transition explore(Density&& density, const Known& known = {}) {
    start(density);
    find_whitening(density, known, [] { return true; });
    if (whitened_) whitened_->update(known, state_.position, random_);
    const auto proposal = whitened_ ? whitened_->propose(state_.position, temperature(), random_)
                                    : optimistic_proposal(known);
    if (proposal.divergent()) return detail::divergent_transition;
    const Transition transition = detail::accept_on_true_energy(
        state_, proposal, probe(density, proposal.position), known, temperature(), random_);
    if (transition.accepted) remember_position();
    return transition;
  }

  /// An iteration that proposes `x`, a draw from exp(−known), in place of a trajectory's end.
  template <ExpensiveDensity<Payload> Density>
  Transition jump(Density&& density, const Eigen::VectorXd& x) {
    start(density);
    if (whitened_ && !whitened_->reaches(x)) return {};
    const Transition transition =
        detail::accept_jump(state_, x, probe(density, x), temperature(), random_);
    if (transition.accepted) remember_position();
    return transition;
  }

  /// The sampler that continues from here. Hyperparameters, mass and step size are settled first,
  /// at no true evaluation. This object may explore on and be frozen again.
  template <DifferentiablePotential Known = FlatPotential>
  [[nodiscard]] FrozenGPHMC<Kernel, Payload> freeze(const Known& known = {}) {
    detail::require(started_, "explore at least once before freezing");
    if (whitened_) {
      whitened_->update(known, state_.position, random_);
      whitened_->settle(state_.position, random_);
    } else {
      surrogate_.learn();
    }
    FrozenGPHMC<Kernel, Payload> frozen(surrogate_);
    frozen.whitened_ = whitened_;
    frozen.state_ = state_;
    frozen.leapfrog_ =
        options_.adapt_step_size && !whitened_ ? tuned_leapfrog(known) : options_.leapfrog;
    frozen.jitter_ = options_.jitter;
    frozen.random_ = Random(random_());
    frozen.evaluations_ = evaluations_;
    return frozen;
  }

  /// Both phases. The chains take turns on the calling thread.
  template <ExpensiveDensity<Payload> Density, DifferentiablePotential Known = FlatPotential>
  GPHMCResult<Payload> sample(Density&& density, const GPHMCRunOptions& run = {},
                              const Known& known = {}) {
    detail::require(run.chains > 0 && run.draws > 0, "chains and draws must be positive");
    detail::require(run.exploration >= GPHMCRunOptions::automatic && run.burn_in >= 0,
                    "exploration and burn_in must not be negative");
    GPHMCResult<Payload> result{.draws = Draws(run.chains, run.draws, state_.position.size())};
    result.payloads.resize(run.chains);
    const auto go_on = [&](const char* stage, int done, int total) {
      return !run.progress || run.progress({.stage = stage,
                                            .fraction = static_cast<double>(done) / total,
                                            .done = result.evaluations});
    };
    start(density);
    bool going = true;
    int exploration = 1;
    const auto explored = [&](int done) {
      result.evaluations = evaluations_;
      return going = go_on("exploring", done, exploration);
    };
    if (run.exploration != 0) find_whitening(density, known, [&] { return explored(0); });
    exploration =
        run.exploration == GPHMCRunOptions::automatic ? automatic_exploration() : run.exploration;
    for (int i = 0; going && i < exploration; ++i) {
      explore(density, known);
      explored(i + 1);
    }
    result.evaluations = evaluations_;
    if (!going) {
      result.draws = result.draws.slice(0, 0);
      return result;
    }
    std::vector chains(run.chains, freeze(known));
    for (auto& chain : chains) chain.reseed(Random(random_()));
    for (int i = -run.burn_in; i < run.draws; ++i) {
      for (int c = 0; c < run.chains; ++c) advance(chains[c], density, known, c, i, result);
      if (go_on("sampling", run.burn_in + i + 1, run.burn_in + run.draws)) continue;
      result.draws = result.draws.slice(0, std::max(i + 1, 0));
      break;
    }
    return result;
  }

  [[nodiscard]] const GPHMCState<Payload>& state() const { return state_; }

  /// Whether it has found a whitening. If so, `surrogate` throws.
  [[nodiscard]] bool whitened() const { return whitened_.has_value(); }

  [[nodiscard]] const Surrogate<Kernel>& surrogate() const {
    detail::require_plain_surrogate(!whitened_);
    return surrogate_;
  }

  /// Calls of the density by this object.
  [[nodiscard]] std::uint64_t evaluations() const { return evaluations_; }

  void serialize(auto& archive) {
    archive(options_, surrogate_, state_, started_, recent_, adaptation_, step_size_, random_,
            evaluations_);
    bool present = options_.whiten && whitened();
    if (options_.whiten) archive(present);
    detail::serialize_proposer(archive, whitened_, present, surrogate_.process().kernel());
  }

 private:
  /// Round numbers, which affect only the exploration and the tuning, and never correctness.
  struct Tuning {
    static constexpr double heat = 8;  ///< the default temperature is 1 + √(heat/dimension)
    static constexpr double whitened_heat = 3;
    static constexpr int exploration = 200;
    static constexpr int whitened_exploration = 60;  ///< for each dimension, if that is more
    static constexpr std::size_t remembered_states = 256;
    static constexpr std::size_t stale_part =
        3;  ///< the oldest one in so many of them are not tuned on
    static constexpr std::size_t fewest_for_mass = 20;
    static constexpr Eigen::Index most_whitened_dimensions = 30;
    static constexpr double inset = 1e-3;  ///< of a start on a wall, as a share of the box's width
  };

  [[nodiscard]] double temperature() const {
    const auto dimension = static_cast<double>(state_.position.size());
    return options_.temperature.value_or(
        1 + (whitened_ ? Tuning::whitened_heat / dimension : std::sqrt(Tuning::heat / dimension)));
  }

  [[nodiscard]] int automatic_exploration() const {
    const auto dimension = static_cast<int>(state_.position.size());
    return std::max(Tuning::exploration, whitened_ ? Tuning::whitened_exploration * dimension : 0);
  }

  void check_dimension(const Eigen::VectorXd& x) const {
    detail::require(x.size() == state_.position.size(), "points must have the start's dimension");
  }

  template <class Density>
  void start(Density& density) {
    if (started_) return;
    detail::require(state_.position.size() > 0, "this sampler has no start");
    auto estimate = probe(density, state_.position);
    state_.log_density = estimate.log_density;
    state_.payload = std::move(estimate.payload);
    started_ = true;
    remember_position();
  }

  /// Differences of estimates say nothing.
  template <EstimatedDensity<Payload> Density, class Known>
  void find_whitening(Density& /*density*/, const Known& /*known*/,
                      const std::function<bool()>& /*go_on*/) {
    options_.whiten = whitened();
  }

  /// Tried once. The chain moves to the peak.
  template <class Density, class Known>
  void find_whitening(Density& density, const Known& known, const std::function<bool()>& go_on) {
    if (!options_.whiten || whitened_) return;
    const auto log_density = [&](const Eigen::VectorXd& x) {
      ++evaluations_;
      return detail::estimate_density<Payload>(density, x, random_).log_density;
    };
    Eigen::VectorXd unused(state_.position.size());
    const Ranges ranges = detail::ranges_within(options_.leapfrog.bounds, unused.size());
    const auto potential = [&](const Eigen::VectorXd& u) {
      const Eigen::VectorXd x = ranges.constrain(u);
      const double cheap = ranges.contain(x) ? known(x, unused) : infinity;
      return std::isfinite(cheap) ? cheap - log_density(x) - detail::log_jacobian(ranges, u)
                                  : infinity;
    };
    const bool exact = log_density(state_.position) == state_.log_density;
    const Eigen::VectorXd from = ranges.unconstrain(off_the_walls(state_.position));
    const auto found = exact ? detail::PeakSearch(potential, from).run(go_on) : std::nullopt;
    options_.whiten = found.has_value();
    if (!found) return;
    whitened_.emplace(
        detail::WhitenedSurrogate(surrogate_.process().kernel(), options_.surrogate, *found),
        ranges);
    // What was observed before, but not the start, which may be far out.
    const Eigen::MatrixXd& points = surrogate_.process().points();
    for (Eigen::Index i = 0; i < points.cols(); ++i) {
      if (points.col(i) != state_.position) observe(points.col(i), -surrogate_.potentials()[i]);
    }
    restart(ranges.constrain(found->centre));
    start(density);
  }

  [[nodiscard]] Eigen::VectorXd off_the_walls(Eigen::VectorXd x) const {
    const auto& [lower, upper] = options_.leapfrog.bounds;
    for (Eigen::Index i = 0; i < lower.size(); ++i) {
      const double width = upper[i] - lower[i];
      const double inset = std::isfinite(width) ? Tuning::inset * width : detail::first_scale(x[i]);
      if (x[i] == lower[i]) x[i] += inset;
      if (x[i] == upper[i]) x[i] -= inset;
    }
    return x;
  }

  /// A trajectory on the surrogate's mean less its standard deviation. The step size adapts to it.
  template <class Known>
  detail::SurrogateProposal optimistic_proposal(const Known& known) {
    GaussianProcessPrediction prediction;
    const auto optimistic = [&](const Eigen::VectorXd& x, Eigen::VectorXd& gradient) {
      surrogate_.process().predict(x, prediction);
      gradient = prediction.mean_gradient - options_.optimism * prediction.sd_gradient;
      return prediction.mean - (options_.optimism * prediction.sd);
    };
    // Against the sd at the start too: under a noisy density it is large everywhere.
    surrogate_.process().predict(state_.position, prediction);
    const double stop_sd = std::max(options_.stop_sd, 2 * prediction.sd);
    LeapfrogOptions trajectory = options_.leapfrog;
    trajectory.step_size = step_size_;
    auto proposal = detail::surrogate_trajectory(
        optimistic, known, state_.position,
        detail::with_jittered_step(trajectory, options_.jitter, random_), temperature(), random_,
        [&] { return prediction.sd > stop_sd; });
    if (options_.adapt_step_size) {
      step_size_ = adaptation_.update(proposal.acceptance(), step_limit(trajectory));
    }
    return proposal;
  }

  void remember_position() {
    if (recent_.size() == Tuning::remembered_states) recent_.erase(recent_.begin());
    recent_.push_back(state_.position);
  }

  [[nodiscard]] double step_limit(const LeapfrogOptions& trajectory) const {
    return std::max(options_.leapfrog.step_size, detail::crossing_step_size(recent_, trajectory));
  }

  template <class Known>
  LeapfrogOptions tuned_leapfrog(const Known& known) {
    const auto states =
        std::span<const Eigen::VectorXd>(recent_).subspan(recent_.size() / Tuning::stale_part);
    LeapfrogOptions tuned = options_.leapfrog;
    if (options_.adapt_mass && states.size() >= Tuning::fewest_for_mass) {
      detail::MassEstimator mass(state_.position.size());
      for (const auto& state : states) mass.add(state);
      mass.update(tuned.inverse_mass);
    }
    // The states are those of the exploration, so the momenta have its temperature too.
    const auto trial = [&](const Eigen::VectorXd& from, const LeapfrogOptions& options,
                           Random& random) {
      return detail::surrogate_trajectory(
          surrogate_, known, from, detail::with_jittered_step(options, options_.jitter, random),
          temperature(), random, [] { return false; });
    };
    tuned.step_size = adaptation_.average();
    tuned.step_size = detail::stable_step_size(trial, states, tuned, options_.target_acceptance,
                                               step_limit(tuned), random_);
    tuned.step_size = detail::best_mixing_step_size(trial, states, tuned, random_);
    return tuned;
  }

  /// Steps a chain and records the draw; negative draws are burn-in.
  template <class Density, class Known>
  static void advance(FrozenGPHMC<Kernel, Payload>& chain, Density& density, const Known& known,
                      int number, int draw, GPHMCResult<Payload>& result) {
    const std::uint64_t before = chain.evaluations();
    const Transition transition = chain.step(density, known);
    result.evaluations += chain.evaluations() - before;
    if (draw < 0) return;
    result.transitions.add(transition);
    result.draws(number, draw) = chain.state().position;
    result.payloads[number].push_back(chain.state().payload);
  }

  GPHMCOptions options_;
  Surrogate<Kernel> surrogate_;
  std::optional<detail::WhitenedProposer<Kernel>> whitened_;
  GPHMCState<Payload> state_;
  bool started_ = false;                 ///< whether the state has been evaluated
  std::vector<Eigen::VectorXd> recent_;  ///< the last positions that the chain moved to
  detail::DualAveraging adaptation_;
  double step_size_ = 0;
  Random random_;
  std::uint64_t evaluations_ = 0;
};

}  // namespace sympost
