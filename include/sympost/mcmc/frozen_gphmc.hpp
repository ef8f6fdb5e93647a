#pragma once

#include <cstdint>
#include <sympost/mcmc/explorer.hpp>
#include <sympost/mcmc/plain_proposer.hpp>
#include <sympost/mcmc/whitened_proposer.hpp>
#include <utility>
#include <variant>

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
    const auto proposal = std::visit(
        [&](const auto& proposer) {
          return proposer.propose(surrogate_, known, state_.position, 1, random_);
        },
        proposer_);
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
    if (!std::visit([&](const auto& proposer) { return proposer.reaches(x); }, proposer_))
      return {};
    ++evaluations_;
    auto estimate = detail::estimate_density<Payload>(density, x, random_);
    return detail::accept_jump(state_, x, std::move(estimate), 1, random_);
  }

  /// Gives a copy its own random stream, and so makes it another chain.
  void reseed(Random random) { random_ = random; }

  [[nodiscard]] const GPHMCState<Payload>& state() const { return state_; }
  [[nodiscard]] bool whitened() const { return proposer_.index() > 0; }

  /// As `GPHMC::surrogate`.
  [[nodiscard]] const Surrogate<Kernel>& surrogate() const { return surrogate_; }

  /// In the coordinates in which the trajectories run, which may be `whitened`.
  [[nodiscard]] const LeapfrogOptions& leapfrog_options() const {
    return *std::visit([](const auto& proposer) { return &proposer.leapfrog; }, proposer_);
  }

  /// Calls of the density, those of the exploration included.
  [[nodiscard]] std::uint64_t evaluations() const { return evaluations_; }

  void serialize(auto& archive) {
    const bool marked = detail::serialize_mark(archive, detail::Extension::whitened, whitened());
    archive(surrogate_, state_);
    detail::serialize_algorithm(archive, proposer_, marked, surrogate_.process().kernel());
    archive(random_, evaluations_);
  }

 private:
  friend class GPHMC<Kernel, Payload>;

  explicit FrozenGPHMC(Surrogate<Kernel> surrogate) : surrogate_(std::move(surrogate)) {}

  Surrogate<Kernel> surrogate_;
  GPHMCState<Payload> state_;
  detail::PlainOrWhitened<Payload, detail::PlainProposer, detail::WhitenedProposer<Kernel>>
      proposer_;
  Random random_;
  std::uint64_t evaluations_ = 0;
};

}  // namespace sympost
