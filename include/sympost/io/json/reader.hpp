#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <sympost/core/compiled.hpp>
#include <sympost/formula/print.hpp>
#include <sympost/io/json/format.hpp>
#include <sympost/posterior/prediction/student_mixture.hpp>
#include <tuple>
#include <utility>
#include <vector>

namespace sympost {

namespace detail {

/// A value in a result file, which names its own path if it is not what it should be.
class JsonField {
 public:
  JsonField(const Json& value, std::string path) : value_(&value), path_(std::move(path)) {}

  [[nodiscard]] JsonField operator[](const std::string& name) const {
    expect(value_->is_object(), "an object");
    const std::string path = path_.empty() ? name : path_ + "." + name;
    require(value_->contains(name), in_quotes(path) + " is missing");
    return {value_->at(name), path};
  }

  [[nodiscard]] std::vector<JsonField> items() const {
    expect(value_->is_array(), "a list");
    std::vector<JsonField> items;
    for (const Json& item : *value_) {
      items.emplace_back(item, path_ + "[" + std::to_string(items.size()) + "]");
    }
    return items;
  }

  [[nodiscard]] std::vector<std::string> keys() const {
    expect(value_->is_object(), "an object");
    std::vector<std::string> keys;
    for (const auto& item : value_->items()) keys.push_back(item.key());
    return keys;
  }

  [[nodiscard]] bool has(const std::string& name) const { return value_->contains(name); }
  [[nodiscard]] bool null() const { return value_->is_null(); }

  [[nodiscard]] double number(double low = -infinity, double high = infinity) const {
    expect(value_->is_number(), "a number");
    const auto number = value_->get<double>();
    expect(number >= low && number <= high,
           "from " + number_text(low) + " to " + number_text(high));
    return number;
  }

  [[nodiscard]] std::optional<double> number_or_null(double low = -infinity) const {
    return null() ? std::nullopt : std::optional(number(low));
  }

  [[nodiscard]] std::uint64_t count() const {
    expect(value_->is_number_unsigned(), "a whole number");
    return value_->get<std::uint64_t>();
  }

  [[nodiscard]] bool flag() const {
    expect(value_->is_boolean(), "true or false");
    return value_->get<bool>();
  }

  [[nodiscard]] std::string text() const {
    expect(value_->is_string(), "text");
    return value_->get<std::string>();
  }

  [[nodiscard]] std::vector<std::string> texts() const {
    std::vector<std::string> texts;
    for (const JsonField& item : items()) texts.push_back(item.text());
    return texts;
  }

  void expect(bool condition, const std::string& what) const {
    if (!condition) throw InputError(in_quotes(path_) + " must be " + what);
  }

 private:
  const Json* value_;
  std::string path_;
};

/// A row for each constant, of at most `widest` numbers.
inline Eigen::MatrixXd read_rows(const JsonField& field, std::size_t constants,
                                 std::size_t widest) {
  const auto rows = field.items();
  field.expect(rows.size() == constants, "a list with a row for each constant");
  const std::size_t width = rows.empty() ? 0 : std::min(widest, rows[0].items().size());
  Eigen::MatrixXd matrix(constants, width);
  for (Eigen::Index i = 0; i < matrix.rows(); ++i) {
    const auto row = rows[i].items();
    rows[i].expect(row.size() == width, "a list of " + std::to_string(width) + " numbers");
    for (Eigen::Index j = 0; j < matrix.cols(); ++j) matrix(i, j) = row[j].number();
  }
  return matrix;
}

inline ConstantDraws read_draws(const JsonField& entry, std::size_t constants) {
  const auto noise = entry["noise_draws"].items();
  ConstantDraws draws{read_rows(entry["draws"], constants, noise.size()),
                      Eigen::VectorXd(noise.size())};
  entry["noise_draws"].expect(!noise.empty() && draws.constants.cols() == draws.noise.size(),
                              "a list with a number for each draw");
  for (Eigen::Index j = 0; j < draws.noise.size(); ++j) draws.noise[j] = noise[j].number(0);
  return draws;
}

/// What the formulas of a result share.
struct ResultContext {
  std::uint64_t format;
  std::shared_ptr<const Vocabulary> vocabulary;
  AnyForwardModel forward;
  std::size_t noise_models;
  std::shared_ptr<const std::vector<Category>> categories;
};

inline Eigen::VectorXd read_numbers(const JsonField& field, std::size_t count) {
  const auto items = field.items();
  field.expect(items.size() == count, "a list of " + std::to_string(count) + " numbers");
  Eigen::VectorXd numbers(count);
  for (Eigen::Index k = 0; k < numbers.size(); ++k) numbers[k] = items[k].number();
  return numbers;
}

inline ByLevel read_by_level(const JsonField& entry, const FittedFormula& fitted) {
  const std::size_t count = fitted.constants.size();
  ByLevel table;
  for (const JsonField& field : entry["by_level"].items()) {
    LevelConstants& part = table.categories.emplace_back();
    part.category = field["category"].count();
    field["category"].expect(part.category < fitted.categories->size(), "a category's number");
    const std::size_t levels = (*fitted.categories)[part.category].levels.size();
    part.spread = read_numbers(field["spread"], count);
    part.together = read_numbers(field["together"], count);
    part.offsets = read_rows(field["offsets"], count, levels);
    for (const JsonField& root : field["roots"].items())
      part.roots.push_back(read_rows(root, count, (2 * count) + 1));
    field.expect(std::cmp_equal(part.offsets.cols(), levels) &&
                     part.roots.size() == (fitted.covariance_root ? levels + 1 : 0),
                 "whole, with a value for each constant and level");
  }
  if (fitted.covariance_root) table.base_root = read_rows(entry["base_root"], count, count);
  return table;
}

inline std::vector<FittedFormula> read_fitted_formulas(const JsonField& list,
                                                       const ResultContext& result) {
  std::vector<FittedFormula> formulas;
  for (const JsonField& entry : list.items()) {
    std::shared_ptr<const Vocabulary> vocabulary = result.vocabulary;
    if (result.format >= 2 && entry["named_constants"].texts() != vocabulary->constants()) {
      auto own = std::make_shared<Vocabulary>(vocabulary->without_constants());
      for (const std::string& name : entry["named_constants"].texts()) own->add_constant(name);
      vocabulary = std::move(own);
    }
    FittedFormula fitted{.probability = entry["probability"].number(0, 1),
                         .text = entry["formula"].text(),
                         .form = entry["form"].text(),
                         .log_prior = entry["log_prior"].number(),
                         .log_evidence = entry["log_evidence"].number_or_null().value_or(-infinity),
                         .rmse = entry["rmse"].number_or_null().value_or(not_a_number),
                         .size = entry["size"].count(),
                         .spellings = entry["spellings"].count(),
                         .noise = entry["noise"].number(0),
                         .degrees = entry["degrees"].number_or_null(1).value_or(infinity),
                         .vocabulary = vocabulary,
                         .forward = result.forward};
    for (const JsonField& constant : entry["constants"].items()) {
      fitted.constants.push_back(
          {constant["name"].text(), constant["value"].number_or_null().value_or(not_a_number),
           constant["sd"].number_or_null(), constant["lower"].number_or_null(),
           constant["upper"].number_or_null()});
      if (constant.has("unit")) fitted.constants.back().unit = constant["unit"].text();
    }
    fitted.formula = from_postfix(entry["code"].text(), fitted.constants, *vocabulary);
    const auto respelled = [](const std::string& column) { return spelled_out(column) != column; };
    if (result.format == 1 && std::ranges::any_of(vocabulary->columns(), respelled)) {
      fitted.text = to_text(fitted.formula, *vocabulary);  // it had other aliases
      fitted.form = to_text(fitted.formula, *vocabulary, {.values = false});
    }
    if (const JsonField root = entry["covariance_root"]; !root.null()) {
      fitted.covariance_root = read_rows(root, fitted.constants.size(), fitted.constants.size());
    }
    if (entry.has("draws")) fitted.sample = read_draws(entry, fitted.constants.size());
    fitted.reach = student_quantile(fitted.degrees, 0.975);
    fitted.categories = result.categories;
    if (entry.has("by_level")) fitted.by_level = read_by_level(entry, fitted);
    if (entry.has("name")) {
      fitted.name = entry["name"].text();
      fitted.synonyms = entry["synonyms"].texts();
    }
    if (result.format >= 2) {
      fitted.noise_model = entry["noise_model"].count();
      entry["noise_model"].expect(fitted.noise_model < result.noise_models,
                                  "a noise model's number");
      fitted.alternatives = read_fitted_formulas(entry["alternatives"], result);
      double left = fitted.probability;
      for (const FittedFormula& other : fitted.alternatives) {
        left -= other.probability;
        entry["alternatives"].expect(other.covariance_root && left >= 0,
                                     "fits that share their formula's probability");
      }
    }
    formulas.push_back(std::move(fitted));
  }
  return formulas;
}

inline NoiseModel read_noise_model(const JsonField& field) {
  const auto* kind = std::ranges::find(noise_kind_names, field["kind"].text());
  field["kind"].expect(kind != noise_kind_names.end(), "a kind of noise, such as gaussian");
  return {.kind = static_cast<NoiseKind>(kind - noise_kind_names.begin()),
          .degrees = field["degrees"].number_or_null(1).value_or(infinity),
          .known = field["known"].flag(),
          .level = field["level"].number(0),
          .sigma_name = field["sigma_column"].text()};
}

inline std::vector<NoiseModel> read_noise_models(const JsonField& predictive,
                                                 std::uint64_t format) {
  if (format == 1) return {read_noise_model(predictive["noise"])};
  std::vector<NoiseModel> models;
  for (const JsonField& field : predictive["noise_models"].items()) {
    models.push_back(read_noise_model(field));
    models.back().probability = field["probability"].number(0, 1);
    models.back().link = {field["knee"].number_or_null(0).value_or(infinity)};
    models.back().process_variance = field["process_variance"].number(0);
    if (!field.has("counts")) continue;
    const JsonField law = field["counts"];
    models.back().counts = {law["of_trials"].flag(),
                            {law["even"].number(0), law["growing"].number(0)}};
    models.back().trials_name = law["trials_column"].text();
  }
  return models;
}

/// Without the model itself, its name makes every prediction fail.
inline AnyForwardModel match_forward_model(const std::string& name, AnyForwardModel given) {
  require(given.direct() || given.name == name,
          "its fit did not use the forward model " + in_quotes(given.name));
  given.name = name;
  return given;
}

inline Diagnostics read_diagnostics(const JsonField& field) {
  RunRecord run{
      .seed = field["seed"].count(),
      .evaluations = field["evaluations"].count(),
      .resumed_from = field["resumed_from"].count(),
      .ranks = static_cast<int>(field["ranks"].number(1, std::numeric_limits<int>::max())),
      .prior_by_size = field["prior"].text() == "size",
      .equal_priors = field["prior"].text() == "equal",
      .exhausted = field["exhausted"].flag(),
      .interrupted = field["interrupted"].flag()};
  const JsonField engines = field["by_engine"];
  for (const std::string& name : engines.keys()) run.by_engine[name] = engines[name].count();
  return {.run = std::move(run),
          .rows = field["rows"].count(),
          .formulas_met = field["formulas_met"].count(),
          .missing_mass = field["missing_mass"].number_or_null(),
          .disagreement = field["disagreement"].number_or_null(),
          .notes = field["notes"].texts(),
          .warnings = field["warnings"].texts(),
          .unmet = field.has("unmet") ? field["unmet"].number(0, 1) : 0};
}

inline std::uint64_t checked_format(const Json& json) {
  require(json.is_object() && json.contains("format"), "this is not a sympost result");
  const std::uint64_t format = JsonField(json, "")["format"].count();
  require(format >= 1 && format <= result_format,
          "this result has format " + std::to_string(format) +
              ", and this version of sympost reads formats 1 to " + std::to_string(result_format));
  return format;
}

inline bool holds_systems(const Json& json) {
  return json.contains("along") && !json.contains("target");
}

inline Posterior read_posterior(const Json& json, OperatorTable operators,
                                AnyForwardModel forward) {
  const std::uint64_t format = checked_format(json);
  require(!holds_systems(json), "this is a result of dynamics, which read_systems reads");
  const JsonField result(json, "");
  const JsonField predictive = result["predictive"];
  auto vocabulary =
      std::make_shared<Vocabulary>(predictive["inputs"].texts(), std::move(operators));
  for (const auto& name : predictive["named_constants"].texts()) vocabulary->add_constant(name);
  std::vector<NoiseModel> noise_models = read_noise_models(predictive, format);
  const std::string model = format >= 2 ? predictive["forward_model"].text() : "";
  const auto categories = std::make_shared<std::vector<Category>>();
  std::vector<double> category_probabilities;
  for (const JsonField& field :
       result.has("categories") ? result["categories"].items() : std::vector<JsonField>()) {
    categories->push_back({field["name"].text(), field["levels"].texts(), field["group"].flag()});
    category_probabilities.push_back(field["probability"].number(0, 1));
  }
  const ResultContext context{format, vocabulary, match_forward_model(model, std::move(forward)),
                              noise_models.size(), categories};
  Posterior::Contents contents{.vocabulary = vocabulary,
                               .target = result["target"].text(),
                               .formulas = read_fitted_formulas(predictive["formulas"], context),
                               .front = read_fitted_formulas(result["front"], context),
                               .noise_models = std::move(noise_models),
                               .diagnostics = read_diagnostics(result["diagnostics"])};
  contents.categories = categories;
  contents.category_probabilities = std::move(category_probabilities);
  if (result.has("baselines")) {
    contents.baselines = {
        result["baselines"]["linear"].number(),
        result["baselines"]["log_linear"].number_or_null().value_or(not_a_number)};
  }
  for (const std::string& column : vocabulary->columns()) {
    contents.input_probabilities.push_back(result["inputs"][column].number(0, 1));
  }
  if (format >= 2) {
    for (const JsonField& outlier : result["outliers"].items()) {
      contents.outliers.push_back({outlier["line"].count(), outlier["probability"].number(0, 1)});
    }
    const JsonField ranges = predictive["input_ranges"];
    for (const JsonField& range : ranges.items()) {
      const auto ends = range.items();
      range.expect(ends.size() == 2, "two numbers");
      contents.input_ranges.emplace_back(ends[0].number(), ends[1].number());
    }
    ranges.expect(contents.input_ranges.size() <= vocabulary->columns().size(),
                  "a range for each input");
  }
  const auto& formulas = contents.formulas;
  predictive["formulas"].expect(
      !formulas.empty() && formulas[0].probability > 0 && formulas[0].covariance_root &&
          std::ranges::is_sorted(formulas, std::greater(), &FittedFormula::probability),
      "a list in falling order of probability that starts with a fitted formula");
  return Posterior(std::move(contents));
}

/// The JSON library copies nested values by recursion, so deep nesting would overflow the stack.
/// The pass that looks for it keeps nothing, since keeping values makes a callback's parse
/// quadratic.
inline Json parse_shallow_json(std::string_view text) {
  constexpr int deepest = 100;
  std::ignore = Json::parse(text, [](int depth, Json::parse_event_t /*event*/, Json& /*value*/) {
    require(depth <= deepest, "it is nested too deeply to be a sympost result");
    return false;
  });
  return Json::parse(text);
}

/// What `read` makes of a file's text. Every complaint names the source.
template <class Read>
auto read_json(std::string_view text, const std::string& source, const Read& read) {
  try {
    return read(parse_shallow_json(text));
  } catch (const Json::parse_error& error) {
    if (error.byte > text.size()) throw InputError({source}, "the result is empty or cut short");
    const auto before = text.substr(0, error.byte - 1);
    throw InputError({source, static_cast<std::size_t>(std::ranges::count(before, '\n')) + 1,
                      before.size() - (before.rfind('\n') + 1) + 1},
                     "this is not valid JSON, so not a sympost result");
  } catch (const Json::out_of_range&) {
    throw InputError({source}, "a number is too large");
  } catch (const InputError& error) {
    throw InputError({source}, error.what());
  }
}

}  // namespace detail

SYMPOST_API Posterior read_result(std::string_view text, const std::string& source,
                                  OperatorTable operators, AnyForwardModel forward) {
  return detail::read_json(text, source, [&](const detail::Json& json) {
    return detail::read_posterior(json, std::move(operators), std::move(forward));
  });
}

}  // namespace sympost
