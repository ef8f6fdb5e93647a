#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <string>
#include <sympost/model/time_series.hpp>
#include <utility>
#include <vector>

namespace sympost::detail {

/// Draws straight lines across the NaNs, and holds the first and the last value. Returns false if
/// there is no value. The times rise.
inline bool fill_gaps(const Eigen::VectorXd& time, Eigen::Ref<Eigen::VectorXd> values) {
  Eigen::Index last = -1;
  for (Eigen::Index i = 0; i < values.size(); ++i) {
    if (std::isnan(values[i])) continue;
    for (Eigen::Index gap = last + 1; gap < i; ++gap) {
      const bool between = last >= 0 && time[i] > time[last];
      const double back = between ? (time[i] - time[gap]) / (time[i] - time[last]) : 0;
      values[gap] = between ? values[i] + (back * (values[last] - values[i])) : values[i];
    }
    last = i;
  }
  if (last >= 0) values.tail(values.size() - last).setConstant(values[last]);
  return last >= 0;
}

/// Consecutive rows of one trajectory that are integrated from one start.
struct Piece {
  std::size_t trajectory = 0;
  Eigen::Index offset = 0;  ///< of its first row, within the trajectory
  Eigen::Index rows = 0;
  Eigen::Index first_row = 0;  ///< among all
  Eigen::Index first_observation = 0;
  Eigen::Index observations = 0;
};

/// One way to cut the trajectories for multiple shooting.
struct Cuts {
  std::vector<Piece> pieces;
  /// By state and measurement: 1 if the one before is in the same piece, and else 0.
  std::vector<Eigen::ArrayXd> chained;
};

/// A time series laid out for fitting: rows by trajectory and time, and observations by row.
class Series {
 public:
  struct Observation {
    Eigen::Index row;
    Eigen::Index state;
  };

  struct Measurements {
    std::vector<Eigen::Index> observations;
    Eigen::ArrayXd y;
    double size = 1;   ///< the greatest magnitude
    double range = 1;  ///< never zero
  };

  static constexpr Eigen::Index fewest_piece_rows = 5;

  /// The data comes from a `Timeline`.
  explicit Series(const TimeSeries& data) : states(data.states.size()) {
    std::vector<std::vector<double>> values(states.size());
    for (const auto& [name, members] : rows_by_trajectory(data)) {
      Trajectory run{name, Eigen::VectorXd(members.size()),
                     Eigen::MatrixXd(members.size(), data.inputs.size())};
      for (Eigen::Index i = 0; i < run.time.size(); ++i, ++rows) {
        run.time[i] = data.time[members[i]];
        lines.push_back(data.lines[members[i]]);
        if (!data.inputs.empty()) run.u.row(i) = data.u.row(members[i]);
        for (Eigen::Index s = 0; s < data.y.cols(); ++s) {
          if (std::isnan(data.y(members[i], s))) continue;
          states[s].observations.push_back(std::ssize(observations));
          values[s].push_back(data.y(members[i], s));
          observations.push_back({rows, s});
        }
      }
      for (Eigen::Index j = 0; j < run.u.cols(); ++j) {
        if (fill_gaps(run.time, run.u.col(j))) continue;
        throw InputError({data.source}, "the input " + in_quotes(data.inputs[j]) + " has no value" +
                                            (name.empty() ? "" : " in " + in_quotes(name)));
      }
      duration = std::max(duration, run.time[run.time.size() - 1] - run.time[0]);
      longest = std::max(longest, run.time.size());
      trajectories.push_back(std::move(run));
    }
    if (!(duration > 0)) {
      throw InputError({data.source}, "a rate needs rows at different values of " +
                                          in_quotes(data.along) + ", within one trajectory");
    }
    for (std::size_t s = 0; s < states.size(); ++s) describe(states[s], values[s], data, s);
    for (Eigen::Index parts = 1; parts == 1 || longest / parts >= fewest_piece_rows; parts *= 2)
      levels.push_back(cut((longest + parts - 1) / parts));
  }

  std::vector<Trajectory> trajectories;
  std::vector<Observation> observations;
  std::vector<Measurements> states;
  std::vector<Cuts> levels;  ///< level k cuts the longest trajectory into 2ᵏ pieces
  /// Each row's line in the file, or else its number as it was given; both count from 1.
  std::vector<std::size_t> lines;
  Eigen::Index rows = 0;
  Eigen::Index longest = 0;  ///< in rows
  double duration = 0;       ///< the greatest of any trajectory

 private:
  using Members = std::pair<std::string, std::vector<Eigen::Index>>;

  static std::vector<Members> rows_by_trajectory(const TimeSeries& data) {
    std::vector<Members> runs;
    for (Eigen::Index i = 0; i < data.time.size(); ++i) {
      const std::string name = data.trajectories.empty() ? "" : data.trajectories[i];
      if (runs.empty() || runs.back().first != name) runs.push_back({name, {}});
      runs.back().second.push_back(i);
    }
    return runs;
  }

  static void describe(Measurements& state, const std::vector<double>& values,
                       const TimeSeries& data, std::size_t number) {
    constexpr double least_range = 1e-6;
    if (values.empty()) {
      throw InputError({data.source}, "the state " + in_quotes(data.states[number]) +
                                          " has no measurement; leave its column out");
    }
    state.y = Eigen::Map<const Eigen::ArrayXd>(values.data(), std::ssize(values));
    if (state.y.abs().maxCoeff() > 0) state.size = state.y.abs().maxCoeff();
    state.range = std::max(state.y.maxCoeff() - state.y.minCoeff(), least_range * state.size);
  }

  [[nodiscard]] Cuts cut(Eigen::Index most_rows) const {
    const auto observation_at = [&](Eigen::Index row) {
      return std::ranges::lower_bound(observations, row, {}, &Observation::row) -
             observations.begin();
    };
    Cuts cuts;
    std::vector<std::size_t> piece_of;
    Eigen::Index row = 0;
    for (std::size_t k = 0; k < trajectories.size(); ++k) {
      const Eigen::Index all = trajectories[k].time.size();
      const Eigen::Index parts = (all + most_rows - 1) / most_rows;
      for (Eigen::Index part = 0; part < parts; ++part) {
        const Eigen::Index offset = part * all / parts;
        const Eigen::Index count = ((part + 1) * all / parts) - offset;
        const Eigen::Index first = observation_at(row);
        cuts.pieces.push_back({k, offset, count, row, first, observation_at(row + count) - first});
        row += count;
        piece_of.resize(observation_at(row), cuts.pieces.size());
      }
    }
    for (const Measurements& state : states) {
      Eigen::ArrayXd& chained = cuts.chained.emplace_back(Eigen::ArrayXd::Zero(state.y.size()));
      for (Eigen::Index i = 1; i < chained.size(); ++i)
        chained[i] = piece_of[state.observations[i]] == piece_of[state.observations[i - 1]] ? 1 : 0;
    }
    return cuts;
  }
};

}  // namespace sympost::detail
