#pragma once

#include <algorithm>
#include <cstddef>
#include <sympost/core/random.hpp>
#include <vector>

namespace sympost::detail {

/// At most `most` of the numbers below `count`, in rising order, and the same each time. They are
/// drawn at random (Knuth's Algorithm S), since a fixed stride falls in step with rows that repeat.
inline std::vector<std::ptrdiff_t> random_subset(std::ptrdiff_t count, std::ptrdiff_t most) {
  Random random;
  std::vector<std::ptrdiff_t> chosen;
  chosen.reserve(std::min(count, most));
  for (std::ptrdiff_t i = 0; i < count; ++i) {
    const auto wanted = static_cast<std::size_t>(most) - chosen.size();
    if (random.below(count - i) < wanted) chosen.push_back(i);
  }
  return chosen;
}

}  // namespace sympost::detail
