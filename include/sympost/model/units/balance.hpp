#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <span>
#include <sympost/formula/formula.hpp>
#include <sympost/model/units/dimension.hpp>
#include <utility>
#include <vector>

namespace sympost::detail {

/// The units of the inputs and then of the target, each as exponents on the same axes.
struct UnitTable {
  std::size_t axes = 0;
  std::size_t dimensional_axes = 0;       ///< the first ones; any others only give a size
  std::vector<std::vector<double>> rows;  ///< an empty one is unknown
};

struct BalanceOptions {
  /// Whether exponents have their fitted values, or else values that no others cancel.
  bool fitted = false;
  bool unknown_inputs_are_pure = false;
  std::size_t first_slot = 0;  ///< the constant that takes a unit where several could
};

/// Finds the units of a formula's constants. That of each subexpression is linear in the unknown
/// ones, and each sum, function and the target add an equation, which Gauss–Jordan elimination
/// solves. A constant that no equation binds is a pure number.
class Balance {
 public:
  Balance(const UnitTable& table, const Formula& formula, const BalanceOptions& options = {})
      : table_(&table),
        options_(options),
        constants_(formula.constant_count()),
        under_log_(options.fitted ? constants_ : 0) {
    for (const Node& node : formula.code()) {
      if (node.op == Op::variable && !options.unknown_inputs_are_pure) note_unknown(node.index);
      if (measured(node)) unknown_columns_.push_back(table.rows.size());
    }
    const std::size_t target = table.rows.size() - 1;
    note_unknown(target);
    unknowns_ = constants_ + unknown_columns_.size();
    width_ = unknowns_ + table.axes;
    solved_.assign(unknowns_ * width_, 0);
    stack_.reserve(usual_depth * width_);
    operands_.reserve(usual_depth);
    for (const Node& node : formula.code()) run(node);
    push_column(target);
    add(row(1), row(0), -1);
    if (!solve(row(1)) && dimensional(row(1))) ++hidden_;
    for (auto& [form, counts] : wishes_) {
      if (solve(form) || !counts) continue;
      hidden_ += dimensional(form) ? 1 : 0;
      logs_keep_units_ = true;
    }
    for (std::size_t k = 0; k < unknown_columns_.size(); ++k) {
      if (unknown_columns_[k] == table.rows.size() && !pure(constants_ + k)) ++hidden_;
    }
  }

  /// The sums of unlike quantities, and the functions of one that is no number. In each, a constant
  /// with a unit would have to be exactly 1.
  [[nodiscard]] int clashes() const { return clashes_; }

  /// Whether it lacks no constant with a dimension: in a clash, under a logarithm, as a factor
  /// on the whole, or behind a written number.
  [[nodiscard]] bool holds() const { return clashes_ + hidden_ == 0; }

  [[nodiscard]] bool pure(std::size_t slot) const { return !dimensional(solution(slot)); }

  [[nodiscard]] int dimensional_constants() const {
    int count = 0;
    for (std::size_t slot = 0; slot < constants_; ++slot) count += pure(slot) ? 0 : 1;
    return count;
  }

  /// Nothing if it depends on a unit that is unknown, or may be that of another logarithm's
  /// argument, as in log(K) − log(x).
  [[nodiscard]] std::optional<std::vector<double>> unit_of(std::size_t slot) const {
    if (options_.fitted && logs_keep_units_ && under_log_[slot]) return std::nullopt;
    const auto form = solution(slot);
    if (!all_vanish(form.subspan(constants_, unknowns_ - constants_))) return std::nullopt;
    std::vector<double> powers(table_->axes);
    for (std::size_t i = 0; i < powers.size(); ++i) powers[i] = -form[unknowns_ + i];
    return powers;
  }

 private:
  /// The multiples of the unknown units, and then the exponents of a known one.
  using Form = std::span<double>;

  struct Operand {
    double value = not_a_number;  ///< unless it varies
    bool literal = false;         ///< a written number other than 1, such as the 5 of x + 5
  };

  static constexpr std::size_t usual_depth = 8;

  /// A written number such as 8.314 or 180 may have any unit, unlike a simple fraction.
  static bool measured(const Node& node) {
    constexpr double largest = 16;
    constexpr double denominator = 24;
    return node.op == Op::number && (std::abs(node.value) > largest ||
                                     !vanishes(std::remainder(denominator * node.value, 1)));
  }

  static void add(Form to, std::span<const double> form, double times) {
    for (std::size_t i = 0; i < to.size(); ++i) to[i] += times * form[i];
  }

  static void scale(Form form, double times) {
    for (double& entry : form) entry *= times;
  }

  /// Counted from the top of the stack.
  Form row(std::size_t depth) {
    return std::span(stack_).subspan(stack_.size() - ((depth + 1) * width_), width_);
  }

  [[nodiscard]] std::span<const double> solution(std::size_t unknown) const {
    return std::span(solved_).subspan(unknown * width_, width_);
  }

  [[nodiscard]] bool dimensional(std::span<const double> form) const {
    return !all_vanish(form.subspan(unknowns_, table_->dimensional_axes));
  }

  void note_unknown(std::size_t column) {
    if (table_->rows[column].empty() && std::ranges::count(unknown_columns_, column) == 0)
      unknown_columns_.push_back(column);
  }

  Form push(Operand operand) {
    operands_.push_back(operand);
    stack_.resize(stack_.size() + width_);
    return row(0);
  }

  void pop() {
    operands_.pop_back();
    stack_.resize(stack_.size() - width_);
  }

  void push_column(std::size_t column) {
    const Form form = push({});
    std::ranges::copy(table_->rows[column], form.subspan(unknowns_).begin());
    const auto unknown = std::ranges::find(unknown_columns_, column);
    if (unknown != unknown_columns_.end())
      form[constants_ + (unknown - unknown_columns_.begin())] = 1;
  }

  /// Adds the equation that a form is zero. If that cannot hold, the form is left as what remains.
  bool solve(Form form) {
    for (std::size_t k = 0; k < unknowns_; ++k) {
      if (form[k] != 0 && solution(k)[k] != 0) add(form, solution(k), -form[k]);
    }
    std::size_t pivot = options_.first_slot;
    if (pivot >= constants_ || vanishes(form[pivot]))
      pivot = std::ranges::find_if_not(form, vanishes) - form.begin();
    if (pivot >= unknowns_) return pivot == width_;
    scale(form, 1 / form[pivot]);
    for (std::size_t k = 0; k < unknowns_; ++k) {
      const Form other = std::span(solved_).subspan(k * width_, width_);
      if (k == pivot) {
        std::ranges::copy(form, other.begin());
      } else if (other[pivot] != 0) {
        add(other, form, -other[pivot]);
      }
    }
    return true;
  }

  void make_pure(Form form) {
    if (!solve(form)) ++clashes_;
    std::ranges::fill(form, 0);
  }

  /// log(x) and x**k hold in any unit, if another constant makes up for it. So these are made pure
  /// only where a constant is left over for that.
  void wish_pure(Form form, bool counts) {
    if (!all_vanish(form)) wishes_.emplace_back(std::vector(form.begin(), form.end()), counts);
  }

  void run(const Node& node) {
    constexpr double generic = 0.6180339887;
    if (node.op == Op::variable) {
      push_column(node.index);
    } else if (node.op == Op::constant) {
      push({options_.fitted ? node.value : std::pow(generic, 1 / (node.index + 1.0))})[node.index] =
          1;
    } else if (measured(node)) {
      while (unknown_columns_[next_measured_] != table_->rows.size()) ++next_measured_;
      push({node.value})[constants_ + next_measured_++] = 1;
    } else if (arity(node.op) == 0) {
      push(node.op == Op::number ? Operand{node.value, node.value != 1} : Operand{});
    } else if (arity(node.op) == 1) {
      run_unary(node.op);
    } else {
      run_binary(node.op);
      pop();
    }
  }

  void run_unary(Op op) {
    Operand& operand = operands_.back();
    if (op == Op::negate) {
      operand.value *= -1;
      return;
    }
    operand = {};
    if (op == Op::sqrt) {
      scale(row(0), 0.5);
    } else if (op == Op::log) {
      for (std::size_t k = 0; k < under_log_.size(); ++k)
        under_log_[k] = under_log_[k] || !vanishes(row(0)[k]);
      wish_pure(row(0), true);
      std::ranges::fill(row(0), 0);
    } else if (op != Op::abs) {
      make_pure(row(0));
    }
  }

  void run_binary(Op op) {
    const Operand right = operands_.back();
    const Operand left = std::exchange(operands_[operands_.size() - 2], {});
    double& value = operands_[operands_.size() - 2].value;
    if (op == Op::multiply || op == Op::divide) {
      value = op == Op::multiply ? left.value * right.value : left.value / right.value;
      add(row(1), row(0), op == Op::multiply ? 1 : -1);
    } else if (op == Op::power) {
      raise(right.value);
    } else {  // a function of two arguments is taken to be like min and max
      if (op != Op::call2) value = left.value + (op == Op::add ? right.value : -right.value);
      if (left.literal) std::ranges::copy(row(0), row(1).begin());
      if (right.literal) return;
      add(row(0), row(1), -1);
      if (!solve(row(0))) ++clashes_;
    }
  }

  void raise(double exponent) {
    const bool fitted = !all_vanish(row(0).first(constants_));
    make_pure(row(0));
    if (!std::isfinite(exponent)) return make_pure(row(1));
    if (fitted) wish_pure(row(1), false);
    scale(row(1), exponent);
  }

  const UnitTable* table_;
  BalanceOptions options_;
  std::size_t constants_;
  std::vector<bool> under_log_;  ///< by constant, if they are fitted
  bool logs_keep_units_ = false;
  std::vector<std::size_t> unknown_columns_;  ///< a measured number stands as one beyond the last
  std::size_t next_measured_ = 0;
  std::size_t unknowns_ = 0;
  std::size_t width_ = 0;
  std::vector<double> stack_;
  std::vector<Operand> operands_;
  std::vector<double> solved_;  ///< for each unknown, the equation that gives it, or zeros
  std::vector<std::pair<std::vector<double>, bool>> wishes_;
  int clashes_ = 0;
  int hidden_ = 0;
};

}  // namespace sympost::detail
