#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <string>
#include <sympost/core/subset.hpp>
#include <sympost/io/report/plots.hpp>
#include <sympost/posterior/system_posterior.hpp>
#include <utility>
#include <vector>

namespace sympost::detail {

/// Draws a posterior over differential equations on its time series.
class SystemPlots {
 public:
  SystemPlots(const SystemPosterior& posterior, const TimeSeries& data,
              const FigureOptions& options)
      : posterior_(&posterior), data_(&data), options_(options) {
    const SystemContents& contents = posterior.contents();
    data.validate();
    require(data.states.size() <= contents.states.size() &&
                std::equal(data.states.begin(), data.states.end(), contents.states.begin()) &&
                (contents.trajectories.size() == 1 || !data.trajectories.empty()),
            "a plot needs the data that the posterior was fitted to");
    require(options.most_points > 0, "most_points must be positive");
    for (std::size_t g = 0; g < std::min(contents.trajectories.size(), Choices::most_paths); ++g)
      paths_.push_back(path(g));
  }

  /// How many of the trajectories are drawn.
  [[nodiscard]] std::size_t paths() const { return paths_.size(); }

  /// One state against time.
  [[nodiscard]] std::string along_time(Eigen::Index state) const {
    Plot plot({.x = {posterior_->contents().along}, .y = {posterior_->states()[state]}});
    const bool alone = paths_.size() == 1;
    // The axes grow to hold a band, unless it runs away.
    const auto [low, high] = posterior_->contents().state_ranges[state];
    for (const Path& path : paths_) {
      const TrajectoryPrediction& p = path.prediction;
      const auto band = [&, least = low - (high - low), most = high + (high - low)](
                            const Eigen::MatrixXd& lower, const Eigen::MatrixXd& upper,
                            const char* what, double opacity) {
        plot.band({.x = plot_values(path.times),
                   .lower = plot_values(lower.col(state)),
                   .upper = plot_values(upper.col(state)),
                   .label = alone ? number_text(100 * options_.level, 4) + "% for " + what : "",
                   .colour = path.colour,
                   .opacity = opacity,
                   .sets_range = (lower.col(state).array() >= least).all() &&
                                 (upper.col(state).array() <= most).all()});
      };
      if (measured(state)) band(p.lower, p.upper, "new data", 0.14);
      band(p.curve_lower, p.curve_upper, "the curve", 0.3);
      plot.line(curve(path, path.times, p.median.col(state)));
      if (measured(state)) plot.points(points(path, data_->time, data_->y.col(state)));
    }
    return plot.svg();
  }

  /// Whether the first system's flow depends on nothing but a place in the plane.
  [[nodiscard]] bool has_plane_flow() const {
    return posterior_->states().size() == 2 && autonomous(posterior_->best());
  }

  /// One state against another.
  [[nodiscard]] std::string portrait(Eigen::Index across, Eigen::Index up) const {
    Plot plot({.x = {posterior_->states()[across]}, .y = {posterior_->states()[up]}});
    if (has_plane_flow()) plot.line(arrows());
    for (const Path& path : paths_) {
      const Eigen::MatrixXd& median = path.prediction.median;
      plot.line(curve(path, median.col(across), median.col(up)));
      if (measured(across) && measured(up))
        plot.points(points(path, data_->y.col(across), data_->y.col(up)));
    }
    return plot.svg();
  }

  /// The rate of a lone state against its value, under the leading systems. The time and the inputs
  /// are at their medians in the first trajectory.
  [[nodiscard]] std::string phase_line() const {
    const SystemContents& contents = posterior_->contents();
    const Trajectory& first = contents.trajectories[0];
    const auto [low, high] = contents.state_ranges[0];
    Eigen::MatrixXd places(PlotChoices::curve_points, 2 + first.u.cols());
    places.col(0).setLinSpaced(low, high);
    for (Eigen::Index j = 0; j < first.u.cols(); ++j)
      places.col(1 + j).setConstant(median(plot_values(first.u.col(j))));
    places.rightCols(1).setConstant(median(plot_values(first.time)));

    Plot plot({.x = {contents.states[0]}, .y = {"rate of " + contents.states[0]}});
    plot.line({.x = {low, high}, .y = {0, 0}, .colour = Choices::grey, .size = 1});
    for (std::size_t k = std::min({options_.curves, contents.systems.size(), plot_colours.size()});
         k-- > 0;) {
      const FittedSystem& system = contents.systems[k];
      if (k > 0 && system.probability < PlotChoices::least_curve_probability) continue;
      plot.line({.x = plot_values(places.col(0)),
                 .y = plot_values(rates(system, 0, places)),
                 .label = "system " + std::to_string(k + 1) + ", probability " +
                          probability_text(system.probability),
                 .colour = plot_colours[k],
                 .dashed = k > 0,
                 .sets_range = k == 0});
    }
    return plot.svg();
  }

  static bool autonomous(const FittedSystem& system) {
    return std::ranges::all_of(system.equations, [&](const Formula& equation) {
      return std::ranges::none_of(equation.code(), [&](const Node& node) {
        return node.op == Op::variable && node.index >= system.equations.size();
      });
    });
  }

 private:
  /// Chosen by eye.
  struct Choices {
    static constexpr std::size_t most_paths = 12;
    static constexpr Eigen::Index points_per_row = 3;  ///< of a curve, so that it shows each wave
    static constexpr Eigen::Index most_curve_points = 1201;
    static constexpr Eigen::Index arrows_across = 15;
    static constexpr Eigen::Index arrows_up = 10;  ///< which makes their cells about square
    static constexpr double arrow_length = 0.6;    ///< in cells
    static constexpr double barb_length = 0.18;
    static constexpr const char* grey = "#b4b4b4";
  };

  /// One trajectory, as the posterior has it.
  struct Path {
    std::string name;
    const char* colour;
    std::vector<Eigen::Index> rows;  ///< of the data, thinned
    Eigen::VectorXd times;
    TrajectoryPrediction prediction;
  };

  [[nodiscard]] Path path(std::size_t number) const {
    const std::vector<Trajectory>& all = posterior_->contents().trajectories;
    const Trajectory& own = all[number];
    Path path{own.name, plot_colours[number % plot_colours.size()]};
    for (const Eigen::Index i : random_subset(data_->time.size(), options_.most_points)) {
      if (all.size() == 1 || data_->trajectories[i] == own.name) path.rows.push_back(i);
    }
    path.times.setLinSpaced(std::clamp(Choices::points_per_row * own.time.size(),
                                       PlotChoices::curve_points, Choices::most_curve_points),
                            own.time.minCoeff(), own.time.maxCoeff());
    path.prediction = posterior_->predict(path.times, {options_.level, number});
    return path;
  }

  [[nodiscard]] bool measured(Eigen::Index state) const { return state < data_->y.cols(); }

  static Eigen::VectorXd rates(const FittedSystem& system, std::size_t state,
                               const Eigen::MatrixXd& places) {
    return formula_values(system.equations[state], *system.vocabulary, {}, places, {}, 0);
  }

  [[nodiscard]] PlotSeries curve(const Path& path, const Eigen::VectorXd& x,
                                 const Eigen::VectorXd& y) const {
    const bool named = paths_.size() <= plot_colours.size();
    return {.x = plot_values(x),
            .y = plot_values(y),
            .label = paths_.size() == 1 ? "median"
                     : named            ? path.name
                                        : "",
            .colour = path.colour};
  }

  [[nodiscard]] PlotSeries points(const Path& path, const Eigen::VectorXd& x,
                                  const Eigen::VectorXd& y) const {
    const bool many = data_->time.size() > PlotChoices::most_large_points;
    PlotSeries series{.x = plot_values(x(path.rows)),
                      .y = plot_values(y(path.rows)),
                      .opacity = many ? 0.6 : 1,
                      .size = many ? 1.7 : 2.5};
    if (paths_.size() > 1) {
      series.colour = path.colour;
    } else if (path.rows.size() < data_->rows()) {
      series.label = count_text(path.rows.size(), "row") + " of " + std::to_string(data_->rows());
    } else {
      series.label = "data";
    }
    return series;
  }

  /// The direction of the first system's flow, on a grid over the ranges of its two states.
  [[nodiscard]] PlotSeries arrows() const {
    const FittedSystem& system = posterior_->best();
    const auto& ranges = posterior_->contents().state_ranges;
    const Eigen::Array2d corner(ranges[0].first, ranges[1].first);
    const Eigen::Array2d cell = (Eigen::Array2d(ranges[0].second, ranges[1].second) - corner) /
                                Eigen::Array2d(Choices::arrows_across - 1, Choices::arrows_up - 1);
    Eigen::MatrixXd places = Eigen::MatrixXd::Zero(Choices::arrows_across * Choices::arrows_up,
                                                   std::ssize(system.vocabulary->columns()));
    for (Eigen::Index i = 0; i < places.rows(); ++i) {
      const Eigen::Index row = i / Choices::arrows_across;
      places.row(i).head(2) = corner + (cell * Eigen::Array2d(i % Choices::arrows_across, row));
    }
    const Eigen::VectorXd across = rates(system, 0, places);
    const Eigen::VectorXd up = rates(system, 1, places);

    PlotSeries series{.colour = Choices::grey, .size = 1};
    for (Eigen::Index i = 0; i < places.rows(); ++i) {
      const Eigen::Array2d ahead = (Eigen::Array2d(across[i], up[i]) / cell).matrix().normalized();
      const Eigen::Array2d aside(-ahead[1] / 2, ahead[0] / 2);
      const Eigen::Array2d tip = ahead * Choices::arrow_length / 2;
      const Eigen::Array2d pen_up = Eigen::Array2d::Constant(not_a_number);
      for (const auto& step : std::array<Eigen::Array2d, 6>{
               -tip, tip, tip - (Choices::barb_length * (ahead + aside)), tip,
               tip - (Choices::barb_length * (ahead - aside)), pen_up}) {
        series.x.push_back(places(i, 0) + (step[0] * cell[0]));
        series.y.push_back(places(i, 1) + (step[1] * cell[1]));
      }
    }
    return series;
  }

  const SystemPosterior* posterior_;
  const TimeSeries* data_;
  FigureOptions options_;
  std::vector<Path> paths_;
};

}  // namespace sympost::detail
