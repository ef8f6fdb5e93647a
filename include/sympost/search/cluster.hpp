#pragma once

#include <functional>
#include <string>
#include <vector>

namespace sympost {

/// The processes that share a search. The default is one alone.
struct Cluster {
  int rank = 0;
  int size = 1;
  /// Gives every process the bytes of all, in order of rank.
  std::function<std::vector<std::string>(const std::string&)> all_gather;
};

}  // namespace sympost
