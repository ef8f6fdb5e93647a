#pragma once

#include <array>
#include <cstddef>
#include <optional>
#include <sympost/search/climb/pieces.hpp>
#include <sympost/search/climb/unit_guide.hpp>
#include <utility>
#include <vector>

namespace sympost::detail::algebra {

/// As `Odds`, for the edits by units.
struct UnitOdds {
  static constexpr std::array group_powers{1., 1., 1., 1., 1., 2., 2., 0.5};
  static constexpr double second_group = 0.15;
  static constexpr double call = 0.5;  ///< and else 1 + u
  static constexpr double one_plus_call = 0.15;
  static constexpr double raised_call = 0.2;
  static constexpr double whole_sum = 0.3;
  static constexpr double keep_factor = 0.5;    ///< of each that is no column, in a copied term
  static constexpr double plain_partner = 0.7;  ///< x ± y, and else x ± u
};

/// The guide of a hole, and the dimension that is asked of it.
struct UnitSetting {
  const UnitGuide* guide = nullptr;
  std::optional<Dimension> wanted;
};

/// Edits that keep a formula's units consistent. Each returns whether it applied.
class UnitEditor {
 public:
  UnitEditor(Sites& sites, Pieces pieces, const UnitSetting& setting, Random& random)
      : sites_(sites),
        pieces_(pieces),
        guide_(*setting.guide),
        wanted_(setting.wanted),
        random_(random) {}

  /// The nearest formula that is consistent.
  bool complete() {
    Sum& sum = *sites_.sums[0];
    const Sum before = sum;
    return guide_.complete(sum, wanted_, random_) && compare(sum, before) != 0;
  }

  /// A step on the lattice of a term's exponents.
  bool times_group() {
    if (!guide_.has_groups()) return false;
    guide_.times(*random_.pick(sites_.terms), product());
    return true;
  }

  /// Multiplies a term or a sum by f(u), (1 + u)**n or 1 + f(u), where u has no dimension.
  bool function_of_group() {
    if (!guide_.has_groups()) return false;
    Term inside = pure_term();
    Factor factor;
    if (random_.chance(UnitOdds::call)) {
      factor = pieces_.call(sum_of(std::move(inside)));
      if (random_.chance(UnitOdds::raised_call)) factor.exponent = pieces_.sum_exponent();
    } else {
      if (random_.chance(UnitOdds::one_plus_call))
        inside = term_of(pieces_.call(sum_of(std::move(inside))), pieces_.sign());
      factor = group({Term{}, std::move(inside)}, pieces_.sum_exponent());
    }
    Sum& sum = *random_.pick(sites_.sums);
    if (sum.size() > 1 && random_.chance(UnitOdds::whole_sum))
      sum = sum_of(term_of(group(std::move(sum))));
    random_.pick(sum).factors.push_back(std::move(factor));
    return true;
  }

  /// Adds a copy of a term, times a group.
  bool add_like_term() {
    if (!guide_.has_groups()) return false;
    Sum& sum = *random_.pick(sites_.sums);
    Term copy = random_.pick(sum);
    std::erase_if(copy.factors, [&](const Factor& factor) {
      return !factor.arguments.empty() && !random_.chance(UnitOdds::keep_factor);
    });
    guide_.times(copy, product());
    copy.coefficient = Scalar::constant();
    sum.push_back(pieces_.finish(std::move(copy)));
    return true;
  }

  /// x**n becomes (x ± u)**n or x**n ± u**n, where u has the dimension of x.
  bool widen_alike() {
    Factor* const factor = some_column();
    if (factor == nullptr || !guide_.has_groups()) return false;
    const bool inside = factor->exponent.integer() && random_.chance(0.5);
    const double power = inside ? std::abs(factor->exponent.value()) : 1;
    Term other = term_of(variable(factor->node.index, {power}), pieces_.sign());
    const auto partner = like(factor->node.index);
    if (partner && random_.chance(UnitOdds::plain_partner)) {
      other.factors[0].node = Node::variable(*partner);
    } else {
      guide_.times(other, product());
      other.coefficient = Scalar::constant();
      other = pieces_.finish(std::move(other));
    }
    if (power == 0) return false;
    *factor = group({term_of(variable(factor->node.index, {power})), std::move(other)},
                    factor->exponent * Scalar::fraction(1, power));
    return true;
  }

  /// One column gives way to another of its dimension.
  bool swap_alike() {
    Factor* const factor = some_column();
    const auto partner = factor != nullptr ? like(factor->node.index) : std::nullopt;
    if (partner) factor->node = Node::variable(*partner);
    return partner.has_value();
  }

 private:
  Monomial product() {
    Monomial result;
    do {
      const Monomial drawn = guide_.group(random_);
      detail::multiply(result, drawn, random_.pick(UnitOdds::group_powers));
    } while (random_.chance(UnitOdds::second_group));
    return result;
  }

  Term pure_term() {
    Term term{Scalar::constant()};
    guide_.times(term, product());
    return pieces_.finish(std::move(term));
  }

  Factor* some_column() {
    std::vector<Factor*> columns;
    for (const auto& [term, index] : sites_.factors) {
      if (term->factors[index].node.op == Op::variable) columns.push_back(&term->factors[index]);
    }
    return columns.empty() ? nullptr : random_.pick(columns);
  }

  std::optional<std::size_t> like(std::size_t column) {
    std::vector<std::size_t> alike;
    for (const std::size_t other : pieces_.columns()) {
      if (other != column && (guide_.dimension(other) - guide_.dimension(column)).pure())
        alike.push_back(other);
    }
    return alike.empty() ? std::nullopt : std::optional(random_.pick(alike));
  }

  Sites& sites_;
  Pieces pieces_;
  const UnitGuide& guide_;
  std::optional<Dimension> wanted_;
  Random& random_;
};

}  // namespace sympost::detail::algebra
