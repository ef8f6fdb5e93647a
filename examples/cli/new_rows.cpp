#include "new_rows.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <iterator>
#include <sympost/io/csv/dates.hpp>
#include <sympost/io/systems.hpp>
#include <utility>

#include "console.hpp"
#include "inputs.hpp"

namespace cli {
namespace {

using sympost::InputError;
using sympost::Posterior;
using sympost::Table;

/// Rounded to 15 digits of the ends, so that 0 and 0.3 are just that.
std::vector<double> points_of(const GridAxis& axis) {
  constexpr double digits = 14;  // after the first
  const double size = std::max(std::abs(axis.first), std::abs(axis.last));
  const double scale = std::pow(10, digits - std::floor(std::log10(size)));
  std::vector<double> points(axis.points, axis.last);
  points[0] = axis.first;
  for (std::size_t i = 1; i + 1 < points.size(); ++i) {
    const double share = static_cast<double>(i) / static_cast<double>(points.size() - 1);
    const double point = std::lerp(axis.first, axis.last, share);
    points[i] = std::isfinite(scale) ? (std::round(point * scale) / scale) + 0.0 : point;
  }
  return points;
}

/// Every combination of the axes' values, with the last axis changing fastest.
Table grid_table(const std::vector<GridAxis>& axes) {
  Table table{.source = "--grid"};
  std::size_t rows = 1;
  for (const GridAxis& axis : axes) rows *= axis.points;
  table.lines.resize(rows);
  std::size_t stride = rows;
  for (const GridAxis& axis : axes) {
    if (table.contains(axis.name)) throw InputError({"--grid"}, axis.name + " is given twice");
    stride /= axis.points;
    sympost::TableColumn& column = table.columns.emplace_back();
    column.name = axis.name;
    if (!axis.level.empty()) {
      column.labels = {axis.level};
      column.label_numbers.assign(rows, 1);
    }
    if (std::isnan(axis.first))
      column.problem = "--grid: " + axis.name + " needs a number, not '" + axis.level + "'";
    const std::vector<double> points = points_of(axis);
    for (std::size_t i = 0; i < rows; ++i) {
      column.values.push_back(points[i / stride % axis.points]);
    }
  }
  return table;
}

Eigen::VectorXd column_of(const Table& table, const std::string& name) {
  const std::vector<double>& values = table.values(name);
  return Eigen::Map<const Eigen::VectorXd>(values.data(), std::ssize(values));
}

/// An input's column is found by its name, or else by its alias. Null if none can be read.
const sympost::TableColumn* input_column(const Table& table, const sympost::Vocabulary& vocabulary,
                                         std::size_t input) {
  const std::string& name = vocabulary.columns()[input];
  const auto found =
      std::ranges::find(table.columns, table.contains(name) ? name : vocabulary.variables()[input],
                        &sympost::TableColumn::name);
  return found != table.columns.end() && found->problem.empty() ? &*found : nullptr;
}

/// The inputs that formulas use, and their values.
struct Inputs {
  std::vector<std::size_t> numbers;
  Eigen::MatrixXd x;
};

/// One that hardly matters may be absent.
Inputs used_inputs(const Table& table, const Posterior& posterior) {
  const sympost::Vocabulary& vocabulary = posterior.vocabulary();
  constexpr double needed_probability = 0.01;
  Inputs inputs;
  std::vector<std::string> names;
  for (std::size_t j = 0; j < vocabulary.columns().size(); ++j) {
    const bool used = std::ranges::any_of(
        posterior.formulas(), [&](const auto& fitted) { return fitted.formula.uses(j); });
    if (posterior.input_probabilities()[j] < needed_probability &&
        (!used || input_column(table, vocabulary, j) == nullptr))
      continue;
    const std::string& name = vocabulary.columns()[j];
    const std::string& alias = vocabulary.variables()[j];
    names.push_back(!table.contains(name) && table.contains(alias) ? alias : name);
    inputs.numbers.push_back(j);
  }
  inputs.x.resize(std::ssize(table.lines), std::ssize(names));
  for (Eigen::Index j = 0; j < inputs.x.cols(); ++j) inputs.x.col(j) = column_of(table, names[j]);
  return inputs;
}

/// Empty if the rows have none; a missing one is the median of the fit's.
Eigen::VectorXd error_bars(const Table& table, const sympost::NoiseModel& noise) {
  if (noise.sigma_name.empty() || !table.contains(noise.sigma_name)) return {};
  Eigen::VectorXd sigma = column_of(table, noise.sigma_name);
  for (Eigen::Index i = 0; i < sigma.size(); ++i) {
    if (std::isnan(sigma[i])) sigma[i] = noise.level;
    if (sigma[i] > 0) continue;
    throw InputError({table.source, table.lines[i]}, "an error bar must be positive");
  }
  return sigma;
}

/// Either a column or its input may lack the unit, and `heading` may have added an apostrophe.
void take_input_names(Table& table, const std::vector<std::string>& inputs) {
  using sympost::detail::full_heading;
  const std::vector<std::string> headings = table.names();
  for (const std::string& input : inputs) {
    if (table.contains(input)) continue;
    for (sympost::TableColumn& column : table.columns) {
      if (std::ranges::count(inputs, column.name) > 0) continue;
      if (column.name == '\'' + input || full_heading(column.name, inputs) == input ||
          full_heading(input, headings) == column.name) {
        column.name = input;
        break;
      }
    }
  }
}

/// A fit to dates knows them as days, of which there are far fewer than 20240131.
void refuse_packed_dates(const Inputs& inputs, const Posterior& posterior, const Table& table) {
  constexpr double most_days = 5e4;
  for (Eigen::Index k = 0; k < inputs.x.cols(); ++k) {
    const std::size_t j = inputs.numbers[k];
    const auto is_date = [](double value) {
      return sympost::detail::packed_date(value).has_value();
    };
    if (j >= posterior.input_ranges().size() || posterior.input_ranges()[j].second > most_days ||
        std::none_of(inputs.x.col(k).begin(), inputs.x.col(k).end(), is_date))
      continue;
    throw InputError({table.source},
                     fmt::format("'{}' looks like dates written as YYYYMMDD; write them as "
                                 "YYYY-MM-DD, or give a file and --packed-dates yes or no",
                                 posterior.vocabulary().columns()[j]));
  }
}

void check_grid_names(const Table& grid, const Posterior& posterior) {
  const sympost::Vocabulary& vocabulary = posterior.vocabulary();
  for (const sympost::TableColumn& axis : grid.columns) {
    if (std::ranges::count(vocabulary.columns(), axis.name) != 0 ||
        vocabulary.find_variable(axis.name) || axis.name == posterior.noise().sigma_name ||
        axis.name == posterior.noise().trials_name ||
        std::ranges::count(posterior.categories(), axis.name, &sympost::Category::name) != 0) {
      continue;
    }
    throw InputError({"--grid"}, fmt::format("'{}' is not an input; the result has {}", axis.name,
                                             fmt::join(vocabulary.variables(), ", ")));
  }
}

/// A category whose column is absent has new levels.
void add_levels(Inputs& inputs, const Table& table, const Posterior& posterior) {
  for (std::size_t c = 0; c < posterior.categories().size(); ++c) {
    const sympost::Category& category = posterior.categories()[c];
    if (!table.contains(category.name)) continue;
    const auto numbers = category.numbers_of(table.column(category.name).levels());
    inputs.numbers.push_back(posterior.vocabulary().columns().size() + c);
    inputs.x.conservativeResize(Eigen::NoChange, inputs.x.cols() + 1);
    std::ranges::copy(numbers, inputs.x.col(inputs.x.cols() - 1).data());
  }
}

/// Empty if the rows have none; a missing one is the median of the fit's.
Eigen::VectorXd trials_of(const Table& table, const sympost::NoiseModel& noise) {
  if (noise.trials_name.empty() || !table.contains(noise.trials_name)) return {};
  Eigen::VectorXd trials = column_of(table, noise.trials_name);
  for (double& count : trials)
    count = std::isnan(count) ? std::round(std::pow(noise.level, -2)) : count;
  return trials;
}

}  // namespace

AnyResult read_any_result(const Options& options) {
  return sympost::read_any_result(read_text(options.result), source_name(options.result));
}

Posterior read_posterior(const Options& options) {
  AnyResult result = read_any_result(options);
  if (auto* posterior = std::get_if<Posterior>(&result)) return std::move(*posterior);
  throw InputError(
      {source_name(options.result)},
      options.command + " takes a result of fit or score; after dynamics, use predict or export");
}

Table read_new_table(const Options& options, const std::vector<std::string>& names) {
  if (options.data.empty() && options.grid.empty())
    throw InputError(options.command + " needs either a DATA file or --grid");
  Options reading = options;
  reading.table.keep_summaries = true;  // a case may well be called "mean"
  reading.table.keep_empty_rows = true;
  Table table = options.grid.empty() ? read_rows(reading) : grid_table(options.grid);
  take_input_names(table, names);
  return table;
}

// A spreadsheet would run a field that starts like a formula.
std::string csv_field(const std::string& name) {
  const bool number = name.find_first_not_of("-0123456789.") == std::string::npos;
  std::string text = !number && name.find_first_of("=+-@\t\r") == 0 ? "'" : "";
  for (const char c : name) text.append(c == '"' ? 2 : 1, c);
  return text.find_first_of(",;\"\r\n") == std::string::npos ? text : '"' + text + '"';
}

void end_line(std::string& text, int digits, std::initializer_list<double> values) {
  for (const double value : values) {
    if (std::isfinite(value)) fmt::format_to(std::back_inserter(text), "{:.{}g}", value, digits);
    text += ',';
  }
  text.back() = '\n';
}

NewRows::NewRows(const Options& given, const Posterior& posterior) {
  const sympost::Vocabulary& vocabulary = posterior.vocabulary();
  std::vector<std::string> names = vocabulary.columns();
  for (const sympost::Category& category : posterior.categories()) names.push_back(category.name);
  table_ = read_new_table(given, names);
  if (!given.grid.empty()) check_grid_names(table_, posterior);
  Inputs inputs = used_inputs(table_, posterior);
  if (!given.table.packed_dates) refuse_packed_dates(inputs, posterior, table_);
  add_levels(inputs, table_, posterior);
  x = std::move(inputs.x);
  options = {.level = given.level,
             .sigma = error_bars(table_, posterior.noise()),
             .inputs = std::move(inputs.numbers),
             .trials = trials_of(table_, posterior.noise())};
  for (std::size_t j = 0; j < names.size(); ++j) {
    if (j < vocabulary.columns().size()) {
      if (const auto* column = input_column(table_, vocabulary, j))
        shown_.push_back({names[j], column, false});
    } else if (table_.contains(names[j])) {
      shown_.push_back({names[j], &table_.column(names[j]), true});
    }
  }
}

std::string NewRows::heading(const std::vector<std::string>& added) const {
  std::string text;
  for (const Shown& shown : shown_)
    text +=
        csv_field(std::ranges::count(added, shown.name) == 0 ? shown.name : "input_" + shown.name) +
        ',';
  return text + fmt::format("{}\n", fmt::join(added, ","));
}

void NewRows::write(std::size_t row, std::string& text) const {
  for (const auto& [name, column, levels] : shown_) {
    if (levels) {
      text += csv_field(column->level(row));
    } else if (std::isfinite(column->values[row])) {
      fmt::format_to(std::back_inserter(text), "{}", column->values[row]);
    }
    text += ',';
  }
}

void NewRows::tell_remarks() const {
  for (const std::string& note : table_.notes) tell("note", note);
  for (const std::string& warning : table_.warnings) tell("warning", warning);
}

}  // namespace cli
