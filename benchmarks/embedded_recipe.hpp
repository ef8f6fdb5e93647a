#pragma once

#include <sympost/search/latent/training.hpp>

#include "registry.hpp"

namespace bench {

/// How the embedded model is trained.
inline sympost::LatentModelOptions<> embedded_recipe(const Settings& settings) {
  return {.network = {.latent_size = 20,
                      .max_length = 40,
                      .channels = 24,
                      .encoder_width = 128,
                      .decoder_width = 80},
          .corpus = {.size = settings.quick ? 2000U : 1'000'000U, .distinct = false},
          .training = {.steps = settings.quick ? 20U : 20'000U,
                       .batch_size = 192,
                       .shards = 2,
                       .learning_rate = 6e-3,
                       .validation_share = 0,
                       .threads = settings.threads}};
}

}  // namespace bench
