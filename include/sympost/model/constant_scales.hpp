#pragma once

#include <numbers>
#include <sympost/core/error.hpp>

namespace sympost {

/// The prior on what a formula's constants do over the rows. The evidence charges every constant as
/// if it were a slope; these factors add what a constant costs beyond that once it is tuned more
/// finely than its natural scale. A constant with a prior of its own is exempt from the first
/// three.
struct ConstantScales {
  /// Beyond these ranges of an argument, the prior is uniform in the range's logarithm.
  double angle = 2 * std::numbers::pi;  ///< of a sine or a cosine
  double growth = 10;                   ///< of an exponential or a hyperbolic tangent
  double exponent = 3;                  ///< the scale of a fitted exponent's Cauchy prior
  /// The factor on a wave that turns by over half a cycle from row to row.
  double alias = 1e-12;
  /// The factor on a pole among the rows. A fitted one also pays for how near to a row it was put.
  double pole = 1e-3;
  /// Where the other rows decide less than this share of one row's fitted value, the factor falls
  /// in proportion, down to this share again.
  double lone_row = 1e-3;

  bool operator==(const ConstantScales&) const = default;

  void validate() const {
    detail::require(angle > 0 && growth > 0 && exponent > 0,
                    "the scales of constants must be positive");
    for (const double factor : {alias, pole, lone_row}) {
      detail::require(factor > 0 && factor <= 1,
                      "alias, pole and lone_row must be above 0 and at most 1");
    }
  }
};

}  // namespace sympost
