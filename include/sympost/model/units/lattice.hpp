#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <optional>
#include <set>
#include <span>
#include <sympost/core/math.hpp>
#include <sympost/core/random.hpp>
#include <sympost/model/units/dimension.hpp>
#include <sympost/model/units/product_odds.hpp>
#include <utility>
#include <vector>

namespace sympost::detail {

/// A product of powers of inputs, as pairs of a column and its exponent.
using Monomial = std::vector<std::pair<std::size_t, double>>;

inline void multiply(Monomial& product, const Monomial& other, double times = 1) {
  for (const auto& [column, exponent] : other) {
    auto same = std::ranges::find(product, column, &Monomial::value_type::first);
    if (same == product.end()) same = product.insert(same, {column, 0});
    same->second += times * exponent;
  }
  std::erase_if(product, [](const auto& power) { return vanishes(power.second); });
}

/// The products of some columns' powers that have a given dimension. Any two differ by a product
/// of dimensionless groups (Buckingham, 1914). The shortest use only columns of independent
/// dimensions, so it keeps many such bases and solves in each.
class Lattice {
 public:
  Lattice(const std::vector<Dimension>& dimensions, std::vector<std::size_t> columns)
      : columns_(columns.size()) {
    Random random(0);
    std::set<std::vector<std::size_t>> seen;
    std::set<Monomial> groups;
    const std::size_t draws = std::clamp<std::size_t>(solves / (columns_ + 1), 1, most_draws);
    for (std::size_t draw = 0; draw < draws; ++draw) {
      random.shuffle(columns);
      Basis basis;
      for (const std::size_t column : columns) basis.extend(column, dimensions[column]);
      std::vector<std::size_t> key = basis.columns;
      std::ranges::sort(key);
      if (!seen.insert(std::move(key)).second) continue;
      for (const std::size_t column : columns) {
        if (auto group = basis.group_with(column, dimensions[column])) groups.insert(*group);
      }
      bases_.push_back(std::move(basis));
    }
    std::vector<std::pair<double, Monomial>> priced;
    for (const Monomial& group : groups) {
      if (price(group) < infinity) priced.emplace_back(price(group), group);
    }
    std::ranges::sort(priced);
    priced.resize(std::min(priced.size(), most_groups));
    for (auto& entry : priced) groups_.push_back(std::move(entry.second));
  }

  /// The dimensionless products from which no column can be left out, the cheapest first.
  [[nodiscard]] const std::vector<Monomial>& groups() const { return groups_; }

  [[nodiscard]] std::size_t bases() const { return bases_.size(); }

  /// The product of one basis that has this dimension, whatever its size.
  [[nodiscard]] std::optional<Monomial> solve(std::size_t basis, const Dimension& wanted) const {
    return bases_[basis].solve(wanted);
  }

  /// −log of the probability that the default grammar writes the product where it writes any;
  /// infinite if it lacks an exponent.
  [[nodiscard]] double price(const Monomial& product) const {
    double mass = (1 - ProductOdds::more) / ProductOdds::more;
    for (std::size_t k = 0; k < product.size(); ++k) {
      mass *= ProductOdds::more * ProductOdds::column * ProductOdds::chance_of(product[k].second) *
              static_cast<double>(k + 1) / static_cast<double>(columns_);
    }
    return product.empty() ? 0 : -std::log(mass);
  }

 private:
  static constexpr std::size_t most_draws = 300;
  static constexpr std::size_t solves = 6000;  ///< so that many columns get fewer draws
  static constexpr std::size_t most_groups = 128;

  /// Columns of independent dimensions, in echelon form.
  struct Basis {
    using Powers = std::array<double, Dimension::bases>;
    struct Row {
      Dimension dimension;
      std::size_t pivot;
      Powers of_columns;
    };

    std::vector<std::size_t> columns;
    std::vector<Row> rows;

    /// Takes out of a dimension what the columns can give, and returns their powers.
    Powers reduce(Dimension& left) const {
      Powers powers{};
      for (const Row& row : rows) {
        const double times = left.powers[row.pivot] / row.dimension.powers[row.pivot];
        left.add(row.dimension, -times);
        for (std::size_t i = 0; i < powers.size(); ++i) powers[i] += times * row.of_columns[i];
      }
      return powers;
    }

    void extend(std::size_t column, Dimension dimension) {
      Powers powers = reduce(dimension);
      if (dimension.pure()) return;
      for (double& power : powers) power *= -1;
      powers[columns.size()] = 1;
      const auto pivot = std::ranges::find_if_not(dimension.powers, vanishes);
      rows.push_back(
          {dimension, static_cast<std::size_t>(pivot - dimension.powers.begin()), powers});
      columns.push_back(column);
    }

    /// In the order of the columns, with exact halves where they come near.
    [[nodiscard]] std::optional<Monomial> solve(Dimension wanted) const {
      const Powers powers = reduce(wanted);
      if (!wanted.pure()) return std::nullopt;
      Monomial product;
      for (std::size_t i = 0; i < columns.size(); ++i) {
        const double halves = std::round(2 * powers[i]) / 2;
        if (!vanishes(powers[i]))
          product.emplace_back(columns[i], vanishes(powers[i] - halves) ? halves : powers[i]);
      }
      std::ranges::sort(product);
      return product;
    }

    /// With the least whole exponents, of which the first is positive.
    [[nodiscard]] std::optional<Monomial> group_with(std::size_t column,
                                                     const Dimension& dimension) const {
      constexpr int most_times = 6;
      Monomial group{{column, 1}};
      multiply(group, solve(dimension).value_or(group), -1);
      std::ranges::sort(group);
      for (int times = 1; times <= most_times && !group.empty(); ++times) {
        Monomial whole;
        multiply(whole, group, group[0].second > 0 ? times : -times);
        bool exact = true;
        for (auto& power : whole) {
          exact = exact && vanishes(power.second - std::round(power.second));
          power.second = std::round(power.second);
        }
        if (exact) return whole;
      }
      return std::nullopt;
    }
  };

  std::size_t columns_;
  std::vector<Basis> bases_;
  std::vector<Monomial> groups_;
};

}  // namespace sympost::detail
