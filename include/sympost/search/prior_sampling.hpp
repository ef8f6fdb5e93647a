#pragma once

#include <string>
#include <sympost/search/island.hpp>

namespace sympost {

/// Independent draws from the prior: the simplest engine, and the baseline for the others.
struct PriorSampling {
  static std::string name() { return "prior"; }

  static void run(Island& island) {
    while (!island.done()) island.log_evidence(island.prior().sample(island.random()));
  }
};

}  // namespace sympost
