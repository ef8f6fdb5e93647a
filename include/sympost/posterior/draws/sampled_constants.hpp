#pragma once

#include <sympost/mcmc/draws.hpp>
#include <sympost/posterior/fitted_formula.hpp>

namespace sympost::detail {

/// What came of sampling one fit's constants.
struct SampledConstants {
  static constexpr double greatest_r_hat = 1.05;

  Draws draws;
  ConstantDraws kept;
  double r_hat = 1;
  double log_factor = 0;  ///< of the evidence, over the linearised one

  [[nodiscard]] bool converged() const { return r_hat <= greatest_r_hat; }
};

}  // namespace sympost::detail
