#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <sympost/core/read_number.hpp>
#include <sympost/formula/vocabulary.hpp>
#include <vector>

namespace sympost::detail {

/// A word of a formula's text.
struct Token {
  enum class Kind : std::uint8_t { operand, infix, function, open, close, comma };
  Kind kind = Kind::operand;
  Node node;                 ///< of a function, `index` is its place in the operator table
  std::uint32_t offset = 0;  ///< in the text
};

/// Splits text into tokens. It also takes NumPy's and PonyGE2's notations: `np.sin`, `arctan`,
/// `x[0]`, `x[:, 0]`, `x.iloc[:, 0]` and `c[0]`.
class FormulaLexer {
 public:
  /// New names become constants of `growing`, the same vocabulary; without it they are errors.
  FormulaLexer(std::string_view text, const Vocabulary& vocabulary, Vocabulary* growing,
               Place place)
      : text_(text), vocabulary_(&vocabulary), growing_(growing), place_(std::move(place)) {}

  std::vector<Token> tokens() {
    std::vector<Token> result;
    for (skip_space(); at_ < text_.size(); skip_space()) {
      start_ = at_;
      result.push_back(next());
      result.back().offset = static_cast<std::uint32_t>(start_);
    }
    return result;
  }

 private:
  using Kind = Token::Kind;

  [[noreturn]] void fail(const std::string& cause) const {
    Place place = place_;
    if (place.line == 0) place.column = start_ + 1;
    throw InputError(place, cause);
  }

  [[nodiscard]] char peek() const { return at_ < text_.size() ? text_[at_] : '\0'; }

  void skip_space() {
    while (peek() == ' ' || (peek() >= '\t' && peek() <= '\r')) ++at_;
  }

  bool take(std::string_view word) {
    skip_space();
    const bool found = text_.substr(at_).starts_with(word);
    if (found) at_ += word.size();
    return found;
  }

  template <class Number>
  Number number() {
    skip_space();
    Number value{};
    const auto [end, error] = read_number(text_.substr(at_), value);
    if (error != std::errc()) fail("a number is malformed or out of range");
    at_ = end - text_.data();
    return value;
  }

  Token next() {
    if (is_digit(peek()) || peek() == '.') return {Kind::operand, Node::number(number<double>())};
    if (is_name_start(peek())) return word();
    if (take("**") || take("^")) return {Kind::infix, {Op::power}};
    if (take("+")) return {Kind::infix, {Op::add}};
    if (take("-")) return {Kind::infix, {Op::subtract}};
    if (take("*")) return {Kind::infix, {Op::multiply}};
    if (take("/")) return {Kind::infix, {Op::divide}};
    if (take("(")) return {Kind::open};
    if (take(")")) return {Kind::close};
    if (take(",")) return {Kind::comma};
    fail(in_quotes(text_.substr(at_, text_.find(' ', at_) - at_)) + " cannot stand in a formula");
  }

  Token word() {
    take("np.");
    const std::size_t begin = at_;
    while (is_name_part(peek())) ++at_;
    const std::string name(text_.substr(begin, at_ - begin));
    if (name == "x") take(".iloc");
    if ((name == "x" || name == "c") && take("[")) return {Kind::operand, indexed(name == "x")};
    skip_space();
    const bool called = peek() == '(' && vocabulary_->operators().find(name) != nullptr;
    if (const auto column = vocabulary_->find_variable(name); column && !called) {
      return {Kind::operand, Node::variable(*column)};
    }
    if (name == "pi") return {Kind::operand, {Op::pi}};
    if (name == "const") return {Kind::operand, Node::constant()};
    if (name == "var") fail("'var' must be a terminal of its own in a grammar; name a column here");

    const OperatorTable& operators = vocabulary_->operators();
    const Operator* function = operators.find(name == "ln" ? "log" : name);
    if (function == nullptr && name.starts_with("arc")) {
      function = operators.find(std::string("a").append(name, 3));
    }
    if (function != nullptr && (called || !function->only_if_called)) {
      return {Kind::function,
              {.index = static_cast<std::uint16_t>(function - operators.all().data())}};
    }
    if (take("(")) fail(in_quotes(name) + " is not a known function");
    return {Kind::operand, named(name)};
  }

  Node indexed(bool variable) {
    if (take(":")) take(",");
    const auto index = number<std::size_t>();
    if (!take("]")) fail("']' is missing");
    if (!variable) {
      std::string name = std::string("c").append(std::to_string(index));
      while (vocabulary_->find_variable(name)) name += '_';
      return named(name);
    }
    if (index >= vocabulary_->variables().size()) {
      fail("x[" + std::to_string(index) + "] is past the last input column");
    }
    return Node::variable(index);
  }

  Node named(const std::string& name) {
    const auto id =
        growing_ != nullptr ? growing_->add_constant(name) : vocabulary_->find_constant(name);
    if (id == 0) fail(in_quotes(name) + " is not a column, a function or a constant");
    return Node::constant(not_a_number, id);
  }

  std::string_view text_;
  const Vocabulary* vocabulary_;
  Vocabulary* growing_;
  Place place_;
  std::size_t at_ = 0;
  std::size_t start_ = 0;
};

}  // namespace sympost::detail
