#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <queue>
#include <span>
#include <sympost/formula/evaluator.hpp>
#include <sympost/model/prior.hpp>
#include <sympost/search/climb/shape.hpp>
#include <utility>
#include <vector>

namespace sympost::detail {

/// Round numbers that were set with the benchmark laws in view.
struct IndexTuning {
  static constexpr std::size_t terms = 1536;
  static constexpr std::size_t most_factors = 5;
  /// What a derivation of one term costs beside its factor, in nats, less the price of a further one.
  static constexpr double overhead = 1.3;
  /// A function is rare in the prior and hard to guess, so the index charges it only this share.
  static constexpr double compound_share = 0.7;
  /// A factor with a constant stands in the index at a few values of it, and is charged so much.
  static constexpr double constant_cost = 1;
  /// What an exponential's argument, and an angle, spans over the rows.
  static constexpr std::array growths{-8.0, -3.0, -1.0, 1.0, 3.0, 8.0};
  static constexpr std::array angles{2.0, 4.0, 6.5, 9.0, 12.0, 15.0, 18.0, 21.0, 24.0};
  static constexpr std::array knees{0.1, 0.4, 2.0};  ///< of a saturation, as shares of the greatest value
};

/// The most probable products of factors, with their values on a few rows.
/// One pass gives the product of each with a vector.
class TermIndex {
 public:
  static constexpr Eigen::Index lanes = 32;

  /// `x` has the rows. Only the columns in `focus`, in rising order, are combined inside a factor,
  /// and the others cost more.
  TermIndex(const Prior& prior, const Skeleton& skeleton, const Columns<double>& x,
            std::span<const std::size_t> focus)
      : rows_(static_cast<Eigen::Index>(x.rows())) {
    list_atoms(prior, skeleton, x, focus);
    std::ranges::sort(atoms_, {}, [](const Atom& atom) { return std::pair(atom.cost, atom.number); });
    list_products();
  }

  /// With padding, whose values are zero.
  [[nodiscard]] Eigen::Index size() const { return costs_.size(); }
  /// In nats.
  [[nodiscard]] const Eigen::ArrayXf& costs() const { return costs_; }

  /// Scaled so that the greatest is 1.
  [[nodiscard]] Eigen::VectorXd values(Eigen::Index term) const {
    return values_.row(term % lanes).segment(term / lanes * rows_, rows_).cast<double>();
  }

  /// The term whose values are `coefficient` times those.
  [[nodiscard]] algebra::Term term(Eigen::Index number, double coefficient) const {
    const Product& product = products_[number];
    algebra::Term result{algebra::Scalar::constant(coefficient / product.scale)};
    for (std::size_t k = 0; k < product.count; ++k) result.factors.push_back(atoms_[product.atoms[k]].factor);
    return result;
  }

  /// Each term's sum over the rows of `weights` times its values, or times their squares.
  template <bool Squared = false>
  [[nodiscard]] Eigen::ArrayXf sums(const Eigen::VectorXd& weights) const {
    const Eigen::VectorXf single = (weights.array().abs() > tiny).select(weights, 0).template cast<float>();
    Eigen::ArrayXf result(size());
    for (Eigen::Index block = 0; block < size() / lanes; ++block) {
      Eigen::Array<float, lanes, 1> sum = Eigen::Array<float, lanes, 1>::Zero();
      for (Eigen::Index row = 0; row < rows_; ++row) {
        const auto column = values_.col((block * rows_) + row);
        if constexpr (Squared) {
          sum += column.square() * single[row];
        } else {
          sum += column * single[row];
        }
      }
      result.segment<lanes>(block * lanes) = sum;
    }
    return result;
  }

 private:
  using Tuning = IndexTuning;
  /// Smaller values count as zero, since products of them would be subnormal, and slow.
  static constexpr double tiny = 1e-12;

  struct Atom {
    algebra::Factor factor;
    Eigen::ArrayXd values;
    double cost;
    std::size_t base;  ///< the same for the powers of one thing
    std::size_t number;
  };

  struct Product {
    double cost = 0;
    std::array<std::uint16_t, Tuning::most_factors> atoms{};  ///< in rising order
    std::size_t count = 0;
    double scale = 1;

    bool operator<(const Product& other) const { return std::tie(other.cost, other.atoms) < std::tie(cost, atoms); }
  };

  void list_atoms(const Prior& prior, const Skeleton& skeleton, const Columns<double>& x,
                  std::span<const std::size_t> focus) {
    using namespace algebra;
    Evaluator<double> evaluator(prior.vocabulary().operators());
    const auto all = static_cast<double>(skeleton.columns.size());
    const double bonus = std::log(all / static_cast<double>(std::max<std::size_t>(focus.size(), 1)));
    std::size_t bases = 0;
    const auto add = [&](Factor factor, std::initializer_list<double> exponents) {
      ++bases;
      for (const double exponent : exponents) {
        factor.exponent = halves(exponent);
        const Sum alone = sum_of(term_of(factor, Scalar::constant(1)));
        const auto derivation = SumDeriver(skeleton).derive(alone);
        if (!derivation) continue;
        const Formula formula = to_formula(alone);
        double cost = -prior.rules().log_probability(*derivation) - Tuning::overhead;
        const double inside = Tuning::constant_cost * static_cast<double>(formula.constant_count() - 1);
        for (const Node& node : formula.code())
          cost -= node.op == Op::variable && std::ranges::binary_search(focus, node.index) ? bonus : 0;
        const Eigen::ArrayXd values = evaluator.values(formula, x);
        if (!values.allFinite() || values.minCoeff() == values.maxCoeff() || !std::isfinite(cost)) continue;
        atoms_.push_back({factor, values, std::max(cost, 0.1) * (factor.arguments.empty() ? 1 : Tuning::compound_share) + inside,
                          bases, atoms_.size()});
      }
    };
    const auto call = [&](const Sum& argument) {
      for (const auto& [node, rule, probability] : skeleton.functions) {
        if (arity(node.op) != 1) continue;
        add(apply(node, argument), {1, 2, -1});
        if (node.op != Op::exp) continue;
        Sum opposite = argument;
        for (Term& term : opposite) term.coefficient = term.coefficient * Scalar{-1};
        add(apply(node, opposite), {1});
      }
    };
    const auto power = [](std::size_t column, double exponent, double sign = 1) {
      return term_of(variable(column, {exponent}), {sign});
    };
    for (const std::size_t a : skeleton.columns) {
      add(variable(a), {1, -1, 2, -2, 0.5, -0.5, 3, -3, 4, 5, 6, 1.5});
      call({power(a, 1)});
    }
    for (const std::size_t a : focus) {
      const auto [low, high] = std::ranges::minmax(std::span(x.column(a), x.rows()));
      const auto scaled = [&](double value, double exponent = 1) {
        return term_of(variable(a, {exponent}), Scalar::constant(value));
      };
      for (const double growth : Tuning::growths) add(apply({Op::exp}, {scaled(growth / (high - low))}), {1});
      for (const double angle : Tuning::angles) {
        for (const Op wave : {Op::sin, Op::cos}) add(apply({wave}, {scaled(angle / (high - low))}), {1});
      }
      for (const double knee : Tuning::knees) {
        if (low > 0) add(group({Term{}, scaled(knee * high, -1)}), {-1});
      }
      call({power(a, 2)});
      call({Term{}, power(a, 1)});
      add(group({Term{}, power(a, 1)}), {1, -1});
      add(group({Term{}, power(a, 1, -1)}), {1, -1});
      for (const std::size_t b : focus) {
        if (a != b) call({{{}, {variable(a), variable(b, {-1})}}});
        if (a >= b) continue;
        call({{{}, {variable(a), variable(b)}}});
        call({power(a, 1), power(b, 1, -1)});
        for (const double sign : {1, -1}) {
          add(group({power(a, 1), power(b, 1, sign)}), {1, -1, 2, -2});
          add(group({power(a, 2), power(b, 2, sign)}), {1, -1, 0.5, -0.5});
        }
      }
    }
  }

  /// By rising cost. Each set of atoms comes from one other, by a further or a dearer last atom.
  void list_products() {
    constexpr std::size_t most_atoms = 60'000;
    constexpr std::size_t tries_per_term = 20;
    const std::size_t atoms = std::min(atoms_.size(), most_atoms);
    values_.setZero(lanes, (static_cast<Eigen::Index>(Tuning::terms) + lanes - 1) / lanes * rows_);
    std::priority_queue<Product> waiting;
    waiting.emplace();
    for (std::size_t tries = 0; !waiting.empty() && products_.size() < Tuning::terms && tries < tries_per_term * Tuning::terms; ++tries) {
      const Product product = waiting.top();
      waiting.pop();
      const std::size_t next = product.count == 0 ? 0 : product.atoms[product.count - 1] + 1;
      const auto last_base = [&](std::uint16_t atom) { return atoms_[atom].base == atoms_[next - 1].base; };
      const bool repeats = product.count > 1 && std::ranges::any_of(std::span(product.atoms).first(product.count - 1), last_base);
      if (!repeats) store(product);
      if (next == atoms) continue;
      if (product.count > 0) {
        Product dearer = product;
        dearer.atoms[product.count - 1] = static_cast<std::uint16_t>(next);
        dearer.cost += atoms_[next].cost - atoms_[next - 1].cost;
        waiting.push(dearer);
      }
      if (repeats || product.count == Tuning::most_factors) continue;
      Product longer = product;
      longer.atoms[longer.count++] = static_cast<std::uint16_t>(next);
      longer.cost += atoms_[next].cost;
      waiting.push(longer);
    }
    costs_.setZero((std::ssize(products_) + lanes - 1) / lanes * lanes);
    for (std::size_t k = 0; k < products_.size(); ++k) costs_[k] = static_cast<float>(products_[k].cost);
  }

  void store(Product product) {
    Eigen::ArrayXd values = Eigen::ArrayXd::Ones(rows_);
    for (std::size_t k = 0; k < product.count; ++k) values *= atoms_[product.atoms[k]].values;
    product.scale = values.abs().maxCoeff();
    if (!std::isnormal(product.scale)) return;
    values /= product.scale;
    const Eigen::Index term = std::ssize(products_);
    values_.row(term % lanes).segment(term / lanes * rows_, rows_) = (values.abs() > tiny).select(values, 0).cast<float>();
    products_.push_back(product);
  }

  Eigen::Index rows_;
  std::vector<Atom> atoms_;
  std::vector<Product> products_;
  Eigen::ArrayXf costs_;
  Eigen::Array<float, lanes, Eigen::Dynamic> values_;  ///< a column for each block of terms and row
};

}  // namespace sympost::detail
