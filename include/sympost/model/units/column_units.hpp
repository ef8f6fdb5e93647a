#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <string_view>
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

/// Whether a heading more often means something else by it: C for Celsius or a control, AU for
/// absorbance, N2 for a gas, or 10 min for a condition.
inline bool likelier_a_label(std::string_view text) {
  constexpr std::array<std::string_view, 7> symbols{"C", "F", "G", "H", "P", "S", "AU"};
  const std::size_t digits_end = text.find_first_not_of("0123456789", 1);
  const bool numbered =
      text.size() > 1 && text[0] >= 'A' && text[0] <= 'Z' && digits_end == std::string_view::npos;
  const bool amount = text.starts_with("10") && digits_end != std::string_view::npos &&
                      text.find_first_of("^/*⁰¹²³⁴⁵⁶⁷⁸⁹⁻", digits_end) != digits_end;
  return numbered || amount || std::ranges::count(symbols, text) > 0;
}

/// What cannot be read is only a label, and so is what alone tells two columns apart, as in
/// `Mass (A)` and `Mass (T)`.
inline ColumnUnits units_in_headings(const Dataset& data) {
  const OperatorTable operators;
  const std::vector<std::string> headings = headings_of(data);
  std::map<std::string_view, int> namesakes;
  for (const std::string& heading : headings) ++namesakes[without_unit(heading, operators)];
  ColumnUnits units;
  for (const std::string& heading : headings) {
    const std::string_view text = unit_in(heading, operators);
    const bool label =
        text.empty() || likelier_a_label(text) || namesakes[without_unit(heading, operators)] > 1;
    try {
      units.push_back(label ? std::nullopt : std::optional(read_unit(text)));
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
