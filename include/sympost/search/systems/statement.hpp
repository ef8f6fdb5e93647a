#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <string>
#include <sympost/model/rates/rate_problem.hpp>
#include <sympost/model/rates/scheme_reader.hpp>
#include <sympost/model/rates/timeline.hpp>
#include <sympost/search/dynamics_options.hpp>
#include <vector>

// What the options of dynamics say about its problem, checked against the data and the equations.
namespace sympost::detail {

inline std::vector<Scheme> with_constants(std::vector<Scheme> schemes,
                                          const DynamicsOptions& options) {
  const auto for_each_named = [&](const std::string& name, const auto& change) {
    bool found = false;
    for (Scheme& scheme : schemes) {
      for (Scheme::Constant& constant : scheme.constants) {
        if (constant.name == name) change(constant);
        found = found || constant.name == name;
      }
    }
    require(found, "there is a start, a bound or a prior for " + in_quotes(name) +
                       ", but no equation has a constant of that name");
  };
  for (const auto& entry : options.constants) {
    entry.second.validate(entry.first);
    for_each_named(entry.first, [&](Scheme::Constant& constant) { constant.prior = entry.second; });
  }
  for (const auto& entry : options.starts) {
    require(std::isfinite(entry.second),
            "the start of " + in_quotes(entry.first) + " must be finite");
    for_each_named(entry.first, [&](Scheme::Constant& constant) { constant.start = entry.second; });
  }
  return schemes;
}

inline std::vector<double> known_starts(const SchemeReader& reader,
                                        const DynamicsOptions& options) {
  std::vector<double> values(reader.states().size(), not_a_number);
  for (const auto& [name, value] : options.initial) {
    require(std::isfinite(value), "the initial value of " + in_quotes(name) + " must be finite");
    if (reader.column_named(name) == reader.vocabulary().columns().size() - 1) continue;
    const std::size_t state = reader.column_named(name).value_or(values.size());
    require(state < values.size(),
            "there is an initial value for " + in_quotes(name) + ", which is not a state");
    values[state] = value;
  }
  return values;
}

/// With a row at the time of the known starts.
inline TimeSeries timeline_of(const TimeSeries& data, const SchemeReader& reader,
                              const DynamicsOptions& options) {
  const Timeline timeline(data);
  const std::size_t time = reader.vocabulary().columns().size() - 1;
  for (const auto& [name, value] : options.initial) {
    if (reader.column_named(name) == time) return timeline.series(value);
  }
  if (const auto first = timeline.late_start(); first && !options.initial.empty()) {
    const std::string& name = reader.vocabulary().variables()[time];
    throw InputError({data.source}, "the first row is at " + number_text(*first) +
                                        ", so say when the initial values hold: add " + name +
                                        "=0 or " + name + "=" + number_text(*first) + " to them");
  }
  return timeline.series(std::nullopt);
}

inline void check_size(const RateProblem& problem, const std::string& source) {
  std::size_t needed = std::numeric_limits<std::size_t>::max();
  for (const Scheme& scheme : problem.schemes)
    needed = std::min(needed, scheme.constants.size() + scheme.holes.size());
  for (const Piece& piece : problem.series.levels[0].pieces) {
    needed += std::min<std::size_t>(
        piece.observations,
        std::ranges::count_if(problem.initial, [](double v) { return std::isnan(v); }));
  }
  if (problem.series.observations.size() > needed) return;
  throw InputError({source}, "there are " + std::to_string(problem.series.observations.size()) +
                                 " measurements, and it takes more than " + std::to_string(needed) +
                                 " to fit the starting values and the constants");
}

}  // namespace sympost::detail
