#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <memory>
#include <optional>
#include <sympost/search/climb/common_powers.hpp>
#include <sympost/search/climb/frame.hpp>
#include <sympost/search/climb/lift.hpp>
#include <sympost/search/climb/pruning.hpp>
#include <sympost/search/climb/ratio_pursuit.hpp>
#include <sympost/search/climb/term_indexes.hpp>
#include <utility>
#include <vector>

namespace sympost::detail {

/// Round numbers that were set with the benchmark laws in view. A name that ends in `_below` bounds
/// one case of a single uniform draw.
struct GuideTuning {
  static constexpr std::size_t rows = 64;
  static constexpr std::size_t fewest_rows = 16;
  static constexpr double anew = 0.35;
  /// Of those, with several columns. With one, ratios that only approximate crowd out the law.
  static constexpr double ratio = 0.12;
  static constexpr double bare_ratio = 0.5;  ///< keeps no factors
  static constexpr double squared_divisor = 0.15;
  static constexpr std::size_t most_divisor_terms = 6;
  // Once a climb has stalled, so many steps aim at the leader's values: of those that begin anew,
  // and of the others. A share of the noise still counts against further terms.
  static constexpr double smoothed_anew = 0.6;
  static constexpr double smoothed = 0.15;
  static constexpr double noise_kept = 0.7;
  static constexpr double outermost = 0.4;
  static constexpr double add_below = 0.25;
  static constexpr double swap_below = 0.5;
  static constexpr double times_below = 0.75;  ///< the rest correct a term
  static constexpr double whole_sum = 0.3;     ///< is multiplied or corrected as one term
  static constexpr double another_term = 0.5;
  static constexpr std::size_t most_terms = 7;
  static constexpr double stripped = 0.5;  ///< a multiplied term first loses functions
  static constexpr double lost_function = 0.75;
  // So many results have their common powers moved: of a plain index, and of one of groups.
  static constexpr double shortened = 0.4;
  static constexpr double shortened_groups = 0.8;
  // Which factors stay when a step begins anew.
  static constexpr double no_factors = 0.3;
  static constexpr double keep_compound = 0.35;
  static constexpr double drop_factor = 0.4;
  /// Of a sum that stands for the target, and of a correction 1 + u. Zero stands for exp.
  static constexpr std::array powers{1.0, 1.0, -1.0, -1.0, 0.5, -0.5, 0.0, 2.0};
  static constexpr std::array corrections{1.0, 1.0, -1.0, -1.0, -1.0, 0.0, 0.0, 0.5, -0.5, -2.0};
  static constexpr double same_root = 0.4;
  /// After a stall, so many transforms have their weights raised to a power, which is at most
  /// `most_temper`. The true ones can rest on a few rows, where terms help only all together.
  static constexpr double tempered = 0.5;
  static constexpr double most_temper = 0.7;
  /// In nats, and even in its logarithm over this factor.
  static constexpr double least_pruning_price = 3;
  static constexpr double pruning_range = 30;
  static constexpr std::uint64_t node_work = 300;
};

/// Edits that the residuals choose. To first order, a term that joins any sum of a formula changes
/// its values by that term times the derivative by the sum. So one pass over an index of terms
/// tells which of them would help there, after the constants have made up for it.
class ResidualGuide {
 public:
  ResidualGuide() = default;
  ResidualGuide(const Problem& problem, FormulaSource source) {
    if (problem.data().rows() < Tuning::fewest_rows || !SampleRows::suit(problem)) return;
    rows_ = std::make_shared<const SampleRows>(problem.data(), Tuning::rows);
    indexes_ = TermIndexes(rows_, std::move(source));
    evaluator_.emplace(problem.vocabulary().operators());
  }

  [[nodiscard]] bool available() const { return rows_ != nullptr; }

  /// Until a climb has `stalled`, the leader is not trusted to fit well.
  void begin_round(bool stalled) {
    stalled_ = stalled;
    indexes_.begin_round(stalled);
    smoothed_.reset();
  }

  /// Returns whether it changed the sum, which stands in its frame. If not, that may be in pieces.
  /// With a guide, which must have groups, the result is consistent in its units.
  bool edit(algebra::Sum& sum, const Frame& frame, const Skeleton& skeleton,
            const UnitSetting& units, Island& island) {
    const TermIndex& index = indexes_.draw(skeleton, units.guide, island);
    if (sum.empty()) return false;
    Random& random = island.random();
    const bool in_groups = units.guide != nullptr;
    const bool anew = frame.empty() && random.chance(Tuning::anew);
    const Aim aim = draw_aim(anew ? Tuning::smoothed_anew : Tuning::smoothed, island);
    bool found = false;
    if (!anew) {
      found = complete(sum, units, random) && amend(sum, frame, index, aim, in_groups, island);
    } else if (!in_groups && skeleton.columns.size() > 1 && random.chance(Tuning::ratio)) {
      found = begin_ratio(sum, index, aim, skeleton.columns, island);
    } else {
      found = begin_anew(sum, index, aim, units, island);
    }
    if (!found || !complete(sum, units, random)) return false;
    if (random.chance(in_groups ? Tuning::shortened_groups : Tuning::shortened))
      algebra::move_common_powers(sum);
    return true;
  }

  /// The same for an edit that removes what the data hardly need.
  bool prune(algebra::Sum& sum, Frame& frame, Island& island) {
    const Formula whole = frame.around(algebra::to_formula(sum));
    if (whole.constant_count() < 2) return false;
    const Eigen::VectorXd weights = rows_->weights(island);
    const Eigen::VectorXd values = evaluator_->values(whole, rows_->x, slopes_);
    island.add_work(Tuning::node_work * whole.size());
    const double squares = weights.cwiseProduct(rows_->y - values).squaredNorm();
    slopes_.array().colwise() *=
        weights.array() * std::sqrt(static_cast<double>(rows_->all) / squares);
    if (!slopes_.allFinite()) return false;
    Pruning pruning(whole, slopes_);
    const double price =
        Tuning::least_pruning_price * std::pow(Tuning::pruning_range, island.random().uniform());
    if (!pruning.run(frame.before.size(), whole.size() - frame.after.size(), price)) return false;
    sum = algebra::to_sum(frame.take_filling(pruning.formula()), true);
    return !sum.empty();
  }

 private:
  using Tuning = GuideTuning;
  using Sum = algebra::Sum;
  using Term = algebra::Term;
  /// Names of the constants by which a term is multiplied, and which is added beside it.
  static constexpr std::uint16_t factor_probe = Vocabulary::max_columns + 1;
  static constexpr std::uint16_t sum_probe = factor_probe + 1;

  /// The values that an edit should come near.
  struct Aim {
    Eigen::VectorXd y;
    Eigen::VectorXd weights;
    double noise = 0;  ///< the length of the weighted noise that they are rid of
  };

  /// The measurements, or by `chance` the leader's values. A long formula that fits well has
  /// averaged the noise out of all rows, and so shows a short one more clearly than a few rows do.
  Aim draw_aim(double chance, Island& island) {
    Aim aim{rows_->y, rows_->weights(island)};
    if (!stalled_ || !island.random().chance(chance)) return aim;
    if (!smoothed_) {
      const auto leaders = island.ledger().best(1);
      smoothed_ = leaders.empty() ? rows_->y : evaluator_->values(leaders[0]->formula, rows_->x);
    }
    if (!smoothed_->allFinite()) return aim;
    aim.noise = Tuning::noise_kept * aim.weights.cwiseProduct(aim.y - *smoothed_).norm();
    aim.y = *smoothed_;
    return aim;
  }

  static bool complete(Sum& sum, const UnitSetting& units, Random& random) {
    return units.guide == nullptr || units.guide->complete(sum, units.wanted, random);
  }

  /// The factors that give a consistent term its dimension.
  static Term dimensional_part(Term term) {
    std::erase_if(term.factors, [](const algebra::Factor& factor) {
      const Op op = factor.node.op;
      return factor.exponent.free || (op != Op::variable && op != Op::abs && !factor.grouped());
    });
    return {{}, std::move(term.factors)};
  }

  static std::size_t some_count(Random& random) {
    std::size_t count = 1;
    while (count < Tuning::most_terms && random.chance(Tuning::another_term)) ++count;
    return count;
  }

  /// `inside` to a power, or its exponential for a power of 0.
  static algebra::Factor raised(Sum inside, double power) {
    return power == 0 ? algebra::apply({Op::exp}, std::move(inside))
                      : algebra::group(std::move(inside), algebra::halves(power));
  }

  /// A term with the root of a sum hints that the law has one too.
  static double some_power(const Term& term, Random& random) {
    for (const algebra::Factor& factor : term.factors) {
      if (factor.grouped() && (factor.exponent.is(0.5) || factor.exponent.is(-0.5)) &&
          random.chance(Tuning::same_root))
        return factor.exponent.value();
    }
    return random.pick(Tuning::powers);
  }

  static Term some_factors_of(const Term& term, Random& random) {
    Term kept;
    if (random.chance(Tuning::no_factors)) return kept;
    for (algebra::Factor factor : term.factors) {
      if (!factor.arguments.empty() && !random.chance(Tuning::keep_compound)) continue;
      factor.exponent = algebra::halves(std::round(2 * factor.exponent.value()) / 2);
      kept.factors.push_back(std::move(factor));
    }
    if (!kept.factors.empty() && random.chance(Tuning::drop_factor))
      algebra::take(kept.factors, random.below(kept.factors.size()));
    return kept;
  }

  /// Takes out of a term most factors that are not plain powers.
  static Term take_functions(Term& term, Random& random) {
    Term taken;
    for (std::size_t i = term.factors.size(); i-- > 0;) {
      const algebra::Factor& factor = term.factors[i];
      if ((!factor.arguments.empty() || factor.exponent.free) &&
          random.chance(Tuning::lost_function))
        taken.factors.push_back(algebra::take(term.factors, i));
    }
    return taken;
  }

  /// Keeps some factors T of one term, and seeks y = T·(a sum)ᵖ, which is linear once it is solved
  /// for the sum.
  bool begin_anew(Sum& sum, const TermIndex& index, const Aim& aim, const UnitSetting& units,
                  Island& island) {
    Random& random = island.random();
    const Term& old = random.pick(sum);
    const double power = some_power(old, random);
    sum = algebra::sum_of(some_factors_of(old, random));
    if (!complete(sum, units, random)) return false;
    Term kept{{}, std::move(sum[0].factors)};
    const Eigen::ArrayXd y = aim.y;
    const Eigen::ArrayXd factor = evaluator_->values(algebra::to_formula({kept}), rows_->x);
    const double sign = (y / factor).sum() < 0 ? -1 : 1;
    const double temper = stalled_ && power != 1 && random.chance(Tuning::tempered)
                              ? random.uniform(0, Tuning::most_temper)
                              : 1;
    Eigen::VectorXd target(y.size());
    Eigen::VectorXd multiplier(y.size());
    for (Eigen::Index i = 0; i < y.size(); ++i) {
      const double ratio = sign * y[i] / factor[i];
      const double z = power == 0 ? std::log(ratio) : std::pow(ratio, 1 / power);
      const double slope = power == 0 ? y[i] : power == 1 ? factor[i] : y[i] / z;
      const bool defined = std::isfinite(z * slope);
      const double weight = aim.weights[i] * slope;
      multiplier[i] = defined ? std::copysign(std::pow(std::abs(weight), temper), weight) : 0;
      target[i] = defined ? multiplier[i] * z : 0;
    }
    const double shrinkage =
        temper == 1 ? 1 : target.norm() / (aim.weights.array() * y).matrix().norm();
    Pursuit pursuit(index, multiplier, target, random, aim.noise * shrinkage);
    if (power == 0) pursuit.set_aside(multiplier);
    Sum inside = pursuit.run(random.chance(Tuning::another_term) ? Tuning::most_terms
                                                                 : 1 + some_count(random));
    island.add_work(pursuit.work());
    if (inside.empty()) return false;
    if (power != std::round(power))
      island.add_work(lift(inside, island.problem().scorer().inputs(), *evaluator_));
    kept.coefficient = algebra::Scalar::constant(sign);
    kept.factors.push_back(raised(std::move(inside), power));
    sum = algebra::sum_of(std::move(kept));
    return true;
  }

  /// Keeps some factors T of one term, and seeks y = T·P/Q, with 1 and a few columns to make Q of.
  bool begin_ratio(Sum& sum, const TermIndex& index, const Aim& aim,
                   std::vector<std::size_t> columns, Island& island) {
    Random& random = island.random();
    Term kept =
        random.chance(Tuning::bare_ratio) ? Term{} : some_factors_of(random.pick(sum), random);
    if (columns.size() > Tuning::most_divisor_terms) {
      const Formula parent = algebra::to_formula(sum);
      std::erase_if(columns, [&](std::size_t column) { return !parent.uses(column); });
    }
    const double power = random.chance(Tuning::squared_divisor) ? 2 : 1;
    Sum below(1);
    for (const std::size_t column : columns)
      below.push_back(algebra::term_of(algebra::variable(column, {power})));
    random.shuffle(below);
    below.resize(std::min(below.size(), Tuning::most_divisor_terms));
    if (below.size() < 2) return false;
    const Eigen::VectorXd factor = evaluator_->values(algebra::to_formula({kept}), rows_->x);
    RatioPursuit pursuit(std::move(below), aim.weights.cwiseProduct(aim.y), rows_->x, *evaluator_);
    const Term found =
        pursuit.run(index, aim.weights.cwiseProduct(factor), 1 + some_count(random), random);
    island.add_work(pursuit.work());
    algebra::multiply(kept, found);
    sum = algebra::sum_of(std::move(kept));
    return !found.factors.empty();
  }

  /// Adds terms to some sum, in place of one or beside it, or multiplies a term by a sum or by a
  /// correction. The terms of a `dimensionless` index take their dimension from that one.
  bool amend(Sum& root, const Frame& frame, const TermIndex& index, const Aim& aim,
             bool dimensionless, Island& island) {
    Random& random = island.random();
    sites_.collect(root);
    Sum& sum = random.chance(Tuning::outermost) ? root : *random.pick(sites_.sums);
    const double kind = random.uniform();
    const bool beside = kind < Tuning::swap_below;
    const bool replaces = kind >= Tuning::add_below && kind < Tuning::times_below;
    if (sum.empty()) return false;
    if (!beside && sum.size() > 1 && random.chance(Tuning::whole_sum))
      sum = algebra::sum_of(algebra::term_of(algebra::group(std::move(sum))));
    const std::size_t place = random.below(sum.size());
    Term term = sum[place];
    if (replaces) sum[place].coefficient = {term.coefficient.value()};
    sum[place].factors.push_back({Node::constant(1, factor_probe)});
    sum.push_back(algebra::term_of({Node::constant(0, sum_probe)}));
    const Formula probed = frame.around(algebra::to_formula(root));
    sum.pop_back();
    algebra::take(sum, place);

    const Eigen::VectorXd values = evaluator_->values(probed, rows_->x, slopes_);
    slopes_.array().colwise() *= aim.weights.array();
    const std::vector<Node> constants = probed.constant_nodes();
    const auto slopes_by = [&](std::uint16_t name) {
      return slopes_.col(std::ranges::find(constants, name, &Node::name) - constants.begin());
    };
    Eigen::VectorXd target = aim.weights.cwiseProduct(aim.y - values);
    if (replaces) target += slopes_by(factor_probe);
    Eigen::VectorXd multiplier = slopes_by(beside ? sum_probe : factor_probe);
    const Term lost = !beside && replaces && random.chance(Tuning::stripped)
                          ? take_functions(term, random)
                          : Term{};
    if (!lost.factors.empty())
      multiplier.array() /= evaluator_->values(algebra::to_formula({lost}), rows_->x).array();
    const Term carrier = beside && dimensionless ? dimensional_part(term) : Term{};
    if (!carrier.factors.empty())
      multiplier.array() *= evaluator_->values(algebra::to_formula({carrier}), rows_->x).array();
    Pursuit pursuit(index, multiplier, target, random, aim.noise);
    // Constants that go cannot make up for anything, and their slopes are not told from the
    // others'.
    const bool all_stay = !replaces || !holds_free_constant(beside ? term : lost);
    for (const Node& constant : constants) {
      if (all_stay && constant.name < factor_probe) pursuit.set_aside(slopes_.col(constant.index));
    }
    Sum found = pursuit.run(some_count(random));
    island.add_work(pursuit.work() + (Tuning::node_work * probed.size()));
    if (found.empty()) return false;

    if (beside) {
      if (!replaces) sum.push_back(std::move(term));
      for (Term& part : found) algebra::multiply(part, carrier);
      std::ranges::move(found, std::back_inserter(sum));
      return true;
    }
    const double power = replaces ? 1 : random.pick(Tuning::corrections);
    for (Term& part : found) part.coefficient.numerator /= power == 0 ? 1 : power;
    if (!replaces && power != 0) found.emplace_back();
    term.factors.push_back(raised(std::move(found), power));
    sum.push_back(std::move(term));
    return true;
  }

  std::shared_ptr<const SampleRows> rows_;
  TermIndexes indexes_;
  std::optional<Evaluator<double>> evaluator_;
  bool stalled_ = false;
  std::optional<Eigen::VectorXd> smoothed_;  ///< the values of this round's leader
  Eigen::MatrixXd slopes_;
  algebra::Sites sites_;
};

}  // namespace sympost::detail
