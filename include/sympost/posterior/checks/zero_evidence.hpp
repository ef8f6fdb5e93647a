#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <sympost/core/number_text.hpp>
#include <sympost/formula/print.hpp>
#include <sympost/model/problem.hpp>
#include <vector>

namespace sympost::detail {

/// The first row on which the formula is undefined whatever its constants, as sin(b*x)/(b*x) is at
/// x = 0.
inline std::optional<std::size_t> undefined_row(const Problem& problem, Formula formula) {
  constexpr int draws = 40;
  constexpr double decades = 20;  // the spread of the constants' logarithms, at the last draw
  Predictions predictions(problem.scorer().scoring().forward, problem.vocabulary().operators());
  std::vector<bool> defined(problem.data().rows(), false);
  std::vector<double> constants(formula.constant_count());
  Random random(0);
  for (int draw = 0; draw < (constants.empty() ? 1 : draws); ++draw) {
    for (double& constant : constants) {
      constant = std::pow(10.0, decades * draw / draws * random.normal());
      if (draw % 2 == 1 && random.chance(0.5)) constant = -constant;
    }
    formula.set_constants(constants);
    const Eigen::VectorXd values = predictions(formula, problem.data().x);
    for (std::size_t i = 0; i < defined.size(); ++i)
      defined[i] = defined[i] || std::isfinite(values[i]);
  }
  const auto row = std::find(defined.begin(), defined.end(), false);
  if (row == defined.end()) return std::nullopt;
  return row - defined.begin();
}

inline std::string zero_evidence_message(const Problem& problem, const Formula& formula) {
  const Dataset& data = problem.data();
  std::string cause =
      formula.constant_count() == 0
          ? "its likelihood is zero"
          : "no values of its constants were found that make it finite on every row";
  if (const std::string names = problem.scorer().scoring().curve_constraints(); !names.empty())
    cause = "no best fit was found that is finite on every row and meets the constraints (" +
            names + ")";
  if (formula.constant_count() >= data.rows()) {
    cause =
        "it needs more rows than its " + std::to_string(formula.constant_count()) + " constants";
  } else if (const auto row = undefined_row(problem, formula)) {
    cause = "it is not finite on " + std::string(data.source.empty() ? "row " : "line ") +
            std::to_string(data.line(*row));
    const char* joint = ", where ";
    for (std::size_t j = 0; j < data.names.size(); ++j) {
      if (!formula.uses(j)) continue;
      cause +=
          std::exchange(joint, " and ") + data.names[j] + " = " + number_text(data.x(*row, j), 6);
    }
    cause += "; leave that row out, or write the formula so that it is defined there";
  }
  return to_text(formula, problem.vocabulary(), {.values = false}) + " has evidence zero: " + cause;
}

}  // namespace sympost::detail
