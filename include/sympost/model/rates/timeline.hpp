#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <sympost/core/math.hpp>
#include <sympost/core/number_text.hpp>
#include <sympost/model/time_series.hpp>
#include <utility>
#include <vector>

namespace sympost::detail {

/// Puts a time series in order, and adds the rows without measurements that an integration needs:
/// at a known start, and just before a switched input jumps.
class Timeline {
 public:
  /// The data must outlive it. Trajectories stand as they first appear.
  explicit Timeline(const TimeSeries& data) : data_(&data) {
    std::map<std::string, std::size_t> places;
    for (Eigen::Index i = 0; i < data.time.size(); ++i) {
      const auto place =
          places.emplace(data.trajectories.empty() ? "" : data.trajectories[i], runs_.size());
      if (place.second) runs_.emplace_back();
      runs_[place.first->second].push_back(i);
    }
    for (Run& run : runs_) {
      // Rows of one time keep their order, which is reversed in a file that runs backwards.
      const int way = data.time[run.back()] < data.time[run.front()] ? -1 : 1;
      std::ranges::sort(run, {}, [&](Eigen::Index i) { return std::pair(data.time[i], way * i); });
    }
  }

  /// A trajectory's first time, if a clock that began at zero may have been meant as its start.
  [[nodiscard]] std::optional<double> late_start() const {
    for (const Run& run : runs_) {
      const double first = data_->time[run.front()];
      if (first > 0 && first <= data_->time[run.back()] - first) return first;
    }
    return std::nullopt;
  }

  /// Each trajectory begins at `start`, if that is given.
  [[nodiscard]] TimeSeries series(std::optional<double> start) const {
    TimeSeries out = *data_;
    std::vector<bool> held;
    for (Eigen::Index j = 0; j < std::ssize(out.inputs); ++j) {
      held.push_back(switches(j));
      if (!held.back()) continue;
      out.notes.push_back(
          "The input " + in_quotes(out.inputs[j]) +
          " moves in steps, so it keeps each value until the row that has the next.");
    }
    std::vector<Row> rows;
    for (const Run& run : runs_) add_rows(run, start, held, rows);
    out.time.resize(std::ssize(rows));
    out.y.setConstant(std::ssize(rows), out.y.cols(), not_a_number);
    out.u.resize(std::ssize(rows), std::ssize(out.inputs));
    out.trajectories.clear();
    out.lines.clear();
    for (Eigen::Index i = 0; i < std::ssize(rows); ++i) {
      const auto& [source, time, measured, inputs] = rows[i];
      out.time[i] = time;
      if (measured) out.y.row(i) = data_->y.row(source);
      std::ranges::copy(inputs, out.u.row(i).begin());
      if (!data_->trajectories.empty()) out.trajectories.push_back(data_->trajectories[source]);
      out.lines.push_back(data_->lines.empty() ? source + 1 : data_->lines[source]);
    }
    return out;
  }

 private:
  using Run = std::vector<Eigen::Index>;
  static constexpr std::size_t most_settings = 3;

  struct Row {
    Eigen::Index source;
    double time;
    bool measured;
    std::vector<double> inputs;
  };

  /// Whether an input mostly repeats itself, or goes to and fro among a few settings. One that
  /// jumps between two rows of one time is taken as it stands.
  [[nodiscard]] bool switches(Eigen::Index input) const {
    std::set<double> settings;
    std::size_t repeats = 0;
    std::size_t changes = 0;
    for (const Run& run : runs_) {
      Eigen::Index last = -1;
      for (const Eigen::Index row : run) {
        const double value = data_->u(row, input);
        if (std::isnan(value)) continue;
        if (settings.size() <= most_settings) settings.insert(value);
        const Eigen::Index before = std::exchange(last, row);
        if (before < 0) continue;
        const bool same = value == data_->u(before, input);
        if (data_->time[row] > data_->time[before]) {
          ++(same ? repeats : changes);
        } else if (!same) {
          return false;
        }
      }
    }
    return changes > 0 &&
           (repeats >= changes || (settings.size() <= most_settings && changes >= settings.size()));
  }

  void add_rows(const Run& run, std::optional<double> start, const std::vector<bool>& held,
                std::vector<Row>& rows) const {
    std::vector<double> kept(held.size(), not_a_number);
    const double first = data_->time[run[0]];
    if (start && *start > first) {
      throw InputError({data_->source}, "the initial values are for " + data_->along + " = " +
                                            number_text(*start) + ", which is after the row at " +
                                            number_text(first));
    }
    if (start && *start < first) rows.push_back({run[0], *start, false, kept});
    for (const Eigen::Index source : run) {
      const std::vector<double> before = kept;
      Row row{source, data_->time[source], true, kept};
      bool jumps = false;
      for (Eigen::Index j = 0; j < std::ssize(held); ++j) {
        if (std::isnan(data_->u(source, j))) continue;
        row.inputs[j] = data_->u(source, j);
        jumps = jumps || (!std::isnan(kept[j]) && kept[j] != row.inputs[j]);
        if (held[j]) kept[j] = row.inputs[j];
      }
      if (jumps) rows.push_back({source, row.time, false, before});
      rows.push_back(std::move(row));
    }
  }

  const TimeSeries* data_;
  std::vector<Run> runs_;
};

}  // namespace sympost::detail
