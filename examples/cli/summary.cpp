#include <fmt/format.h>

#include <algorithm>
#include <string>
#include <string_view>
#include <sympost/io/report/wording.hpp>
#include <sympost/posterior/test_errors.hpp>
#include <utility>
#include <vector>

#include "columns.hpp"
#include "console.hpp"
#include "results.hpp"

namespace cli {
namespace {

using sympost::FittedFormula;
using sympost::probability_text;
using sympost::rmse_text;

/// So many inputs are all named, and beyond that only those that may matter.
constexpr std::size_t most_listed_inputs = 10;
constexpr double least_listed_probability = 0.01;

bool input_is_listed(const sympost::Posterior& posterior, std::size_t j) {
  const std::vector<double>& probabilities = posterior.input_probabilities();
  return probabilities.size() <= most_listed_inputs || probabilities[j] >= least_listed_probability;
}

std::string input_names(const std::vector<std::string>& names) {
  constexpr std::size_t most_names = 50;
  if (names.size() <= most_names) return fmt::format("{}", fmt::join(names, ", "));
  return fmt::format("{}, {}, ..., {} ({})", names[0], names[1], names.back(),
                     sympost::count_text(names.size(), "column"));
}

std::string what_was_read(const Results& results) {
  const sympost::Dataset& data = results.data;
  const sympost::Posterior& posterior = results.posterior;
  const sympost::Vocabulary& vocabulary = posterior.vocabulary();
  const auto top = posterior.top(results.options.top);
  Cells inputs{input_names(vocabulary.variables())};
  for (std::size_t j = 0; j < data.names.size(); ++j) {
    const auto uses = [j](const FittedFormula& fitted) { return fitted.formula.uses(j); };
    const bool shown = input_is_listed(posterior, j) || std::ranges::any_of(top, uses) ||
                       std::ranges::any_of(posterior.front(), uses);
    if (!shown || vocabulary.variables()[j] == data.names[j]) continue;
    inputs.push_back(
        fmt::format("{} is the column '{}'", vocabulary.variables()[j], data.names[j]));
  }
  std::string text =
      labelled("Data", {data.source + ", " + sympost::count_text(data.rows(), "row")}) +
      labelled("Target", {data.target}) + labelled("Inputs", inputs);
  Cells categories;
  for (const auto& [name, levels, group] : data.categories) {
    categories.push_back(fmt::format(
        "{}, with {}", name, sympost::count_text(levels.size(), group ? "group" : "level")));
  }
  text += labelled("By level", categories);
  if (!vocabulary.constants().empty()) {
    text += labelled("Constants", {fmt::format("{} (not inputs, so fitted)",
                                               fmt::join(vocabulary.constants(), ", "))});
  }
  return text + labelled("Notes", results.posterior.diagnostics().notes);
}

/// More would fill the screen; the JSON and the report have them.
constexpr std::size_t most_shown_levels = 12;

bool is_long_sum(const FittedFormula& formula) {
  return formula.name == sympost::response_surface_name;
}

std::string shown_text(const FittedFormula& formula, const sympost::Dataset& data) {
  if (is_long_sum(formula))
    return "a sum of " + sympost::count_text(formula.constants.size(), "term");
  const std::string differing = sympost::differing_text(formula);
  return sympost::readable_text(formula, data) + (differing.empty() ? "" : "  [" + differing + "]");
}

std::string ranking(const Results& results) {
  std::vector<Cells> rows{{"rank", "probability", "RMSE"}};
  if (results.test) rows[0].emplace_back("test RMSE");
  rows[0].push_back(results.data.target + " =");
  double listed = 0;
  for (const FittedFormula& formula : results.posterior.top(results.options.top)) {
    Cells row{std::to_string(rows.size()), probability_text(formula.probability),
              rmse_text(formula.rmse)};
    if (results.test) row.push_back(rmse_text(sympost::rmse(formula, *results.test)));
    row.push_back(shown_text(formula, results.data) +
                  (formula.name.empty() ? "" : "  # " + formula.name));
    rows.push_back(std::move(row));
    listed += formula.probability;
  }
  if (1 - listed >= sympost::least_shown_probability) {
    Cells& rest = rows.emplace_back(rows[0].size());
    rest[1] = probability_text(1 - listed);
    rest.back() = "all others";
  }
  return "\nMost probable formulas\n" + aligned(rows);
}

std::string leading_constants(const sympost::Posterior& posterior) {
  const FittedFormula& best = posterior.best();
  if (best.constants.empty() || is_long_sum(best)) return "";
  std::vector<Cells> rows{
      {"name", "value", "standard error", best.sample ? "95% interval (sampled)" : "95% interval"}};
  const bool units = sympost::has_units(best);
  if (units) rows[0].emplace_back("unit");
  const auto add = [&](const std::string& name, const sympost::FittedConstant& constant) {
    const auto [value, error, interval] = sympost::constant_texts(constant);
    rows.push_back({name, value, error, interval});
    if (units) rows.back().push_back(sympost::unit_text(constant));
  };
  const auto by_level = sympost::level_constants(best);
  for (std::size_t k = 0; k < best.constants.size(); ++k) {
    const std::string& name = best.constants[k].name;
    const bool differs = std::ranges::count(by_level, k, &sympost::LevelConstant::constant) > 0;
    add(differs ? name + ", typical" : name, best.constants[k]);
    for (const sympost::LevelConstant& own : by_level) {
      if (own.constant == k &&
          posterior.categories()[own.category].levels.size() <= most_shown_levels)
        add(name + ", " + printable(own.fitted.name), own.fitted);
    }
  }
  const std::string model = best.name.empty() ? "" : ", " + sympost::model_text(best);
  return fmt::format("\nConstants of {} = {}{}\n{}", posterior.target(), best.form, model,
                     aligned(rows));
}

std::string input_probabilities(const sympost::Posterior& posterior) {
  std::vector<Cells> rows;
  const std::vector<double>& probabilities = posterior.input_probabilities();
  for (std::size_t j = 0; j < probabilities.size(); ++j) {
    if (!input_is_listed(posterior, j)) continue;
    rows.push_back({probability_text(probabilities[j]), posterior.vocabulary().columns()[j]});
  }
  if (const std::size_t folded = probabilities.size() - rows.size(); folded > 0) {
    rows.push_back({fmt::format("<{:g}%", 100 * least_listed_probability),
                    sympost::count_text(folded, rows.empty() ? "input" : "other input")});
  }
  for (std::size_t c = 0; c < posterior.categories().size(); ++c)
    rows.push_back(
        {probability_text(posterior.category_probabilities()[c]), posterior.categories()[c].name});
  return "\nProbability that each input matters\n" + aligned(rows);
}

std::string best_by_size(const Results& results) {
  if (results.options.command != "fit") return "";
  // Far longer ones follow the noise; the JSON and the report have them.
  constexpr std::size_t most_extra_symbols = 10;
  std::vector<Cells> rows{{"symbols", "probability", "RMSE", results.data.target + " ="}};
  for (const FittedFormula& formula : results.posterior.front()) {
    if (formula.size > results.posterior.best().size + most_extra_symbols) break;
    rows.push_back({std::to_string(formula.size), probability_text(formula.probability),
                    rmse_text(formula.rmse), shown_text(formula, results.data)});
  }
  return "\nBest at each size\n" + aligned(rows);
}

std::string test_summary(const Results& results) {
  if (!results.test) return "";
  Cells lines{sympost::test_text(results.posterior, *results.test)};
  lines.insert(lines.end(), results.test->notes.begin(), results.test->notes.end());
  return labelled("Test", lines);
}

}  // namespace

std::string summary(const Results& results) {
  const sympost::Posterior& posterior = results.posterior;
  return printable(what_was_read(results) + ranking(results) + leading_constants(posterior) +
                   input_probabilities(posterior) + best_by_size(results) + '\n' +
                   labelled("Baselines", sympost::baselines_text(posterior)) +
                   labelled("Noise", sympost::noise_text(posterior)) + test_summary(results) +
                   labelled("Fittest", best_individual_lines(results)) +
                   labelled("Search", sympost::search_text(posterior.diagnostics())) +
                   labelled("Repeat", {results.command()}));
}

}  // namespace cli
