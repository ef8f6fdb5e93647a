#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <iterator>
#include <memory>
#include <optional>
#include <sympost/search/climb/archive.hpp>
#include <sympost/search/climb/literal_constants.hpp>
#include <sympost/search/climb/residual_guide.hpp>
#include <sympost/search/edit.hpp>
#include <utility>
#include <vector>

namespace sympost::detail {

/// Round numbers that were set with the benchmark laws in view. Work is in about nanoseconds.
struct AlgebraicStepTuning {
  // Shares of the steps.
  static constexpr double pursued = 0.5;  ///< the residuals choose their edit
  static constexpr double pruned = 0.15;
  static constexpr double pruned_in_hurry = 0.3;
  static constexpr double relaxed = 0.25;
  static constexpr double growth = 0.4;
  static constexpr double relaxed_growth = 0.75;
  static constexpr double double_edit = 0.25;
  static constexpr double foreign_donor = 0.3;  ///< copies pieces from another formula
  static constexpr int attempts = 5;
  static constexpr double attentive =
      0.8;  ///< bring in one new column at most, if there are more than a few
  static constexpr std::size_t few_columns = 6;

  // Shares of the steps that units guide: from a formula without dimensional constants, from
  // another, where the target needs one, and where only one formula needs none.
  static constexpr double guided = 0.9;
  static constexpr double newly_guided = 0.4;
  static constexpr double guided_inside = 0.2;
  static constexpr double guided_to_one = 0.05;
  static constexpr double pursued_in_groups = 0.7;  ///< of those that the residuals choose

  // Which terms a relaxed step opens.
  static constexpr double outer_only = 0.5;
  static constexpr double max_inner_share = 1.5;  ///< the share of inner terms is uniform up to it
  static constexpr double all_outer = 0.7;        ///< and else `some_outer_share` of them
  static constexpr double some_outer_share = 0.5;
  static constexpr double spare_offset = 0.7;  ///< a lone constant stays one

  static constexpr std::uint64_t node_work = 150;    ///< for each node of the parent
  static constexpr std::uint64_t splice_work = 250;  ///< more for each, under a template
  static constexpr std::uint64_t guide_work = 60;    ///< more for each, under units
  static constexpr std::uint64_t rounding_work = 10'000;
};

/// One proposal by algebraic edits: picks a hole, edits its sum and splices it back. Under the
/// default grammar the hole is the whole formula.
class AlgebraicStep {
 public:
  struct Child {
    Derivation derivation;
    Formula formula;        ///< in canonical form, with values to start from
    double log_orders = 0;  ///< of the derivations that are known to be as probable
  };

  /// The steps that look at the data, as in `ClimbOptions`.
  struct Uses {
    bool relaxation = false;
    bool pursuit = false;
    bool pruning = false;
  };

  AlgebraicStep(std::vector<Edit> edits, std::vector<Edit> unit_edits) : edits_(std::move(edits)) {
    const std::size_t standard = edits_.size();
    std::ranges::move(unit_edits, std::back_inserter(edits_));
    for (const Edit& edit : edits_) {
      require(edit.apply != nullptr, "the edit " + in_quotes(edit.name) + " has no function");
      require(
          edit.weight >= 0 && std::isfinite(edit.weight),
          "the weight of the edit " + in_quotes(edit.name) + " must be finite and not negative");
      if (edit.weight == 0) continue;
      const auto place = static_cast<std::size_t>(&edit - edits_.data());
      if (place < standard) plain_.add(place, edit);
      guided_.add(place, edit);
      by_units_ = place >= standard;
    }
  }

  /// Returns whether there is an edit, and anything for it to work on.
  bool prepare(const Problem& problem, Uses wanted, const FormulaSource& pursued) {
    if (problem.prior().skeletons().empty() || plain_.empty()) return false;
    units_ = units_of(problem.scorer().scoring());
    guides_.reset();
    std::vector<std::vector<Monomial>> groups;
    if (by_units_ && units_ != nullptr && units_->weighs()) {
      auto guides = std::make_shared<std::vector<UnitGuide>>();
      for (const Skeleton& skeleton : problem.prior().skeletons())
        groups.push_back(
            guides->emplace_back(*units_, problem.data(), skeleton.columns).free_groups());
      guides_ = std::move(guides);
    }
    if (wanted.relaxation) relaxation_ = Relaxation(problem, groups);
    residuals_ = ResidualGuide(problem, pursued);
    uses_ = {wanted.relaxation && relaxation_.available(), wanted.pursuit && residuals_.available(),
             wanted.pruning && residuals_.available()};
    return true;
  }

  void begin_round(bool late) { residuals_.begin_round(late); }

  std::optional<Child> propose(Archive::Member& parent, Archive& archive, Island& island) {
    const Prior& prior = island.prior();
    const bool whole = prior.has_default_skeleton();
    island.add_work((Tuning::node_work + (whole ? 0 : Tuning::splice_work)) *
                    parent.candidate.formula.size());
    auto hole = pick_hole(parent, nullptr, true, island);
    if (!hole) return std::nullopt;
    if (!complete_newcomer(*hole, parent, island)) {
      hole->units = choose_guide(*hole, parent.candidate.formula, island);
      attend(hole->site.skeleton->columns, parent.candidate.formula, island.random());
      if (!edit_filling(*hole, archive, island)) return std::nullopt;
    }
    auto derivation = SumDeriver(*hole->site.skeleton).derive(hole->sum);
    if (!derivation) return std::nullopt;
    Formula filling = algebra::to_formula(hole->sum);
    if (whole) return Child{std::move(*derivation), std::move(filling), log_orders(hole->sum)};

    const std::span old(parent.candidate.derivation);
    const auto before = old.first(hole->site.begin);
    const auto after = old.subspan(hole->site.end);
    derivation->insert(derivation->begin(), before.begin(), before.end());
    derivation->insert(derivation->end(), after.begin(), after.end());
    if (prior.size(*derivation) > prior.max_rules()) return std::nullopt;
    // The derivation's text decides what the formula is, and the splice only gives it values.
    Formula formula = prior.formula(*derivation);
    const Formula start = canonical(hole->frame.around(std::move(filling)));
    if (start.key() == formula.key()) {
      formula = start;
    } else {
      inherit_constants(start, formula);
    }
    return Child{std::move(*derivation), std::move(formula)};
  }

 private:
  using Tuning = AlgebraicStepTuning;
  using Sum = algebra::Sum;

  struct Choice {
    std::vector<std::size_t> edits;
    std::vector<double> weights;
    [[nodiscard]] bool empty() const { return edits.empty(); }
  };

  struct Choices {
    Choice growths;
    Choice changes;

    void add(std::size_t place, const Edit& edit) {
      Choice& choice = edit.kind == EditKind::growth ? growths : changes;
      choice.edits.push_back(place);
      choice.weights.push_back(edit.weight);
    }
    [[nodiscard]] bool empty() const { return growths.empty() && changes.empty(); }
    /// A kind without edits leaves its share to the other.
    [[nodiscard]] const Choice& of(bool grow) const {
      return changes.empty() || (grow && !growths.empty()) ? growths : changes;
    }
  };

  /// What fills a hole, and all that it takes to put it back.
  struct Filling {
    HoleSite site;
    Frame frame;
    Sum sum;
    UnitSetting units;  ///< if they guide this step
  };

  [[nodiscard]] const UnitGuide* guide_of(const Filling& hole, const Prior& prior) const {
    if (!guides_) return nullptr;
    const UnitGuide& guide = (*guides_)[hole.site.skeleton - prior.skeletons().data()];
    return guide.mixed() ? &guide : nullptr;
  }

  /// A formula that needs dimensional constants may lack only a column that varies little, so its
  /// first child is its completion. Returns whether this step is that.
  bool complete_newcomer(Filling& hole, const Archive::Member& parent, Island& island) const {
    const UnitGuide* guide = guide_of(hole, island.prior());
    if (guide == nullptr || parent.tries > 1 || !guide->has_groups() ||
        units_->complete(parent.candidate.formula))
      return false;
    const auto wanted = guide->wanted_in(hole.frame);
    Sum sum = hole.sum;
    if (!wanted || !guide->complete(sum, wanted, island.random())) return false;
    hole.sum = std::move(sum);
    algebra::conform(hole.sum, *hole.site.skeleton);
    return true;
  }

  /// Many laws have constants with a dimension, so some steps always go without.
  UnitSetting choose_guide(const Filling& hole, const Formula& parent, Island& island) const {
    const UnitGuide* guide = guide_of(hole, island.prior());
    if (guide == nullptr) return {};
    const auto wanted = guide->wanted_in(hole.frame);
    if (!wanted && !guide->has_groups()) return {};
    island.add_work(Tuning::guide_work * parent.size());
    const double share = !guide->has_groups()       ? Tuning::guided_to_one
                         : !wanted                  ? Tuning::guided_inside
                         : units_->complete(parent) ? Tuning::guided
                                                    : Tuning::newly_guided;
    if (!island.random().chance(share)) return {};
    return {guide, wanted};
  }

  /// One of a member's holes, of the `wanted` skeleton if one is given. `cancel` is the
  /// simplifier's.
  static std::optional<Filling> pick_hole(Archive::Member& member, const Skeleton* wanted,
                                          bool cancel, Island& island) {
    const Prior& prior = island.prior();
    const Candidate& candidate = member.candidate;
    if (prior.has_default_skeleton()) {
      return Filling{{prior.skeletons().data()}, {}, algebra::to_sum(candidate.formula, cancel)};
    }
    std::vector<HoleSite> sites = hole_sites(prior, candidate.derivation);
    if (wanted != nullptr)
      std::erase_if(sites, [&](auto& site) { return site.skeleton != wanted; });
    if (sites.empty()) return std::nullopt;
    const HoleSite site = island.random().pick(sites);
    if (member.literal_constants.empty()) {
      member.literal_constants =
          LiteralConstants(prior.literal_formula(candidate.derivation), candidate.formula).solve();
    }
    auto parts = HoleCutter(prior, candidate.derivation, site).cut(member.literal_constants);
    if (!parts) return std::nullopt;
    return Filling{site, std::move(parts->first), algebra::to_sum(parts->second, cancel)};
  }

  /// Among many columns most may not matter, so most steps bring in at most one that is new.
  void attend(const std::vector<std::size_t>& columns, const Formula& parent, Random& random) {
    attended_ = columns;
    if (columns.size() <= Tuning::few_columns || !random.chance(Tuning::attentive)) return;
    const std::size_t guest = random.pick(columns);
    std::erase_if(attended_,
                  [&](std::size_t column) { return column != guest && !parent.uses(column); });
  }

  bool edit_filling(Filling& filling, Archive& archive, Island& island) {
    Random& random = island.random();
    const Skeleton& skeleton = *filling.site.skeleton;
    Sum& sum = filling.sum;
    if (uses_.pruning &&
        random.chance(island.hurried() ? Tuning::pruned_in_hurry : Tuning::pruned)) {
      Sum pruned = sum;
      if (residuals_.prune(pruned, filling.frame, island)) {
        algebra::conform(sum = std::move(pruned), skeleton);
        return true;
      }
    }
    const UnitGuide* guide = filling.units.guide;
    if (uses_.pursuit && random.chance(Tuning::pursued)) {
      const bool in_groups =
          guide != nullptr && guide->has_groups() && random.chance(Tuning::pursued_in_groups);
      const UnitSetting units = in_groups ? filling.units : UnitSetting();
      if (!residuals_.edit(sum, filling.frame, skeleton, units, island)) return false;
      algebra::conform(sum, skeleton);
      return true;
    }
    bool relax = uses_.relaxation && random.chance(Tuning::relaxed);
    const bool grow = random.chance(relax ? Tuning::relaxed_growth : Tuning::growth);
    const Choices& choices = guide != nullptr ? guided_ : plain_;
    relax = relax && (guide != nullptr ? relaxation_.begin_groups(guide - guides_->data(), random)
                                       : relaxation_.begin(skeleton.columns, attended_, random));
    if (random.chance(Tuning::double_edit)) {
      if (!apply_one(choices.of(false), sum, sum, {skeleton, false, filling.units}, island))
        return false;
      algebra::conform(sum, skeleton);
    }
    std::optional<Filling> donor;
    if (random.chance(Tuning::foreign_donor) && grow) {
      donor = pick_hole(archive.draw(random), &skeleton, false, island);
    }
    if (!apply_one(choices.of(grow), sum, donor ? donor->sum : sum,
                   {skeleton, relax, filling.units}, island)) {
      return false;
    }
    if (guide != nullptr && !guide->complete(sum, filling.units.wanted, random)) return false;
    if (relax && !settle(filling, island)) return false;
    algebra::conform(sum, skeleton);
    return true;
  }

  struct Setting {
    const Skeleton& skeleton;
    bool relax;
    const UnitSetting& units;
  };

  /// Returns false if none of a few edits applied.
  bool apply_one(const Choice& choice, Sum& sum, Sum donor, Setting setting, Island& island) {
    Random& random = island.random();
    donor_sites_.collect(donor);
    const algebra::Pieces pieces(setting.skeleton, attended_, donor_sites_,
                                 setting.relax ? &relaxation_ : nullptr, random);
    const Sum original = sum;
    for (int attempt = 0; attempt < Tuning::attempts; ++attempt) {
      sites_.collect(sum);
      if (std::ranges::any_of(sites_.sums, &Sum::empty) || donor.empty()) return false;
      EditTarget target(sites_, pieces, island.prior().vocabulary(), random, setting.units);
      const bool applied = edits_[choice.edits[random.categorical(choice.weights)]].apply(target);
      island.add_work(target.work());
      if (applied) return true;
      sum = original;
    }
    return false;
  }

  /// Frees the exponents of the outer terms, and maybe of others, beside those of the new piece.
  bool settle(Filling& filling, Island& island) {
    Random& random = island.random();
    const double inner_share =
        random.chance(Tuning::outer_only) ? 0 : random.uniform(0, Tuning::max_inner_share);
    const double share = random.chance(Tuning::all_outer) ? 1 : Tuning::some_outer_share;
    open_terms(filling.sum, share, inner_share, false, random);
    const bool settled =
        relaxation_.settle(filling.sum, filling.frame, island.prior().vocabulary().operators(),
                           island.workspace().fitter, random);
    island.add_work(Tuning::rounding_work);
    return settled;
  }

  /// In parentheses, one term stays as it is: the factors outside can make up for it.
  void open_terms(Sum& sum, double share, double inner_share, bool grouped, Random& random) const {
    bool anchored =
        !grouped || std::ranges::any_of(sum, [](auto& term) { return term.factors.empty(); });
    for (auto& term : sum) {
      if (relaxation_.is_open(term)) continue;
      for (auto& factor : term.factors) {
        for (Sum& argument : factor.arguments)
          open_terms(argument, inner_share, inner_share, factor.grouped(), random);
      }
      const bool spare = term.factors.empty() &&
                         (grouped || (sum.size() > 1 && random.chance(Tuning::spare_offset)));
      if (std::exchange(anchored, true) && !spare && random.chance(share)) relaxation_.open(term);
    }
  }

  std::vector<Edit> edits_;
  Choices plain_;
  Choices guided_;
  bool by_units_ = false;  ///< whether any edit is
  const Units* units_ = nullptr;
  std::shared_ptr<const std::vector<UnitGuide>> guides_;  ///< by skeleton
  ResidualGuide residuals_;
  Relaxation relaxation_;
  Uses uses_;
  std::vector<std::size_t> attended_;  ///< the columns of this step's new pieces
  algebra::Sites sites_;
  algebra::Sites donor_sites_;
};

}  // namespace sympost::detail
