#pragma once

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <string>
#include <sympost/core/file.hpp>
#include <sympost/io/xtensor.hpp>
#include <sympost/mcmc/draws.hpp>

namespace sympost {

/// The draws as [chain, draw, dimension].
inline xt::xtensor<double, 3, xt::layout_type::row_major> to_xtensor(const Draws& draws) {
  auto tensor = xt::xtensor<double, 3, xt::layout_type::row_major>::from_shape(
      {static_cast<std::size_t>(draws.chains()), static_cast<std::size_t>(draws.length()),
       static_cast<std::size_t>(draws.dimension())});
  std::ranges::copy(draws.values(), tensor.data());
  return tensor;
}

/// NumPy's format. The axes are in the order that ArviZ expects.
inline std::string to_npy(const Draws& draws) { return xt::dump_npy(to_xtensor(draws)); }

/// Writes that, whole or not at all.
inline void write_npy(const std::filesystem::path& path, const Draws& draws) {
  write_file(path, to_npy(draws));
}

}  // namespace sympost
