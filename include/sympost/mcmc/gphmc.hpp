#pragma once

#include <algorithm>
#include <cstdint>
#include <functional>
#include <sympost/mcmc/convergence.hpp>
#include <sympost/mcmc/frozen_gphmc.hpp>
#include <sympost/mcmc/plain_explorer.hpp>
#include <sympost/mcmc/whitened_explorer.hpp>
#include <utility>
#include <variant>
#include <vector>

namespace sympost {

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
/// point. `freeze` begins the sampling. The options choose between two algorithms, and so does
/// the density: see `GPHMCOptions::whiten`.
///
/// The target is density(x) · exp(−known(x)), where `known` is an optional cheap potential that the
/// surrogate need not learn. Neither is stored, so the sampler can be saved without them.
template <CovarianceKernel Kernel = RBF, class Payload = NoPayload>
class GPHMC {
  using Plain = detail::PlainExplorer;
  using Whitened = detail::WhitenedExplorer<Kernel>;

 public:
  /// Only for loading into.
  GPHMC() = default;

  GPHMC(Kernel kernel, const Eigen::VectorXd& start, GPHMCOptions options = {})
      : options_(std::move(options)),
        surrogate_(std::move(kernel), options_.surrogate),
        explorer_(Plain(options_)),
        random_(options_.seed) {
    constexpr Eigen::Index most_dimensions = 30;  // whitened unasked, at a cost of some d² values
    options_.validate();
    restart(start);
    detail::check_kernel_dimension(surrogate_.process().kernel(), start.size());
    seeking_ = options_.whiten.value_or(detail::can_whiten<Payload> && !options_.plain_setting() &&
                                        start.size() <= most_dimensions);
  }

  /// Moves the chain and keeps the surrogate. The next iteration evaluates `start` first.
  void restart(const Eigen::VectorXd& start) {
    if (state_.position.size() > 0) check_dimension(start);
    options_.leapfrog.validate(start);
    state_ = {.position = visit([&](const auto& explorer) {
                return explorer.start_near(start, options_.leapfrog.bounds);
              })};
    started_ = false;
  }

  /// Adds a design point whose log density is known already.
  void observe(const Eigen::VectorXd& x, double log_density) {
    check_dimension(x);
    surrogate_.add(x, -log_density);
    visit([&](auto& explorer) { explorer.observe(x, log_density); });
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
    const auto proposal =
        visit([&](auto& explorer) { return explorer.propose(exploration(known), random_); });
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
    if (!visit([&](const auto& explorer) { return explorer.reaches(x); })) return {};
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
    surrogate_.learn();
    FrozenGPHMC<Kernel, Payload> frozen(surrogate_);
    frozen.state_ = state_;
    visit([&](auto& explorer) { frozen.proposer_ = explorer.freeze(exploration(known), random_); });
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
    int iterations = 1;
    const auto explored = [&](int done) {
      result.evaluations = evaluations_;
      return going = go_on("exploring", done, iterations);
    };
    if (run.exploration != 0) find_whitening(density, known, [&] { return explored(0); });
    iterations =
        run.exploration == GPHMCRunOptions::automatic ? plan().iterations : run.exploration;
    for (int i = 0; going && i < iterations; ++i) {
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

  /// Whether it has found a whitening.
  [[nodiscard]] bool whitened() const { return explorer_.index() > 0; }

  /// Fitted to the design in the caller's coordinates. A `whitened` sampler steers by another,
  /// which is fitted to the same points in its own.
  [[nodiscard]] const Surrogate<Kernel>& surrogate() const { return surrogate_; }

  /// Calls of the density by this object.
  [[nodiscard]] std::uint64_t evaluations() const { return evaluations_; }

  template <class Archive>
  void serialize(Archive& archive) {
    const bool seeking =
        detail::serialize_mark(archive, detail::Extension::seeks_whitening, seeking_);
    if constexpr (Archive::loading) seeking_ = seeking;
    const bool marked = detail::serialize_mark(archive, detail::Extension::whitened, whitened());
    archive(options_, surrogate_, state_, started_);
    detail::serialize_algorithm(archive, explorer_, marked, surrogate_.process().kernel());
    archive(random_, evaluations_);
  }

 private:
  template <class Action>
  auto visit(const Action& action) {
    return std::visit(
        [&](detail::GPHMCExplorer<Kernel> auto& explorer) { return action(explorer); }, explorer_);
  }

  detail::ExplorationPlan plan() {
    return visit([&](const auto& explorer) { return explorer.plan(state_.position.size()); });
  }

  double temperature() { return options_.temperature.value_or(plan().temperature); }

  template <class Known>
  detail::ExplorerView<Kernel, Known> exploration(const Known& known) {
    return {options_, surrogate_, known, state_.position, temperature()};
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

  void remember_position() {
    visit([&](auto& explorer) { explorer.arrive(state_.position); });
  }

  /// Tried once. The chain moves to the peak.
  template <class Density, class Known>
  void find_whitening(Density& density, const Known& known, const std::function<bool()>& go_on) {
    if (!std::exchange(seeking_, false)) return;
    if constexpr (!EstimatedDensity<Density, Payload>) {
      const auto log_density = [&](const Eigen::VectorXd& x) {
        ++evaluations_;
        return detail::estimate_density<Payload>(density, x, random_).log_density;
      };
      const bool exact = log_density(state_.position) == state_.log_density;
      if (auto found =
              exact ? Whitened::seek(exploration(known), log_density, go_on) : std::nullopt) {
        const Eigen::VectorXd centre = found->centre();
        explorer_ = std::move(*found);
        restart(centre);
        start(density);
      }
    }
    detail::require(
        whitened() || options_.whiten != true,
        "whiten = true needs a density that is exact, has a peak, and is not zero at the start");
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
  GPHMCState<Payload> state_;
  bool started_ = false;  ///< whether the state has been evaluated
  bool seeking_ = false;  ///< whether a whitening is still to be tried
  detail::PlainOrWhitened<Payload, Plain, Whitened> explorer_;
  Random random_;
  std::uint64_t evaluations_ = 0;
};

}  // namespace sympost
