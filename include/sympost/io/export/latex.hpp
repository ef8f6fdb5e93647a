#pragma once

#include <string>
#include <string_view>
#include <sympost/io/export/typeset.hpp>

namespace sympost::detail {

/// A name, in LaTeX's math mode.
inline std::string latex_name(const MathName& name) {
  const auto set = [](std::string_view part) {
    if (part.size() == 1 && part != "_") return std::string(part);
    std::string text = "\\mathrm{";
    for (const char c : part) text.append(c == '_' ? "\\" : "") += c;
    return text + '}';
  };
  const std::string stem = name.greek.empty() ? set(name.stem) : '\\' + name.stem;
  return name.subscript.empty() ? stem : stem + "_{" + set(name.subscript) + '}';
}

inline constexpr MathNotation latex_notation{
    .digits = "{0}",
    .plus = "{0} + {1}",
    .minus = "{0} - {1}",
    .negative = "-{0}",
    .product = "{0}\\,{1}",
    .times = "{0} \\times {1}",
    .fraction = "\\frac{{0}}{{1}}",
    .slash = "{0}/{1}",
    .power = "{0}^{{1}}",
    .brackets = "\\left({0}\\right)",
    .name = latex_name,
    .call = [](const Operator& function, const std::string& a, const std::string& b) {
      return fill_form(function.forms.latex, a, b);
    }};

}  // namespace sympost::detail
