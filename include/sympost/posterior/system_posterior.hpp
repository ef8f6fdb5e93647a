#pragma once

#include <string>
#include <sympost/posterior/system_contents.hpp>
#include <utility>
#include <vector>

namespace sympost {

/// The systems of differential equations that could be behind a time series, with their
/// probabilities. It never changes, so threads share it.
class SystemPosterior {
 public:
  using Contents = SystemContents;

  explicit SystemPosterior(Contents contents) : contents_(std::move(contents)) {
    detail::require(!contents_.systems.empty() && !contents_.trajectories.empty(),
                    "a posterior needs a system and a trajectory");
  }

  /// In falling order of probability, without a negligible tail. Never empty.
  [[nodiscard]] const std::vector<FittedSystem>& systems() const { return contents_.systems; }
  [[nodiscard]] const FittedSystem& best() const { return systems().front(); }
  [[nodiscard]] const std::vector<std::string>& states() const { return contents_.states; }
  [[nodiscard]] const Diagnostics& diagnostics() const { return contents_.diagnostics; }
  [[nodiscard]] const Contents& contents() const { return contents_; }

  /// Integrates to these times, which may come in any order, and averages over systems, constants
  /// and starting values.
  [[nodiscard]] TrajectoryPrediction predict(const Eigen::VectorXd& times,
                                             const TrajectoryOptions& options = {}) const {
    return detail::predict_trajectories(contents_, times, options);
  }

 private:
  Contents contents_;
};

}  // namespace sympost

#ifndef SYMPOST_COMPILED
#include <sympost/posterior/systems/trajectory_predictor.hpp>
#endif
