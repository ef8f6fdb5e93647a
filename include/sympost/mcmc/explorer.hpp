#pragma once

#include <concepts>
#include <sympost/mcmc/expensive_density.hpp>
#include <sympost/mcmc/gphmc_options.hpp>
#include <type_traits>
#include <variant>

// What `GPHMC` asks of an algorithm. The sampler evaluates the density, judges proposals and keeps
// the state; an explorer proposes while it learns, and freezes into a proposer that learns no more.
namespace sympost::detail {

/// What an explorer does unless the options say otherwise.
struct ExplorationPlan {
  double temperature = 1;
  int iterations = 0;
};

/// Where an exploration stands.
template <class Kernel, class Known>
struct ExplorerView {
  const GPHMCOptions& options;
  const Surrogate<Kernel>& surrogate;  ///< in the caller's coordinates
  const Known& known;
  const Eigen::VectorXd& position;
  double temperature;
};

template <class P, class Kernel>
concept GPHMCProposer = requires(const P& proposer, const Surrogate<Kernel>& surrogate,
                                 const Eigen::VectorXd& x, double temperature, Random& random) {
  {
    proposer.propose(surrogate, FlatPotential(), x, temperature, random)
  } -> std::same_as<SurrogateProposal>;
  { proposer.reaches(x) } -> std::same_as<bool>;  // whether the chain may stand there
  { proposer.leapfrog } -> std::convertible_to<LeapfrogOptions>;
};

template <class E, class Kernel>
concept GPHMCExplorer = requires(E& explorer, const ExplorerView<Kernel, FlatPotential>& at,
                                 const Eigen::VectorXd& x, double log_density, Random& random) {
  { explorer.plan(x.size()) } -> std::same_as<ExplorationPlan>;
  { explorer.start_near(x, Box()) } -> std::same_as<Eigen::VectorXd>;
  { explorer.reaches(x) } -> std::same_as<bool>;
  explorer.observe(x, log_density);  // each value of the density
  explorer.arrive(x);                // each move of the chain
  { explorer.propose(at, random) } -> std::same_as<SurrogateProposal>;
  { explorer.freeze(at, random) } -> GPHMCProposer<Kernel>;
};

/// A payload comes only with an estimate, whose noise hides the derivatives that a whitening needs.
template <class Payload>
inline constexpr bool can_whiten = std::same_as<Payload, NoPayload>;

template <class Payload, class Plain, class Whitened>
using PlainOrWhitened =
    std::conditional_t<can_whiten<Payload>, std::variant<Plain, Whitened>, std::variant<Plain>>;

/// Stores the algorithm in use. Loading starts from the sampler's kernel, which need not store all
/// of itself.
template <class Archive, class Variant, class Kernel>
void serialize_algorithm(Archive& archive, Variant& algorithm, [[maybe_unused]] bool whitened,
                         const Kernel& kernel) {
  if constexpr (Archive::loading) {
    algorithm.template emplace<0>();
    if constexpr (std::variant_size_v<Variant> > 1) {
      if (whitened) algorithm.template emplace<1>(kernel);
    }
    archive.check(whitened == (algorithm.index() > 0), "it is a sampler without a payload");
  }
  std::visit([&](auto& chosen) { archive(chosen); }, algorithm);
}

}  // namespace sympost::detail
