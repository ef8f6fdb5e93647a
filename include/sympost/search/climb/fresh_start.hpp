#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <span>
#include <sympost/search/climb/lift.hpp>
#include <sympost/search/climb/ratio_pursuit.hpp>
#include <sympost/search/climb/separation.hpp>
#include <sympost/search/climb/unit_guide.hpp>
#include <sympost/search/island.hpp>
#include <utility>
#include <vector>

namespace sympost::detail {

/// Round numbers that were set with the benchmark laws in view.
struct FreshStartTuning {
  static constexpr double another_term = 0.5;
  static constexpr std::size_t most_terms = 7;
  // Which factors stay.
  static constexpr double no_factors = 0.3;
  static constexpr double bare = 0.5;  ///< a further chance of none, for a ratio or a separation
  static constexpr double keep_compound = 0.35;
  static constexpr double drop_factor = 0.4;
  /// Of a sum that stands for the target. Zero stands for exp.
  static constexpr std::array powers{1.0, 1.0, -1.0, -1.0, 0.5, -0.5, 0.0, 2.0};
  static constexpr double same_root = 0.4;
  /// Late in the search, so many transforms have their weights raised to a power, which is at most
  /// `most_temper`. The true ones can rest on a few rows, where terms help only all together.
  static constexpr double tempered = 0.5;
  static constexpr double most_temper = 0.7;
  /// With several columns. With one, ratios that only approximate crowd out the law.
  static constexpr double ratio = 0.12;
  static constexpr double squared_divisor = 0.15;
  static constexpr std::size_t most_divisor_terms = 6;
};

/// The values that an edit should come near.
struct Aim {
  Eigen::VectorXd y;
  Eigen::VectorXd weights;
  double noise = 0;  ///< the length of the weighted noise that they are rid of
};

/// How many terms a pursuit may take.
inline std::size_t pursued_count(Random& random) {
  std::size_t count = 1;
  while (count < FreshStartTuning::most_terms && random.chance(FreshStartTuning::another_term))
    ++count;
  return count;
}

/// `inside` to a power, or its exponential for a power of 0.
inline algebra::Factor power_or_exp(algebra::Sum inside, double power) {
  return power == 0 ? algebra::apply({Op::exp}, std::move(inside))
                    : algebra::group(std::move(inside), algebra::halves(power));
}

/// Keeps only some factors T of a formula, and seeks the rest of the law by pursuit.
class FreshStart {
  using Tuning = FreshStartTuning;
  using Sum = algebra::Sum;
  using Term = algebra::Term;

 public:
  struct Setting {
    std::span<const std::size_t> columns;
    const Separation* separation;  ///< if given, T has its powers, and the index its other columns
    const UnitSetting& units;      ///< with a guide, T is given the wanted dimension
    bool late;
  };

  /// All of these must outlive it. The index and the aim are on the rows `x`.
  FreshStart(const TermIndex& index, const Aim& aim, const Columns<double>& x,
             Evaluator<double>& evaluator, Island& island)
      : index_(&index),
        aim_(&aim),
        x_(&x),
        evaluator_(&evaluator),
        island_(&island),
        random_(&island.random()) {}

  /// Empty if nothing was found.
  Sum from(const Sum& parent, const Setting& setting) {
    const UnitGuide* guide = setting.units.guide;
    const std::span<const std::size_t> columns =
        setting.separation != nullptr ? setting.separation->others : setting.columns;
    const bool ratio = guide == nullptr && columns.size() > 1 && random_->chance(Tuning::ratio);
    const Term& old = random_->pick(parent);
    const bool bare = (ratio || setting.separation != nullptr) && random_->chance(Tuning::bare);
    Sum kept = algebra::sum_of(bare ? Term{} : some_factors_of(old));
    if (setting.separation != nullptr) separate(kept[0], *setting.separation);
    if (guide != nullptr && !guide->complete(kept, setting.units.wanted, *random_)) return {};
    kept[0].coefficient = {};
    const Eigen::ArrayXd factor = evaluator_->values(algebra::to_formula(kept), *x_);
    const Term rest = ratio ? as_ratio(factor, divisor_terms(parent, columns))
                            : as_power(factor, some_power(old), setting.late);
    if (rest.factors.empty()) return {};
    algebra::multiply(kept[0], rest);
    return kept;
  }

 private:
  Term some_factors_of(const Term& term) {
    Term kept;
    if (random_->chance(Tuning::no_factors)) return kept;
    for (algebra::Factor factor : term.factors) {
      if (!factor.arguments.empty() && !random_->chance(Tuning::keep_compound)) continue;
      factor.exponent = algebra::halves(std::round(2 * factor.exponent.value()) / 2);
      kept.factors.push_back(std::move(factor));
    }
    if (!kept.factors.empty() && random_->chance(Tuning::drop_factor))
      algebra::take(kept.factors, random_->below(kept.factors.size()));
    return kept;
  }

  /// Gives a term the separation's powers, in place of its own factors in those columns.
  static void separate(Term& term, const Separation& separation) {
    std::erase_if(term.factors, [&](const algebra::Factor& factor) {
      const Formula alone = algebra::to_formula({algebra::term_of(factor)});
      return std::ranges::any_of(separation.powers.factors,
                                 [&](auto& power) { return alone.uses(power.node.index); });
    });
    algebra::multiply(term, separation.powers);
  }

  /// A term with the root of a sum hints that the law has one too.
  double some_power(const Term& term) {
    for (const algebra::Factor& factor : term.factors) {
      if (factor.grouped() && (factor.exponent.is(0.5) || factor.exponent.is(-0.5)) &&
          random_->chance(Tuning::same_root))
        return factor.exponent.value();
    }
    return random_->pick(Tuning::powers);
  }

  /// y/T as a power of a sum, which is linear once it is solved for the sum.
  Term as_power(const Eigen::ArrayXd& factor, double power, bool late) {
    const Eigen::ArrayXd y = aim_->y;
    const double sign = (y / factor).sum() < 0 ? -1 : 1;
    const bool tempered = late && power != 1 && random_->chance(Tuning::tempered);
    const double temper = tempered ? random_->uniform(0, Tuning::most_temper) : 1;
    Eigen::VectorXd target(y.size());
    Eigen::VectorXd multiplier(y.size());
    for (Eigen::Index i = 0; i < y.size(); ++i) {
      const double ratio = sign * y[i] / factor[i];
      const double z = power == 0 ? std::log(ratio) : std::pow(ratio, 1 / power);
      const double slope = power == 0 ? y[i] : power == 1 ? factor[i] : y[i] / z;
      const bool defined = std::isfinite(z * slope);
      const double weight = aim_->weights[i] * slope;
      multiplier[i] = defined ? std::copysign(std::pow(std::abs(weight), temper), weight) : 0;
      target[i] = defined ? multiplier[i] * z : 0;
    }
    const double shrinkage =
        tempered ? target.norm() / aim_->weights.cwiseProduct(aim_->y).norm() : 1;
    Pursuit pursuit(*index_, multiplier, target, *random_, aim_->noise * shrinkage);
    if (power == 0) pursuit.set_aside(multiplier);
    Sum inside = pursuit.run(random_->chance(Tuning::another_term) ? Tuning::most_terms
                                                                   : 1 + pursued_count(*random_));
    island_->add_work(pursuit.work());
    if (inside.empty()) return {};
    if (power != std::round(power))
      island_->add_work(lift(inside, island_->problem().scorer().inputs(), *evaluator_));
    return algebra::term_of(power_or_exp(std::move(inside), power),
                            algebra::Scalar::constant(sign));
  }

  /// 1 and a few columns or their squares, in random order. Of many, only the parent's are taken.
  Sum divisor_terms(const Sum& parent, std::span<const std::size_t> columns) {
    const Formula formula = algebra::to_formula(parent);
    const double power = random_->chance(Tuning::squared_divisor) ? 2 : 1;
    Sum terms(1);
    for (const std::size_t column : columns) {
      if (columns.size() <= Tuning::most_divisor_terms || formula.uses(column))
        terms.push_back(algebra::term_of(algebra::variable(column, {power})));
    }
    random_->shuffle(terms);
    terms.resize(std::min(terms.size(), Tuning::most_divisor_terms));
    return terms;
  }

  /// y/T as a ratio of two sums.
  Term as_ratio(const Eigen::ArrayXd& factor, Sum below) {
    if (below.size() < 2) return {};
    RatioPursuit pursuit(std::move(below), aim_->weights.cwiseProduct(aim_->y), *x_, *evaluator_);
    Term found = pursuit.run(*index_, aim_->weights.cwiseProduct(factor.matrix()),
                             1 + pursued_count(*random_), *random_);
    island_->add_work(pursuit.work());
    return found;
  }

  const TermIndex* index_;
  const Aim* aim_;
  const Columns<double>* x_;
  Evaluator<double>* evaluator_;
  Island* island_;
  Random* random_;
};

}  // namespace sympost::detail
