#pragma once

#include <cstddef>
#include <map>
#include <string>
#include <sympost/model/dataset.hpp>
#include <variant>

namespace sympost {

struct JsonOptions {
  std::size_t top = 10;           ///< how many formulas to list
  const Dataset* test = nullptr;  ///< other data, on which to report errors
  std::map<std::string, std::variant<double, std::string>> extras;  ///< more top-level fields
};

}  // namespace sympost
