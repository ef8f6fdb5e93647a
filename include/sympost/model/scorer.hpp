#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <memory>
#include <span>
#include <sympost/core/compiled.hpp>
#include <sympost/formula/vocabulary.hpp>
#include <sympost/model/dataset.hpp>
#include <sympost/model/hidden/choice.hpp>
#include <sympost/model/least_squares/exploration.hpp>
#include <sympost/model/noise/targets.hpp>
#include <sympost/model/noise/variant_fit.hpp>
#include <sympost/model/prior/curve_factor.hpp>
#include <sympost/model/prior/scale_prior.hpp>
#include <sympost/model/score.hpp>
#include <sympost/model/scoring.hpp>
#include <utility>
#include <variant>
#include <vector>

namespace sympost {

namespace detail {
class ConstantDensity;
}

/// Scratch space for a `Scorer`; give each thread its own.
struct ScorerWorkspace : detail::FitWorkspace {
  /// A count of the arithmetic done through it, in units of roughly a nanosecond.
  [[nodiscard]] std::uint64_t work() const {
    return fitter.work() + scales.work() + levels.work() + other_work;
  }

  detail::ScalePrior scales;
};

/// Fits a formula's constants to the data and gives its evidence.
class Scorer {
 public:
  /// Rises with every change to what a fit scores, so that no stored evidence is taken for current.
  static constexpr std::uint32_t revision = 3;

  Scorer(const Dataset& data, const Vocabulary& vocabulary, Scoring scoring = {})
      : Scorer(std::make_shared<const Dataset>(data), vocabulary, std::move(scoring)) {}

  Scorer(const std::shared_ptr<const Dataset>& data, const Vocabulary& vocabulary, Scoring scoring)
      : operators_(vocabulary.operators()), scoring_(std::move(scoring)) {
    data->validate();
    if (scoring_.scales) scoring_.scales->validate();
    hidden_ = detail::hidden_values_of(*data, vocabulary, scoring_);
    resolution_ = detail::resolution_of(data->x);
    targets_ = std::make_shared<const detail::NoiseTargets>(
        data, scoring_.likelihood,
        !scoring_.forward.direct() || !scoring_.curve_constraints().empty());
    variants_.resize(parts().size());
    for (std::size_t i = 0; i < variants_.size(); ++i) variants_[i].likelihood = i;
    for (const auto& [name, prior] : scoring_.constants) {
      const std::size_t id = vocabulary.find_constant(name);
      detail::require(id != 0, "there is a bound or a prior for " + detail::in_quotes(name) +
                                   ", but no grammar or scored formula has a constant of that "
                                   "name; the constants of guesses and catalogues take none");
      prior.validate(name);
      priors_.resize(std::max(priors_.size(), id + 1));
      priors_[id] = prior;
    }
  }

  [[nodiscard]] std::size_t rows() const { return targets_->rows().size(); }
  [[nodiscard]] const Scoring& scoring() const { return scoring_; }
  [[nodiscard]] const Columns<double>& inputs() const { return targets_->rows().x; }

  /// Whether the rows depend on nothing but the constants: no levels, and exact inputs.
  [[nodiscard]] bool plain() const {
    return std::visit([](const auto& hidden) { return hidden.plain; }, hidden_);
  }

  /// One for each likelihood, without stray rows.
  [[nodiscard]] const std::vector<Variant>& variants() const { return variants_; }
  [[nodiscard]] bool has_one_variant() const {
    return parts().size() == 1 && parts()[0].stray_probability == 0;
  }
  [[nodiscard]] bool has(const Variant& variant) const {
    const auto& strays = variant.strays;
    return variant.likelihood < parts().size() &&
           (strays.empty() ||
            (parts()[variant.likelihood].stray_probability > 0 && strays.back() < rows() &&
             std::ranges::adjacent_find(strays, std::greater_equal()) == strays.end()));
  }
  [[nodiscard]] const AnyLikelihood& likelihood(const Variant& variant) const {
    return parts()[variant.likelihood].likelihood;
  }
  [[nodiscard]] bool noise_known(const Variant& variant) const {
    return likelihood(variant).scale_known(targets_->rows().sigma.size() > 0);
  }

  /// What is known about one of a formula's constants.
  [[nodiscard]] ConstantPrior prior_of(const Node& constant) const {
    return constant.name < priors_.size() ? priors_[constant.name] : ConstantPrior{};
  }

  /// Fits from the values that the formula has, draws the others, and leaves the best in it. The
  /// evidence is zero if the formula is not finite on every row, or has as many constants as rows.
  SYMPOST_API Score score(Formula& formula, const Effort& effort, Random& random,
                          ScorerWorkspace& space, const Variant& variant = {}) const;

  /// The score that chains sample by. It depends on the form, the variant, the data and the seed,
  /// and not on the values that the constants came with.
  Score frozen_score(Formula& formula, std::uint64_t seed, ScorerWorkspace& space,
                     const Variant& variant = {}) const {
    formula.forget_constants();
    Random random(seed, formula.key());
    return score(formula, {.starts = frozen_starts}, random, space, variant);
  }

  /// Fits a formula under each of these variants that it lacks, from its best fit so far. One that
  /// is far behind that is left out.
  void add_variants(FormulaFits& fits, std::span<const Variant> variants, Effort effort,
                    Random& random, ScorerWorkspace& space) const {
    for (const Variant& variant : variants) {
      if (fits.score.finite() && fits.find(variant) != nullptr) continue;
      Formula formula = fits.formula;
      if (variants.size() > 1) effort.least_evidence = fits.score.log_evidence - negligible;
      const Score fit = score(formula, effort, random, space, variant);
      if (fit.log_evidence >= effort.least_evidence) fits.add(formula.constants(), fit);
    }
  }

  /// The same, and then without the rows that the formula shows to be stray.
  SYMPOST_API void weigh_variants(FormulaFits& fits, std::span<const Variant> variants,
                                  const Effort& effort, Random& random,
                                  ScorerWorkspace& space) const;

  /// The most probable of its variants that has neither stray rows nor correlated errors.
  [[nodiscard]] Variant leading_plain_variant(const FormulaFits& fits) const {
    const Score* best = nullptr;
    for (const Variant& variant : variants_) {
      const Score* fit = likelihood(variant).process ? nullptr : fits.find(variant);
      if (fit != nullptr && (best == nullptr || fit->log_evidence > best->log_evidence)) best = fit;
    }
    if (best != nullptr) return best->variant;
    const Variant leading{fits.score.variant.likelihood};
    const auto same_link = [&](const Variant& v) {
      return !likelihood(v).process && likelihood(v).link == likelihood(leading).link;
    };
    const auto found = std::ranges::find_if(variants_, same_link);
    return found == variants_.end() || !likelihood(leading).process ? leading : *found;
  }

  /// The uncertainty of a fitted formula's constants.
  SYMPOST_API ConstantCovariance covariance(const Formula& formula, const Score& score,
                                            ScorerWorkspace& space) const;

 private:
  friend class detail::ConstantDensity;

  static constexpr int frozen_starts = 2;
  static constexpr double wide_starts = 0.2;
  static constexpr double negligible = 15;  ///< in nats
  static constexpr double link_slack = 1;
  static constexpr double exact_margin = 1.01;

  [[nodiscard]] const std::vector<WeightedLikelihood>& parts() const {
    return scoring_.likelihood.parts();
  }

  detail::VariantFit fit_of(const Variant& variant, ScorerWorkspace& space) const {
    return {(*targets_)[variant.likelihood], variant.strays, operators_, scoring_.forward, space};
  }

  [[nodiscard]] double log_probability(const Variant& variant) const {
    const WeightedLikelihood& part = parts()[variant.likelihood];
    if (variant.strays.empty()) return std::log(part.probability * (1 - part.stray_probability));
    return std::log(part.probability * part.stray_probability) +
           detail::log_stray_prior(variant.strays.size(), rows());
  }

  /// The nats that a first fit may yet gain. Weights from the measurements flatter a poor fit, so
  /// on a link that is little. A user's constraint may give any.
  [[nodiscard]] double slack(const Variant& variant) const {
    if (std::ranges::any_of(scoring_.constraints, &AnyConstraint::may_raise)) return infinity;
    return likelihood(variant).link->identity() ? 0 : link_slack;
  }

  [[nodiscard]] std::vector<std::uint32_t> strays_of(const FormulaFits& fitted,
                                                     const Variant& plain,
                                                     ScorerWorkspace& space) const {
    const Variant before{plain.likelihood, fitted.score.variant.strays};
    detail::VariantFit fit = fit_of(before, space);
    const auto residuals = std::visit(
        [&](const auto& hidden) { return hidden.residuals(fit, fitted.formula, fitted.score); },
        hidden_);
    return detail::likely_strays(residuals, fitted.score.rank, noise_known(plain),
                                 fit.sums().floor);
  }

  /// A curve bends to a row of high leverage, so its residual cannot show that it is stray.
  [[nodiscard]] std::vector<std::uint32_t> hidden_stray_of(FormulaFits fitted, const Variant& plain,
                                                           Random& random,
                                                           ScorerWorkspace& space) const {
    if (detail::most_strays(rows(), fitted.score.rank) == 0 || fitted.score.rank == 0) return {};
    const detail::WeightedRows weighted = fit_of(plain, space).first_rows();
    if (!std::isfinite(
            space.fitter.fit(fitted.formula, weighted, {.iterations = 0}, 1, random).cost))
      return {};
    const auto [share, row] = space.fitter.greatest_leverage(fitted.formula, weighted);
    if (share < detail::StrayTuning::hiding_leverage || row >= rows()) return {};
    return {static_cast<std::uint32_t>(row)};
  }

  ConstantCovariance covariance_by(detail::VariantFit& fit, const Formula& formula,
                                   const Score& score) const {
    return std::visit([&](const auto& hidden) { return hidden.covariance(fit, formula, score); },
                      hidden_);
  }

  void gather_priors(const Formula& formula, ScorerWorkspace& space) const {
    space.priors.clear();
    if (priors_.empty()) return;
    for (const Node& node : formula.constant_nodes()) space.priors.push_back(prior_of(node));
  }

  /// Whether the formula has anything to pay.
  bool prepare_scales(const Formula& formula, ScorerWorkspace& space) const {
    if (!scoring_.scales) return false;
    space.scales.prepare(formula, space.priors, *scoring_.scales, resolution_);
    return !space.scales.free();
  }

  /// A row of leverage near 1 is being interpolated, whatever the spelling.
  double log_lone_row_factor(const Formula& formula, const detail::VariantFit& fit,
                             ScorerWorkspace& space) const {
    if (!scoring_.scales || formula.constant_count() < 2 || fit.has_priors()) return 0;
    const double share = scoring_.scales->lone_row;
    const double left = 1 - space.fitter.greatest_leverage(formula, fit.first_rows()).share;
    return std::log(std::clamp(left / share, share, 1.0));
  }

  double constrain(const Formula& formula, const Score& score, ScorerWorkspace& space) const {
    return detail::log_curve_factor(scoring_.constraints, formula, score, operators_,
                                    targets_->rows().matrix, space.other_work);
  }

  OperatorTable operators_;
  Scoring scoring_;
  detail::AnyHiddenValues hidden_;
  std::vector<double> resolution_;
  std::shared_ptr<const detail::NoiseTargets> targets_;
  std::vector<Variant> variants_;
  std::vector<ConstantPrior> priors_;  ///< by `Node::name`
};

#if !defined(SYMPOST_COMPILED) || defined(SYMPOST_UNIT_MODEL)

SYMPOST_API Score Scorer::score(Formula& formula, const Effort& effort, Random& random,
                                ScorerWorkspace& space, const Variant& variant) const {
  gather_priors(formula, space);
  detail::VariantFit fit = fit_of(variant, space);
  const std::size_t count = fit.sums().rows;
  const bool on_link = likelihood(variant).link && !fit.has_priors() && plain();
  detail::DescentLimits limits{.iterations = effort.iterations,
                               .tolerance = 2 * effort.tolerance / static_cast<double>(count),
                               .floor = fit.sums().floor,
                               .goal = on_link ? effort.goal : infinity,
                               .priors = space.priors,
                               .noise = noise_known(variant) ? 1.0 : 0.0,
                               .style = {.wide = wide_starts},
                               .joint = effort.joint};
  if (effort.scan) space.fitter.scan_frequencies(formula, fit.first_rows(), random);
  if ((effort.starts > 1 || effort.explore) && prepare_scales(formula, space)) {
    limits.log_prior = [&](const std::vector<double>& constants) {
      return space.scales.log_factor(constants.data(), operators_, inputs());
    };
  }
  const detail::WeightedRows weighted = fit.first_rows();
  const auto first = effort.explore
                         ? detail::Exploration(space.fitter, weighted, limits, random).run(formula)
                         : space.fitter.fit(formula, weighted, limits, effort.starts, random);
  if (!std::isfinite(first.cost)) return {.variant = variant};
  Score score{.rss = std::max(first.rss, limits.floor),
              .rank = static_cast<std::uint32_t>(first.rank),
              .variant = variant};

  // All that follows lowers the evidence, or raises it by little.
  const double log_variant = log_probability(variant);
  score.log_evidence = scoring_.evidence(fit.summarise(score.rss, score)) + log_variant;
  if (on_link && score.log_evidence + slack(variant) < effort.least_evidence &&
      score.rank < count) {
    return std::isfinite(score.log_evidence) ? score : Score{.variant = variant};
  }

  const double lone_row = log_lone_row_factor(formula, fit, space);
  if (score.rank < formula.constant_count()) {
    score.rank =
        std::max<std::uint32_t>(score.rank, space.fitter.generic_rank(formula, fit.first_rows()));
  }
  if (score.rank >= count && !fit.has_priors()) return {.variant = variant};
  FitSummary summary = std::visit(
      [&](const auto& hidden) {
        return hidden.converge({fit, limits, effort, random}, formula, score);
      },
      hidden_);
  if (!(summary.log_likelihood > -infinity)) return {.variant = variant};
  score.exact =
      plain() && summary.misfit * score.noise * score.noise <= exact_margin * limits.floor;
  score.log_likelihood = summary.log_likelihood + log_variant;
  score.log_scale_factor = lone_row;
  if (prepare_scales(formula, space)) {
    score.log_scale_factor +=
        space.scales.log_factor(formula.constants().data(), operators_, inputs());
  }
  double log_factor = log_variant + score.log_scale_factor + constrain(formula, score, space);
  if (fit.has_priors()) {
    const auto laplace = covariance_by(fit, formula, score);
    summary.rank = laplace.free_rank +
                   (score.rank - std::min<std::size_t>(score.rank, formula.constant_count()));
    log_factor += summary.rank < count ? laplace.log_prior_factor : -infinity;
  }
  score.log_evidence = scoring_.evidence(summary) + log_factor;
  return std::isfinite(score.log_evidence) ? score : Score{.variant = variant};
}

SYMPOST_API void Scorer::weigh_variants(FormulaFits& fits, std::span<const Variant> variants,
                                        const Effort& effort, Random& random,
                                        ScorerWorkspace& space) const {
  add_variants(fits, variants, effort, random, space);
  for (const Variant& plain : variants) {
    if (!plain.strays.empty() || parts()[plain.likelihood].stray_probability == 0) continue;
    FormulaFits from{fits.formula, fits.score};
    for (int round = 0; round < detail::StrayTuning::rounds; ++round) {
      const Variant next{plain.likelihood, strays_of(from, plain, space)};
      if (next.strays.empty() || (round > 0 && next == from.score.variant)) break;
      add_variants(fits, std::span(&next, 1), effort, random, space);
      const auto fitted = fits.under(next);
      if (!fitted) break;
      from = *fitted;
    }
    const Variant hidden{plain.likelihood,
                         hidden_stray_of({fits.formula, fits.score}, plain, random, space)};
    if (!hidden.strays.empty()) add_variants(fits, std::span(&hidden, 1), effort, random, space);
  }
  std::erase_if(fits.others, [&](const FormulaFits::Other& other) {
    return !other.score.variant.strays.empty() &&
           other.score.log_evidence < fits.score.log_evidence - negligible;
  });
}

SYMPOST_API ConstantCovariance Scorer::covariance(const Formula& formula, const Score& score,
                                                  ScorerWorkspace& space) const {
  gather_priors(formula, space);
  detail::VariantFit fit = fit_of(score.variant, space);
  return covariance_by(fit, formula, score);
}

#endif

}  // namespace sympost
