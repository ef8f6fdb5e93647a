#pragma once

#include <sympost/core/compiled.hpp>
#include <sympost/posterior/derived/quantity.hpp>
#include <sympost/posterior/posterior.hpp>
#include <vector>

namespace sympost {

/// Each quantity for each combination of the levels that matter, averaged over formulas and their
/// constants.
SYMPOST_API std::vector<Estimate> estimate(const Posterior& posterior,
                                           const std::vector<AnyQuantity>& quantities,
                                           const EstimateOptions& options = {});

}  // namespace sympost

#ifndef SYMPOST_COMPILED
#include <sympost/posterior/derived/estimator.hpp>
#endif
