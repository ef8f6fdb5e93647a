// The commands `fit` and `score`: from the data to the written results.

#include <functional>
#include <memory>
#include <string>
#include <sympost/io/json.hpp>
#include <sympost/io/npy.hpp>
#include <sympost/io/report.hpp>
#include <utility>

#include "commands.hpp"
#include "console.hpp"
#include "host.hpp"
#include "inputs.hpp"
#include "models.hpp"
#include "outputs.hpp"
#include "processes.hpp"
#include "results.hpp"
#include "search.hpp"

namespace cli {
namespace {

auto extra_fields(const Results& results) {
  decltype(sympost::JsonOptions::extras) fields{{"command", results.command()}};
  if (const auto& best = results.evolution.best) {
    fields["best_individual"] = sympost::to_text(best->formula, results.posterior.vocabulary());
    fields["best_individual_metric"] = metric_name(best->metric);
    fields["best_individual_error"] = best->error;
    fields["best_individual_length"] = static_cast<double>(best->length);
    if (results.test) fields["best_individual_test_error"] = best_individual_test_error(results);
  }
  return fields;
}

std::string json_text(const Results& results) {
  return sympost::to_json(results.posterior, {.top = results.options.top,
                                              .test = results.test ? &*results.test : nullptr,
                                              .extras = extra_fields(results)});
}

std::string report_text(const Results& results, const sympost::Prior& prior) {
  return sympost::to_report(results.posterior, results.data,
                            {.top = results.options.top,
                             .test = results.test ? &*results.test : nullptr,
                             .command = results.command(),
                             .latent_map = latent_map(results.options, prior, results.posterior)});
}

/// One output that fails does not cost the others. Standard output comes last, because a closed
/// pipe ends the program.
void write_results(const Results& results, const sympost::Prior& prior) {
  const Options& options = results.options;
  bool failed = false;
  const auto write = [&](const std::string& path, const std::function<std::string()>& text) {
    failed = !try_to_write(path, text) || failed;
  };
  write(options.json, [&] { return json_text(results); });
  write(options.stats, [&] { return results.evolution.statistics; });
  write(options.draws, [&] { return sympost::to_npy(results.posterior.draws()); });
  write(options.figure, [&] { return sympost::to_figure(results.posterior, results.data); });
  write(options.report, [&] { return report_text(results, prior); });
  print(options.json == "-" ? json_text(results) : summary(results));
  for (const auto& warning : results.posterior.diagnostics().warnings) tell("warning", warning);
  if (results.test) {
    for (const auto& warning : results.test->warnings) {
      tell("warning", results.test->source + ": " + warning);
    }
  }
  if (failed) throw sympost::Error("not all results were saved");
}

void offer_results(Host& host, const Options& options, const std::optional<sympost::Dataset>& test,
                   Outcome outcome) {
  const auto kept = std::make_shared<const Outcome>(std::move(outcome));
  host.products = {
      {"json",
       [=] { return json_text({options, *kept->data, test, kept->posterior, kept->evolution}); }},
      {"draws", [=] { return sympost::to_npy(kept->posterior.draws()); }},
      {"figure", [=] { return sympost::to_figure(kept->posterior, *kept->data); }}};
}

}  // namespace

void run_fit(const Options& options) {
  if (options.command == "fit") start_processes();
  if (process_count() > 1 && (options.data == "-" || options.test == "-")) {
    throw sympost::InputError("every MPI rank reads the data, so it cannot be standard input");
  }
  const bool first = process_rank() == 0;
  if (first) check_outputs(options);
  sympost::Dataset data = read_data(options);
  const auto test = read_test_data(options, data);

  auto outcome = [&]() -> std::optional<Outcome> {
    if (options.command == "score") return score(std::move(data), options);
    catch_stop_signals();
    ProgressLine progress(first);
    return search(std::move(data), options, progress.callback());
  }();
  if (outcome)
    write_results({options, *outcome->data, test, outcome->posterior, outcome->evolution},
                  *outcome->prior);
  if (outcome && current_host != nullptr)
    offer_results(*current_host, options, test, std::move(*outcome));
  finish_processes();
}

}  // namespace cli
