#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "options.hpp"

// The options of the engines ge, genetic and sindy.
namespace cli {

void read_library(std::string_view text, Options& options);  ///< degree=3,sin,x*exp(-x)

/// Refuses options that the engine has no use for, and fills in from the file of `--parameters`
/// whatever the command line has not `given`.
void settle_baseline_options(Options& options,
                             const std::function<bool(const std::string&)>& given);

}  // namespace cli
