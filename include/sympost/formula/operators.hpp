#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <concepts>
#include <functional>
#include <numbers>
#include <string>
#include <string_view>
#include <sympost/core/compiled.hpp>
#include <sympost/formula/formula.hpp>
#include <utility>
#include <vector>

namespace sympost {

/// How a function is written; `{0}` and `{1}` stand for its arguments. A form that is left empty is
/// a call by the function's name.
struct PrintedForms {
  std::string python;
  std::string cpp;
  std::string latex;
};

/// A named function of one or two arguments.
struct Operator {
  std::string name;
  int arity = 1;
  PrintedForms forms;
  /// What a call compiles to, after its arguments: one vectorised instruction, a few of them, or a
  /// `call1` or `call2` of the two members below.
  std::vector<Node> code;
  std::function<double(double, double)> value;
  std::function<std::array<double, 2>(double, double)> gradient;
  bool only_if_called = false;
};

namespace detail {

inline bool is_name_start(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || c == '_';
}
inline bool is_digit(char c) { return c >= '0' && c <= '9'; }
inline bool is_name_part(char c) { return is_name_start(c) || is_digit(c); }
inline bool is_identifier(std::string_view text) {
  return !text.empty() && is_name_start(text[0]) && std::ranges::all_of(text, is_name_part);
}

}  // namespace detail

/// The functions that formulas may call: the standard ones, and any that you add.
class OperatorTable {
 public:
  SYMPOST_API OperatorTable();

  /// Adds a function of one argument, with its derivative.
  template <std::invocable<double> Value, std::invocable<double> Derivative>
  OperatorTable& add(std::string name, Value value, Derivative derivative,
                     PrintedForms forms = {}) {
    return insert(
        {std::move(name),
         1,
         std::move(forms),
         {next_call(Op::call1)},
         [value](double a, double) { return value(a); },
         [derivative](double a, double) { return std::array<double, 2>{derivative(a)}; }});
  }

  /// Adds a function of two arguments; `gradient` returns both partial derivatives.
  OperatorTable& add_binary(std::string name, std::function<double(double, double)> value,
                            std::function<std::array<double, 2>(double, double)> gradient,
                            PrintedForms forms = {}) {
    return insert({std::move(name),
                   2,
                   std::move(forms),
                   {next_call(Op::call2)},
                   std::move(value),
                   std::move(gradient)});
  }

  [[nodiscard]] const std::vector<Operator>& all() const { return operators_; }

  /// Null if there is no such function.
  [[nodiscard]] const Operator* find(std::string_view name) const {
    const auto found =
        std::ranges::find(operators_.rbegin(), operators_.rend(), name, &Operator::name);
    return found == operators_.rend() ? nullptr : &*found;
  }

  /// `min` and `max` are functions only where they are called, so columns, constants and your own
  /// functions can have those names.
  [[nodiscard]] bool reserves(std::string_view name) const {
    const Operator* function = find(name);
    return function != nullptr && !function->only_if_called;
  }

  /// The function behind an instruction that is written as a call.
  [[nodiscard]] const Operator& of(const Node& node) const {
    const bool call = node.op == Op::call1 || node.op == Op::call2;
    return operators_[call ? node.index : places_[static_cast<std::size_t>(node.op)]];
  }

 private:
  [[nodiscard]] Node next_call(Op op) const {
    return {.op = op, .index = static_cast<std::uint16_t>(operators_.size())};
  }

  OperatorTable& insert(Operator entry) {
    const std::string& name = entry.name;
    detail::require(detail::is_identifier(name) && name != "pi" && name != "var" && name != "const",
                    detail::in_quotes(name) + " cannot name an operator");
    detail::require(!reserves(name), "the operator " + detail::in_quotes(name) + " exists");
    const std::string arguments = entry.arity == 1 ? "{0}" : "{0}, {1}";
    auto& [python, cpp, latex] = entry.forms;
    if (python.empty()) python = name + "(" + arguments + ")";
    if (cpp.empty()) cpp = name + "(" + arguments + ")";
    if (latex.empty()) latex = "\\operatorname{" + name + "}\\left(" + arguments + "\\right)";
    if (entry.code.size() == 1) {
      places_[static_cast<std::size_t>(entry.code[0].op)] =
          static_cast<std::uint16_t>(operators_.size());
    }
    operators_.push_back(std::move(entry));
    return *this;
  }

  static PrintedForms standard(const std::string& name, const std::string& latex) {
    return {.cpp = "std::" + name + "({0})", .latex = latex + "\\left({0}\\right)"};
  }

  void add_vectorised() {
    insert({"sqrt", 1, {.cpp = "std::sqrt({0})", .latex = "\\sqrt{{0}}"}, {{Op::sqrt}}});
    insert({"exp", 1, standard("exp", "\\exp"), {{Op::exp}}});
    insert({"log", 1, standard("log", "\\ln"), {{Op::log}}});
    insert({"sin", 1, standard("sin", "\\sin"), {{Op::sin}}});
    insert({"cos", 1, standard("cos", "\\cos"), {{Op::cos}}});
    insert({"tanh", 1, standard("tanh", "\\tanh"), {{Op::tanh}}});
    insert({"asin", 1, standard("asin", "\\arcsin"), {{Op::asin}}});
    insert({"abs", 1, {.cpp = "std::abs({0})", .latex = "\\left|{0}\\right|"}, {{Op::abs}}});
  }

  void add_scalar() {
    using Function = double (*)(double);
    const auto put = [&](const char* name, const char* latex, Function value, Function derivative) {
      add(name, value, derivative, standard(name, latex));
    };
    // clang-format off
    put("tan", "\\tan", [](double a) { return std::tan(a); },
        [](double a) { return 1 / (std::cos(a) * std::cos(a)); });
    put("acos", "\\arccos", [](double a) { return std::acos(a); },
        [](double a) { return -1 / std::sqrt(1 - (a * a)); });
    put("atan", "\\arctan", [](double a) { return std::atan(a); },
        [](double a) { return 1 / (1 + (a * a)); });
    put("sinh", "\\sinh", [](double a) { return std::sinh(a); },
        [](double a) { return std::cosh(a); });
    put("cosh", "\\cosh", [](double a) { return std::cosh(a); },
        [](double a) { return std::sinh(a); });
    put("erf", "\\operatorname{erf}", [](double a) { return std::erf(a); },
        [](double a) { return 2 * std::numbers::inv_sqrtpi * std::exp(-a * a); });
    // clang-format on
  }

  void add_extremes() {
    for (const double side : {-1.0, 1.0}) {
      const std::string name = side < 0 ? "min" : "max";
      const auto first = [side](double a, double b) { return side * a >= side * b; };
      add_binary(
          name, [=](double a, double b) { return first(a, b) || std::isnan(a) ? a : b; },
          [=](double a, double b) {
            return first(a, b) ? std::array{1.0, 0.0} : std::array{0.0, 1.0};
          },
          {.cpp = "std::f" + name + "({0}, {1})",
           .latex = "\\" + name + "\\left({0}, {1}\\right)"});
      operators_.back().only_if_called = true;
    }
  }

  /// PonyGE2's protected functions. They print as what they compute.
  void add_protected() {
    const Node one = Node::number(1);
    insert({"psqrt", 1, {}, {{Op::abs}, {Op::sqrt}}});
    insert({"plog", 1, {}, {{Op::abs}, one, {Op::add}, {Op::log}}});
    insert({"aq", 2, {}, {Node::number(2), {Op::power}, one, {Op::add}, {Op::sqrt}, {Op::divide}}});
    // In Python, 0**abs(b) tests for zero in a way that NumPy and SymPy both understand.
    add_binary(
        "pdiv", [](double a, double b) { return b == 0 ? 1 : a / b; },
        [](double a, double b) {
          return b == 0 ? std::array{0.0, 0.0} : std::array{1 / b, -a / (b * b)};
        },
        {.python = "((({0})*(1 - 0**abs({1})) + 0**abs({1}))/(({1}) + 0**abs({1})))",
         .cpp = "(({1}) == 0 ? 1.0 : ({0})/({1}))"});
  }

  std::vector<Operator> operators_;
  /// Where the function of each vectorised instruction stands in `operators_`.
  std::array<std::uint16_t, detail::op_traits.size()> places_{};
};

#if !defined(SYMPOST_COMPILED) || defined(SYMPOST_UNIT_MODEL)

SYMPOST_API OperatorTable::OperatorTable() {
  add_vectorised();
  add_scalar();
  add_protected();
  insert({"log10", 1, {}, {{Op::log}, Node::number(10), {Op::log}, {Op::divide}}});
  add_extremes();
}

#endif

}  // namespace sympost
