#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <memory>
#include <sympost/search/climb/sample_rows.hpp>

namespace sympost::detail {

/// Round numbers that were set with the benchmark laws in view.
struct ScreenTuning {
  static constexpr std::size_t screen_rows = 32;
  static constexpr std::size_t least_saving = 3;  ///< the data has so many times those rows
  static constexpr std::size_t screen_rows_per_constant = 3;
  static constexpr int screen_iterations = 12;
  static constexpr double screen_tolerance = 0.02;
  static constexpr double screen_margin = 1.6;  ///< on a mean square, for the luck of the rows
};

/// Fits a proposal to a few rows first. Most are hopeless there, and the others reach all the rows
/// with constants that are nearly right.
class RowScreen {
 public:
  RowScreen() = default;
  explicit RowScreen(const Problem& problem) {
    if (!SampleRows::suit(problem) || !problem.scorer().plain() || !problem.scorer().scoring().constants.empty() ||
        problem.data().rows() < Tuning::least_saving * Tuning::screen_rows) {
      return;
    }
    rows_ = std::make_shared<const SampleRows>(problem.data(), Tuning::screen_rows);
    y_.assign(simd::padded<double>(Tuning::screen_rows), 0);
    std::ranges::copy(rows_->y, y_.begin());
  }

  /// Strays and drift change what a sum of squares means, so nothing is screened under them.
  void begin_round(const Island& island) {
    weights_.clear();
    const AnyLikelihood& noise = island.problem().scorer().likelihood(island.variant());
    if (!rows_ || !island.variant().strays.empty() || noise.process || !noise.link) return;
    weights_.assign(y_.size(), 0);
    std::ranges::copy(rows_->weights(island), weights_.begin());
  }

  /// Whether the formula may reach this `Score::rss`. It gets the constants of the few rows.
  bool passes(Formula& formula, double rss, Island& island) const {
    const std::size_t constants = formula.constant_count();
    if (weights_.empty() || Tuning::screen_rows_per_constant * constants > Tuning::screen_rows) return true;
    const double goal = Tuning::screen_margin * rss * static_cast<double>(Tuning::screen_rows - constants) /
                        static_cast<double>(island.problem().data().rows());
    const WeightedRows rows{&island.prior().vocabulary().operators(), &rows_->x, y_.data(), weights_.data()};
    const DescentLimits limits{.iterations = Tuning::screen_iterations, .tolerance = Tuning::screen_tolerance, .goal = goal};
    return island.workspace().fitter.fit(formula, rows, limits, 1, island.random()).rss < goal;
  }

 private:
  using Tuning = ScreenTuning;

  std::shared_ptr<const SampleRows> rows_;
  simd::Buffer<double> y_;
  simd::Buffer<double> weights_;
};

}  // namespace sympost::detail
