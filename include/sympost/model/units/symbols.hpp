#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <optional>
#include <string>
#include <string_view>
#include <sympost/core/suggest.hpp>
#include <sympost/model/units/dimension.hpp>

// The symbols and names of units. Sizes are those of the SI brochure and NIST SP 811.
namespace sympost::detail {

struct KnownUnit {
  /// With spaces between them. A symbol keeps its case, and a name may have any and be plural.
  std::string_view symbols;
  std::string_view names;
  std::array<int, Dimension::bases> powers{};  ///< of kg, m, s, A, K, mol and cd
  double size = 1;
  bool prefixed = true;
};

inline constexpr auto known_units = std::to_array<KnownUnit>({
    {"g", "gram gramme", {1}, 1e-3},
    {"m", "meter metre", {0, 1}},
    {"s sec", "second sec", {0, 0, 1}},
    {"A", "ampere amp", {0, 0, 0, 1}},
    {"K", "kelvin", {0, 0, 0, 0, 1}},
    {"mol Osm Eq eq", "mole mol", {0, 0, 0, 0, 0, 1}},
    {"cd lm", "candela lumen", {0, 0, 0, 0, 0, 0, 1}},
    {"Hz Bq", "hertz becquerel", {0, 0, -1}},
    {"N", "newton", {1, 1, -2}},
    {"Pa", "pascal", {1, -1, -2}},
    {"J Nm", "joule", {1, 2, -2}},
    {"W", "watt", {1, 2, -3}},
    {"C", "coulomb", {0, 0, 1, 1}},
    {"V", "volt", {1, 2, -3, -1}},
    {"F", "farad", {-1, -2, 4, 2}},
    {"\u03A9 \u2126 ohm Ohm", "ohm", {1, 2, -3, -2}},
    {"S", "siemens", {-1, -2, 3, 2}},
    {"Wb", "weber", {1, 2, -2, -1}},
    {"T", "tesla", {1, 0, -2, -1}},
    {"G", "gauss", {1, 0, -2, -1}, 1e-4},
    {"H", "henry", {1, 2, -2, -2}},
    {"lx", "lux", {0, -2, 0, 0, 0, 0, 1}},
    {"Gy Sv", "gray sievert", {0, 2, -2}},
    {"kat", "katal", {0, 0, -1, 0, 0, 1}},
    {"rad sr", "radian steradian"},
    {"L l", "liter litre", {0, 3}, 1e-3},
    {"M", "molar", {0, -3, 0, 0, 0, 1}, 1e3},
    {"U", "", {0, 0, -1, 0, 0, 1}, 1e-6 / 60},
    {"Da", "dalton", {1}, 1.66053906660e-27},
    {"eV", "electronvolt", {1, 2, -2}, 1.602176634e-19},
    {"cal", "calorie", {1, 2, -2}, 4.184},
    {"Wh", "", {1, 2, -2}, 3600},
    {"Ah", "", {0, 0, 1, 1}, 3600},
    {"bar", "bar", {1, -1, -2}, 1e5},
    {"Torr", "torr", {1, -1, -2}, 101325.0 / 760},
    {"P", "poise", {1, -1, -1}, 0.1},
    {"St", "stokes", {0, 2, -1}, 1e-4},
    {"Ci", "curie", {0, 0, -1}, 3.7e10},
    {"pc", "parsec", {0, 1}, 3.0856775814913673e16},
    {"yr", "year yr", {0, 0, 1}, 31557600},
    {"min", "minute min", {0, 0, 1}, 60, false},
    {"h", "hour hr", {0, 0, 1}, 3600, false},
    {"d", "day", {0, 0, 1}, 86400, false},
    {"", "week wk", {0, 0, 1}, 604800, false},
    {"", "month", {0, 0, 1}, 2629800, false},
    {"", "rpm bpm cpm", {0, 0, -1}, 1.0 / 60, false},
    {"t", "tonne", {1}, 1e3, false},
    {"mcg", "", {1}, 1e-9, false},
    {"", "pound lb", {1}, 0.45359237, false},
    {"oz", "ounce", {1}, 0.028349523125, false},
    {"\u00C5 \u212B", "angstrom", {0, 1}, 1e-10, false},
    {"", "micron", {0, 1}, 1e-6, false},
    {"in", "inch inches", {0, 1}, 0.0254, false},
    {"ft", "foot feet", {0, 1}, 0.3048, false},
    {"yd", "yard", {0, 1}, 0.9144, false},
    {"mi", "mile", {0, 1}, 1609.344, false},
    {"au AU", "", {0, 1}, 149597870700, false},
    {"ly", "", {0, 1}, 9460730472580800, false},
    {"ha", "hectare", {0, 2}, 1e4, false},
    {"cc", "", {0, 3}, 1e-6, false},
    {"gal", "gallon", {0, 3}, 3.785411784e-3, false},
    {"mph", "", {0, 1, -1}, 0.44704, false},
    {"kph", "", {0, 1, -1}, 1 / 3.6, false},
    {"dyn", "dyne", {1, 1, -2}, 1e-5, false},
    {"lbf", "", {1, 1, -2}, 4.4482216152605, false},
    {"", "erg", {1, 2, -2}, 1e-7, false},
    {"hp", "", {1, 2, -3}, 745.69987158227, false},
    {"atm", "", {1, -1, -2}, 101325, false},
    {"mmHg", "", {1, -1, -2}, 133.322387415, false},
    {"psi", "", {1, -1, -2}, 6894.757293168, false},
    // These are the sizes of differences. A formula has to fit the offset.
    {"°C ºC ℃ degC", "celsius", {0, 0, 0, 0, 1}, 1, false},
    {"°F ºF ℉ degF", "fahrenheit", {0, 0, 0, 0, 1}, 5.0 / 9, false},
    {"° º", "degree deg", {}, std::numbers::pi / 180, false},
    {"%", "percent", {}, 1e-2, false},
    {"‰", "", {}, 1e-3, false},
    {"ppm", "", {}, 1e-6, false},
    {"ppb", "", {}, 1e-9, false},
    {"pH OD CFU cfu", "count cell", {}, 1, false},
});

struct UnitPrefix {
  std::string_view symbols;
  std::string_view name;
  int power;
};

inline constexpr auto unit_prefixes = std::to_array<UnitPrefix>({{"E", "exa", 18},
                                                                 {"P", "peta", 15},
                                                                 {"T", "tera", 12},
                                                                 {"G", "giga", 9},
                                                                 {"M", "mega", 6},
                                                                 {"k", "kilo", 3},
                                                                 {"h", "hecto", 2},
                                                                 {"da", "deca", 1},
                                                                 {"d", "deci", -1},
                                                                 {"c", "centi", -2},
                                                                 {"m", "milli", -3},
                                                                 {"u \u00B5 \u03BC", "micro", -6},
                                                                 {"n", "nano", -9},
                                                                 {"p", "pico", -12},
                                                                 {"f", "femto", -15},
                                                                 {"a", "atto", -18}});

template <class Test>
bool any_word(std::string_view words, const Test& test) {
  while (!words.empty()) {
    const std::size_t end = std::min(words.find(' '), words.size());
    if (test(words.substr(0, end))) return true;
    words.remove_prefix(std::min(end + 1, words.size()));
  }
  return false;
}

/// A whole symbol or name comes before a reading with a prefix: `min` is no milli-inch.
inline std::optional<Dimension> find_unit(std::string_view word) {
  const std::string lower = ascii_lower(word);
  const auto spelled = [&](const KnownUnit& unit, const UnitPrefix& prefix) {
    const auto after = [&](std::string_view start) {
      return word.starts_with(start) && any_word(unit.symbols, [&](std::string_view symbol) {
               return word.substr(start.size()) == symbol;
             });
    };
    if (prefix.symbols.empty() ? after("") : any_word(prefix.symbols, after)) return true;
    return lower.starts_with(prefix.name) && any_word(unit.names, [&](std::string_view name) {
             const std::string_view rest = std::string_view(lower).substr(prefix.name.size());
             return rest == name ||
                    (rest.ends_with('s') && rest.substr(0, rest.size() - 1) == name);
           });
  };
  const auto with = [&](const UnitPrefix& prefix) -> std::optional<Dimension> {
    for (const KnownUnit& unit : known_units) {
      if ((prefix.power != 0 && !unit.prefixed) || !spelled(unit, prefix)) continue;
      Dimension dimension;
      std::ranges::copy(unit.powers, dimension.powers.begin());
      dimension.powers.back() = std::log10(unit.size) + prefix.power;
      return dimension;
    }
    return std::nullopt;
  };
  if (const auto whole = with({"", "", 0})) return whole;
  for (const UnitPrefix& prefix : unit_prefixes) {
    if (const auto found = with(prefix)) return found;
  }
  return std::nullopt;
}

}  // namespace sympost::detail
