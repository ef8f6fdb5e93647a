#pragma once

#include <cstddef>
#include <sympost/model/data/rows.hpp>
#include <sympost/search/island.hpp>

namespace sympost::detail {

/// A few rows that stand for all, on which edits are chosen.
struct SampleRows {
  SampleRows(const Dataset& data, std::size_t count) {
    const Dataset rows = data.subset(spread_rows(data.y, count));
    x = Columns<double>(rows.x);
    y = rows.y;
    bars = effective_error_bars(rows);
  }

  /// Whether a formula's values on them say how well it fits.
  static bool suit(const Problem& problem) {
    return problem.scorer().scoring().forward.direct() && problem.data().categories.empty();
  }

  /// Those of a first fit under the island's variant.
  [[nodiscard]] Eigen::VectorXd weights(const Island& island) const {
    const Link link = island.problem().scorer().likelihood(island.variant()).link.value_or(Link());
    Eigen::VectorXd result(y.size());
    for (Eigen::Index i = 0; i < y.size(); ++i)
      result[i] = link.slope(y[i]) / (bars.size() > 0 ? bars[i] : 1);
    return result.array().isFinite().select(result, 0);
  }

  Columns<double> x;
  Eigen::VectorXd y;
  Eigen::VectorXd bars;
};

}  // namespace sympost::detail
