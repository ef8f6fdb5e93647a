#pragma once

#include <algorithm>
#include <boost/numeric/odeint/stepper/runge_kutta_dopri5.hpp>
#include <cmath>
#include <cstddef>
#include <sympost/model/rates/path.hpp>
#include <sympost/model/rates/right_hand_side.hpp>
#include <sympost/model/time_series.hpp>

namespace sympost::detail {

struct IntegrationLimits {
  /// A step may err by `tolerance · (|x| + floor)`.
  double tolerance = 1e-8;
  State floor{};
  State ceiling{};  ///< beyond which a state has exploded
  /// For all the pieces of one path together. It makes a stiff system a cheap rejection.
  std::size_t steps = 0;
};

/// Dormand and Prince's method of order 5 with dense output, from Odeint. The control of the step
/// is ours, since it has to give up without throwing, and to weigh each state by its own scale.
class Integrator {
 public:
  /// Both must outlive it.
  Integrator(RightHandSide& equations, const IntegrationLimits& limits, Path& path)
      : equations_(&equations), limits_(limits), path_(&path) {
    path.clear(static_cast<Eigen::Index>(equations.states() + equations.inputs().size() + 1));
  }

  /// Whether it has spent its budget on steps that were defined.
  [[nodiscard]] bool starved() const { return limits_.steps == 0 && !undefined_; }

  /// Adds a piece through `count` of the trajectory's times, from `first`. Returns whether it got
  /// to the end; if not, the path holds the rows that it reached.
  bool add_piece(const Trajectory& run, Eigen::Index first, Eigen::Index count, State x) {
    run_ = &run;
    row_ = first_ = first;
    const Eigen::Index end = first + count;
    const auto system = [this](const State& at, State& rates, double time) {
      set_inputs(time);
      (*equations_)(at, rates, time);
    };
    double t = run.time[first];
    if (step_ == 0) step_ = (run.time[end - 1] - t) / static_cast<double>(count);
    const double longest =
        equations_->holds_time() ? (run.time[end - 1] - t) / fewest_timed_steps : infinity;
    path_->first_nodes.push_back(path_->size());
    State slopes{};
    State next{};
    State next_slopes{};
    State error{};
    while (row_ < end) {
      if (run.time[row_] == t) {  // an input may jump between two rows at one time
        system(x, slopes, t);
        add_node(x, t, x, t);
        path_->row_nodes.push_back(path_->size() - 1);
        ++row_;
        continue;
      }
      // An input has a corner at each row, and a long step could pass over a pulse in time.
      const bool driven = run.u.cols() > 0 || equations_->holds_time();
      const double reached =
          std::min(t + std::min(step_, longest), run.time[driven ? row_ : end - 1]);
      if (limits_.steps == 0 || !(reached > t)) return false;
      --limits_.steps;
      stepper_.do_step(system, x, slopes, t, next, next_slopes, reached - t, error);
      if (!judge(x, next, error, reached - t)) continue;
      for (double last = t; last < reached;) {
        const double time = std::min(run.time[row_], reached);
        State middle{};
        State node = next;
        stepper_.calc_state((last / 2) + (time / 2), middle, x, slopes, t, next, next_slopes,
                            reached);
        if (time < reached)
          stepper_.calc_state(time, node, x, slopes, t, next, next_slopes, reached);
        add_node(middle, (last / 2) + (time / 2), node, time);
        if (time == run.time[row_]) {
          path_->row_nodes.push_back(path_->size() - 1);
          ++row_;
        }
        last = time;
      }
      for (std::size_t s = 0; s < equations_->states(); ++s) {
        if (std::abs(next[s]) > limits_.ceiling[s]) return false;
      }
      x = next;
      slopes = next_slopes;
      t = reached;
    }
    return true;
  }

 private:
  static constexpr double fewest_timed_steps = 20;
  static constexpr double safety = 0.85;
  static constexpr double most_shrinking = 0.2;
  static constexpr double most_growth = 5;
  /// A step that leaves the equations' domain spends so many, since shorter ones seldom help.
  static constexpr std::size_t undefined_steps = 10;

  /// Whether the step stands. Sets the length of the next.
  bool judge(const State& from, const State& to, const State& error, double length) {
    double worst = 0;
    for (std::size_t s = 0; s < equations_->states(); ++s) {
      const double size = std::max(std::abs(from[s]), std::abs(to[s])) + limits_.floor[s];
      const double share = std::abs(error[s]) / (limits_.tolerance * size);
      worst = std::isfinite(share) ? std::max(worst, share) : infinity;
    }
    undefined_ = worst == infinity;
    if (undefined_) limits_.steps -= std::min(limits_.steps, undefined_steps);
    const double factor = std::clamp(safety * std::pow(worst, -0.2), most_shrinking, most_growth);
    // A step that a row cut short says nothing against a longer one.
    step_ = factor > 1 ? std::max(step_, length * factor) : length * factor;
    return worst <= 1;
  }

  /// Between the row that comes next and the one before.
  void set_inputs(double time) {
    const auto inputs = equations_->inputs();
    if (inputs.empty()) return;
    const Eigen::Index before = std::max(row_ - 1, first_);
    const double gap = run_->time[row_] - run_->time[before];
    const double back = gap > 0 ? (run_->time[row_] - time) / gap : 0;
    for (Eigen::Index j = 0; j < std::ssize(inputs); ++j)
      inputs[j] = run_->u(row_, j) + (back * (run_->u(before, j) - run_->u(row_, j)));
  }

  void add_point(std::vector<double>& points, const State& x, double time) {
    set_inputs(time);
    for (std::size_t s = 0; s < equations_->states(); ++s) points.push_back(x[s]);
    for (const double input : equations_->inputs()) points.push_back(input);
    points.push_back(time);
  }

  void add_node(const State& middle, double middle_time, const State& node, double time) {
    add_point(path_->middles, middle, middle_time);
    add_point(path_->nodes, node, time);
  }

  RightHandSide* equations_;
  IntegrationLimits limits_;
  Path* path_;
  boost::numeric::odeint::runge_kutta_dopri5<State> stepper_;
  const Trajectory* run_ = nullptr;
  Eigen::Index first_ = 0;
  Eigen::Index row_ = 0;  ///< the next one to reach
  double step_ = 0;
  bool undefined_ = false;
};

}  // namespace sympost::detail
