#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <sympost/core/compiled.hpp>
#include <sympost/model/time_series.hpp>
#include <sympost/posterior/contents.hpp>
#include <sympost/posterior/fitted_system.hpp>
#include <vector>

namespace sympost {

struct TrajectoryOptions {
  double level = 0.9;          ///< the probability inside each interval
  std::size_t trajectory = 0;  ///< of the data, whose start and inputs are used
  /// Exact values of states at the earliest of the times, in place of the data's start. Any other
  /// state begins as it did in the data.
  std::map<std::string, double> from;
  /// Times by inputs, in place of those that were measured. NaN is a gap.
  Eigen::MatrixXd inputs;
  int threads = 0;
};

/// Times by states; NaN where no system could be integrated.
struct TrajectoryPrediction {
  Eigen::MatrixXd mean;
  Eigen::MatrixXd median;
  Eigen::MatrixXd lower;  ///< of a new measurement, or of the curve if the state has none
  Eigen::MatrixXd upper;
  Eigen::MatrixXd curve_lower;  ///< of the trajectory alone
  Eigen::MatrixXd curve_upper;
  Eigen::VectorXd undefined;  ///< by time: the probability of the systems that did not get so far
  std::vector<std::string> warnings;
  std::vector<std::string> notes;
};

/// All that a `SystemPosterior` holds.
struct SystemContents {
  std::string along;
  std::vector<std::string> states;  ///< the measured ones first
  std::vector<std::string> inputs;
  std::string group_name;
  std::vector<Trajectory> trajectories;
  /// The least and the greatest value of each state in the data, or else on the first system's
  /// path.
  std::vector<std::pair<double, double>> state_ranges;
  std::vector<FittedSystem> systems;
  Diagnostics diagnostics;
};

namespace detail {

SYMPOST_API TrajectoryPrediction predict_trajectories(const SystemContents& posterior,
                                                      const Eigen::VectorXd& times,
                                                      const TrajectoryOptions& options);

}  // namespace detail

}  // namespace sympost
