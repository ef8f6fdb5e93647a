#pragma once

#include <CLI/CLI.hpp>

#include "options.hpp"

namespace cli {

/// Every command with its flags, which write into `o` as `app` parses them.
void declare_commands(CLI::App& app, Options& o);

}  // namespace cli
