#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <sympost/core/error.hpp>
#include <sympost/core/progress.hpp>

namespace sympost {

struct TrainingOptions {
  std::uint64_t steps = 5000;
  std::size_t batch_size = 96;
  /// A batch's gradient is summed over this many parts, which bounds the useful threads. The result
  /// depends on it, and not on `threads`.
  std::size_t shards = 4;

  double learning_rate = 8e-3;  ///< at its peak
  double warm_up_share = 0.03;  ///< of the steps, in which the rate rises linearly from 0
  double decay_share = 0.6;     ///< of the steps, in which it falls linearly to 0 at the end
  double max_gradient_norm = 5;

  double beta = 0.3;             ///< the weight of the divergence in the loss
  double annealing_share = 0.5;  ///< of the steps, in which that weight rises linearly from 0

  double validation_share = 0.02;    ///< of the corpus, never trained on
  std::uint64_t record_every = 500;  ///< steps between entries of the history

  std::uint64_t seed = 1;
  int threads = 0;  ///< 0 for all cores
  ProgressCallback progress;

  /// The learning rate of a step, counted from 0.
  [[nodiscard]] double learning_rate_at(std::uint64_t step) const {
    return learning_rate * std::min(ramp(step + 1, warm_up_share), ramp(steps - step, decay_share));
  }
  [[nodiscard]] double beta_at(std::uint64_t step) const {
    return beta * ramp(step + 1, annealing_share);
  }

  void validate() const {
    using detail::require;
    const auto share = [](double x) { return x >= 0 && x <= 1; };
    require(batch_size >= 1 && batch_size <= 1'000'000, "batch_size must be from 1 to 1000000");
    require(shards >= 1, "shards must be positive");
    require(learning_rate > 0 && learning_rate <= 1, "learning_rate must be above 0 and at most 1");
    require(share(warm_up_share), "warm_up_share must be from 0 to 1");
    require(share(decay_share), "decay_share must be from 0 to 1");
    require(max_gradient_norm > 0, "max_gradient_norm must be positive");
    require(beta >= 0 && std::isfinite(beta), "beta must be finite and not negative");
    require(share(annealing_share), "annealing_share must be from 0 to 1");
    require(share(validation_share) && validation_share < 1,
            "validation_share must be at least 0 and below 1");
    require(record_every >= 1, "record_every must be positive");
    require(threads >= 0, "threads must not be negative");
  }

 private:
  [[nodiscard]] double ramp(std::uint64_t position, double share) const {
    const double length = share * static_cast<double>(steps);
    return static_cast<double>(position) < length ? static_cast<double>(position) / length : 1;
  }
};

}  // namespace sympost
