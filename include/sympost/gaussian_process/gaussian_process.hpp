#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <string>
#include <sympost/core/error.hpp>
#include <sympost/gaussian_process/cholesky.hpp>
#include <sympost/gaussian_process/combined_kernels.hpp>
#include <sympost/gaussian_process/learning.hpp>
#include <sympost/gaussian_process/periodic_kernel.hpp>
#include <sympost/gaussian_process/radial_kernels.hpp>
#include <utility>
#include <vector>

namespace sympost {

/// The value that predictions return to far from the data. The last two are of the targets.
enum class PriorMean : unsigned char { zero, constant, average, maximum };

struct GaussianProcessOptions {
  PriorMean mean = PriorMean::average;
  double constant = 0;  ///< for `PriorMean::constant`
  double noise = 1e-3;  ///< the standard deviation of an observation's error
  /// Measures the kernel and the noise in units of the targets' root-mean-square distance from the
  /// prior mean, so that one kernel suits targets of any size.
  bool standardize = false;

  void serialize(auto& archive) { archive(mean, constant, noise, standardize); }
};

/// The posterior of the function at one point. Passing one object to
/// many calls of `predict` spares all allocation; each thread needs its own.
struct GaussianProcessPrediction {
  double mean = 0;
  double sd = 0;
  Eigen::VectorXd mean_gradient;
  Eigen::VectorXd sd_gradient;
  Eigen::VectorXd workspace;
  double measurement_sd = 0;  ///< of a new target: `sd` and the noise together
};

/// The same for many points, without gradients.
struct GaussianProcessBatch {
  Eigen::VectorXd mean;
  Eigen::VectorXd sd;
  Eigen::VectorXd measurement_sd;
};

/// Gaussian process regression (Rasmussen and Williams, 2006: Algorithm 2.1 and Eq. 5.9). Any
/// number of threads may call the const members at once.
template <CovarianceKernel Kernel = RBF>
class GaussianProcess {
  using Index = Eigen::Index;
  static constexpr int lanes = detail::kernel_lanes;
  /// Added to K's diagonal, relative to it, so that repeated points need no noise.
  static constexpr double jitter = 1e-10;

 public:
  GaussianProcess() = default;
  explicit GaussianProcess(Kernel kernel, const GaussianProcessOptions& options = {})
      : kernel_(std::move(kernel)), options_(options) {
    detail::require(options.noise >= 0 && std::isfinite(options.noise),
                    "noise must be finite and not negative");
    detail::require(std::isfinite(options.constant), "constant must be finite");
    detail::require(options.constant == 0 || options.mean == PriorMean::constant,
                    "constant needs mean = PriorMean::constant");
    solve();
  }

  /// Replaces the data, in O(n³). Each column of `points` is a point.
  void fit(Eigen::MatrixXd points, Eigen::VectorXd targets) {
    check_targets(targets, points.cols());
    for (Index i = 0; i < points.cols(); ++i) check_point(points.col(i));
    points_ = std::move(points);
    targets_ = std::move(targets);
    factorize();
  }

  /// Adds one observation, in O(n²).
  void add(const Eigen::VectorXd& x, double target) {
    check_dimension(x);
    check_point(x);
    detail::require(std::isfinite(target), "targets must be finite");
    const Index last = size();
    points_.conservativeResize(x.size(), last + 1);
    points_.col(last) = x;
    targets_.conservativeResize(last + 1);
    targets_[last] = target;
    append_to_factor(last);
    solve();
  }

  /// Gives the same points other targets, in O(n²).
  void set_targets(Eigen::VectorXd targets) {
    check_targets(targets, size());
    targets_ = std::move(targets);
    solve();
  }

  [[nodiscard]] Index size() const { return points_.cols(); }
  [[nodiscard]] const Eigen::MatrixXd& points() const { return points_; }
  [[nodiscard]] const Eigen::VectorXd& targets() const { return targets_; }
  [[nodiscard]] const Kernel& kernel() const { return kernel_; }

  /// As in the options, and so relative to the targets' spread under `standardize`.
  [[nodiscard]] double noise() const { return options_.noise; }
  /// In the targets' units.
  [[nodiscard]] double measurement_noise() const { return scale_ * options_.noise; }

  /// The posterior mean and its gradient, in O(n d) and without allocation once `gradient` has the
  /// size of `x`.
  double mean(VectorIn x, Eigen::VectorXd& gradient) const {
    check_dimension(x);
    gradient.setZero(x.size());
    return offset_ + weighted_sum(x, weights_, gradient);
  }

  /// Mean, standard deviation and their gradients, in O(n²).
  void predict(VectorIn x, GaussianProcessPrediction& result) const {
    result.mean = mean(x, result.mean_gradient);
    if (size() == 0) detail::check_kernel_dimension(kernel_, x.size());
    Eigen::VectorXd& v = result.workspace;
    covariances(x, size(), v);
    v.tail(v.size() - size()).setZero();
    factor_.solve_lower(v);
    const double sd = std::sqrt(std::max(kernel_(x, x) - v.squaredNorm(), 0.0));
    result.sd = scale_ * sd;
    result.measurement_sd = std::hypot(result.sd, measurement_noise());
    result.sd_gradient.setZero(x.size());
    if (sd == 0) return;
    // ∇sd = (∇ₓk(x, y) at y = x, less Σ (K⁻¹k)ᵢ ∇k(x, xᵢ)) / sd.
    factor_.solve_upper(v);
    v *= -scale_ / sd;
    weighted_sum(x, v, result.sd_gradient);
    kernel_.add_gradient(x, x, scale_ / sd, result.sd_gradient);
  }

  [[nodiscard]] GaussianProcessPrediction predict(VectorIn x) const {
    GaussianProcessPrediction result;
    predict(x, result);
    return result;
  }

  /// At each column of `points`; several times as fast as one by one.
  [[nodiscard]] GaussianProcessBatch predict_batch(const Eigen::MatrixXd& points) const {
    const Eigen::VectorXd unset(points.cols());
    GaussianProcessBatch result{unset, unset, unset};
    std::vector<KernelLanes> solved(size(), KernelLanes::Zero());
    Eigen::VectorXd row;
    for (Index first = 0; first < points.cols(); first += lanes) {
      const Index count = std::min<Index>(lanes, points.cols() - first);
      for (Index lane = 0; lane < count; ++lane) {
        check_dimension(points.col(first + lane));
        check_point(points.col(first + lane));
        covariances(points.col(first + lane), size(), row);
        result.mean[first + lane] = offset_ + row.head(size()).dot(weights_.head(size()));
        for (Index i = 0; i < size(); ++i) solved[i][lane] = row[i];
      }
      factor_.solve_lower(solved);
      KernelLanes explained = KernelLanes::Zero();
      for (const KernelLanes& entry : solved) explained += entry.square();
      for (Index i = first; i < first + count; ++i) {
        const double variance = kernel_(points.col(i), points.col(i)) - explained[i - first];
        result.sd[i] = scale_ * std::sqrt(std::max(variance, 0.0));
        result.measurement_sd[i] = std::hypot(result.sd[i], measurement_noise());
      }
    }
    return result;
  }

  /// The kernel's hyperparameters, then the logarithm of the noise.
  [[nodiscard]] Eigen::VectorXd hyperparameters() const {
    Eigen::VectorXd result = detail::kernel_parameters(kernel_);
    result.conservativeResize(result.size() + 1);
    result[result.size() - 1] = std::log(options_.noise);
    return result;
  }

  void set_hyperparameters(const Eigen::VectorXd& values) {
    detail::require(values.size() == hyperparameters().size(), "wrong number of hyperparameters");
    detail::set_kernel_parameters(kernel_, values.head(values.size() - 1));
    options_.noise = std::exp(values[values.size() - 1]);
    factorize();
  }

  [[nodiscard]] double log_marginal_likelihood() const {
    const double constant = std::log(2 * std::numbers::pi * scale_ * scale_);
    return -0.5 * (misfit_ + factor_.log_determinant() + (static_cast<double>(size()) * constant));
  }

  /// With respect to `hyperparameters()`: ½ tr((ααᵀ − K⁻¹) ∂K/∂θ), with α = K⁻¹(y − m).
  [[nodiscard]] Eigen::VectorXd log_marginal_likelihood_gradient() const {
    Eigen::VectorXd gradient = Eigen::VectorXd::Zero(hyperparameters().size());
    const Index last = gradient.size() - 1;
    Eigen::VectorXd inverse(size());
    for (Index j = 0; j < size(); ++j) {
      inverse.setZero();
      inverse[j] = 1;
      factor_.solve_lower(inverse, j);
      factor_.solve_upper(inverse, j);
      for (Index i = j; i < size(); ++i) {
        double weight = (weights_[i] * weights_[j] / (scale_ * scale_)) - inverse[i];
        if (i == j) {
          gradient[last] += weight * noise() * noise();
          weight *= (1 + jitter) / 2;
        }
        detail::add_kernel_parameter_gradient(kernel_, points_.col(i), points_.col(j), weight,
                                              gradient.head(last));
      }
    }
    return gradient;
  }

  /// Maximises the marginal likelihood. The result is never worse than the present hyperparameters.
  LearningStatus learn(const HyperparameterOptions& options = {}) {
    detail::require(options.evaluations > 0, "evaluations must be positive");
    const int restarts = options.restarts.value_or(detail::LearningTuning::restarts);
    detail::require(restarts >= 0, "restarts must not be negative");
    // Targets that all equal the prior mean have no maximum: the variance would fall for ever.
    if (misfit_ == 0) return {.log_marginal_likelihood = log_marginal_likelihood()};
    if (restarts > 0) detail::shape_kernel(kernel_, points_.rows());
    const auto objective = [&](const Eigen::VectorXd& values, Eigen::VectorXd& gradient) {
      set_hyperparameters(values);
      gradient = log_marginal_likelihood_gradient();
      if (!options.noise) gradient[gradient.size() - 1] = 0;
      return log_marginal_likelihood();
    };
    const auto summit =
        detail::climb_from_best(objective, starts(options, restarts), options.evaluations);
    set_hyperparameters(summit.hyperparameters);
    return summit.status;
  }

  /// The factor is rebuilt on loading, by the operations that first built it.
  template <class Archive>
  void serialize(Archive& archive) {
    detail::serialize_kernel(archive, kernel_);
    archive(options_, points_, targets_);
    if constexpr (Archive::loading) {
      archive.check(targets_.size() == size(), "points and targets differ in number");
      fit(points_, targets_);
    }
  }

 private:
  static void check_targets(const Eigen::VectorXd& targets, Index count) {
    detail::require(targets.size() == count, "each point (a column) needs one target");
    for (const double y : targets) detail::require(std::isfinite(y), "targets must be finite");
  }

  void check_point(VectorIn x) const {
    detail::require(x.size() > 0, "a point needs a coordinate");
    detail::check_kernel_dimension(kernel_, x.size());
    for (const double entry : x) detail::require(std::isfinite(entry), "points must be finite");
  }

  void check_dimension(VectorIn x) const {
    if (size() == 0 || x.size() == points_.rows()) return;
    throw InputError("the point has dimension " + std::to_string(x.size()) +
                     ", but the Gaussian process has " + std::to_string(points_.rows()));
  }

  /// The present hyperparameters, a guess from the data's scales, and ever finer ones with scatter.
  [[nodiscard]] std::vector<Eigen::VectorXd> starts(const HyperparameterOptions& options,
                                                    int restarts) const {
    using Tuning = detail::LearningTuning;
    std::vector<Eigen::VectorXd> result{hyperparameters()};
    const Eigen::VectorXd residuals = targets_.array() - offset_;
    const double spread = residuals.norm() / std::sqrt(size()) / scale_;
    // The lengths run from the distance between typical points down to that between neighbours.
    const double finest = std::pow(size(), -1.0 / static_cast<double>(points_.rows())) / 2;
    const Eigen::VectorXd lengths = std::sqrt(points_.rows()) * detail::coordinate_spreads(points_);
    Random random(options.seed);
    for (int number = 0; number < restarts; ++number) {
      const double scatter = number == 0 ? 0 : Tuning::scatter;
      const double share = std::pow(finest, static_cast<double>(number) / restarts);
      Kernel kernel = kernel_;
      detail::start_kernel_from(
          kernel, {points_, residuals, share * lengths, spread * spread, scatter, number}, random);
      Eigen::VectorXd start = result.front();
      start.head(start.size() - 1) = detail::kernel_parameters(kernel);
      if (options.noise && noise() > 0) {
        start[start.size() - 1] =
            std::log(Tuning::first_noise * spread) - (scatter * std::abs(random.normal()));
      }
      result.push_back(std::move(start));
    }
    return result;
  }

  static Index tile_count(Index points) { return (points + lanes - 1) / lanes; }

  [[nodiscard]] detail::KernelTile tile(Index t) const {
    return {tiles_.col(t * points_.rows()).data(), lanes, points_.rows()};
  }

  /// k(x, xᵢ) for the first `count` points, padded to whole tiles.
  void covariances(VectorIn x, Index count, Eigen::VectorXd& values) const {
    values.resize(tile_count(count) * lanes);
    if constexpr (detail::TiledKernel<Kernel>) {
      for (Index t = 0; t < tile_count(count); ++t) {
        Eigen::Map<KernelLanes> part(&values[t * lanes]);
        part = kernel_.tile_values(x, tile(t));
      }
    } else {
      for (Index i = 0; i < count; ++i) values[i] = kernel_(x, points_.col(i));
    }
  }

  /// Returns Σ wᵢ k(x, xᵢ) and adds its gradient. The weights are padded with zeros to whole tiles.
  double weighted_sum(VectorIn x, const Eigen::VectorXd& weights, Eigen::VectorXd& gradient) const {
    double sum = 0;
    if constexpr (detail::TiledKernel<Kernel>) {
      for (Index t = 0; t < tile_count(size()); ++t) {
        const KernelLanes part = Eigen::Map<const KernelLanes>(&weights[t * lanes]);
        sum += (part * kernel_.add_tile_gradient(x, tile(t), part, gradient)).sum();
      }
    } else {
      for (Index i = 0; i < size(); ++i) {
        sum += weights[i] * kernel_(x, points_.col(i));
        kernel_.add_gradient(x, points_.col(i), weights[i], gradient);
      }
    }
    return sum;
  }

  void append_to_factor(Index i) {
    const Index dimension = points_.rows();
    const Index first_column = i / lanes * dimension;
    if (i % lanes == 0) {
      tiles_.conservativeResize(lanes, first_column + dimension);
      tiles_.rightCols(dimension).setZero();
    }
    for (Index k = 0; k < dimension; ++k) tiles_(i % lanes, first_column + k) = points_(k, i);
    Eigen::VectorXd row;
    covariances(points_.col(i), i + 1, row);
    const double nugget = (noise() * noise()) + (row[i] > 0 ? jitter * row[i] : jitter);
    row[i] += nugget;
    factor_.append(row, nugget);
  }

  void factorize() {
    factor_ = {};
    for (Index i = 0; i < size(); ++i) append_to_factor(i);
    solve();
  }

  void solve() {
    const auto count = static_cast<double>(size());
    offset_ = options_.constant;
    if (size() > 0 && options_.mean == PriorMean::average) offset_ = targets_.sum() / count;
    if (size() > 0 && options_.mean == PriorMean::maximum) offset_ = targets_.maxCoeff();
    weights_.setZero(tile_count(size()) * lanes);
    for (Index i = 0; i < size(); ++i) weights_[i] = targets_[i] - offset_;
    const double squares = weights_.squaredNorm();
    scale_ = options_.standardize && squares > 0 ? std::sqrt(squares / count) : 1;
    factor_.solve_lower(weights_);
    misfit_ = weights_.squaredNorm() / (scale_ * scale_);
    factor_.solve_upper(weights_);
  }

  Kernel kernel_;
  GaussianProcessOptions options_;
  Eigen::MatrixXd points_;
  Eigen::VectorXd targets_;
  Eigen::MatrixXd tiles_;  ///< the points again, as tiles side by side
  detail::GrowingCholesky factor_;
  Eigen::VectorXd weights_;  ///< K⁻¹(y − m)
  double offset_ = 0;        ///< the prior mean m
  double scale_ = 1;
  double misfit_ = 0;  ///< (y − m)ᵀ K⁻¹ (y − m) / scale²
};

}  // namespace sympost
