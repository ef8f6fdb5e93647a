#pragma once

#include <cstddef>
#include <optional>
#include <sympost/gaussian_process/kernel.hpp>
#include <sympost/model/likelihood.hpp>
#include <utility>

namespace sympost {

/// White noise plus a Gaussian process, for errors that drift. The kernel takes positions of one
/// dimension that run from 0 to 1 over the data, and its variance is in units of the white noise's.
/// It is used as it is; to have the evidence choose among several, put them in a mixture.
template <CovarianceKernel Kernel>
class CorrelatedNoise : public GaussianOnLink {
 public:
  /// The process runs `along` an input column, or else along the order of the rows.
  explicit CorrelatedNoise(Kernel kernel, std::optional<std::size_t> along = {}, Link link = {})
      : GaussianOnLink(link), kernel_(std::move(kernel)), along_(along) {}

  [[nodiscard]] ErrorProcess process() const {
    const auto covariance = [kernel = kernel_](double s, double t) -> double {
      const Eigen::VectorXd first = Eigen::VectorXd::Constant(1, s);
      const Eigen::VectorXd second = Eigen::VectorXd::Constant(1, t);
      return kernel(first, second);
    };
    return {covariance, along_};
  }

 private:
  Kernel kernel_;
  std::optional<std::size_t> along_;
};

}  // namespace sympost
