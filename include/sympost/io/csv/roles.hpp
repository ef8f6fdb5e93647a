#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <sympost/core/error.hpp>
#include <sympost/core/suggest.hpp>
#include <sympost/io/csv/categories.hpp>
#include <sympost/io/csv/contents.hpp>
#include <sympost/io/csv/named_columns.hpp>
#include <sympost/io/csv/options.hpp>
#include <vector>

namespace sympost::detail {

/// Positions in a table.
struct ColumnRoles {
  std::vector<std::size_t> inputs;
  std::size_t target = 0;
  std::optional<std::size_t> sigma;
  std::vector<std::size_t> helpers;     ///< the trials, and the error bars of inputs
  std::vector<std::size_t> categories;  ///< any group first

  [[nodiscard]] std::vector<std::size_t> outputs() const {
    std::vector<std::size_t> used = helpers;
    used.push_back(target);
    if (sigma) used.push_back(*sigma);
    return used;
  }

  /// Whether a column has a part other than the target's or an input's.
  [[nodiscard]] bool taken(std::size_t j) const {
    return j == sigma || std::ranges::count(helpers, j) + std::ranges::count(categories, j) > 0;
  }

  [[nodiscard]] std::vector<std::size_t> all() const {
    std::vector<std::size_t> used = inputs;
    for (const std::size_t j : outputs()) used.push_back(j);
    return used;
  }
};

/// Whether a column is used unless the user chooses others. A faulty one is, so that it is refused.
inline bool used_by_default(const TableColumn& column) {
  return column.kind == TableColumn::Kind::numbers || column.kind == TableColumn::Kind::faulty;
}

/// Whether a word of the name is one that error bars go by, as in "err", "sigma_y" or "q SD".
inline bool names_an_error_bar(const std::string& name, const std::string& target) {
  static constexpr auto words = std::to_array<std::string_view>(
      {"err", "error", "errors", "errorbar", "yerr", "xerr", "sd", "se", "sem", "std", "stdev",
       "stddev", "stderr", "sigma", "unc", "uncertainty"});
  const std::string lower = ascii_lower(name);
  if (name == "d" + target || name == "e_" + target) return true;
  if (name.find("\u03C3") != std::string::npos || name.find("\u00B1") != std::string::npos) {
    return true;
  }
  for (std::size_t start = 0; start < lower.size();) {
    const std::size_t end = std::min(lower.find_first_of(" _.-()[]", start), lower.size());
    if (std::ranges::find(words, lower.substr(start, end - start)) != words.end()) return true;
    start = end + 1;
  }
  return false;
}

/// A last column called "err" is seldom what is to be explained.
inline void refuse_error_bar_as_target(const Table& table, std::size_t j) {
  const TableColumn& column = table.columns[j];
  const auto before = std::span(table.columns).first(j);
  if (std::ranges::count_if(before, used_by_default) < 2 ||
      std::ranges::any_of(column.values, [](double value) { return value < 0; }) ||
      !names_an_error_bar(column.name, before.back().name)) {
    return;
  }
  throw InputError({table.source},
                   "the last column, " + in_quotes(column.name) +
                       ", could be the target or its error bars; name it with --target or with "
                       "--sigma-column");
}

inline std::size_t default_target(Table& table, const ColumnRoles& roles,
                                  const CsvOptions& options) {
  bool passed_over = false;
  for (std::size_t j = table.columns.size(); j-- > 0;) {
    const TableColumn& column = table.columns[j];
    if (roles.taken(j)) continue;
    if (std::ranges::find(options.inputs, column.name) != options.inputs.end()) continue;
    if (!used_by_default(column) || is_categorical(column)) {
      passed_over = true;
      continue;
    }
    if (options.sigma_column.empty()) refuse_error_bar_as_target(table, j);
    const bool last = j + 1 == table.columns.size();
    (passed_over ? table.warnings : table.notes)
        .push_back("The target is " + in_quotes(column.name) + ", the last column" +
                   (last ? "" : " that can be") + "; choose another with --target.");
    return table.index(column.name);
  }
  throw InputError({table.source}, "has no column of numbers left to be the target");
}

inline bool never_changes(const TableColumn& column) {
  const auto first = std::ranges::find_if(column.values, [](double v) { return !std::isnan(v); });
  return std::all_of(first, column.values.end(),
                     [&](double v) { return std::isnan(v) || v == *first; });
}

/// The columns that are no inputs, each with its note.
using LeftOut = std::map<std::size_t, std::string>;

inline std::vector<std::size_t> remaining_inputs(const Table& table, const ColumnRoles& roles,
                                                 const LeftOut& left_out) {
  std::vector<std::size_t> inputs;
  for (std::size_t j = 0; j < table.columns.size(); ++j) {
    if (j != roles.target && !roles.taken(j) && !left_out.contains(j)) inputs.push_back(j);
  }
  return inputs;
}

inline LeftOut usually_left_out(const Table& table, const ColumnRoles& roles) {
  using enum TableColumn::Kind;
  LeftOut left_out;
  const auto leave = [&](std::size_t j, const std::string& reason) {
    left_out[j] = "Left out column " + in_quotes(table.columns[j].name) + ", " + reason + ".";
  };
  for (const std::size_t j : remaining_inputs(table, roles, {})) {
    const TableColumn::Kind kind = table.columns[j].kind;
    if (kind == row_names) left_out[j] = "Left out the first column, which holds row names.";
    if (kind == text || (kind == faulty && is_categorical(table.columns[j])))
      leave(j, "which holds text");
    if (kind == empty) leave(j, "which has no values");
    if (kind == truths) leave(j, "which holds true and false; --inputs can keep it");
  }
  const auto leave_unless_all = [&](const auto& unfit, const std::string& reason) {
    const std::vector<std::size_t> inputs = remaining_inputs(table, roles, left_out);
    if (std::ranges::all_of(inputs, unfit)) return;
    for (const std::size_t j : inputs) {
      if (unfit(j)) leave(j, reason + "; --inputs can keep it");
    }
  };
  // Dates are often noted only on a day's first row.
  const auto sparse = [&](std::size_t j) {
    const TableColumn& column = table.columns[j];
    return column.kind == dates &&
           std::ranges::any_of(column.values, [](double v) { return std::isnan(v); });
  };
  leave_unless_all(sparse, "whose dates have gaps");
  // A column that never changes would only stand in for constants.
  const auto fixed = [&](std::size_t j) {
    return table.columns[j].kind != faulty && never_changes(table.columns[j]);
  };
  leave_unless_all(fixed, "which is the same in every row");
  return left_out;
}

/// Leaves out what no formula names, where it cannot be read or would cost a row.
inline void spare_rows(const Table& table, ColumnRoles roles, const std::set<std::size_t>& named,
                       LeftOut& left_out) {
  roles.inputs.assign(named.begin(), named.end());
  const std::vector<std::size_t> needed = roles.all();
  for (const std::size_t j : remaining_inputs(table, roles, left_out)) {
    const TableColumn& column = table.columns[j];
    bool costly = column.kind == TableColumn::Kind::faulty;
    for (std::size_t i = 0; i < table.rows() && !costly; ++i) {
      const auto lacks = [&](std::size_t k) { return std::isnan(table.columns[k].values[i]); };
      costly = lacks(j) && std::ranges::none_of(needed, lacks);
    }
    if (!costly || named.contains(j)) continue;
    left_out[j] = "Left out column " + in_quotes(column.name) +
                  ", which is in no formula and lacks some numbers.";
  }
}

inline std::vector<std::size_t> default_inputs(Table& table, ColumnRoles& roles,
                                               const CsvOptions& options) {
  LeftOut left_out = usually_left_out(table, roles);
  NamedColumns named(table, options.formulas, remaining_inputs(table, roles, left_out),
                     roles.outputs());
  named.count_places();
  for (const std::size_t j : named.columns()) left_out.erase(j);
  if (options.formulas_only && !named.columns().empty())
    spare_rows(table, roles, named.columns(), left_out);

  std::string reason;
  for (const auto& [j, note] : left_out) {
    if (options.categories && is_categorical(table.columns[j])) {
      roles.categories.push_back(j);
    } else {
      table.notes.push_back(note);
    }
    const TableColumn& column = table.columns[j];
    if (column.kind != TableColumn::Kind::row_names)
      reason = column.problem.empty() ? ". " + note : " (" + column.problem + ")";
  }
  std::vector<std::size_t> inputs = remaining_inputs(table, roles, left_out);
  if (inputs.empty()) {
    throw InputError({table.source},
                     "has no column of numbers to be an input, besides the target " +
                         in_quotes(table.columns[roles.target].name) + reason);
  }
  for (const std::size_t j : inputs) {
    const TableColumn& column = table.columns[j];
    if (column.kind == TableColumn::Kind::faulty) {
      throw InputError(column.problem + " (or choose other columns with --inputs)");
    }
    if (column.kind != TableColumn::Kind::row_names) continue;
    table.notes.push_back("The first column, which looks like row names, is the input " +
                          in_quotes(column.name) + ".");
  }
  named.check(inputs);
  return inputs;
}

inline CsvOptions with_full_headings(CsvOptions options, const std::vector<std::string>& headings) {
  for (std::string* name :
       {&options.target, &options.sigma_column, &options.group, &options.trials})
    *name = full_heading(*name, headings);
  for (std::string& name : options.inputs) name = full_heading(name, headings);
  for (auto& [input, bar] : options.input_sigmas) {
    if (std::string* name = std::get_if<std::string>(&bar)) *name = full_heading(*name, headings);
  }
  return options;
}

/// True and false stay numbers where a formula names their column, or where there are no others.
inline void list_named_inputs(const Table& table, const CsvOptions& options, ColumnRoles& roles) {
  Mentions mentions;
  for (const std::string& text : options.formulas) mentions.add(text);
  const bool any_numbers = std::ranges::any_of(options.inputs, [&](const std::string& name) {
    return !is_categorical(table.column(name), true);
  });
  for (const std::string& name : options.inputs) {
    const TableColumn& column = table.column(name);
    if (any_numbers && is_categorical(column, true) && mentions.places.empty() &&
        !mentions.names.contains(Vocabulary({name}).variables()[0])) {
      roles.categories.push_back(&column - table.columns.data());
    } else {
      roles.inputs.push_back(table.index(name));
    }
  }
}

inline ColumnRoles assign_column_roles(Table& table, const CsvOptions& options) {
  const std::vector<std::string> headings = table.names();
  ColumnRoles roles;
  if (!options.sigma_column.empty()) roles.sigma = table.index(options.sigma_column);
  if (!options.trials.empty()) roles.helpers.push_back(table.index(options.trials));
  for (const auto& [input, bar] : options.input_sigmas) {
    const std::string* name = std::get_if<std::string>(&bar);
    if (name != nullptr && std::ranges::count(roles.helpers, table.index(*name)) == 0)
      roles.helpers.push_back(table.index(*name));
  }
  if (!options.group.empty())
    roles.categories.push_back(&table.column(options.group) - table.columns.data());
  list_named_inputs(table, options, roles);
  roles.target =
      options.target.empty() ? default_target(table, roles, options) : table.index(options.target);
  if (options.inputs.empty()) roles.inputs = default_inputs(table, roles, options);

  std::vector<std::size_t> used = roles.all();
  std::vector<std::size_t> named = used;
  named.insert(named.end(), roles.categories.begin(), roles.categories.end());
  std::ranges::sort(named);
  std::ranges::sort(used);
  if (const auto twice = std::ranges::adjacent_find(named); twice != named.end()) {
    throw InputError("column " + in_quotes(table.columns[*twice].name) +
                     " is named twice among --target, --inputs, --group and the columns of errors");
  }
  if (!options.inputs.empty())
    NamedColumns(table, options.formulas, roles.inputs, roles.outputs()).check(roles.inputs);
  for (const std::size_t j : used) {
    const std::string lower = ascii_lower(headings[j]);
    if (table.columns[j].kind == TableColumn::Kind::dates) {
      table.notes.push_back("The dates in " + in_quotes(headings[j]) +
                            " are counted in days since 1 January 1970.");
    } else if (table.columns[j].kind == TableColumn::Kind::truths) {
      table.notes.push_back("In " + in_quotes(headings[j]) +
                            ", true or yes is 1, and false or no 0.");
    } else if (lower == "date" || lower == "datum" || lower == "datetime" || lower == "timestamp") {
      table.notes.push_back("Column " + in_quotes(headings[j]) +
                            " looks like a date, and is used as a plain number.");
    }
  }
  return roles;
}

}  // namespace sympost::detail
