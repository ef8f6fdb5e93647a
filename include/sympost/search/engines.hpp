#pragma once

#include <sympost/search/mixture.hpp>
#include <sympost/search/prior_sampling.hpp>

// The standard assemblies of engines.
namespace sympost {

inline AnyEngine tree_engine() { return Mixture("tree").add(PriorSampling()); }

inline AnyEngine auto_engine() { return Mixture("auto").add(PriorSampling()); }

}  // namespace sympost
