#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <sympost/api/declarations.hpp>
#include <sympost/model/units/column_units.hpp>
#include <sympost/model/units/units.hpp>
#include <utility>

namespace sympost::detail {

/// Adds the constraint of the options' units, if any column has one, and a note on them. Who brings
/// a prior of their own does not expect headings to change it, so those weigh only `by_default`.
inline void add_units(Scoring& scoring, Dataset& data, const FitOptions& options, bool by_default) {
  ColumnUnits units =
      options.heading_units ? units_in_headings(data) : ColumnUnits(data.names.size() + 1);
  state_units(units, options.units, data);
  const auto known = [](const std::optional<Unit>& unit) { return unit.has_value(); };
  if (std::ranges::none_of(units, known)) return;
  if (data.trials.size() > 0) units.back() = Unit();

  const bool stated = !options.units.empty();
  const auto weight = by_default ? Units::Weight::grammar
                      : stated   ? Units::Weight::other
                                 : Units::Weight::none;
  constexpr std::size_t most_named = 5;
  const std::vector<std::string> headings = headings_of(data);
  std::string unknown;
  for (std::size_t j = 0, count = 0; j < units.size() && count <= most_named; ++j) {
    if (known(units[j])) continue;
    unknown += count == 0 ? "" : ", ";
    unknown += ++count > most_named ? "..." : in_quotes(headings[j]);
  }
  if (weight != Units::Weight::none && !stated)
    data.notes.emplace_back("The units in the headings are part of the prior (see --units).");
  if (weight != Units::Weight::none && !unknown.empty())
    data.notes.push_back("No unit is known for " + unknown + ".");

  if (!scoring.forward.direct()) units.back().reset();  // the formula is not the measurement
  scoring.constraints.emplace_back(Units(std::move(units), weight, stated));
}

}  // namespace sympost::detail
