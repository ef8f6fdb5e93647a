#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <sympost/core/compiled.hpp>
#include <sympost/io/json/format.hpp>
#include <sympost/io/json/options.hpp>
#include <sympost/posterior/level_table.hpp>
#include <sympost/posterior/test_errors.hpp>
#include <variant>

namespace sympost {

namespace detail {

// The library writes a number that is not finite as null.
inline Json json_of(const std::optional<double>& value) { return value.value_or(not_a_number); }

inline Json json_of(const FittedConstant& constant) {
  return {{"value", constant.value},
          {"sd", json_of(constant.sd)},
          {"lower", json_of(constant.lower)},
          {"upper", json_of(constant.upper)}};
}

inline Json json_of(const FittedFormula& fitted, const Dataset* test = nullptr) {
  Json entry{{"formula", fitted.text},
             {"form", fitted.form},
             {"probability", fitted.probability},
             {"log_prior", fitted.log_prior},
             {"log_evidence", fitted.log_evidence},
             {"rmse", fitted.rmse}};
  if (test != nullptr)
    entry["test_rmse"] = fitted.log_evidence > -infinity ? rmse(fitted, *test) : not_a_number;
  if (!fitted.name.empty()) {
    entry["name"] = fitted.name;
    entry["synonyms"] = fitted.synonyms;
  }
  entry["size"] = fitted.size;
  entry["spellings"] = fitted.spellings;
  entry["sampled"] = fitted.sample.has_value();
  Json& constants = entry["constants"] = Json::array();
  for (const FittedConstant& constant : fitted.constants) {
    constants.push_back({{"name", constant.name}});
    constants.back().update(json_of(constant));
    if (!constant.unit.empty()) constants.back()["unit"] = constant.unit;
  }
  // An ordered object would search its keys for each of thousands of levels.
  for (const LevelConstant& own : level_constants(fitted)) {
    Json& groups = constants[own.constant]["groups"];
    if (groups.is_null()) groups = Json::object();
    groups.get_ref<Json::object_t&>().emplace_back(own.fitted.name, json_of(own.fitted));
  }
  return entry;
}

inline Json rows_of(const Eigen::MatrixXd& matrix) {
  Json rows = Json::array();
  for (Eigen::Index i = 0; i < matrix.rows(); ++i) {
    Json& row = rows.emplace_back(Json::array());
    for (Eigen::Index j = 0; j < matrix.cols(); ++j) row.push_back(matrix(i, j));
  }
  return rows;
}

inline Json json_of(const LevelConstants& part) {
  Json roots = Json::array();
  for (const Eigen::MatrixXd& root : part.roots) roots.push_back(rows_of(root));
  return {{"category", part.category},
          {"spread", std::vector(part.spread.begin(), part.spread.end())},
          {"together", std::vector(part.together.begin(), part.together.end())},
          {"offsets", rows_of(part.offsets)},
          {"roots", std::move(roots)}};
}

/// With all that it takes to rebuild the formula.
inline Json whole_json_of(const FittedFormula& fitted, const Dataset* test = nullptr) {
  Json entry = json_of(fitted, test);
  entry["code"] = to_postfix(fitted.formula, fitted.vocabulary->operators());
  entry["noise"] = fitted.noise;
  entry["degrees"] = fitted.degrees;
  entry["named_constants"] = fitted.vocabulary->constants();
  entry["noise_model"] = fitted.noise_model;
  Json& alternatives = entry["alternatives"] = Json::array();
  for (const FittedFormula& other : fitted.alternatives)
    alternatives.push_back(whole_json_of(other));
  entry["covariance_root"] = fitted.covariance_root ? rows_of(*fitted.covariance_root) : Json();
  for (const LevelConstants& part : fitted.by_level.categories)
    entry["by_level"].push_back(json_of(part));
  if (!fitted.by_level.empty() && fitted.covariance_root)
    entry["base_root"] = rows_of(fitted.by_level.base_root);
  if (fitted.sample) {
    entry["draws"] = rows_of(fitted.sample->constants);
    entry["noise_draws"] = std::vector(fitted.sample->noise.begin(), fitted.sample->noise.end());
  }
  return entry;
}

inline Json json_of(const NoiseModel& noise) {
  Json entry{{"kind", noise_kind_names[static_cast<std::size_t>(noise.kind)]},
             {"known", noise.known},
             {"level", noise.level},
             {"degrees", noise.degrees},
             {"sigma_column", noise.sigma_name},
             {"probability", noise.probability},
             {"knee", noise.link.knee},
             {"process_variance", noise.process_variance}};
  if (const auto& law = noise.counts) {
    entry["counts"] = {{"of_trials", law->of_trials},
                       {"trials_column", noise.trials_name},
                       {"even", law->dispersion.even},
                       {"growing", law->dispersion.growing}};
  }
  return entry;
}

/// Without the time taken, so that one seed and amount of work give one file.
inline Json json_of(const Diagnostics& diagnostics) {
  const RunRecord& run = diagnostics.run;
  return {{"evaluations", run.evaluations},
          {"by_engine", run.by_engine},
          {"ranks", run.ranks},
          {"resumed_from", run.resumed_from},
          {"seed", run.seed},
          {"rows", diagnostics.rows},
          {"formulas_met", diagnostics.formulas_met},
          {"prior", run.equal_priors    ? "equal"
                    : run.prior_by_size ? "size"
                                        : "grammar"},
          {"exhausted", run.exhausted},
          {"interrupted", run.interrupted},
          {"missing_mass", json_of(diagnostics.missing_mass)},
          {"disagreement", json_of(diagnostics.disagreement)},
          {"unmet", diagnostics.unmet},
          {"notes", diagnostics.notes},
          {"warnings", diagnostics.warnings}};
}

inline Json predictive_json_of(const Posterior& posterior, std::size_t top) {
  constexpr std::size_t least_formulas = 20;
  const std::size_t count =
      std::max({top, least_formulas,
                predictive_formulas(posterior.formulas(), posterior.diagnostics().unmet).size()});
  Json formulas = Json::array();
  for (const FittedFormula& fitted : posterior.top(count))
    formulas.push_back(whole_json_of(fitted));
  Json noise_models = Json::array();
  for (const NoiseModel& noise : posterior.noise_models()) noise_models.push_back(json_of(noise));
  return {{"inputs", posterior.vocabulary().columns()},
          {"named_constants", posterior.vocabulary().constants()},
          {"noise", json_of(posterior.noise())},
          {"noise_models", std::move(noise_models)},
          {"input_ranges", posterior.input_ranges()},
          {"forward_model", posterior.best().forward.name},
          {"formulas", std::move(formulas)}};
}

inline std::string result_text(Json result, const JsonOptions& options) {
  for (const auto& [name, value] : options.extras) {
    require(!result.contains(name), "a result has a field " + in_quotes(name) + " of its own");
    result[name] = std::visit([](const auto& held) { return Json(held); }, value);
  }
  return result.dump(1, ' ', false, Json::error_handler_t::replace) + '\n';
}

}  // namespace detail

SYMPOST_API std::string to_json(const Posterior& posterior, const JsonOptions& options) {
  using detail::Json;
  const Vocabulary& vocabulary = posterior.vocabulary();
  Json result{
      {"format", detail::result_format}, {"target", posterior.target()},
      {"variables", Json::object()},     {"formulas", Json::array()},
      {"inputs", Json::object()},        {"noise", detail::json_of(posterior.noise())},
      {"front", Json::array()},          {"diagnostics", detail::json_of(posterior.diagnostics())}};
  for (std::size_t j = 0; j < vocabulary.columns().size(); ++j) {
    const std::string& column = vocabulary.columns()[j];
    if (vocabulary.variables()[j] != column)
      result["variables"][vocabulary.variables()[j]] = column;
    result["inputs"][column] = posterior.input_probabilities()[j];
  }
  for (std::size_t c = 0; const Category& category : posterior.categories()) {
    const double probability = posterior.category_probabilities()[c++];
    if (!category.group) result["inputs"][category.name] = probability;
    result["categories"].push_back({{"name", category.name},
                                    {"group", category.group},
                                    {"probability", probability},
                                    {"levels", category.levels}});
  }
  if (const auto& [linear, log_linear] = posterior.baselines(); !std::isnan(linear))
    result["baselines"] = {{"linear", linear}, {"log_linear", log_linear}};
  for (const FittedFormula& fitted : posterior.top(options.top)) {
    result["formulas"].push_back(detail::json_of(fitted, options.test));
  }
  for (const FittedFormula& fitted : posterior.front()) {
    result["front"].push_back(detail::whole_json_of(fitted, options.test));
  }
  if (options.test != nullptr) {
    const auto [rows, error, level, coverage] = test_errors(posterior, *options.test);
    result["test"] = {{"rows", rows}, {"rmse", error}, {"level", level}, {"coverage", coverage}};
  }
  Json& kinds = result["noise"]["probabilities"];
  for (const NoiseModel& noise : posterior.noise_models()) {
    kinds[std::string(noise_kind_names[static_cast<std::size_t>(noise.kind)])] =
        probability_of(noise.kind, posterior.noise_models());
  }
  Json& outliers = result["outliers"] = Json::array();
  for (const auto& [line, probability] : posterior.outliers())
    outliers.push_back({{"line", line}, {"probability", probability}});
  result["predictive"] = detail::predictive_json_of(posterior, options.top);
  return detail::result_text(std::move(result), options);
}

}  // namespace sympost
