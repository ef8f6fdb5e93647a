#pragma once

#include <string>
#include <sympost/io/csv/options.hpp>
#include <vector>

namespace sympost {

/// Which columns play which part in a time series. Each goes by its heading, its alias, or its name
/// without the unit.
struct SeriesOptions {
  std::string along;                ///< the time, in numbers or dates
  std::vector<std::string> states;  ///< if empty, every other column of numbers
  /// What drives the system from outside. The time is passed over here, since
  /// `DynamicsOptions::uses_time` says whether it does.
  std::vector<std::string> inputs;
  std::string group;  ///< text or numbers that tell trajectories apart
  /// That will be fitted. A state that has one may lack a column, and is then unobserved.
  std::vector<std::string> equations;
  TableOptions table;
};

}  // namespace sympost
