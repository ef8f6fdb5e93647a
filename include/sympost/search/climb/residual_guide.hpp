#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <sympost/search/climb/common_powers.hpp>
#include <sympost/search/climb/forgetting.hpp>
#include <sympost/search/climb/frame.hpp>
#include <sympost/search/climb/fresh_start.hpp>
#include <sympost/search/climb/pruning.hpp>
#include <sympost/search/climb/term_indexes.hpp>
#include <utility>
#include <vector>

namespace sympost::detail {

/// Round numbers that were set with the benchmark laws in view.
struct GuideTuning {
  static constexpr std::size_t rows = 64;
  static constexpr std::size_t fewest_rows = 16;
  static constexpr double anew = 0.35;
  static constexpr double separated = 0.35;  ///< late in the search, where the leader allows it
  // Late in the search, so many steps aim at the leader's values: of those that begin anew,
  // and of the others. A share of the noise still counts against further terms.
  static constexpr double smoothed_anew = 0.6;
  static constexpr double smoothed = 0.15;
  static constexpr double noise_kept = 0.7;
  static constexpr double forgetting = 0.2;  ///< of the steps that do not begin anew
  static constexpr double one_term_in_gap = 0.6;
  static constexpr double outermost = 0.4;
  static constexpr double whole_sum = 0.3;  ///< is multiplied or corrected as one term
  static constexpr double stripped = 0.5;   ///< a multiplied term first loses functions
  static constexpr double lost_function = 0.75;
  // So many results have their common powers moved: of a plain index, and of one of groups.
  static constexpr double shortened = 0.4;
  static constexpr double shortened_groups = 0.8;
  /// The powers of a correction 1 + u. Zero stands for exp.
  static constexpr std::array corrections{1.0, 1.0, -1.0, -1.0, -1.0, 0.0, 0.0, 0.5, -0.5, -2.0};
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

  /// Until it is `late` in the search, the leader is not trusted to fit well.
  void begin_round(bool late) {
    late_ = late;
    indexes_.begin_round(late);
    smoothed_.reset();
    separation_.reset();
  }

  /// Returns whether it changed the sum, which stands in its frame. If not, that may be in pieces.
  /// With a guide, which must have groups, the result is consistent in its units.
  bool edit(algebra::Sum& sum, const Frame& frame, const Skeleton& skeleton,
            const UnitSetting& units, Island& island) {
    if (sum.empty()) return false;
    Random& random = island.random();
    const bool in_groups = units.guide != nullptr;
    const Separation* split =
        frame.empty() && !in_groups ? draw_separation(skeleton, island) : nullptr;
    const TermIndex& index = split != nullptr ? indexes_.draw_over(split->others, skeleton, island)
                                              : indexes_.draw(skeleton, units.guide, island);
    if (split != nullptr || (frame.empty() && random.chance(Tuning::anew))) {
      const Aim aim = draw_aim(Tuning::smoothed_anew, island);
      FreshStart start(index, aim, rows_->x, *evaluator_, island);
      sum = start.from(sum, {skeleton.columns, split, units, late_});
      if (sum.empty()) return false;
    } else {
      const Gap gap =
          random.chance(Tuning::forgetting) ? algebra::forget_column(sum, random) : Gap::none;
      if (!complete(sum, units, random) ||
          !amend(sum, frame, index, choose_amendment(sum, gap, in_groups, random), island))
        return false;
    }
    if (!complete(sum, units, random)) return false;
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
        weights.array() * std::sqrt(static_cast<double>(island.problem().data().rows()) / squares);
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
  using Gap = algebra::Gap;

  /// Adds terms to a sum, beside one or in its place, or multiplies a term by a sum or by a
  /// correction.
  struct Amendment {
    Sum* sum;
    bool beside;         ///< or else a term is multiplied
    bool replaces;       ///< a term goes, or the 1 of the correction
    bool fills_gap;      ///< the formula fits badly without it
    bool dimensionless;  ///< the index is, so new terms take the dimension of an old one
  };

  /// Names of the constants by which a term is multiplied, and which is added beside it.
  static constexpr std::uint16_t factor_probe = Vocabulary::max_columns + 1;
  static constexpr std::uint16_t sum_probe = factor_probe + 1;

  /// The measurements, or by `chance` the leader's values. A long formula that fits well has
  /// averaged the noise out of all rows, and so shows a short one more clearly than a few rows do.
  Aim draw_aim(double chance, Island& island) {
    Aim aim{rows_->y, rows_->weights(island)};
    if (!late_ || !island.random().chance(chance)) return aim;
    if (!smoothed_) {
      const auto leaders = island.ledger().best(1);
      smoothed_ = leaders.empty() ? rows_->y : evaluator_->values(leaders[0]->formula, rows_->x);
    }
    if (!smoothed_->allFinite()) return aim;
    aim.noise = Tuning::noise_kept * aim.weights.cwiseProduct(aim.y - *smoothed_).norm();
    aim.y = *smoothed_;
    return aim;
  }

  /// The leader's, by chance; else null.
  const Separation* draw_separation(const Skeleton& skeleton, Island& island) {
    if (!late_ || indexes_.has_source() || !island.random().chance(Tuning::separated))
      return nullptr;
    if (!separation_) {
      const auto leaders = island.ledger().best(1);
      if (leaders.empty()) return nullptr;
      separation_.emplace(leaders[0]->formula, skeleton.columns, rows_->x, *evaluator_);
    }
    return separation_->splits() ? &*separation_ : nullptr;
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

  Amendment choose_amendment(Sum& root, Gap gap, bool dimensionless, Random& random) {
    if (gap != Gap::none)
      return {&root, gap == Gap::terms, gap == Gap::factor, true, dimensionless};
    sites_.collect(root);
    return {random.chance(Tuning::outermost) ? &root : random.pick(sites_.sums), random.chance(0.5),
            random.chance(0.5), false, dimensionless};
  }

  bool amend(Sum& root, const Frame& frame, const TermIndex& index, const Amendment& amendment,
             Island& island) {
    Random& random = island.random();
    const auto [site, beside, replaces, fills_gap, dimensionless] = amendment;
    Sum& sum = *site;
    if (sum.empty()) return false;
    const Aim aim = draw_aim(Tuning::smoothed, island);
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
    const Term lost = !fills_gap && !beside && replaces && random.chance(Tuning::stripped)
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
    const bool all_stay = !replaces || !(fills_gap || holds_free_constant(beside ? term : lost));
    for (const Node& constant : constants) {
      if (all_stay && constant.name < factor_probe) pursuit.set_aside(slopes_.col(constant.index));
    }
    Sum found = pursuit.run(
        fills_gap && random.chance(Tuning::one_term_in_gap) ? 1 : pursued_count(random));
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
    term.factors.push_back(power_or_exp(std::move(found), power));
    sum.push_back(std::move(term));
    return true;
  }

  std::shared_ptr<const SampleRows> rows_;
  TermIndexes indexes_;
  std::optional<Evaluator<double>> evaluator_;
  bool late_ = false;
  std::optional<Eigen::VectorXd> smoothed_;  ///< the values of this round's leader
  std::optional<Separation> separation_;     ///< and its separation
  Eigen::MatrixXd slopes_;
  algebra::Sites sites_;
};

}  // namespace sympost::detail
