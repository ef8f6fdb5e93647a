#pragma once

#include <fmt/format.h>

#include <span>
#include <string>

namespace bench {

/// Prints a line of `name number...`, as harness.py reads it.
void show(const std::string& name, const auto& values) {
  fmt::print("{}", name);
  for (const double value : std::span(values.data(), values.size())) fmt::print(" {}", value);
  fmt::print("\n");
}

}  // namespace bench
