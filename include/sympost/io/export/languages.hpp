#pragma once

#include <algorithm>
#include <string>
#include <string_view>
#include <sympost/core/compiled.hpp>
#include <sympost/io/export/code.hpp>
#include <sympost/io/export/latex.hpp>
#include <sympost/io/export/levels.hpp>
#include <sympost/io/export/rounded_constants.hpp>
#include <sympost/posterior/fitted_formula.hpp>
#include <sympost/posterior/level_table.hpp>
#include <vector>

namespace sympost {
namespace detail {

/// A column's name, which can neither end a comment's line nor continue it.
inline std::string name_in_comment(std::string_view name) {
  std::string text = in_quotes(name);
  std::ranges::replace_if(text, [](unsigned char c) { return c < ' ' || c == 0x7f; }, ' ');
  return text;
}

inline std::string error_remark(const FittedConstant& constant) {
  return constant.sd ? "standard error " + rounded_to_error(*constant.sd, *constant.sd)
                     : "no standard error";
}

/// A comment line for each column that goes by another name.
inline std::string alias_comment(const Vocabulary& vocabulary,
                                 const std::vector<std::string>& names, const std::string& mark) {
  std::string text;
  for (std::size_t i = 0; i < names.size(); ++i) {
    const std::string& column = vocabulary.columns()[i];
    if (names[i] == column) continue;
    text += mark + " " + names[i] + " is the column " + name_in_comment(column) + ".\n";
  }
  return text;
}

/// Comment lines on what a formula gives and which columns its names stand for. No name from the
/// data is in the first two, where Python looks for an encoding.
inline std::string export_comment(const FittedFormula& fitted, std::string_view target,
                                  const std::vector<std::string>& inputs, const std::string& mark) {
  std::string text = mark + " Fitted by sympost.\n" + mark + " Probability " +
                     number_text(fitted.probability, 3) + ", RMSE " + number_text(fitted.rmse, 4) +
                     ".\n" + mark + " It gives the column " + name_in_comment(target) + ".\n";
  text += alias_comment(*fitted.vocabulary, inputs, mark);
  if (!fitted.by_level.empty())
    text += mark + " Without a known level, its constants have their typical values.\n";
  return text;
}

}  // namespace detail

SYMPOST_API std::string export_python(const FittedFormula& fitted, std::string_view target) {
  const OperatorTable& operators = fitted.vocabulary->operators();
  const detail::CodeNames names(fitted.formula, *fitted.vocabulary, detail::risky_in_python);
  std::string inputs;
  std::string body;
  for (std::size_t i = 0; i < names.inputs.size(); ++i) {
    const std::string& name = names.inputs[i];
    inputs += (i == 0 ? "" : ", ") + name;
    if (!fitted.formula.uses(i)) continue;
    body += detail::fill_form("    {0} = np.asarray({0}, dtype=np.float64)\n", name, "");
  }
  for (std::size_t k = 0; k < names.constants.size(); ++k) {
    body += "    " + names.constants[k] + " = " + detail::decimal_text(fitted.constants[k].value) +
            "  # " + detail::error_remark(fitted.constants[k]) + '\n';
  }
  const auto levels = detail::category_arguments(fitted, names, detail::risky_in_python);
  for (const std::string& name : levels) inputs += ", " + name + "=None";
  body += detail::level_statements(fitted, names, levels, false);
  std::string value = detail::code_expression(fitted.formula, operators, names, false);
  if (!fitted.formula.uses_any_column() && !names.inputs.empty()) {
    value += " + np.zeros(np.shape(" + names.inputs[0] + "))";
  }
  return detail::export_comment(fitted, target, names.inputs, "#") +
         detail::python_imports(fitted.formula, operators) +
         std::string(fitted.by_level.empty() ? "" : detail::python_level_lookup) +
         "\n\ndef formula(" + inputs + "):\n" + body + "    return " + value + '\n';
}

SYMPOST_API std::string export_cpp(const FittedFormula& fitted, std::string_view target) {
  const detail::CodeNames names(fitted.formula, *fitted.vocabulary, detail::risky_in_cpp);
  std::string text =
      detail::export_comment(fitted, target, names.inputs, "//") + "#include <cmath>\n" +
      (fitted.categories->empty() ? "" : "#include <string_view>\n") + "\ninline double formula(";
  for (std::size_t i = 0; i < names.inputs.size(); ++i) {
    text += i == 0 ? "" : ", ";
    text += detail::fill_form(fitted.formula.uses(i) ? "double {0}" : "double /*{0}*/",
                              names.inputs[i], "");
  }
  const auto levels = detail::category_arguments(fitted, names, detail::risky_in_cpp);
  for (const std::string& name : levels)
    text += ", [[maybe_unused]] std::string_view " + name + " = {}";
  text += ") {\n";
  for (std::size_t k = 0; k < names.constants.size(); ++k) {
    text += (fitted.by_level.empty() ? "  constexpr double " : "  double ") + names.constants[k] +
            " = " + detail::decimal_text(fitted.constants[k].value) + ";  // " +
            detail::error_remark(fitted.constants[k]) + '\n';
  }
  return text + detail::level_statements(fitted, names, levels, true) + "  return " +
         detail::code_expression(fitted.formula, fitted.vocabulary->operators(), names, true) +
         ";\n}\n";
}

SYMPOST_API std::string export_latex(const FittedFormula& fitted, std::string_view target) {
  const Vocabulary& vocabulary = *fitted.vocabulary;
  const std::vector<std::string> constants = detail::rounded_constants(fitted);
  const detail::MathNames names(vocabulary, {}, target.empty() ? "y" : std::string(target));
  std::vector<std::string> inputs = vocabulary.variables();
  for (std::string& input : inputs) input = names.spelling(input);
  std::string text = detail::export_comment(fitted, target, inputs, "%");
  for (std::size_t k = 0; k < constants.size(); ++k) {
    text += "% " + fitted.constants[k].name + " = " + constants[k] + ", " +
            detail::error_remark(fitted.constants[k]) + '\n';
  }
  for (const auto& [k, category, level, own] : level_constants(fitted)) {
    text += "% " + fitted.constants[k].name + " = " +
            rounded_to_error(own.value, own.sd.value_or(0)) + " for " +
            detail::name_in_comment(own.name) + ", " + detail::error_remark(own) + '\n';
  }
  const detail::Typesetter typesetter(detail::latex_notation, names);
  return text + typesetter.atom(names.target()) + " = " +
         typesetter.formula(fitted.formula, vocabulary, constants) + '\n';
}

}  // namespace sympost
