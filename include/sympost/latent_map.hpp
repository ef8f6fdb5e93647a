#pragma once

#include <cstddef>
#include <sympost/core/compiled.hpp>
#include <sympost/io/report/options.hpp>
#include <sympost/posterior/posterior.hpp>
#include <sympost/search/latent/model.hpp>

namespace sympost {

/// For a report: draws from the prior and the leading formulas, on the first two principal
/// components of a latent space. Without a model it takes the embedded one, and is empty if that
/// does not fit.
SYMPOST_API LatentMap make_latent_map(const Prior& prior, const Posterior& posterior,
                                      const LatentModel& model = {}, std::size_t top = 10);

}  // namespace sympost

#ifndef SYMPOST_COMPILED
#include <sympost/api/latent_map.hpp>
#endif
