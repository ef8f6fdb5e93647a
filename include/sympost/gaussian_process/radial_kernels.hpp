#pragma once

#include <cmath>
#include <limits>
#include <string>
#include <sympost/core/error.hpp>
#include <sympost/gaussian_process/extension.hpp>
#include <sympost/gaussian_process/kernel.hpp>
#include <utility>

namespace sympost {

/// A correlation f(s) and its slope df/ds at the scaled squared distance s. `T` is a double or an
/// Eigen array.
template <class T>
struct Correlation {
  T value;
  T slope;
};

/// f(s) for `RadialKernel`, with f(0) = 1.
template <class P>
concept RadialProfile = requires(const P& profile, const KernelLanes& lanes) {
  { profile(1.0) } -> std::same_as<Correlation<double>>;
  { profile(lanes) } -> std::same_as<Correlation<KernelLanes>>;
};

/// k(x, y) = variance · f(Σ (xᵢ − yᵢ)² / lengthᵢ²), as in Rasmussen and Williams (2006), §4.2.
/// The hyperparameters are the logarithms of the variance, of the profile's `alpha` if it has one,
/// and of the lengths.
template <RadialProfile Profile>
class RadialKernel {
  using Lanes = KernelLanes;
  static constexpr bool shaped = requires(Profile profile) { profile.alpha_slope(1.0); };
  static constexpr Eigen::Index first_length = shaped ? 2 : 1;

 public:
  /// A length scale of 1, which `learn` replaces by one for each dimension.
  RadialKernel() : RadialKernel(1.0) { open_ = true; }

  /// One length scale for all dimensions.
  explicit RadialKernel(double length, double variance = 1, Profile profile = {})
      : RadialKernel(Eigen::VectorXd::Constant(1, length), variance, std::move(profile)) {}

  /// A length scale for each dimension.
  explicit RadialKernel(const Eigen::VectorXd& lengths, double variance = 1, Profile profile = {})
      : profile_(std::move(profile)), logs_(first_length + lengths.size()) {
    detail::require(lengths.size() > 0, "a kernel needs a length scale");
    logs_[0] = detail::checked_log(variance, "variance");
    if constexpr (shaped) logs_[1] = detail::checked_log(profile_.alpha, "alpha");
    for (Eigen::Index i = 0; i < lengths.size(); ++i) {
      logs_[first_length + i] = detail::checked_log(lengths[i], "length scale");
    }
    refresh();
  }

  [[nodiscard]] double length(Eigen::Index dimension = 0) const {
    return std::exp(logs_[first_length + slot(dimension)]);
  }

  double operator()(VectorIn x, VectorIn y) const {
    return variance_ * profile_(distance(x, y)).value;
  }

  void add_gradient(VectorIn x, VectorIn y, double weight, VectorOut gradient) const {
    const double factor = 2 * weight * variance_ * profile_(distance(x, y)).slope;
    for (Eigen::Index i = 0; i < x.size(); ++i) {
      gradient[i] += factor * precisions_[slot(i)] * (x[i] - y[i]);
    }
  }

  [[nodiscard]] const Eigen::VectorXd& parameters() const { return logs_; }

  void set_parameters(VectorIn parameters) {
    detail::require(parameters.size() == logs_.size(), "wrong number of kernel parameters");
    logs_ = parameters;
    refresh();
  }

  void add_parameter_gradient(VectorIn x, VectorIn y, double weight, VectorOut gradient) const {
    const double s = distance(x, y);
    const auto [value, slope] = profile_(s);
    weight *= variance_;
    gradient[0] += weight * value;
    if constexpr (shaped) gradient[1] += weight * profile_.alpha * profile_.alpha_slope(s);
    if (isotropic()) {
      gradient[first_length] -= 2 * weight * slope * s;
    } else {
      gradient.tail(x.size()) -= 2 * weight * slope * (x - y).cwiseAbs2().cwiseProduct(precisions_);
    }
  }

  [[nodiscard]] Lanes tile_values(VectorIn x, const detail::KernelTile& tile) const {
    return variance_ * profile_(distances(x, tile)).value;
  }

  Lanes add_tile_gradient(VectorIn x, const detail::KernelTile& tile, const Lanes& weights,
                          VectorOut gradient) const {
    const auto [values, slopes] = profile_(distances(x, tile));
    const Lanes factors = 2 * variance_ * weights * slopes;
    for (Eigen::Index i = 0; i < x.size(); ++i) {
      gradient[i] += precisions_[slot(i)] * (factors * (x[i] - tile.col(i))).sum();
    }
    return variance_ * values;
  }

  void start_from(const KernelStart& start, Random& random) {
    logs_[0] = std::log(start.variance);
    for (Eigen::Index i = 0; i < precisions_.size(); ++i) {
      logs_[first_length + i] =
          isotropic() ? std::log(start.lengths.norm() / std::sqrt(start.lengths.size()))
                      : std::log(start.lengths[i]) + (start.scatter * random.normal());
    }
    refresh();
  }

  void shape_for(Eigen::Index dimension) {
    if (!std::exchange(open_, false)) return;
    Eigen::VectorXd logs = Eigen::VectorXd::Constant(first_length + dimension, logs_[first_length]);
    logs.head(first_length) = logs_.head(first_length);
    logs_ = std::move(logs);
    refresh();
  }

  void check_dimension(Eigen::Index dimension) const {
    if (isotropic() || precisions_.size() == dimension) return;
    throw InputError("the kernel has " + std::to_string(precisions_.size()) +
                     " length scales, but the points have dimension " + std::to_string(dimension));
  }

  template <class Archive>
  void serialize(Archive& archive) {
    const bool open = detail::serialize_mark(archive, detail::Extension::open_kernel, open_);
    archive(logs_);
    if constexpr (Archive::loading) {
      archive.check(logs_.size() > first_length, "a kernel has no length scale");
      open_ = open;
      refresh();
    }
  }

 private:
  void refresh() {
    variance_ = std::exp(logs_[0]);
    if constexpr (shaped) profile_.alpha = std::exp(logs_[1]);
    precisions_ = logs_.tail(logs_.size() - first_length);
    for (double& entry : precisions_) entry = std::exp(-2 * entry);
  }

  [[nodiscard]] bool isotropic() const { return precisions_.size() == 1; }
  [[nodiscard]] Eigen::Index slot(Eigen::Index i) const { return isotropic() ? 0 : i; }

  [[nodiscard]] double distance(VectorIn x, VectorIn y) const {
    return isotropic() ? precisions_[0] * (x - y).squaredNorm()
                       : (x - y).cwiseAbs2().dot(precisions_);
  }

  [[nodiscard]] Lanes distances(VectorIn x, const detail::KernelTile& tile) const {
    Lanes sum = Lanes::Zero();
    for (Eigen::Index i = 0; i < x.size(); ++i) {
      sum += precisions_[slot(i)] * (x[i] - tile.col(i)).square();
    }
    return sum;
  }

  Profile profile_;
  Eigen::VectorXd logs_;
  Eigen::VectorXd precisions_;  ///< 1 / length²
  double variance_ = 1;
  bool open_ = false;  ///< no length scale was given
};

/// exp(−s/2).
struct RBFProfile {
  template <class T>
  Correlation<T> operator()(const T& s) const {
    using std::exp;
    const T value = exp(-0.5 * s);
    return {value, -0.5 * value};
  }
};

/// The exponential kernel. It has no slope at zero distance, and 0 stands in for one.
struct Matern12Profile {
  template <class T>
  Correlation<T> operator()(const T& s) const {
    using std::exp, std::sqrt;
    const T r = sqrt(s);
    const T decay = exp(-r);
    return {decay, -0.5 * decay * r / (s + std::numeric_limits<double>::min())};
  }
};

/// (1 + r) exp(−r), with r = √(3s).
struct Matern32Profile {
  template <class T>
  Correlation<T> operator()(const T& s) const {
    using std::exp, std::sqrt;
    const T r = sqrt(3.0 * s);
    const T decay = exp(-r);
    return {(1.0 + r) * decay, -1.5 * decay};
  }
};

/// (1 + r + r²/3) exp(−r), with r = √(5s).
struct Matern52Profile {
  template <class T>
  Correlation<T> operator()(const T& s) const {
    using std::exp, std::sqrt;
    const T r = sqrt(5.0 * s);
    const T decay = exp(-r);
    return {(1.0 + r + (5.0 / 3 * s)) * decay, -5.0 / 6 * (1.0 + r) * decay};
  }
};

/// (1 + s/(2α))^−α: a mixture of RBFs of many lengths, which tends to one RBF as α grows.
struct RationalQuadraticProfile {
  double alpha = 1;

  template <class T>
  Correlation<T> operator()(const T& s) const {
    using std::exp, std::log;
    const T base = 1.0 + (0.5 / alpha * s);
    const T value = exp(-alpha * log(base));
    return {value, -0.5 * value / base};
  }

  /// ∂f/∂α.
  [[nodiscard]] double alpha_slope(double s) const {
    const double u = 0.5 * s / alpha;
    const double log_base = std::log1p(u);
    return std::exp(-alpha * log_base) * ((u / (1 + u)) - log_base);
  }
};

using RBF = RadialKernel<RBFProfile>;
using Matern12 = RadialKernel<Matern12Profile>;
using Matern32 = RadialKernel<Matern32Profile>;
using Matern52 = RadialKernel<Matern52Profile>;
using RationalQuadratic = RadialKernel<RationalQuadraticProfile>;

}  // namespace sympost
