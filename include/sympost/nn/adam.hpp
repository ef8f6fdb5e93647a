#pragma once

#include <cmath>
#include <cstdint>
#include <sympost/core/math.hpp>
#include <sympost/nn/layout.hpp>

namespace sympost::nn {

struct AdamOptions {
  double mean_decay = 0.9;
  double square_decay = 0.99;
  double epsilon = 1e-8;
  double max_gradient_norm = infinity;  ///< a longer gradient is scaled down to this length
};

/// Kingma and Ba, "Adam: A Method for Stochastic Optimization" (2015).
template <class Scalar = float>
class Adam {
 public:
  explicit Adam(Index size, const AdamOptions& options = {})
      : options_(options), mean_(Vector<Scalar>::Zero(size)), square_(mean_) {
    detail::require(options.mean_decay >= 0 && options.mean_decay < 1 &&
                        options.square_decay >= 0 && options.square_decay < 1,
                    "Adam's mean_decay and square_decay must be at least 0 and below 1");
    detail::require(options.epsilon > 0 && options.max_gradient_norm > 0,
                    "Adam's epsilon and max_gradient_norm must be positive");
  }

  /// Moves the weights downhill. A gradient that is not finite throws and changes nothing.
  void step(Vector<Scalar>& weights, const Vector<Scalar>& gradient, double learning_rate) {
    detail::require(weights.size() == mean_.size() && gradient.size() == mean_.size(),
                    "the weights and the gradient must have the optimiser's size");
    const double norm = gradient.norm();
    if (!std::isfinite(norm)) throw Error("training diverged; lower the learning rate");
    const double clip = norm > options_.max_gradient_norm ? options_.max_gradient_norm / norm : 1;

    const auto count = static_cast<double>(++steps_);
    const double a = options_.mean_decay;
    const double b = options_.square_decay;
    const double root = std::sqrt(1 - std::pow(b, count));
    const auto rate = static_cast<Scalar>(learning_rate * root / (1 - std::pow(a, count)));
    const auto epsilon = static_cast<Scalar>(options_.epsilon * root);
    mean_ = (static_cast<Scalar>(a) * mean_) + (static_cast<Scalar>((1 - a) * clip) * gradient);
    square_ = (static_cast<Scalar>(b) * square_) +
              (static_cast<Scalar>((1 - b) * clip * clip) * gradient.cwiseAbs2());
    weights.array() -= rate * mean_.array() / (square_.array().sqrt() + epsilon);
  }

  /// The state, without the options. Load it into an optimiser of the same size.
  template <class Archive>
  void serialize(Archive& archive) {
    [[maybe_unused]] const Index size = mean_.size();
    archive(steps_, mean_, square_);
    if constexpr (Archive::loading) {
      archive.check(mean_.size() == size && square_.size() == size,
                    "the optimiser's state has the wrong size");
    }
  }

 private:
  AdamOptions options_;
  std::uint64_t steps_ = 0;
  Vector<Scalar> mean_;
  Vector<Scalar> square_;
};

}  // namespace sympost::nn
