#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <span>
#include <sympost/model/problem.hpp>
#include <sympost/model/units/lattice.hpp>
#include <sympost/search/climb/frame.hpp>
#include <sympost/search/climb/sites.hpp>
#include <vector>

namespace sympost::detail {

/// Round numbers that were set with the benchmark laws in view.
struct RelaxationTuning {
  static constexpr std::size_t min_rows = 12;
  static constexpr std::size_t max_rows = 128;
  static constexpr std::size_t rows_per_constant = 2;
  static constexpr std::size_t max_columns = 10;
  static constexpr std::size_t max_constants = 40;
  static constexpr int iterations = 15;
  static constexpr double tolerance = 0.01;
  static constexpr double relative_weights = 0.5;  ///< the share of fits that use them
  static constexpr double weight_floor = 0.3;      ///< of the mean |y|, added to each |y| in those
  /// The share of roundings in which the other exponents make up for each that is rounded.
  static constexpr double conditional = 0.7;
  static constexpr double allow_halves = 0.5;  ///< the share of roundings that do
  static constexpr double half_within = 0.15;
  static constexpr double half_margin = 0.3;  ///< bounds the distance from a half, plus one sd
  static constexpr double significant = 1.5;  ///< the sds from zero that an exponent needs
  static constexpr double max_exponent = 7;
};

/// Finds the exponents of many variables at once. A product of powers is opened into
/// exp(Σ kⱼ log xⱼ) over the positive columns, least squares finds the kⱼ as real numbers, and they
/// are rounded. Edits that change one exponent at a time would have to cross many poor formulas
/// instead. Under units, the xⱼ may be dimensionless groups, so that any rounding is consistent.
class Relaxation {
 public:
  Relaxation() = default;
  /// `groups` are lists of independent products of positive columns.
  explicit Relaxation(const Problem& problem, const std::vector<std::vector<Monomial>>& groups = {})
      : rows_(std::make_shared<const Rows>(problem, groups)) {}

  /// With few rows, free exponents fit anything.
  [[nodiscard]] bool available() const {
    return !rows_->positive.empty() && rows_->x.rows() >= Tuning::min_rows;
  }

  /// Picks, among `columns` in rising order, those whose exponents the next `open`s will free.
  /// If they are too many, those in `first` are preferred. False if none is positive.
  bool begin(std::span<const std::size_t> columns, std::span<const std::size_t> first,
             Random& random) {
    chosen_.clear();
    for (std::size_t i = 0; i < rows_->positive.size(); ++i) {
      if (std::ranges::binary_search(columns, rows_->positive[i])) chosen_.push_back(i);
    }
    return limit_chosen(random, first);
  }

  /// The same for one list of groups.
  bool begin_groups(std::size_t list, Random& random) {
    chosen_ = rows_->lists[list];
    return limit_chosen(random);
  }

  [[nodiscard]] bool is_open(const algebra::Term& term) const {
    return std::ranges::any_of(term.factors, [&](auto& factor) { return is_opening(factor); });
  }

  void open(algebra::Term& term) const {
    if (is_open(term)) return;
    algebra::release(term.coefficient);
    algebra::Sum exponents;
    for (const std::size_t i : chosen_) {
      double exponent = 0;
      std::erase_if(term.factors, [&](const algebra::Factor& factor) {
        const Monomial& axis = rows_->axes[i];
        const bool match = axis.size() == 1 && factor.node.op == Op::variable &&
                           factor.node.index == axis[0].first;
        if (match) exponent += std::isfinite(factor.exponent.value()) ? factor.exponent.value() : 1;
        return match;
      });
      term.coefficient.numerator *= std::exp(exponent * rows_->centres[i]);
      exponents.push_back(algebra::term_of(algebra::variable(rows_->inputs + i),
                                           algebra::Scalar::constant(exponent)));
    }
    term.factors.push_back(algebra::apply({Op::exp}, std::move(exponents)));
  }

  /// Fits a sum with opened terms in its frame, and closes them again. False if that failed.
  bool settle(algebra::Sum& sum, Frame& frame, const OperatorTable& operators,
              ConstantFitter& fitter, Random& random) {
    for (algebra::Term& term : sum) algebra::release(term.coefficient);
    Formula formula = frame.around(algebra::to_formula(sum));
    const std::size_t count = rows_->x.rows();
    if (Tuning::rows_per_constant * formula.constant_count() > count ||
        formula.constant_count() > Tuning::max_constants)
      return false;
    const auto& weights = rows_->weights[random.chance(Tuning::relative_weights) ? 1 : 0];
    const WeightedRows rows{&operators, &rows_->x, rows_->y.data(), weights.data()};
    const auto fit =
        fitter.fit(formula, rows,
                   {.iterations = Tuning::iterations, .tolerance = Tuning::tolerance}, 1, random);
    if (!std::isfinite(fit.cost)) return false;
    const double noise = std::sqrt((fit.rss + 1e-300) / static_cast<double>(count));
    auto root = information_root(formula, rows, noise, {}, fitter.projection());
    if (root.columns.size() == 0) return false;
    const ConstantCovariance covariance = constant_covariance(std::move(root), {}, {});
    if (covariance.root.cols() == 0) return false;
    round_exponents(formula, covariance.root, random);
    sum = algebra::to_sum(frame.take_filling(std::move(formula)));
    close(sum);
    return true;
  }

 private:
  using Tuning = RelaxationTuning;

  /// A sample of the rows, with a centred logarithm of each axis after the inputs.
  struct Rows {
    Rows(const Problem& problem, const std::vector<std::vector<Monomial>>& groups)
        : inputs(problem.data().names.size()) {
      const Dataset& data = problem.data();
      const std::size_t count = std::min<std::size_t>(data.rows(), Tuning::max_rows);
      for (std::size_t j = 0; j < inputs; ++j) {
        const double least = data.x.col(j).minCoeff();
        if (least > 0 && least < data.x.col(j).maxCoeff()) positive.push_back(j);
      }
      for (const std::size_t j : positive) axes.push_back({{j, 1}});
      for (const std::vector<Monomial>& list : groups) {
        lists.emplace_back();
        for (const Monomial& group : list) {
          const auto varies = [&](auto& power) {
            return std::ranges::binary_search(positive, power.first);
          };
          if (std::ranges::none_of(group, varies)) continue;
          lists.back().push_back(axes.size());
          axes.push_back(group);
        }
      }
      Eigen::MatrixXd table = Eigen::MatrixXd::Zero(count, inputs + axes.size());
      y.resize(simd::padded<double>(count));
      weights.fill(y);
      const double typical = data.y.cwiseAbs().mean();
      for (std::size_t i = 0; i < count; ++i) {
        const std::size_t row = i * data.rows() / count;
        for (std::size_t j = 0; j < inputs; ++j) table(i, j) = data.x(row, j);
        for (std::size_t j = 0; j < axes.size(); ++j) {
          for (const auto& [column, exponent] : axes[j])
            table(i, inputs + j) += exponent * std::log(data.x(row, column));
        }
        y[i] = data.y[row];
        weights[0][i] = 1 / (data.sigma.size() > 0 ? data.sigma[row] : 1);
        weights[1][i] = 1 / (std::abs(y[i]) + (Tuning::weight_floor * typical));
      }
      for (std::size_t j = 0; j < axes.size(); ++j) {
        centres.push_back(table.col(inputs + j).mean());
        table.col(inputs + j).array() -= centres.back();
      }
      x = Columns<double>(table);
    }

    std::size_t inputs;
    std::vector<std::size_t> positive;
    std::vector<Monomial> axes;                   ///< the positive columns, and then the groups
    std::vector<std::vector<std::size_t>> lists;  ///< of groups, by their axes
    std::vector<double> centres;
    Columns<double> x;
    simd::Buffer<double> y;
    /// The data's own, and nearly relative ones, under which a few large values do not decide all.
    std::array<simd::Buffer<double>, 2> weights;
  };

  bool limit_chosen(Random& random, std::span<const std::size_t> first = {}) {
    if (chosen_.size() > Tuning::max_columns) {
      random.shuffle(chosen_);
      const auto others = std::ranges::partition(chosen_, [&](std::size_t i) {
        return !first.empty() && std::ranges::binary_search(first, rows_->positive[i]);
      });
      const auto preferred = static_cast<std::size_t>(others.begin() - chosen_.begin());
      const std::size_t guests =
          preferred == 0 ? Tuning::max_columns : random.below(Tuning::max_columns);
      chosen_.resize(std::min(Tuning::max_columns, preferred + guests));
    }
    return !chosen_.empty();
  }

  [[nodiscard]] bool is_opening(const algebra::Factor& factor) const {
    if (factor.node.op != Op::exp || factor.arguments[0].empty()) return false;
    const auto& inside = factor.arguments[0][0].factors;
    return !inside.empty() && inside[0].node.op == Op::variable &&
           inside[0].node.index >= rows_->inputs;
  }

  /// Rounds the best determined exponent first, and lets the other constants make up for it by
  /// their covariance, as in Babai's nearest-plane algorithm (1986).
  void round_exponents(Formula& formula, const Eigen::MatrixXd& root, Random& random) const {
    Eigen::MatrixXd covariance = root.lazyProduct(root.transpose());
    std::vector<double> values = formula.constants();
    std::vector<Eigen::Index> open;
    const auto code = formula.code();
    for (std::size_t i = 1; i < code.size(); ++i) {
      if (code[i].op == Op::variable && code[i].index >= rows_->inputs)
        open.push_back(code[i - 1].index);
    }
    std::vector<double> moved = values;
    const bool conditional = random.chance(Tuning::conditional);
    const double half_within = random.chance(Tuning::allow_halves) ? Tuning::half_within : 0;
    while (!open.empty()) {
      const auto next =
          std::ranges::min_element(open, {}, [&](auto k) { return covariance(k, k); });
      const Eigen::Index k = *next;
      open.erase(next);
      const double variance = covariance(k, k);
      const double value = moved[k];
      const double half = std::floor(value) + 0.5;
      values[k] =
          std::abs(value - half) < std::min(half_within, Tuning::half_margin - std::sqrt(variance))
              ? half
              : std::round(value);
      if (std::abs(value) < Tuning::significant * std::sqrt(variance) ||
          std::abs(value) > Tuning::max_exponent)
        values[k] = 0;
      if (!conditional || !(variance > 0)) continue;
      const Eigen::VectorXd share = covariance.col(k) / variance;
      for (Eigen::Index i = 0; i < share.size(); ++i) {
        moved[i] += share[i] * (values[k] - value);
        covariance.col(i) -= share * (share[i] * variance);
      }
    }
    formula.set_constants(values);
  }

  void close(algebra::Sum& sum) const {
    for (algebra::Term& term : sum) {
      for (std::size_t i = term.factors.size(); i-- > 0;) {
        if (!is_opening(term.factors[i])) {
          for (algebra::Sum& argument : term.factors[i].arguments) close(argument);
          continue;
        }
        const algebra::Factor opening = algebra::take(term.factors, i);
        for (const algebra::Term& part : opening.arguments[0]) {
          const std::size_t index = part.factors[0].node.index - rows_->inputs;
          const algebra::Scalar exponent =
              algebra::halves(part.coefficient.value()) * opening.exponent;
          term.coefficient.numerator *= std::exp(-exponent.value() * rows_->centres[index]);
          for (const auto& [column, power] : rows_->axes[index])
            term.factors.push_back(algebra::variable(column, exponent * algebra::Scalar{power}));
        }
      }
    }
  }

  std::shared_ptr<const Rows> rows_;
  std::vector<std::size_t> chosen_;
};

}  // namespace sympost::detail
