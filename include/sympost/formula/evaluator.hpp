#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <numbers>
#include <span>
#include <sympost/formula/operators.hpp>
#include <sympost/formula/vector_math.hpp>
#include <vector>

namespace sympost {

/// Input columns laid out for the evaluator: aligned, and padded by repeating the last row.
template <std::floating_point T>
class Columns {
 public:
  Columns() = default;

  /// From a matrix of rows by inputs.
  template <class Derived>
  explicit Columns(const Eigen::DenseBase<Derived>& x)
      : rows_(x.rows()),
        count_(x.cols()),
        stride_(detail::simd::padded<T>(rows_)),
        values_(stride_ * count_) {
    for (std::size_t j = 0; j < count_; ++j) {
      for (std::size_t i = 0; i < stride_; ++i) {
        values_[(j * stride_) + i] = static_cast<T>(x(std::min(i, rows_ - 1), j));
      }
    }
  }

  [[nodiscard]] std::size_t rows() const { return rows_; }
  [[nodiscard]] std::size_t count() const { return count_; }
  [[nodiscard]] const T* column(std::size_t j) const { return values_.data() + (j * stride_); }
  [[nodiscard]] T* column(std::size_t j) { return values_.data() + (j * stride_); }

 private:
  std::size_t rows_ = 0;
  std::size_t count_ = 0;
  std::size_t stride_ = 0;
  detail::simd::Buffer<T> values_;
};

namespace detail {

/// A node's values on a block of rows. Those that do not vary by row take one register.
template <class T>
struct Operand {
  const T* values = nullptr;
  std::size_t mask = 0;  ///< all ones if the values vary

  [[nodiscard]] simd::Pack<T> operator[](std::size_t row) const {
    return simd::load(values + (row & mask));
  }
};

/// Runs postfix code on one block of rows, forwards for values and backwards for derivatives.
template <class T>
class BlockTape {
 public:
  /// A few dozen nodes of this many rows stay in the first-level cache.
  static constexpr std::size_t block_rows = 2048 / sizeof(T);

  /// Evaluates the rows from `begin`, a multiple of `block_rows`. The result lives until the next
  /// call.
  Operand<T> forward(std::span<const Node> code, const double* constants,
                     const OperatorTable& operators, const Columns<T>& x, std::size_t begin) {
    code_ = code;
    operators_ = &operators;
    rows_ = simd::padded<T>(std::min(block_rows, x.rows() - begin));
    if (steps_.size() < code.size()) {
      steps_.resize(code.size());
      storage_.resize(2 * code.size() * block_rows);
    }
    for (std::uint32_t i = 0; i < code.size(); ++i) {
      const Node& node = code[i];
      Step& step = steps_[i];
      if (node.op == Op::variable) {
        step = {{x.column(node.index) + begin, ~std::size_t{0}}, {}, i, i, false};
      } else if (arity(node.op) == 0) {
        const double number = node.op == Op::pi ? std::numbers::pi : node.value;
        const bool constant = node.op == Op::constant;
        Pack(static_cast<T>(constant ? constants[node.index] : number)).store_aligned(cell(i));
        step = {{cell(i), 0}, {}, i, i, constant};
      } else {
        step.left = arity(node.op) == 2 ? steps_[i - 1].start - 1 : i - 1;
        step.start = steps_[step.left].start;
        step.active = steps_[step.left].active || steps_[i - 1].active;
        compute(i);
      }
    }
    return steps_[code.size() - 1].value;
  }

  /// After `forward`, calls `sink(slot, seed · ∂f/∂constant)` for each use of a constant.
  template <class Sink>
  void backward(Operand<T> seed, const Sink& sink) {
    steps_[code_.size() - 1].adjoint = seed;
    for (std::size_t i = code_.size(); i-- > 0;) {
      if (!steps_[i].active) continue;
      if (code_[i].op == Op::constant) {
        sink(code_[i].index, steps_[i].adjoint);
      } else if (arity(code_[i].op) == 2) {
        pull_back_binary(i);
      } else {
        pull_back_unary(i);
      }
    }
  }

  /// The rows of the last block, with their padding.
  [[nodiscard]] std::size_t rows() const { return rows_; }
  [[nodiscard]] Operand<T> value(std::size_t node) const { return steps_[node].value; }

 private:
  using Pack = simd::Pack<T>;

  struct Step {
    Operand<T> value;
    Operand<T> adjoint;
    std::uint32_t left = 0;   ///< the first operand; the last is the node before
    std::uint32_t start = 0;  ///< of the subtree
    bool active = false;      ///< depends on a constant
  };

  /// Cells are as long as the block, so that short data stays dense in the cache.
  T* cell(std::size_t i) { return storage_.data() + (i * rows_); }

  template <class Function>
  Operand<T> fill(std::size_t i, std::size_t mask, const Function& function) {
    T* const out = cell(i);
    const std::size_t end = mask == 0 ? Pack::size : rows_;
    for (std::size_t row = 0; row < end; row += Pack::size) function(row).store_aligned(out + row);
    return {out, mask};
  }

  /// Fills a cell with a scalar function of a node's operands.
  template <class Function>
  Operand<T> call(std::size_t node, std::size_t place, std::size_t mask, const Function& function) {
    const Operand<T> a = steps_[steps_[node].left].value;
    const Operand<T> b = steps_[node - 1].value;
    T* const out = cell(place);
    for (std::size_t row = 0; row < (mask == 0 ? Pack::size : rows_); ++row) {
      out[row] = static_cast<T>(function(a.values[row & a.mask], b.values[row & b.mask]));
    }
    return {out, mask};
  }

  /// Twice an exponent that is one small multiple of ½ on all rows, and otherwise 0.
  static int halves_of(const Operand<T>& exponent) {
    const T twice = 2 * exponent.values[0];
    const bool simple = exponent.mask == 0 && std::abs(twice) <= 64 && twice == std::trunc(twice);
    return simple ? static_cast<int>(twice) : 0;
  }

  void compute(std::size_t i) {
    const Operand<T> a = steps_[steps_[i].left].value;
    const Operand<T> b = steps_[i - 1].value;
    const auto set = [&](auto function) { steps_[i].value = fill(i, a.mask | b.mask, function); };
    // clang-format off
    switch (code_[i].op) {
      case Op::add: return set([=](auto r) { return a[r] + b[r]; });
      case Op::subtract: return set([=](auto r) { return a[r] - b[r]; });
      case Op::multiply: return set([=](auto r) { return a[r] * b[r]; });
      case Op::divide: return set([=](auto r) { return a[r] / b[r]; });
      case Op::negate: return set([=](auto r) { return -a[r]; });
      case Op::sqrt: return set([=](auto r) { return xsimd::sqrt(a[r]); });
      case Op::exp: return set([=](auto r) { return simd::exp(a[r]); });
      case Op::log: return set([=](auto r) { return simd::log(a[r]); });
      case Op::sin: return set([=](auto r) { return simd::sin(a[r]); });
      case Op::cos: return set([=](auto r) { return simd::cos(a[r]); });
      case Op::tanh: return set([=](auto r) { return simd::tanh(a[r]); });
      case Op::asin: return set([=](auto r) { return simd::asin(a[r]); });
      case Op::abs: return set([=](auto r) { return xsimd::abs(a[r]); });
      case Op::power: {
        const int halves = halves_of(b);
        if (halves == 4) return set([=](auto r) { return a[r] * a[r]; });
        if (halves != 0) return set([=](auto r) { return simd::half_integer_power(a[r], halves); });
        return set([=](auto r) { return simd::pow(a[r], b[r]); });
      }
      default: steps_[i].value = call(i, i, a.mask | b.mask, operators_->of(code_[i]).value);
    }
    // clang-format on
  }

  /// Gives an operand its parent's adjoint times `slope`.
  template <class Slope>
  void pass(std::size_t parent, std::size_t child, const Slope& slope) {
    if (!steps_[child].active) return;
    const Operand<T> adjoint = steps_[parent].adjoint;
    steps_[child].adjoint =
        fill(code_.size() + child, ~std::size_t{0}, [=](auto r) { return adjoint[r] * slope(r); });
  }

  void pass_call(std::size_t i, std::size_t child, int argument) {
    if (!steps_[child].active) return;
    const auto& gradient = operators_->of(code_[i]).gradient;
    const Operand<T> slope = call(i, code_.size() + child, ~std::size_t{0},
                                  [&](T u, T v) { return gradient(u, v)[argument]; });
    pass(i, child, [=](auto r) { return slope[r]; });
  }

  void pull_back_binary(std::size_t i) {
    const std::size_t left = steps_[i].left;
    const std::size_t right = i - 1;
    const Operand<T> a = steps_[left].value;
    const Operand<T> b = steps_[right].value;
    const Operand<T> f = steps_[i].value;
    const Pack one(T{1});
    switch (code_[i].op) {
      case Op::add:
        steps_[left].adjoint = steps_[right].adjoint = steps_[i].adjoint;
        return;
      case Op::subtract:
        steps_[left].adjoint = steps_[i].adjoint;
        return pass(i, right, [=](auto) { return -one; });
      case Op::multiply:
        pass(i, left, [=](auto r) { return b[r]; });
        return pass(i, right, [=](auto r) { return a[r]; });
      case Op::divide:
        pass(i, left, [=](auto r) { return one / b[r]; });
        return pass(i, right, [=](auto r) { return -f[r] / b[r]; });
      case Op::power:
        if (const int halves = halves_of(b)) {
          pass(i, left, [=](auto r) { return b[r] * simd::half_integer_power(a[r], halves - 2); });
        } else {
          pass(i, left, [=](auto r) { return b[r] * f[r] / a[r]; });
        }
        // 0**b is 0 for every positive b, although log 0 is not finite.
        return pass(i, right, [=](auto r) {
          return f[r] * simd::log(xsimd::select(a[r] == Pack(T{0}), one, a[r]));
        });
      default:
        pass_call(i, left, 0);
        return pass_call(i, right, 1);
    }
  }

  void pull_back_unary(std::size_t i) {
    const Operand<T> a = steps_[i - 1].value;
    const Operand<T> f = steps_[i].value;
    const Pack one(T{1});
    const auto by = [&](auto slope) { pass(i, i - 1, slope); };
    // clang-format off
    switch (code_[i].op) {
      case Op::negate: return by([=](auto) { return -one; });
      case Op::sqrt: return by([=](auto r) { return one / (f[r] + f[r]); });
      case Op::exp: return by([=](auto r) { return f[r]; });
      case Op::log: return by([=](auto r) { return one / a[r]; });
      case Op::sin: return by([=](auto r) { return simd::cos(a[r]); });
      case Op::cos: return by([=](auto r) { return -simd::sin(a[r]); });
      case Op::tanh: return by([=](auto r) { return one - (f[r] * f[r]); });
      case Op::asin: return by([=](auto r) { return one / xsimd::sqrt(one - (a[r] * a[r])); });
      case Op::abs: return by([=](auto r) { return xsimd::select(a[r] < Pack(T{0}), -one, one); });
      default: return pass_call(i, i - 1, 0);
    }
    // clang-format on
  }

  std::span<const Node> code_;
  const OperatorTable* operators_ = nullptr;
  std::size_t rows_ = 0;
  std::vector<Step> steps_;
  simd::Buffer<T> storage_;
};

}  // namespace detail

/// Evaluates formulas with vector instructions, in blocks of rows that fit the cache. It is scratch
/// space: give each thread its own. The operator table must outlive it.
template <std::floating_point T = double>
class Evaluator {
 public:
  using Vector = Eigen::Matrix<T, Eigen::Dynamic, 1>;
  using Matrix = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic>;

  explicit Evaluator(const OperatorTable& operators) : operators_(&operators) {}

  /// The formula's value on each row. Nothing is protected: where it is undefined, it is NaN.
  Vector values(const Formula& formula, const Columns<T>& x) { return run(formula, x, nullptr); }

  /// Also the exact derivative by each constant, as rows by constants, from one reverse sweep.
  Vector values(const Formula& formula, const Columns<T>& x, Matrix& jacobian) {
    jacobian.setZero(x.rows(), formula.constant_count());
    return run(formula, x, &jacobian);
  }

 private:
  static void add_to(T* out, const detail::Operand<T>& source, std::size_t count) {
    for (std::size_t i = 0; i < count; ++i) out[i] += source.values[i & source.mask];
  }

  Vector run(const Formula& formula, const Columns<T>& x, Matrix* jacobian) {
    for (const Node& node : formula.code()) {
      detail::require(node.op != Op::variable || node.index < x.count(),
                      "the formula uses a column that the inputs lack");
    }
    constexpr std::size_t block = detail::BlockTape<T>::block_rows;
    const auto constants = formula.constants();
    const detail::simd::Buffer<T> ones(jacobian != nullptr ? detail::simd::padding<T> : 0, 1);
    Vector result(x.rows());
    for (std::size_t begin = 0; begin < x.rows(); begin += block) {
      const std::size_t count = std::min(block, x.rows() - begin);
      const auto value = tape_.forward(formula.code(), constants.data(), *operators_, x, begin);
      if (value.mask == 0) {
        std::fill_n(&result[begin], count, value.values[0]);
      } else {
        std::copy_n(value.values, count, &result[begin]);
      }
      if (jacobian == nullptr) continue;
      tape_.backward({ones.data(), 0}, [&](std::size_t slot, const detail::Operand<T>& slope) {
        add_to(&(*jacobian)(begin, slot), slope, count);
      });
    }
    return result;
  }

  const OperatorTable* operators_;
  detail::BlockTape<T> tape_;
};

}  // namespace sympost
