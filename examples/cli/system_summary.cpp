#include "system_summary.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <sympost/io/report/system_wording.hpp>
#include <sympost/io/systems.hpp>
#include <vector>

#include "columns.hpp"
#include "console.hpp"

namespace cli {
namespace {

using sympost::FittedSystem;

std::string series_read(const sympost::SystemPosterior& posterior,
                        const sympost::TimeSeries& data) {
  const sympost::SystemContents& contents = posterior.contents();
  const sympost::Vocabulary& vocabulary = *posterior.best().vocabulary;
  const auto named = [&](std::size_t first, std::size_t end) {
    Cells lines;
    const std::vector<std::string>& names = vocabulary.variables();
    for (std::size_t j = first; j < end; ++j) {
      if (j == first) lines.emplace_back();
      lines[0] += (j == first ? "" : ", ") + names[j];
      if (names[j] != vocabulary.columns()[j])
        lines.push_back(fmt::format("{} is the column '{}'", names[j], vocabulary.columns()[j]));
    }
    return lines;
  };
  std::string rows = data.source + ", " + sympost::count_text(data.rows(), "row");
  if (contents.trajectories.size() > 1)
    rows += fmt::format(" in {} trajectories by {}", contents.trajectories.size(), data.group_name);
  const std::size_t states = contents.states.size();
  const std::size_t time = states + contents.inputs.size();
  return labelled("Data", {rows}) + labelled("Along", named(time, time + 1)) +
         labelled("States", named(0, data.states.size())) +
         labelled("Unobserved", named(data.states.size(), states)) +
         labelled("Inputs", named(states, time)) + labelled("Notes", contents.diagnostics.notes);
}

/// `rates` has a text for each state.
Cells equation_lines(const FittedSystem& system, Cells rates) {
  for (std::size_t i = 0; i < rates.size(); ++i)
    rates[i] = system.vocabulary->variables()[i] + "' = " + rates[i];
  return rates;
}

std::string system_ranking(const std::vector<FittedSystem>& systems, std::size_t top) {
  std::vector<Cells> rows{{"rank", "probability", "equations"}};
  double rest = 1;
  for (std::size_t k = 0; k < std::min(top, systems.size()); ++k) {
    const std::size_t first = rows.size();
    for (const std::string& line : equation_lines(systems[k], sympost::readable_texts(systems[k])))
      rows.push_back({"", "", line});
    rows[first][0] = std::to_string(k + 1);
    rows[first][1] = sympost::probability_text(systems[k].probability);
    rest -= systems[k].probability;
  }
  if (rest >= sympost::least_shown_probability)
    rows.push_back({"", sympost::probability_text(rest), "all others"});
  return "\nMost probable systems\n" + aligned(rows);
}

std::string system_constants(const FittedSystem& system) {
  if (system.constants.empty()) return "";
  std::vector<Cells> rows{{"name", "value", "standard error", "95% interval"}};
  for (const sympost::FittedConstant& constant : system.constants) {
    const auto [value, error, interval] = sympost::constant_texts(constant);
    rows.push_back({constant.name, value, error, interval});
  }
  return fmt::format("\nConstants of {}\n{}",
                     fmt::join(equation_lines(system, system.forms), "\n             "),
                     aligned(rows));
}

std::string starting_values(const sympost::SystemPosterior& posterior) {
  constexpr std::size_t most_trajectories = 12;  // the JSON and the report have all
  std::vector<Cells> rows = sympost::start_texts(posterior.best(), posterior.contents());
  const std::size_t hidden = rows.size() - std::min(rows.size(), 1 + most_trajectories);
  rows.resize(rows.size() - hidden);
  for (Cells& row : rows) row.emplace_back();  // so that the last state is aligned too
  return "\nStarting values, with standard errors\n" + aligned(rows) +
         (hidden > 0 ? fmt::format("  and {} more\n", hidden) : "");
}

}  // namespace

std::string system_summary(const sympost::SystemPosterior& posterior,
                           const sympost::TimeSeries& data, std::size_t top,
                           const std::string& command) {
  return printable(series_read(posterior, data) + system_ranking(posterior.systems(), top) +
                   system_constants(posterior.best()) + starting_values(posterior) + '\n' +
                   labelled("Noise", sympost::noise_text(posterior.best())) +
                   labelled("Search", sympost::search_text(posterior.diagnostics(), "system")) +
                   labelled("Repeat", {command}));
}

}  // namespace cli
