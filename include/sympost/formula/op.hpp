#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

namespace sympost {

/// The instructions of a formula. Stored files hold these numbers, so new ones go at the end.
enum class Op : std::uint8_t {
  number,
  pi,
  variable,
  constant,
  add,
  subtract,
  multiply,
  divide,
  power,
  call2,  ///< a function of two arguments from the operator table
  call1,  ///< a function of one argument from the operator table
  negate,
  sqrt,
  exp,
  log,
  sin,
  cos,
  tanh,
  asin,
  abs,
};

namespace detail {

/// A `function` is written as a call, and has an entry in the operator table.
enum class Notation : std::uint8_t { operand, infix, prefix, function };

struct OpTraits {
  Op op;
  std::uint8_t arity = 0;
  Notation notation = Notation::operand;
  /// Python's order: −x**2 is −(x**2).
  std::uint8_t precedence = 5;
  bool partial = false;  ///< it may be undefined at finite arguments
  bool slow = false;     ///< it takes several times as long as a multiplication
};

/// A row for each instruction, at its number.
inline constexpr auto op_traits = std::to_array<OpTraits>({
    {.op = Op::number},
    {.op = Op::pi},
    {.op = Op::variable},
    {.op = Op::constant},
    {.op = Op::add, .arity = 2, .notation = Notation::infix, .precedence = 1},
    {.op = Op::subtract, .arity = 2, .notation = Notation::infix, .precedence = 1},
    {.op = Op::multiply, .arity = 2, .notation = Notation::infix, .precedence = 2},
    {.op = Op::divide, .arity = 2, .notation = Notation::infix, .precedence = 2, .partial = true},
    {.op = Op::power,
     .arity = 2,
     .notation = Notation::infix,
     .precedence = 4,
     .partial = true,
     .slow = true},
    {.op = Op::call2, .arity = 2, .notation = Notation::function, .partial = true},
    {.op = Op::call1, .arity = 1, .notation = Notation::function, .partial = true},
    {.op = Op::negate, .arity = 1, .notation = Notation::prefix, .precedence = 3},
    {.op = Op::sqrt, .arity = 1, .notation = Notation::function, .partial = true},
    {.op = Op::exp, .arity = 1, .notation = Notation::function, .slow = true},
    {.op = Op::log, .arity = 1, .notation = Notation::function, .partial = true, .slow = true},
    {.op = Op::sin, .arity = 1, .notation = Notation::function, .slow = true},
    {.op = Op::cos, .arity = 1, .notation = Notation::function, .slow = true},
    {.op = Op::tanh, .arity = 1, .notation = Notation::function, .slow = true},
    {.op = Op::asin, .arity = 1, .notation = Notation::function, .partial = true, .slow = true},
    {.op = Op::abs, .arity = 1, .notation = Notation::function, .slow = true},
});

static_assert(
    [] {
      for (std::size_t i = 0; i < op_traits.size(); ++i) {
        if (static_cast<std::size_t>(op_traits[i].op) != i) return false;
      }
      return true;
    }(),
    "each row of op_traits must stand at its instruction's number");

/// A number from a file may be no instruction at all, and then has no traits.
constexpr bool is_instruction(Op op) { return static_cast<std::size_t>(op) < op_traits.size(); }

constexpr const OpTraits& traits(Op op) { return op_traits[static_cast<std::size_t>(op)]; }
constexpr int precedence(Op op) { return traits(op).precedence; }
constexpr bool is_infix(Op op) { return traits(op).notation == Notation::infix; }
constexpr bool is_function(Op op) { return traits(op).notation == Notation::function; }

}  // namespace detail

constexpr int arity(Op op) { return detail::traits(op).arity; }

}  // namespace sympost
