#pragma once

#include <sympost/core/compiled.hpp>
#include <sympost/search/latent/engine.hpp>
#include <sympost/search/latent/move.hpp>
#include <sympost/search/latent/with_space.hpp>

namespace sympost {

SYMPOST_API AnyEngine latent_engine(LatentOptions options = {});

}  // namespace sympost

#ifndef SYMPOST_COMPILED
#include <sympost/search/engines/latent.hpp>
#endif
