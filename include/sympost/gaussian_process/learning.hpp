#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <sympost/gaussian_process/extension.hpp>
#include <sympost/gaussian_process/kernel.hpp>
#include <sympost/gaussian_process/maximize.hpp>
#include <vector>

namespace sympost {

struct HyperparameterOptions {
  int evaluations = 200;  ///< of the marginal likelihood in one climb, at most; each costs O(n³)
  bool noise = true;      ///< learns the noise too, unless it is zero
  /// Starts scaled to the data, which compete with the present hyperparameters. With 0, `learn`
  /// only climbs from those. Unset, it is 8; a sampler's surrogate, which learns often, takes
  /// fewer.
  std::optional<int> restarts;
  std::uint64_t seed = 1;

  template <class Archive>
  void serialize(Archive& archive) {
    if (detail::serialize_mark(archive, detail::Extension::restarts, restarts || seed != 1)) {
      archive(restarts, seed);
    } else if constexpr (Archive::loading) {
      *this = {};
    }
    archive(evaluations, noise);
  }
};

enum class LearningOutcome : unsigned char {
  converged,           ///< at a local maximum
  out_of_evaluations,  ///< still climbing
  stalled,  ///< no step rose, though the gradient promised it; usual for targets without noise
  nothing_to_learn,  ///< no target differs from the prior mean
};

struct LearningStatus {
  LearningOutcome outcome = LearningOutcome::nothing_to_learn;
  double log_marginal_likelihood = 0;
  int evaluations = 0;  ///< in all climbs

  [[nodiscard]] bool converged() const { return outcome == LearningOutcome::converged; }
};

namespace detail {

/// Round numbers, which affect only how often the best maximum is found, and how soon.
struct LearningTuning {
  static constexpr int restarts = 8;
  static constexpr int round = 10;  ///< evaluations for each climb, and
  static constexpr int round_per_parameter = 2;
  static constexpr double unreached_rise = 0.05;  ///< nats; a climb that ends with more has stalled
  static constexpr double scatter = 1;        ///< of the logarithms, in all starts but the first
  static constexpr double first_noise = 0.3;  ///< as a share of the targets' spread
};

/// Each coordinate's standard deviation over the columns; 1 where it is constant.
inline Eigen::VectorXd coordinate_spreads(const Eigen::MatrixXd& points) {
  Eigen::VectorXd spreads(points.rows());
  const auto count = static_cast<double>(points.cols());
  for (Eigen::Index k = 0; k < points.rows(); ++k) {
    double mean = 0;
    double squares = 0;
    for (const double x : points.row(k)) mean += (x - points(k, 0)) / count;
    for (const double x : points.row(k)) squares += std::pow(x - points(k, 0) - mean, 2);
    spreads[k] = squares > 0 ? std::sqrt(squares / count) : 1;
  }
  return spreads;
}

struct Summit {
  Eigen::VectorXd hyperparameters;
  LearningStatus status;
};

/// Climbs from all starts in rounds, and drops the lower half after each (successive halving:
/// Jamieson and Talwalkar, 2016).
template <class Objective>
Summit climb_from_best(const Objective& objective, const std::vector<Eigen::VectorXd>& starts,
                       int evaluations) {
  int used = 0;
  const auto counted = [&](const Eigen::VectorXd& x, Eigen::VectorXd& gradient) {
    ++used;
    return objective(x, gradient);
  };
  std::vector<BfgsClimb> climbs;
  climbs.reserve(starts.size());
  for (const Eigen::VectorXd& start : starts) climbs.emplace_back(counted, start);
  const int round = LearningTuning::round +
                    (LearningTuning::round_per_parameter * static_cast<int>(starts[0].size()));
  for (int allowed = round; climbs.size() > 1; allowed += round) {
    for (BfgsClimb& climb : climbs) climb.run(counted, std::min(allowed, evaluations));
    for (std::size_t kept = (climbs.size() + 1) / 2; climbs.size() > kept;) {
      climbs.erase(std::ranges::min_element(climbs, {}, &BfgsClimb::value));
    }
  }
  BfgsClimb& best = climbs.front();
  best.run(counted, evaluations);
  auto outcome = LearningOutcome::out_of_evaluations;
  if (best.ended()) {
    outcome = best.expected_rise() <= LearningTuning::unreached_rise ? LearningOutcome::converged
                                                                     : LearningOutcome::stalled;
  }
  return {best.best(), {outcome, best.value(), used}};
}

}  // namespace detail
}  // namespace sympost
