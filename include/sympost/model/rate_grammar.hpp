#pragma once

#include <string>
#include <string_view>
#include <sympost/model/default_grammar.hpp>
#include <vector>

namespace sympost {
namespace detail {

// The default grammar's rules. Rates are sums of more terms than other laws, and most terms are
// small powers of the states, as under mass action.
inline constexpr std::string_view rate_grammar_text = R"(
Formula -> Term [0.4] | Formula '+' Term [0.6]
Term -> 'const' Factors [0.86] | 'const' [0.14]
Factors -> Factor [0.62] | Factors Factor [0.38]
Factor -> '*' Base [0.7] | '/' Base [0.045]
  | '*' Base '**' Exponent [0.2] | '/' Base '**' Exponent [0.003]
  | '*' 'sqrt' '(' Base ')' [0.005] | '/' 'sqrt' '(' Base ')' [0.001]
  | '*' Base '**' 'const' [0.0155] | '*' Base '**' 'var' [0.0005]
  | '/' '(' '1' '+' 'const' '/' Base ')' [0.03]
Exponent -> '2' [0.72] | '3' [0.22] | '4' [0.025] | '5' [0.02] | '6' [0.005]
  | '(' '3' '/' '2' ')' [0.01]
Base -> 'var' [0.8] | '(' Sum ')' [0.075]
  | 'exp' '(' Argument ')' [0.02] | 'log' '(' Argument ')' [0.012]
  | 'sin' '(' Argument ')' [0.05] | 'cos' '(' Argument ')' [0.035]
  | 'tanh' '(' Argument ')' [0.003] | 'asin' '(' Argument ')' [0.0005]
  | 'atan' '(' Argument ')' [0.0005] | 'abs' '(' Argument ')' [0.004]
Argument -> Part [0.75] | Sum [0.25]
Sum -> Offset Part [0.62] | Offset Parts [0.05] | Parts [0.33]
Parts -> Part Part [0.85] | Parts Part [0.15]
Offset -> '1' [0.65] | '-' '1' [0.05] | 'const' [0.3]
Part -> '+' 'const' Factors [0.42] | '+' '1' Factors [0.42] | '-' '1' Factors [0.16]
)";

}  // namespace detail

/// The prior on each searched equation of `dynamics`. The arguments are `default_grammar`'s.
inline Grammar<std::string> rate_grammar(const std::vector<std::string>& operators = {},
                                         const OperatorTable& table = {}) {
  return detail::with_operators(detail::rate_grammar_text, operators, table);
}

}  // namespace sympost
