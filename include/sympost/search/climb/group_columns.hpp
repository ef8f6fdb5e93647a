#pragma once

#include <cmath>
#include <cstddef>
#include <span>
#include <sympost/search/climb/palette.hpp>
#include <sympost/search/climb/unit_guide.hpp>
#include <utility>
#include <vector>

namespace sympost::detail {

/// Buckingham's change of variables: dimensionless groups take the places of the first few columns.
/// Whatever a palette makes of those is dimensionless too.
class GroupColumns {
 public:
  /// There must be no more groups than `places`.
  GroupColumns(std::vector<Monomial> groups, std::span<const std::size_t> places,
               const Columns<double>& x)
      : groups_(x.count()), places_(places.begin(), places.begin() + std::ssize(groups)) {
    // The other columns are left constant, so that a palette has no use for them.
    Eigen::ArrayXXd values = Eigen::ArrayXXd::Ones(x.rows(), x.count());
    for (std::size_t k = 0; k < groups.size(); ++k) {
      for (const auto& [column, exponent] : groups[k]) {
        for (Eigen::Index i = 0; i < values.rows(); ++i)
          values(i, places_[k]) *= std::pow(x.column(column)[i], exponent);
      }
      groups_[places_[k]] = std::move(groups[k]);
    }
    x_ = Columns<double>(values);
  }

  /// In the true columns.
  [[nodiscard]] std::vector<Palette::Atom> atoms(const Prior& prior, const Skeleton& skeleton,
                                                 Theme theme) const {
    auto atoms = Palette(prior, skeleton, x_, theme, places_, {}).atoms();
    for (Palette::Atom& atom : atoms) write_out(atom.factor);
    return atoms;
  }

 private:
  void write_out(algebra::Factor& factor) const {
    for (algebra::Sum& argument : factor.arguments) {
      for (algebra::Term& term : argument) {
        for (algebra::Factor& inner : term.factors) write_out(inner);
      }
    }
    if (factor.node.op != Op::variable) return;
    algebra::Term product;
    for (const auto& [column, exponent] : groups_[factor.node.index])
      product.factors.push_back(algebra::variable(column, {exponent}));
    factor = algebra::group(algebra::sum_of(std::move(product)), factor.exponent);
  }

  std::vector<Monomial> groups_;  ///< by place
  std::vector<std::size_t> places_;
  Columns<double> x_;
};

}  // namespace sympost::detail
