#pragma once

#include <array>

namespace sympost::detail::algebra {

/// The probabilities and tolerances inside the random edits, by edit. They are round numbers that
/// were set with the benchmark laws in view, and none was optimised alone. They decide how soon a
/// formula is met, and never its probability. A name that ends in `_below` bounds one case of a
/// single uniform draw, so its own chance is the step from the bound before.
struct Odds {
  struct Site {
    static constexpr double outermost = 0.3;  ///< beside its share as one sum among all
    static constexpr int factor_attempts = 6;
    /// The share of a term's factors that are taken is uniform between these.
    static constexpr double least_taken = 0.2;
    static constexpr double most_taken = 1.2;
    static constexpr double new_scale = 0.5;  ///< a changed term forgets its coefficient's value
  };
  struct NewExponent {
    static constexpr std::array of_variable{1.,  1., 1., 1., 1.,  1.,  -1.,  -1.,
                                            -1., 2., 2., 2., -2., 0.5, -0.5, 3.};
    static constexpr std::array of_sum{1., 1., 1., -1., -1., -1., 0.5, -0.5, 2., -2.};
    static constexpr double free_of_variable = 0.04;
    static constexpr double free_of_sum = 0.05;
  };
  struct NewTerm {
    static constexpr double from_donor = 0.15;
    static constexpr double another_factor = 0.25;
    static constexpr double nested = 0.2;
    static constexpr double relaxed = 0.85;
    static constexpr double sign_only = 0.35;
  };
  struct NewFactor {
    static constexpr double taught = 0.08;
    static constexpr double from_donor = 0.15;
    static constexpr double call = 0.5;
    static constexpr double raised_call = 0.15;
    static constexpr double one_plus = 0.75;     ///< 1 + u, and else x ± y
    static constexpr double first_powers = 0.7;  ///< x ± y, and else their squares
  };
  struct NewArgument {
    static constexpr double variable_below = 0.25;
    static constexpr double scaled_variable_below = 0.4;
    static constexpr double term_below = 0.8;
    static constexpr double pair_below = 0.9;  ///< the rest are a term with an offset
  };
  struct Times {
    static constexpr double whole_sum = 0.3;
    static constexpr double replace = 0.3;
  };
  struct AddTerm {
    static constexpr double constant = 0.15;
    static constexpr double one_factor = 0.15;
    static constexpr double replace = 0.15;
  };
  struct CopyTerm {
    static constexpr double renamed_below = 0.4;
    static constexpr double new_constants_below = 0.55;
    static constexpr double times_variable_below = 0.85;  ///< the rest gain another kind of factor
    static constexpr double rename_another = 0.5;
  };
  struct Widen {
    static constexpr double variable = 0.8;  ///< and else any factor
    static constexpr double power_below = 0.05;
    static constexpr double plus_variable_below = 0.45;
    static constexpr double plus_constant_below = 0.7;  ///< the rest gain a term
    static constexpr double everywhere = 0.3;
    static constexpr double keep_exponent = 0.7;
  };
  struct Wrap {
    static constexpr double whole_sum = 0.3;
    static constexpr double scaled = 0.6;
    static constexpr double inverted = 0.3;
    static constexpr double offset = 0.3;
    static constexpr double parentheses = 0.6;  ///< given an offset, in place of a function
  };
  struct Saturate {
    static constexpr double inverted = 0.5;
    static constexpr double exponential = 0.5;
    static constexpr double from_zero = 0.6;  ///< 1 − exp(u), and else 1 + const*exp(u)
  };
  struct PowerMean {
    static constexpr std::array powers{0.5, 0.5, -1.0, -1.0, -0.5, 2.0};
  };
  struct ChangeExponent {
    static constexpr double free_below = 0.15;
    static constexpr double step_below = 0.5;  ///< the rest are drawn anew
  };
  struct ChangeVariable {
    static constexpr double in_one_place = 0.7;
  };
  struct ChangeFunction {
    static constexpr double drop_offset = 0.6;
    static constexpr double parentheses = 0.35;
    static constexpr double keep_exponent = 0.6;
  };
  struct ChangeCoefficient {
    static constexpr double free = 0.6;  ///< and else the other sign
  };
  struct MoveFactor {
    static constexpr double move = 0.5;  ///< and else copy
  };
  struct Snap {
    static constexpr double strict = 0.6;
    static constexpr double strict_within = 0.08;
    static constexpr double loose_within = 0.4;
    static constexpr double all = 0.6;  ///< and else only `some_share` of the constants
    static constexpr double some_share = 0.5;
    static constexpr double whole_exponent = 0.5;  ///< and else to the nearest half
    static constexpr double max_exponent = 7;
  };
  struct Gather {
    static constexpr double outermost = 0.6;
    static constexpr double strict = 0.5;
    static constexpr double strict_within = 0.1;
    static constexpr double loose_within = 0.6;
    static constexpr double alike_below = 0.4;
    static constexpr double all_below = 0.8;  ///< the rest take `some_share` of the terms
    static constexpr double some_share = 0.6;
    static constexpr double keep_variables = 0.2;
  };
  struct Rescale {
    static constexpr double part_of_term = 0.5;
    static constexpr double without_coefficient = 0.7;
    static constexpr double rounding = 1e-9;
  };
};

}  // namespace sympost::detail::algebra
