#include <cstdint>
#include <support/catch.hpp>
#include <sympost/core/random.hpp>
#include <sympost/search/rounds/memo.hpp>
#include <vector>

namespace memo_test {
using namespace sympost;

TEST_CASE("a growing memo remembers just what a table of its full size would") {
  using Memo = detail::Memo<std::uint64_t>;
  Memo memo;
  std::vector<std::uint64_t> full(Memo::capacity);
  Random random(1);
  int wrong = 0;
  for (int i = 0; i < 200'000; ++i) {
    const std::uint64_t key = 1 + (random() % (3 * Memo::capacity));
    const std::uint64_t* found = memo.find(key);
    const bool held = full[key % Memo::capacity] == key;
    if (held ? found == nullptr || *found != ~key : found != nullptr) ++wrong;
    memo.store(key, ~key);
    full[key % Memo::capacity] = key;
  }
  CHECK(wrong == 0);
}

}  // namespace memo_test
