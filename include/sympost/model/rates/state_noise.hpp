#pragma once

#include <cstdint>
#include <sympost/core/math.hpp>
#include <sympost/model/link.hpp>
#include <vector>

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
  /// Which of its measurements had no say, in the order of trajectories and times. A result file
  /// does not hold them.
  std::vector<std::uint32_t> strays;

  void serialize(auto& archive) { archive(level, link.knee, correlation, degrees, rmse, strays); }
};

}  // namespace sympost
