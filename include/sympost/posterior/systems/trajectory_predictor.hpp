#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <deque>
#include <string>
#include <sympost/core/parallel.hpp>
#include <sympost/model/rates/integrator.hpp>
#include <sympost/model/rates/series.hpp>
#include <sympost/model/rates/tangent.hpp>
#include <sympost/posterior/prediction.hpp>
#include <sympost/posterior/prediction/student_mixture.hpp>
#include <sympost/posterior/system_contents.hpp>
#include <sympost/posterior/systems/prediction_times.hpp>
#include <utility>
#include <vector>

namespace sympost::detail {

/// Integrates a posterior's systems, each with the linearised errors of its constants and its
/// start.
class TrajectoryPredictor {
 public:
  /// The posterior and the options must outlive it.
  TrajectoryPredictor(const SystemContents& posterior, const Eigen::VectorXd& times,
                      const TrajectoryOptions& options)
      : posterior_(&posterior), options_(&options), asked_(times) {
    require(options.level > 0 && options.level < 1, "the level must lie between 0 and 1");
    require(times.allFinite(), "every time must be a finite number");
    require(options.trajectory < posterior.trajectories.size(), "the data had no such trajectory");
    require(options.inputs.size() == 0 || (options.inputs.rows() == times.size() &&
                                           options.inputs.cols() == std::ssize(posterior.inputs)),
            "the inputs need a row for each time, and a column for each input of the data");
    for (const auto& [name, value] : options.from) {
      require(state_named(name) < posterior.states.size(), in_quotes(name) + " is not a state");
      require(std::isfinite(value), "the start of " + in_quotes(name) + " must be a finite number");
    }
    if (times.size() == 0) return;
    PredictionTimes laid(posterior, times, options);
    run_ = std::move(laid.run);
    rows_ = std::move(laid.rows);
    if (laid.lacks_inputs)
      out_.notes.emplace_back(
          "Outside the data's times, each input keeps its nearest measured value.");
  }

  TrajectoryPrediction run() && {
    const Eigen::Index count = asked_.size();
    const Eigen::Index states = std::ssize(posterior_->states);
    for (auto* part :
         {&out_.mean, &out_.median, &out_.lower, &out_.upper, &out_.curve_lower, &out_.curve_upper})
      part->setConstant(count, states, not_a_number);
    out_.undefined.setZero(count);
    if (count == 0) return std::move(out_);
    double mass = 0;
    for (const FittedSystem& system : posterior_->systems) {
      if (mass >= predictive_share * (1 - posterior_->diagnostics.unmet)) break;
      mass += system.probability;
      courses_.push_back({&system});
    }
    parallel_for(courses_.size(), options_->threads, [&](std::size_t k) { follow(courses_[k]); });
    parallel_for(count, options_->threads,
                 [&](std::size_t i) { mix(static_cast<Eigen::Index>(i), mass); });
    remark();
    return std::move(out_);
  }

 private:
  static constexpr double tolerance = 1e-9;
  static constexpr double floor_share = 1e-6;
  static constexpr double explosion = 1e30;
  static constexpr std::size_t most_steps = 200'000;  ///< and one more for each time
  static constexpr double most_degrees = 1e6;
  static constexpr double notable = 0.05;
  static constexpr double beyond = 0.25;  ///< of a state's range

  /// One system's trajectory on the rows of `run_`; NaN where it did not get.
  struct Course {
    const FittedSystem* system;
    Eigen::MatrixXd values;
    Eigen::MatrixXd variances;
    std::deque<StudentTable> tables;  ///< by state
  };

  [[nodiscard]] std::size_t state_named(const std::string& name) const {
    const auto& states = posterior_->states;
    const std::size_t place = std::ranges::find(states, name) - states.begin();
    return place < states.size()
               ? place
               : posterior_->systems[0].vocabulary->find_variable(name).value_or(place);
  }

  /// Later starts belong to the data's own course, and so not to other starts or inputs.
  [[nodiscard]] std::vector<SystemStart> starts_of(const FittedSystem& system) const {
    std::vector<SystemStart> starts;
    for (const SystemStart& start : system.starts) {
      const bool own_course = options_->from.empty() && options_->inputs.size() == 0;
      if (start.trajectory == options_->trajectory && (starts.empty() || own_course))
        starts.push_back(start);
    }
    require(!starts.empty(), "a system has no start for that trajectory");
    starts[0].time = run_.time[0];
    for (const auto& [name, value] : options_->from) {
      const auto s = static_cast<Eigen::Index>(state_named(name));
      starts[0].values[s] = value;
      starts[0].by_constants.row(s).setZero();
      starts[0].root.row(s).setZero();
    }
    return starts;
  }

  void follow(Course& course) const {
    const FittedSystem& system = *course.system;
    const OperatorTable& operators = system.vocabulary->operators();
    Equations equations;
    for (const Formula& equation : system.equations) {
      for (Node& node : equations.emplace_back(equation.code().begin(), equation.code().end())) {
        if (node.op == Op::constant) node.index = node.name - 1;
      }
    }
    std::vector<double> constants;
    constants.reserve(system.constants.size());
    for (const FittedConstant& constant : system.constants) constants.push_back(constant.value);
    RightHandSide rates(equations, run_.u.cols(), constants.size(), operators);
    rates.set_constants(constants);
    IntegrationLimits limits{.tolerance = tolerance, .steps = most_steps + run_.time.size()};
    for (std::size_t s = 0; s < equations.size(); ++s) {
      const auto [low, high] = posterior_->state_ranges[s];
      const double size =
          std::max(std::abs(low), std::abs(high)) > 0 ? std::max(std::abs(low), std::abs(high)) : 1;
      limits.floor[s] = floor_share * size;
      limits.ceiling[s] = explosion * size;
      course.tables.emplace_back(std::min(system.noise[s].degrees, most_degrees),
                                 (1 - options_->level) / 2);
    }
    course.values.setConstant(run_.time.size(), std::ssize(equations), not_a_number);
    course.variances = course.values;
    const auto starts = starts_of(system);
    const auto row_at = [&](std::size_t k) {
      return k == starts.size()
                 ? run_.time.size()
                 : std::ranges::lower_bound(run_.time, starts[k].time) - run_.time.begin();
    };
    Path path;
    Tangent tangent;
    for (std::size_t k = 0; k < starts.size(); ++k) {
      if (row_at(k + 1) <= row_at(k)) continue;
      State x{};
      std::ranges::copy(starts[k].values, x.begin());
      Integrator(rates, limits, path).add_piece(run_, row_at(k), row_at(k + 1) - row_at(k), x);
      tangent.prepare(equations, constants, operators, path);
      tangent.begin_with_constants(std::ssize(constants));
      tangent.solve(path.first_nodes);
      for (Eigen::Index i = 0; i < std::ssize(path.row_nodes); ++i) {
        for (Eigen::Index s = 0; s < course.values.cols(); ++s) {
          course.values(row_at(k) + i, s) = path.at_row(i, s);
          course.variances(row_at(k) + i, s) =
              variance_of(tangent.at(path.row_nodes[i], s), system.covariance_root, starts[k]);
        }
      }
    }
  }

  void mix(Eigen::Index i, double mass) {
    const Eigen::Index row = rows_[i];
    const auto reached = [&](const Course& course) {
      return course.variances.row(row).allFinite();
    };
    double defined = 0;
    for (const Course& course : courses_)
      defined += reached(course) ? course.system->probability : 0;
    out_.undefined[i] = std::max(0.0, 1 - (defined / mass));
    const double tail = (1 - options_->level) / 2;
    for (Eigen::Index s = 0; s < out_.mean.cols() && defined > 0; ++s) {
      std::vector<StudentComponent> curves;
      std::vector<StudentComponent> measurements;
      out_.mean(i, s) = 0;
      for (const Course& course : courses_) {
        if (!reached(course)) continue;
        const StateNoise& noise = course.system->noise[s];
        const double weight = course.system->probability / defined;
        const double value = course.values(row, s);
        const double sd = std::sqrt(course.variances(row, s));
        const double level = std::isnan(noise.level) ? 0 : noise.level;
        // Near zero a link would stretch the curve's error without bound.
        const Link link{std::max(noise.link.knee, sd)};
        const double scatter = level / noise.link.slope(value);
        curves.push_back({weight, value, sd * link.slope(value), &course.tables[s], link});
        measurements.push_back(
            {weight, value, std::hypot(sd, scatter) * link.slope(value), &course.tables[s], link});
        out_.mean(i, s) += weight * value;
      }
      out_.median(i, s) = mixture_bound(measurements, tail, 0);
      out_.lower(i, s) = mixture_bound(measurements, tail, -1);
      out_.upper(i, s) = mixture_bound(measurements, tail, 1);
      out_.curve_lower(i, s) = mixture_bound(curves, tail, -1);
      out_.curve_upper(i, s) = mixture_bound(curves, tail, 1);
    }
  }

  void remark() {
    if (!std::ranges::all_of(posterior_->systems[0].constants,
                             [](auto& k) { return k.sd.has_value(); })) {
      out_.warnings.emplace_back(
          "The data leave some constants open, and the intervals do not allow for that. They "
          "hold only for the measured states, from the data's own start.");
    }
    if (!options_->from.empty() &&
        run_.time[0] != posterior_->trajectories[options_->trajectory].time[0])
      out_.notes.push_back("The given states are those at " + posterior_->along + " = " +
                           number_text(run_.time[0]) + ".");
    if (out_.undefined.maxCoeff() > notable) {
      out_.warnings.push_back(
          "Systems with up to " + percent_text(out_.undefined.maxCoeff()) +
          " of the probability explode or cannot be integrated so far, and are left out there.");
    }
    for (Eigen::Index s = 0; s < out_.median.cols(); ++s) {
      const auto [low, high] = posterior_->state_ranges[s];
      const double margin = beyond * (high - low);
      if ((out_.median.col(s).array() < low - margin || out_.median.col(s).array() > high + margin)
              .any()) {
        out_.warnings.push_back(
            in_quotes(posterior_->states[s]) +
            " leaves the range that it had in the data, where terms that the data "
            "could not show may matter.");
      }
    }
    if (!options_->from.empty() && options_->from.size() < posterior_->states.size())
      out_.notes.emplace_back("The states that were not given begin as they did in the data.");
  }

  const SystemContents* posterior_;
  const TrajectoryOptions* options_;
  Eigen::VectorXd asked_;
  Trajectory run_;
  std::vector<Eigen::Index> rows_;  ///< of the run, for each time that was asked for
  std::vector<Course> courses_;
  TrajectoryPrediction out_;
};

SYMPOST_API TrajectoryPrediction predict_trajectories(const SystemContents& posterior,
                                                      const Eigen::VectorXd& times,
                                                      const TrajectoryOptions& options) {
  return TrajectoryPredictor(posterior, times, options).run();
}

}  // namespace sympost::detail
