#pragma once

#include <concepts>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <sympost/posterior/quantities.hpp>
#include <utility>
#include <vector>

// What `estimate` takes and gives.
namespace sympost {

/// A number that a curve gives, or NaN if it has none.
///
/// Optional members:
/// - `std::vector<double> points()`, at which the curve must be known too;
/// - `static constexpr bool is_place = true`, if it is a value of the input. The curve is then
///   known more finely around it;
/// - `double divisor(curve)`, a number that it is relative to. Unless the data settle the sign of
///   that, the quantity has no bounds (Fieller, 1954), and is not given.
template <class Q>
concept Quantity = requires(const Q& quantity, const TracedCurve& curve) {
  { quantity.name() } -> std::convertible_to<std::string>;
  { quantity(curve) } -> std::convertible_to<double>;
};

/// Holds any quantity.
struct AnyQuantity {
  template <Quantity Q>
  AnyQuantity(const Q& quantity) : name(quantity.name()), of(quantity) {
    if constexpr (requires { quantity.points(); }) points = quantity.points();
    if constexpr (requires { Q::is_place; }) is_place = Q::is_place;
    if constexpr (requires(const TracedCurve& curve) { quantity.divisor(curve); })
      divisor = [quantity](const TracedCurve& curve) -> double { return quantity.divisor(curve); };
  }

  std::string name;
  std::function<double(const TracedCurve&)> of;
  std::vector<double> points;
  bool is_place = false;
  std::function<double(const TracedCurve&)> divisor = [](const TracedCurve&) { return 1.0; };
};

struct EstimateOptions {
  double level = 0.9;
  std::string along;  ///< an input; needed only if several matter
  /// Of that input, in place of the data's range.
  std::optional<std::pair<double, double>> within;
  std::map<std::string, double> at;           ///< the other inputs that matter
  std::map<std::string, std::string> levels;  ///< of the categories that are not to be listed
};

struct Estimate {
  std::string quantity;
  std::string group;  ///< a level, or empty for the typical curve
  /// Among the curves that have the quantity.
  double median = not_a_number;
  double lower = not_a_number;
  double upper = not_a_number;
  double defined = 0;      ///< the probability of those
  bool unbounded = false;  ///< its divisor may be zero, so it counts as undefined
};

}  // namespace sympost
