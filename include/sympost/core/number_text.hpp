#pragma once

#include <array>
#include <charconv>
#include <string>

namespace sympost::detail {

/// Without `digits`, as many as read back to the same value.
inline std::string number_text(double value, int digits = 0) {
  std::array<char, 40> buffer{};
  char* const last = buffer.data() + buffer.size();
  const auto result =
      digits == 0 ? std::to_chars(buffer.data(), last, value)
                  : std::to_chars(buffer.data(), last, value, std::chars_format::general, digits);
  return {buffer.data(), result.ptr};
}

}  // namespace sympost::detail
