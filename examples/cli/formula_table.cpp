// How a result shows in a notebook.

#include <algorithm>
#include <string>
#include <sympost/io/export/mathml.hpp>
#include <sympost/io/export/rounded_constants.hpp>
#include <sympost/io/export/system_parts.hpp>
#include <sympost/io/report/elements.hpp>
#include <sympost/io/systems.hpp>
#include <variant>
#include <vector>

#include "program.hpp"

namespace cli {
namespace {

using Html = sympost::detail::ReportElements;

std::string math_line(const std::string& left, const std::string& right) {
  return Html::element("div style='padding: .2em 0'",
                       Html::element("math displaystyle='true'", left + "<mo>=</mo>" + right));
}

std::string table_row(double probability, const std::string& math, const std::string& remark) {
  return Html::element("tr",
                       Html::words("td", sympost::probability_text(probability)) +
                           Html::element("td style='text-align: left; font-size: 130%'", math) +
                           Html::words("td style='text-align: left'", remark));
}

/// One that differs by level has no one value, and is shown by its name.
std::vector<std::string> shown_constants(const sympost::FittedFormula& fitted) {
  std::vector<std::string> texts = sympost::detail::rounded_constants(fitted);
  for (const sympost::LevelConstants& part : fitted.by_level.categories) {
    for (Eigen::Index k = 0; k < part.spread.size(); ++k) {
      if (part.differs(k)) texts[k] = fitted.constants[k].name;
    }
  }
  return texts;
}

std::string table_rows(const sympost::Posterior& posterior, std::size_t top) {
  using namespace sympost::detail;
  std::string rows;
  for (const sympost::FittedFormula& fitted : posterior.top(top)) {
    std::vector<std::string> constants(fitted.constants.size());
    std::ranges::transform(fitted.constants, constants.begin(), &sympost::FittedConstant::name);
    const MathNames names(*fitted.vocabulary, constants, posterior.target());
    const std::string right =
        Typesetter(mathml_notation, names)
            .formula(fitted.formula, *fitted.vocabulary, shown_constants(fitted));
    const std::string differing = sympost::differing_text(fitted);
    rows += table_row(fitted.probability, math_line(mathml_name(names[names.target()]), right),
                      (fitted.name.empty() ? "" : fitted.name + "; ") +
                          (differing.empty() ? "" : differing + "; ") + "RMSE " +
                          sympost::rmse_text(fitted.rmse));
  }
  return rows;
}

std::string table_rows(const sympost::SystemPosterior& posterior, std::size_t top) {
  using namespace sympost::detail;
  std::string rows;
  for (std::size_t k = 0; k < std::min(top, posterior.systems().size()); ++k) {
    const sympost::FittedSystem& system = posterior.systems()[k];
    std::string lines;
    for (std::size_t i = 0; i < system.equations.size(); ++i) {
      const auto [left, right] = typeset_equation(
          mathml_notation, "<mi mathvariant='normal'>d</mi>", system, i, rounded_constants(system));
      lines += math_line(left, right);
    }
    rows += table_row(system.probability, lines, sympost::count_text(system.size, "symbol"));
  }
  return rows;
}

}  // namespace

std::string formula_table(std::string_view result, std::size_t top) {
  const auto rows = [top](const auto& posterior) { return table_rows(posterior, top); };
  return Html::element("table", "<tr><th>probability</th><th></th><th></th></tr>\n" +
                                    std::visit(rows, sympost::read_any_result(result, "result")));
}

}  // namespace cli
