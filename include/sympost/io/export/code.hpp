#pragma once

#include <algorithm>
#include <numbers>
#include <set>
#include <string>
#include <string_view>
#include <sympost/formula/print.hpp>
#include <vector>

namespace sympost::detail {

/// What a formula's inputs and constants are called in a program.
struct CodeNames {
  std::vector<std::string> inputs;
  std::vector<std::string> constants;

  /// Keeps each name unless the language has a use for it.
  CodeNames(const Formula& formula, const Vocabulary& vocabulary, bool (*risky)(std::string_view))
      : inputs(vocabulary.variables()), constants(vocabulary.constant_names(formula)) {
    std::set<std::string> taken(inputs.begin(), inputs.end());
    taken.insert(constants.begin(), constants.end());
    const auto mend = [&](std::string& name) {
      const bool reserved = name.starts_with('_') || name.find("__") != std::string::npos;
      if (!reserved && !risky(name)) return;
      const std::string stem = reserved ? "v_" : name.ends_with('_') ? name : name + '_';
      name = stem;
      for (int n = 2; !taken.insert(name).second; ++n) name = stem + std::to_string(n);
    };
    std::ranges::for_each(inputs, mend);
    std::ranges::for_each(constants, mend);
  }
};

inline bool risky_in_python(std::string_view name) {
  return name == "np" || is_python_keyword(name);
}

/// Keywords, and whatever the standard headers or the compiler may define as a macro.
inline bool risky_in_cpp(std::string_view name) {
  constexpr std::string_view words =
      " alignas alignof and_eq asm auto bitand bitor bool case catch char char8_t char16_t char32_t"
      " compl concept const_cast consteval constexpr constinit co_await co_return co_yield decltype"
      " default delete do double dynamic_cast enum explicit export extern false float friend goto"
      " inline int long mutable namespace new noexcept not_eq nullptr operator or_eq private"
      " protected public register reinterpret_cast requires short signed sizeof static"
      " static_assert static_cast struct switch template this thread_local throw true typedef"
      " typeid typename typeof union unsigned using virtual void volatile wchar_t xor xor_eq"
      " I complex errno i386 linux math_errhandling stderr stdin stdout sun unix ";
  const auto capital = [](char c) { return c >= 'A' && c <= 'Z'; };
  const bool like_macro = name.size() > 1 && capital(name[0]) && !name.ends_with('_') &&
                          (capital(name[1]) || is_digit(name[1]) || name[1] == '_');
  return like_macro || is_python_keyword(name) ||
         words.find(std::string(" ").append(name) += ' ') != std::string_view::npos;
}

/// The formula as an expression of Python, or of C++, where every number must be a double.
inline std::string code_expression(const Formula& formula, const OperatorTable& operators,
                                   const CodeNames& names, bool cpp) {
  const auto write = [&](const Node& node, const Phrase& left, const Phrase& right) -> Phrase {
    if (node.op == Op::number) {
      return Phrase::of_number(cpp ? decimal_text(node.value) : exact_text(node.value));
    }
    if (node.op == Op::pi) return {cpp ? decimal_text(std::numbers::pi) : "np.pi"};
    if (node.op == Op::variable) return {names.inputs[node.index]};
    if (node.op == Op::constant) return {names.constants[node.index]};
    if (node.op == Op::power && cpp)
      return {fill_form("std::pow({0}, {1})", left.text, right.text)};
    if (is_infix(node.op)) return join_phrases(node.op, left, right);
    if (node.op == Op::negate) return negated_phrase(left);
    return {call_text(operators.of(node), left.text, right.text, cpp)};
  };
  return fold_phrases(formula, write).text;
}

/// The lines that define for arrays the standard functions that a formula's Python forms call.
inline std::string python_imports(const Formula& formula, const OperatorTable& operators) {
  const OperatorTable standard;
  std::set<std::string> used;
  for (const Node& node : formula.code()) {
    if (!is_function(node.op)) continue;
    const std::string form = ' ' + operators.of(node).forms.python;
    for (const Operator& function : standard.all()) {
      const std::string call = function.name + '(';
      for (auto at = form.find(call); at != std::string::npos; at = form.find(call, at + 1)) {
        if (!is_name_part(form[at - 1]) && form[at - 1] != '.') used.insert(function.name);
      }
    }
  }
  const bool erf = used.erase("erf") != 0;
  std::string text = erf ? "import math\n\nimport numpy as np\n" : "import numpy as np\n";
  std::string_view lead = "from numpy import ";
  for (const std::string& name : used) {
    text += lead;
    if (name == "asin" || name == "acos" || name == "atan") text += "arc" + name.substr(1) + " as ";
    if (name == "min" || name == "max") text += name + "imum as ";
    text += name;
    lead = ", ";
  }
  if (!used.empty()) text += '\n';
  return erf ? text + "\nerf = np.vectorize(math.erf, otypes=[float])\n" : text;
}

}  // namespace sympost::detail
