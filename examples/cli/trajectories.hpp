#pragma once

#include <sympost/posterior/system_posterior.hpp>

#include "options.hpp"

namespace cli {

/// `predict` after `dynamics`: a row for each time and state.
void print_trajectories(const Options& options, const sympost::SystemPosterior& posterior);

}  // namespace cli
