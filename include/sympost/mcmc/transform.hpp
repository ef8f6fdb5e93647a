#pragma once

#include <cmath>
#include <concepts>
#include <initializer_list>
#include <string>
#include <sympost/core/math.hpp>
#include <sympost/mcmc/leapfrog.hpp>
#include <utility>
#include <vector>

namespace sympost {

/// A smooth one-to-one map from free coordinates u to the parameters x. `pull_back(u, gradient)`
/// is given ∂U/∂x, replaces it by the gradient in u of U − log |∂x/∂u|, and returns log |∂x/∂u|.
template <class T>
concept ParameterTransform =
    requires(const T& transform, const Eigen::VectorXd& point, Eigen::VectorXd& gradient) {
      { transform.constrain(point) } -> std::convertible_to<Eigen::VectorXd>;
      { transform.unconstrain(point) } -> std::convertible_to<Eigen::VectorXd>;
      { transform.pull_back(point, gradient) } -> std::convertible_to<double>;
    };

/// The open interval in which a parameter lies.
struct ParameterRange {
  double lower = -infinity;
  double upper = infinity;

  void serialize(auto& archive) { archive(lower, upper); }
};

/// A range for each parameter, as in `Ranges{Ranges::real, Ranges::positive, {0, 60}}`. The free
/// coordinate is the logarithm of the distance from a single end, or the logit between two.
class Ranges {
 public:
  static constexpr ParameterRange real{};
  static constexpr ParameterRange positive{.lower = 0};

  Ranges() = default;
  Ranges(std::initializer_list<ParameterRange> ranges) : Ranges(std::vector(ranges)) {}
  explicit Ranges(std::vector<ParameterRange> ranges) : ranges_(std::move(ranges)) {
    for (const auto& [lower, upper] : ranges_) {
      detail::require(lower < upper, "each range's lower end must be below its upper end");
    }
  }

  /// Whether x lies strictly inside.
  [[nodiscard]] bool contain(const Eigen::VectorXd& x) const {
    check_size(x);
    for (Eigen::Index i = 0; i < x.size(); ++i) {
      if (std::isnan(x[i]) || x[i] <= ranges_[i].lower || x[i] >= ranges_[i].upper) return false;
    }
    return true;
  }

  [[nodiscard]] Eigen::VectorXd constrain(Eigen::VectorXd u) const {
    check_size(u);
    for (Eigen::Index i = 0; const auto& [lower, upper] : ranges_) {
      double& value = u[i++];
      if (std::isfinite(lower) && std::isfinite(upper)) {
        // From the nearer end, where the digits are.
        const double distance = (upper - lower) / (1 + std::exp(std::abs(value)));
        value = value < 0 ? lower + distance : upper - distance;
      } else if (std::isfinite(lower)) {
        value = lower + std::exp(value);
      } else if (std::isfinite(upper)) {
        value = upper - std::exp(-value);
      }
    }
    return u;
  }

  [[nodiscard]] Eigen::VectorXd unconstrain(Eigen::VectorXd x) const {
    check_size(x);
    for (Eigen::Index i = 0; const auto& [lower, upper] : ranges_) {
      double& value = x[i++];
      if (value <= lower || value >= upper) {
        throw InputError("coordinate " + std::to_string(i - 1) + " must lie inside its range");
      }
      if (std::isinf(lower) && std::isinf(upper)) continue;
      value = (std::isfinite(lower) ? std::log(value - lower) : 0) -
              (std::isfinite(upper) ? std::log(upper - value) : 0);
    }
    return x;
  }

  double pull_back(const Eigen::VectorXd& u, Eigen::VectorXd& gradient) const {
    check_size(gradient);
    double log_jacobian = 0;
    for (Eigen::Index i = 0; const auto& [lower, upper] : ranges_) {
      double log_slope = 0;
      double rate = 0;  // the derivative of that
      if (std::isfinite(lower) && std::isfinite(upper)) {
        log_slope = std::log(upper - lower) + u[i] - (2 * log_add(0, u[i]));
        rate = -std::tanh(u[i] / 2);
      } else if (std::isfinite(lower) || std::isfinite(upper)) {
        rate = std::isfinite(lower) ? 1 : -1;
        log_slope = rate * u[i];
      }
      gradient[i] = (gradient[i] * std::exp(log_slope)) - rate;
      log_jacobian += log_slope;
      ++i;
    }
    return log_jacobian;
  }

  void serialize(auto& archive) { archive(ranges_); }

 private:
  void check_size(const Eigen::VectorXd& v) const {
    detail::require(v.size() == std::ssize(ranges_), "each parameter needs one range");
  }

  std::vector<ParameterRange> ranges_;
};

/// A potential over the parameters, seen from a transform's free coordinates and with its Jacobian.
/// `HMC` moves in those, but takes starts and returns draws as parameters.
template <DifferentiablePotential Potential, ParameterTransform Transform = Ranges>
class Transformed {
 public:
  Transformed(Potential potential, Transform transform)
      : potential_(std::move(potential)), transform_(std::move(transform)) {}

  double operator()(const Eigen::VectorXd& u, Eigen::VectorXd& gradient) const {
    const Eigen::VectorXd x = transform_.constrain(u);
    gradient.resize(x.size());
    const double value = potential_(x, gradient);
    return value - transform_.pull_back(u, gradient);
  }

  [[nodiscard]] const Transform& transform() const { return transform_; }

 private:
  Potential potential_;
  Transform transform_;
};

namespace detail {

template <class Potential>
inline constexpr bool is_transformed = false;
template <class Potential, class Transform>
inline constexpr bool is_transformed<Transformed<Potential, Transform>> = true;

template <class Potential>
Eigen::VectorXd constrained(const Potential& potential, const Eigen::VectorXd& u) {
  if constexpr (is_transformed<Potential>) return potential.transform().constrain(u);
  return u;
}

template <class Potential>
Eigen::VectorXd unconstrained(const Potential& potential, const Eigen::VectorXd& x) {
  if constexpr (is_transformed<Potential>) return potential.transform().unconstrain(x);
  return x;
}

}  // namespace detail
}  // namespace sympost
