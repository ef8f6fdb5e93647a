#pragma once

#include <memory>
#include <sympost/search/chains.hpp>
#include <sympost/search/climb.hpp>
#include <sympost/search/latent.hpp>
#include <sympost/search/mixture.hpp>
#include <utility>

// The standard assemblies of engines.
namespace sympost {

struct TreeOptions {
  ClimbOptions climb;
  ChainOptions chains{.exploration = 0.8};
  double chain_share = 0.3;  ///< of the work, between 0 and 1
};

/// Climbing finds the modes, and exact tempered chains fill in the posterior around them.
inline Mixture tree_engine(const TreeOptions& options = {}, std::string name = "tree") {
  Mixture mixture(std::move(name));
  mixture.add(Climb(options.climb), 1 - options.chain_share);
  mixture.add(TemperedChains(options.chains), options.chain_share);
  return mixture;
}

struct AutoOptions {
  LatentModel model;  ///< if none, the embedded model where it fits, and otherwise one is trained
  TreeOptions tree;
  double explorer_share = 0.05;  ///< the latent explorer's work, beside 1 for the tree engine; or 0
  double move_weight = 0.02;     ///< the exact latent move's, beside 1 for the tree moves; or 0
};

/// The tree engine, with the exact latent move in its chains and the latent explorer beside it. It
/// does without those two if it cannot learn a user's grammar in a tenth of the run.
inline AnyEngine auto_engine(const AutoOptions& options = {}) {
  const auto assemble = [options](const std::shared_ptr<const LatentSpace>& space) -> AnyEngine {
    TreeOptions tree = options.tree;
    if (space && options.move_weight > 0) {
      tree.chains.moves.push_back({LatentMove(space), options.move_weight, "latent"});
    }
    Mixture mixture = tree_engine(tree, "auto");
    if (space && options.explorer_share > 0)
      mixture.add(LatentExplorer(space), options.explorer_share);
    return mixture;
  };
  return WithLatentSpace("auto", {.model = options.model, .training_share = 0.1}, assemble);
}

}  // namespace sympost
