#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <sympost/core/compiled.hpp>
#include <sympost/io/export/mathml.hpp>
#include <sympost/io/export/systems.hpp>
#include <sympost/io/report/elements.hpp>
#include <sympost/io/report/style.hpp>
#include <sympost/io/report/system_plots.hpp>
#include <sympost/io/report/system_wording.hpp>
#include <vector>

namespace sympost {

namespace detail {

/// The sections of a report on differential equations. Whatever comes from the data passes through
/// `markup_text`.
class SystemReportWriter : ReportElements {
 public:
  SystemReportWriter(const SystemPosterior& posterior, const TimeSeries& data,
                     const ReportOptions& options)
      : posterior_(&posterior),
        data_(&data),
        options_(&options),
        plots_(posterior, data, options.figures) {}

  [[nodiscard]] std::string page() const {
    const std::vector<std::string>& states = posterior_->states();
    std::string title = "Differential equations for " + states[0];
    for (std::size_t i = 1; i < states.size(); ++i)
      title += (i + 1 < states.size() ? ", " : " and ") + states[i];
    const Diagnostics& diagnostics = posterior_->diagnostics();
    std::vector<std::string> remarks = diagnostics.notes;
    for (const std::string& line : noise_text(posterior_->best()))
      remarks.push_back("Noise in " + line + ".");
    return std::string(report_head) + words("title", title) + "</head>\n<body>\n" +
           words("h1", title) +
           words("p class='quiet'", (data_->source.empty() ? "" : data_->source + ", ") +
                                        count_text(data_->rows(), "row")) +
           answer() + warnings(diagnostics) + trajectories() + portraits() + ranking() +
           provenance(std::move(remarks), diagnostics, "system", options_->command) +
           "</body>\n</html>\n";
  }

 private:
  static constexpr Eigen::Index most_portrait_states = 3;  ///< with more, only neighbours pair up

  /// `constants` has a number or a name for each.
  static std::string equations(const FittedSystem& system,
                               const std::vector<std::string>& constants) {
    std::string lines;
    for (std::size_t i = 0; i < system.equations.size(); ++i) {
      const auto [left, right] = typeset_equation(
          mathml_notation, "<mi mathvariant='normal'>d</mi>", system, i, constants);
      lines += wide(markup_element("math displaystyle='true'", left + "<mo>=</mo>" + right));
    }
    return wide(lines);
  }

  static std::string constants_table(const FittedSystem& system) {
    if (system.constants.empty()) return "";
    std::string rows = "<tr><th></th><th>value ± standard error</th><th>95% interval</th></tr>\n";
    const Typesetter typesetter(mathml_notation, {*system.vocabulary, constant_names(system)});
    for (const FittedConstant& constant : system.constants) {
      const auto [value, error, interval] = constant_texts(constant);
      rows += element("tr", element("td", element("math", typesetter.atom(constant.name))) +
                                words("td", constant.sd ? value + " ± " + error : value) +
                                words("td", interval));
    }
    return wide(element("table", rows));
  }

  [[nodiscard]] std::string answer() const {
    const FittedSystem& best = posterior_->best();
    const Vocabulary& vocabulary = *best.vocabulary;
    const MathNames names(vocabulary, constant_names(best));
    std::string aliases;
    for (std::size_t j = 0; j < vocabulary.columns().size(); ++j) {
      if (vocabulary.variables()[j] == vocabulary.columns()[j]) continue;
      aliases += element("math", mathml_name(names[vocabulary.variables()[j]])) +
                 " is the column " + markup_text(in_quotes(vocabulary.columns()[j])) + ". ";
    }
    return element("div class='answer'",
                   words("p", "The most probable system has a probability of " +
                                  probability_text(best.probability) + ".") +
                       equations(best, constant_names(best)) + constants_table(best) +
                       (aliases.empty() ? "" : element("p class='quiet'", aliases)));
  }

  [[nodiscard]] std::string trajectories() const {
    const std::vector<std::string>& states = posterior_->states();
    std::string plots;
    for (Eigen::Index i = 0; i < std::ssize(states); ++i) {
      plots += figure(plots_.along_time(i),
                      states[i] + (i < data_->y.cols() ? "" : ", which was not measured"));
    }
    std::string starts;
    for (const auto& row : start_texts(posterior_->best(), posterior_->contents())) {
      std::string cells;
      for (const std::string& cell : row) cells += words(starts.empty() ? "th" : "td", cell);
      starts += element("tr", cells);
    }
    const std::size_t count = posterior_->contents().trajectories.size();
    return words("h2", "The trajectories") +
           words("p class='quiet'",
                 "Lines and bands average over all systems, their constants and the starting "
                 "values. The inner band holds the curve with a probability of " +
                     number_text(100 * options_->figures.level, 4) +
                     "%, and the outer one a new measurement." +
                     (plots_.paths() < count ? " Of " + std::to_string(count) + ", the first " +
                                                   std::to_string(plots_.paths()) + " are drawn."
                                             : "")) +
           element("div class='plots'", plots) +
           words("p", "The first system starts from these values, with their standard errors:") +
           wide(element("table", starts));
  }

  [[nodiscard]] std::string portraits() const {
    const std::vector<std::string>& states = posterior_->states();
    const Eigen::Index count = std::ssize(states);
    std::string plots;
    if (count == 1) {
      plots = figure(plots_.phase_line(),
                     std::string("The rate against the state, which rests where that is zero.") +
                         (SystemPlots::autonomous(posterior_->best())
                              ? ""
                              : " The time and any inputs are at their medians."));
    }
    for (Eigen::Index i = 0; i < count; ++i) {
      for (Eigen::Index j = i + 1; j < count && (j == i + 1 || count <= most_portrait_states);
           ++j) {
        plots += figure(plots_.portrait(i, j),
                        states[j] + " against " + states[i] +
                            (plots_.has_plane_flow() ? ", with the flow of the first system" : ""));
      }
    }
    return words("h2", "The phase portrait") + element("div class='plots'", plots);
  }

  [[nodiscard]] std::string ranking() const {
    const std::vector<FittedSystem>& systems = posterior_->systems();
    std::string rows;
    double rest = 1;
    for (std::size_t k = 0; k < std::min(options_->top, systems.size()); ++k) {
      const FittedSystem& system = systems[k];
      std::string text;
      for (std::size_t i = 0; i < system.texts.size(); ++i)
        text += words("pre", system.vocabulary->variables()[i] + "' = " + system.texts[i]);
      const std::string more = words("summary", "constants and text") +
                               equations(system, constant_names(system)) + constants_table(system) +
                               text;
      rows +=
          element("div class='formula'",
                  words("span", std::to_string(k + 1)) + element("span", bar(system.probability)) +
                      equations(system, rounded_constants(system)) +
                      words("span class='quiet'", count_text(system.size, "symbol")) +
                      element("details", more));
      rest -= system.probability;
    }
    if (rest >= least_shown_probability)
      rows += words("p class='quiet'", "All others: " + probability_text(rest) + ".");
    return words("h2", "The most probable systems") + rows;
  }

  const SystemPosterior* posterior_;
  const TimeSeries* data_;
  const ReportOptions* options_;
  SystemPlots plots_;
};

}  // namespace detail

SYMPOST_API std::string to_report(const SystemPosterior& posterior, const TimeSeries& data,
                                  const ReportOptions& options) {
  detail::require(options.test == nullptr, "a report of dynamics takes no test data");
  return detail::SystemReportWriter(posterior, data, options).page();
}

}  // namespace sympost
