#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <sympost/formula/print.hpp>
#include <sympost/io/export/math_names.hpp>
#include <utility>
#include <vector>

namespace sympost::detail {

/// A notation for typeset mathematics. `{0}` and `{1}` stand for the parts.
struct MathNotation {
  std::string_view digits, plus, minus, negative, product, times, fraction, slash, power, brackets;
  std::string (*name)(const MathName& name);
  std::string (*call)(const Operator& function, const std::string& a, const std::string& b);
};

/// Lays a formula out as mathematicians write it: each term is a sign and at most one fraction.
class Typesetter {
 public:
  Typesetter(const MathNotation& notation, MathNames names)
      : notation_(notation), names_(std::move(names)) {}

  /// `constants` gives each constant's number or name, by slot.
  [[nodiscard]] std::string formula(const Formula& formula, const Vocabulary& vocabulary,
                                    std::span<const std::string> constants) const {
    require(constants.size() == formula.constant_count(), "every constant needs one text");
    std::vector<Term> stack;
    for (const Node& node : formula.code()) {
      std::array<Term, 2> operands;
      for (int i = arity(node.op); i > 0; --i) {
        operands[i - 1] = std::move(stack.back());
        stack.pop_back();
      }
      stack.push_back(arity(node.op) == 0
                          ? word(leaf_text(node, vocabulary, constants))
                          : apply(node, std::move(operands[0]), operands[1], vocabulary));
    }
    return text(stack.back());
  }

  /// A number such as -1.5e-07, or a name.
  [[nodiscard]] std::string atom(std::string_view spelling) const { return text(word(spelling)); }

 private:
  enum class Shape : std::uint8_t { atom, compound, sum };

  struct Factor {
    std::string text;
    Shape shape = Shape::atom;
    bool numeral = false;     ///< it starts with a digit
    bool signed_sum = false;  ///< it is a sum that may start with a minus
  };

  struct Term {
    std::vector<Factor> above;
    std::vector<Factor> below;
    bool negative = false;
  };

  static bool lone_atom(const std::vector<Factor>& factors) {
    return factors.size() == 1 && factors[0].shape == Shape::atom;
  }

  static std::string leaf_text(const Node& node, const Vocabulary& vocabulary,
                               std::span<const std::string> constants) {
    if (node.op == Op::number) return exact_text(node.value);
    if (node.op == Op::variable) return vocabulary.variables()[node.index];
    return node.op == Op::pi ? "pi" : constants[node.index];
  }

  [[nodiscard]] Term word(std::string_view spelling) const {
    if (is_identifier(spelling)) return {{{notation_.name(names_[std::string(spelling)])}}};
    const auto digits = [&](std::string_view part) {
      return fill_form(notation_.digits, part, "");
    };
    Term term{.negative = spelling.starts_with('-')};
    spelling.remove_prefix(term.negative ? 1 : 0);
    const std::size_t e = spelling.find('e');
    term.above.push_back({digits(spelling.substr(0, e)), Shape::atom, true});
    if (e != std::string_view::npos) {
      const std::string exponent = atom(std::to_string(std::stoi(std::string(spelling, e + 1, 9))));
      term.above.push_back(
          {fill_form(notation_.power, digits("10"), exponent), Shape::compound, true});
    }
    return term;
  }

  [[nodiscard]] Term apply(const Node& node, Term a, const Term& b,
                           const Vocabulary& vocabulary) const {
    if (node.op == Op::add || node.op == Op::subtract) {
      const bool minus = (node.op == Op::subtract) != b.negative;
      const auto form = minus ? notation_.minus : notation_.plus;
      const bool enclose = minus || b.above[0].signed_sum;
      return {{{.text = fill_form(form, text(a), magnitude(b, enclose)),
                .shape = Shape::sum,
                .signed_sum = a.negative || a.above[0].signed_sum}}};
    }
    if (node.op == Op::power) {
      const bool bare = !a.negative && a.below.empty() && lone_atom(a.above);
      const std::string base = bare ? text(a) : fill_form(notation_.brackets, text(a), "");
      return {{{fill_form(notation_.power, base, exponent_text(b)), Shape::compound,
                bare && a.above[0].numeral}}};
    }
    if (node.op == Op::negate) {
      a.negative = !a.negative;
      return a;
    }
    if (node.op != Op::multiply && node.op != Op::divide) {
      const Operator& function = vocabulary.operators().of(node);
      return {{{notation_.call(function, text(a), text(b)), Shape::compound}}};
    }
    const auto& up = node.op == Op::multiply ? b.above : b.below;
    const auto& down = node.op == Op::multiply ? b.below : b.above;
    a.above.insert(a.above.end(), up.begin(), up.end());
    a.below.insert(a.below.end(), down.begin(), down.end());
    a.negative = a.negative != b.negative;
    return a;
  }

  [[nodiscard]] std::string product(const std::vector<Factor>& factors, bool enclose_sum) const {
    std::string result;
    for (const Factor& factor : factors) {
      const bool enclose = factor.shape == Shape::sum && (enclose_sum || factors.size() > 1);
      const std::string next =
          enclose ? fill_form(notation_.brackets, factor.text, "") : factor.text;
      const auto form = factor.numeral ? notation_.times : notation_.product;
      result = result.empty() ? next : fill_form(form, result, next);
    }
    return result;
  }

  [[nodiscard]] std::string magnitude(const Term& term, bool enclose_sum) const {
    if (term.below.empty()) return product(term.above, enclose_sum);
    return fill_form(notation_.fraction, product(term.above, false), product(term.below, false));
  }

  [[nodiscard]] std::string text(const Term& term) const {
    const std::string size = magnitude(term, term.negative);
    return term.negative ? fill_form(notation_.negative, size, "") : size;
  }

  /// A simple fraction stays on one line.
  [[nodiscard]] std::string exponent_text(const Term& term) const {
    if (!lone_atom(term.above) || !lone_atom(term.below)) return text(term);
    const std::string ratio = fill_form(notation_.slash, term.above[0].text, term.below[0].text);
    return term.negative ? fill_form(notation_.negative, ratio, "") : ratio;
  }

  MathNotation notation_;
  MathNames names_;
};

}  // namespace sympost::detail
