#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <string>
#include <sympost/model/rate_grammar.hpp>
#include <sympost/model/rates/scheme_reader.hpp>
#include <sympost/model/rates/timeline.hpp>
#include <sympost/posterior/systems/system_checks.hpp>
#include <sympost/posterior/systems/system_reader.hpp>
#include <sympost/search/systems/system_search.hpp>
#include <utility>
#include <vector>

namespace sympost {
namespace detail {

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

inline SystemSearch::Choices choices_of(const TimeSeries& data, const DynamicsOptions& options) {
  const auto digest = [](const auto&... values) {
    Writer writer({"fingerprint"});
    writer(values...);
    return hash_bytes(std::move(writer).finish());
  };
  std::vector<std::string> functions;
  for (const Operator& function :
       std::span(options.functions.all()).subspan(OperatorTable().all().size()))
    functions.push_back(function.name);
  return {{"other data", digest(data.states, data.inputs, data.time, data.y, data.u,
                                data.trajectories, options.uses_time)},
          {"other equations", digest(options.equations)},
          {"other starts, bounds or priors",
           digest(options.starts, options.constants, options.initial)},
          {"another noise model", digest(options.scatter)},
          {"another grammar",
           digest(options.grammar ? digest(*options.grammar) : 0, options.operators, functions)},
          {"another release's model of systems", digest(RateProblem::revision, rate_grammar())},
          {"another seed", options.seed},
          {"another number of islands", options.islands}};
}

}  // namespace detail

SYMPOST_API SystemPosterior dynamics(const TimeSeries& data, const DynamicsOptions& options) {
  constexpr double reading_share = 0.1;
  constexpr double most_reading_seconds = 0.4;
  const Stopwatch clock;
  detail::check_run(options);
  detail::require(
      !options.grammar || options.operators.empty(),
      "a list of operators applies to the default grammar; edit your own grammar instead");
  data.validate();
  const detail::SchemeReader reader(options.equations, data, options.functions, options.uses_time);
  const std::vector<double> initial = detail::known_starts(reader, options);
  const TimeSeries ordered = detail::timeline_of(data, reader, options);
  const detail::RateProblem problem(
      ordered, detail::with_constants(reader.schemes(), options),
      {reader.vocabulary(),
       options.grammar ? *options.grammar : rate_grammar(options.operators, options.functions)},
      initial, options.scatter);
  detail::check_size(problem, data.source);
  const double seconds =
      options.seconds == 0 && options.evaluations == 0 ? default_seconds : options.seconds;
  detail::SystemSearch search(problem, options, detail::choices_of(data, options), clock,
                              seconds - std::min(most_reading_seconds, seconds * reading_share));
  search.run();

  SystemContents contents{data.along, reader.states(), data.inputs, data.group_name,
                          problem.series.trajectories};
  contents.diagnostics = {.run = search.record(),
                          .rows = data.rows(),
                          .formulas_met = search.ledger().met(),
                          .notes = ordered.notes,
                          .warnings = data.warnings};
  detail::SystemReader(problem).read(search.ledger(), options.threads, contents);
  if (contents.systems.empty()) {
    throw InputError(
        {data.source},
        "no system could be integrated over the data: each was undefined, exploded or "
        "was too stiff" +
            std::string(
                options.equations.empty()
                    ? ""
                    : "; give starts for the constants, or put a very fast step in equilibrium"));
  }
  contents.diagnostics.run.seconds = clock.seconds();
  detail::check_systems(problem, search.end(), contents);
  return SystemPosterior(std::move(contents));
}

}  // namespace sympost
