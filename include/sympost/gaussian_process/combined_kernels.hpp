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
