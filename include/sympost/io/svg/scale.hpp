#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <string>
#include <string_view>
#include <sympost/core/math.hpp>
#include <vector>

namespace sympost::detail {

inline std::string svg_decimals(double value, int decimals) {
  std::array<char, 64> buffer{};
  return {buffer.data(), std::to_chars(buffer.data(), buffer.data() + buffer.size(), value,
                                       std::chars_format::fixed, decimals)
                             .ptr};
}

/// "10⁻³".
inline std::string power_of_ten_text(int exponent) {
  constexpr auto digits =
      std::to_array<std::string_view>({"⁰", "¹", "²", "³", "⁴", "⁵", "⁶", "⁷", "⁸", "⁹"});
  std::string text = "10";
  for (const char c : std::to_string(exponent)) text += c == '-' ? "⁻" : digits[c - '0'];
  return text;
}

struct PlotTick {
  double value;
  std::string text;  ///< empty for a minor tick
};

/// Maps the values along one axis to shares of its length.
class PlotScale {
 public:
  explicit PlotScale(bool logarithmic) : logarithmic_(logarithmic) {}

  void include(double value) {
    const double at = transformed(value);
    if (!(std::abs(at) < largest)) return;
    low_ = std::min(low_, at);
    high_ = std::max(high_, at);
  }

  /// Adds a margin, and gives a single value some room.
  void finish() {
    if (low_ > high_) low_ = high_ = 0;
    const double size = std::max(std::abs(low_), std::abs(high_));
    const bool single = high_ - low_ <= (least_relative_span * size) + least_span;
    const double room = logarithmic_ || size < smallest ? 1 : size / 10;
    const double margin = single ? room : (high_ - low_) / margins_in_span;
    low_ -= margin;
    high_ += margin;
  }

  /// From 0 to 1 within the axis. Renderers lose far points, so it is bounded. NaN stays NaN.
  [[nodiscard]] double share(double value) const {
    return std::clamp((transformed(value) - low_) / (high_ - low_), -farthest_share,
                      farthest_share);
  }

  /// At most `most` of them have a text.
  [[nodiscard]] std::vector<PlotTick> ticks(int most) const {
    if (!logarithmic_) return even_ticks(low_, high_, most);
    if (high_ - low_ < 1) return even_ticks(std::pow(10, low_), std::pow(10, high_), most);
    std::vector<PlotTick> result;
    const int stride = static_cast<int>(std::ceil((high_ - low_) / most));
    const bool few = high_ - low_ < few_decades;
    for (int decade = static_cast<int>(std::floor(low_)); decade <= high_; ++decade) {
      for (int digit = 1; digit <= (stride == 1 ? 9 : 1); ++digit) {
        const double value = digit * std::pow(10.0, decade);
        if (share(value) < 0 || share(value) > 1 || decade % stride != 0) continue;
        const bool named = digit == 1 || (few && digit == 3);
        result.push_back({value, named ? decade_text(digit, decade) : ""});
      }
    }
    return result;
  }

 private:
  // Beyond these sizes, differences and quotients would overflow or vanish.
  static constexpr double largest = 1e300;
  static constexpr double smallest = 1e-280;
  static constexpr double least_span = 1e-290;
  static constexpr double least_relative_span = 1e-12;

  static constexpr double margins_in_span = 25;
  static constexpr double farthest_share = 20;
  static constexpr double few_decades = 2.5;  ///< below which a decade gets a second label

  [[nodiscard]] double transformed(double value) const {
    return logarithmic_ ? std::log10(value < 0 ? 0 : value) : value;
  }

  [[nodiscard]] std::string decade_text(int digit, int decade) const {
    if (low_ > -4 && high_ < 5) {
      return svg_decimals(digit * std::pow(10.0, decade), std::max(-decade, 0));
    }
    return (digit == 1 ? "" : std::to_string(digit) + "×") + power_of_ten_text(decade);
  }

  /// Steps of 1, 2 or 5 times a power of ten.
  static std::vector<PlotTick> even_ticks(double low, double high, int most) {
    const auto decade = [](double x) { return static_cast<int>(std::floor(std::log10(x) + 1e-9)); };
    const double least = (high - low) / most;
    const double unit = std::pow(10.0, decade(least));
    double step = 10 * unit;
    for (const double multiple : {5, 2, 1})
      step = multiple * unit >= least ? multiple * unit : step;
    const int size = decade(std::max(std::abs(low), std::abs(high)));
    const int exponent = size >= -3 && size <= 5 ? 0 : size;

    std::vector<PlotTick> result;
    for (auto i = static_cast<long long>(std::ceil(low / step));; ++i) {
      const double value = static_cast<double>(i) * step;
      if (value > high) return result;
      std::string text = value < 0 ? "−" : "";
      text += svg_decimals(std::abs(value) / std::pow(10.0, exponent),
                           std::max(exponent - decade(step), 0));
      if (exponent != 0) text = i == 0 ? "0" : text.append("×").append(power_of_ten_text(exponent));
      result.push_back({value, text});
    }
  }

  bool logarithmic_;
  double low_ = infinity;
  double high_ = -infinity;
};

}  // namespace sympost::detail
