#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <string>
#include <string_view>
#include <sympost/formula/tokens.hpp>
#include <utility>
#include <vector>

namespace sympost {
namespace detail {

/// Dijkstra's shunting-yard algorithm. It does not recurse, so nesting cannot overflow the stack.
class FormulaAssembler {
 public:
  explicit FormulaAssembler(const OperatorTable& operators) : operators_(&operators) {}

  /// Null on success, and otherwise what is wrong at `position()`.
  const char* run(std::span<const Token> tokens) {
    code_.reserve(tokens.size());
    waiting_.reserve(tokens.size());
    for (position_ = 0; position_ < tokens.size(); ++position_) {
      const Token& token = tokens[position_];
      if (token.kind == Kind::function &&
          (position_ + 1 == tokens.size() || tokens[position_ + 1].kind != Kind::open)) {
        return "a function needs '(' after its name";
      }
      if (const char* error = want_operand_ ? before_operand(token) : after_operand(token)) {
        return error;
      }
      if (code_.size() + waiting_.size() > max_formula_size) {
        return "the formula has more than 4000 symbols";
      }
    }
    if (want_operand_) return "the formula ends too early";
    flush(0);
    return waiting_.empty() ? nullptr : "')' is missing";
  }

  [[nodiscard]] std::size_t position() const { return position_; }
  Formula formula() && { return Formula(std::move(code_)); }

 private:
  using Kind = Token::Kind;

  const char* before_operand(const Token& token) {
    if (token.kind == Kind::operand) {
      code_.push_back(token.node);
      want_operand_ = false;
    } else if (token.kind == Kind::function || token.kind == Kind::open) {
      waiting_.push_back(token);
    } else if (token.node.op == Op::subtract) {
      waiting_.push_back({Kind::infix, {Op::negate}});
    } else if (token.node.op != Op::add) {
      return "a number, a name or '(' must come here";
    }
    return nullptr;
  }

  const char* after_operand(const Token& token) {
    if (token.kind == Kind::infix) {
      flush(precedence(token.node.op) + (token.node.op == Op::power ? 1 : 0));
      waiting_.push_back(token);
      want_operand_ = true;
      return nullptr;
    }
    if (token.kind != Kind::close && token.kind != Kind::comma) {
      return "an operator is missing; write products with '*'";
    }
    flush(0);
    if (waiting_.empty()) return "there is no '(' for this";
    if (token.kind == Kind::close) return close();
    ++waiting_.back().node.index;  // an open parenthesis counts its commas
    want_operand_ = true;
    return nullptr;
  }

  const char* close() {
    const int arguments = waiting_.back().node.index + 1;
    waiting_.pop_back();
    if (waiting_.empty() || waiting_.back().kind != Kind::function) {
      return arguments == 1 ? nullptr : "a comma stands outside a function's arguments";
    }
    const Operator& function = operators_->all()[waiting_.back().node.index];
    waiting_.pop_back();
    code_.insert(code_.end(), function.code.begin(), function.code.end());
    return arguments == function.arity ? nullptr : "the function has the wrong number of arguments";
  }

  void flush(int weakest) {
    while (!waiting_.empty() && waiting_.back().kind == Kind::infix &&
           precedence(waiting_.back().node.op) >= weakest) {
      code_.push_back(waiting_.back().node);
      waiting_.pop_back();
    }
  }

  const OperatorTable* operators_;
  std::vector<Node> code_;
  std::vector<Token> waiting_;
  std::size_t position_ = 0;
  bool want_operand_ = true;
};

inline Formula read_tokens(std::string_view text, const Vocabulary& vocabulary, Vocabulary* growing,
                           const std::string& source) {
  const auto tokens = FormulaLexer(text, vocabulary, growing, {source}).tokens();
  FormulaAssembler assembler(vocabulary.operators());
  if (const char* error = assembler.run(tokens)) {
    const std::size_t at = assembler.position();
    throw InputError({source, 0, 1 + (at < tokens.size() ? tokens[at].offset : text.size())},
                     error);
  }
  return std::move(assembler).formula();
}

/// In `e**x` a fitted base is seldom meant, and its other constants would make up for it in
/// silence.
inline void refuse_fitted_e(const Formula& formula, const Vocabulary& vocabulary,
                            const std::string& source) {
  const auto code = formula.code();
  std::vector<std::uint32_t> starts;
  find_subtree_starts(code, starts);
  for (std::size_t i = 0; i < code.size(); ++i) {
    if (code[i].op != Op::power) continue;
    const Node& base = code[starts[i - 1] - 1];
    const auto exponent = code.subspan(starts[i - 1], i - starts[i - 1]);
    if (base.op != Op::constant || base.name == 0 || !std::isnan(base.value) ||
        std::ranges::count(exponent, Op::variable, &Node::op) == 0) {
      continue;
    }
    const std::string& name = vocabulary.constants()[base.name - 1];
    if (name != "e" && name != "E") continue;
    throw InputError({source}, in_quotes(name) +
                                   " would be a constant to fit; write exp(...) for the "
                                   "exponential, or give a fitted base another name");
  }
}

}  // namespace detail

/// Reads a formula with Python's precedence; `^` is a power too. `const` is a new free constant,
/// and any other unknown name is added to the vocabulary as a constant that all its uses share.
inline Formula read_formula(std::string_view text, Vocabulary& vocabulary,
                            const std::string& source = "formula") {
  return detail::read_tokens(text, vocabulary, &vocabulary, source);
}

/// The same for a fixed vocabulary, where an unknown name is an error.
inline Formula read_formula(std::string_view text, const Vocabulary& vocabulary,
                            const std::string& source = "formula") {
  return detail::read_tokens(text, vocabulary, nullptr, source);
}

}  // namespace sympost
