#pragma once

#include <cerrno>
#include <charconv>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdlib>
#include <locale>  // brings `newlocale` and `strtod_l`, which systems keep in different headers
#include <string>
#include <string_view>
#include <system_error>

namespace sympost::detail {

/// No fewer characters than the decimal number at the start of `text` has, and none that would make
/// `strtod` skip blanks, take a leading plus or read hexadecimal digits.
inline std::string_view number_prefix(std::string_view text) {
  std::size_t at = text.starts_with('-') ? 1 : 0;
  const auto at_one_of = [&](std::string_view marks) {
    return at < text.size() && marks.find(text[at]) != std::string_view::npos;
  };
  const auto skip_digits = [&] {
    while (at < text.size() && text[at] >= '0' && text[at] <= '9') ++at;
  };
  if (at_one_of("iInN")) return text.substr(0, at + std::string_view("infinity").size());
  skip_digits();
  if (at_one_of(".")) ++at;
  skip_digits();
  if (at_one_of("eE")) {
    ++at;
    if (at_one_of("+-")) ++at;
    skip_digits();
  }
  return text.substr(0, at);
}

/// Reads the number at the start of `text` as `std::from_chars` does, which libc++ 19 lacks for
/// `double`: correctly rounded, in any locale, and leaving `value` alone on an error.
inline std::from_chars_result read_number(std::string_view text, double& value) {
  static const locale_t plain = newlocale(LC_ALL_MASK, "C", locale_t{});
  const std::string number(number_prefix(text));
  char* end = nullptr;
  errno = 0;
  const double read = strtod_l(number.c_str(), &end, plain);
  const char* const last = text.data() + (end - number.c_str());
  if (last == text.data()) return {last, std::errc::invalid_argument};
  // Subnormal numbers raise ERANGE too, but are in range.
  if (errno == ERANGE && (read == 0 || std::isinf(read))) {
    return {last, std::errc::result_out_of_range};
  }
  value = read;
  return {last, std::errc()};
}

template <std::integral Whole>
std::from_chars_result read_number(std::string_view text, Whole& value) {
  return std::from_chars(text.data(), text.data() + text.size(), value);
}

}  // namespace sympost::detail
