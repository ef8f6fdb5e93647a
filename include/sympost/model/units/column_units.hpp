#pragma once

#include <algorithm>
#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <sympost/model/data/headings.hpp>
#include <sympost/model/dataset.hpp>
#include <sympost/model/units/reader.hpp>
#include <vector>

namespace sympost::detail {

/// Those of the inputs and then of the target, where they are known.
using ColumnUnits = std::vector<std::optional<Unit>>;

inline std::vector<std::string> headings_of(const Dataset& data) {
  std::vector<std::string> headings = data.names;
  headings.push_back(data.target);
  return headings;
}

/// What cannot be read is only a label.
inline ColumnUnits units_in_headings(const Dataset& data) {
  const OperatorTable operators;
  ColumnUnits units;
  for (const std::string& heading : headings_of(data)) {
    const std::string_view text = unit_in(heading, operators);
    try {
      units.push_back(text.empty() ? std::nullopt : std::optional(read_unit(text)));
    } catch (const InputError&) {
      units.emplace_back();
    }
  }
  return units;
}

/// A unit may also be stated for a column that the fit leaves out.
inline void state_units(ColumnUnits& units, const std::map<std::string, std::string>& stated,
                        const Dataset& data) {
  const std::vector<std::string> headings = headings_of(data);
  std::vector<std::string> others = data.unused;
  others.insert(others.end(), {data.sigma_name, data.trials_name});
  for (const Category& category : data.categories) others.push_back(category.name);
  std::vector<bool> done(headings.size());
  for (const auto& [name, text] : stated) {
    const auto column = find_heading(name, headings);
    require(column || find_heading(name, others), "there is a unit for " + in_quotes(name) +
                                                      ", but no column of that name" +
                                                      did_you_mean(name, headings));
    try {
      const Unit unit = read_unit(text);
      if (!column) continue;
      require(!done[*column], "it has two units");
      done[*column] = true;
      units[*column] = unit;
    } catch (const InputError& error) {
      throw InputError({"the column " + in_quotes(name)}, error.what());
    }
  }
}

}  // namespace sympost::detail
