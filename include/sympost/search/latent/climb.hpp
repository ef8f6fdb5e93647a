#pragma once

#include <algorithm>
#include <array>
#include <memory>
#include <string_view>
#include <sympost/search/climb.hpp>
#include <sympost/search/latent/edits.hpp>
#include <utility>

namespace sympost {

/// Climbing in which every edit that brings in anything new is a decode, and the residuals choose
/// only among products of decoded factors. Of the algebraic edits it keeps those that remove a part
/// or rewrite the same curve, and it relaxes no exponents. The weights were set with the benchmark
/// laws in view.
inline Climb latent_climb(std::shared_ptr<const LatentSpace> space) {
  ClimbOptions options{.name = "latent",
                       .relaxation = false,
                       .edits = latent_edits(space),
                       .tournament = 5,
                       .followed = 10,
                       .unit_edits = {}};
  detail::require(!options.edits.empty(),
                  "latent_climb needs the default grammar or an edited copy of it");
  options.pursued = latent_source(std::move(space));
  for (WeightedMove& move : options.moves) move.weight = 0;
  using Kept = std::pair<std::string_view, double>;
  constexpr std::array kept{Kept{"remove factor", 2}, Kept{"remove term", 3}, Kept{"snap", 4},
                            Kept{"gather", 1},        Kept{"distribute", 1},  Kept{"rescale", 1.5}};
  for (Edit& edit : algebraic_edits()) {
    const auto found = std::ranges::find(kept, edit.name, &Kept::first);
    if (found == kept.end()) continue;
    edit.weight = found->second;
    options.edits.push_back(std::move(edit));
  }
  return Climb(std::move(options));
}

}  // namespace sympost
