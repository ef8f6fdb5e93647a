#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

// The way into the commands. They may lie in a shared library for another instruction set, so
// nothing of Eigen's crosses here.
namespace cli {

struct Host;

/// All that the program does. Returns its exit status.
[[gnu::visibility("default")]] int run_program(int argc, const char* const* argv);

/// The same inside another program. The arguments begin with the command.
[[gnu::visibility("default")]] int run_hosted(const std::vector<std::string>& arguments,
                                              Host& host);

/// The leading formulas of a result file as an HTML table, typeset in MathML.
[[gnu::visibility("default")]] std::string formula_table(std::string_view result, std::size_t top);

}  // namespace cli
