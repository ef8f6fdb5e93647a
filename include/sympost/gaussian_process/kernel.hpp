#pragma once

#include <cmath>
#include <concepts>
#include <string>
#include <sympost/core/eigen.hpp>
#include <sympost/core/error.hpp>
#include <sympost/core/random.hpp>

namespace sympost {

/// A vector that is read, and one that is written, without a copy.
using VectorIn = const Eigen::Ref<const Eigen::VectorXd>&;
using VectorOut = Eigen::Ref<Eigen::VectorXd>;

/// A symmetric, positive semi-definite function k(x, y). `add_gradient` adds weight · ∂k/∂x.
template <class K>
concept CovarianceKernel =
    std::copyable<K> && requires(const K& kernel, VectorIn x, double weight, VectorOut gradient) {
      { kernel(x, x) } -> std::convertible_to<double>;
      kernel.add_gradient(x, x, weight, gradient);
    };

/// A kernel with hyperparameters θ that may take any real value (logarithms, as a rule).
/// `add_parameter_gradient` adds weight · ∂k/∂θ.
template <class K>
concept LearnableKernel =
    CovarianceKernel<K> && requires(K& kernel, const K& fixed, VectorIn x, VectorOut gradient) {
      { fixed.parameters() } -> std::convertible_to<Eigen::VectorXd>;
      kernel.set_parameters(x);
      fixed.add_parameter_gradient(x, x, 1.0, gradient);
    };

/// What a kernel is told when learning starts afresh.
struct KernelStart {
  const Eigen::MatrixXd& points;
  const Eigen::VectorXd& residuals;  ///< the targets less the prior mean
  Eigen::VectorXd lengths;           ///< a guess for each dimension, in its units
  double variance = 1;               ///< a guess, in the kernel's units
  double scatter = 0;  ///< the standard deviation with which to vary logarithms at random
  int number = 0;      ///< of this start
};

/// A kernel that can set its hyperparameters to suit some data. Any other's are only scattered.
template <class K>
concept StartableKernel =
    LearnableKernel<K> && requires(K& kernel, const KernelStart& start, Random& random) {
      kernel.start_from(start, random);
    };

/// Points are also kept in tiles, a point to a lane, so that one vector instruction serves several
/// points and all temporaries have a fixed size.
using KernelLanes = Eigen::Array<double, 32, 1>;

namespace detail {

inline constexpr int kernel_lanes = KernelLanes::SizeAtCompileTime;
using KernelTile = Eigen::Map<const Eigen::Array<double, kernel_lanes, Eigen::Dynamic>>;

/// A kernel that evaluates a tile at once. `add_tile_gradient` returns the values too.
template <class K>
concept TiledKernel = requires(const K& kernel, VectorIn x, const KernelTile& tile,
                               const KernelLanes& weights, VectorOut gradient) {
  kernel.tile_values(x, tile);
  kernel.add_tile_gradient(x, tile, weights, gradient);
};

inline double checked_log(double value, const std::string& name) {
  require(value > 0 && std::isfinite(value), "a kernel's " + name + " must be positive and finite");
  return std::log(value);
}

// The optional parts of a kernel, with their meaning for a kernel that has none.

template <class K>
Eigen::VectorXd kernel_parameters(const K& kernel) {
  if constexpr (LearnableKernel<K>) return kernel.parameters();
  return {};
}

template <class K>
void set_kernel_parameters(K& kernel, VectorIn parameters) {
  if constexpr (LearnableKernel<K>) kernel.set_parameters(parameters);
}

template <class K>
void add_kernel_parameter_gradient(const K& kernel, VectorIn x, VectorIn y, double weight,
                                   [[maybe_unused]] VectorOut gradient) {
  if constexpr (LearnableKernel<K>) kernel.add_parameter_gradient(x, y, weight, gradient);
}

template <class K>
void start_kernel_from(K& kernel, const KernelStart& start, Random& random) {
  if constexpr (StartableKernel<K>) {
    kernel.start_from(start, random);
  } else {
    Eigen::VectorXd parameters = kernel_parameters(kernel);
    for (double& parameter : parameters) parameter += start.scatter * random.normal();
    set_kernel_parameters(kernel, parameters);
  }
}

/// Lets a kernel whose form was left open take one for points of this dimension. Its values stay.
template <class K>
void shape_kernel(K& kernel, Eigen::Index dimension) {
  if constexpr (requires { kernel.shape_for(dimension); }) kernel.shape_for(dimension);
}

template <class K>
void check_kernel_dimension(const K& kernel, Eigen::Index dimension) {
  if constexpr (requires { kernel.check_dimension(dimension); }) kernel.check_dimension(dimension);
}

/// Without a `serialize` of its own, a kernel's state is taken to be its hyperparameters.
template <class Archive, class K>
void serialize_kernel(Archive& archive, K& kernel) {
  if constexpr (requires { kernel.serialize(archive); }) {
    archive(kernel);
  } else {
    Eigen::VectorXd parameters = kernel_parameters(kernel);
    archive(parameters);
    if constexpr (Archive::loading) {
      archive.check(parameters.size() == kernel_parameters(kernel).size(), "its kernel differs");
      set_kernel_parameters(kernel, parameters);
    }
  }
}

}  // namespace detail
}  // namespace sympost
