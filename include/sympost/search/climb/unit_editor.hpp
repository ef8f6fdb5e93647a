#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <map>
#include <optional>
#include <sympost/search/climb/pieces.hpp>
#include <sympost/search/climb/rewrites.hpp>
#include <sympost/search/climb/unit_guide.hpp>
#include <utility>
#include <vector>

namespace sympost::detail::algebra {

/// As `Odds`, for the edits by units.
struct UnitOdds {
  static constexpr std::array group_powers{1., 1., 1., 1., 1., 2., 2., 0.5};
  static constexpr std::array widened_powers{1., 1., 2.};
  static constexpr double difference = 0.25;  ///< of two groups, as a function's argument
  static constexpr std::array roots{2., 2., -1., -2.};
  static constexpr double swap_each = 0.8;
  static constexpr double plain_cross = 0.4;  ///< and else with a function
  static constexpr double second_group = 0.15;
  static constexpr double call = 0.5;  ///< and else 1 + u
  static constexpr double one_plus_call = 0.15;
  static constexpr double raised_call = 0.2;
  static constexpr double whole_sum = 0.3;
  static constexpr double keep_factor = 0.5;    ///< of each that is no column, in a copied term
  static constexpr double plain_partner = 0.7;  ///< x ± y, and else x ± u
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
    Factor factor;
    if (random_.chance(UnitOdds::call)) {
      factor = pure_call();
      if (random_.chance(UnitOdds::raised_call)) factor.exponent = pieces_.sum_exponent();
    } else {
      Term inside = random_.chance(UnitOdds::one_plus_call) ? term_of(pure_call(), pieces_.sign())
                                                            : pure_term();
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

  /// x becomes x ± u or sqrt(x**2 ± u), where u has the dimension that this needs.
  bool widen_alike() {
    Factor* const factor = some_column();
    if (factor == nullptr || !guide_.has_groups()) return false;
    const double power = random_.pick(UnitOdds::widened_powers);
    Term other = term_of(variable(factor->node.index, {power}), pieces_.sign());
    const auto partner = like(factor->node.index);
    if (partner && random_.chance(UnitOdds::plain_partner)) {
      other.factors[0].node = Node::variable(*partner);
    } else {
      guide_.times(other, product());
      other.coefficient = Scalar::constant();
      other = pieces_.finish(std::move(other));
    }
    *factor = group({term_of(variable(factor->node.index, {power})), std::move(other)},
                    factor->exponent * Scalar::fraction(1, power));
    return true;
  }

  /// Adds a copy of a term in other columns of the same dimensions, as for a second coordinate.
  bool repeat_alike() {
    Sum& sum = *random_.pick(sites_.sums);
    Sum copy = sum_of(random_.pick(sum));
    Sites inside;
    inside.collect(copy);
    std::map<std::size_t, std::size_t> swaps;
    bool changed = false;
    for (const auto& [term, index] : inside.factors) {
      Node& node = term->factors[index].node;
      if (node.op != Op::variable) continue;
      const auto [swap, fresh] = swaps.emplace(node.index, node.index);
      if (fresh && random_.chance(UnitOdds::swap_each))
        swap->second = like(node.index).value_or(node.index);
      changed = changed || swap->second != swap->first;
      node = Node::variable(swap->second);
    }
    sum.push_back(std::move(copy[0]));
    return changed;
  }

  /// Two terms have the dimension of their geometric mean, so a + b gains k*sqrt(a*b)*f(u).
  bool cross_term() {
    Sum& sum = *random_.pick(sites_.sums);
    random_.shuffle(sum);
    auto mean = mean_of_first_two(sum);
    if (!mean) return false;
    if (guide_.has_groups() && !random_.chance(UnitOdds::plain_cross))
      mean->factors.push_back(pure_call());
    sum.push_back(std::move(*mean));
    return true;
  }

  /// a + b becomes (sqrt(a) ± sqrt(b))**2. A pair whose cross term is there comes first.
  bool square() {
    Sum& sum = *random_.pick(sites_.sums);
    std::optional<Scalar> sign;
    for (std::size_t tries = sum.size(); tries > 0 && !sign; --tries) {
      random_.shuffle(sum);
      const auto mean = mean_of_first_two(sum);
      if (!mean) return false;
      const auto cross = std::find_if(sum.begin() + 2, sum.end(), [&](const Term& term) {
        return compare_factors(term, *mean) == 0;
      });
      if (cross == sum.end()) continue;
      sign = {std::copysign(1, cross->coefficient.value() * sum[0].coefficient.value())};
      sum.erase(cross);
    }
    const Scalar scale = sum[0].coefficient;
    Sum roots{raised(take(sum, 0), halves(0.5)), raised(take(sum, 0), halves(0.5))};
    roots[0].coefficient = {};
    roots[1].coefficient = sign.value_or(pieces_.sign());
    sum.push_back(term_of(group(std::move(roots), {2}), scale));
    return true;
  }

  /// A sum whose terms have a power of the wanted dimension is put under the root, as for a length
  /// from squares. Terms of any other dimension are left out.
  bool take_root() {
    Sum& sum = *sites_.sums[0];
    if (!wanted_ || wanted_->pure()) return false;
    const double power = random_.pick(UnitOdds::roots);
    Dimension inside;
    inside.add(*wanted_, power);
    std::erase_if(sum, [&](const Term& term) {
      Sum alone = sum_of(term);
      const auto own = guide_.complete(alone, std::nullopt, random_);
      return !own || !(*own - inside).pure();
    });
    if (sum.size() < 2) return false;
    sum = sum_of(term_of(group(std::move(sum), halves(1 / power))));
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
  static std::optional<Term> mean_of_first_two(const Sum& sum) {
    if (sum.size() < 2 || holds_free_constant(sum[0]) || holds_free_constant(sum[1]))
      return std::nullopt;
    Term product = sum[0];
    multiply(product, sum[1]);
    Sum mean = sum_of({Scalar::constant(), raised(std::move(product), halves(0.5)).factors});
    Simplifier{true}(mean);
    return mean.size() == 1 ? std::optional(std::move(mean[0])) : std::nullopt;
  }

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

  Factor pure_call() {
    if (!random_.chance(UnitOdds::difference)) return pieces_.call(sum_of(pure_term()));
    Sum two{Term{}, Term{{-1}}};
    for (Term& term : two) guide_.times(term, guide_.group(random_));
    return pieces_.call(std::move(two));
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
