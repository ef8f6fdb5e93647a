#pragma once

#include <array>
#include <charconv>
#include <cmath>
#include <string>
#include <string_view>
#include <sympost/core/number_text.hpp>
#include <sympost/formula/read.hpp>
#include <utility>
#include <vector>

namespace sympost {

struct PrintOptions {
  bool values = true;  ///< false prints the form, with the constants' names
  int digits = 0;      ///< of constants; 0 gives as many as read back to the same value
};

namespace detail {

/// A fitted value never looks like an integer.
inline std::string decimal_text(double value, int digits = 0) {
  std::string text = number_text(value, digits);
  return text.find_first_of(".en") == std::string::npos ? text + ".0" : text;
}

/// An exact number does, if it is one.
inline std::string exact_text(double value) {
  const bool integer = std::abs(value) < 1e15 && value == std::round(value);
  return integer ? std::to_string(static_cast<long long>(value)) : number_text(value);
}

inline std::string fill_form(std::string_view form, std::string_view first,
                             std::string_view second) {
  std::string text;
  while (!form.empty()) {
    const bool slot = form.starts_with("{0}") || form.starts_with("{1}");
    text += slot ? (form[1] == '0' ? first : second) : form.substr(0, 1);
    form.remove_prefix(slot ? 3 : 1);
  }
  return text;
}

/// A call in Python or C++. A form that repeats a long argument becomes a lambda, since nested
/// copies would grow exponentially. SymPy's parser leaves the names N and S as they are.
inline std::string call_text(const Operator& function, std::string_view first,
                             std::string_view second, bool cpp = false) {
  constexpr std::size_t longest_copy = 100;
  const std::string& form = cpp ? function.forms.cpp : function.forms.python;
  const auto too_long = [&](std::string_view slot, std::string_view argument) {
    return argument.size() > longest_copy && form.find(slot) != form.rfind(slot);
  };
  if (!too_long("{0}", first) && !too_long("{1}", second)) return fill_form(form, first, second);
  const bool two = function.arity == 2;
  const std::string lambda =
      cpp ? (two ? "[](double a_0, double a_1) { return " : "[](double a_0) { return ") +
                fill_form(form, "a_0", "a_1") + "; }"
          : (two ? "(lambda N, S: " : "(lambda N: ") + fill_form(form, "N", "S") + ')';
  return lambda + fill_form(two ? "({0}, {1})" : "({0})", first, second);
}

/// Text, with the precedence of its outermost operator.
struct Phrase {
  std::string text;
  int binding = precedence(Op::number);

  static Phrase of_number(std::string text) {
    const int binding = precedence(text.starts_with('-') ? Op::negate : Op::number);
    return {std::move(text), binding};
  }

  [[nodiscard]] std::string within(int needed) const {
    return binding >= needed ? text : std::string("(").append(text) += ')';
  }
};

/// Joins two phrases by an infix operator, with only the parentheses that keep the order of work.
inline Phrase join_phrases(Op op, const Phrase& left, Phrase right) {
  const int binding = precedence(op);
  if (op == Op::power) return {left.within(binding + 1) + "**" + right.within(binding), binding};
  if (op == Op::multiply || op == Op::divide) {
    return {left.within(binding) + (op == Op::divide ? "/" : "*") + right.within(binding + 2),
            binding};
  }
  bool minus = op == Op::subtract;
  if (right.binding > binding && right.text.starts_with('-')) {
    right.text.erase(0, 1);
    minus = !minus;
  }
  return {left.text + (minus ? " - " : " + ") + right.within(binding + 1), binding};
}

/// Builds a formula's text bottom-up; `write(node, left, right)` gives each node's phrase.
template <class Write>
Phrase fold_phrases(const Formula& formula, const Write& write) {
  std::vector<Phrase> stack;
  for (const Node& node : formula.code()) {
    std::array<Phrase, 2> operands;
    for (int i = arity(node.op); i > 0; --i) {
      operands[i - 1] = std::move(stack.back());
      stack.pop_back();
    }
    stack.push_back(write(node, operands[0], operands[1]));
  }
  return stack.back();
}

inline Phrase negated_phrase(const Phrase& phrase) {
  if (phrase.binding == precedence(Op::negate) && is_digit(phrase.text[1])) {
    const bool lone = phrase.text.find_first_of("*/(") == std::string::npos;
    if (lone) return {phrase.text.substr(1)};  // a negative number
  }
  const int product = precedence(Op::multiply);
  const int needed = phrase.text.starts_with('-') ? precedence(Op::number) + 1 : product;
  return {std::string("-").append(phrase.within(needed)),
          phrase.binding == product ? product : precedence(Op::negate)};
}

}  // namespace detail

/// The formula as Python and SymPy read it. A constant without a value prints as its name.
inline std::string to_text(const Formula& formula, const Vocabulary& vocabulary,
                           PrintOptions options = {}) {
  using detail::Phrase;
  const auto names = vocabulary.constant_names(formula);
  const auto write = [&](const Node& node, const Phrase& left, const Phrase& right) -> Phrase {
    if (node.op == Op::number) return Phrase::of_number(detail::exact_text(node.value));
    if (node.op == Op::pi) return {"pi"};
    if (node.op == Op::variable) return {vocabulary.variables()[node.index]};
    if (node.op == Op::constant) {
      if (!options.values || std::isnan(node.value)) return {names[node.index]};
      return Phrase::of_number(detail::decimal_text(node.value, options.digits));
    }
    if (detail::is_infix(node.op)) return detail::join_phrases(node.op, left, right);
    if (node.op == Op::negate) return detail::negated_phrase(left);
    return {detail::call_text(vocabulary.operators().of(node), left.text, right.text)};
  };
  return detail::fold_phrases(formula, write).text;
}

}  // namespace sympost
