#pragma once

// The way into the commands. They may lie in a shared library for another instruction set, so
// nothing of Eigen's crosses here.
namespace cli {

/// All that the program does. Returns its exit status.
[[gnu::visibility("default")]] int run_program(int argc, const char* const* argv);

}  // namespace cli
