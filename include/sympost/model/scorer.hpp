#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <sympost/core/compiled.hpp>
#include <sympost/formula/vocabulary.hpp>
#include <sympost/model/dataset.hpp>
#include <sympost/model/least_squares/covariance.hpp>
#include <sympost/model/least_squares/fitter.hpp>
#include <sympost/model/noise/target.hpp>
#include <sympost/model/prior/poles.hpp>
#include <sympost/model/score.hpp>
#include <sympost/model/scoring.hpp>
#include <utility>
#include <vector>

namespace sympost {

/// Scratch space for a `Scorer`; give each thread its own.
struct ScorerWorkspace {
  /// A count of the arithmetic done through it, in units of roughly a nanosecond.
  [[nodiscard]] std::uint64_t work() const { return fitter.work() + other_work; }

  detail::ConstantFitter fitter;
  detail::simd::Buffer<double> weights;
  std::vector<double> means;
  std::vector<ConstantPrior> priors;
  std::uint64_t other_work = 0;
};

/// Fits a formula's constants to the data and gives its evidence.
class Scorer {
 public:
  /// Rises with every change to what a fit scores, so that no stored evidence is taken for current.
  static constexpr std::uint32_t revision = 1;

  Scorer(const Dataset& data, const Vocabulary& vocabulary, Scoring scoring = {})
      : operators_(vocabulary.operators()),
        scoring_(std::move(scoring)),
        x_((data.validate(), data.x)) {
    if (!scoring_.forward.direct() || !scoring_.constraints.empty()) inputs_ = data.x;
    for (const WeightedLikelihood& part : scoring_.likelihood.parts()) {
      variants_.push_back({static_cast<std::uint16_t>(targets_.size())});
      targets_.emplace_back(data, part);
    }
    for (const auto& [name, prior] : scoring_.constants) {
      const std::size_t id = vocabulary.find_constant(name);
      detail::require(id != 0,
                      "there is a bound or a prior for " + detail::in_quotes(name) +
                          ", but no grammar or formula of your own has a constant of that name");
      prior.validate(name);
      priors_.resize(std::max(priors_.size(), id + 1));
      priors_[id] = prior;
    }
  }

  [[nodiscard]] std::size_t rows() const { return x_.rows(); }
  [[nodiscard]] const Scoring& scoring() const { return scoring_; }
  [[nodiscard]] const Columns<double>& inputs() const { return x_; }

  [[nodiscard]] const std::vector<Variant>& variants() const { return variants_; }
  [[nodiscard]] bool has(const Variant& variant) const {
    return variant.likelihood < targets_.size();
  }
  [[nodiscard]] const AnyLikelihood& likelihood(const Variant& variant) const {
    return targets_[variant.likelihood].likelihood();
  }
  [[nodiscard]] bool noise_known(const Variant& variant) const {
    return targets_[variant.likelihood].noise_known();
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

  /// Fits a formula under each of these variants that it lacks, from its best fit so far.
  void add_variants(FormulaFits& fits, std::span<const Variant> variants, const Effort& effort,
                    Random& random, ScorerWorkspace& space) const {
    for (const Variant& variant : variants) {
      if (fits.score.finite() && fits.find(variant) != nullptr) continue;
      Formula formula = fits.formula;
      const Score fit = score(formula, effort, random, space, variant);
      fits.add(formula.constants(), fit);
    }
  }

  /// The uncertainty of a fitted formula's constants.
  SYMPOST_API ConstantCovariance covariance(const Formula& formula, const Score& score,
                                            ScorerWorkspace& space) const;

  /// The expected measurement at each row. It lives until the workspace is used again.
  SYMPOST_API std::span<const double> predict(const Formula& formula, ScorerWorkspace& space) const;

 private:
  static constexpr int frozen_starts = 2;
  /// A fit gets one round of reweighting for so many of its iterations, up to a limit.
  static constexpr int iterations_per_round = 3;
  static constexpr int most_rounds = 100;
  static constexpr double least_tolerance = 1e-9;  ///< in nats

  [[nodiscard]] detail::WeightedRows weighted(const detail::NoiseTarget& target,
                                              const double* weights) const {
    return {&operators_,
            &x_,
            target.y(),
            weights,
            scoring_.forward.direct() ? nullptr : &scoring_.forward,
            &inputs_};
  }

  /// Lists the formula's priors by slot, if it has any; true if one of them is more than bounds.
  bool gather_priors(const Formula& formula, ScorerWorkspace& space) const {
    space.priors.clear();
    if (priors_.empty()) return false;
    for (const Node& node : formula.constant_nodes()) space.priors.push_back(prior_of(node));
    return std::ranges::any_of(space.priors,
                               [](auto& p) { return p.shape != ConstantPrior::Shape::none; });
  }

  /// The logarithm of the constraints' factors on the fitted curve.
  double constrain(const Formula& formula, ScorerWorkspace& space) const {
    double log_factor = 0;
    for (const AnyConstraint& constraint : scoring_.constraints) {
      if (!constraint.on_curve) continue;
      Evaluator<double> evaluator(operators_);
      const detail::EvaluatedCurve curve(formula, evaluator, space.other_work);
      log_factor += detail::checked_log_factor(constraint, constraint.on_curve(curve, inputs_));
    }
    return log_factor;
  }

  /// Iteratively reweighted least squares, for other likelihoods and for priors on constants.
  FitSummary reweigh(Formula& formula, detail::DescentLimits limits, Score& score, Random& random,
                     ScorerWorkspace& space) const {
    const detail::NoiseTarget& target = targets_[score.variant.likelihood];
    const double tolerance =
        std::max(limits.tolerance * static_cast<double>(rows()), least_tolerance);
    FitSummary summary = target.weigh_residuals(predict(formula, space), score, space.weights);
    for (int left = std::min(limits.iterations / iterations_per_round, most_rounds);
         left > 0 && summary.log_likelihood > -infinity; --left) {
      limits.noise = score.noise;
      const auto rows = weighted(target, space.weights.data());
      if (!std::isfinite(space.fitter.fit(formula, rows, limits, 1, random).cost)) break;
      const double before = summary.log_likelihood;
      summary = target.weigh_residuals(predict(formula, space), score, space.weights);
      if (std::abs(summary.log_likelihood - before) < tolerance) break;
    }
    return summary;
  }

  OperatorTable operators_;
  Scoring scoring_;
  Columns<double> x_;
  Eigen::MatrixXd inputs_;  ///< the same for a forward model or a constraint, and otherwise empty
  std::vector<Variant> variants_;
  std::vector<detail::NoiseTarget> targets_;  ///< by likelihood
  std::vector<ConstantPrior> priors_;         ///< by `Node::name`
};

#if !defined(SYMPOST_COMPILED) || defined(SYMPOST_UNIT_MODEL)

SYMPOST_API Score Scorer::score(Formula& formula, const Effort& effort, Random& random,
                                ScorerWorkspace& space, const Variant& variant) const {
  const detail::NoiseTarget& target = targets_[variant.likelihood];
  const bool has_priors = gather_priors(formula, space);
  const bool plain = target.likelihood().kind == NoiseKind::gaussian && !has_priors;
  detail::DescentLimits limits{.iterations = effort.iterations,
                               .tolerance = 2 * effort.tolerance / static_cast<double>(rows()),
                               .floor = target.floor(),
                               .goal = plain ? effort.goal : infinity,
                               .priors = space.priors,
                               .noise = target.noise_known() ? 1.0 : 0.0};
  const auto fit = space.fitter.fit(formula, weighted(target, target.first_weights()), limits,
                                    effort.starts, random);
  if (!std::isfinite(fit.cost) || (fit.rank >= rows() && !has_priors)) return {.variant = variant};
  Score score{.rss = std::max(fit.rss, target.floor()),
              .rank = static_cast<std::uint32_t>(fit.rank),
              .variant = variant};
  score.noise = target.noise_known() ? 1 : std::sqrt(score.rss / target.freedom(score));
  FitSummary summary =
      plain ? target.gaussian_summary(score) : reweigh(formula, limits, score, random, space);
  if (summary.log_likelihood == -infinity) return {.variant = variant};
  double log_factor = target.log_probability();
  if (has_priors) {
    const auto laplace = covariance(formula, score, space);
    summary.rank = laplace.free_rank;
    log_factor += summary.rank < rows() ? laplace.log_prior_factor : -infinity;
  }
  if (target.likelihood().kind == NoiseKind::student) {
    log_factor += detail::log_pole_factor(formula, operators_, x_);
  }
  score.log_evidence = scoring_.evidence(summary) + log_factor + constrain(formula, space);
  return std::isfinite(score.log_evidence) ? score : Score{.variant = variant};
}

SYMPOST_API ConstantCovariance Scorer::covariance(const Formula& formula, const Score& score,
                                                  ScorerWorkspace& space) const {
  const detail::NoiseTarget& target = targets_[score.variant.likelihood];
  gather_priors(formula, space);
  target.fisher_weights(predict(formula, space), score.noise, space.weights);
  auto root = information_root(formula, weighted(target, space.weights.data()), 1, space.priors,
                               space.fitter.projection());
  if (root.size() == 0) root.setZero(1, formula.constant_count());
  return detail::constant_covariance(std::move(root), formula.constants(), space.priors);
}

SYMPOST_API std::span<const double> Scorer::predict(const Formula& formula,
                                                    ScorerWorkspace& space) const {
  space.means.resize(rows());
  if (!scoring_.forward.direct()) {
    detail::Predictions predictions(scoring_.forward, operators_);
    std::copy_n(predictions(formula, inputs_).data(), rows(), space.means.begin());
    space.other_work += predictions.work();
    return space.means;
  }
  constexpr std::size_t block = detail::BlockTape<double>::block_rows;
  const auto constants = formula.constants();
  for (std::size_t begin = 0; begin < rows(); begin += block) {
    const auto value = space.fitter.projection().tape().forward(formula.code(), constants.data(),
                                                                operators_, x_, begin);
    for (std::size_t i = 0; i < std::min(block, rows() - begin); ++i) {
      space.means[begin + i] = value.values[i & value.mask];
    }
  }
  return space.means;
}

#endif

}  // namespace sympost
