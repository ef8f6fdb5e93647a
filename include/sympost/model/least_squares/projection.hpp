#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <span>
#include <sympost/formula/evaluator.hpp>
#include <sympost/model/data/rows.hpp>
#include <sympost/model/forward/predictions.hpp>
#include <sympost/model/least_squares/block_qr.hpp>
#include <sympost/model/least_squares/separable.hpp>
#include <sympost/model/noise/whitening.hpp>
#include <vector>

namespace sympost::detail {

/// What a least-squares fit sees. `y` and `weights` are padded like `x`, the weights with zeros; a
/// weight multiplies a row's residual. Without `y`, the residuals are zero.
struct WeightedRows {
  const OperatorTable* operators = nullptr;
  const Columns<double>* x = nullptr;
  const double* y = nullptr;
  const double* weights = nullptr;
  /// Unless y = f(x): the model, and the inputs as it takes them.
  const AnyForwardModel* model = nullptr;
  const Eigen::MatrixXd* inputs = nullptr;
  const Whitening* whitening = nullptr;  ///< of the weighted rows, if their errors are correlated
  const RowSample* sample = nullptr;     ///< without it, starts suit the first block of rows
  bool graded = false;                   ///< the weights differ by many orders of magnitude
};

/// The least-squares problem around one value of the nonlinear constants θ.
struct Linearisation {
  std::vector<double> constants;  ///< all of them, the linear ones solved
  double rss = infinity;
  std::size_t linear_rank = 0;
  std::vector<double> normal;    ///< JᵀJ, with J the Jacobian by θ less what the linear part can do
  std::vector<double> gradient;  ///< Jᵀr
  std::vector<double> lengths;   ///< squared, of the Jacobian's columns before that projection
};

/// Variable projection (Golub and Pereyra, 1973) with Kaufman's Jacobian (1975). One pass over the
/// rows compresses the parts, the target and the slopes into a small triangle.
class Projection {
 public:
  /// `held` marks the constants that are not to be solved for. Under a forward model it must mark
  /// them all. The formula must outlive the evaluations.
  void prepare(const Formula& formula, std::span<const char> held) {
    formula_ = &formula;
    evaluated_.clear();
    form_.split(formula, held);
    const std::size_t width = form_.linear().size() + 1 + form_.slopes().size();
    pass_cost_ = 5 * width * width;
    for (const Node& node : form_.all_code()) {
      pass_cost_ += traits(node.op).slow ? 150 : 25;
    }
  }

  [[nodiscard]] const SeparableForm& form() const { return form_; }
  /// Its columns are the linear parts, the target less φ₀, and the slopes.
  [[nodiscard]] const BlockQR& triangle() const { return qr_; }
  [[nodiscard]] BlockTape<double>& tape() { return tape_; }

  /// A count of the arithmetic done so far, in units of roughly a nanosecond.
  [[nodiscard]] std::uint64_t work() const { return work_; }

  /// Fills in `point` from its nonlinear constants; false if the formula is not finite there.
  bool evaluate(const WeightedRows& rows, Linearisation& point) {
    point.rss = infinity;
    evaluated_.clear();
    if (!compress(rows, point.constants)) return false;
    solve_linear(point);
    evaluated_ = point.constants;
    project_slopes(point);
    return std::isfinite(point.rss);
  }

  /// At these constants. The rows must be those of the last evaluation.
  Leverage greatest_leverage(const WeightedRows& rows, const std::vector<double>& constants) {
    if (constants != evaluated_ && !compress(rows, constants)) return {};
    const std::size_t count = rows.x->rows();
    Leverage greatest;
    for (std::size_t begin = 0; begin < count; begin += block_rows) {
      const std::size_t size = simd::padded<double>(std::min(block_rows, count - begin));
      if (count > block_rows) {
        fill(rows, constants, begin, size);
        qr_.orthogonalise(size);
      }
      const Leverage own = qr_.greatest_leverage(size);
      if (own.share > greatest.share) greatest = {own.share, begin + own.row};
    }
    return greatest;
  }

 private:
  using Pack = simd::Pack<double>;
  static constexpr std::size_t block_rows = BlockTape<double>::block_rows;
  /// A pass's cost is for this many rows, and a block costs as much again as `block_overhead` rows.
  static constexpr std::size_t rows_per_cost = 128;
  static constexpr std::size_t block_overhead = 40;
  static constexpr std::size_t whitening_work = 2;  ///< for each entry

  /// The square term of a parabola in timestamps has only this share of its column to itself.
  static constexpr double dependent = 1e-27;

  bool compress(const WeightedRows& rows, const std::vector<double>& constants) {
    const std::size_t linear = form_.linear().size();
    const std::size_t count = rows.x->rows();
    qr_.reset(linear + 1 + form_.slopes().size(), simd::padded<double>(std::min(count, block_rows)),
              {.target = linear, .dependent = dependent, .graded = rows.graded});
    if (rows.model != nullptr) run_model(rows, constants);
    for (std::size_t begin = 0; begin < count; begin += block_rows) {
      const std::size_t size = simd::padded<double>(std::min(block_rows, count - begin));
      fill(rows, constants, begin, size);
      if (!qr_.absorb(size)) return false;
    }
    return true;
  }

  void fill(const WeightedRows& rows, const std::vector<double>& constants, std::size_t begin,
            std::size_t size) {
    work_ += pass_cost_ * (size + block_overhead) / rows_per_cost;
    if (rows.model != nullptr) {
      fill_from_model(rows, begin, size);
    } else {
      fill_from_tape(rows, constants, begin, size);
    }
    if (rows.whitening == nullptr) return;
    histories_.resize(qr_.width());
    for (std::size_t j = 0; j < qr_.width(); ++j) {
      rows.whitening->apply(qr_.column(j), begin, size, histories_[j], scratch_);
    }
    work_ += whitening_work * qr_.width() * size;
  }

  void run_model(const WeightedRows& rows, const std::vector<double>& constants) {
    Formula formula = *formula_;
    formula.set_constants(constants);
    Predictions predictions(*rows.model, *rows.operators);
    means_ = predictions(formula, *rows.inputs, slopes_);
    work_ += predictions.work();
  }

  void fill_from_model(const WeightedRows& rows, std::size_t begin, std::size_t size) {
    const std::size_t count = std::min(size, rows.x->rows() - begin);
    for (std::size_t j = 0; j < qr_.width(); ++j) {
      double* out = qr_.column(j);
      for (std::size_t i = begin; i < begin + count; ++i) {
        const double residual = j > 0 || rows.y == nullptr ? 0 : rows.y[i] - means_[i];
        *out++ = rows.weights[i] * (j == 0 ? residual : slopes_(i, j - 1));
      }
      std::fill_n(out, size - count, 0.0);
    }
  }

  void fill_from_tape(const WeightedRows& rows, const std::vector<double>& constants,
                      std::size_t begin, std::size_t size) {
    std::size_t slope = 0;
    for (std::size_t part = 0; part <= form_.linear().size(); ++part) {
      const std::size_t first = slope;
      while (slope < form_.slopes().size() && form_.slopes()[slope].part == part) ++slope;
      fill_part(rows, constants, part, begin, size);
      if (slope > first) fill_slopes(rows.weights + begin, first, slope, size);
    }
  }

  void fill_part(const WeightedRows& rows, const std::vector<double>& constants, std::size_t part,
                 std::size_t begin, std::size_t size) {
    const auto code = form_.code(part);
    const bool target = part == form_.linear().size();
    Operand<double> value;
    if (!code.empty())
      value = tape_.forward(code, constants.data(), *rows.operators, *rows.x, begin);
    double* out = qr_.column(part);
    for (std::size_t i = 0; i < size; i += Pack::size) {
      Pack entry = code.empty() ? Pack(0.0) : value[i];
      if (target) entry = (rows.y != nullptr ? simd::load(rows.y + begin + i) : entry) - entry;
      (entry * simd::load(rows.weights + begin + i)).store_aligned(out + i);
    }
  }

  /// A slope that is not finite where the value is, as of sqrt(k*x) at x = 0, counts as zero.
  void fill_slopes(const double* weights, std::size_t first, std::size_t last, std::size_t size) {
    const std::size_t base = form_.linear().size() + 1;
    for (std::size_t s = first; s < last; ++s) std::fill_n(qr_.column(base + s), size, 0.0);
    tape_.backward({weights, ~std::size_t{0}}, [&](std::size_t slot, const Operand<double>& slope) {
      std::size_t s = first;
      while (form_.nonlinear()[form_.slopes()[s].nonlinear] != slot) ++s;
      double* out = qr_.column(base + s);
      for (std::size_t i = 0; i < size; i += Pack::size) {
        (simd::load(out + i) + simd::finite_or_zero(slope[i])).store_aligned(out + i);
      }
    });
  }

  void solve_linear(Linearisation& point) const {
    const auto& slots = form_.linear();
    const std::size_t target = slots.size();
    double magnitude = 0;
    point.linear_rank = 0;
    for (std::size_t j = target; j-- > 0;) {
      double rest = qr_(j, target);
      for (std::size_t k = j + 1; k < target; ++k) rest -= qr_(j, k) * point.constants[slots[k]];
      point.constants[slots[j]] = qr_(j, j) > 0 ? rest / qr_(j, j) : 0;
      point.linear_rank += qr_(j, j) > 0 ? 1 : 0;
      magnitude += std::abs(point.constants[slots[j]]) * qr_.norm(j);
    }
    // Terms that nearly cancel leave their rounding error in the formula's values.
    const double rounding = magnitude * std::numeric_limits<double>::epsilon();
    point.rss = qr_.remainder(target) + (rounding * rounding);
  }

  void project_slopes(Linearisation& point) {
    const std::size_t target = form_.linear().size();
    const std::size_t count = form_.nonlinear().size();
    const std::size_t height = qr_.width();
    jacobian_.assign(count * height, 0);
    point.lengths.assign(count, 0);
    for (std::size_t s = 0; s < form_.slopes().size(); ++s) {
      const auto [part, k] = form_.slopes()[s];
      const double scale = part < target ? point.constants[form_.linear()[part]] : 1;
      const std::size_t column = target + 1 + s;
      point.lengths[k] += scale * qr_.norm(column) * scale * qr_.norm(column);
      for (std::size_t i = 0; i <= column; ++i)
        jacobian_[(k * height) + i] += scale * qr_(i, column);
    }
    point.normal.resize(count * count);
    point.gradient.resize(count);
    const auto dot = [&](std::size_t a, std::size_t b) {
      double sum = 0;
      for (auto i = target; i < height; ++i)
        sum += jacobian_[(a * height) + i] * jacobian_[(b * height) + i];
      return sum;
    };
    for (std::size_t a = 0; a < count; ++a) {
      for (std::size_t b = 0; b <= a; ++b) point.normal[(a * count) + b] = dot(a, b);
      point.gradient[a] = jacobian_[(a * height) + target] * qr_(target, target);
    }
  }

  const Formula* formula_ = nullptr;
  SeparableForm form_;
  BlockTape<double> tape_;
  Eigen::VectorXd means_;   ///< from a forward model
  Eigen::MatrixXd slopes_;  ///< the same
  BlockQR qr_;
  std::vector<double> evaluated_;  ///< the constants that `qr_` is of
  std::vector<Whitening::History> histories_;
  std::vector<double> scratch_;
  std::vector<double> jacobian_;
  std::uint64_t pass_cost_ = 0;
  std::uint64_t work_ = 0;
};

}  // namespace sympost::detail
