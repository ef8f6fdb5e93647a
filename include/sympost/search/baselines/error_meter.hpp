#pragma once

#include <algorithm>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <span>
#include <sympost/core/parallel.hpp>
#include <sympost/evolution/error_metric.hpp>
#include <sympost/formula/evaluator.hpp>
#include <sympost/model/dataset.hpp>
#include <sympost/search/baselines/shared_plan.hpp>
#include <utility>
#include <vector>

namespace sympost {

/// The mean squared and mean absolute residual of a formula.
struct MeanErrors {
  double squared = 0;
  double absolute = 0;

  /// NaN if the formula is not finite on every row.
  [[nodiscard]] double by(ErrorMetric metric) const {
    if (!std::isfinite(squared)) return not_a_number;
    if (metric == ErrorMetric::mae) return absolute;
    return metric == ErrorMetric::mse ? squared : std::sqrt(squared);
  }
};

namespace detail {

/// What multiplies each row's residual: 1/σ, scaled to a mean square of 1.
inline Eigen::VectorXd residual_weights(const Dataset& data) {
  if (data.sigma.size() == 0) return Eigen::VectorXd::Ones(data.y.size());
  const Eigen::VectorXd inverse = data.sigma.cwiseInverse();
  return inverse * (std::sqrt(static_cast<double>(data.rows())) / inverse.norm());
}

}  // namespace detail

/// Measures the errors of a whole population in one pass over the data, without storing any
/// formula's values. Where the data has error bars, residuals are weighted by them. A formula's
/// errors depend neither on the others nor on the number of threads.
template <std::floating_point T = double>
class ErrorMeter {
 public:
  ErrorMeter(const Dataset& data, OperatorTable operators)
      : operators_(std::move(operators)),
        rows_(data.rows()),
        block_(std::min(block_rows, detail::simd::padded<T>(rows_))),
        stride_((rows_ + block_ - 1) / std::max<std::size_t>(block_, 1) * block_),
        inputs_(data.x.cols()),
        x_(stride_ * inputs_),
        y_(stride_),
        weights_(stride_) {
    const Eigen::VectorXd weights = detail::residual_weights(data);
    for (std::size_t i = 0; i < stride_; ++i) {
      const auto row = static_cast<Eigen::Index>(std::min(i, rows_ - 1));
      for (std::size_t j = 0; j < inputs_; ++j)
        x_[(j * stride_) + i] = static_cast<T>(data.x(row, j));
      y_[i] = static_cast<T>(data.y[row]);
      weights_[i] = i < rows_ ? static_cast<T>(weights[row]) : 0;
    }
  }

  /// At the values that the formulas' constants have. 0 threads stands for all cores.
  std::vector<MeanErrors> operator()(std::span<const Formula> formulas, int threads = 1) const {
    std::vector<Scratch> scratch(thread_count(threads));
    const Columns<T> no_columns(typename Evaluator<T>::Matrix(1, 0));
    const detail::SharedPlan plan(formulas, [&](std::span<const Node> code) {
      return scratch[0].tape.forward(code, nullptr, operators_, no_columns, 0).values[0];
    });
    detail::require(std::ranges::all_of(plan.inputs(), [&](std::size_t j) { return j < inputs_; }),
                    "a formula uses a column that the data lacks");
    std::vector<std::vector<MeanErrors>> shards((stride_ + shard_rows - 1) / shard_rows);
    parallel_for(shards.size(), threads, [&](std::size_t shard) {
      shards[shard] = sum_shard(plan, shard * shard_rows, scratch[thread_number()]);
    });
    std::vector<MeanErrors> means(formulas.size());
    for (std::size_t i = 0; i < means.size(); ++i) {
      for (const auto& sums : shards) {
        means[i].squared += sums[plan.piece_of(i)].squared / static_cast<double>(rows_);
        means[i].absolute += sums[plan.piece_of(i)].absolute / static_cast<double>(rows_);
      }
    }
    return means;
  }

 private:
  using Pack = detail::simd::Pack<T>;
  /// Without derivatives few nodes' values are kept, so the cache holds longer blocks.
  static constexpr std::size_t block_rows = 2 * detail::BlockTape<T>::block_rows;
  static constexpr std::size_t shard_rows = 2 * block_rows;

  struct Scratch {
    detail::BlockTape<T> tape{block_rows};
    Columns<T> table;
  };

  std::vector<MeanErrors> sum_shard(const detail::SharedPlan& plan, std::size_t first,
                                    Scratch& scratch) const {
    auto& [tape, table] = scratch;
    if (table.rows() == 0) table = Columns<T>(Evaluator<T>::Matrix::Zero(block_, plan.columns()));
    std::vector<MeanErrors> sums(plan.pieces().size());
    for (std::size_t begin = first; begin < std::min(first + shard_rows, stride_);
         begin += block_) {
      for (std::size_t j = 0; j < plan.inputs().size(); ++j) {
        std::copy_n(&x_[(plan.inputs()[j] * stride_) + begin], block_, table.column(j));
      }
      for (std::size_t i = 0; i < sums.size(); ++i) {
        const auto& piece = plan.pieces()[i];
        const bool shared = piece.column != detail::SharedPlan::none;
        if (!shared && !std::isfinite(sums[i].squared)) continue;
        const auto values =
            tape.forward(piece.code, nullptr, operators_, table, 0, detail::Keep::result);
        if (shared) std::copy_n(values.values, block_, table.column(piece.column));
        if (piece.whole) add_residuals(values, begin, sums[i]);
      }
    }
    return sums;
  }

  void add_residuals(const detail::Operand<T>& values, std::size_t begin, MeanErrors& sums) const {
    using detail::simd::load;
    Pack squared(T{0});
    Pack absolute(T{0});
    for (std::size_t i = 0; i < block_; i += Pack::size) {
      const Pack residual = (values[i] - load(&y_[begin + i])) * load(&weights_[begin + i]);
      squared += residual * residual;
      absolute += xsimd::abs(residual);
    }
    sums.squared += detail::simd::sum_of_lanes(squared);
    sums.absolute += detail::simd::sum_of_lanes(absolute);
  }

  OperatorTable operators_;
  std::size_t rows_;
  std::size_t block_;
  std::size_t stride_;  ///< the rows, padded to whole blocks with weightless copies of the last
  std::size_t inputs_;
  detail::simd::Buffer<T> x_;
  detail::simd::Buffer<T> y_;
  detail::simd::Buffer<T> weights_;
};

}  // namespace sympost
