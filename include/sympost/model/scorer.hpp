#pragma once

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <memory>
#include <numbers>
#include <string>
#include <sympost/formula/vocabulary.hpp>
#include <sympost/model/dataset.hpp>
#include <sympost/model/evidence.hpp>
#include <sympost/model/least_squares/covariance.hpp>
#include <sympost/model/least_squares/fitter.hpp>
#include <sympost/model/likelihood.hpp>
#include <sympost/model/prior/poles.hpp>
#include <utility>
#include <vector>

namespace sympost {

/// The statistical model of a run, apart from the prior on formulas.
struct Scoring {
  AnyLikelihood likelihood;                                               ///< any `Likelihood`
  std::function<double(const FitSummary&)> evidence = EmpiricalGPrior{};  ///< any `Evidence`
  std::map<std::string, ConstantPrior> constants;                         ///< by name
};

/// How much work a fit is worth.
struct Effort {
  int starts = 1;
  int iterations = 15;
  double tolerance = 0.02;  ///< in nats
  double goal = infinity;   ///< a `Score::rss` that the fit gives up on when it is out of reach

  static Effort thorough(int starts = 12) { return {starts, 1000, 1e-13}; }
};

struct Score {
  double log_evidence = -infinity;
  double rss = infinity;  ///< weighted by the error bars
  double noise = 0;       ///< the estimated scale of the noise, or 1 if the error bars give it
  std::uint32_t rank = 0;

  [[nodiscard]] bool finite() const { return log_evidence > -infinity; }
  void serialize(auto& archive) { archive(log_evidence, rss, noise, rank); }
};

/// Scratch space for a `Scorer`; give each thread its own.
struct ScorerWorkspace {
  detail::ConstantFitter fitter;
  detail::simd::Buffer<double> weights;
  std::vector<double> means;
  std::vector<ConstantPrior> priors;
};

/// Fits a formula's constants to the data and gives its evidence.
class Scorer {
 public:
  Scorer(const Dataset& data, const Vocabulary& vocabulary, Scoring scoring = {})
      : operators_(vocabulary.operators()),
        scoring_(std::move(scoring)),
        x_((data.validate(), data.x)),
        y_(detail::simd::padded<double>(data.rows())),
        weights_(y_.size()),
        sigma_(data.sigma),
        noise_known_(data.sigma.size() > 0 || !scoring_.likelihood.has_scale) {
    std::copy_n(data.y.data(), data.rows(), y_.begin());
    set_first_weights(data);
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
  [[nodiscard]] bool noise_known() const { return noise_known_; }
  [[nodiscard]] const Scoring& scoring() const { return scoring_; }
  [[nodiscard]] const Columns<double>& inputs() const { return x_; }

  /// What is known about one of a formula's constants.
  [[nodiscard]] ConstantPrior prior_of(const Node& constant) const {
    return constant.name < priors_.size() ? priors_[constant.name] : ConstantPrior{};
  }

  /// Fits from the values that the formula has, draws the others, and leaves the best in it. The
  /// evidence is zero if the formula is not finite on every row, or has as many constants as rows.
  Score score(Formula& formula, const Effort& effort, Random& random,
              ScorerWorkspace& space) const {
    const bool has_priors = gather_priors(formula, space);
    const bool plain = scoring_.likelihood.kind == NoiseKind::gaussian && !has_priors;
    detail::DescentLimits limits{.iterations = effort.iterations,
                                 .tolerance = 2 * effort.tolerance / static_cast<double>(rows()),
                                 .floor = floor_,
                                 .goal = plain ? effort.goal : infinity,
                                 .priors = space.priors,
                                 .noise = noise_known_ ? 1.0 : 0.0};
    const auto fit = space.fitter.fit(formula, weighted(weights_), limits, effort.starts, random);
    if (!std::isfinite(fit.cost) || (fit.rank >= rows() && !has_priors)) return {};
    Score score{.rss = std::max(fit.rss, floor_), .rank = static_cast<std::uint32_t>(fit.rank)};
    score.noise = noise_known_ ? 1 : std::sqrt(score.rss / freedom(score));
    FitSummary summary =
        plain ? gaussian_summary(score) : reweigh(formula, limits, score, random, space);
    double log_prior_factor = 0;
    if (has_priors && summary.log_likelihood > -infinity) {
      const auto laplace = covariance(formula, score, space);
      summary.rank = laplace.free_rank;
      log_prior_factor = summary.rank < rows() ? laplace.log_prior_factor : -infinity;
    }
    if (scoring_.likelihood.kind == NoiseKind::student && summary.log_likelihood > -infinity) {
      log_prior_factor += detail::log_pole_factor(formula, operators_, x_);
    }
    score.log_evidence = scoring_.evidence(summary) + log_prior_factor;
    return std::isfinite(score.log_evidence) ? score : Score{};
  }

  /// The score that chains sample by. It depends on the form, the data and the seed, and not on the
  /// values that the constants came with.
  Score frozen_score(Formula& formula, std::uint64_t seed, ScorerWorkspace& space) const {
    formula.forget_constants();
    Random random(seed, formula.key());
    return score(formula, {.starts = 2}, random, space);
  }

  /// The uncertainty of a fitted formula's constants.
  ConstantCovariance covariance(const Formula& formula, const Score& score,
                                ScorerWorkspace& space) const {
    gather_priors(formula, space);
    const auto& likelihood = scoring_.likelihood;
    predict(formula, space);
    for (std::size_t i = 0; i < rows(); ++i) {
      space.weights[i] =
          std::sqrt(likelihood.information(space.means[i], score.noise * error_bar(i)));
    }
    auto root = information_root(formula, weighted(space.weights), 1, space.priors,
                                 space.fitter.projection());
    if (root.size() == 0) root.setZero(1, formula.constant_count());
    return detail::constant_covariance(std::move(root), formula.constants(), space.priors);
  }

 private:
  [[nodiscard]] double error_bar(std::size_t row) const {
    return sigma_.size() > 0 ? sigma_[row] : 1;
  }
  [[nodiscard]] double freedom(const Score& score) const {
    return std::max(1.0, static_cast<double>(rows()) - score.rank);
  }
  [[nodiscard]] detail::WeightedRows weighted(const detail::simd::Buffer<double>& weights) const {
    return {&operators_, &x_, y_.data(), weights.data()};
  }

  /// Before there is a fit, each measurement stands in for its own mean.
  void set_first_weights(const Dataset& data) {
    const double typical = data.y.cwiseAbs().mean();
    double mass = 0;
    double moment = 0;
    for (std::size_t i = 0; i < rows(); ++i) {
      double information = scoring_.likelihood.information(y_[i], error_bar(i));
      if (!std::isnormal(information))
        information = scoring_.likelihood.information(typical, error_bar(i));
      weights_[i] = std::sqrt(information);
      log_weights_ += std::log(weights_[i]);
      mass += information;
      moment += information * y_[i];
      total_ += information * y_[i] * y_[i];
    }
    if (!(total_ > 1e-270 && total_ < 1e290)) {
      throw InputError({data.source},
                       "the target " + detail::in_quotes(data.target) +
                           (typical > 0 ? " is too large or too small to square; change its unit"
                                        : " is zero in every row"));
    }
    for (std::size_t i = 0; i < rows(); ++i)
      centred_ += std::pow(weights_[i] * (y_[i] - (moment / mass)), 2);
    // At machine precision instead, exact spellings would be ranked by their rounding errors.
    floor_ = 1e-20 * total_;
  }

  /// Lists the formula's priors by slot, if it has any; true if one of them is more than bounds.
  bool gather_priors(const Formula& formula, ScorerWorkspace& space) const {
    space.priors.clear();
    if (priors_.empty()) return false;
    for (const Node& node : formula.constant_nodes()) space.priors.push_back(prior_of(node));
    return std::ranges::any_of(space.priors,
                               [](auto& p) { return p.shape != ConstantPrior::Shape::none; });
  }

  [[nodiscard]] FitSummary gaussian_summary(const Score& score) const {
    const double variance = score.noise * score.noise;
    const double misfit = score.rss / variance;
    const double log_volume =
        static_cast<double>(rows()) * std::log(2 * std::numbers::pi * variance);
    return {.rows = rows(),
            .rank = score.rank,
            .noise_known = noise_known_,
            .log_likelihood = log_weights_ - (0.5 * (misfit + log_volume)),
            .misfit = misfit,
            .signal = std::max(0.0, total_ - score.rss) / variance,
            .variation = std::max(0.0, centred_ - score.rss) / variance};
  }

  void predict(const Formula& formula, ScorerWorkspace& space) const {
    constexpr std::size_t block = detail::BlockTape<double>::block_rows;
    const auto constants = formula.constants();
    space.weights.assign(y_.size(), 0);
    space.means.resize(rows());
    for (std::size_t begin = 0; begin < rows(); begin += block) {
      const auto value = space.fitter.projection().tape().forward(formula.code(), constants.data(),
                                                                  operators_, x_, begin);
      for (std::size_t i = 0; i < std::min(block, rows() - begin); ++i) {
        space.means[begin + i] = value.values[i & value.mask];
      }
    }
  }

  /// Updates the noise level and the weights for the formula's present values, and sums up the fit.
  FitSummary weigh_residuals(const Formula& formula, Score& score, ScorerWorkspace& space) const {
    const auto& likelihood = scoring_.likelihood;
    predict(formula, space);
    FitSummary summary{
        .rows = rows(), .rank = score.rank, .noise_known = noise_known_, .log_likelihood = 0};
    for (int pass = noise_known_ ? 1 : 3; pass > 0; --pass) {
      summary.misfit = 0;
      for (std::size_t i = 0; i < rows(); ++i) {
        const double weight = likelihood.weight(y_[i], space.means[i], score.noise * error_bar(i));
        space.weights[i] = std::sqrt(weight) * score.noise;
        summary.misfit += weight * (y_[i] - space.means[i]) * (y_[i] - space.means[i]);
      }
      if (pass == 1) break;
      score.noise =
          std::sqrt(std::max(score.noise * score.noise * summary.misfit, floor_) / freedom(score));
    }
    double mass = 0;
    double moment = 0;
    for (std::size_t i = 0; i < rows(); ++i) {
      const double mean = space.means[i];
      const double information = likelihood.information(mean, score.noise * error_bar(i));
      summary.log_likelihood += likelihood.log_density(y_[i], mean, score.noise * error_bar(i));
      summary.signal += information * mean * mean;
      mass += information;
      moment += information * mean;
    }
    summary.variation = std::max(0.0, summary.signal - (moment * moment / mass));
    if (!std::isfinite(summary.log_likelihood)) summary.log_likelihood = -infinity;
    return summary;
  }

  /// Iteratively reweighted least squares, for other likelihoods and for priors on constants.
  FitSummary reweigh(Formula& formula, detail::DescentLimits limits, Score& score, Random& random,
                     ScorerWorkspace& space) const {
    const double tolerance = std::max(limits.tolerance * static_cast<double>(rows()), 1e-9);
    FitSummary summary = weigh_residuals(formula, score, space);
    for (int round = 0; round < std::min(limits.iterations / 3, 100); ++round) {
      if (summary.log_likelihood == -infinity) break;
      limits.noise = score.noise;
      if (!std::isfinite(
              space.fitter.fit(formula, weighted(space.weights), limits, 1, random).cost))
        break;
      const double before = summary.log_likelihood;
      summary = weigh_residuals(formula, score, space);
      if (std::abs(summary.log_likelihood - before) < tolerance) break;
    }
    return summary;
  }

  OperatorTable operators_;
  Scoring scoring_;
  Columns<double> x_;
  detail::simd::Buffer<double> y_;
  detail::simd::Buffer<double> weights_;
  Eigen::VectorXd sigma_;
  bool noise_known_;
  std::vector<ConstantPrior> priors_;  ///< by `Node::name`
  double log_weights_ = 0;
  double total_ = 0;    ///< the weighted sum of squares of y
  double centred_ = 0;  ///< the same about its mean
  double floor_ = 0;
};

}  // namespace sympost
