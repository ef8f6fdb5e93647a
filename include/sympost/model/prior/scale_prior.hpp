#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <span>
#include <sympost/formula/evaluator.hpp>
#include <sympost/model/constant_prior.hpp>
#include <sympost/model/constant_scales.hpp>
#include <sympost/model/prior/poles.hpp>
#include <vector>

namespace sympost::detail {

/// For each column, how many steps its values take across their range: a wave with more half cycles
/// than that has a slower twin on the same rows. Clustered values resolve more than their count.
inline std::vector<double> resolution_of(const Eigen::MatrixXd& x) {
  constexpr Eigen::Index most_sorted = 5000;  // beyond it, the rows resolve all that is searched
  std::vector<double> steps(x.cols(), static_cast<double>(x.rows()));
  for (Eigen::Index j = 0; j < x.cols() && x.rows() <= most_sorted; ++j) {
    std::vector<double> values(x.col(j).begin(), x.col(j).end());
    std::ranges::sort(values);
    std::vector<double> gaps;
    for (std::size_t i = 1; i < values.size(); ++i) {
      if (values[i] > values[i - 1]) gaps.push_back(values[i] - values[i - 1]);
    }
    steps[j] = gaps.empty()
                   ? 1
                   : std::max<double>(gaps.size(), (values.back() - values[0]) / median(gaps));
  }
  return steps;
}

/// Applies `ConstantScales` to one formula at a time. Give each thread its own.
class ScalePrior {
 public:
  /// Finds the places that have a price. `priors` is by slot, or empty. All must outlive the use.
  void prepare(const Formula& formula, std::span<const ConstantPrior> priors,
               const ConstantScales& scales, std::span<const double> resolution) {
    code_ = formula.code();
    scales_ = &scales;
    sites_.clear();
    if (formula.constant_count() == 0) return;
    find_subtree_starts(code_, starts_);
    mark_denominators(code_, starts_, divides_);
    facts_.resize(code_.size());
    for (std::size_t i = 0; i < code_.size(); ++i) {
      facts_[i] = facts_of(i, priors, resolution);
      add_sites(i);
    }
  }

  [[nodiscard]] bool free() const { return sites_.empty(); }
  [[nodiscard]] std::uint64_t work() const { return work_; }

  /// The logarithm of the factor at these values of the constants; at most 0.
  double log_factor(const double* constants, const OperatorTable& operators,
                    const Columns<double>& x) {
    if (free()) return 0;
    for (Site& site : sites_) site.extent = {};
    for (std::size_t begin = 0; begin < x.rows(); begin += BlockTape<double>::block_rows) {
      tape_.forward(code_, constants, operators, x, begin);
      for (Site& site : sites_) site.extent.add(tape_.value(site.node), tape_.rows());
    }
    work_ += call_work + (code_.size() * x.rows() / rows_per_work);
    double sum = 0;
    for (const Site& site : sites_) sum += log_factor(site, static_cast<double>(x.rows()));
    return sum;
  }

 private:
  static constexpr std::uint64_t call_work = 200;
  static constexpr std::uint64_t rows_per_work = 2;

  static constexpr int none = -1;
  static constexpr int several = -2;

  /// About the subtree that ends at a node.
  struct Facts {
    int column = none;    ///< that it uses
    double steps = 0;     ///< the resolution of its columns
    bool fitted = false;  ///< it holds a constant without a prior
    bool scaled = false;  ///< and one that does more than shift it

    [[nodiscard]] bool varies() const { return column != none; }
  };

  /// Of the finite values on the rows.
  struct Extent {
    double low = infinity;
    double high = -infinity;
    double least = infinity;  ///< in magnitude

    void add(const Operand<double>& values, std::size_t rows) {
      using Pack = simd::Pack<double>;
      const Pack far(infinity);
      Pack lows = far;
      Pack highs = -far;
      Pack leasts = far;
      for (std::size_t i = 0; i < rows; i += Pack::size) {
        const Pack value = values[i];
        const auto finite = xsimd::abs(value) < far;
        lows = xsimd::min(lows, xsimd::select(finite, value, far));
        highs = xsimd::max(highs, xsimd::select(finite, value, -far));
        leasts = xsimd::min(leasts, xsimd::select(finite, xsimd::abs(value), far));
      }
      low = std::min(low, std::ranges::min(simd::lanes(lows)));
      high = std::max(high, std::ranges::max(simd::lanes(highs)));
      least = std::min(least, std::ranges::min(simd::lanes(leasts)));
    }
    [[nodiscard]] double range() const { return std::max(0.0, high - low); }
  };

  enum class Role : std::uint8_t { angle, growth, exponent, denominator };
  struct Site {
    std::size_t node;
    Role role;
    Extent extent;
  };

  [[nodiscard]] Facts facts_of(std::size_t i, std::span<const ConstantPrior> priors,
                               std::span<const double> resolution) const {
    const Node& node = code_[i];
    if (node.op == Op::variable) return {node.index, resolution[node.index]};
    if (arity(node.op) == 0) {
      return {.fitted = node.op == Op::constant &&
                        (priors.empty() || priors[node.index].shape == ConstantPrior::Shape::none)};
    }
    const Facts right = facts_[i - 1];
    const Facts left = arity(node.op) == 2 ? facts_[starts_[i - 1] - 1] : Facts();
    const bool differ = left.varies() && right.varies() && left.column != right.column;
    Facts both{differ          ? several
               : left.varies() ? left.column
                               : right.column,
               std::max(left.steps, right.steps), left.fitted || right.fitted};
    const bool shifts = node.op == Op::add || node.op == Op::subtract || node.op == Op::negate;
    both.scaled = both.varies() && (shifts ? left.scaled || right.scaled : both.fitted);
    return both;
  }

  void add_sites(std::size_t i) {
    const Op op = code_[i].op;
    if (divides_[i] != 0 && facts_[i].varies()) sites_.push_back({i, Role::denominator});
    if (arity(op) == 0) return;
    const Facts& operand = facts_[i - 1];
    if ((op == Op::sin || op == Op::cos) && operand.varies()) {
      sites_.push_back({i - 1, Role::angle});
    } else if ((op == Op::exp || op == Op::tanh || op == Op::power) && operand.scaled) {
      sites_.push_back({i - 1, Role::growth});
    } else if (op == Op::power && operand.fitted && !operand.varies()) {
      sites_.push_back({i - 1, Role::exponent});
    }
  }

  [[nodiscard]] double log_factor(const Site& site, double rows) const {
    const Extent& extent = site.extent;
    const Facts& facts = facts_[site.node];
    const auto beyond = [](double size, double scale) {
      return -std::log(std::hypot(1, size / scale));
    };
    switch (site.role) {
      case Role::angle: {
        // A function of several columns takes a value for each row.
        const double steps = facts.column == several ? std::max(rows, facts.steps) : facts.steps;
        const bool aliased = extent.range() > std::numbers::pi * steps;
        return (facts.scaled ? beyond(extent.range(), scales_->angle) : 0) +
               (aliased ? std::log(scales_->alias) : 0);
      }
      case Role::growth:
        return beyond(extent.range(), scales_->growth);
      case Role::exponent:
        return 2 * beyond(extent.least, scales_->exponent);
      case Role::denominator:
        break;
    }
    if (extent.low >= 0 || extent.high <= 0) return 0;
    const bool placed = facts.fitted && extent.least > 0;
    return std::log(scales_->pole * (placed ? extent.least / extent.range() : 1));
  }

  std::span<const Node> code_;
  const ConstantScales* scales_ = nullptr;
  std::vector<std::uint32_t> starts_;
  std::vector<char> divides_;
  std::vector<Facts> facts_;
  std::vector<Site> sites_;
  BlockTape<double> tape_;
  std::uint64_t work_ = 0;
};

}  // namespace sympost::detail
