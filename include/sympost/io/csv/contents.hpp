#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <sympost/core/error.hpp>
#include <sympost/core/number_text.hpp>
#include <sympost/core/suggest.hpp>
#include <sympost/model/data/headings.hpp>
#include <vector>

namespace sympost {

struct TableColumn {
  enum class Kind {
    numbers,
    faulty,     ///< numbers, but with a cell that cannot be read: an error to whoever uses it
    text,       ///< names and the like
    empty,      ///< every value is missing
    row_names,  ///< the unnamed first column that R and pandas write
    dates,      ///< in days since 1 January 1970
    truths,     ///< true and false, as 1 and 0
  };

  std::string name;
  Kind kind = Kind::numbers;
  std::vector<double> values;       ///< one for each row, NaN where missing or unreadable
  std::string problem;              ///< for faulty, text and empty columns: the place and the cause
  std::vector<std::string> labels;  ///< the distinct cells, unless there are over 100,000
  /// For each row, its cell's place among those, from 1; or 0 if it is not there.
  std::vector<std::uint32_t> label_numbers;
  bool spelled = true;      ///< whether the labels include every number
  bool quantities = false;  ///< the texts are numbers with a unit

  /// A cell as the name of a level.
  [[nodiscard]] std::string level(std::size_t row) const {
    if (!labels.empty() && label_numbers[row] != 0 && (spelled || std::isnan(values[row])))
      return labels[label_numbers[row] - 1];
    return std::isnan(values[row]) ? "(missing)" : detail::number_text(values[row] + 0.0, 15);
  }
  [[nodiscard]] std::vector<std::string> levels() const {
    std::vector<std::string> all(values.size());
    for (std::size_t i = 0; i < all.size(); ++i) all[i] = level(i);
    return all;
  }
};

namespace detail {

/// The first few of `count` items, separated by commas.
template <class Item>
std::string short_list(std::size_t count, const Item& item) {
  constexpr std::size_t shown = 12;
  std::string text;
  for (std::size_t i = 0; i < std::min(count, shown); ++i) text += (i > 0 ? ", " : "") + item(i);
  return count > shown ? text + " and " + std::to_string(count - shown) + " more" : text;
}

inline std::string quoted_list(const std::vector<std::string>& names) {
  return short_list(names.size(), [&](std::size_t i) { return in_quotes(names[i]); });
}

/// The heading that `name` stands for, or else `name`.
inline std::string full_heading(std::string_view name, const std::vector<std::string>& headings) {
  const auto place = name.empty() ? std::nullopt : find_heading(name, headings);
  return place ? headings[*place] : std::string(name);
}

}  // namespace detail

/// A file's columns, before any is given a role.
struct Table {
  std::string source;
  std::vector<TableColumn> columns;  ///< in the file's order, with distinct names
  std::vector<std::size_t> lines;    ///< the line on which each row starts
  std::vector<std::string> notes;    ///< what was assumed or skipped
  std::vector<std::string> warnings;

  [[nodiscard]] std::size_t rows() const { return lines.size(); }

  [[nodiscard]] std::vector<std::string> names() const {
    std::vector<std::string> all(columns.size());
    std::ranges::transform(columns, all.begin(), &TableColumn::name);
    return all;
  }

  [[nodiscard]] bool contains(std::string_view name) const {
    return std::ranges::find(columns, name, &TableColumn::name) != columns.end();
  }

  /// Throws if there is none of that name, suggesting one.
  [[nodiscard]] const TableColumn& column(std::string_view name) const {
    const auto found = std::ranges::find(columns, name, &TableColumn::name);
    if (found != columns.end()) return *found;
    throw InputError({source}, "has no column " + detail::in_quotes(name) + " (it has " +
                                   detail::quoted_list(names()) + ")" +
                                   did_you_mean(name, names()));
  }

  /// The position of a column of numbers. It also throws if that has a cell that cannot be read.
  [[nodiscard]] std::size_t index(std::string_view name) const {
    const TableColumn& found = column(name);
    if (!found.problem.empty()) throw InputError(found.problem);
    return &found - columns.data();
  }

  /// A column's values, with NaN for missing ones. Throws as `index` does.
  [[nodiscard]] const std::vector<double>& values(std::string_view name) const {
    return columns[index(name)].values;
  }
};

}  // namespace sympost
