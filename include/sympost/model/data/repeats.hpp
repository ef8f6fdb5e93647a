#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <cstdint>
#include <string>
#include <sympost/core/hash.hpp>
#include <sympost/model/dataset.hpp>
#include <utility>
#include <vector>

namespace sympost {

namespace detail {

struct CopyTuning {
  static constexpr double nearly_all = 0.9;
  static constexpr std::size_t fewest = 3;      ///< copies, and rows that are left
  static constexpr double coarse_steps = 2000;  ///< over the target's range
};

/// Whether the values were read off a scale with so few steps that replicates may well agree.
inline bool is_coarse(const Eigen::VectorXd& values) {
  constexpr double rounding = 1e-6;
  const double finest = (values.maxCoeff() - values.minCoeff()) / CopyTuning::coarse_steps;
  if (finest == 0) return true;
  const double step = std::pow(10, std::ceil(std::log10(finest)));
  return std::ranges::all_of(
      values, [&](double y) { return std::abs(std::remainder(y / step, 1)) < rounding; });
}

}  // namespace detail

/// The data without rows that were pasted more than once, and with a note on them. A copy is no new
/// measurement, and would make noise look exact. True replicates differ in their targets, so rows
/// count as copies only if nearly all that share their inputs share their targets too. Whole
/// numbers often agree by chance, and so do coarse readings in successive rows: those always stay.
inline Dataset without_copied_rows(Dataset data) {
  using Tuning = detail::CopyTuning;
  if (data.trials.size() > 0 ||
      std::ranges::all_of(data.y, [](double y) { return y == std::round(y); }))
    return data;
  const auto mix = [](std::uint64_t hash, double value) {
    return detail::hash_combine(hash, std::bit_cast<std::uint64_t>(value));
  };
  std::vector<std::array<std::uint64_t, 3>> rows(data.rows());  // inputs, measurement, number
  for (std::size_t i = 0; i < rows.size(); ++i) {
    rows[i] = {0, mix(mix(0, data.y[i]), data.sigma.size() > 0 ? data.sigma[i] : 0), i};
  }
  for (const Eigen::MatrixXd* inputs : {&data.x, &data.levels}) {
    for (const auto column : inputs->colwise()) {
      for (std::size_t i = 0; i < rows.size(); ++i) rows[i][0] = mix(rows[i][0], column[i]);
    }
  }
  std::ranges::sort(rows);
  const auto agree = [&](std::size_t later, std::size_t fields) {
    return later > 0 && later < rows.size() &&
           std::equal(rows[later].data(), rows[later].data() + fields, rows[later - 1].data());
  };
  std::vector<std::size_t> kept;
  double replicated = 0;
  double twinned = 0;
  std::size_t successive = 0;
  std::vector<std::size_t> originals(rows.size());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    replicated += agree(i, 1) || agree(i + 1, 1) ? 1 : 0;
    twinned += agree(i, 2) || agree(i + 1, 2) ? 1 : 0;
    if (!agree(i, 2)) kept.push_back(rows[i][2]);
    originals[rows[i][2]] = kept.back();
    successive += agree(i, 2) && rows[i][2] == rows[i - 1][2] + 1 ? 1 : 0;
  }
  const std::size_t copies = rows.size() - kept.size();
  if (std::min(copies, kept.size()) < Tuning::fewest || twinned < Tuning::nearly_all * replicated ||
      (2 * successive > copies && detail::is_coarse(data.y))) {
    return data;
  }
  std::ranges::sort(kept);
  Dataset distinct = data.subset(kept);
  for (const std::size_t row : originals)
    distinct.given_rows.push_back(std::ranges::lower_bound(kept, row) - kept.begin());
  distinct.unused = std::move(data.unused);
  distinct.notes = std::move(data.notes);
  distinct.warnings = std::move(data.warnings);
  distinct.notes.push_back(std::to_string(copies) +
                           " rows repeat earlier ones exactly, as replicate measurements would "
                           "not, so each is counted once.");
  return distinct;
}

}  // namespace sympost
