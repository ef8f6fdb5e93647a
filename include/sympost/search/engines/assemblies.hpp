#pragma once

#include <memory>
#include <string>
#include <sympost/core/compiled.hpp>
#include <sympost/search/engines/declarations.hpp>
#include <sympost/search/latent/edits.hpp>
#include <sympost/search/latent/explorer.hpp>
#include <sympost/search/latent/with_space.hpp>
#include <utility>

namespace sympost {

SYMPOST_API Mixture tree_engine(const TreeOptions& options, std::string name) {
  Mixture mixture(std::move(name));
  mixture.add(Climb(options.climb), 1 - options.chain_share);
  mixture.add(TemperedChains(options.chains), options.chain_share);
  return mixture;
}

SYMPOST_API AnyEngine auto_engine(const AutoOptions& options) {
  const auto assemble = [options](const std::shared_ptr<const LatentSpace>& space) -> AnyEngine {
    TreeOptions tree = options.tree;
    const bool by_terms = space && space->prior().has_default_skeleton();
    if (by_terms && options.edit_weight != 0) {
      for (Edit& edit : latent_edits(space)) {
        edit.weight *= options.edit_weight;
        tree.climb.edits.push_back(std::move(edit));
      }
    }
    Mixture mixture = tree_engine(tree, "auto");
    if (space && !by_terms && options.explorer_share > 0)
      mixture.add(LatentExplorer(space), options.explorer_share);
    return mixture;
  };
  return WithLatentSpace("auto", {.model = options.model, .given_only = true}, assemble);
}

}  // namespace sympost
