#pragma once

#include <algorithm>
#include <cmath>
#include <sympost/core/math.hpp>
#include <sympost/mcmc/surrogate.hpp>
#include <sympost/mcmc/whitening.hpp>
#include <utility>
#include <vector>

namespace sympost::detail {

/// A stand-in for a potential over the coordinates z of a whitening: a bowl, plus a Gaussian
/// process fitted to what the potential adds to it. The bowl is Student's t, and the process cannot
/// fall far below its data. So the sum is a proper density that errs towards heavy tails, where
/// errors cost rejections; in tails that were too light, a chain would stick.
template <CovarianceKernel Kernel>
class WhitenedSurrogate {
  using Index = Eigen::Index;
  using Vector = Eigen::VectorXd;

  // Round numbers, which affect only efficiency.
  static constexpr double freedom = 40;  ///< the bowl's degrees
  static constexpr double knee = 5;  ///< nats above the median, beyond which targets are compressed
  static constexpr double depth = 3;   ///< nats that the process may fall below its lowest target
  static constexpr int thinning = 10;  ///< a full design loses its oldest points, one in so many

 public:
  WhitenedSurrogate(Kernel kernel, const SurrogateOptions& options, WhiteningMap whitening)
      : options_(options),
        process_(std::move(kernel), options.process),
        whitening_(std::move(whitening)) {}

  double operator()(const Vector& z, Vector& gradient) const {
    const double above = process_.mean(z, gradient) - floor_;
    const double softened = log_add(0, above);
    gradient *= std::exp(above - softened);
    gradient += (freedom + static_cast<double>(z.size())) / (freedom + z.squaredNorm()) * z;
    return bowl(z) + softened;
  }

  /// A potential that is not finite means density zero.
  void add(Vector u, double potential) {
    process_.add(whitening_.whiten(u), 0);
    design_.emplace_back(std::move(u), std::isnan(potential) ? infinity : potential);
    if (std::ssize(design_) > options_.max_points) {
      design_.erase(design_.begin(), design_.begin() + 1 + (options_.max_points / thinning));
      refit();
    } else {
      set_targets();
    }
  }

  void rewhiten(WhiteningMap whitening) {
    whitening_ = std::move(whitening);
    refit();
  }

  /// From the present hyperparameters and from the design's scales.
  void learn() {
    HyperparameterOptions learning = options_.learning;
    learning.restarts = learning.restarts.value_or(1);
    process_.learn(learning);
  }

  [[nodiscard]] const WhiteningMap& whitening() const { return whitening_; }
  [[nodiscard]] const GaussianProcess<Kernel>& process() const { return process_; }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(options_, process_, whitening_, design_, floor_);
    if constexpr (Archive::loading) {
      const auto fits = [&](const auto& entry) {
        return entry.first.size() == whitening_.centre.size();
      };
      archive.check(std::ssize(design_) == process_.size() && std::ranges::all_of(design_, fits),
                    "a surrogate's design has the wrong shape");
    }
  }

 private:
  static double bowl(VectorIn z) {
    return (freedom + static_cast<double>(z.size())) / 2 * std::log1p(z.squaredNorm() / freedom);
  }

  void refit() {
    Eigen::MatrixXd points(whitening_.centre.size(), std::ssize(design_));
    for (Index i = 0; i < points.cols(); ++i) points.col(i) = whitening_.whiten(design_[i].first);
    process_.fit(std::move(points), Vector::Zero(std::ssize(design_)));
    set_targets();
  }

  void set_targets() {
    Vector targets(process_.size());
    std::vector<double> finite;
    for (Index i = 0; i < targets.size(); ++i) {
      targets[i] = design_[i].second - bowl(process_.points().col(i));
      if (std::isfinite(targets[i])) finite.push_back(targets[i]);
    }
    const double base = finite.empty() ? 0 : median(finite);
    double highest = 0;
    for (double& target : targets) {
      if (std::isinf(target)) continue;
      target -= base;
      if (target > 0) target = knee * std::asinh(target / knee);
      highest = std::max(highest, target);
    }
    for (double& target : targets)
      target = std::min(target, highest + options_.zero_density_margin);
    floor_ = targets.minCoeff() - depth;
    process_.set_targets(std::move(targets));
  }

  SurrogateOptions options_;
  GaussianProcess<Kernel> process_;
  WhiteningMap whitening_;
  std::vector<std::pair<Vector, double>> design_;  ///< unwhitened points and their potentials
  double floor_ = -depth;
};

}  // namespace sympost::detail
