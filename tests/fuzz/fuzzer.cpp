// The entry point for libFuzzer. `.ci/run fuzz` builds it, and names a reader in SYMPOST_READER.
#include <cstdlib>

#include "readers.hpp"

// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" int LLVMFuzzerTestOneInput(const char* bytes, std::size_t size) {
  static const std::string reader = std::getenv("SYMPOST_READER");
  fuzz::accepts(reader, std::string(bytes, size));
  return 0;
}
