#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <string>
#include <sympost/core/compiled.hpp>
#include <sympost/io/csv/series_roles.hpp>
#include <sympost/model/time_series.hpp>
#include <utility>
#include <vector>

namespace sympost {

namespace detail {

/// A measurement without a time cannot be placed, so its row is left out, with a warning.
inline std::vector<Eigen::Index> timed_rows(Table& table, const SeriesRoles& roles) {
  const TableColumn& time = table.columns[roles.along];
  std::vector<Eigen::Index> rows;
  std::vector<std::size_t> lost;
  for (Eigen::Index i = 0; i < std::ssize(time.values); ++i) {
    const auto measured = [&](std::size_t j) { return !std::isnan(table.columns[j].values[i]); };
    if (measured(roles.along)) {
      rows.push_back(i);
    } else if (std::ranges::any_of(roles.states, measured)) {
      lost.push_back(table.lines[i]);
    }
  }
  if (!lost.empty()) {
    table.warnings.push_back(
        (lost.size() == 1 ? "Left out line " : "Left out lines ") +
        short_list(lost.size(), [&](std::size_t i) { return std::to_string(lost[i]); }) +
        ", for a missing value in " + in_quotes(time.name) + ".");
  }
  return rows;
}

inline std::vector<std::string> trajectory_names(const Table& table, const TableColumn& column,
                                                 const std::vector<Eigen::Index>& rows) {
  if (column.labels.empty() && !column.problem.empty()) throw InputError(column.problem);
  std::vector<std::string> names;
  names.reserve(rows.size());
  for (const Eigen::Index i : rows) {
    if (std::isnan(column.values[i]) && (column.labels.empty() || column.label_numbers[i] == 0)) {
      throw InputError({table.source, table.lines[i]},
                       "column " + in_quotes(column.name) +
                           " is empty; every row needs the name of its trajectory");
    }
    names.push_back(column.level(i));
  }
  return names;
}

}  // namespace detail

SYMPOST_API TimeSeries to_time_series(Table table, const SeriesOptions& options) {
  const detail::SeriesRoles roles(table, options);
  const std::vector<Eigen::Index> rows = detail::timed_rows(table, roles);
  const auto values = [&](std::size_t j) -> Eigen::VectorXd {
    const TableColumn& column = table.columns[j];
    if (column.kind == TableColumn::Kind::dates) {
      table.notes.push_back("The dates in " + detail::in_quotes(column.name) +
                            " are counted in days since 1 January 1970.");
    }
    return Eigen::Map<const Eigen::VectorXd>(column.values.data(), std::ssize(column.values))(rows);
  };
  const auto matrix = [&](const std::vector<std::size_t>& columns,
                          std::vector<std::string>& names) {
    Eigen::MatrixXd all(rows.size(), columns.size());
    for (Eigen::Index k = 0; k < all.cols(); ++k) {
      all.col(k) = values(columns[k]);
      names.push_back(table.columns[columns[k]].name);
    }
    return all;
  };

  TimeSeries data{.time = values(roles.along),
                  .along = table.columns[roles.along].name,
                  .source = table.source};
  data.y = matrix(roles.states, data.states);
  data.u = matrix(roles.inputs, data.inputs);
  if (roles.group) {
    data.group_name = table.columns[*roles.group].name;
    data.trajectories = detail::trajectory_names(table, table.columns[*roles.group], rows);
  }
  for (const Eigen::Index i : rows) data.lines.push_back(table.lines[i]);
  for (std::size_t j = 0; j < table.columns.size(); ++j) {
    if (!roles.taken(j)) data.unused.push_back(table.columns[j].name);
  }
  data.notes = std::move(table.notes);
  data.warnings = std::move(table.warnings);
  data.validate();
  return data;
}

}  // namespace sympost
