#pragma once

#include <algorithm>
#include <cmath>
#include <sympost/nn/losses.hpp>

namespace nn_test {

/// The largest difference, over all weights, between the tape's gradient of `function(tape)` and
/// central differences. A matrix result is reduced to its squared distance from a random matrix.
template <class Function>
double gradient_error(const sympost::nn::Layout& layout, const Function& function) {
  using namespace sympost;
  Random random(5);
  nn::Vector<double> weights = layout.initial_weights<double>(random);
  for (double& weight : weights) weight += random.uniform(-0.3, 0.3);  // biases too

  nn::Tape<double> tape;
  const auto loss = [&] {
    const nn::Variable<double> result = function(tape);
    if (result.value().size() == 1) return result;
    Random same(6);
    auto target = tape.buffer(result.rows(), result.columns());
    for (nn::Index i = 0; i < target.size(); ++i) target(i) = same.normal();
    return nn::squared_error(result, tape.variable(target));
  };
  nn::Vector<double> gradient;
  tape.start(weights, gradient);
  tape.backward(loss());

  constexpr double step = 1e-6;
  double worst = 0;
  for (nn::Index i = 0; i < weights.size(); ++i) {
    const double middle = weights[i];
    const auto at = [&](double weight) {
      weights[i] = weight;
      tape.start(weights);
      return loss().value()(0, 0);
    };
    const double error =
        std::abs(((at(middle + step) - at(middle - step)) / (2 * step)) - gradient[i]);
    weights[i] = middle;
    if (std::isnan(error)) return error;
    worst = std::max(worst, error);
  }
  return worst;
}

inline constexpr double gradient_tolerance = 1e-6;

}  // namespace nn_test
