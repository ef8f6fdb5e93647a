#pragma once

#include <Eigen/Cholesky>
#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <sympost/core/math.hpp>
#include <sympost/model/rates/series.hpp>
#include <vector>

namespace sympost::detail {

/// Local cubic regression of each state (Cleveland, 1979). It only proposes systems and starts
/// their fits, and has no say in the evidence.
class Smoother {
 public:
  /// In measurements.
  static constexpr std::array<Eigen::Index, 8> windows{5, 7, 11, 17, 27, 45, 75, 125};

  /// By row.
  struct Smoothed {
    Eigen::ArrayXd values;
    Eigen::ArrayXd slopes;
    double error = 0;  ///< of each measurement's prediction from the others
  };

  /// The series must outlive it.
  explicit Smoother(const Series& series) : series_(&series) {}

  /// It may leave out the first measurement of each trajectory, which no others can contradict.
  [[nodiscard]] Smoothed smooth(std::size_t state, Eigen::Index window,
                                bool doubt_first = false) const {
    const Series::Measurements& all = series_->states[state];
    Smoothed out{Eigen::ArrayXd::Constant(series_->rows, all.y.mean()),
                 Eigen::ArrayXd::Zero(series_->rows)};
    Eigen::Index next = 0;
    for (const Piece& piece : series_->levels[0].pieces) {
      const Eigen::VectorXd& time = series_->trajectories[piece.trajectory].time;
      Points points;
      for (; next < all.y.size(); ++next) {
        const Eigen::Index row =
            series_->observations[all.observations[next]].row - piece.first_row;
        if (row >= piece.rows) break;
        points.push_back({row, time[row], all.y[next]});
      }
      if (doubt_first && points.size() > 1) points.erase(points.begin());
      for (Eigen::Index row = 0; row < piece.rows && !points.empty(); ++row) {
        const Eigen::Index at =
            std::ranges::lower_bound(points, row, {}, &Point::row) - points.begin();
        const Local local = fit(points, at, window, time[row]);
        out.values[piece.first_row + row] = local.value;
        out.slopes[piece.first_row + row] = local.slope;
        if (at == std::ssize(points) || points[at].row != row) continue;
        const double size = std::hypot(points[at].y, soft_share * all.size);
        const double miss = (points[at].y - local.value) / std::max(1 - local.leverage, least_left);
        out.error += std::abs(miss) / size;
      }
    }
    return out;
  }

 private:
  /// Errors count in proportion to the value, down to this share of the greatest.
  static constexpr double soft_share = 0.2;
  static constexpr double least_left = 1e-3;
  static constexpr double reach = 1.3;  ///< of the weights, beyond the window's farthest point
  static constexpr double ridge = 1e-7;

  struct Point {
    Eigen::Index row;
    double time;
    double y;
  };
  using Points = std::vector<Point>;

  struct Local {
    double value;
    double slope;
    double leverage;
  };

  /// It does not extrapolate.
  static Local fit(const Points& points, Eigen::Index at, Eigen::Index window, double time) {
    const Eigen::Index count = std::min(window, std::ssize(points));
    const Eigen::Index first =
        std::clamp<Eigen::Index>(at - (count / 2), 0, std::ssize(points) - count);
    time = std::clamp(time, points.front().time, points.back().time);
    const double half = std::max(time - points[first].time, points[first + count - 1].time - time);
    const double unit = half > 0 ? 1 / (reach * half) : 0;
    Eigen::Matrix4d normal = Eigen::Vector4d(0, ridge, ridge, ridge).asDiagonal();
    Eigen::Vector4d right = Eigen::Vector4d::Zero();
    for (Eigen::Index i = first; i < first + count; ++i) {
      const double z = (points[i].time - time) * unit;
      const Eigen::Vector4d powers(1, z, z * z, z * z * z);
      const double weight = (1 - (z * z)) * (1 - (z * z));
      normal += weight * powers * powers.transpose();
      right += weight * points[i].y * powers;
    }
    const Eigen::LDLT<Eigen::Matrix4d> solver(normal);
    const Eigen::Vector4d solution = solver.solve(right);
    return {solution[0], solution[1] * unit,
            Eigen::Vector4d(solver.solve(Eigen::Vector4d(1, 0, 0, 0)))[0]};
  }

  const Series* series_;
};

}  // namespace sympost::detail
