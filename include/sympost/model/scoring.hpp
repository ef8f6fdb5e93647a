#pragma once

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <sympost/model/category.hpp>
#include <sympost/model/constant_prior.hpp>
#include <sympost/model/constant_scales.hpp>
#include <sympost/model/constraint.hpp>
#include <sympost/model/evidence.hpp>
#include <sympost/model/forward_model.hpp>
#include <sympost/model/likelihood_mixture.hpp>
#include <vector>

namespace sympost {

/// The statistical model of a run, apart from the grammar.
struct Scoring {
  LikelihoodMixture likelihood;  ///< any `Likelihood`, or several for the evidence to weigh
  std::function<double(const FitSummary&)> evidence = EmpiricalGPrior{};  ///< any `Evidence`
  std::map<std::string, ConstantPrior> constants;                         ///< by name
  AnyForwardModel forward;                                                ///< any `ForwardModel`
  std::vector<AnyConstraint> constraints;                                 ///< any `Constraint`s
  /// Without them, every constant costs the same.
  std::optional<ConstantScales> scales = ConstantScales();
  Sharing sharing;

  /// The names of the constraints on the fitted curve, as in "positive, increasing in x".
  [[nodiscard]] std::string curve_constraints() const {
    std::string names;
    for (const AnyConstraint& constraint : constraints) {
      if (constraint.on_curve) names += (names.empty() ? "" : ", ") + constraint.name;
    }
    return names;
  }
};

}  // namespace sympost
