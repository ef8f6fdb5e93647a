#pragma once

#include <array>
#include <string>
#include <sympost/core/random.hpp>

/// Seeded formula text over x and y that uses every kind of instruction.
inline std::string random_formula(sympost::Random& random, int depth, bool constants = true) {
  static constexpr std::array leaves{"x",   "y",  "x",     "1",     "2", "3",
                                     "0.5", "pi", "const", "const", "a"};
  static constexpr std::array infixes{"+", "-", "*", "/", "*", "+"};
  static constexpr std::array exponents{"2", "3", "(-1)", "(1/2)", "(3/2)", "(-2)", "y", "const"};
  static constexpr std::array functions{"-",   "sqrt", "exp",  "log", "sin",
                                        "cos", "tanh", "asin", "abs", "atan"};
  if (depth == 0 || random.chance(0.15)) return leaves[random.below(constants ? 11 : 8)];
  const std::string left =
      std::string("(").append(random_formula(random, depth - 1, constants)) + ")";
  const double kind = random.uniform();
  if (kind < 0.2) return random.pick(functions) + left;
  if (kind < 0.35) return left + "**" + exponents[random.below(constants ? 8 : 7)];
  const std::string joined = left + random.pick(infixes);
  return joined + "(" + random_formula(random, depth - 1, constants) + ")";
}
