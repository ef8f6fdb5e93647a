#pragma once

#include <cstdint>

namespace sympost {

/// What is assumed about the errors in a time series. States may share a level.
enum class Scatter : std::uint8_t {
  automatic,   ///< the evidence weighs all of these, and scatter that is between the first two
  even,        ///< independent, and of one size
  relative,    ///< independent, and in proportion to the value
  correlated,  ///< each error is near the one before
};

}  // namespace sympost
