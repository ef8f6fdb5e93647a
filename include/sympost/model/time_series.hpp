#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <set>
#include <string>
#include <sympost/core/eigen.hpp>
#include <sympost/core/error.hpp>
#include <vector>

namespace sympost {

/// Measurements of states along time, in one or several trajectories. The rows may come in any
/// order, and times may be uneven or repeat.
struct TimeSeries {
  std::vector<std::string> states;
  Eigen::VectorXd time;
  Eigen::MatrixXd y;  ///< rows by states; NaN where one was not measured
  std::string along = "t";

  /// What drives the system from outside. It runs straight from one row's value to the next, and
  /// jumps between two rows of one time. One that moves in steps keeps its value until the next.
  std::vector<std::string> inputs;
  Eigen::MatrixXd u;  ///< rows by inputs; NaN where one was not measured

  std::vector<std::string> trajectories;  ///< the name of each row's; empty if there is only one
  std::string group_name;                 ///< of the column that held those

  std::string source;                 ///< names the data in messages
  std::vector<std::string> notes;     ///< what was assumed or left out in reading
  std::vector<std::string> warnings;  ///< what looks like a mistake
  std::vector<std::size_t> lines;     ///< of each row in its file; may be empty
  /// The file's other columns, which no constant may be named like.
  std::vector<std::string> unused;

  [[nodiscard]] std::size_t rows() const { return static_cast<std::size_t>(time.size()); }

  /// Throws unless the shapes agree, the names differ, and every time and value is finite or a gap.
  void validate() const {
    const auto check = [&](bool condition, const std::string& cause) {
      if (!condition) throw InputError({source}, cause);
    };
    check(!states.empty(), "there is no state");
    check(y.cols() == std::ssize(states) && y.rows() == time.size(),
          "every state needs a name, and a value or NaN for each time");
    check(u.cols() == std::ssize(inputs) && (inputs.empty() || u.rows() == time.size()),
          "every input needs a name, and a value or NaN for each time");
    check(trajectories.empty() || trajectories.size() == rows(),
          "every row needs the name of its trajectory, or none does");
    check(lines.empty() || lines.size() == rows(), "every row needs one line number, or none does");
    std::set<std::string> names{along};
    for (const auto* list : {&states, &inputs}) {
      for (const std::string& name : *list)
        check(names.insert(name).second, detail::in_quotes(name) + " is named twice");
    }
    for (Eigen::Index i = 0; i < time.size(); ++i) {
      if (std::isfinite(time[i]) && !y.row(i).array().isInf().any() &&
          (inputs.empty() || !u.row(i).array().isInf().any())) {
        continue;
      }
      const std::string cause = std::isfinite(time[i]) ? "a value is infinite" : "it has no time";
      if (!lines.empty()) throw InputError({source, lines[i]}, cause);
      check(false, "row " + std::to_string(i + 1) + ": " + cause);
    }
  }
};

/// One run of an experiment, in the order of time.
struct Trajectory {
  std::string name;  ///< empty if it is the only one
  Eigen::VectorXd time;
  Eigen::MatrixXd u;  ///< times by inputs, without gaps
};

}  // namespace sympost
