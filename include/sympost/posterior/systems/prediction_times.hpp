#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <string>
#include <sympost/core/number_text.hpp>
#include <sympost/core/ranking.hpp>
#include <sympost/model/rates/series.hpp>
#include <sympost/posterior/system_contents.hpp>
#include <vector>

namespace sympost::detail {

/// Whether an input changed in the data, and only by jumps.
inline bool moved_in_steps(const SystemContents& posterior, Eigen::Index input) {
  bool jumped = false;
  for (const Trajectory& run : posterior.trajectories) {
    for (Eigen::Index i = 1; i < run.time.size(); ++i) {
      if (run.u(i, input) == run.u(i - 1, input)) continue;
      if (run.time[i] > run.time[i - 1]) return false;
      jumped = true;
    }
  }
  return jumped;
}

/// What a prediction integrates through: the times that were asked for, and those of the data, at
/// which pieces begin and inputs have corners.
struct PredictionTimes {
  PredictionTimes(const SystemContents& posterior, const Eigen::VectorXd& asked,
                  const TrajectoryOptions& options)
      : rows(asked.size()) {
    const Trajectory& data = posterior.trajectories[options.trajectory];
    const double first = options.from.empty() ? data.time[0] : asked.minCoeff();
    if (asked.minCoeff() < first) {
      throw InputError("the time " + number_text(asked.minCoeff()) +
                       " is before the data's start at " + number_text(first) +
                       "; give the states at that time to begin there");
    }
    const bool new_inputs = options.inputs.size() > 0;
    struct Stop {
      double time;
      Eigen::Index data_row = -1;
      Eigen::Index asked_row = -1;
    };
    std::vector<Stop> stops;
    stops.reserve(data.time.size() + (2 * asked.size()));
    // A new input may jump at any of its rows, from the value that it has just before.
    for (Eigen::Index i = 0; i < asked.size() && new_inputs; ++i) stops.push_back({asked[i]});
    for (Eigen::Index i = 0; i < data.time.size(); ++i) stops.push_back({data.time[i], i});
    for (Eigen::Index i = 0; i < asked.size(); ++i) stops.push_back({asked[i], -1, i});
    sort_falling(stops, [](const Stop& stop) { return -stop.time; });
    Trajectory all{"", Eigen::VectorXd(stops.size()),
                   Eigen::MatrixXd::Constant(std::ssize(stops), data.u.cols(), not_a_number)};
    const Eigen::Index begin =
        std::ranges::lower_bound(stops, first, {}, &Stop::time) - stops.begin();
    for (Eigen::Index i = 0; i < all.time.size(); ++i) {
      const auto& [time, data_row, asked_row] = stops[i];
      all.time[i] = time;
      if (asked_row >= 0) rows[asked_row] = i - begin;
      if (new_inputs && asked_row >= 0) all.u.row(i) = options.inputs.row(asked_row);
      if (!new_inputs && data_row >= 0 && data.u.cols() > 0) all.u.row(i) = data.u.row(data_row);
    }
    for (Eigen::Index j = 0; j < all.u.cols(); ++j) {
      const bool held = moved_in_steps(posterior, j);
      for (Eigen::Index i = 1; i < all.u.rows() && held; ++i) {
        if (std::isnan(all.u(i, j))) all.u(i, j) = all.u(i - 1, j);
      }
      require(fill_gaps(all.time, all.u.col(j)),
              "the input " + in_quotes(posterior.inputs[j]) + " has no value");
    }
    const Eigen::Index count = std::ranges::max(rows) + 1;
    run = {"", all.time.segment(begin, count), all.u.middleRows(begin, count)};
    lacks_inputs = !new_inputs && data.u.cols() > 0 &&
                   (first < data.time[0] || asked.maxCoeff() > data.time.maxCoeff());
  }

  Trajectory run;
  std::vector<Eigen::Index> rows;  ///< of the run, for each time that was asked for
  bool lacks_inputs = false;       ///< it goes beyond those that were measured
};

}  // namespace sympost::detail
