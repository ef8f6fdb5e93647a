#pragma once

#include <memory>
#include <string>
#include <sympost/core/file.hpp>
#include <vector>

#include "../../tests/support/simulate.hpp"

namespace bench {

/// Simulated data that leave doubt, under a grammar that is small enough to enumerate.
struct EnumerableProblem {
  std::string name;
  std::string grammar;
  std::size_t max_rules = 0;
  Simulation simulation;
};

inline std::vector<EnumerableProblem> enumerable_problems() {
  const std::string pei = sympost::read_file(SYMPOST_SOURCE_DIR "/examples/grammars/pei.grammar");
  const std::string ambiguous = R"(
    E -> E '+' E [0.15] | E '-' E [0.05] | E '*' E [0.15] | E '/' '(' E ')' [0.05]
       | 'sin' '(' E ')' [0.05] | 'exp' '(' E ')' [0.05] | 'var' [0.35] | '1' [0.08] | '2' [0.07])";
  const std::string linear = R"(
    S -> T [0.5] | S '+' T [0.5]
    T -> 'const' [0.2] | T '*' B [0.2] | 'const' '*' B [0.45] | 'const' '/' B [0.15]
    B -> 'var' [0.6] | 'sin' '(' 'var' ')' [0.15] | 'exp' '(' 'var' ')' [0.15]
       | 'log' '(' '1' '+' 'var' ')' [0.1])";
  return {
      {"Pei, known noise",
       pei,
       10,
       {.formula = "2*x + sin(x)", .rows = 10, .noise = 1, .error_bars = true}},
      {"Pei, unknown noise", pei, 10, {.formula = "x*x + cos(x)", .rows = 8, .noise = 0.6}},
      {"ambiguous, 2 inputs",
       ambiguous,
       8,
       {.formula = "x*y + sin(x)", .names = {"x", "y"}, .rows = 10, .noise = 0.7}},
      {"constants, 2 inputs",
       linear,
       11,
       {.formula = "2*x*y + 3*sin(x)", .names = {"x", "y"}, .rows = 12, .noise = 0.7}},
  };
}

}  // namespace bench
