#pragma once

#include <algorithm>
#include <cmath>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <sympost/formula/canonical.hpp>
#include <sympost/posterior/draws/sampled_constants.hpp>
#include <sympost/posterior/families/same_family.hpp>
#include <tuple>
#include <utility>
#include <vector>

namespace sympost::detail {

/// A fitted formula with its prior mass.
struct Spelling : FormulaFits {
  double log_prior = -infinity;

  [[nodiscard]] double log_posterior() const { return log_prior + log_evidence(); }
};

/// What is known of a response surface, which the scorer did not fit.
struct SurfaceFit {
  ConstantCovariance covariance;
  std::vector<double> input_probabilities;
};

/// Spellings of one family of functions. It has the formula of the simplest, the best fit of
/// any, and the prior mass of all.
struct Family : Spelling {
  std::vector<std::size_t> members;
  bool nonlinear = false;  ///< a linearisation of it was found not to hold
  std::map<Variant, std::shared_ptr<const SampledConstants>> samples;
  std::shared_ptr<const SurfaceFit> surface;

  [[nodiscard]] const SampledConstants* sample_of(const Variant& variant) const {
    const auto found = samples.find(variant);
    return found == samples.end() ? nullptr : found->second.get();
  }
};

/// The order in which spellings are shown: the fewest constants, then a user's names for them, then
/// the shortest (a function counts as three symbols), then the fewest fraction bars (`a*x/(b + x)`
/// before `a/(1 + b/x)`), then the most linear, then the most probable.
inline bool simpler_spelling(const Spelling& a, const Spelling& b) {
  const auto order = [](const Spelling& spelling) {
    const Formula& formula = spelling.formula;
    const auto unnamed = std::ranges::count_if(
        formula.code(), [](const Node& node) { return node.op == Op::constant && node.name == 0; });
    const auto bars = std::ranges::count(formula.code(), Op::divide, &Node::op);
    const auto calls = std::ranges::count_if(formula.code(),
                                             [](const Node& node) { return is_function(node.op); });
    SeparableForm form;
    form.split(formula, {});
    return std::tuple(formula.constant_count(), unnamed, formula.size() + (2 * calls), bars,
                      form.nonlinear().size(), -spelling.log_prior);
  };
  return order(a) < order(b);
}

/// The key of a formula that is linear in its constants once k*(a + k*u) is multiplied out to as
/// many constants, and else 0. Such spellings are one family even where no fit could show it, as
/// with a line far from zero.
inline std::uint64_t expanded_key(const Formula& formula) {
  using namespace algebra;
  Sum expanded;
  for (const Term& term : to_sum(formula)) {
    const bool lone_sum =
        term.factors.size() == 1 && term.factors[0].grouped() && term.factors[0].exponent.is(1);
    for (Term part : lone_sum ? term.factors[0].arguments[0] : Sum{term}) {
      if (!term.coefficient.free || holds_free_constant(part)) return 0;
      part.coefficient = Scalar::constant();
      expanded.push_back(std::move(part));
    }
  }
  const bool named = std::ranges::any_of(formula.code(), &Node::name);
  return !named && expanded.size() == formula.constant_count()
             ? canonical(to_formula(expanded)).key()
             : 0;
}

/// Sorts spellings into families. Those of one family have the same rank and, up to the fits'
/// tolerance, the same likelihood and curve, so each is compared with a few neighbours only.
class FamilySorter {
 public:
  /// The spellings come in falling order of probability, each with the fit of one variant.
  FamilySorter(const Problem& problem, std::span<const Spelling> spellings)
      : problem_(&problem),
        spellings_(spellings),
        probes_(problem.data()),
        evaluator_(problem.vocabulary().operators()),
        predictions_(problem.scorer().scoring().forward, problem.vocabulary().operators()) {}

  /// It does this share of its usual work.
  std::vector<Family> sort(double thoroughness = 1) && {
    double log_total = -infinity;
    for (const Spelling& spelling : spellings_) {
      log_total = log_add(log_total, spelling.log_posterior());
    }
    double mass = 0;
    for (std::size_t i = 0; i < spellings_.size(); ++i) {
      place(i, static_cast<double>(fitter_.work()) <
                   thoroughness * (mass < visible_share ? work_for_visible : work_for_tail));
      mass += std::exp(spellings_[i].log_posterior() - log_total);
    }
    std::vector<Family> families;
    families.reserve(groups_.size());
    for (Group& group : groups_) families.push_back(summarise(std::move(group.members)));
    return families;
  }

 private:
  /// Limits on the fits that test spellings with constants, in the units of `Projection::work`.
  static constexpr double work_for_visible = 3e8;
  static constexpr double work_for_tail = 1e7;
  static constexpr double visible_share = 0.995;  ///< of the probability
  /// How far the log-likelihood of two spellings may differ, in nats, with constants and without.
  static constexpr double fitted_reach = 0.15;
  static constexpr double fixed_reach = 1e-3;
  /// In nats. A small power makes no other curve, but `exp(u/4)**4` pays log 4 less than `exp(u)`.
  static constexpr double same_price = 2;
  static constexpr double shortfall = 0.25;   ///< the nats by which a fit may have stopped short
  static constexpr double same_value = 1e-8;  ///< as a share of its size
  static constexpr int neighbours_each_side = 100;
  static constexpr std::size_t tests_each = 3;

  struct Group {
    std::vector<std::size_t> members;
    Eigen::VectorXd curve;  ///< of the first member, at the probes
    std::optional<FamilyTest> test;
  };
  using Position = std::pair<std::uint32_t, double>;  ///< rank and log-likelihood

  void place(std::size_t index, bool may_fit) {
    const Spelling& spelling = spellings_[index];
    Eigen::VectorXd curve = evaluator_.values(spelling.formula, probes_.columns);
    // Where the probes are rows of the data, it is compared with the measurements.
    if (!problem_->scorer().scoring().forward.direct()) {
      curve.head(probes_.y.size()) =
          predictions_(spelling.formula, probes_.x.topRows(probes_.y.size()));
    }
    const auto expanded =
        std::pair(spelling.score.levels.offsets.empty() ? expanded_key(spelling.formula) : 0,
                  spelling.score.variant.key());
    Group* home = nullptr;
    if (const auto known = expansions_.find(expanded);
        expanded.first != 0 && known != expansions_.end()) {
      home = &groups_[known->second];
    } else if (spelling.score.rank == 0) {
      home = find_same_curve(spelling.score, curve);
    } else if (may_fit) {
      home = find_same_family(spelling, curve);
    }
    if (expanded.first != 0)
      expansions_.emplace(expanded, home != nullptr ? home - groups_.data() : groups_.size());
    if (home != nullptr) {
      home->members.push_back(index);
      return;
    }
    positions_.emplace(Position{spelling.score.rank, spelling.score.log_likelihood},
                       groups_.size());
    groups_.push_back({{index}, std::move(curve), {}});
  }

  [[nodiscard]] std::vector<std::size_t> neighbours(const Score& score, double reach) const {
    reach += 1e-9 * std::abs(score.log_likelihood);
    std::vector<std::size_t> found;
    const auto take = [&](auto at, const auto& end) {
      for (int left = neighbours_each_side; left > 0 && at != end; --left, ++at) {
        const auto [rank, log_likelihood] = at->first;
        if (rank != score.rank || std::abs(log_likelihood - score.log_likelihood) > reach) return;
        found.push_back(at->second);
      }
    };
    const auto middle = positions_.lower_bound({score.rank, score.log_likelihood});
    take(middle, positions_.end());
    take(std::make_reverse_iterator(middle), positions_.rend());
    return found;
  }

  Group* find_same_curve(const Score& score, const Eigen::VectorXd& curve) {
    const auto agree = [&](double a, double b) {
      return !std::isfinite(a - b) || std::abs(a - b) <= same_value * (std::abs(a) + probes_.scale);
    };
    for (const std::size_t number : neighbours(score, fixed_reach)) {
      Group& group = groups_[number];
      if (std::equal(curve.begin(), curve.end(), group.curve.begin(), agree)) return &group;
    }
    return nullptr;
  }

  Group* find_same_family(const Spelling& spelling, const Eigen::VectorXd& curve) {
    const auto distance = [&](const Eigen::VectorXd& other) {
      return (curve.head(probes_.y.size()) - other.head(probes_.y.size())).squaredNorm();
    };
    // A fit that stops δ nats short is off by 2δ/n of the residuals' sum of squares.
    const double limit =
        (distance(probes_.y) * 2 * shortfall / static_cast<double>(problem_->data().rows())) +
        (1e-14 * probes_.scale * probes_.scale);
    std::vector<std::pair<double, std::size_t>> near;
    for (const std::size_t number : neighbours(spelling.score, fitted_reach)) {
      const double apart = distance(groups_[number].curve);
      if (apart <= limit) near.emplace_back(apart, number);
    }
    std::ranges::sort(near);
    near.resize(std::min(near.size(), tests_each));
    for (const auto& [apart, number] : near) {
      Group& group = groups_[number];
      if (!group.test) {
        group.test.emplace(*problem_, probes_, spellings_[group.members[0]].formula, evaluator_);
      }
      if (group.test->passes(spelling.formula, fitter_)) return &group;
    }
    return nullptr;
  }

  static bool calls_own_function(const Formula& formula) {
    static const std::size_t standard = OperatorTable().all().size();
    return std::ranges::any_of(formula.code(), [](const Node& node) {
      return (node.op == Op::call1 || node.op == Op::call2) && node.index >= standard;
    });
  }

  /// Of the spellings with the fewest constants, it shows one with a function of the user's, or
  /// else a catalogue's, or else the simplest.
  [[nodiscard]] Family summarise(std::vector<std::size_t> members) const {
    const Spelling* shown = &spellings_[members[0]];
    // Each spelling has its own constants, and so its own price on their scales. One that pays far
    // more than another is not shown.
    double cheapest = -infinity;
    for (const std::size_t member : members)
      cheapest = std::max(cheapest, spellings_[member].score.log_scale_factor);
    const auto standing = [&](const Spelling& spelling) {
      return std::tuple(spelling.score.log_scale_factor > cheapest - same_price,
                        -static_cast<double>(spelling.formula.constant_count()),
                        calls_own_function(spelling.formula),
                        problem_->prior().experts().log_mass(spelling.formula));
    };
    double log_prior = -infinity;
    double log_evidence = -infinity;
    for (const std::size_t member : members) {
      const Spelling& spelling = spellings_[member];
      if (standing(spelling) == standing(*shown) ? simpler_spelling(spelling, *shown)
                                                 : standing(spelling) > standing(*shown)) {
        shown = &spelling;
      }
    }
    for (const std::size_t member : members) {
      const Spelling& spelling = spellings_[member];
      const double cheaper = spelling.score.log_scale_factor - shown->score.log_scale_factor;
      log_prior = log_add(log_prior, spelling.log_prior + cheaper);
      log_evidence = std::max(log_evidence, spelling.score.log_evidence - cheaper);
    }
    Family family{{{shown->formula, shown->score}, log_prior}};
    family.score.log_evidence = log_evidence;
    family.members = std::move(members);
    return family;
  }

  const Problem* problem_;
  std::span<const Spelling> spellings_;
  FamilyProbes probes_;
  Evaluator<double> evaluator_;
  Predictions predictions_;
  ConstantFitter fitter_;
  std::vector<Group> groups_;
  std::multimap<Position, std::size_t> positions_;
  std::map<std::pair<std::uint64_t, std::uint64_t>, std::size_t> expansions_;  ///< with the variant
};

}  // namespace sympost::detail
