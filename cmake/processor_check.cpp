// Native.cmake adds this to what is compiled with -march=native. It is compiled without, and runs
// before any other code, so that another processor gets a reason and no illegal instruction.

#include <cstdio>
#include <cstdlib>
#include <stdexcept>

namespace {

[[noreturn]] void refuse(const char* cause) {
#ifdef SYMPOST_PROGRAM
  std::fprintf(stderr, "sympost: error: %s\n", cause);
  std::_Exit(1);
#else
  throw std::runtime_error(cause);
#endif
}

#define NEED(extension)                                                \
  if (!__builtin_cpu_supports(extension)) {                            \
    refuse("sympost was compiled for a processor with " extension      \
           ", which this one lacks; compile it here, or with CMake's " \
           "-DSYMPOST_NATIVE=OFF for any processor");                  \
  }

constexpr int earliest = 101;

[[gnu::constructor(earliest)]] void check_processor() {
  __builtin_cpu_init();
  SYMPOST_EXTENSIONS
}

}  // namespace
