#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <sympost/search/climb/frame.hpp>
#include <sympost/search/climb/pruning.hpp>
#include <sympost/search/climb/pursuit.hpp>
#include <sympost/search/climb/sample_rows.hpp>
#include <utility>
#include <vector>

namespace sympost::detail {

/// Round numbers that were set with the benchmark laws in view. A name that ends in `_below` bounds
/// one case of a single uniform draw.
struct GuideTuning {
  static constexpr std::size_t rows = 64;
  static constexpr std::size_t fewest_rows = 16;
  /// Beyond so many columns, the index is built around those that the leaders use.
  static constexpr std::size_t most_focused = 6;
  static constexpr std::size_t most_indexes = 64;
  static constexpr double anew = 0.15;
  static constexpr double outermost = 0.4;
  static constexpr double add_below = 0.25;
  static constexpr double swap_below = 0.5;
  static constexpr double times_below = 0.75;  ///< the rest correct a term
  static constexpr double whole_sum = 0.3;     ///< is multiplied or corrected as one term
  static constexpr double another_term = 0.5;
  static constexpr std::size_t most_terms = 7;
  static constexpr double keep_factor = 0.6;
  static constexpr double no_factors = 0.4;
  /// Of a sum that stands for the target, and of a correction 1 + u. Zero stands for exp.
  static constexpr std::array powers{1.0, 1.0, -1.0, -1.0, 0.5, -0.5, 0.0, 2.0};
  static constexpr std::array corrections{1.0, 1.0, -1.0, -1.0, -1.0, 0.0, 0.0, 0.5, -0.5, -2.0};
  /// In nats, and even in its logarithm over this factor.
  static constexpr double least_pruning_price = 3;
  static constexpr double pruning_range = 30;
  static constexpr std::uint64_t node_work = 300;
};

/// Edits that the residuals choose. To first order, a term that joins any sum of a formula changes
/// its values by that term times the derivative by the sum. So one pass over an index of terms tells
/// which of them would help there, after the constants have made up for it.
class ResidualGuide {
 public:
  ResidualGuide() = default;
  explicit ResidualGuide(const Problem& problem) {
    if (problem.data().rows() < Tuning::fewest_rows || !SampleRows::suit(problem)) return;
    shared_ = std::make_shared<Shared>(problem);
    evaluator_.emplace(problem.vocabulary().operators());
  }

  [[nodiscard]] bool available() const { return shared_ != nullptr; }

  void begin_round() { indexes_.clear(); }

  /// Returns whether it changed the sum, which stands in its frame. If not, that may be in pieces.
  bool edit(algebra::Sum& sum, const Frame& frame, const Skeleton& skeleton, Island& island) {
    const TermIndex& index = index_for(skeleton, island);
    const Eigen::VectorXd weights = shared_->weights(island);
    if (sum.empty()) return false;
    return frame.empty() && island.random().chance(Tuning::anew)
               ? begin_anew(sum, index, weights, island)
               : amend(sum, frame, index, weights, island);
  }

  /// The same for an edit that removes what the data hardly need.
  bool prune(algebra::Sum& sum, Frame& frame, Island& island) {
    const Formula whole = frame.around(algebra::to_formula(sum));
    if (whole.constant_count() < 2) return false;
    const Eigen::VectorXd weights = shared_->weights(island);
    const Eigen::VectorXd values = evaluator_->values(whole, shared_->x, slopes_);
    island.add_work(Tuning::node_work * whole.size());
    const double squares = weights.cwiseProduct(shared_->y - values).squaredNorm();
    slopes_.array().colwise() *= weights.array() * std::sqrt(static_cast<double>(shared_->all) / squares);
    if (!slopes_.allFinite()) return false;
    Pruning pruning(whole, slopes_);
    const double price = Tuning::least_pruning_price * std::pow(Tuning::pruning_range, island.random().uniform());
    if (!pruning.run(frame.before.size(), whole.size() - frame.after.size(), price)) return false;
    sum = algebra::to_sum(frame.take_filling(pruning.formula()), true);
    return !sum.empty();
  }

 private:
  using Tuning = GuideTuning;
  using Sum = algebra::Sum;
  using Term = algebra::Term;
  using Focus = std::vector<std::size_t>;
  /// Names of the constants by which a term is multiplied, and which is added beside it.
  static constexpr std::uint16_t factor_probe = Vocabulary::max_columns + 1;
  static constexpr std::uint16_t sum_probe = factor_probe + 1;

  /// An index follows from its key alone, so it does not matter which island builds it.
  struct Shared : SampleRows {
    explicit Shared(const Problem& problem) : SampleRows(problem.data(), Tuning::rows), prior(&problem.prior()) {}

    std::shared_ptr<const TermIndex> index(std::size_t hole, const Focus& focus) {
      const std::scoped_lock lock(mutex);
      if (indexes.size() >= Tuning::most_indexes) indexes.clear();
      auto& known = indexes[{hole, focus}];
      if (!known) known = std::make_shared<const TermIndex>(*prior, prior->skeletons()[hole], x, focus);
      return known;
    }

    const Prior* prior;
    std::mutex mutex;
    std::map<std::pair<std::size_t, Focus>, std::shared_ptr<const TermIndex>> indexes;
  };

  const TermIndex& index_for(const Skeleton& skeleton, const Island& island) {
    const auto hole = static_cast<std::size_t>(&skeleton - island.prior().skeletons().data());
    std::shared_ptr<const TermIndex>& index = indexes_[hole];
    if (index) return *index;
    Focus focus = skeleton.columns;
    if (focus.size() > Tuning::most_focused) {
      const auto leaders = island.ledger().best(1);
      std::erase_if(focus, [&](std::size_t column) { return leaders.empty() || !leaders[0]->formula.uses(column); });
      focus.resize(std::min(focus.size(), 2 * Tuning::most_focused));
    }
    index = shared_->index(hole, focus);
    return *index;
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

  /// Keeps some factors T of one term, and seeks y = T·(a sum)ᵖ, which is linear once it is solved
  /// for the sum.
  bool begin_anew(Sum& sum, const TermIndex& index, const Eigen::VectorXd& weights, Island& island) {
    Random& random = island.random();
    Term kept{{}, random.pick(sum).factors};
    const double share = random.chance(Tuning::no_factors) ? 0 : Tuning::keep_factor;
    std::erase_if(kept.factors, [&](const algebra::Factor& factor) {
      return !(share > 0 && (factor.arguments.empty() || random.chance(share)));
    });
    if (!kept.factors.empty() && random.chance(share)) algebra::take(kept.factors, random.below(kept.factors.size()));
    const Eigen::ArrayXd y = shared_->y;
    const Eigen::ArrayXd factor = evaluator_->values(algebra::to_formula({kept}), shared_->x);
    const double sign = (y / factor).sum() < 0 ? -1 : 1;
    const double power = random.pick(Tuning::powers);
    Eigen::VectorXd target(y.size());
    Eigen::VectorXd multiplier(y.size());
    for (Eigen::Index i = 0; i < y.size(); ++i) {
      const double ratio = sign * y[i] / factor[i];
      const double z = power == 0 ? std::log(ratio) : std::pow(ratio, 1 / power);
      const double slope = power == 0 ? y[i] : power == 1 ? factor[i] : y[i] / z;
      const bool defined = std::isfinite(z * slope);
      multiplier[i] = defined ? weights[i] * slope : 0;
      target[i] = defined ? multiplier[i] * z : 0;
    }
    Pursuit pursuit(index, multiplier, target, random);
    if (power == 0) pursuit.set_aside(multiplier);
    Sum inside = pursuit.run(random.chance(Tuning::another_term) ? Tuning::most_terms : 1 + some_count(random));
    island.add_work(pursuit.work());
    if (inside.empty()) return false;
    kept.coefficient = algebra::Scalar::constant(sign);
    kept.factors.push_back(raised(std::move(inside), power));
    sum = algebra::sum_of(std::move(kept));
    return true;
  }

  bool amend(Sum& root, const Frame& frame, const TermIndex& index, const Eigen::VectorXd& weights, Island& island) {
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

    const Eigen::VectorXd values = evaluator_->values(probed, shared_->x, slopes_);
    slopes_.array().colwise() *= weights.array();
    const std::vector<Node> constants = probed.constant_nodes();
    const auto slopes_by = [&](std::uint16_t name) {
      return slopes_.col(std::ranges::find(constants, name, &Node::name) - constants.begin());
    };
    Eigen::VectorXd target = weights.cwiseProduct(shared_->y - values);
    if (replaces) target += slopes_by(factor_probe);
    Pursuit pursuit(index, slopes_by(beside ? sum_probe : factor_probe), target, random);
    for (const Node& constant : constants) {
      if (constant.name < factor_probe) pursuit.set_aside(slopes_.col(constant.index));
    }
    Sum found = pursuit.run(some_count(random));
    island.add_work(pursuit.work() + (Tuning::node_work * probed.size()));
    if (found.empty()) return false;

    if (beside) {
      if (!replaces) sum.push_back(std::move(term));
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

  std::shared_ptr<Shared> shared_;
  std::map<std::size_t, std::shared_ptr<const TermIndex>> indexes_;  ///< of this round, by hole
  std::optional<Evaluator<double>> evaluator_;
  Eigen::MatrixXd slopes_;
  algebra::Sites sites_;
};

}  // namespace sympost::detail
