#pragma once

#include <cstddef>

namespace sympost {

/// A measurement that is worth making.
struct Suggestion {
  std::size_t row = 0;  ///< among the candidates
  /// In bits, what it is expected to tell about the formula once the earlier ones are measured.
  double information = 0;
  bool new_level = false;  ///< the row is of a level that the fit has not seen
};

}  // namespace sympost
