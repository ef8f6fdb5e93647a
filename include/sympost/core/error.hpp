#pragma once

#include <cstddef>
#include <stdexcept>
#include <string>
#include <string_view>

// Evidences are told by their infinities, and exp and sin rest on the order of their roundings.
#if defined(__FAST_MATH__) || (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__)
#error \
    "sympost gives wrong numbers under -ffast-math, -Ofast or -ffinite-math-only; add -fno-fast-math"
#endif

namespace sympost {

/// Base of everything that the library throws.
class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Where in a text something went wrong. Lines and columns count from 1; 0 means unknown.
struct Place {
  std::string source;
  std::size_t line = 0;
  std::size_t column = 0;

  [[nodiscard]] std::string text() const {
    std::string result = source;
    const auto append = [&](const char* unit, std::size_t number) {
      if (number != 0) result += (result.empty() ? "" : ", ") + (unit + std::to_string(number));
    };
    append("line ", line);
    append("column ", column);
    return result;
  }
};

/// A file, a text or an argument that the caller can correct.
class InputError : public Error {
 public:
  using Error::Error;
  InputError(const Place& place, const std::string& cause)
      : Error(place.text().empty() ? cause : place.text() + ": " + cause) {}
};

namespace detail {

/// Checks an argument; the message names it.
inline void require(bool condition, std::string_view message) {
  if (!condition) throw InputError(std::string(message));
}

inline std::string in_quotes(std::string_view text) {
  return std::string("'").append(text) += '\'';
}

}  // namespace detail
}  // namespace sympost
