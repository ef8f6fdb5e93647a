#pragma once

#include <algorithm>
#include <string>
#include <sympost/posterior/systems/system_checks.hpp>
#include <sympost/posterior/systems/system_reader.hpp>
#include <sympost/search/systems/statement.hpp>
#include <sympost/search/systems/system_search.hpp>
#include <utility>
#include <vector>

namespace sympost {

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
