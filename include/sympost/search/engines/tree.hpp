#pragma once

#include <string>
#include <sympost/core/compiled.hpp>
#include <sympost/search/engines/declarations.hpp>
#include <utility>

namespace sympost {

SYMPOST_API Mixture tree_engine(const TreeOptions& options, std::string name) {
  Mixture mixture(std::move(name));
  mixture.add(Climb(options.climb), 1 - options.chain_share);
  mixture.add(TemperedChains(options.chains), options.chain_share);
  return mixture;
}

}  // namespace sympost
