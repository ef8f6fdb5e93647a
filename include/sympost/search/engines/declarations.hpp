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
  LatentModel model;  ///< if none, no latent space is used; it may be `embedded_model()`
  TreeOptions tree;
  double edit_weight = 0.1;  ///< a factor on the weights of `latent_edits` in climbing; or 0
  /// Under a grammar that has no such edits, the latent explorer's work, beside 1 for the tree
  /// engine; or 0.
  double explorer_share = 0.05;
};

/// The tree engine, and proposals from a latent space if it is given a model. At equal time the
/// embedded model's edits find no more laws, so they are not the default.
SYMPOST_API AnyEngine auto_engine(const AutoOptions& options = {});

}  // namespace sympost
