#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <sympost/core/compiled.hpp>
#include <sympost/model/scoring.hpp>
#include <sympost/model/units/balance.hpp>
#include <sympost/model/units/coincidence.hpp>
#include <sympost/model/units/unit.hpp>
#include <utility>
#include <vector>

namespace sympost::detail {

/// Round numbers, which were not fitted to any problem.
struct UnitsTuning {
  static constexpr double odds_of_natural = 1.0 / 3;
  static constexpr double dimensional_constant = 0.1;  ///< its probability in such a law
  static constexpr double clash = 5;                   ///< in nats
  /// In nats. Another prior may find a coincidence less rare than the default grammar does.
  static constexpr double most_surprise_elsewhere = 4;
};

/// The `Constraint` that units put on a formula's form.
///
/// Many laws have constants with a dimension, so these must lose nothing. But a law may be natural:
/// the columns hold the quantities that matter, few of its constants need a dimension, and each
/// other term has the right one by itself. The prior is a mixture of the grammar and of the grammar
/// given that, which multiplies a formula's mass by
///
///     1 + odds · 0.1^d / Π Zᵢ,
///
/// where d of its constants need a dimension, and Zᵢ is the chance that the grammar gives the i-th
/// of those terms its dimension. Where no columns' dimensions cancel, as for a rate against a
/// concentration, all formulas keep their odds within a few per cent. A clash is charged in any
/// case, since it holds only by an accident of the units.
class Units {
 public:
  enum class Weight : std::uint8_t {
    none,     ///< they only name the constants' units
    grammar,  ///< the prior is the default grammar, or has it in holes
    other,    ///< any other
  };

  /// `units` are those of the inputs and then of the target.
  SYMPOST_API Units(std::vector<std::optional<Unit>> units, Weight weight, bool stated);

  /// It differs with the units.
  [[nodiscard]] const std::string& name() const { return name_; }
  [[nodiscard]] SYMPOST_API double log_factor(const Formula& formula) const;

  [[nodiscard]] bool weighs() const { return weight_ != Weight::none; }
  /// Whether the user gave any, apart from headings.
  [[nodiscard]] bool stated() const { return stated_; }
  /// Of the inputs. An unknown unit counts as 1, as it would in a complete table.
  [[nodiscard]] const std::vector<Dimension>& dimensions() const { return dimensions_; }

  [[nodiscard]] SYMPOST_API bool clashes(const Formula& formula) const;
  /// Whether it needs no constant with a dimension.
  [[nodiscard]] SYMPOST_API bool complete(const Formula& formula) const;
  /// That of one constant, if as few others as can be have any.
  [[nodiscard]] SYMPOST_API std::optional<Dimension> dimension_of(const Formula& formula,
                                                                  std::size_t slot) const;
  /// The unit of each constant of a fitted formula, or "" where it depends on an unknown one.
  [[nodiscard]] SYMPOST_API std::vector<std::string> texts(const Formula& formula) const;

 private:
  std::string name_ = "units";
  Weight weight_;
  bool stated_;
  std::vector<Dimension> dimensions_;
  UnitTable by_dimension_{Dimension::bases + 1, Dimension::bases};
  std::vector<Unit::Part> symbols_;
  UnitTable by_symbol_;
  std::shared_ptr<const Coincidence> coincidence_;
};

static_assert(Constraint<Units>);

/// Null if no column has a unit.
inline const Units* units_of(const Scoring& scoring) {
  for (const AnyConstraint& constraint : scoring.constraints) {
    if (const auto* units = constraint.get<Units>()) return units;
  }
  return nullptr;
}

#if !defined(SYMPOST_COMPILED) || defined(SYMPOST_UNIT_MODEL)

SYMPOST_API Units::Units(std::vector<std::optional<Unit>> units, Weight weight, bool stated)
    : weight_(weight), stated_(stated) {
  const auto place = [&](const Unit::Part& part) -> std::size_t {
    return std::ranges::find(symbols_, part.symbol, &Unit::Part::symbol) - symbols_.begin();
  };
  // The target's symbols come first, as in mg/(L*min) for a rate.
  for (std::size_t j = 0; j < units.size(); ++j) {
    const Unit unit = units[(j + units.size() - 1) % units.size()].value_or(Unit());
    for (const Unit::Part& part : unit.parts) {
      if (place(part) == symbols_.size()) symbols_.push_back(part);
    }
  }
  by_symbol_.axes = symbols_.size() + 1;  // a row is empty only if it is unknown
  for (const std::optional<Unit>& unit : units) {
    name_ += ' ' + (unit ? unit->text() : "?");
    const Dimension& dimension = dimensions_.emplace_back(unit.value_or(Unit()).dimension());
    auto& powers = by_dimension_.rows.emplace_back();
    auto& exponents = by_symbol_.rows.emplace_back();
    if (!unit) continue;
    powers.assign(dimension.powers.begin(), dimension.powers.end());
    exponents.resize(by_symbol_.axes);
    for (const Unit::Part& part : unit->parts) exponents[place(part)] = part.exponent;
  }
  dimensions_.pop_back();
  if (weighs()) coincidence_ = std::make_shared<const Coincidence>(dimensions_);
}

SYMPOST_API double Units::log_factor(const Formula& formula) const {
  if (!weighs()) return 0;
  const Balance balance(by_dimension_, formula, {.unknown_inputs_are_pure = true});
  int count = balance.clashes();
  if (count > 0 && std::ranges::any_of(formula.code(), [&](const Node& node) {
        return node.op == Op::variable && by_dimension_.rows[node.index].empty();
      })) {
    count = Balance(by_dimension_, formula).clashes();
  }
  if (!balance.holds()) return -UnitsTuning::clash * count;
  double surprise = coincidence_->surprise(
      formula, [&](std::size_t slot) { return balance.pure(slot); },
      !by_dimension_.rows.back().empty());
  if (weight_ == Weight::other) surprise = std::min(surprise, UnitsTuning::most_surprise_elsewhere);
  return log_add(
      0.0, std::log(UnitsTuning::odds_of_natural) + surprise +
               (balance.dimensional_constants() * std::log(UnitsTuning::dimensional_constant)));
}

SYMPOST_API bool Units::clashes(const Formula& formula) const {
  return Balance(by_dimension_, formula).clashes() > 0;
}

SYMPOST_API bool Units::complete(const Formula& formula) const {
  const Balance balance(by_dimension_, formula, {.unknown_inputs_are_pure = true});
  return balance.holds() && balance.dimensional_constants() == 0;
}

SYMPOST_API std::optional<Dimension> Units::dimension_of(const Formula& formula,
                                                         std::size_t slot) const {
  const auto powers =
      Balance(by_dimension_, formula, {.unknown_inputs_are_pure = true, .first_slot = slot})
          .unit_of(slot);
  if (!powers) return std::nullopt;
  Dimension dimension;
  std::ranges::copy(*powers, dimension.powers.begin());
  return dimension;
}

SYMPOST_API std::vector<std::string> Units::texts(const Formula& formula) const {
  const Balance balance(by_symbol_, formula, {.fitted = true});
  std::vector<std::string> all(formula.constant_count());
  for (std::size_t slot = 0; slot < all.size(); ++slot) {
    const auto exponents = balance.unit_of(slot);
    if (!exponents) continue;
    Unit unit;
    for (std::size_t i = 0; i < symbols_.size(); ++i) {
      if (vanishes((*exponents)[i])) continue;
      unit.parts.push_back({symbols_[i].symbol, symbols_[i].dimension, (*exponents)[i]});
    }
    all[slot] = unit.cancelled().text();
  }
  return all;
}

#endif

}  // namespace sympost::detail
