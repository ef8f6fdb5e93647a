#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>
#include <string>
#include <sympost/formula/print.hpp>

namespace sympost {

/// A value with the digits that its standard error justifies: up to the error's second significant
/// digit, and at least two. Without an error, it has six.
inline std::string rounded_to_error(double value, double error) {
  constexpr int digits_without_error = 6;
  constexpr int lowest_plain_decade = -4;  // beyond these, a number is written with an exponent
  constexpr int highest_plain_decade = 5;
  if (!(error > 0 && std::isfinite(error) && std::isfinite(value)) || value == 0) {
    return detail::number_text(value, digits_without_error);
  }
  const auto decade = [](double x) {
    return static_cast<int>(std::floor(std::log10(std::abs(x))));
  };
  const int size = decade(value);
  const int digits = std::clamp(size - decade(error) + 2, 2, std::numeric_limits<double>::digits10);
  std::array<char, 48> buffer{};
  const auto write = [&](double x, std::chars_format format, int precision) {
    return std::string(
        buffer.data(),
        std::to_chars(buffer.data(), buffer.data() + buffer.size(), x, format, precision).ptr);
  };
  if (size < lowest_plain_decade || size > highest_plain_decade)
    return write(value, std::chars_format::scientific, digits - 1);
  const int decimals = digits - 1 - size;
  const double unit = std::pow(10.0, -decimals);
  return write(decimals < 0 ? std::round(value / unit) * unit : value, std::chars_format::fixed,
               std::max(decimals, 0));
}

}  // namespace sympost
