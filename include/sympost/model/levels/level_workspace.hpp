#pragma once

#include <cstdint>
#include <sympost/model/least_squares/separable.hpp>
#include <sympost/model/levels/level_system.hpp>
#include <sympost/model/levels/sharing_choice.hpp>
#include <sympost/model/levels/varied_curve.hpp>
#include <vector>

namespace sympost::detail {

struct LevelWorkspace {
  VariedCurve curve;
  std::vector<LevelSystem> systems;  ///< by category
  SharingChoice choice;
  std::vector<std::vector<double>> offsets_before;
  std::vector<std::vector<double>> offsets_after;
  std::vector<const double*> columns;
  SeparableForm form;
  std::vector<double> factors;       ///< by level
  simd::Buffer<double> whole_slope;  ///< by the logarithm of a factor on the whole curve

  [[nodiscard]] std::uint64_t work() const {
    std::uint64_t sum = curve.work();
    for (const LevelSystem& system : systems) sum += system.work();
    return sum;
  }
};

}  // namespace sympost::detail
