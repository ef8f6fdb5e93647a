#pragma once

#include <algorithm>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <functional>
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

/// Which nodes' values outlast a pass. Derivatives need all; reusing their space is quicker.
enum class Keep : std::uint8_t { all, result };

/// Runs postfix code on one block of rows, forwards for values and backwards for derivatives.
template <class T>
class BlockTape {
 public:
  /// A few dozen nodes of this many rows stay in the first-level cache.
  static constexpr std::size_t block_rows = 2048 / sizeof(T);

  BlockTape() = default;
  /// With blocks of another length, a multiple of `block_rows`.
  explicit BlockTape(std::size_t block) : block_(block) {}

  /// Evaluates a block of rows from `begin`, a multiple of `block_rows`. The result lives until the
  /// next call. A constant with a padded column in `by_row` takes its values from that.
  Operand<T> forward(std::span<const Node> code, const double* constants,
                     const OperatorTable& operators, const Columns<T>& x, std::size_t begin,
                     Keep keep = Keep::all, const T* const* by_row = nullptr) {
    code_ = code;
    operators_ = &operators;
    rows_ = simd::padded<T>(std::min(block_, x.rows() - begin));
    if (steps_.size() < code.size()) {
      steps_.resize(code.size());
      storage_.resize(2 * code.size() * block_);
      uniform_.resize(code.size() * simd::padding<T>);
    }
    std::uint32_t height = 0;  // of the stack of operands
    for (std::uint32_t i = 0; i < code.size(); ++i) {
      const Node& node = code[i];
      const int operands = arity(node.op);
      height += 1 - operands;
      Step& step = steps_[i];
      if (node.op == Op::variable) {
        step = {{x.column(node.index) + begin, ~std::size_t{0}}, {}, i, i, false};
      } else if (by_row != nullptr && node.op == Op::constant && by_row[node.index] != nullptr) {
        step = {{by_row[node.index] + begin, ~std::size_t{0}}, {}, i, i, true};
      } else if (operands == 0) {
        const double number = node.op == Op::pi ? std::numbers::pi : node.value;
        const bool constant = node.op == Op::constant;
        Pack(static_cast<T>(constant ? constants[node.index] : number)).store_aligned(uniform(i));
        step = {{uniform(i), 0}, {}, i, i, constant};
      } else {
        step.left = operands == 2 ? steps_[i - 1].start - 1 : i - 1;
        step.start = steps_[step.left].start;
        step.active = steps_[step.left].active || steps_[i - 1].active;
        const std::size_t mask = steps_[step.left].value.mask | steps_[i - 1].value.mask;
        T* const out = mask == 0 ? uniform(i) : cell(keep == Keep::all ? i : height - 1);
        compute(i, out, mask == 0 ? Pack::size : rows_);
        step.value = {out, mask};
      }
    }
    return steps_[code.size() - 1].value;
  }

  /// After a `forward` that keeps all, calls `sink(slot, seed · ∂f/∂constant)` for each use of a
  /// constant.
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
  /// Room for the widest register, since code for different instruction sets may share a tape.
  T* uniform(std::size_t i) { return uniform_.data() + (i * simd::padding<T>); }

  template <class Function>
  static void fill(T* out, std::size_t count, const Function& function) {
    for (std::size_t row = 0; row < count; row += Pack::size)
      function(row).store_aligned(out + row);
  }

  /// The same for a cheap function of two operands, where masking their rows would double the work.
  template <class Function>
  static void combine(T* out, std::size_t count, Operand<T> a, Operand<T> b, Function function) {
    const auto row_of = [](Operand<T> x, std::size_t row) { return simd::load(x.values + row); };
    if (a.mask == 0) {
      fill(out, count, [=, u = a[0]](auto r) { return function(u, row_of(b, r)); });
    } else if (b.mask == 0) {
      fill(out, count, [=, v = b[0]](auto r) { return function(row_of(a, r), v); });
    } else {
      fill(out, count, [=](auto r) { return function(row_of(a, r), row_of(b, r)); });
    }
  }

  /// Fills `out` with a scalar function of a node's operands.
  template <class Function>
  void call(std::size_t node, T* out, std::size_t count, const Function& function) const {
    const Operand<T> a = steps_[steps_[node].left].value;
    const Operand<T> b = steps_[node - 1].value;
    for (std::size_t row = 0; row < count; ++row) {
      out[row] = static_cast<T>(function(a.values[row & a.mask], b.values[row & b.mask]));
    }
  }

  /// Twice an exponent that is one small multiple of ½ on all rows, and otherwise 0.
  static int halves_of(const Operand<T>& exponent) {
    constexpr int max_halves = 64;
    const T twice = 2 * exponent.values[0];
    const bool simple =
        exponent.mask == 0 && std::abs(twice) <= max_halves && twice == std::trunc(twice);
    return simple ? static_cast<int>(twice) : 0;
  }

  void compute(std::size_t i, T* out, std::size_t count) const {
    const Operand<T> a = steps_[steps_[i].left].value;
    const Operand<T> b = steps_[i - 1].value;
    const auto set = [&](auto function) {
      fill(out, count, [=](auto r) { return function(simd::load(a.values + r)); });
    };
    // clang-format off
    switch (code_[i].op) {
      case Op::add: return combine(out, count, a, b, std::plus());
      case Op::subtract: return combine(out, count, a, b, std::minus());
      case Op::multiply: return combine(out, count, a, b, std::multiplies());
      case Op::divide: return combine(out, count, a, b, std::divides());
      case Op::negate: return set(std::negate());
      case Op::sqrt: return simd::map<simd::Sqrt>(a.values, out, count);
      case Op::exp: return simd::map<simd::Exp>(a.values, out, count);
      case Op::log: return simd::map<simd::Log>(a.values, out, count);
      case Op::sin: return simd::map<simd::Sin>(a.values, out, count);
      case Op::cos: return simd::map<simd::Cos>(a.values, out, count);
      case Op::tanh: return simd::map<simd::Tanh>(a.values, out, count);
      case Op::asin: return set([](Pack u) { return simd::asin(u); });
      case Op::abs: return set([](Pack u) { return xsimd::abs(u); });
      case Op::power: {
        const int halves = halves_of(b);
        if (halves == 4) return set([](Pack u) { return u * u; });
        if (halves != 0) return set([=](Pack u) { return simd::half_integer_power(u, halves); });
        return fill(out, count, [=](auto r) { return simd::pow(a[r], b[r]); });
      }
      default: call(i, out, count, operators_->of(code_[i]).value);
    }
    // clang-format on
  }

  /// Gives an operand its parent's adjoint times `slope`.
  template <class Slope>
  void pass(std::size_t parent, std::size_t child, const Slope& slope) {
    if (!steps_[child].active) return;
    const Operand<T> adjoint = steps_[parent].adjoint;
    T* const out = cell(code_.size() + child);
    fill(out, rows_, [=](auto r) { return adjoint[r] * slope(r); });
    steps_[child].adjoint = {out, ~std::size_t{0}};
  }

  void pass_call(std::size_t i, std::size_t child, int argument) {
    if (!steps_[child].active) return;
    const auto& gradient = operators_->of(code_[i]).gradient;
    T* const slope = cell(code_.size() + child);
    call(i, slope, rows_, [&](T u, T v) { return gradient(u, v)[argument]; });
    pass(i, child, [=](auto r) { return simd::load(slope + r); });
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
          return f[r] * simd::at<simd::Log>(xsimd::select(a[r] == Pack(T{0}), one, a[r]));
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
      case Op::sin: return by([=](auto r) { return simd::at<simd::Cos>(a[r]); });
      case Op::cos: return by([=](auto r) { return -simd::at<simd::Sin>(a[r]); });
      case Op::tanh: return by([=](auto r) { return one - (f[r] * f[r]); });
      case Op::asin: return by([=](auto r) { return one / xsimd::sqrt(one - (a[r] * a[r])); });
      case Op::abs: return by([=](auto r) { return xsimd::select(a[r] < Pack(T{0}), -one, one); });
      default: return pass_call(i, i - 1, 0);
    }
    // clang-format on
  }

  std::span<const Node> code_;
  const OperatorTable* operators_ = nullptr;
  std::size_t block_ = block_rows;
  std::size_t rows_ = 0;
  std::vector<Step> steps_;
  simd::Buffer<T> storage_;
  simd::Buffer<T> uniform_;  ///< one register for each node whose value is the same on all rows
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
      const auto value =
          tape_.forward(formula.code(), constants.data(), *operators_, x, begin,
                        jacobian == nullptr ? detail::Keep::result : detail::Keep::all);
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
