#pragma once

#include <sympost/core/error.hpp>
#include <sympost/gaussian_process/kernel.hpp>
#include <utility>

namespace sympost {

enum class KernelOperation : unsigned char { sum, product };

/// What `+` and `*` make of two kernels. The hyperparameters are the left's, then the right's.
template <KernelOperation Operation, CovarianceKernel Left, CovarianceKernel Right>
class CombinedKernel {
  using Lanes = KernelLanes;
  static constexpr bool sum = Operation == KernelOperation::sum;
  static constexpr bool tiled = detail::TiledKernel<Left> && detail::TiledKernel<Right>;

 public:
  CombinedKernel() = default;
  CombinedKernel(Left left, Right right) : left_(std::move(left)), right_(std::move(right)) {}

  [[nodiscard]] const Left& left() const { return left_; }
  [[nodiscard]] const Right& right() const { return right_; }

  double operator()(VectorIn x, VectorIn y) const {
    return combine<double>(left_(x, y), right_(x, y));
  }

  void add_gradient(VectorIn x, VectorIn y, double weight, VectorOut gradient) const {
    left_.add_gradient(x, y, sum ? weight : weight * right_(x, y), gradient);
    right_.add_gradient(x, y, sum ? weight : weight * left_(x, y), gradient);
  }

  [[nodiscard]] Eigen::VectorXd parameters() const {
    const Eigen::VectorXd first = detail::kernel_parameters(left_);
    const Eigen::VectorXd second = detail::kernel_parameters(right_);
    Eigen::VectorXd both(first.size() + second.size());
    both.head(first.size()) = first;
    both.tail(second.size()) = second;
    return both;
  }

  void set_parameters(VectorIn values) {
    detail::require(values.size() == parameters().size(), "wrong number of kernel parameters");
    detail::set_kernel_parameters(left_, values.head(split_));
    detail::set_kernel_parameters(right_, values.tail(values.size() - split_));
  }

  void add_parameter_gradient(VectorIn x, VectorIn y, double weight, VectorOut gradient) const {
    detail::add_kernel_parameter_gradient(left_, x, y, sum ? weight : weight * right_(x, y),
                                          gradient.head(split_));
    detail::add_kernel_parameter_gradient(right_, x, y, sum ? weight : weight * left_(x, y),
                                          gradient.tail(gradient.size() - split_));
  }

  [[nodiscard]] Lanes tile_values(VectorIn x, const detail::KernelTile& tile) const
    requires tiled
  {
    return combine<Lanes>(left_.tile_values(x, tile), right_.tile_values(x, tile));
  }

  Lanes add_tile_gradient(VectorIn x, const detail::KernelTile& tile, const Lanes& weights,
                          VectorOut gradient) const
    requires tiled
  {
    const Lanes left = left_.add_tile_gradient(
        x, tile, sum ? weights : Lanes(weights * right_.tile_values(x, tile)), gradient);
    return combine<Lanes>(
        left, right_.add_tile_gradient(x, tile, sum ? weights : Lanes(weights * left), gradient));
  }

  /// The terms of a sum start at different scales, or they would stay alike; either may be the
  /// finer. A product has one variance, and its right factor starts as a slow change of its left.
  void start_from(KernelStart start, Random& random) {
    constexpr double ratio = 4;
    KernelStart other = start;
    if constexpr (sum) {
      KernelStart& finer = start.number % 2 == 0 ? other : start;
      finer.lengths /= ratio;
      finer.variance /= ratio;
    } else {
      other.lengths *= ratio;
      other.variance = 1;
    }
    detail::start_kernel_from(left_, start, random);
    detail::start_kernel_from(right_, other, random);
  }

  void shape_for(Eigen::Index dimension) {
    detail::shape_kernel(left_, dimension);
    detail::shape_kernel(right_, dimension);
    split_ = detail::kernel_parameters(left_).size();
  }

  void check_dimension(Eigen::Index dimension) const {
    detail::check_kernel_dimension(left_, dimension);
    detail::check_kernel_dimension(right_, dimension);
  }

  template <class Archive>
  void serialize(Archive& archive) {
    detail::serialize_kernel(archive, left_);
    detail::serialize_kernel(archive, right_);
    if constexpr (Archive::loading) split_ = detail::kernel_parameters(left_).size();
  }

 private:
  template <class T>
  static T combine(const T& left, const T& right) {
    return sum ? T(left + right) : T(left * right);
  }

  Left left_;
  Right right_;
  Eigen::Index split_ = detail::kernel_parameters(left_).size();
};

template <CovarianceKernel Left, CovarianceKernel Right>
CombinedKernel<KernelOperation::sum, Left, Right> operator+(Left left, Right right) {
  return {std::move(left), std::move(right)};
}

template <CovarianceKernel Left, CovarianceKernel Right>
CombinedKernel<KernelOperation::product, Left, Right> operator*(Left left, Right right) {
  return {std::move(left), std::move(right)};
}

}  // namespace sympost
