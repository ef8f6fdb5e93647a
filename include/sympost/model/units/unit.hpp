#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <string>
#include <sympost/core/number_text.hpp>
#include <sympost/model/units/dimension.hpp>
#include <vector>

namespace sympost::detail {

/// A product of powers of symbols, as the user wrote them. Nothing is ever converted.
struct Unit {
  struct Part {
    std::string symbol;
    Dimension dimension;  ///< of the symbol alone
    double exponent = 1;
  };

  std::vector<Part> parts;

  void multiply(const Unit& other, double times = 1) {
    for (const Part& part : other.parts) {
      auto same = std::ranges::find(parts, part.symbol, &Part::symbol);
      if (same == parts.end()) same = parts.insert(same, {part.symbol, part.dimension, 0});
      same->exponent += times * part.exponent;
    }
    std::erase_if(parts, [](const Part& part) { return vanishes(part.exponent); });
  }

  [[nodiscard]] Dimension dimension() const {
    Dimension sum;
    for (const Part& part : parts) sum.add(part.dimension, part.exponent);
    return sum;
  }

  /// Without the most symbols whose product is exactly 1, as that of J*s^2/(kg*m^2) is. A lone
  /// symbol such as rad stays.
  [[nodiscard]] Unit cancelled() const {
    constexpr std::size_t most_parts = 10;
    if (parts.size() > most_parts) return *this;
    const auto select = [&](unsigned chosen, auto&& use) {
      for (std::size_t i = 0; i < parts.size(); ++i) {
        if ((chosen >> i) % 2 == 1) use(parts[i]);
      }
    };
    unsigned best = 0;
    for (unsigned chosen = 1; chosen < (1U << parts.size()); ++chosen) {
      Dimension sum;
      bool idle = false;
      select(chosen, [&](const Part& part) {
        sum.add(part.dimension, part.exponent);
        idle = idle || part.dimension.one();
      });
      if (!idle && sum.one() && std::popcount(chosen) > std::popcount(best)) best = chosen;
    }
    Unit rest;
    select(~best, [&](const Part& part) { rest.parts.push_back(part); });
    return rest;
  }

  /// Such as `mg/(L*min)`, `1/s` or `1`, which `read_unit` reads.
  [[nodiscard]] std::string text() const {
    constexpr int digits = 4;
    std::string above;
    std::string below;
    for (const Part& part : parts) {
      std::string& side = part.exponent > 0 ? above : below;
      side += (side.empty() ? "" : "*") + part.symbol;
      const double size = std::abs(part.exponent);
      if (!vanishes(size - 1)) side += '^' + number_text(size, digits);
    }
    if (above.empty()) above.push_back('1');
    if (below.empty()) return above;
    return above + (below.find('*') == std::string::npos ? '/' + below : "/(" + below + ')');
  }
};

}  // namespace sympost::detail
