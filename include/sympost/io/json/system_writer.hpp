#pragma once

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <string>
#include <sympost/core/compiled.hpp>
#include <sympost/io/export/system_parts.hpp>
#include <sympost/io/json/writer.hpp>
#include <sympost/posterior/system_posterior.hpp>
#include <vector>

namespace sympost {

namespace detail {

inline Json list_of(const Eigen::VectorXd& values) {
  return std::vector(values.begin(), values.end());
}

inline Json json_of(const StateNoise& noise) {
  return {{"level", noise.level},
          {"knee", noise.link.knee},
          {"correlation", noise.correlation},
          {"degrees", noise.degrees},
          {"rmse", noise.rmse}};
}

/// What both accounts of a system have.
inline Json figures_of(const FittedSystem& system) {
  Json constants = Json::array();
  for (const FittedConstant& constant : system.constants) {
    constants.push_back({{"name", constant.name}});
    constants.back().update(json_of(constant));
  }
  return {{"probability", system.probability},
          {"log_prior", system.log_prior},
          {"log_evidence", system.log_evidence},
          {"size", system.size},
          {"constants", std::move(constants)}};
}

/// One expression, or a tuple of several.
inline std::string python_tuple(const std::vector<std::string>& texts) {
  std::string text = texts[0];
  for (std::size_t i = 1; i < texts.size(); ++i) text += ", " + texts[i];
  return texts.size() == 1 ? text : '(' + text + ')';
}

/// For people and their scripts, so by name.
inline Json json_of(const FittedSystem& system, const SystemContents& posterior) {
  const auto by_state = [&](const auto& value) {
    Json object = Json::object();
    for (Eigen::Index i = 0; i < std::ssize(posterior.states); ++i)
      object[posterior.states[i]] = value(i);
    return object;
  };
  Json entry{{"formula", python_tuple(system.texts)},
             {"form", python_tuple(system.forms)},
             {"equations", by_state([&](Eigen::Index i) { return system.texts[i]; })},
             {"forms", by_state([&](Eigen::Index i) { return system.forms[i]; })}};
  entry.update(figures_of(system));
  entry["noise"] = by_state([&](Eigen::Index i) { return json_of(system.noise[i]); });
  for (const SystemStart& start : system.starts) {
    entry["starts"].push_back({{"trajectory", posterior.trajectories[start.trajectory].name},
                               {"time", start.time},
                               {"states", by_state([&](Eigen::Index i) {
                                  return Json{{"value", start.values[i]}, {"sd", start.sd(i)}};
                                })}});
  }
  return entry;
}

/// With all that it takes to rebuild the system.
inline Json whole_json_of(const FittedSystem& system) {
  Json entry = figures_of(system);
  entry["covariance_root"] = rows_of(system.covariance_root);
  std::vector<std::size_t> places(system.constants.size());
  std::iota(places.begin(), places.end(), std::size_t{0});
  for (std::size_t i = 0; i < system.equations.size(); ++i) {
    const Formula& equation = system.equations[i];
    entry["equations"].push_back({{"code", to_postfix(equation, system.vocabulary->operators())},
                                  {"constants", in_equation(equation, places)},
                                  {"noise", json_of(system.noise[i])}});
  }
  for (const SystemStart& start : system.starts) {
    entry["starts"].push_back({{"trajectory", start.trajectory},
                               {"time", start.time},
                               {"values", list_of(start.values)},
                               {"by_constants", rows_of(start.by_constants)},
                               {"root", rows_of(start.root)}});
  }
  return entry;
}

inline Json predictive_json_of(const SystemContents& posterior) {
  Json entry{{"inputs", posterior.inputs}, {"state_ranges", Json::array()}};
  for (const auto& [low, high] : posterior.state_ranges)
    entry["state_ranges"].push_back(Json::array({low, high}));
  for (const Trajectory& trajectory : posterior.trajectories) {
    entry["trajectories"].push_back({{"name", trajectory.name},
                                     {"times", list_of(trajectory.time)},
                                     {"inputs", rows_of(trajectory.u.transpose())}});
  }
  for (const FittedSystem& system : posterior.systems)
    entry["systems"].push_back(whole_json_of(system));
  return entry;
}

}  // namespace detail

SYMPOST_API std::string to_json(const SystemPosterior& posterior, const JsonOptions& options) {
  using detail::Json;
  detail::require(options.test == nullptr, "a result of dynamics takes no test data");
  const SystemContents& contents = posterior.contents();
  Json result{{"format", detail::result_format},
              {"along", contents.along},
              {"states", contents.states},
              {"group", contents.group_name},
              {"variables", Json::object()},
              {"formulas", Json::array()},
              {"inputs", Json::object()},
              {"diagnostics", detail::json_of(contents.diagnostics)},
              {"predictive", detail::predictive_json_of(contents)}};
  const Vocabulary& vocabulary = *posterior.best().vocabulary;
  for (std::size_t j = 0; j < vocabulary.columns().size(); ++j) {
    const std::string& column = vocabulary.columns()[j];
    if (vocabulary.variables()[j] != column)
      result["variables"][vocabulary.variables()[j]] = column;
  }
  for (std::size_t i = 0; i < std::min(options.top, contents.systems.size()); ++i)
    result["formulas"].push_back(detail::json_of(contents.systems[i], contents));
  for (std::size_t j = 0; j < contents.inputs.size(); ++j) {
    const auto uses = [&](const Formula& f) { return f.uses(contents.states.size() + j); };
    double probability = 0;
    for (const FittedSystem& system : contents.systems)
      probability += std::ranges::any_of(system.equations, uses) ? system.probability : 0;
    result["inputs"][contents.inputs[j]] = std::min(probability, 1.0);
  }
  return detail::result_text(std::move(result), options);
}

}  // namespace sympost
