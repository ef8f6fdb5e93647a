#pragma once

#include <cmath>
#include <cstdint>
#include <optional>
#include <sympost/mcmc/expensive_density.hpp>
#include <sympost/mcmc/surrogate.hpp>
#include <sympost/mcmc/transition.hpp>
#include <sympost/mcmc/whitened_proposer.hpp>
#include <utility>

namespace sympost {

/// Where a GP-HMC chain stands. A rejection keeps all of it.
template <class Payload = NoPayload>
struct GPHMCState {
  Eigen::VectorXd position;
  double log_density = -infinity;  ///< as the density returned it, without the known potential
  Payload payload{};

  void serialize(auto& archive) { archive(position, log_density, payload); }
};

namespace detail {

/// The sum of two potentials, for one trajectory; `scratch` has the size of a position.
template <class First, class Second>
auto sum_of_potentials(const First& first, const Second& second, Eigen::VectorXd& scratch) {
  return [&](const Eigen::VectorXd& x, Eigen::VectorXd& gradient) {
    const double value = first(x, gradient) + second(x, scratch);
    gradient += scratch;
    return value;
  };
}

/// Runs a trajectory with a fresh momentum, until its last step or until `stop()`.
template <class Steering, class Known, class Stop>
SurrogateProposal surrogate_trajectory(const Steering& steering, const Known& known,
                                       const Eigen::VectorXd& start, const LeapfrogOptions& options,
                                       double temperature, Random& random, const Stop& stop) {
  Eigen::VectorXd scratch(start.size());
  const auto potential = sum_of_potentials(steering, known, scratch);
  PhasePoint point = phase_point(potential, start);
  require(std::isfinite(point.potential), "the known potential must be finite at the start");
  draw_momentum(point, random, options);
  point.momentum *= std::sqrt(temperature);
  const double kinetic = kinetic_energy(point, options);
  const double before = point.potential + kinetic;
  Eigen::VectorXd velocity;
  for (int i = 0; i < options.steps; ++i) {
    if (!leapfrog_step(potential, point, options.step_size, options, velocity)) return {};
    if (stop()) break;
  }
  return {.position = point.position,
          .kinetic_change = kinetic_energy(point, options) - kinetic,
          .energy_error = total_energy(point, options) - before};
}

/// Moves to the proposal or stays, by the true Hamiltonian. A chain at density zero always moves.
template <class Payload, class Known>
Transition accept_on_true_energy(GPHMCState<Payload>& state, const SurrogateProposal& proposal,
                                 DensityEstimate<Payload> estimate, const Known& known,
                                 double temperature, Random& random) {
  Eigen::VectorXd unused(state.position.size());
  const double error = state.log_density == -infinity
                           ? -infinity
                           : (state.log_density - estimate.log_density) + proposal.kinetic_change +
                                 (known(proposal.position, unused) - known(state.position, unused));
  const Transition transition = metropolis_transition(error / temperature, random);
  if (transition.accepted) {
    state = {proposal.position, estimate.log_density, std::move(estimate.payload)};
  }
  return transition;
}

/// The same for an independent draw from exp(−known), where the known potential cancels.
template <class Payload>
Transition accept_jump(GPHMCState<Payload>& state, const Eigen::VectorXd& x,
                       DensityEstimate<Payload> estimate, double temperature, Random& random) {
  return accept_on_true_energy(state, {.position = x}, std::move(estimate), FlatPotential(),
                               temperature, random);
}

/// Loading starts from the sampler's kernel, which need not store all of itself.
template <class Archive, class Kernel>
void serialize_proposer(Archive& archive, std::optional<WhitenedProposer<Kernel>>& proposer,
                        bool present, const Kernel& kernel) {
  if constexpr (Archive::loading) {
    proposer.reset();
    if (present) proposer.emplace(WhitenedSurrogate(kernel, {}, {}), Ranges());
  }
  if (present) archive(*proposer);
}

inline void require_plain_surrogate(bool plain) {
  require(plain, "a whitened sampler has no surrogate in your coordinates; set whiten = false");
}

}  // namespace detail

template <CovarianceKernel Kernel, class Payload>
class GPHMC;

/// The sampling phase of `GPHMC`, made by its `freeze`. The surrogate's mean steers each trajectory
/// and the true density judges its end, so the chain is exact however poor the surrogate is.
template <CovarianceKernel Kernel = RBF, class Payload = NoPayload>
class FrozenGPHMC {
 public:
  /// Only for loading into.
  FrozenGPHMC() = default;

  /// One iteration, with one true evaluation unless the trajectory diverges. The target is
  /// density(x) · exp(−known(x)); every call must pass the same two.
  template <ExpensiveDensity<Payload> Density, DifferentiablePotential Known = FlatPotential>
  Transition step(Density&& density, const Known& known = {}) {
    detail::require(state_.position.size() > 0, "this sampler was neither frozen nor loaded");
    const auto proposal = whitened_ ? whitened_->propose(state_.position, 1, random_)
                                    : detail::surrogate_trajectory(
                                          surrogate_, known, state_.position,
                                          detail::with_jittered_step(leapfrog_, jitter_, random_),
                                          1, random_, [] { return false; });
    if (proposal.divergent()) return detail::divergent_transition;
    ++evaluations_;
    auto estimate = detail::estimate_density<Payload>(density, proposal.position, random_);
    return detail::accept_on_true_energy(state_, proposal, std::move(estimate), known, 1, random_);
  }

  /// An iteration that proposes `x`, an independent draw from exp(−known) within the bounds. It can
  /// reach modes that no trajectory does.
  template <ExpensiveDensity<Payload> Density>
  Transition jump(Density&& density, const Eigen::VectorXd& x) {
    detail::require(x.size() == state_.position.size(), "points must have the start's dimension");
    if (whitened_ && !whitened_->reaches(x)) return {};
    ++evaluations_;
    auto estimate = detail::estimate_density<Payload>(density, x, random_);
    return detail::accept_jump(state_, x, std::move(estimate), 1, random_);
  }

  /// Gives a copy its own random stream, and so makes it another chain.
  void reseed(Random random) { random_ = random; }

  [[nodiscard]] const GPHMCState<Payload>& state() const { return state_; }
  [[nodiscard]] bool whitened() const { return whitened_.has_value(); }

  /// These two describe a sampler that is not `whitened`.
  [[nodiscard]] const Surrogate<Kernel>& surrogate() const {
    detail::require_plain_surrogate(!whitened_);
    return surrogate_;
  }
  [[nodiscard]] const LeapfrogOptions& leapfrog_options() const { return leapfrog_; }

  /// Calls of the density, those of the exploration included.
  [[nodiscard]] std::uint64_t evaluations() const { return evaluations_; }

  void serialize(auto& archive) {
    const bool present = detail::serialize_extension_mark(archive, whitened());
    archive(surrogate_, state_, leapfrog_, jitter_, random_, evaluations_);
    detail::serialize_proposer(archive, whitened_, present, surrogate_.process().kernel());
  }

 private:
  friend class GPHMC<Kernel, Payload>;

  explicit FrozenGPHMC(Surrogate<Kernel> surrogate) : surrogate_(std::move(surrogate)) {}

  Surrogate<Kernel> surrogate_;
  std::optional<detail::WhitenedProposer<Kernel>> whitened_;
  GPHMCState<Payload> state_;
  LeapfrogOptions leapfrog_;
  double jitter_ = 0;
  Random random_;
  std::uint64_t evaluations_ = 0;
};

}  // namespace sympost
