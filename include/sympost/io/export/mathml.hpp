#pragma once

#include <span>
#include <string>
#include <string_view>
#include <sympost/io/export/typeset.hpp>
#include <sympost/io/svg/markup.hpp>

namespace sympost::detail {

inline std::string mathml_name(const MathName& name) {
  std::string stem = markup_element("mi", markup_text(name.greek.empty() ? name.stem : name.greek));
  if (name.subscript.empty()) return stem;
  const char* kind = is_digit(name.subscript[0]) ? "mn" : "mi";
  return markup_element("msub", stem + markup_element(kind, name.subscript));
}

inline std::string mathml_call(const Operator& function, const std::string& a,
                               const std::string& b) {
  if (function.name == "sqrt") return markup_element("msqrt", a);
  if (function.name == "abs") return markup_element("mrow", "<mo>|</mo>" + a + "<mo>|</mo>");
  const std::string arguments = function.arity == 1 ? a : a + "<mo>,</mo>" + b;
  return markup_element("mi", function.name == "log" ? "ln" : function.name) +
         markup_element("mrow", "<mo>(</mo>" + arguments + "<mo>)</mo>");
}

inline constexpr MathNotation mathml_notation{
    .digits = "<mn>{0}</mn>",
    .plus = "{0}<mo>+</mo>{1}",
    .minus = "{0}<mo>−</mo>{1}",
    .negative = "<mo form='prefix'>−</mo>{0}",
    .product = "{0}<mo rspace='0.17em'>&#x2062;</mo>{1}",
    .times = "{0}<mo>×</mo>{1}",
    .fraction = "<mfrac><mrow>{0}</mrow><mrow>{1}</mrow></mfrac>",
    .slash = "{0}<mo lspace='0' rspace='0'>/</mo>{1}",
    .power = "<msup><mrow>{0}</mrow><mrow>{1}</mrow></msup>",
    .brackets = "<mrow><mo>(</mo>{0}<mo>)</mo></mrow>",
    .name = mathml_name,
    .call = mathml_call};

}  // namespace sympost::detail
