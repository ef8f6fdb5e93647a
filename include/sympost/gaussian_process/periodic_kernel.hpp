#pragma once

#include <cmath>
#include <numbers>
#include <sympost/core/error.hpp>
#include <sympost/gaussian_process/kernel.hpp>
#include <sympost/gaussian_process/periodogram.hpp>

namespace sympost {

/// k(x, y) = variance · exp(−2 Σ sin²(π (xᵢ − yᵢ) / period) / length²), after MacKay (1998). The
/// length has no unit: below 1, a period holds finer detail than a sine. The hyperparameters are
/// the logarithms of the variance, the length and the period. Times an `RBF`, the pattern may
/// drift.
class Periodic {
 public:
  /// A period of 1, which `learn` replaces by trying the peaks of the data's periodogram.
  Periodic() = default;

  /// `learn` refines this period, and seeks no other.
  explicit Periodic(double period, double length = 1, double variance = 1) : open_(false) {
    set_parameters(Eigen::Vector3d(detail::checked_log(variance, "variance"),
                                   detail::checked_log(length, "length scale"),
                                   detail::checked_log(period, "period")));
  }

  [[nodiscard]] double period() const { return std::exp(logs_[2]); }
  [[nodiscard]] double length() const { return std::exp(logs_[1]); }

  double operator()(VectorIn x, VectorIn y) const { return variance_ * std::exp(-exponent(x, y)); }

  void add_gradient(VectorIn x, VectorIn y, double weight, VectorOut gradient) const {
    const double factor = -weight * (*this)(x, y) * precision_ * frequency_;
    for (Eigen::Index i = 0; i < x.size(); ++i) gradient[i] += factor * std::sin(phase(x, y, i));
  }

  [[nodiscard]] const Eigen::VectorXd& parameters() const { return logs_; }

  void set_parameters(VectorIn parameters) {
    detail::require(parameters.size() == 3, "wrong number of kernel parameters");
    logs_ = parameters;
    variance_ = std::exp(logs_[0]);
    precision_ = std::exp(-2 * logs_[1]);
    frequency_ = 2 * std::numbers::pi / period();
  }

  void add_parameter_gradient(VectorIn x, VectorIn y, double weight, VectorOut gradient) const {
    const double power = exponent(x, y);
    weight *= variance_ * std::exp(-power);
    gradient[0] += weight;
    gradient[1] += 2 * weight * power;
    for (Eigen::Index i = 0; i < x.size(); ++i) {
      gradient[2] += weight * precision_ * phase(x, y, i) * std::sin(phase(x, y, i));
    }
  }

  void start_from(const KernelStart& start, Random& random) {
    constexpr int peaks = 4;  // that take turns
    const double chosen =
        open_ ? detail::prominent_period(start.points, start.residuals, start.number % peaks)
              : period();
    set_parameters(Eigen::Vector3d(std::log(start.variance), start.scatter * random.normal() / 2,
                                   std::log(chosen)));
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(logs_, open_);
    if constexpr (Archive::loading) {
      archive.check(logs_.size() == 3, "its kernel differs");
      set_parameters(Eigen::VectorXd(logs_));
    }
  }

 private:
  [[nodiscard]] double phase(VectorIn x, VectorIn y, Eigen::Index i) const {
    return frequency_ * (x[i] - y[i]);
  }

  [[nodiscard]] double exponent(VectorIn x, VectorIn y) const {
    double sum = 0;
    for (Eigen::Index i = 0; i < x.size(); ++i) {
      const double sine = std::sin(phase(x, y, i) / 2);
      sum += sine * sine;
    }
    return 2 * precision_ * sum;
  }

  Eigen::VectorXd logs_ = Eigen::VectorXd::Zero(3);
  bool open_ = true;  ///< no period was given
  double variance_ = 1;
  double precision_ = 1;  ///< 1 / length²
  double frequency_ = 2 * std::numbers::pi;
};

}  // namespace sympost
