#pragma once

#include <sympost/core/math.hpp>
#include <sympost/model/link.hpp>

namespace sympost {

/// How one state's measurements scatter around its trajectory.
struct StateNoise {
  /// The standard deviation on the link's scale: in the state's units under the identity, and else
  /// as a share of a value that is well above the knee. NaN for a state that was never measured.
  double level = not_a_number;
  Link link;
  double correlation = 0;     ///< of one measurement's error with the next one's
  double degrees = infinity;  ///< of freedom of the level's estimate
  double rmse = not_a_number;

  void serialize(auto& archive) { archive(level, link.knee, correlation, degrees, rmse); }
};

}  // namespace sympost
