#include "trajectories.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <map>
#include <set>
#include <string>
#include <sympost/model/data/headings.hpp>
#include <utility>
#include <vector>

#include "console.hpp"
#include "new_rows.hpp"
#include "values.hpp"

namespace cli {
namespace {

/// One trajectory to integrate.
struct Integration {
  std::string name;
  Eigen::VectorXd times;
  sympost::TrajectoryOptions options;
};

/// The trajectories that DATA, --grid and --from ask for.
class Integrations {
 public:
  Integrations(const Options& options, const sympost::SystemContents& posterior)
      : posterior_(&posterior), common_{.level = options.level} {
    for (const auto& [name, value] : options.initial) {
      const auto state = sympost::detail::find_heading(name, posterior.states);
      require(state.has_value(), fmt::format("--from: '{}' is not a state; the result has {}", name,
                                             fmt::join(posterior.states, ", ")));
      require(common_.from.emplace(posterior.states[*state], value).second,
              "--from: " + name + " has two starting values");
    }
    if (options.data.empty() && options.grid.empty()) {
      add_measured_times();
      return;
    }
    std::vector<std::string> names = posterior.inputs;
    names.push_back(posterior.along);
    if (!posterior.group_name.empty()) names.push_back(posterior.group_name);
    table_ = read_new_table(options, names);
    take_aliases();
    for (std::size_t k = 0; k < options.grid.size(); ++k) {
      const std::string& name = table_.columns[k].name;
      require(std::ranges::count(names, name) > 0,
              fmt::format("--grid: '{}' is not the time, an input or the group; the result has {}",
                          name, fmt::join(names, ", ")));
      require(
          name == posterior.along || name == posterior.group_name || options.grid[k].points == 1,
          "--grid: an input takes one value; for one that changes, give a DATA file");
    }
    add_rows();
    for (const std::string& note : table_.notes) tell("note", note);
    for (const std::string& warning : table_.warnings) tell("warning", warning);
  }

  std::vector<Integration> all;
  bool named = false;  ///< whether the output needs the column of the group

 private:
  using Rows = std::vector<Eigen::Index>;

  void take_aliases() {
    const sympost::Vocabulary& vocabulary = *posterior_->systems[0].vocabulary;
    for (sympost::TableColumn& column : table_.columns) {
      const auto j = vocabulary.find_variable(column.name);
      if (j && !table_.contains(vocabulary.columns()[*j])) column.name = vocabulary.columns()[*j];
    }
  }

  [[nodiscard]] bool has_inputs() const {
    return std::ranges::any_of(posterior_->inputs,
                               [&](const std::string& name) { return table_.contains(name); });
  }

  /// Whether nothing is needed of a trajectory of the data.
  [[nodiscard]] bool self_contained() const {
    return common_.from.size() == posterior_->states.size() &&
           (posterior_->inputs.empty() || has_inputs());
  }

  /// Of the data's, where no column says which.
  std::size_t count_trajectories() {
    const std::size_t count = self_contained() ? 1 : posterior_->trajectories.size();
    named = count > 1;
    return count;
  }

  void add(std::string name, std::size_t trajectory, Eigen::VectorXd times) {
    all.push_back({std::move(name), std::move(times), common_});
    all.back().options.trajectory = trajectory;
  }

  void add_measured_times() {
    for (std::size_t g = 0, count = count_trajectories(); g < count; ++g) {
      Eigen::VectorXd times = posterior_->trajectories[g].time;
      times.conservativeResize(std::unique(times.begin(), times.end()) - times.begin());
      add(posterior_->trajectories[g].name, g, std::move(times));
    }
  }

  [[nodiscard]] Eigen::VectorXd values(const std::string& name, const Rows& rows) const {
    const std::vector<double>& column = table_.values(name);
    return Eigen::Map<const Eigen::VectorXd>(column.data(), std::ssize(column))(rows);
  }

  void add(std::string name, std::size_t trajectory, const Rows& rows) {
    add(std::move(name), trajectory, values(posterior_->along, rows));
    if (!has_inputs()) return;
    Eigen::MatrixXd& inputs = all.back().options.inputs;
    inputs.resize(std::ssize(rows), std::ssize(posterior_->inputs));
    for (Eigen::Index j = 0; j < inputs.cols(); ++j)
      inputs.col(j) = values(posterior_->inputs[j], rows);
  }

  void add_rows() {
    const std::vector<double>& times = table_.values(posterior_->along);
    Rows rows;
    for (Eigen::Index i = 0; i < std::ssize(times); ++i) {
      if (!std::isnan(times[i])) rows.push_back(i);
    }
    if (rows.size() < times.size()) table_.notes.emplace_back("Rows without a time are left out.");
    if (!posterior_->inputs.empty() && !has_inputs())
      table_.notes.emplace_back("The inputs are those that were measured with the data.");
    if (posterior_->group_name.empty() || !table_.contains(posterior_->group_name)) {
      for (std::size_t g = 0, count = count_trajectories(); g < count; ++g)
        add(posterior_->trajectories[g].name, g, rows);
      return;
    }
    named = true;
    std::map<std::string, Rows> by_name;
    std::vector<std::string> order;
    for (const Eigen::Index i : rows) {
      const std::string name = table_.column(posterior_->group_name).level(i);
      if (!by_name.contains(name)) order.push_back(name);
      by_name[name].push_back(i);
    }
    for (const std::string& name : order) add(name, number_of(name), by_name[name]);
  }

  [[nodiscard]] std::size_t number_of(const std::string& name) const {
    const std::vector<sympost::Trajectory>& known = posterior_->trajectories;
    const auto found = std::ranges::find(known, name, &sympost::Trajectory::name);
    if (found != known.end()) return found - known.begin();
    if (self_contained() || known[0].name.empty()) return 0;
    throw sympost::InputError(
        {table_.source},
        fmt::format("the data had no {} '{}'; for a new one, give every state with --from{}",
                    posterior_->group_name, name,
                    posterior_->inputs.empty() ? "" : ", and the inputs"));
  }

  const sympost::SystemContents* posterior_;
  sympost::TrajectoryOptions common_;
  sympost::Table table_;
};

std::string trajectory_heading(const sympost::SystemContents& posterior, bool named) {
  const std::vector<std::string> added{"state",       "mean",        "lower", "upper",
                                       "curve_lower", "curve_upper", "median"};
  const auto field = [&](const std::string& name) {
    return csv_field(std::ranges::count(added, name) == 0 ? name : "input_" + name) + ',';
  };
  return fmt::format("{}{}{}\n", named ? field(posterior.group_name) : "", field(posterior.along),
                     fmt::join(added, ","));
}

}  // namespace

void print_trajectories(const Options& options, const sympost::SystemPosterior& posterior) {
  constexpr std::size_t block_bytes = 65536;
  constexpr int digits = 10;
  const Integrations asked(options, posterior.contents());
  std::string text = trajectory_heading(posterior.contents(), asked.named);
  std::set<std::string> told;
  for (const auto& [name, times, settings] : asked.all) {
    const sympost::TrajectoryPrediction p = posterior.predict(times, settings);
    for (const std::string& note : p.notes) {
      if (told.insert(note).second) tell("note", note);
    }
    for (const std::string& warning : p.warnings)
      tell("warning", asked.named ? name + ": " + warning : warning);
    const std::string group = asked.named ? csv_field(name) + ',' : "";
    for (Eigen::Index i = 0; i < times.size(); ++i) {
      for (Eigen::Index j = 0; j < p.mean.cols(); ++j) {
        fmt::format_to(std::back_inserter(text), "{}{},{},", group, times[i],
                       csv_field(posterior.states()[j]));
        end_line(text, digits,
                 {p.mean(i, j), p.lower(i, j), p.upper(i, j), p.curve_lower(i, j),
                  p.curve_upper(i, j), p.median(i, j)});
      }
      if (text.size() > block_bytes) print(std::exchange(text, {}));
    }
  }
  print(text);
}

}  // namespace cli
