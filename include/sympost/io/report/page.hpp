#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <sympost/core/compiled.hpp>
#include <sympost/io/export/mathml.hpp>
#include <sympost/io/report/elements.hpp>
#include <sympost/io/report/latent_map.hpp>
#include <sympost/io/report/options.hpp>
#include <sympost/io/report/plots.hpp>
#include <sympost/io/report/style.hpp>
#include <sympost/io/report/wording.hpp>
#include <sympost/posterior/test_errors.hpp>
#include <vector>

namespace sympost {

namespace detail {

/// The sections of a report. Whatever comes from the data passes through `markup_text`.
class ReportWriter : ReportElements {
 public:
  ReportWriter(const Posterior& posterior, const Dataset& data, const ReportOptions& options)
      : posterior_(&posterior),
        data_(&data),
        options_(&options),
        plots_(posterior, data, options.figures) {}

  [[nodiscard]] std::string page() const {
    const std::string title = "Formulas for " + data_->target;
    const std::string source = data_->source.empty() ? "" : data_->source + ", ";
    return std::string(report_head) + words("title", title) + "</head>\n<body>\n" +
           words("h1", title) +
           words("p class='quiet'", source + count_text(data_->rows(), "row")) + answer() +
           warnings(posterior_->diagnostics()) + fit() + panels() + ranking() + inputs() +
           landscape() + diagnostics() + "</body>\n</html>\n";
  }

 private:
  static constexpr std::size_t most_input_plots = 8;
  static constexpr std::size_t most_unfolded_inputs = 20;
  static constexpr double least_listed_probability = 0.01;

  [[nodiscard]] MathNames names_in(const FittedFormula& fitted) const {
    std::vector<std::string> constants(fitted.constants.size());
    std::ranges::transform(fitted.constants, constants.begin(), &FittedConstant::name);
    return {*fitted.vocabulary, constants, data_->target.empty() ? "y" : data_->target};
  }

  [[nodiscard]] std::string equation(const FittedFormula& fitted, bool values) const {
    std::vector<std::string> constants;
    const int digits = values ? faithful_digits(fitted, *data_) : 0;
    constants.reserve(fitted.constants.size());
    for (const FittedConstant& constant : fitted.constants) {
      constants.push_back(values ? number_text(constant.value, digits) : constant.name);
    }
    const MathNames names = names_in(fitted);
    const MathName target =
        is_identifier(data_->target) ? names[names.target()] : MathName(data_->target);
    return wide(markup_element("math displaystyle='true'",
                               mathml_name(target) + "<mo>=</mo>" +
                                   Typesetter(mathml_notation, names)
                                       .formula(fitted.formula, *fitted.vocabulary, constants)));
  }

  [[nodiscard]] std::string constants_table(const FittedFormula& fitted) const {
    if (fitted.constants.empty()) return "";
    std::string rows = "<tr><th></th><th>value ± standard error</th><th>95% interval</th>";
    rows += has_units(fitted) ? "<th>unit</th></tr>\n" : "</tr>\n";
    const Typesetter typesetter(mathml_notation, names_in(fitted));
    const auto add = [&](const std::string& name, const std::string& level,
                         const FittedConstant& constant) {
      const auto [value, error, interval] = constant_texts(constant);
      rows += element("tr",
                      element("td", element("math", typesetter.atom(name)) + markup_text(level)) +
                          words("td", constant.sd ? fill_form("{0} ± {1}", value, error) : value) +
                          words("td", interval) +
                          (has_units(fitted) ? words("td", unit_text(constant)) : ""));
    };
    for (const FittedConstant& constant : fitted.constants) add(constant.name, "", constant);
    for (const LevelConstant& own : level_constants(fitted)) {
      if (own.level < PlotChoices::most_levels && fitted.name != response_surface_name)
        add(fitted.constants[own.constant].name, " for " + own.fitted.name, own.fitted);
    }
    return wide(element("table", rows));
  }

  [[nodiscard]] std::string answer() const {
    const FittedFormula& best = posterior_->best();
    std::string aliases;
    const Vocabulary& vocabulary = posterior_->vocabulary();
    const MathNames names = names_in(best);
    for (std::size_t j = 0; j < data_->names.size(); ++j) {
      if (vocabulary.variables()[j] == data_->names[j]) continue;
      aliases += element("math", mathml_name(names[vocabulary.variables()[j]])) +
                 " is the column " + markup_text(in_quotes(data_->names[j])) + ". ";
    }
    return element("div class='answer'",
                   words("p", "The most probable formula has a probability of " +
                                  probability_text(best.probability) + " and an RMSE of " +
                                  rmse_text(best.rmse) + ".") +
                       equation(best, false) + constants_table(best) +
                       (aliases.empty() ? "" : element("p class='quiet'", aliases)));
  }

  [[nodiscard]] std::string fit() const {
    const auto inputs = plots_.leading_inputs();
    std::string plots =
        figure(plots_.main_plot(),
               plots_.plots_curves() && plots_.leading_category()
                   ? "The data and the first formula at each level."
               : plots_.plots_curves()
                   ? "The data and the leading formulas. The bands average over all formulas and "
                     "their constants."
                   : "The data against the prediction, averaged over formulas and constants.") +
        figure(plots_.residuals(),
               "What the most probable formula leaves over. A pattern here means that it misses "
               "something.");
    for (std::size_t k = 0;
         inputs.size() > 1 && k < std::min<std::size_t>(inputs.size(), most_input_plots); ++k) {
      plots +=
          figure(plots_.along(inputs[k]),
                 "Along " + data_->names[inputs[k]] +
                     ", with the other inputs at their medians. Each point is the first formula "
                     "there, plus its own residual.");
    }
    return words("h2", "The fit") + element("div class='plots'", plots);
  }

  [[nodiscard]] std::string panels() const {
    const auto category = plots_.leading_category();
    if (!category) return "";
    const Category& own = posterior_->categories()[*category];
    std::string plots;
    const std::size_t count = std::min(own.levels.size(), PlotChoices::most_levels);
    for (std::size_t g = 0; g < count; ++g)
      plots += figure(
          plots_.along(plots_.leading_inputs()[0], PlottedLevel{*category, g}),
          own.name + " " + own.levels[g] +
              (plots_.plots_curves() ? ""
                                     : ", with the points moved to typical values of all else"));
    return words("h2", "By " + own.name) + element("div class='plots'", plots) +
           (count < own.levels.size()
                ? words("p class='quiet'",
                        "These are the first of " + count_text(own.levels.size(), "level") + ".")
                : "");
  }

  [[nodiscard]] std::string ranking() const {
    std::string rows;
    std::size_t rank = 0;
    double rest = 1;
    for (const FittedFormula& fitted : posterior_->top(options_->top)) {
      std::string errors = "RMSE " + rmse_text(fitted.rmse);
      if (options_->test != nullptr) errors += ", test " + rmse_text(rmse(fitted, *options_->test));
      const std::string more = words("summary", "constants and text") + equation(fitted, false) +
                               constants_table(fitted) + words("pre", fitted.text);
      rows += element("div class='formula'",
                      words("span", std::to_string(++rank)) +
                          element("span", bar(fitted.probability)) + equation(fitted, true) +
                          words("span class='quiet'",
                                (fitted.name.empty() ? "" : fitted.name + "; ") + errors) +
                          element("details", more));
      rest -= fitted.probability;
    }
    if (rest >= least_shown_probability)
      rows += words("p class='quiet'", "All others: " + probability_text(rest) + ".");
    return words("h2", "The most probable formulas") + rows;
  }

  [[nodiscard]] std::string inputs() const {
    std::string rows;
    std::size_t folded = 0;
    for (std::size_t j = 0; j < data_->names.size(); ++j) {
      const double probability = posterior_->input_probabilities()[j];
      if (data_->names.size() > most_unfolded_inputs && probability < least_listed_probability) {
        ++folded;
      } else {
        rows += element("tr", element("td", bar(probability)) + words("td", data_->names[j]));
      }
    }
    for (std::size_t c = 0; c < posterior_->categories().size(); ++c) {
      rows += element("tr", element("td", bar(posterior_->category_probabilities()[c])) +
                                words("td", posterior_->categories()[c].name));
    }
    if (folded > 0)
      rows +=
          element("tr", words("td", "under 1%") + words("td", count_text(folded, "other input")));
    return words("h2", "The probability that each input matters") + wide(element("table", rows));
  }

  [[nodiscard]] std::string accuracy_against_size() const {
    PlotSeries front{.colour = plot_colours[0]};
    for (const FittedFormula& fitted : posterior_->front()) {
      front.x.push_back(static_cast<double>(fitted.size));
      front.y.push_back(fitted.rmse);
    }
    const FittedFormula& best = posterior_->best();
    const auto positive = [](double value) { return value > 0; };
    Plot plot({.x = {"size in symbols"},
               .y = {"RMSE", best.rmse > 0 && std::ranges::all_of(front.y, positive)}});
    plot.line(front);
    front.label = "best at its size";
    plot.points(front).points({.x = {static_cast<double>(best.size)},
                               .y = {best.rmse},
                               .label = "most probable",
                               .colour = plot_colours[1],
                               .size = 5});
    return plot.svg();
  }

  [[nodiscard]] std::string landscape() const {
    std::string plots = figure(accuracy_against_size(),
                               "Accuracy against size. Where the line flattens, longer formulas "
                               "may only follow the noise.");
    if (!options_->latent_map.prior.empty()) {
      plots += figure(latent_map_plot(options_->latent_map),
                      "The latent space, in which formulas that are written alike lie close "
                      "together.");
    }
    return words("h2", "Among all formulas") + element("div class='plots'", plots);
  }

  [[nodiscard]] std::string diagnostics() const {
    std::vector<std::string> lines = posterior_->diagnostics().notes;
    const std::vector<std::string> noise = noise_text(*posterior_);
    lines.push_back("Noise: " + noise[0] + (noise.size() > 1 ? ". " + noise[1] : "."));
    for (const std::string& line : baselines_text(*posterior_)) lines.push_back(line);
    if (const Dataset* test = options_->test) {
      lines.push_back("Test: " + test_text(*posterior_, *test));
    }
    return provenance(std::move(lines), posterior_->diagnostics(), "formula", options_->command);
  }

  const Posterior* posterior_;
  const Dataset* data_;
  const ReportOptions* options_;
  PosteriorPlots plots_;
};

}  // namespace detail

SYMPOST_API std::string to_report(const Posterior& posterior, const Dataset& data,
                                  const ReportOptions& options) {
  return detail::ReportWriter(posterior, data, options).page();
}

}  // namespace sympost
