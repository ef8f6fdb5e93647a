#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <set>
#include <string>
#include <string_view>
#include <sympost/core/compiled.hpp>
#include <sympost/io/json/reader.hpp>
#include <sympost/model/rates/right_hand_side.hpp>
#include <sympost/posterior/system_posterior.hpp>
#include <utility>
#include <variant>
#include <vector>

namespace sympost {

namespace detail {

inline Eigen::MatrixXd read_matrix(const JsonField& field, std::size_t rows, std::size_t columns) {
  const auto items = field.items();
  field.expect(items.size() == rows, "a list of " + std::to_string(rows) + " rows");
  std::vector<Eigen::VectorXd> lines;  // so that only what the file holds is allocated
  lines.reserve(rows);
  for (const JsonField& item : items) lines.push_back(read_numbers(item, columns));
  Eigen::MatrixXd matrix(rows, columns);
  for (Eigen::Index i = 0; i < matrix.rows(); ++i) matrix.row(i) = lines[i];
  return matrix;
}

inline Trajectory read_trajectory(const JsonField& field, std::size_t inputs) {
  const std::size_t times = field["times"].items().size();
  Trajectory trajectory{field["name"].text(), read_numbers(field["times"], times),
                        read_matrix(field["inputs"], inputs, times).transpose()};
  field["times"].expect(times > 0 && std::ranges::is_sorted(trajectory.time),
                        "a list of times in rising order");
  return trajectory;
}

inline StateNoise read_state_noise(const JsonField& field) {
  return {.level = field["level"].number_or_null(0).value_or(not_a_number),
          .link = {field["knee"].number_or_null(0).value_or(infinity)},
          .correlation = field["correlation"].number(-1, 1),
          .degrees = field["degrees"].number_or_null(1).value_or(infinity),
          .rmse = field["rmse"].number_or_null(0).value_or(not_a_number)};
}

/// Exports turn the names into code, so each must be an identifier that means nothing else.
inline std::vector<FittedConstant> read_system_constants(const JsonField& list,
                                                         Vocabulary& vocabulary) {
  std::vector<FittedConstant> constants;
  for (const JsonField& field : list.items()) {
    const std::string name = field["name"].text();
    field["name"].expect(is_identifier(name) && !vocabulary.find_variable(name) &&
                             vocabulary.add_constant(name) == constants.size() + 1,
                         "a name that nothing else has");
    constants.push_back({name, field["value"].number(), field["sd"].number_or_null(0),
                         field["lower"].number_or_null(), field["upper"].number_or_null()});
  }
  return constants;
}

inline Formula read_equation(const JsonField& field, const FittedSystem& system) {
  std::vector<FittedConstant> own;
  for (const JsonField& place : field["constants"].items()) {
    place.expect(place.count() < system.constants.size(), "a constant's number");
    own.push_back(system.constants[place.count()]);
  }
  return from_postfix(field["code"].text(), own, *system.vocabulary);
}

inline std::vector<SystemStart> read_starts(const JsonField& list, const FittedSystem& system,
                                            const SystemContents& posterior) {
  const std::size_t states = posterior.states.size();
  std::vector<SystemStart> starts;
  for (const JsonField& field : list.items()) {
    SystemStart start{field["trajectory"].count(), field["time"].number(),
                      read_numbers(field["values"], states),
                      read_matrix(field["by_constants"], states, system.constants.size()),
                      read_matrix(field["root"], states, states)};
    const bool next = start.trajectory == (starts.empty() ? 0 : starts.back().trajectory + 1);
    list.expect(next || (!starts.empty() && start.trajectory == starts.back().trajectory &&
                         start.time > starts.back().time),
                "in the order of trajectories and times");
    starts.push_back(std::move(start));
  }
  list.expect(!starts.empty() && starts.back().trajectory + 1 == posterior.trajectories.size(),
              "a list with a start for each trajectory");
  return starts;
}

inline FittedSystem read_system(const JsonField& entry, const SystemContents& posterior,
                                const Vocabulary& variables) {
  const auto vocabulary = std::make_shared<Vocabulary>(variables);
  FittedSystem system{.probability = entry["probability"].number(0, 1),
                      .log_prior = entry["log_prior"].number(),
                      .log_evidence = entry["log_evidence"].number_or_null().value_or(-infinity),
                      .size = entry["size"].count(),
                      .constants = read_system_constants(entry["constants"], *vocabulary),
                      .vocabulary = vocabulary};
  const std::size_t count = system.constants.size();
  system.covariance_root = read_matrix(entry["covariance_root"], count, count);
  const auto equations = entry["equations"].items();
  entry["equations"].expect(equations.size() == posterior.states.size(),
                            "a list with an equation for each state");
  for (const JsonField& field : equations) {
    const Formula& equation = system.equations.emplace_back(read_equation(field, system));
    system.texts.push_back(to_text(equation, *vocabulary));
    system.forms.push_back(to_text(equation, *vocabulary, {.values = false}));
    system.noise.push_back(read_state_noise(field["noise"]));
  }
  system.starts = read_starts(entry["starts"], system, posterior);
  return system;
}

inline SystemPosterior read_system_posterior(const Json& json, const OperatorTable& operators) {
  checked_format(json);
  require(holds_systems(json), "this is a result of fit or score, not of dynamics");
  const JsonField result(json, "");
  const JsonField predictive = result["predictive"];
  SystemContents contents{.along = result["along"].text(),
                          .states = result["states"].texts(),
                          .inputs = predictive["inputs"].texts(),
                          .group_name = result["group"].text(),
                          .diagnostics = read_diagnostics(result["diagnostics"])};
  std::vector<std::string> columns = contents.states;
  columns.insert(columns.end(), contents.inputs.begin(), contents.inputs.end());
  columns.push_back(contents.along);
  result["states"].expect(
      !contents.states.empty() && contents.states.size() <= max_states &&
          std::set(columns.begin(), columns.end()).size() == columns.size(),
      "a list of 1 to " + std::to_string(max_states) + " names that nothing else has");
  const Vocabulary variables(std::move(columns), operators);

  for (const JsonField& range : predictive["state_ranges"].items()) {
    const auto ends = range.items();
    range.expect(ends.size() == 2, "two numbers");
    contents.state_ranges.emplace_back(ends[0].number(), ends[1].number(ends[0].number()));
  }
  predictive["state_ranges"].expect(contents.state_ranges.size() == contents.states.size(),
                                    "a range for each state");
  for (const JsonField& field : predictive["trajectories"].items())
    contents.trajectories.push_back(read_trajectory(field, contents.inputs.size()));
  for (const JsonField& entry : predictive["systems"].items())
    contents.systems.push_back(read_system(entry, contents, variables));
  const auto& systems = contents.systems;
  predictive["systems"].expect(
      !systems.empty() && systems[0].probability > 0 &&
          std::ranges::is_sorted(systems, std::greater(), &FittedSystem::probability),
      "a list in falling order of probability");
  return SystemPosterior(std::move(contents));
}

}  // namespace detail

SYMPOST_API SystemPosterior read_systems(std::string_view text, const std::string& source,
                                         const OperatorTable& operators) {
  return detail::read_json(text, source, [&](const detail::Json& json) {
    return detail::read_system_posterior(json, operators);
  });
}

SYMPOST_API std::variant<Posterior, SystemPosterior> read_any_result(
    std::string_view text, const std::string& source, const OperatorTable& operators) {
  return detail::read_json(
      text, source, [&](const detail::Json& json) -> std::variant<Posterior, SystemPosterior> {
        if (detail::holds_systems(json)) return detail::read_system_posterior(json, operators);
        return detail::read_posterior(json, operators, {});
      });
}

}  // namespace sympost
