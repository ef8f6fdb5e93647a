#include <bit>
#include <cmath>
#include <cstddef>
#include <limits>
#include <string_view>
#include <support/catch.hpp>
#include <sympost/core/number_text.hpp>
#include <sympost/core/random.hpp>
#include <sympost/core/read_number.hpp>
#include <system_error>

TEST_CASE("read_number takes the decimal number at the start of a text, and no more") {
  struct Case {
    std::string_view text;
    double value;
    std::ptrdiff_t length;
  };
  for (const auto& [text, expected, length] :
       {Case{"-1.5e+3*x", -1500, 7}, Case{".5.5", 0.5, 2}, Case{"2e+x", 2, 1}, Case{"0x10", 0, 1},
        Case{"1,5", 1, 1}, Case{"0e999", 0, 5}, Case{std::string_view("1234", 2), 12, 2},
        Case{"5e-324", std::numeric_limits<double>::denorm_min(), 6},
        Case{"-Infinity", -std::numeric_limits<double>::infinity(), 9},
        Case{"9007199254740993.00000000000000000001", 9007199254740994.0, 37}}) {
    CAPTURE(text);
    double value = 7;
    const auto [end, error] = sympost::detail::read_number(text, value);
    CHECK(error == std::errc());
    CHECK(value == expected);
    CHECK(end - text.data() == length);
  }
  for (const std::string_view text : {"", " 1", "+1", "-", ".", "e5", "--1", "1e309", "1e-400"}) {
    CAPTURE(text);
    double value = 7;
    CHECK(sympost::detail::read_number(text, value).ec != std::errc());
    CHECK(value == 7);
  }
}

TEST_CASE("read_number returns the very number that number_text wrote") {
  sympost::Random bits(1);
  for (int i = 0; i < 2000; ++i) {
    const auto written = std::bit_cast<double>(bits());
    if (!std::isfinite(written)) continue;
    double value = 0;
    sympost::detail::read_number(sympost::detail::number_text(written), value);
    REQUIRE(value == written);
  }
}
