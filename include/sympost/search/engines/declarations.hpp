#pragma once

#include <string>
#include <sympost/core/compiled.hpp>
#include <sympost/search/chains.hpp>
#include <sympost/search/climb.hpp>
#include <sympost/search/latent/model.hpp>
#include <sympost/search/mixture.hpp>

namespace sympost {

struct TreeOptions {
  ClimbOptions climb;
  ChainOptions chains{.exploration = 0.8};
  double chain_share = 0.3;  ///< of the work, between 0 and 1
};

/// Climbing finds the modes, and exact tempered chains fill in the posterior around them.
SYMPOST_API Mixture tree_engine(const TreeOptions& options = {}, std::string name = "tree");

struct AutoOptions {
  LatentModel model;  ///< if none, the embedded model where it fits, and otherwise one is trained
  TreeOptions tree;
  double explorer_share = 0.05;  ///< the latent explorer's work, beside 1 for the tree engine; or 0
  double move_weight = 0.02;     ///< the exact latent move's, beside 1 for the tree moves; or 0
};

/// The tree engine, with the exact latent move in its chains and the latent explorer beside it. It
/// does without those two if it cannot learn a user's grammar in a tenth of the run.
SYMPOST_API AnyEngine auto_engine(const AutoOptions& options = {});

}  // namespace sympost
