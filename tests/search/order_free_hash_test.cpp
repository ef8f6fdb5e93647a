#include <support/catch.hpp>
#include <sympost/search/chains/order_free_hash.hpp>

namespace order_free_hash_test {
using namespace sympost;

std::uint64_t hash(const std::string& text) {
  const Vocabulary vocabulary({"a", "b", "c"});
  const auto tokens = detail::FormulaLexer(text, vocabulary, nullptr, {}).tokens();
  return detail::OrderFreeHash(tokens).read();
}

TEST_CASE("a text's hash ignores the order of terms and factors, and nothing else") {
  CHECK(hash("a*b/c + sin(a + 2*b) - 1") == hash("sin(b*2 + a) - 1 + b/c*a"));
  CHECK(hash("a + b*c") != hash("a*b + c"));
  CHECK(hash("a - b") != hash("b - a"));
  CHECK(hash("a/b") != hash("b/a"));
  CHECK(hash("a**b") != hash("b**a"));
  CHECK(hash("a**-b - c") != hash("a**-c - b"));
  CHECK(hash("sin(a) + cos(b)") != hash("sin(b) + cos(a)"));
  CHECK(hash("pdiv(a, b)") != hash("pdiv(b, a)"));
  CHECK(hash("a + 2") != hash("a + 3"));
}

}  // namespace order_free_hash_test
