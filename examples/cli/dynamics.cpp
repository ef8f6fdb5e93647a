// The command `dynamics`: from a time series to the written results.

#include <algorithm>
#include <string>
#include <sympost/dynamics.hpp>
#include <sympost/io/systems.hpp>
#include <sympost/model/data/headings.hpp>

#include "commands.hpp"
#include "console.hpp"
#include "host.hpp"
#include "inputs.hpp"
#include "outputs.hpp"
#include "processes.hpp"
#include "search.hpp"
#include "system_summary.hpp"

namespace cli {
namespace {

sympost::Scatter scatter_of(const std::string& noise) {
  using enum sympost::Scatter;
  if (noise == "gaussian") return even;
  if (noise == "relative" || noise == "lognormal") return relative;
  return noise == "correlated" ? correlated : automatic;
}

sympost::DynamicsOptions dynamics_options(const Options& options, const sympost::TimeSeries& data) {
  const auto is_time = [&](const std::string& name) {
    return sympost::detail::find_heading(name, {data.along}).has_value();
  };
  return {.seconds = options.seconds,
          .evaluations = options.evaluations,
          .seed = options.seed,
          .threads = options.threads,
          .islands = options.islands,
          .equations = options.equations,
          .starts = options.start,
          .constants = options.constants,
          .initial = options.initial,
          .uses_time = std::ranges::any_of(options.inputs, is_time),
          .scatter = scatter_of(options.noise),
          .grammar = read_grammar(options, data.states.size() + data.inputs.size()),
          .operators = options.operators,
          .checkpoint = options.checkpoint,
          .checkpoint_seconds = options.checkpoint_seconds,
          .resume = options.resume,
          .cluster = process_cluster()};
}

/// Standard output comes last, because a closed pipe ends the program.
void write_systems(const sympost::SystemPosterior& posterior, const sympost::TimeSeries& data,
                   const Options& options) {
  const std::string command =
      options.repeat + " --evaluations " + std::to_string(posterior.diagnostics().run.evaluations);
  const auto json = [posterior, top = options.top, command] {
    return sympost::to_json(posterior, {.top = top, .extras = {{"command", command}}});
  };
  const auto report = [posterior, data, top = options.top, command] {
    return sympost::to_report(posterior, data, {.top = top, .command = command});
  };
  if (current_host != nullptr) current_host->products = {{"json", json}, {"report", report}};
  bool saved = try_to_write(options.json, json);
  saved = try_to_write(options.report, report) && saved;
  print(options.json == "-" ? json() : system_summary(posterior, data, options.top, command));
  for (const std::string& warning : posterior.diagnostics().warnings) tell("warning", warning);
  if (!saved) throw sympost::Error("not all results were saved");
}

}  // namespace

void run_dynamics(const Options& options) {
  start_processes();
  if (process_count() > 1 && options.data == "-")
    throw sympost::InputError("every MPI rank reads the data, so it cannot be standard input");
  const bool first = process_rank() == 0;
  if (first) check_outputs(options);
  const sympost::TimeSeries data = read_series(options);
  const sympost::SystemPosterior posterior = [&] {
    sympost::DynamicsOptions settings = dynamics_options(options, data);
    catch_stop_signals();
    ProgressLine progress(first);
    settings.progress = progress.callback();
    return sympost::dynamics(data, settings);
  }();
  if (first) write_systems(posterior, data, options);
  finish_processes();
}

}  // namespace cli
