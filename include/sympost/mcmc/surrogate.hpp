#pragma once

#include <algorithm>
#include <cmath>
#include <sympost/core/math.hpp>
#include <sympost/gaussian_process/gaussian_process.hpp>
#include <utility>
#include <vector>

namespace sympost {

/// Heights are in nats above the lowest potential seen.
struct SurrogateOptions {
  /// The noise starts high: from a low start, learning tends to interpolate a noisy density.
  GaussianProcessOptions process{.noise = 0.3, .standardize = true};
  bool learn = true;  ///< learns the hyperparameters; false keeps those given
  HyperparameterOptions learning{.evaluations = 40};
  double warp_above = 50;           ///< greater heights h become w (1 + log(h/w)); ∞ for never
  double clip_above = infinity;     ///< the greatest height, after warping
  double zero_density_margin = 10;  ///< density zero stands this far above the highest other point
  int max_points = 400;

  void serialize(auto& archive) {
    archive(process, learn, learning, warp_above, clip_above, zero_density_margin, max_points);
  }
};

/// A cheap, smooth stand-in for an expensive potential, itself a `DifferentiablePotential`: a
/// Gaussian process fitted to a monotone function of the potential's values. Since it only steers
/// proposals, its errors cost efficiency and never correctness.
template <CovarianceKernel Kernel = RBF>
class Surrogate {
  using Index = Eigen::Index;

  /// Round numbers, which affect only efficiency.
  struct Tuning {
    static constexpr int thinning = 10;  ///< a full design loses one point in so many
    /// The points that the first learning waits for.
    static constexpr Index points_per_dimension = 2;
    static constexpr Index spare_points = 6;
  };

 public:
  Surrogate() = default;
  explicit Surrogate(Kernel kernel, const SurrogateOptions& options = {})
      : options_(options),
        process_(std::move(kernel), options.process),
        first_hyperparameters_(process_.hyperparameters()) {
    detail::require(options.warp_above > 0, "warp_above must be positive");
    detail::require(options.clip_above > 0, "clip_above must be positive");
    detail::require(options.zero_density_margin >= 0 && std::isfinite(options.zero_density_margin),
                    "zero_density_margin must be finite and not negative");
    detail::require(options.max_points >= 2, "max_points must be at least 2");
    detail::require(options.learning.evaluations > 0, "learning.evaluations must be positive");
  }

  double operator()(const Eigen::VectorXd& x, Eigen::VectorXd& gradient) const {
    return process_.mean(x, gradient);
  }

  /// Adds a design point. A potential of +∞ or NaN means density zero. Hyperparameters are learned
  /// again whenever the points added have grown by half.
  void add(const Eigen::VectorXd& x, double potential) {
    check_potential(potential);
    process_.add(x, 0);
    potentials_.push_back(potential);
    if (process_.size() > options_.max_points) {
      keep_spread(process_.points(),
                  options_.max_points - (options_.max_points / Tuning::thinning));
    } else {
      process_.set_targets(targets(potentials_));
    }
    const Index fewest = (Tuning::points_per_dimension * x.size()) + Tuning::spare_points;
    if (++added_ >= std::max<Index>(learned_at_ + (learned_at_ / 2), fewest)) learn();
  }

  /// Replaces the design by the columns of `points`, and learns the hyperparameters if asked to.
  void fit(const Eigen::MatrixXd& points, std::vector<double> potentials) {
    detail::require(std::ssize(potentials) == points.cols(),
                    "each point (a column) needs one potential");
    for (const double potential : potentials) check_potential(potential);
    for (Index i = 0; i < points.size(); ++i) {
      detail::require(std::isfinite(points(i)), "points must be finite");
    }
    potentials_ = std::move(potentials);
    keep_spread(points, std::min<Index>(points.cols(), options_.max_points));
    added_ = points.cols();
    learned_at_ = 0;
    learn();
  }

  /// Does nothing if the hyperparameters are fixed or the design is unchanged. An optimum for a few
  /// early points can be a trap, so without restarts it climbs from the values first given.
  void learn() {
    if (!options_.learn || learned_at_ == added_) return;
    HyperparameterOptions learning = options_.learning;
    learning.restarts = learning.restarts.value_or(0);
    if (learning.restarts == 0) process_.set_hyperparameters(first_hyperparameters_);
    process_.learn(learning);
    learned_at_ = added_;
  }

  [[nodiscard]] const GaussianProcess<Kernel>& process() const { return process_; }
  /// Of the process's points, as they were given.
  [[nodiscard]] const std::vector<double>& potentials() const { return potentials_; }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(options_, process_, first_hyperparameters_, potentials_, added_, learned_at_);
    if constexpr (Archive::loading) {
      archive.check(std::ssize(potentials_) == process_.size(), "a design point has no potential");
    }
  }

 private:
  static void check_potential(double potential) {
    detail::require(potential != -infinity, "the density must not be infinite");
  }

  static double or_infinity(double potential) {
    return std::isnan(potential) ? infinity : potential;
  }

  [[nodiscard]] Eigen::VectorXd targets(const std::vector<double>& potentials) const {
    double lowest = infinity;
    double highest = -infinity;
    for (const double potential : potentials) {
      if (!std::isfinite(potential)) continue;
      lowest = std::min(lowest, potential);
      highest = std::max(highest, potential);
    }
    if (lowest > highest) lowest = highest = 0;
    const auto height = [&, knee = options_.warp_above](double potential) {
      const double excess = potential - lowest;
      return excess <= knee ? excess : knee * (1 + std::log(excess / knee));
    };
    const double zero_density = height(highest) + options_.zero_density_margin;
    Eigen::VectorXd result(std::ssize(potentials));
    for (Index i = 0; const double potential : potentials) {
      const double warped = std::isfinite(potential) ? height(potential) : zero_density;
      result[i++] = lowest + std::min(warped, options_.clip_above);
    }
    return result;
  }

  /// Fits to the `count` points that lie farthest from any better point: the best stays, and
  /// crowds thin out before the outposts that mark the walls.
  void keep_spread(const Eigen::MatrixXd& points, Index count) {
    std::vector<std::pair<double, Index>> ranking;
    for (Index i = 0; i < points.cols(); ++i) {
      double nearest = infinity;
      for (Index j = 0; j < points.cols() && count < points.cols(); ++j) {
        if (std::pair(or_infinity(potentials_[j]), j) < std::pair(or_infinity(potentials_[i]), i)) {
          nearest = std::min(nearest, (points.col(i) - points.col(j)).squaredNorm());
        }
      }
      ranking.emplace_back(-nearest, i);
    }
    std::sort(ranking.begin(), ranking.end());
    Eigen::MatrixXd kept(points.rows(), count);
    std::vector<double> potentials;
    for (Index i = 0; i < count; ++i) {
      kept.col(i) = points.col(ranking[i].second);
      potentials.push_back(potentials_[ranking[i].second]);
    }
    process_.fit(std::move(kept), targets(potentials));
    potentials_ = std::move(potentials);
  }

  SurrogateOptions options_;
  GaussianProcess<Kernel> process_{Kernel(), options_.process};
  Eigen::VectorXd first_hyperparameters_ = process_.hyperparameters();
  std::vector<double> potentials_;  ///< of the design points, before warping
  Index added_ = 0;
  Index learned_at_ = 0;
};

}  // namespace sympost
