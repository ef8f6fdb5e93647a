#pragma once

#include <concepts>
#include <span>
#include <sympost/model/noise/variant_fit.hpp>

namespace sympost::detail {

/// A fit that is under way.
struct FitTask {
  VariantFit& fit;
  DescentLimits limits;
  const Effort& effort;
  Random& random;
};

/// What lies between a formula's constants and the rows, and is integrated out: nothing, the
/// offsets of levels, or the true values of inputs.
/// - `converge` goes from the fit without them to the maximum with them.
/// - `residuals` are on the link, for finding stray rows.
/// - `plain` says that the first fit is already the whole model.
template <class H>
concept HiddenValues =
    requires(const H& hidden, FitTask task, VariantFit& fit, Formula& formula, Score& score) {
      { hidden.converge(task, formula, score) } -> std::same_as<FitSummary>;
      { hidden.residuals(fit, formula, score) } -> std::same_as<std::span<const double>>;
      { hidden.covariance(fit, formula, score) } -> std::same_as<ConstantCovariance>;
      { H::plain } -> std::convertible_to<bool>;
    };

struct NothingHidden {
  static constexpr bool plain = true;

  static FitSummary converge(const FitTask& task, Formula& formula, Score& score) {
    return task.fit.converge(formula, task.limits, task.effort.tolerance, score, task.random);
  }
  static std::span<const double> residuals(VariantFit& fit, const Formula& formula,
                                           const Score& /*score*/) {
    return fit.linked_residuals(formula);
  }
  static ConstantCovariance covariance(VariantFit& fit, const Formula& formula,
                                       const Score& score) {
    return fit.covariance(formula, score.noise);
  }
};

static_assert(HiddenValues<NothingHidden>);

}  // namespace sympost::detail
