#pragma once

#include <any>
#include <concepts>
#include <functional>
#include <string>
#include <sympost/model/forward_model.hpp>

namespace sympost {

/// Judges a formula's form, before any fit. −∞ saves the fit.
template <class C>
concept FormConstraint = requires(const C& constraint, const Formula& formula) {
  { constraint.log_factor(formula) } -> std::convertible_to<double>;
};

/// Judges a fitted curve; `x` is the data's inputs. What depends on fitted values is not known
/// before the data, so this factor is reported as part of the evidence.
template <class C>
concept CurveConstraint = requires(const C& constraint, const Curve& f, const Eigen::MatrixXd& x) {
  { constraint.log_factor(f, x) } -> std::convertible_to<double>;
};

/// A factor on each formula's probability, which the search and the result both see. It has either
/// `log_factor`, or both. Threads share it, so it must not change.
///
/// Optional member:
/// - `static constexpr bool only_lowers = true`, if its factor on a curve is never above 1. Fits
/// that
///   fall short can then be left unfinished.
template <class C>
concept Constraint = std::copy_constructible<C> && requires(const C& constraint) {
  { constraint.name() } -> std::convertible_to<std::string>;
} && (FormConstraint<C> || CurveConstraint<C>);

/// Holds any constraint. A member that it lacks is empty.
struct AnyConstraint {
  template <class C>
    requires(!std::same_as<C, AnyConstraint> && requires { &C::name; })
  AnyConstraint(const C& constraint) : name(constraint.name()), held_(constraint) {
    static_assert(Constraint<C>);
    if constexpr (FormConstraint<C>) {
      on_form = [constraint](const Formula& formula) { return constraint.log_factor(formula); };
    }
    if constexpr (CurveConstraint<C>) {
      on_curve = [constraint](const Curve& f, const Eigen::MatrixXd& x) {
        return constraint.log_factor(f, x);
      };
      may_raise = true;
      if constexpr (requires { bool{C::only_lowers}; }) may_raise = !C::only_lowers;
    }
  }

  /// Null if it holds another type.
  template <class C>
  [[nodiscard]] const C* get() const {
    return std::any_cast<C>(&held_);
  }

  std::string name;
  std::function<double(const Formula&)> on_form;
  std::function<double(const Curve&, const Eigen::MatrixXd&)> on_curve;
  bool may_raise = false;  ///< a fit's evidence

 private:
  std::any held_;
};

namespace detail {

inline double checked_log_factor(const AnyConstraint& constraint, double log_factor) {
  if (log_factor < infinity) return log_factor;
  throw InputError("the constraint " + in_quotes(constraint.name) +
                   " gave a log factor that is NaN or +infinity");
}

}  // namespace detail
}  // namespace sympost
