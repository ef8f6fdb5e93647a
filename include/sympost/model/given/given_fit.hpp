#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <span>
#include <sympost/model/given/optimum.hpp>
#include <sympost/model/given/origins.hpp>
#include <utility>
#include <vector>

namespace sympost::detail {

struct GivenFit {
  FormulaFits fits;
  /// If the formula had to stay about these, because no doubles give its curve as it was written.
  std::vector<InputOrigin> origins;
};

/// Fits a formula that a user gave, under every variant, wherever its inputs lie.
class GivenFitter {
 public:
  /// The problem must outlive it. `hints` are as for `OptimumFinder`.
  GivenFitter(const Problem& problem, Formula given, std::span<const double> hints,
              std::uint64_t seed)
      : problem_(&problem), given_(std::move(given)), hints_(hints), seed_(seed) {}

  GivenFit run() {
    GivenFit best{fit(given_)};
    const std::vector<InputOrigin> origins = far_origins(given_, problem_->data().x);
    if (origins.empty() || improve(best, origins) || origins.size() == 1) return best;
    for (const InputOrigin& origin : origins) improve(best, {origin});
    return best;
  }

 private:
  /// Two curves are the same within this share of the residuals, or else of the target's spread.
  static constexpr double of_residuals = 0.02;
  static constexpr double of_spread = 1e-6;

  [[nodiscard]] const Scorer& scorer() const { return problem_->scorer(); }

  FormulaFits fit(const Formula& formula) {
    FormulaFits fits = OptimumFinder(*problem_, Random(seed_, given_.key()))(formula, hints_);
    weigh_variants(fits);
    return fits;
  }

  void weigh_variants(FormulaFits& fits) {
    Random random(seed_, given_.key() + 1);
    if (scorer().has_one_variant()) return;
    scorer().weigh_variants(fits, scorer().variants(), Effort::thorough(1), random, space_);
  }

  /// Returns whether the formula absorbs the origins.
  bool improve(GivenFit& best, const std::vector<InputOrigin>& origins) {
    const FormulaFits near = fit(about(given_, origins));
    if (!near.score.finite()) return false;
    OriginShift shift(problem_->data(), problem_->vocabulary().operators(), origins);
    Formula values = given_;
    values.set_constants(near.formula.constants());
    bool known = false;  // whether more than a sign is known of a constant that changes its meaning
    for (const InputOrigin& origin : origins) {
      const std::vector<std::size_t> slots = shift.absorbers(values, origin.column);
      if (slots.empty()) return false;
      known = known || std::ranges::any_of(slots, [&](auto k) { return is_known(k); });
    }
    if (stands(best.fits, near)) return true;
    if (auto moved = known ? std::nullopt : move_back(near, shift)) {
      best = {std::move(*moved)};
      return true;
    }
    shift.move_back(values);  // it may still be a good start
    FormulaFits again = fit(values);
    if (!known && !stands(again, near) && !breaks_bounds(values)) {
      best = {near, origins};
    } else if (again.log_evidence() > best.fits.log_evidence() ||
               again.score.rank > best.fits.score.rank) {
      best = {std::move(again)};
    }
    return true;
  }

  [[nodiscard]] bool is_known(std::size_t slot) const {
    const ConstantPrior prior = scorer().prior_of(given_.constant_nodes()[slot]);
    const auto only_sign = [](double bound) { return bound == 0 || std::isinf(bound); };
    return prior.shape != ConstantPrior::Shape::none || !only_sign(prior.lower) ||
           !only_sign(prior.upper);
  }

  [[nodiscard]] bool breaks_bounds(const Formula& formula) const {
    return std::ranges::any_of(formula.constant_nodes(), [&](const Node& node) {
      return !scorer().prior_of(node).allows(node.value);
    });
  }

  Eigen::Index resolved(const FormulaFits& fits) {
    return scorer().covariance(fits.formula, fits.score, space_).root.cols();
  }

  /// Whether a fit is as good as the one about the origins, and has lost no constant to rounding.
  bool stands(const FormulaFits& fits, const FormulaFits& near) {
    return fits.log_evidence() > near.log_evidence() - OptimumFinder::equally_good &&
           fits.score.rank >= near.score.rank && resolved(fits) >= resolved(near);
  }

  /// The scores stay, since they do not depend on the origins.
  std::optional<FormulaFits> move_back(const FormulaFits& near, OriginShift& shift) {
    FormulaFits far{given_};
    const auto move = [&](const Score& score) {
      const Formula from = near.under(score.variant)->formula;
      Formula to = given_;
      to.set_constants(from.constants());
      shift.move_back(to);
      wrap_phases(to, given_.constants(), scorer());
      far.add(to.constants(), score);
      return !breaks_bounds(to) && same_curve(from, to);
    };
    const bool same =
        move(near.score) && std::ranges::all_of(near.others, move, &FormulaFits::Other::score);
    return same && resolved(far) >= resolved(near) ? std::optional(far) : std::nullopt;
  }

  [[nodiscard]] bool same_curve(const Formula& a, const Formula& b) const {
    const Dataset& data = problem_->data();
    Predictions predictions(scorer().scoring().forward, problem_->vocabulary().operators());
    const Eigen::VectorXd curve = predictions(a, data.x);
    const auto size = [&](Eigen::VectorXd values) {
      if (data.sigma.size() > 0) values.array() /= data.sigma.array();
      return values.norm();
    };
    const double spread =
        data.sigma.size() > 0 ? 0 : (data.y.array() - data.y.mean()).matrix().norm();
    return size(predictions(b, data.x) - curve) <=
           std::max(of_residuals * size(data.y - curve), of_spread * spread);
  }

  const Problem* problem_;
  Formula given_;
  std::span<const double> hints_;
  std::uint64_t seed_;
  ScorerWorkspace space_;
};

}  // namespace sympost::detail
