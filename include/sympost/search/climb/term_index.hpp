#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <queue>
#include <span>
#include <sympost/search/climb/palette.hpp>
#include <tuple>
#include <utility>
#include <vector>

namespace sympost::detail {

/// The most probable products of factors, with their values on a few rows.
/// One pass gives the product of each with a vector.
class TermIndex {
 public:
  static constexpr Eigen::Index lanes = 32;

  static constexpr std::size_t most_terms = 1024;

  TermIndex(std::vector<Palette::Atom> atoms, std::size_t rows, std::size_t terms)
      : rows_(static_cast<Eigen::Index>(rows)) {
    list_products(atoms, std::min(terms, most_terms));
    // Of many columns, most atoms are in no product.
    std::size_t used = 0;
    for (const Product& product : products_)
      used = std::max<std::size_t>(used, std::ranges::max(product.atoms) + 1);
    for (std::size_t k = 0; k < std::min(used, atoms.size()); ++k)
      factors_.push_back(std::move(atoms[k].factor));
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
    for (std::size_t k = 0; k < product.count; ++k)
      result.factors.push_back(factors_[product.atoms[k]]);
    return result;
  }

  /// Each term's sum over the rows of `weights` times its values, or times their squares.
  template <bool Squared = false>
  [[nodiscard]] Eigen::ArrayXf sums(const Eigen::VectorXd& weights) const {
    const Eigen::VectorXf single =
        (weights.array().abs() > tiny).select(weights, 0).template cast<float>();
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
  static constexpr std::size_t most_factors = 5;
  /// Smaller values count as zero, since products of them would be subnormal, and slow.
  static constexpr double tiny = 1e-12;

  struct Product {
    double cost = 0;
    std::array<std::uint16_t, most_factors> atoms{};  ///< in rising order
    std::size_t count = 0;
    double scale = 1;

    bool operator<(const Product& other) const {
      return std::tie(other.cost, other.atoms) < std::tie(cost, atoms);
    }
  };

  /// By rising cost. Each set of atoms comes from one other, by a further or a dearer last atom.
  void list_products(std::span<const Palette::Atom> atoms, std::size_t terms) {
    constexpr std::size_t most_atoms = 60'000;
    constexpr std::size_t tries_per_term = 20;
    const std::size_t end = std::min(atoms.size(), most_atoms);
    values_.setZero(lanes, (static_cast<Eigen::Index>(terms) + lanes - 1) / lanes * rows_);
    std::priority_queue<Product> waiting;
    waiting.emplace();
    for (std::size_t tries = 0;
         !waiting.empty() && products_.size() < terms && tries < tries_per_term * terms; ++tries) {
      const Product product = waiting.top();
      waiting.pop();
      const std::size_t next = product.count == 0 ? 0 : product.atoms[product.count - 1] + 1;
      const auto last_base = [&](std::uint16_t atom) {
        return atoms[atom].base == atoms[next - 1].base;
      };
      const bool repeats =
          product.count > 1 &&
          std::ranges::any_of(std::span(product.atoms).first(product.count - 1), last_base);
      if (!repeats) store(product, atoms);
      if (next == end) continue;
      if (product.count > 0) {
        Product dearer = product;
        dearer.atoms[product.count - 1] = static_cast<std::uint16_t>(next);
        dearer.cost += atoms[next].cost - atoms[next - 1].cost;
        waiting.push(dearer);
      }
      if (repeats || product.count == most_factors) continue;
      Product longer = product;
      longer.atoms[longer.count++] = static_cast<std::uint16_t>(next);
      longer.cost += atoms[next].cost;
      waiting.push(longer);
    }
    costs_.setZero((std::ssize(products_) + lanes - 1) / lanes * lanes);
    for (std::size_t k = 0; k < products_.size(); ++k)
      costs_[k] = static_cast<float>(products_[k].cost);
  }

  void store(Product product, std::span<const Palette::Atom> atoms) {
    Eigen::ArrayXd values = Eigen::ArrayXd::Ones(rows_);
    for (std::size_t k = 0; k < product.count; ++k) values *= atoms[product.atoms[k]].values;
    product.scale = values.abs().maxCoeff();
    if (!std::isnormal(product.scale)) return;
    values /= product.scale;
    const Eigen::Index term = std::ssize(products_);
    values_.row(term % lanes).segment(term / lanes * rows_, rows_) =
        (values.abs() > tiny).select(values, 0).cast<float>();
    products_.push_back(product);
  }

  Eigen::Index rows_;
  std::vector<algebra::Factor> factors_;  ///< of the atoms
  std::vector<Product> products_;
  Eigen::ArrayXf costs_;
  Eigen::Array<float, lanes, Eigen::Dynamic> values_;  ///< a column for each block of terms and row
};

}  // namespace sympost::detail
