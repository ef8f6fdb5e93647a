#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <optional>
#include <sympost/model/dataset.hpp>
#include <sympost/model/units/lattice.hpp>
#include <sympost/model/units/units.hpp>
#include <sympost/search/climb/frame.hpp>
#include <sympost/search/climb/sites.hpp>
#include <utility>
#include <vector>

namespace sympost::detail {

/// Round numbers that were set with the benchmark laws in view.
struct UnitGuideTuning {
  static constexpr double group_temperature = 3;   ///< in nats of a group's price
  static constexpr int completions = 3;            ///< of which the cheapest is taken
  static constexpr double completion_noise = 1.5;  ///< in nats
  static constexpr double first_term_leads = 0.7;  ///< edits put new terms last
  static constexpr double lone_inverse = 0.2;
  static constexpr std::size_t most_free_groups = 32;
  static constexpr std::size_t draws_for_basis = 48;
};

/// What units say about the sums that may fill one hole.
class UnitGuide {
  using Tuning = UnitGuideTuning;
  using Sum = algebra::Sum;
  using Term = algebra::Term;

 public:
  /// `units` must outlive it.
  UnitGuide(const Units& units, const Dataset& data, const std::vector<std::size_t>& columns)
      : units_(&units), lattice_(units.dimensions(), columns), sizes_(data.names.size()) {
    std::vector<std::size_t> positive;
    for (const std::size_t j : columns) {
      const auto column = data.x.col(static_cast<Eigen::Index>(j));
      sizes_[j] = std::max(column.cwiseAbs().mean(), std::numeric_limits<double>::min());
      if (column.minCoeff() > 0) positive.push_back(j);
    }
    for (const Monomial& group : lattice_.groups())
      weights_.push_back(std::exp(-lattice_.price(group) / Tuning::group_temperature));
    free_groups_ = independent(Lattice(units.dimensions(), std::move(positive)).groups());
    mixed_ = std::ranges::any_of(columns, [&](auto j) { return !units.dimensions()[j].pure(); });
  }

  /// Whether any column has a dimension.
  [[nodiscard]] bool mixed() const { return mixed_; }
  [[nodiscard]] bool has_groups() const { return !weights_.empty(); }
  /// A basis of the dimensionless products of positive columns.
  [[nodiscard]] const std::vector<Monomial>& free_groups() const { return free_groups_; }
  [[nodiscard]] const Dimension& dimension(std::size_t column) const {
    return units_->dimensions()[column];
  }

  /// The dimension that a frame asks of its hole, if the columns can give it.
  [[nodiscard]] std::optional<Dimension> wanted_in(const Frame& frame) const {
    const Formula whole = frame.around(Formula({Node::constant()}));
    const auto wanted = units_->dimension_of(whole, whole.code()[frame.before.size()].index);
    return wanted && lattice_.solve(0, *wanted) ? wanted : std::nullopt;
  }

  /// A dimensionless group or its inverse; the shorter, the likelier. A lone column is seldom
  /// inverted.
  Monomial group(Random& random) const {
    Monomial drawn;
    const Monomial& chosen = lattice_.groups()[random.categorical(weights_)];
    multiply(drawn, chosen,
             random.chance(chosen.size() == 1 ? Tuning::lone_inverse : 0.5) ? -1 : 1);
    return drawn;
  }

  /// Up to `most` such groups, of which none is a product of the others' powers.
  std::vector<Monomial> basis(std::size_t most, Random& random) const {
    std::vector<Monomial> drawn(Tuning::draws_for_basis);
    for (Monomial& one : drawn) {
      one = group(random);
      if (one.size() == 1) one[0].second = 1;
    }
    drawn = independent(drawn);
    drawn.resize(std::min(most, drawn.size()));
    return drawn;
  }

  /// A free coefficient makes up for the product's typical size.
  void times(Term& term, const Monomial& product) const {
    for (const auto& [column, exponent] : product) {
      term.factors.push_back(algebra::variable(column, algebra::halves(exponent)));
      if (term.coefficient.free) term.coefficient.numerator /= std::pow(sizes_[column], exponent);
    }
  }

  /// Multiplies terms by short products, from the inside out, until each sum has one dimension and
  /// each function's argument has none. Returns the sum's, or nothing if a product was not found.
  std::optional<Dimension> complete(Sum& sum, std::optional<Dimension> wanted, Random& random,
                                    bool outermost = true) const {
    if (sum.empty()) return std::nullopt;
    const std::size_t first =
        random.chance(Tuning::first_term_leads) ? 0 : random.below(sum.size());
    for (std::size_t i = 0; i < sum.size(); ++i) {
      Term& term = sum[(first + i) % sum.size()];
      auto own = complete_factors(term, random);
      if (!own) return std::nullopt;
      if (!wanted) wanted = own;
      if (!(*wanted - *own).pure()) {
        const auto product = completion(term, *wanted - *own, outermost, random);
        if (!product) return std::nullopt;
        times(term, *product);
        for (const auto& [column, exponent] : *product) own->add(dimension(column), exponent);
      }
      // Metres beside kilometres need a factor.
      if (const Dimension ratio = *own - *wanted; !ratio.one() && !term.coefficient.free) {
        term.coefficient =
            algebra::Scalar::constant(term.coefficient.value() * std::pow(10.0, ratio.log_size()));
      }
    }
    return wanted;
  }

 private:
  std::optional<Dimension> complete_factors(Term& term, Random& random) const {
    Dimension total;
    for (algebra::Factor& factor : term.factors) {
      Dimension base;
      // A later index is the logarithm of a relaxed step.
      if (factor.node.op == Op::variable && factor.node.index < sizes_.size())
        base = dimension(factor.node.index);
      const bool passes = (factor.grouped() || factor.node.op == Op::abs) && !factor.exponent.free;
      for (Sum& argument : factor.arguments) {
        const auto inner =
            complete(argument, passes ? std::nullopt : std::optional(Dimension()), random, false);
        if (!inner) return std::nullopt;
        base = *inner;
      }
      if (base.one() || (base.pure() && factor.exponent.free)) continue;
      if (factor.exponent.free) {
        const double value = factor.exponent.value();
        factor.exponent = algebra::halves(std::isfinite(value) ? std::round(2 * value) / 2 : 1);
      }
      total.add(base, factor.exponent.value());
    }
    return total;
  }

  /// A product of the dimension `gap` that leaves the term short. An inner term of nothing but
  /// columns must keep one, or the edit that brought it would only be undone.
  std::optional<Monomial> completion(const Term& term, const Dimension& gap, bool outermost,
                                     Random& random) const {
    Monomial present;
    bool plain = !outermost && !term.factors.empty();
    for (const algebra::Factor& factor : term.factors) {
      const bool column = factor.node.op == Op::variable && !factor.exponent.free;
      if (column) multiply(present, {{factor.node.index, factor.exponent.value()}});
      plain = plain && column;
    }
    std::optional<Monomial> best;
    double least = infinity;
    for (int tried = 0; tried < Tuning::completions; ++tried) {
      auto product = lattice_.solve(random.below(lattice_.bases()), gap);
      if (!product) return std::nullopt;
      Monomial whole = present;
      multiply(whole, *product);
      if (whole.empty() && plain && has_groups()) {
        whole = group(random);
        multiply(*product, whole);
      }
      const double price = lattice_.price(whole) +
                           (Tuning::completion_noise * std::log(-std::log(random.uniform())));
      if (!(price < least)) continue;
      least = price;
      best = std::move(product);
    }
    return best;
  }

  /// Those that are no product of powers of earlier ones.
  static std::vector<Monomial> independent(const std::vector<Monomial>& groups) {
    std::vector<Monomial> kept;
    std::vector<Monomial> echelon;
    for (const Monomial& group : groups) {
      Monomial left = group;
      for (const Monomial& row : echelon) {
        const auto pivot = std::ranges::find(left, row[0].first, &Monomial::value_type::first);
        if (pivot != left.end()) multiply(left, row, -pivot->second / row[0].second);
      }
      if (left.empty() || kept.size() == Tuning::most_free_groups) continue;
      echelon.push_back(std::move(left));
      kept.push_back(group);
    }
    return kept;
  }

  const Units* units_;
  Lattice lattice_;
  std::vector<double> sizes_;    ///< the mean of each column's absolute values
  std::vector<double> weights_;  ///< of the lattice's groups
  std::vector<Monomial> free_groups_;
  bool mixed_ = false;
};

/// The guide of a hole, and the dimension that is asked of it.
struct UnitSetting {
  const UnitGuide* guide = nullptr;
  std::optional<Dimension> wanted;
};

}  // namespace sympost::detail
