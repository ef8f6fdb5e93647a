#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <sympost/core/error.hpp>
#include <sympost/core/read_number.hpp>
#include <sympost/model/units/symbols.hpp>
#include <sympost/model/units/unit.hpp>
#include <utility>

namespace sympost::detail {

/// Reads units as people write them: `kg*m^2/s^2`, `mol L-1`, `m·s⁻²`, `g/100 mL`, `J/(mol K)`.
/// `*` and `/` go from left to right. A space or a dot binds more tightly, so that `J/mol K` is
/// what its writer means.
class UnitReader {
 public:
  explicit UnitReader(std::string_view text) : text_(text), rest_(text) {}

  /// Throws `InputError` with what is wrong.
  Unit read() && {
    if (text_ == "-" || text_ == "–" || text_ == "dimensionless" || text_ == "unitless") return {};
    Unit unit = quotient(0);
    if (!rest_.empty()) fail("did not expect " + in_quotes(rest_));
    return unit;
  }

 private:
  static constexpr int most_depth = 8;
  static constexpr double most_exponent = 100;
  static constexpr std::array<std::string_view, 4> dots{"·", "⋅", "∙", "×"};
  static constexpr std::array<std::string_view, 10> raised_digits{"⁰", "¹", "²", "³", "⁴",
                                                                  "⁵", "⁶", "⁷", "⁸", "⁹"};

  [[noreturn]] void fail(const std::string& cause) const {
    throw InputError("cannot read the unit " + in_quotes(text_) + ": " + cause);
  }

  bool take(std::string_view mark) {
    if (!rest_.starts_with(mark)) return false;
    rest_.remove_prefix(mark.size());
    return true;
  }

  void skip_spaces() {
    while (take(" ") || take("\u00A0")) {
    }
  }

  [[nodiscard]] bool at_digit() const {
    return !rest_.empty() && rest_[0] >= '0' && rest_[0] <= '9';
  }

  [[nodiscard]] bool at_symbol() const {
    const auto here = [&](std::string_view mark) { return rest_.starts_with(mark); };
    if (rest_.empty() || here("per ") || here("⁻") || here("\u2212") || here("\u00A0"))
      return false;
    const auto c = static_cast<unsigned char>(rest_[0]);
    return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '%' ||
           (c >= 0x80 && std::ranges::none_of(dots, here) &&
            std::ranges::none_of(raised_digits, here));
  }

  Unit quotient(int depth) {
    if (depth > most_depth) fail("it has too many parentheses");
    skip_spaces();
    Unit unit = rest_.starts_with('/') || rest_.starts_with("per ") ? Unit() : product(depth);
    while (true) {
      const bool divides = take("/") || take("per ");
      if (!divides && !take("*")) return unit;
      unit.multiply(product(depth), divides ? -1 : 1);
    }
  }

  Unit product(int depth) {
    Unit unit;
    do {
      skip_spaces();
      const Unit part = base(depth);
      refuse_element(unit, part);
      unit.multiply(part, exponent());
      skip_spaces();
    } while (take(".") || std::ranges::any_of(dots, [&](auto dot) { return take(dot); }) ||
             at_symbol() || rest_.starts_with('('));
    return unit;
  }

  /// The N of `mg N/L` is no newton.
  void refuse_element(const Unit& before, const Unit& part) const {
    if (before.parts.empty() || part.parts.size() != 1) return;
    const std::string& amount = before.parts.back().symbol;
    const std::string& symbol = part.parts[0].symbol;
    if ((amount.ends_with('g') || amount.ends_with("mol")) && symbol.size() == 1 &&
        std::string_view("CFHNPS").find(symbol[0]) != std::string_view::npos) {
      fail(in_quotes(symbol) + " after " + in_quotes(amount) +
           " may be an element; leave it out, or put * before it");
    }
  }

  std::string word() {
    const std::string_view begun = rest_;
    while (at_symbol()) rest_.remove_prefix(1);
    return std::string(begun.substr(0, begun.size() - rest_.size()));
  }

  /// `deg C` and `degrees Celsius` are one symbol, and so is `fl oz`.
  std::string symbol_of_words() {
    std::string first = word();
    const std::string_view after = rest_;
    skip_spaces();
    const std::string second = ascii_lower(word());
    if (any_word("° º deg degree degrees",
                 [&](auto degree) { return ascii_lower(first) == degree; })) {
      if (second == "c" || second == "celsius") return "°C";
      if (second == "f" || second == "fahrenheit") return "°F";
      if (second == "k" || second == "kelvin") return "K";
    }
    if (first == "fl" && second == "oz") return "fl oz";
    rest_ = after;
    return first;
  }

  Unit base(int depth) {
    if (take("(")) {
      Unit inside = quotient(depth + 1);
      if (!take(")")) fail("a ')' is missing");
      return inside;
    }
    if (at_digit()) return power_of_ten();
    const std::string symbol = symbol_of_words();
    if (symbol.empty())
      fail(rest_.empty() ? "it ends too soon" : "did not expect " + in_quotes(rest_));
    const auto dimension = find_unit(symbol);
    if (!dimension) fail(in_quotes(symbol) + " is unknown");
    return {{{symbol, *dimension}}};
  }

  /// Any other number is a condition, as in `Absorbance (600 nm)`.
  Unit power_of_ten() {
    const double value = number();
    Dimension dimension;
    dimension.powers.back() = std::log10(value);
    if (!vanishes(dimension.log_size() - std::round(dimension.log_size())))
      fail("a number in it must be a power of ten");
    return dimension.one() ? Unit() : Unit{{{number_text(value), dimension}}};
  }

  double number() {
    const double sign = take("-") || take("\u2212") ? -1 : 1;
    double value = 0;
    const auto [end, error] = read_number(rest_, value);
    if (!at_digit() || error != std::errc()) fail("an exponent must be a number");
    rest_.remove_prefix(end - rest_.data());
    return sign * value;
  }

  double exponent() {
    double value = 1;
    if (take("^") || take("**")) {
      const std::string_view closing = take("(") ? ")" : take("{") ? "}" : "";
      value = number();
      if (!closing.empty() && take("/")) value /= number();
      if (!take(closing)) fail("a " + in_quotes(closing) + " is missing");
    } else if (at_digit() || rest_.starts_with('-') || rest_.starts_with("\u2212")) {
      value = whole_number();
    } else {
      value = raised_number();
    }
    if (!(std::abs(value) <= most_exponent)) fail("an exponent is too large");
    return value;
  }

  /// The dot of `m2.s-1` is a product.
  double whole_number() {
    const double sign = take("-") || take("\u2212") ? -1 : 1;
    if (!at_digit()) fail("an exponent must be a number");
    double value = 0;
    for (; at_digit(); rest_.remove_prefix(1)) value = (10 * value) + (rest_[0] - '0');
    return sign * value;
  }

  /// 1 if there is none.
  double raised_number() {
    const bool negative = take("⁻");
    std::optional<double> value;
    while (true) {
      const auto digit = std::ranges::find_if(raised_digits, [&](auto mark) { return take(mark); });
      if (digit == raised_digits.end()) break;
      value = (10 * value.value_or(0)) + static_cast<double>(digit - raised_digits.begin());
    }
    if (negative && !value) fail("an exponent must be a number");
    return value.value_or(1) * (negative ? -1 : 1);
  }

  std::string_view text_;
  std::string_view rest_;
};

inline Unit read_unit(std::string_view text) { return UnitReader(text).read(); }

}  // namespace sympost::detail
