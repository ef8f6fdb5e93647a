#pragma once

// From a time series to differential equations. With the target sympost::compiled it holds only
// values and declarations.
#include <sympost/core/compiled.hpp>
#include <sympost/model/time_series.hpp>
#include <sympost/posterior/system_posterior.hpp>
#include <sympost/search/dynamics_options.hpp>

namespace sympost {

/// The systems of differential equations that could be behind the data, with their probabilities.
SYMPOST_API SystemPosterior dynamics(const TimeSeries& data, const DynamicsOptions& options = {});

}  // namespace sympost

#ifndef SYMPOST_COMPILED
#include <sympost/api/systems.hpp>
#endif
