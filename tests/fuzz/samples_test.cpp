#include <support/catch.hpp>

#include "readers.hpp"

namespace samples_test {

// A sample is READER/accepted-NAME or READER/refused-NAME. Each of the fuzzer's findings is one.
TEST_CASE("the readers accept or refuse the fuzzer's samples") {
  int count = 0;
  for (const auto& entry :
       std::filesystem::recursive_directory_iterator(SYMPOST_SOURCE_DIR "/tests/fuzz/samples")) {
    if (entry.is_directory()) continue;
    const std::filesystem::path& path = entry.path();
    CAPTURE(path);
    CHECK(fuzz::accepts(path.parent_path().filename(), sympost::read_file(path)) ==
          path.filename().string().starts_with("accepted"));
    ++count;
  }
  CHECK(count >= 8);
}

}  // namespace samples_test
