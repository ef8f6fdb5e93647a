#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <iterator>
#include <span>
#include <sympost/core/ranking.hpp>
#include <sympost/formula/evaluator.hpp>
#include <sympost/model/prior.hpp>
#include <sympost/search/climb/rewrites.hpp>
#include <sympost/search/climb/sites.hpp>
#include <utility>
#include <vector>

namespace sympost::detail {

/// What joins the powers of the columns in a palette. One index of them all would be too shallow.
enum class Theme : std::uint8_t {
  powers,     ///< nothing
  functions,  ///< of a column, or of a product or ratio of two
  sums,       ///< of two columns or of 1 and a column, and waves of their difference
  waves,      ///< of a column, over a range of frequencies
  echoes,     ///< other functions of what stands inside the leading formulas
  parts       ///< of those formulas; they are few, so that their products with columns can be long
};

/// Round numbers that were set with the benchmark laws in view.
struct PaletteTuning {
  /// What a derivation of one term costs beside its factor, in nats, less the price of another.
  static constexpr double overhead = 1.3;
  static constexpr double least_cost = 0.1;
  /// A factor with a constant stands in a palette at a few values of it, and is charged so much.
  static constexpr double constant_cost = 1;
  /// The share of its price in the prior that a theme's own factor is charged, by theme.
  static constexpr std::array shares{1.0, 0.7, 0.35, 0.3, 0.15, 0.1};
  static constexpr double drawn_share = 0.5;
  /// What an exponential's argument, and an angle, spans over the rows.
  static constexpr std::array growths{-8.0, -3.0, -1.0, 1.0, 3.0, 8.0};
  static constexpr double angle_step = 2.5;
  static constexpr int slow_angles = 6;
  static constexpr int angles = 32;
  static constexpr std::array knees{0.1, 0.4, 2.0};  ///< as shares of the greatest value
};

/// The factors of which an index makes its terms, with their values on a few rows. It has only
/// those that the grammar derives.
class Palette {
 public:
  struct Atom {
    algebra::Factor factor;
    Eigen::ArrayXd values;
    double cost;       ///< in nats
    std::size_t base;  ///< the same for the powers of one thing
  };

  /// Only the columns in `focus`, in rising order, are combined inside a factor, and the others
  /// cost more. `cores` are for the echoes and the parts.
  Palette(const Prior& prior, const Skeleton& skeleton, const Columns<double>& x, Theme theme,
          std::span<const std::size_t> focus, std::span<const algebra::Term> cores)
      : prior_(&prior),
        skeleton_(&skeleton),
        x_(&x),
        focus_(focus),
        evaluator_(prior.vocabulary().operators()) {
    for (const std::size_t a : skeleton.columns)
      add(algebra::variable(a), {1, -1, 2, -2, 0.5, -0.5, 3, -3, 4, 5, 6, 1.5});
    share_ = Tuning::shares[static_cast<std::size_t>(theme)];
    switch (theme) {
      case Theme::powers:
        break;
      case Theme::functions:
        add_functions();
        break;
      case Theme::sums:
        add_sums();
        break;
      case Theme::waves:
        for (const std::size_t a : focus) add_waves(power(a, 1), Tuning::angles);
        break;
      case Theme::echoes:
        for (const algebra::Term& core : cores) add_echoes(core);
        break;
      case Theme::parts:
        for (const algebra::Term& core : cores) add_part(core.factors[0]);
        break;
    }
  }

  /// Of the factors that these formulas have, and no others.
  Palette(const Prior& prior, const Skeleton& skeleton, const Columns<double>& x,
          std::span<const Formula> formulas)
      : prior_(&prior),
        skeleton_(&skeleton),
        x_(&x),
        focus_(skeleton.columns),
        evaluator_(prior.vocabulary().operators()) {
    std::vector<algebra::Factor> factors;
    for (const Formula& formula : formulas) {
      for (Term& term : algebra::to_sum(formula, true))
        std::ranges::move(term.factors, std::back_inserter(factors));
    }
    std::erase_if(factors, [](const algebra::Factor& factor) { return factor.exponent.free; });
    std::ranges::sort(factors, [](auto& a, auto& b) { return compare(a, b) < 0; });
    for (std::size_t i = 0; i < factors.size(); ++i) {
      const algebra::Factor& factor = factors[i];
      if (i > 0 && !holds_free_constant(factor) && compare_bases(factors[i - 1], factor) == 0) {
        if (compare(factors[i - 1], factor) == 0) continue;
        --bases_;
      }
      share_ = factor.arguments.empty() ? 1 : Tuning::drawn_share;
      add(factor, {factor.exponent.value()});
    }
  }

  /// The cheapest first.
  [[nodiscard]] std::vector<Atom> atoms() && {
    sort_falling(atoms_, [](const Atom& atom) { return -atom.cost; });
    return std::move(atoms_);
  }

 private:
  using Tuning = PaletteTuning;
  using Sum = algebra::Sum;
  using Term = algebra::Term;

  static Term power(std::size_t column, double exponent) {
    return algebra::term_of(algebra::variable(column, {exponent}));
  }

  static Term times(Term term, const algebra::Scalar& scale) {
    term.coefficient = term.coefficient * scale;
    return term;
  }

  static Term fitted(Term term, double value) {
    return times(std::move(term), algebra::Scalar::constant(value));
  }

  [[nodiscard]] std::pair<double, double> range_of(const Term& term) {
    const Eigen::ArrayXd values = evaluator_.values(algebra::to_formula({term}), *x_);
    return {values.minCoeff(), values.maxCoeff()};
  }

  void add(algebra::Factor factor, std::initializer_list<double> exponents = {1}) {
    ++bases_;
    const double bonus = std::log(static_cast<double>(skeleton_->columns.size()) /
                                  static_cast<double>(std::max<std::size_t>(focus_.size(), 1)));
    for (const double exponent : exponents) {
      factor.exponent = algebra::halves(exponent);
      Sum alone = algebra::sum_of(algebra::term_of(factor, algebra::Scalar::constant(1)));
      algebra::Simplifier(true)(alone);
      const auto derivation = SumDeriver(*skeleton_).derive(alone);
      if (!derivation) continue;
      const Formula formula = algebra::to_formula(alone);
      double cost = -prior_->rules().log_probability(*derivation) - Tuning::overhead;
      for (const Node& node : formula.code()) {
        if (node.op == Op::variable && std::ranges::binary_search(focus_, node.index))
          cost -= bonus;
      }
      cost = (share_ * std::max(cost, Tuning::least_cost)) +
             (Tuning::constant_cost * static_cast<double>(formula.constant_count() - 1));
      Eigen::ArrayXd values = evaluator_.values(formula, *x_);
      if (values.allFinite() && values.minCoeff() < values.maxCoeff() && std::isfinite(cost))
        atoms_.push_back({factor, std::move(values), cost, bases_});
    }
  }

  void add_calls(const Sum& argument) {
    for (const auto& [node, rule, probability] : skeleton_->functions) {
      if (arity(node.op) != 1) continue;
      if (node.op != Op::exp) {
        add(algebra::apply(node, argument), {1, 2, -1});
      } else if (argument.size() == 1) {
        for (const double sign : {1, -1}) add(algebra::apply(node, {times(argument[0], {sign})}));
      }
    }
  }

  /// 1 − cos u and 1 − exp(±u), which grow from zero as a power does.
  void add_departures(const Term& u) {
    const auto from_one = [&](Op function, const Term& argument) {
      add(algebra::group({Term{}, algebra::term_of(algebra::apply({function}, {argument}), {-1})}),
          {1, -1, -2});
    };
    from_one(Op::cos, u);
    for (const double sign : {1, -1}) from_one(Op::exp, times(u, {sign}));
  }

  void add_waves(const Term& u, int count) {
    const auto [low, high] = range_of(u);
    for (int k = 1; k <= count; ++k) {
      for (const Op wave : {Op::sin, Op::cos})
        add(algebra::apply({wave}, {fitted(u, k * Tuning::angle_step / (high - low))}));
    }
  }

  /// The factors with a constant that curves of one variable most often have.
  void add_scaled(const Term& u) {
    const auto [low, high] = range_of(u);
    for (const double growth : Tuning::growths)
      add(algebra::apply({Op::exp}, {fitted(u, growth / (high - low))}));
    for (const double knee : Tuning::knees) {
      if (low > 0) add(algebra::group({Term{}, fitted(algebra::inverse(u), knee * high)}), {-1});
    }
    add_waves(u, Tuning::slow_angles);
  }

  void add_functions() {
    for (const std::size_t a : skeleton_->columns) add_calls({power(a, 1)});
    for (const std::size_t a : focus_) {
      add_scaled(power(a, 1));
      add_calls({power(a, 2)});
      add_calls({Term{}, power(a, 1)});
      for (const std::size_t b : focus_) {
        if (a != b) add_calls({{{}, {algebra::variable(a), algebra::variable(b, {-1})}}});
        if (a < b) add_calls({{{}, {algebra::variable(a), algebra::variable(b)}}});
      }
    }
  }

  void add_sums() {
    for (const std::size_t a : focus_) {
      add_departures(power(a, 1));
      for (const double sign : {1, -1}) {
        for (const double exponent : {1, 2})
          add(algebra::group({Term{}, times(power(a, exponent), {sign})}), {1, -1});
      }
      for (const std::size_t b : focus_) {
        if (a >= b) continue;
        for (const double sign : {1, -1}) {
          add(algebra::group({power(a, 1), times(power(b, 1), {sign})}), {1, -1, 2, -2});
          add(algebra::group({power(a, 2), times(power(b, 2), {sign})}), {-1, 0.5, -0.5, -2});
        }
        add(algebra::group({power(b, 2), times(power(a, 2), {-1})}), {0.5, -0.5});
        for (const Op wave : {Op::sin, Op::cos})
          add(algebra::apply({wave}, {power(a, 1), times(power(b, 1), {-1})}));
      }
    }
  }

  void add_echoes(const Term& core) {
    for (const double exponent : {1, -1, 2, -2}) {
      const Term u = algebra::raised(core, {exponent});
      add(algebra::group({u}));
      add_calls({u});
      for (const double sign : {1, -1})
        add(algebra::group({Term{}, times(u, {sign})}), {1, -1, 0.5, -0.5, -2});
      if (std::abs(exponent) > 1) continue;
      add_scaled(u);
      add_departures(u);
    }
  }

  void add_part(const algebra::Factor& part) {
    if (part.node.op != Op::sin && part.node.op != Op::cos) return add(part, {1, 2, -1});
    for (const Op wave : {Op::sin, Op::cos}) add(algebra::apply({wave}, part.arguments[0]), {1, 2});
  }

  const Prior* prior_;
  const Skeleton* skeleton_;
  const Columns<double>* x_;
  std::span<const std::size_t> focus_;
  Evaluator<double> evaluator_;
  double share_ = 1;
  std::size_t bases_ = 0;
  std::vector<Atom> atoms_;
};

}  // namespace sympost::detail
