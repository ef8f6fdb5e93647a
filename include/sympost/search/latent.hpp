#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <sympost/search/latent/chain.hpp>
#include <sympost/search/latent/climb.hpp>
#include <sympost/search/latent/explorer.hpp>
#include <sympost/search/latent/move.hpp>
#include <sympost/search/latent/source.hpp>
#include <sympost/search/latent/with_space.hpp>
#include <utility>

namespace sympost {

struct LatentOptions {
  LatentModel model;  ///< if none, the embedded model where it fits, and otherwise one is trained
  double training_share = 1.0 / 3;  ///< of the run's budget, at most
  /// Of the work, for Pei's chain; the search has the rest. 1 is the thesis's method alone.
  double chain_share = 0.1;
  LatentChainOptions chain;
  LatentExplorerOptions explorer;
  /// Whether to climb by `latent_edits`, where the grammar has any, in place of the explorer.
  bool by_terms = true;
};

/// Searches the latent space of a VAE by Hamiltonian dynamics on a Gaussian process, after Pei's
/// thesis on Bayesian symbolic regression in a latent space. A `LatentChain` samples it, and
/// `latent_climb` or a `LatentExplorer` looks near the best formulas; both feed the ledger.
template <CovarianceKernel Kernel = RBF>
class LatentEngine {
 public:
  explicit LatentEngine(LatentOptions options = {}, Kernel kernel = Kernel(latent_length_scale))
      : options_(std::move(options)),
        kernel_(std::move(kernel)),
        source_({options_.model, options_.training_share, true}) {
    detail::require(options_.chain_share >= 0 && options_.chain_share <= 1,
                    "chain_share must be from 0 to 1");
  }

  static std::string name() { return "latent"; }

  /// These two exist once a search has been made with the engine.
  [[nodiscard]] const std::shared_ptr<const LatentSpace>& space() const { return source_.space(); }
  [[nodiscard]] const LatentChain<Kernel>& chain() const { return parts_.value().chain; }

  void prepare(const Problem& problem, const Preparation& run) {
    problem_ = &problem;
    seed_ = run.seed;
    lead_ = 0;
    source_.prepare(problem.prior(), run);
    if (!run.resuming) assemble();
  }

  void run(Island& island) {
    LatentChain<Kernel>& chain = parts_.value().chain;
    const double share = options_.chain_share;
    while (!island.done()) {
      const bool chains_turn = share == 1 || (share > 0 && lead_ < 0 &&
                                              chain.evaluations_per_step() <= island.remaining());
      const std::uint64_t before = island.work();
      if (chains_turn) {
        chain.step(island);
      } else {
        island.limit_work(1, [&] { parts_->search.run(island); });
      }
      lead_ += static_cast<double>(island.work() - before) * (chains_turn ? 1 - share : -share);
    }
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(source_, lead_);
    if constexpr (Archive::loading) assemble();
    auto& [chain, search] = parts_.value();
    archive(chain, search);
  }

 private:
  struct Parts {
    LatentChain<Kernel> chain;
    AnyEngine search;
  };

  void assemble() {
    AnyEngine search = LatentExplorer<Kernel>(space(), options_.explorer, kernel_);
    if (options_.by_terms && problem_->prior().has_default_skeleton())
      search = latent_climb(space());
    parts_ = Parts{LatentChain<Kernel>(space(), options_.chain, kernel_), std::move(search)};
    parts_->chain.prepare(*problem_, {.seed = seed_});
    parts_->search.prepare(*problem_, {.seed = seed_});
  }

  LatentOptions options_;
  Kernel kernel_;
  detail::LatentSpaceSource source_;
  const Problem* problem_ = nullptr;
  std::uint64_t seed_ = 1;
  std::optional<Parts> parts_;
  double lead_ = 0;  ///< the chain's work beyond its share
};

inline AnyEngine latent_engine(LatentOptions options = {}) {
  return LatentEngine<>(std::move(options));
}

}  // namespace sympost
