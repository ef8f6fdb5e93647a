#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <sympost/formula/evaluator.hpp>
#include <vector>

namespace sympost::detail {

/// Evaluates a formula whose constants differ from row to row. It is scratch space.
class VariedCurve {
 public:
  /// Both must outlive the use. Until `shift` is called, every row has these constants.
  void reset(const Formula& formula, std::span<const double> constants, const Columns<double>& x) {
    code_ = formula.code();
    x_ = &x;
    constants_.assign(constants.begin(), constants.end());
    stride_ = simd::padded<double>(x.rows());
    values_.resize(constants_.size() * stride_);
    by_row_.assign(constants_.size(), nullptr);
  }

  /// Adds `offset(row)` to a constant.
  void shift(std::size_t slot, const auto& offset) {
    double* values = values_.data() + (slot * stride_);
    if (by_row_[slot] == nullptr) std::fill_n(values, stride_, constants_[slot]);
    by_row_[slot] = values;
    for (std::size_t i = 0; i < x_->rows(); ++i) values[i] += offset(i);
  }

  /// Sets `means` and `slope`. A slope that is not finite counts as zero.
  void evaluate(const OperatorTable& operators, std::vector<double>& means) {
    constexpr std::size_t block = BlockTape<double>::block_rows;
    means.resize(x_->rows());
    slopes_.assign(values_.size(), 0);
    one_.assign(simd::padding<double>, 1);
    for (std::size_t begin = 0; begin < means.size(); begin += block) {
      const auto value =
          tape_.forward(code_, constants_.data(), operators, *x_, begin, Keep::all, by_row_.data());
      for (std::size_t i = 0; i < std::min(block, means.size() - begin); ++i)
        means[begin + i] = value.values[i & value.mask];
      tape_.backward({one_.data(), 0}, [&](std::size_t slot, const Operand<double>& part) {
        double* out = slope(slot) + begin;
        for (std::size_t i = 0; i < tape_.rows(); i += simd::Pack<double>::size)
          (simd::load(out + i) + simd::finite_or_zero(part[i])).store_aligned(out + i);
      });
    }
    work_ += code_.size() * (block_work + (stride_ / 2));
  }

  /// By one constant, on every row; padded and aligned.
  [[nodiscard]] double* slope(std::size_t slot) { return slopes_.data() + (slot * stride_); }
  [[nodiscard]] std::uint64_t work() const { return work_; }

 private:
  static constexpr std::uint64_t block_work = 20;

  std::span<const Node> code_;
  const Columns<double>* x_ = nullptr;
  std::size_t stride_ = 0;
  std::vector<double> constants_;
  std::vector<const double*> by_row_;
  simd::Buffer<double> values_;
  simd::Buffer<double> slopes_;
  simd::Buffer<double> one_;
  BlockTape<double> tape_;
  std::uint64_t work_ = 0;
};

}  // namespace sympost::detail
