#pragma once

#include <sympost/core/compiled.hpp>
#include <sympost/search/latent/engine.hpp>
#include <utility>

namespace sympost {

SYMPOST_API AnyEngine latent_engine(LatentOptions options) {
  return LatentEngine<>(std::move(options));
}

}  // namespace sympost
