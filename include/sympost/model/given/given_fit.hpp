#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <optional>
#include <span>
#include <sympost/model/given/conventions.hpp>
#include <sympost/model/given/jumps.hpp>
#include <sympost/model/given/optimum.hpp>
#include <sympost/model/given/origins.hpp>
#include <sympost/model/problem.hpp>
#include <utility>
#include <vector>

namespace sympost::detail {

/// Fits a formula that a user gave, under every variant, wherever its inputs lie.
class GivenFitter {
 public:
  /// The problem must outlive it. `hints` are as for `OptimumFinder`.
  GivenFitter(const Problem& problem, Formula given, std::span<const double> hints,
              std::uint64_t seed)
      : problem_(&problem), given_(std::move(given)), hints_(hints), random_(seed, given_.key()) {}

  /// The fit is of the formula `about` other origins if no doubles give its curve as it was
  /// written.
  FormulaFits run() {
    FormulaFits plain = fit(given_, scorer());
    OriginShift shift(given_, problem_->data(), problem_->vocabulary().operators());
    if (shift.origins().empty() || !scorer().plain()) return plain;

    // What is known of a constant that changes does not hold about the origins.
    Scoring scoring = scorer().scoring();
    for (const Node& node : given_.constant_nodes()) {
      if (node.name > 0 && !prior_survives(node, shift))
        scoring.constants.erase(problem_->vocabulary().constants()[node.name - 1]);
    }
    const bool same_model = scoring.constants.size() == scorer().scoring().constants.size();
    const Scorer loose(problem_->data(), problem_->vocabulary(), std::move(scoring));
    FormulaFits near = fit(about(given_, shift.origins()), loose);
    if (!near.score.finite() || (same_model && stands(plain, near))) return plain;

    Formula start = shift.move_back(near.formula);
    wrap_phases(start, given_.constants(), scorer());
    std::optional<FormulaFits> far = move_back(near, shift);
    if (!far) {  // it may still be a good start
      far = fit(start, loose);
      if (!stands(*far, near) && (same_model || drop_bounds(near.formula, shift))) return near;
    }
    if (!same_model && !within_mere_bounds(far->formula, shift)) far = fit(far->formula, scorer());
    const bool better =
        far->log_evidence() > plain.log_evidence() || far->score.rank > plain.score.rank;
    return better ? *far : plain;
  }

 private:
  /// Two curves are the same within this share of their standard error, or else of the target's
  /// spread.
  static constexpr double of_error = 0.2;
  static constexpr double of_spread = 1e-6;

  [[nodiscard]] const Scorer& scorer() const { return problem_->scorer(); }

  /// Each noise model may have its optimum in another basin, and so may the rows without jumps.
  [[nodiscard]] std::vector<Variant> searched_variants() const {
    const auto& parts = scorer().scoring().likelihood.parts();
    const auto variable = std::ranges::find(given_.code(), Op::variable, &Node::op);
    std::vector<Variant> variants;
    for (const Variant& variant : scorer().variants()) {
      if (!variants.empty() && scorer().likelihood(variant).process) continue;
      variants.push_back(variant);
      if (parts[variant.likelihood].stray_probability == 0 || !scorer().plain() ||
          variable == given_.code().end())
        continue;
      auto jumps = jumping_rows(problem_->data(), variable->index, given_.constant_count());
      if (!jumps.empty()) variants.push_back({variant.likelihood, std::move(jumps)});
    }
    return variants;
  }

  FormulaFits fit(const Formula& formula, const Scorer& judge) {
    FormulaFits found{formula};
    for (const Variant& variant : searched_variants()) {
      FormulaFits fits = OptimumFinder(problem_->data(), problem_->vocabulary(), judge, variant,
                                       random_)(formula, hints_);
      if (!judge.has_one_variant())
        judge.weigh_variants(fits, judge.variants(), Effort::thorough(1), random_, space_);
      found.merge(fits);
    }
    FormulaFits usual{formula};
    for (FormulaFits& fits : each_variant(found)) {
      Conventions(judge, formula, given_.constants()).apply(fits);
      usual.merge(fits);
    }
    return usual;
  }

  static std::vector<FormulaFits> each_variant(const FormulaFits& fits) {
    std::vector<FormulaFits> all;
    if (fits.score.finite()) all.push_back({fits.formula, fits.score});
    for (const FormulaFits::Other& other : fits.others)
      all.push_back(*fits.under(other.score.variant));
    return all;
  }

  /// That of a factor's sign does, and that which allows a phase a whole turn.
  [[nodiscard]] bool prior_survives(const Node& constant, const OriginShift& shift) const {
    const ConstantPrior prior = scorer().prior_of(constant);
    if (!shift.changes(constant.index)) return true;
    if (prior.shape != ConstantPrior::Shape::none) return false;
    if (std::ranges::count(phases_of(given_), constant.index) > 0)
      return prior.upper - prior.lower >= 2 * std::numbers::pi;
    const auto is_sign = [](double bound) { return bound == 0 || std::isinf(bound); };
    return shift.keeps_sign(constant.index) && is_sign(prior.lower) && is_sign(prior.upper);
  }

  /// Whether the priors that did not survive would have had no say.
  [[nodiscard]] bool within_mere_bounds(const Formula& far, const OriginShift& shift) const {
    return std::ranges::all_of(far.constant_nodes(), [&](const Node& node) {
      const ConstantPrior prior = scorer().prior_of(node);
      return prior_survives(node, shift) ||
             (prior.shape == ConstantPrior::Shape::none && prior.allows(node.value));
    });
  }

  /// A constant whose bounds do not survive loses its name, and they go with it. Returns false, and
  /// changes nothing, if such a constant is used twice or has more than bounds.
  bool drop_bounds(Formula& near, const OriginShift& shift) const {
    std::vector<Node> code(near.code().begin(), near.code().end());
    for (Node& node : code) {
      if (node.op != Op::constant || prior_survives(node, shift)) continue;
      if (scorer().prior_of(node).shape != ConstantPrior::Shape::none) return false;
      node.name = 0;
    }
    Formula unnamed(std::move(code));
    if (unnamed.constant_count() != near.constant_count()) return false;
    near = std::move(unnamed);
    return true;
  }

  Eigen::Index resolved(const FormulaFits& fits) {
    return scorer().covariance(fits.formula, fits.score, space_).root.cols();
  }

  /// Whether a fit is as good as the one about the origins, and has lost no constant to rounding.
  bool stands(const FormulaFits& fits, const FormulaFits& near) {
    return fits.log_evidence() > near.log_evidence() - equally_good &&
           fits.score.rank >= near.score.rank && resolved(fits) >= resolved(near);
  }

  /// The scores stay, since they do not depend on the origins. A variant that cannot be moved is
  /// left out if it is improbable.
  std::optional<FormulaFits> move_back(const FormulaFits& near, OriginShift& shift) {
    constexpr double improbable = 5;  // nats
    FormulaFits far{given_};
    for (const FormulaFits& fits : each_variant(near)) {
      Formula moved = shift.move_back(fits.formula);
      wrap_phases(moved, given_.constants(), scorer());
      if (same_curve(fits.formula, moved)) {
        far.add(moved.constants(), fits.score);
      } else if (fits.score.log_evidence > near.score.log_evidence - improbable) {
        return std::nullopt;
      }
    }
    return resolved(far) >= resolved(near) ? std::optional(far) : std::nullopt;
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
    const double error = size(data.y - curve) * std::sqrt(static_cast<double>(a.constant_count()) /
                                                          static_cast<double>(data.rows()));
    return size(predictions(b, data.x) - curve) <= std::max(of_error * error, of_spread * spread);
  }

  const Problem* problem_;
  Formula given_;
  std::span<const double> hints_;
  Random random_;
  ScorerWorkspace space_;
};

}  // namespace sympost::detail
