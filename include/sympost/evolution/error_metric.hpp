#pragma once

#include <cstdint>

namespace sympost {

/// The fitness of a regression: the mean squared error, its root, or the mean absolute error.
enum class ErrorMetric : std::uint8_t { mse, rmse, mae };

}  // namespace sympost
