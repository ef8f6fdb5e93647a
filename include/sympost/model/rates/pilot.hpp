#pragma once

#include <algorithm>
#include <cstddef>
#include <sympost/model/rates/path.hpp>
#include <sympost/model/rates/smoother.hpp>
#include <utility>
#include <vector>

namespace sympost::detail {

/// The smoothed series, as a path that no system made.
struct Pilot {
  Path path;               ///< with a node for each row
  Eigen::MatrixXd slopes;  ///< rows by states
  std::size_t level = 0;   ///< of the cuts whose pieces are about as long as the smoothing
};

/// An unobserved state falls evenly from its size, by this share.
inline constexpr double unobserved_fall = 0.7;

inline Path pilot_path(const Series& series, const Eigen::MatrixXd& values,
                       const Eigen::MatrixXd& slopes) {
  Path path;
  path.clear(values.cols() + series.trajectories[0].u.cols() + 1);
  for (const Piece& piece : series.levels[0].pieces) {
    const Trajectory& run = series.trajectories[piece.trajectory];
    path.first_nodes.push_back(piece.first_row);
    for (Eigen::Index i = 0; i < piece.rows; ++i) {
      const Eigen::Index before = std::max<Eigen::Index>(i - 1, 0);
      const Eigen::Index row = piece.first_row + i;
      const Eigen::Index back = piece.first_row + before;
      const auto add = [&](double now, double earlier, double bow) {
        path.nodes.push_back(now);
        path.middles.push_back((now / 2) + (earlier / 2) + bow);
      };
      for (Eigen::Index s = 0; s < values.cols(); ++s) {
        add(values(row, s), values(back, s),
            (run.time[i] - run.time[before]) / 8 * (slopes(back, s) - slopes(row, s)));
      }
      for (Eigen::Index j = 0; j < run.u.cols(); ++j) add(run.u(i, j), run.u(before, j), 0);
      add(run.time[i], run.time[before], 0);
      path.row_nodes.push_back(row);
    }
  }
  return path;
}

/// First with each state's best window by cross-validation, then with the next narrower and wider
/// ones, and last without the first measurements. `sizes` has one for each state, measured or not.
inline std::vector<Pilot> make_pilots(const Series& series, const std::vector<double>& sizes) {
  const auto& windows = Smoother::windows;
  std::vector<std::vector<Smoother::Smoothed>> smoothed(series.states.size());
  for (std::size_t s = 0; s < smoothed.size(); ++s) {
    for (const Eigen::Index window : windows)
      smoothed[s].push_back(Smoother(series).smooth(s, window));
  }
  std::vector<Pilot> pilots;
  for (const auto& [shift, doubt_first] :
       {std::pair(0, false), {-1, false}, {1, false}, {0, true}}) {
    Eigen::MatrixXd values(series.rows, sizes.size());
    Eigen::MatrixXd slopes(series.rows, sizes.size());
    Eigen::Index narrowest = windows.back();
    for (Eigen::Index s = 0; s < std::ssize(smoothed); ++s) {
      const auto best = std::ranges::min_element(smoothed[s], {}, &Smoother::Smoothed::error);
      const Eigen::Index k =
          std::clamp<Eigen::Index>(best - smoothed[s].begin() + shift, 0, windows.size() - 1);
      const Smoother::Smoothed own =
          doubt_first ? Smoother(series).smooth(s, windows[k], true) : smoothed[s][k];
      values.col(s) = own.values;
      slopes.col(s) = own.slopes;
      narrowest = std::min(narrowest, windows[k]);
    }
    for (Eigen::Index s = std::ssize(smoothed); s < std::ssize(sizes); ++s) {
      const double slope = -unobserved_fall * sizes[s] / series.duration;
      slopes.col(s).setConstant(slope);
      for (const Piece& piece : series.levels[0].pieces) {
        const Eigen::VectorXd& time = series.trajectories[piece.trajectory].time;
        values.col(s).segment(piece.first_row, piece.rows) =
            sizes[s] + (slope * (time.array() - time[0]));
      }
    }
    std::size_t level = series.levels.size() - 1;
    while (level > 0 && 2 * (series.longest >> level) < narrowest) --level;
    pilots.push_back({pilot_path(series, values, slopes), slopes, level});
  }
  return pilots;
}

}  // namespace sympost::detail
