#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <string>
#include <string_view>
#include <sympost/core/compiled.hpp>
#include <sympost/core/read_number.hpp>
#include <sympost/io/export/languages.hpp>
#include <sympost/io/export/system_parts.hpp>
#include <vector>

namespace sympost {
namespace detail {

inline bool taken_by_system_export(std::string_view name) {
  static constexpr auto words = std::to_array<std::string_view>(
      {"Rates", "State", "callable", "rates", "start", "start_time", "state"});
  return std::ranges::count(words, name) > 0;
}

/// A system in Python or C++. Its variables are the states, the inputs and the time.
class SystemCode {
 public:
  SystemCode(const FittedSystem& system, bool cpp)
      : system_(&system),
        cpp_(cpp),
        names_(sum_of_constants(system), *system.vocabulary, cpp ? risky<true> : risky<false>) {}

  [[nodiscard]] const CodeNames& names() const { return names_; }
  [[nodiscard]] std::size_t states() const { return system_->equations.size(); }
  [[nodiscard]] std::size_t time() const { return names_.inputs.size() - 1; }

  [[nodiscard]] bool uses(std::size_t variable) const {
    return std::ranges::any_of(system_->equations, [&](auto& f) { return f.uses(variable); });
  }

  /// The variables from `first` up to `end`, each put into the form as {0}.
  [[nodiscard]] std::string each(std::size_t first, std::size_t end, std::string_view form) const {
    std::string text;
    for (std::size_t j = first; j < end; ++j)
      text += fill_form(form, names_.inputs[j], names_.inputs.back());
    return text;
  }

  [[nodiscard]] std::string state_list() const {
    return each(0, states() - 1, "{0}, ") + names_.inputs[states() - 1];
  }

  [[nodiscard]] std::string start_list() const {
    std::string text;
    for (const double value : system_->starts[0].values)
      text += (text.empty() ? "" : ", ") + decimal_text(value);
    return text;
  }

  /// A line for each constant; `form` takes its assignment and a remark.
  [[nodiscard]] std::string constants(std::string_view form) const {
    std::string text;
    for (std::size_t k = 0; k < system_->constants.size(); ++k) {
      const FittedConstant& constant = system_->constants[k];
      text += fill_form(form, names_.constants[k] + " = " + decimal_text(constant.value),
                        error_remark(constant));
    }
    return text;
  }

  /// In C++ an input is a member, which is called with the time.
  [[nodiscard]] std::string rate(std::size_t state) const {
    const Formula& equation = system_->equations[state];
    CodeNames own = names_;
    own.constants = in_equation(equation, names_.constants);
    for (std::size_t j = states(); cpp_ && j < time(); ++j)
      own.inputs[j] = each(j, j + 1, "{0}({1})");
    return code_expression(equation, system_->vocabulary->operators(), own, cpp_);
  }

 private:
  template <bool Cpp>
  static bool risky(std::string_view name) {
    return taken_by_system_export(name) || (Cpp ? risky_in_cpp(name) : risky_in_python(name));
  }

  static Formula sum_of_constants(const FittedSystem& system) {
    std::vector<Node> code(1);
    for (std::size_t k = 1; k <= system.constants.size(); ++k)
      code.insert(code.end(), {Node::constant(0, static_cast<std::uint16_t>(k)), {Op::add}});
    return Formula(std::move(code));
  }

  const FittedSystem* system_;
  bool cpp_;
  CodeNames names_;
};

inline Formula sum_of_equations(const FittedSystem& system) {
  std::vector<Node> code(1);
  for (const Formula& equation : system.equations) {
    code.insert(code.end(), equation.code().begin(), equation.code().end());
    code.push_back({Op::add});
  }
  return Formula(std::move(code));
}

/// No name from the data is in the first two lines, where Python looks for an encoding.
inline std::string export_comment(const FittedSystem& system,
                                  const std::vector<std::string>& variables,
                                  const std::string& mark) {
  return mark + " Fitted by sympost.\n" + mark + " Probability " +
         number_text(system.probability, 3) + ".\n" +
         alias_comment(*system.vocabulary, variables, mark);
}

}  // namespace detail

SYMPOST_API std::vector<std::string> readable_texts(const FittedSystem& system) {
  std::vector<double> values;
  for (const std::string& text : detail::rounded_constants(system))
    detail::read_number(text, values.emplace_back());
  std::vector<std::string> texts;
  for (Formula equation : system.equations) {
    equation.set_constants(detail::in_equation(equation, values));
    texts.push_back(
        to_text(equation, *system.vocabulary, {.digits = std::numeric_limits<double>::digits10}));
  }
  return texts;
}

SYMPOST_API std::string export_scipy(const FittedSystem& system) {
  const detail::SystemCode code(system, false);
  const std::vector<std::string>& variables = code.names().inputs;
  const auto inputs = [&](std::string_view form) {
    return code.each(code.states(), code.time(), form);
  };
  const std::string arguments = inputs("{0}, ");
  std::string text =
      detail::export_comment(system, variables, "#") +
      "# Use it as solve_ivp(rates, (start_time, end), start" +
      (arguments.empty() ? ").\n"
                         : ", args=[" + arguments.substr(0, arguments.size() - 2) +
                               "]).\n# An input is a number, or a function of the time.\n") +
      detail::python_imports(detail::sum_of_equations(system), system.vocabulary->operators()) +
      "\nstart_time = " + detail::decimal_text(system.starts[0].time) + "\nstart = [" +
      code.start_list() + "]  # " + code.state_list() + "\n\n\ndef rates(" + variables.back() +
      ", state" + inputs(", {0}") + "):\n    [" + code.state_list() +
      "] = np.asarray(state, dtype=np.float64)\n" +
      code.each(code.time(), code.time() + (code.uses(code.time()) ? 1 : 0),
                "    {0} = np.float64({0})\n") +
      inputs("    {0} = np.float64({0}({1}) if callable({0}) else {0})\n") +
      code.constants("    {0}  # {1}\n") + "    return [\n";
  for (std::size_t i = 0; i < code.states(); ++i) text += "        " + code.rate(i) + ",\n";
  return text + "    ]\n";
}

SYMPOST_API std::string export_odeint(const FittedSystem& system) {
  const detail::SystemCode code(system, true);
  const std::vector<std::string>& variables = code.names().inputs;
  const std::string inputs = code.each(code.states(), code.time(),
                                       "  std::function<double(double)> {0};  // against {1}\n");
  std::string text =
      detail::export_comment(system, variables, "//") +
      "// Use it as boost::numeric::odeint::integrate(Rates{" + (inputs.empty() ? "" : "inputs") +
      "}, state, start_time, end, step).\n#include <array>\n#include <cmath>\n" +
      (inputs.empty() ? "" : "#include <functional>\n") + "\nusing State = std::array<double, " +
      std::to_string(code.states()) + ">;  // " + code.state_list() +
      "\ninline constexpr double start_time = " + detail::decimal_text(system.starts[0].time) +
      ";\ninline constexpr State start{" + code.start_list() + "};\n\nstruct Rates {\n" + inputs +
      (inputs.empty() ? "" : "\n") +
      "  void operator()(const State& state, State& rates, [[maybe_unused]] double " +
      variables.back() + ") const {\n    [[maybe_unused]] const auto [" + code.state_list() +
      "] = state;\n" + code.constants("    constexpr double {0};  // {1}\n");
  for (std::size_t i = 0; i < code.states(); ++i)
    text += "    rates[" + std::to_string(i) + "] = " + code.rate(i) + ";\n";
  return text + "  }\n};\n";
}

SYMPOST_API std::string export_latex_system(const FittedSystem& system) {
  const std::vector<std::string> constants = detail::rounded_constants(system);
  const detail::MathNames names(*system.vocabulary, detail::constant_names(system));
  std::vector<std::string> variables = system.vocabulary->variables();
  for (std::string& variable : variables) variable = names.spelling(variable);
  std::string text = detail::export_comment(system, variables, "%");
  for (std::size_t k = 0; k < constants.size(); ++k) {
    text += "% " + system.constants[k].name + " = " + constants[k] + ", " +
            detail::error_remark(system.constants[k]) + '\n';
  }
  text += "\\begin{aligned}\n";
  for (std::size_t i = 0; i < system.equations.size(); ++i) {
    const auto [left, right] =
        detail::typeset_equation(detail::latex_notation, "\\mathrm{d}", system, i, constants);
    text += left + " &= " + right + (i + 1 < system.equations.size() ? " \\\\\n" : "\n");
  }
  return text + "\\end{aligned}\n";
}

}  // namespace sympost
