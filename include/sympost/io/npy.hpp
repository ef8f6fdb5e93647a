#pragma once

#include <algorithm>
#include <cstddef>
#include <filesystem>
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

/// Writes NumPy's format, whole or not at all. The axes are in the order that ArviZ expects.
inline void write_npy(const std::filesystem::path& path, const Draws& draws) {
  write_file(path, xt::dump_npy(to_xtensor(draws)));
}

}  // namespace sympost
