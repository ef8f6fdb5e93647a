#pragma once

#include <algorithm>
#include <cmath>
#include <string>
#include <sympost/core/compiled.hpp>
#include <sympost/io/csv/coded_values.hpp>
#include <sympost/io/csv/roles.hpp>
#include <sympost/model/dataset.hpp>
#include <variant>
#include <vector>

namespace sympost {

namespace detail {

/// The rows that have a value in every used column.
inline std::vector<bool> complete_rows(Table& table, const ColumnRoles& roles) {
  std::vector<bool> complete(table.rows(), true);
  std::vector<std::string> gappy;
  for (const std::size_t j : roles.all()) {
    const TableColumn& column = table.columns[j];
    bool has_gap = false;
    for (std::size_t i = 0; i < table.rows(); ++i) {
      if (!std::isnan(column.values[i])) continue;
      complete[i] = false;
      has_gap = true;
    }
    if (has_gap) gappy.push_back(column.name);
  }
  std::vector<std::size_t> lines;
  for (std::size_t i = 0; i < table.rows(); ++i) {
    if (!complete[i]) lines.push_back(table.lines[i]);
  }
  if (lines.empty()) return complete;
  if (lines.size() == table.rows()) {
    throw InputError({table.source}, "every row lacks a value in one of " + quoted_list(gappy) +
                                         "; choose fewer columns with --inputs");
  }
  constexpr double alarming_share = 0.25;
  const bool many =
      static_cast<double>(lines.size()) > alarming_share * static_cast<double>(table.rows());
  (many ? table.warnings : table.notes)
      .push_back("Left out " + std::to_string(lines.size()) + " of " +
                 std::to_string(table.rows()) + " rows for missing values in " +
                 quoted_list(gappy) + (lines.size() == 1 ? ": line " : ": lines ") +
                 short_list(lines.size(), [&](std::size_t i) { return std::to_string(lines[i]); }) +
                 ".");
  return complete;
}

inline void check_error_bars(const Table& table, std::size_t j, const std::vector<bool>& kept) {
  const TableColumn& column = table.columns[j];
  for (std::size_t i = 0; i < table.rows(); ++i) {
    if (!kept[i] || column.values[i] > 0) continue;
    throw InputError({table.source, table.lines[i]},
                     "the error bar in column " + in_quotes(column.name) + " is " +
                         (column.values[i] == 0 ? "zero" : "negative") + "; it must be positive");
  }
}

/// Remarks on a used column that may not be what the user meant.
inline void review_column(Dataset& data, const std::string& name, const double* values) {
  const double* end = values + data.y.size();
  const bool is_target = name == data.target;
  const std::string subject = (is_target ? "The target " : "The input ") + in_quotes(name);
  if (names_an_error_bar(name, data.target)) {
    data.warnings.push_back(subject + " looks like an error bar; if it is, use --sigma-column" +
                            (is_target ? " and --target." : ", or leave it out with --inputs."));
  }
  const auto [lowest, highest] = std::minmax_element(values, end);
  if (*lowest == *highest) data.notes.push_back(subject + " is the same in every row.");
  if (std::ranges::count(fill_values, *lowest) != 0) {
    data.warnings.push_back(subject + " holds " + number_text(*lowest) +
                            ", which is read as a number; if it means missing, empty those cells.");
  }
}

inline void review_columns(Dataset& data) {
  const auto column = [&](std::size_t j) {
    return data.x.col(static_cast<Eigen::Index>(j)).data();
  };
  const auto same = [&](const double* a, const double* b) {
    return std::equal(a, a + data.y.size(), b);
  };
  for (std::size_t j = 0; j < data.names.size(); ++j) {
    review_column(data, data.names[j], column(j));
    const std::string subject = "The input " + in_quotes(data.names[j]);
    if (same(column(j), data.y.data())) data.warnings.push_back(subject + " equals the target.");
    for (std::size_t k = 0; k < j; ++k) {
      if (!same(column(j), column(k))) continue;
      data.notes.push_back(subject + " equals " + in_quotes(data.names[k]) +
                           ", so the data cannot tell them apart.");
      break;
    }
  }
  review_column(data, data.target, data.y.data());
}

template <class Value>
std::vector<Value> kept_values(std::vector<Value> values, const std::vector<bool>& kept) {
  std::vector<Value> left;
  for (std::size_t i = 0; i < kept.size(); ++i) {
    if (kept[i]) left.push_back(std::move(values[i]));
  }
  return left;
}

/// Turns the target into the share of successes. One that is such a share already is rounded to a
/// whole number of them.
inline void add_trials(Dataset& data, const TableColumn& column, const std::vector<bool>& kept) {
  const std::vector<double> trials = kept_values(column.values, kept);
  const bool shares = data.y.minCoeff() >= 0 && data.y.maxCoeff() <= 1 &&
                      std::ranges::any_of(data.y, [](double y) { return y != std::round(y); });
  data.trials_name = column.name;
  data.trials.resize(data.y.size());
  for (Eigen::Index i = 0; i < data.y.size(); ++i) {
    if (trials[i] < 1 || trials[i] != std::round(trials[i])) {
      throw InputError(
          {data.source, data.lines[i]},
          "the trials in column " + in_quotes(column.name) + " must be a whole, positive number");
    }
    data.trials[i] = trials[i];
    data.y[i] = (shares ? std::round(data.y[i] * trials[i]) : data.y[i]) / trials[i];
  }
  data.notes.push_back("Formulas and predictions give " + in_quotes(data.target) +
                       " as a share of " + in_quotes(column.name) + ".");
}

inline void add_input_sigmas(Dataset& data, const Table& table, const CsvOptions& options,
                             const std::vector<bool>& kept) {
  data.x_sigma.setZero(data.x.rows(), data.x.cols());
  const Vocabulary vocabulary(data.names);
  for (const auto& [input, bar] : options.input_sigmas) {
    const auto j = vocabulary.find_variable(input).value_or(
        std::ranges::find(data.names, full_heading(input, data.names)) - data.names.begin());
    if (j == data.names.size()) {
      throw InputError({data.source}, "there is an error bar for " + in_quotes(input) +
                                          ", which is not an input" +
                                          did_you_mean(input, data.names));
    }
    const std::string* name = std::get_if<std::string>(&bar);
    const std::vector<double> bars = name != nullptr
                                         ? kept_values(table.values(*name), kept)
                                         : std::vector(data.rows(), std::get<double>(bar));
    for (std::size_t i = 0; i < bars.size(); ++i) {
      if (bars[i] < 0)
        throw InputError({data.source, data.lines[i]},
                         "the error bar of " + in_quotes(input) + " is negative");
    }
    std::ranges::copy(bars, data.x_sigma.col(static_cast<Eigen::Index>(j)).data());
  }
}

inline void add_categories(Dataset& data, const Table& table, const ColumnRoles& roles,
                           const std::string& group, const std::vector<bool>& kept) {
  for (const std::size_t j : roles.categories) {
    const TableColumn& column = table.columns[j];
    if (column.labels.empty() && !column.problem.empty()) throw InputError(column.problem);
    data.add_category(column.name, kept_values(column.levels(), kept), column.name == group);
    if (data.categories.back().levels.size() == data.rows()) {
      throw InputError({table.source}, "every row has its own level of " + in_quotes(column.name) +
                                           ", so it makes no groups");
    }
  }
}

}  // namespace detail

SYMPOST_API Dataset to_dataset(Table table, const CsvOptions& given) {
  const CsvOptions options = detail::with_full_headings(given, table.names());
  const detail::ColumnRoles roles = detail::assign_column_roles(table, options);
  const std::vector<bool> kept = detail::complete_rows(table, roles);
  if (roles.sigma) detail::check_error_bars(table, *roles.sigma, kept);
  const auto move_column = [&](std::size_t j, double* out) {
    const std::vector<double> values = std::move(table.columns[j].values);
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (kept[i]) *out++ = values[i];
    }
    return table.columns[j].name;
  };

  Dataset data;
  const Eigen::Index rows = std::count(kept.begin(), kept.end(), true);
  data.x.resize(rows, std::ssize(roles.inputs));
  for (Eigen::Index j = 0; j < data.x.cols(); ++j) {
    data.names.push_back(move_column(roles.inputs[j], data.x.col(j).data()));
  }
  data.y.resize(rows);
  data.target = move_column(roles.target, data.y.data());
  if (roles.sigma) {
    data.sigma.resize(rows);
    data.sigma_name = move_column(*roles.sigma, data.sigma.data());
  }
  for (std::size_t i = 0; i < kept.size(); ++i) {
    if (kept[i]) data.lines.push_back(table.lines[i]);
  }
  const std::vector<std::size_t> used = roles.all();
  for (std::size_t j = 0; j < table.columns.size(); ++j) {
    if (std::ranges::count(used, j) == 0) data.unused.push_back(table.columns[j].name);
  }
  data.source = table.source;
  data.notes = std::move(table.notes);
  data.warnings = std::move(table.warnings);
  detail::add_categories(data, table, roles, options.group, kept);
  if (!options.trials.empty()) detail::add_trials(data, table.column(options.trials), kept);
  if (!options.input_sigmas.empty()) detail::add_input_sigmas(data, table, options, kept);
  data.validate();
  detail::review_columns(data);
  return data;
}

}  // namespace sympost
