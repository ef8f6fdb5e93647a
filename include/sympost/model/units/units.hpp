#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <optional>
#include <string>
#include <sympost/core/compiled.hpp>
#include <sympost/model/scoring.hpp>
#include <sympost/model/units/balance.hpp>
#include <sympost/model/units/lattice.hpp>
#include <sympost/model/units/unit.hpp>
#include <utility>
#include <vector>

namespace sympost::detail {

/// Round numbers, which were not fitted to any problem.
struct UnitsTuning {
  static constexpr double odds_of_complete = 1.0 / 3;
  static constexpr double clash = 5;  ///< in nats
  /// The most that a formula gains, in nats, under the default grammar and under any other prior.
  static constexpr double most_gain = 15;
  static constexpr double most_gain_elsewhere = 3;
};

/// The `Constraint` that units put on a formula's form.
///
/// Most laws have constants with a dimension, so these must lose nothing. But a table may be
/// complete: its columns hold every quantity, and the law's constants are pure numbers. The prior
/// is a mixture of the grammar and of the grammar given that, which multiplies a formula's mass by
///
///     1 + odds · Z^(d − 1),
///
/// where d of its constants need a dimension and Z is the grammar's mass on d = 0. If no formula
/// has d = 0, as for a rate against a concentration, all keep their odds. A clash is charged in any
/// case, since it holds only by an accident of the units.
class Units {
 public:
  enum class Weight : std::uint8_t {
    none,     ///< they only name the constants' units
    grammar,  ///< the prior is the default grammar, or has it in holes
    other,    ///< Z is unknown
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
  double log_complete_ = -infinity;  ///< log Z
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
  const bool all_pure = std::ranges::all_of(dimensions_, &Dimension::pure);
  const Dimension target = dimensions_.back();
  dimensions_.pop_back();
  if (!units.back() || all_pure || !weighs()) return;

  // The formulas of one term have most of the mass. Further factors and terms about double it.
  std::vector<std::size_t> columns(dimensions_.size());
  std::iota(columns.begin(), columns.end(), 0);
  const double mass = Lattice(dimensions_, std::move(columns)).mass_of(target);
  if (mass == 0) return;
  const double most =
      weight == Weight::grammar ? UnitsTuning::most_gain : UnitsTuning::most_gain_elsewhere;
  log_complete_ = std::clamp(std::log(mass), std::log(UnitsTuning::odds_of_complete) - most, 0.0);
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
  const double charge = UnitsTuning::clash * count;
  if (log_complete_ == -infinity) return -charge;
  const double power = balance.dimensional_constants() - 1;
  return std::log1p(UnitsTuning::odds_of_complete * std::exp(power * log_complete_)) - charge;
}

SYMPOST_API bool Units::clashes(const Formula& formula) const {
  return Balance(by_dimension_, formula).clashes() > 0;
}

SYMPOST_API bool Units::complete(const Formula& formula) const {
  const Balance balance(by_dimension_, formula, {.unknown_inputs_are_pure = true});
  return balance.dimensional_constants() == 0;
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
