#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <sympost/io/csv/roles.hpp>
#include <sympost/io/csv/series_options.hpp>
#include <sympost/model/data/headings.hpp>
#include <vector>

namespace sympost::detail {

/// The states on the left of equations, each of which may have a prime or be written as dS/dt.
inline std::vector<std::string> defined_states(const std::vector<std::string>& equations) {
  std::vector<std::string> names;
  for (const std::string_view text : equations) {
    for (std::size_t begin = 0; begin < text.size();) {
      const std::size_t end = std::min(text.find(';', begin), text.size());
      std::string_view left = text.substr(begin, std::min(text.find('=', begin), end) - begin);
      left.remove_prefix(std::min(left.find_first_not_of(' '), left.size()));
      if (left.starts_with('d') && left.find("/d") != std::string_view::npos)
        left = left.substr(1, left.rfind("/d") - 1);
      names.emplace_back(left.substr(0, left.find_last_not_of(" '") + 1));
      begin = end + 1;
    }
  }
  return names;
}

/// The positions in a table of a time series' columns. What it leaves out, it notes in the table.
class SeriesRoles {
 public:
  SeriesRoles(Table& table, const SeriesOptions& options)
      : table_(&table), headings_(table.names()) {
    require(!options.along.empty(), "name the column of the time with --along");
    along = take_numbers(options.along);
    if (table.rows() < 2) throw InputError({table.source}, "has one row, and a rate needs more");
    if (!options.group.empty()) group = take(options.group);
    for (const std::string& name : options.inputs) {
      if (find_heading(name, headings_) != along) inputs.push_back(take_numbers(name));
    }
    const std::vector<std::string> defined = defined_states(options.equations);
    for (const std::string& name : options.states) {
      const auto j = find_heading(name, headings_);
      const bool measured = j && table.columns[*j].kind != TableColumn::Kind::empty;
      if (measured || std::ranges::count(defined, name) == 0) states.push_back(take_numbers(name));
    }
    if (options.states.empty()) take_other_columns(defined);
    if (states.empty()) {
      throw InputError({table.source}, options.states.empty()
                                           ? "has no column of changing numbers to be a state"
                                           : "holds measurements of none of the --states");
    }
  }

  std::size_t along = 0;
  std::optional<std::size_t> group;
  std::vector<std::size_t> inputs;
  std::vector<std::size_t> states;

  [[nodiscard]] bool taken(std::size_t j) const { return taken_.contains(j); }

 private:
  /// Fewer rows may count up, or stand still, by chance.
  static constexpr std::size_t beyond_chance = 4;

  std::size_t take(const std::string& name) {
    const auto found = find_heading(name, headings_);
    const std::size_t j = found ? *found : &table_->column(name) - table_->columns.data();
    require(taken_.insert(j).second,
            "column " + in_quotes(headings_[j]) +
                " is named twice among --along, --states, --inputs and --group");
    return j;
  }

  std::size_t take_numbers(const std::string& name) { return table_->index(headings_[take(name)]); }

  void take_other_columns(const std::vector<std::string>& defined) {
    std::set<std::size_t> with_equation;
    for (const std::string& name : defined) {
      if (const auto j = find_heading(name, headings_)) with_equation.insert(*j);
    }
    for (std::size_t j = 0; j < headings_.size(); ++j) {
      if (taken(j)) continue;
      const TableColumn& column = table_->columns[j];
      const bool wanted = with_equation.contains(j) && column.kind != TableColumn::Kind::empty;
      if (!wanted && !group && tells_runs_apart(column)) {
        throw InputError({table_->source},
                         "column " + in_quotes(column.name) +
                             " changes just where the time starts again; name it with --group if "
                             "it tells trajectories apart, or else choose columns with --states");
      }
      if (const std::string reason = wanted ? "" : why_no_state(column); !reason.empty()) {
        table_->notes.push_back("Left out column " + in_quotes(column.name) + ", " + reason + ".");
        continue;
      }
      if (!column.problem.empty())
        throw InputError(column.problem + " (or choose other columns with --states)");
      if (!wanted && names_an_error_bar(column.name, column.name)) {
        table_->warnings.push_back(
            "The state " + in_quotes(column.name) +
            " looks like an error bar; if it is, leave it out with --states.");
      }
      states.push_back(take(column.name));
    }
  }

  /// Empty if it is one.
  [[nodiscard]] std::string why_no_state(const TableColumn& column) const {
    using enum TableColumn::Kind;
    if (column.kind == row_names) return "which holds row names";
    if (column.kind != truths && is_categorical(column))
      return "which holds names; --group can make a trajectory of each";
    if (column.kind == text) return "which holds text";
    if (column.kind == empty) return "which has no values";
    if (column.kind == dates) return "which holds dates";
    if (column.kind == truths) return "which holds true and false; --inputs can use it";
    if (column.kind == faulty) return "";
    if (counts_rows(column)) return "which counts the rows; --states can keep it";
    if (stands_still(column)) return "which never changes with time; --inputs can use it";
    return "";
  }

  /// Through the file, or anew in each trajectory.
  [[nodiscard]] bool counts_rows(const TableColumn& column) const {
    const std::vector<double>& values = column.values;
    std::size_t steps = 0;
    for (std::size_t i = 1; i < values.size(); ++i) {
      const bool counts = values[i] == values[i - 1] + 1;
      if (!counts && !(group && values[i] == values[0])) return false;
      steps += counts ? 1 : 0;
    }
    return steps >= beyond_chance && values[0] == std::round(values[0]);
  }

  /// Within each trajectory.
  [[nodiscard]] bool stands_still(const TableColumn& column) const {
    if (!group) return never_changes(column);
    std::map<std::string, double> first;
    for (std::size_t i = 0; i < table_->rows(); ++i) {
      const double value = column.values[i];
      if (std::isnan(value)) continue;
      if (first.try_emplace(table_->columns[*group].level(i), value).first->second != value)
        return false;
    }
    return true;
  }

  /// Whether it has a new value in those rows, and no others, in which the time steps back.
  [[nodiscard]] bool tells_runs_apart(const TableColumn& column) const {
    const std::vector<double>& time = table_->columns[along].values;
    std::size_t runs = 1;
    for (std::size_t i = 1; i < time.size(); ++i) {
      const bool restarts = time[i] < time[i - 1];
      if (restarts != (column.level(i) != column.level(i - 1))) return false;
      runs += restarts ? 1 : 0;
    }
    return runs > 1 && time.size() >= beyond_chance * runs;
  }

  Table* table_;
  std::vector<std::string> headings_;
  std::set<std::size_t> taken_;
};

}  // namespace sympost::detail
