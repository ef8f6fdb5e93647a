#pragma once

#include <cstddef>
#include <string>
#include <sympost/posterior/system_posterior.hpp>

namespace cli {

/// What `dynamics` prints: the `top` systems, the first in detail, and the command that repeats it.
std::string system_summary(const sympost::SystemPosterior& posterior,
                           const sympost::TimeSeries& data, std::size_t top,
                           const std::string& command);

}  // namespace cli
