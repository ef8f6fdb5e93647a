#pragma once

#include <functional>
#include <string>

#include "options.hpp"

namespace cli {

/// Throws unless every output can be written without replacing an input, another output or the
/// checkpoint of an earlier run. It leaves all files as they were.
void check_outputs(const Options& options);

/// Writes the text, unless the path is empty or "-". If that fails, it says why and returns false.
bool try_to_write(const std::string& path, const std::function<std::string()>& text);

}  // namespace cli
