#pragma once

#include <algorithm>
#include <string>
#include <sympost/posterior/fitted_formula.hpp>
#include <vector>

namespace sympost {

/// One constant at one level.
struct LevelConstant {
  std::size_t constant = 0;  ///< its place in `FittedFormula::constants`
  std::size_t category = 0;
  std::size_t level = 0;
  FittedConstant fitted;  ///< its name is the level's label
};

/// Each constant that differs, at each level, with any other categories at their typical values.
inline std::vector<LevelConstant> level_constants(const FittedFormula& fitted) {
  std::vector<LevelConstant> all;
  for (Eigen::Index k = 0; k < std::ssize(fitted.constants); ++k) {
    const FittedConstant& typical = fitted.constants[k];
    for (const LevelConstants& part : fitted.by_level.categories) {
      for (Eigen::Index g = 0; g < part.offsets.cols() && part.differs(k); ++g) {
        FittedConstant own{level_label(*fitted.categories, part.category, g),
                           typical.value + part.offsets(k, g)};
        own.unit = typical.unit;
        if (typical.sd && !part.roots.empty()) {
          own.sd = part.roots[g].row(k).hypotNorm();
          own.lower = std::max(own.value - (*own.sd * fitted.reach), typical.least);
          own.upper = std::min(own.value + (*own.sd * fitted.reach), typical.greatest);
        }
        all.push_back({static_cast<std::size_t>(k), part.category, static_cast<std::size_t>(g),
                       std::move(own)});
      }
    }
  }
  return all;
}

}  // namespace sympost
