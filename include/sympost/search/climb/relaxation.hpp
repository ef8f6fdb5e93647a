#pragma once

#include <algorithm>
#include <cmath>
#include <memory>
#include <sympost/model/problem.hpp>
#include <sympost/search/climb/shape.hpp>
#include <vector>

namespace sympost::detail {

/// Finds the exponents of many variables at once. A product of powers is opened into
/// exp(Σ kⱼ log xⱼ) over the positive columns, least squares finds the kⱼ as real numbers, and they
/// are rounded. Edits that change one exponent at a time would have to cross many poor formulas
/// instead.
class Relaxation {
 public:
  Relaxation() = default;
  explicit Relaxation(const Problem& problem) : rows_(std::make_shared<const Rows>(problem)) {}

  /// With few rows, free exponents fit anything.
  [[nodiscard]] bool available() const { return !rows_->positive.empty() && rows_->x.rows() >= 12; }
  [[nodiscard]] std::uint64_t work() const { return fitter_.work(); }

  /// Picks the columns whose exponents the next `open`s will free.
  void begin(Random& random) {
    chosen_.resize(rows_->positive.size());
    for (std::size_t i = 0; i < chosen_.size(); ++i) chosen_[i] = i;
    if (chosen_.size() <= most_columns) return;
    random.shuffle(chosen_);
    chosen_.resize(most_columns);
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
        const bool match =
            factor.node.op == Op::variable && factor.node.index == rows_->positive[i];
        if (match) exponent += std::isfinite(factor.exponent.value()) ? factor.exponent.value() : 1;
        return match;
      });
      term.coefficient.numerator *= std::exp(exponent * rows_->centres[i]);
      exponents.push_back(algebra::term_of(algebra::variable(rows_->inputs + i),
                                           algebra::Scalar::constant(exponent)));
    }
    term.factors.push_back(algebra::apply({Op::exp}, std::move(exponents)));
  }

  /// Fits a formula with opened terms, and closes them again. False if that failed.
  bool settle(algebra::Sum& sum, const OperatorTable& operators, Random& random) {
    for (algebra::Term& term : sum) algebra::release(term.coefficient);
    Formula formula = algebra::to_formula(sum);
    const std::size_t count = rows_->x.rows();
    if (2 * formula.constant_count() > count || formula.constant_count() > most_constants)
      return false;
    const auto& weights = rows_->weights[random.chance(0.5) ? 1 : 0];
    const WeightedRows rows{&operators, &rows_->x, rows_->y.data(), weights.data()};
    const auto fit = fitter_.fit(formula, rows, {.iterations = 15, .tolerance = 0.01}, 1, random);
    if (!std::isfinite(fit.cost)) return false;
    const double noise = std::sqrt((fit.rss + 1e-300) / static_cast<double>(count));
    auto root = information_root(formula, rows, noise, {}, fitter_.projection());
    if (root.size() == 0) return false;
    round_exponents(formula, constant_covariance(std::move(root), {}, {}).root, random);
    sum = algebra::to_sum(formula);
    close(sum);
    return true;
  }

 private:
  static constexpr std::size_t most_columns = 10;
  static constexpr std::size_t most_constants = 40;
  static constexpr std::size_t most_rows = 128;

  /// A sample of the rows, with a centred logarithm of each positive column after the inputs.
  struct Rows {
    explicit Rows(const Problem& problem) : inputs(problem.data().names.size()) {
      const Dataset& data = problem.data();
      const std::size_t count = std::min<std::size_t>(data.rows(), most_rows);
      for (std::size_t j = 0; j < inputs; ++j) {
        const double least = data.x.col(j).minCoeff();
        if (least > 0 && least < data.x.col(j).maxCoeff()) positive.push_back(j);
      }
      Eigen::MatrixXd table(count, inputs + positive.size());
      y.resize(simd::padded<double>(count));
      weights.fill(y);
      const double typical = data.y.cwiseAbs().mean();
      for (std::size_t i = 0; i < count; ++i) {
        const std::size_t row = i * data.rows() / count;
        for (std::size_t j = 0; j < inputs; ++j) table(i, j) = data.x(row, j);
        for (std::size_t j = 0; j < positive.size(); ++j)
          table(i, inputs + j) = std::log(data.x(row, positive[j]));
        y[i] = data.y[row];
        weights[0][i] = 1 / (data.sigma.size() > 0 ? data.sigma[row] : 1);
        weights[1][i] = 1 / (std::abs(y[i]) + (0.3 * typical));
      }
      for (std::size_t j = 0; j < positive.size(); ++j) {
        centres.push_back(table.col(inputs + j).mean());
        table.col(inputs + j).array() -= centres.back();
      }
      x = Columns<double>(table);
    }

    std::size_t inputs;
    std::vector<std::size_t> positive;
    std::vector<double> centres;
    Columns<double> x;
    simd::Buffer<double> y;
    /// The data's own, and nearly relative ones, under which a few large values do not decide all.
    std::array<simd::Buffer<double>, 2> weights;
  };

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
    const bool conditional = random.chance(0.7);
    const double half_within = random.chance(0.5) ? 0.15 : 0;
    while (!open.empty()) {
      const auto next =
          std::ranges::min_element(open, {}, [&](auto k) { return covariance(k, k); });
      const Eigen::Index k = *next;
      open.erase(next);
      const double variance = covariance(k, k);
      const double value = moved[k];
      const double half = std::floor(value) + 0.5;
      values[k] = std::abs(value - half) < std::min(half_within, 0.3 - std::sqrt(variance))
                      ? half
                      : std::round(value);
      if (std::abs(value) < 1.5 * std::sqrt(variance) || std::abs(value) > 7) values[k] = 0;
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
          term.factors.push_back(algebra::variable(rows_->positive[index], exponent));
        }
      }
    }
  }

  std::shared_ptr<const Rows> rows_;
  ConstantFitter fitter_;
  std::vector<std::size_t> chosen_;
};

}  // namespace sympost::detail
