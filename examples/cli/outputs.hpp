#pragma once

#include "options.hpp"

namespace cli {

/// Throws unless every output can be written without replacing an input, another output or the
/// checkpoint of an earlier run. It leaves all files as they were.
void check_outputs(const Options& options);

}  // namespace cli
