#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>

// Bytes as text that a header can hold (RFC 4648, without padding).
namespace sympost::detail {

inline constexpr std::string_view base64_digits =
    "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

inline std::string to_base64(std::string_view bytes) {
  std::string text;
  std::uint32_t pending = 0;
  unsigned bits = 0;
  for (const char byte : bytes) {
    pending = (pending << 8U) | static_cast<unsigned char>(byte);
    for (bits += 8; bits >= 6; bits -= 6) text += base64_digits[(pending >> (bits - 6)) & 63U];
  }
  if (bits > 0) text += base64_digits[(pending << (6 - bits)) & 63U];
  return text;
}

/// Skips line breaks.
inline std::string from_base64(std::string_view text) {
  std::array<std::uint32_t, 256> values{};
  for (std::uint32_t i = 0; i < 64; ++i) values[static_cast<unsigned char>(base64_digits[i])] = i;
  std::string bytes;
  std::uint32_t pending = 0;
  unsigned bits = 0;
  for (const char digit : text) {
    if (digit == '\n') continue;
    pending = (pending << 6U) | values[static_cast<unsigned char>(digit)];
    for (bits += 6; bits >= 8; bits -= 8) bytes += static_cast<char>(pending >> (bits - 8));
  }
  return bytes;
}

}  // namespace sympost::detail
