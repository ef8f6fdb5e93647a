#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <sympost/core/compiled.hpp>
#include <sympost/core/parallel.hpp>
#include <sympost/core/random.hpp>
#include <sympost/posterior/derived/linearised_fit.hpp>
#include <sympost/posterior/derived/suggestion.hpp>
#include <sympost/posterior/posterior.hpp>
#include <sympost/posterior/prediction/new_rows.hpp>
#include <sympost/posterior/prediction/weighted_fits.hpp>
#include <vector>

namespace sympost {

namespace detail {

/// Chooses measurements one by one, each for its mutual information with the formula (Box and Hill,
/// 1967). It keeps many possible worlds, in each of which one formula is true and gives the
/// measurements chosen so far. All rivals learn their constants from those, as linearised.
class Planner {
 public:
  Planner(const PosteriorContents& posterior, const NewRows& rows, int threads)
      : threads_(threads) {
    const Eigen::MatrixXd x = rows.inputs(0, rows.size());
    const Eigen::MatrixXd levels = rows.levels(0, rows.size());
    double mass = 0;
    for (const FittedFormula& fitted :
         predictive_formulas(posterior.formulas, posterior.diagnostics.unmet)) {
      if (rivals_.size() == most_rivals) break;
      rivals_.emplace_back(
          WeightedFit{&fitted, &posterior.noise_models[fitted.noise_model], fitted.probability},
          rows, x, levels);
      mass += fitted.probability;
    }
    require(!rivals_.empty(), "a plan needs the covariance of the leading formula");
    // Worlds are shared out by the root of the probability, so that unlikely rivals have some.
    for (std::size_t k = 0; k < rivals_.size(); ++k) {
      const double probability = rivals_[k].probability / mass;
      const int count = 2 * static_cast<int>(std::ceil(pairs_of_worlds * std::sqrt(probability)));
      for (int i = 0; i < count; ++i) worlds_.push_back({k, probability / count});
    }
    for (World& world : worlds_) {
      for (const Rival& rival : rivals_)
        world.log_beliefs.push_back(std::log(rival.probability / mass));
      world.surprises.resize(rivals_.size());
    }
  }

  Suggestion choose() {
    for (std::size_t w = 0; w < worlds_.size(); w += 2)
      worlds_[w + 1].error = -(worlds_[w].error = random_.normal());
    const auto count = static_cast<std::size_t>(rivals_[0].curve.means.size());
    std::vector<double> worth(count);
    parallel_for(count, threads_, [&](std::size_t row) {
      worth[row] =
          defined(row) ? (constants_weight * constants_gain(row)) - entropy_after(row) : -infinity;
    });
    const auto row = static_cast<std::size_t>(std::ranges::max_element(worth) - worth.begin());
    require(count > 0 && worth[row] > -infinity,
            "the first formula is defined at none of the rows");
    double gain = -entropy_after(row);
    for (const World& world : worlds_) gain += world.weight * entropy(world.log_beliefs);
    measure(row);
    return {row, std::max(gain, 0.0) / std::numbers::ln2};
  }

 private:
  static constexpr std::size_t most_rivals = 24;
  static constexpr double pairs_of_worlds = 64;
  static constexpr double constants_weight = 0.002;  ///< it decides only where formulas do not

  struct Rival {
    Rival(const WeightedFit& fit, const NewRows& rows, const Eigen::MatrixXd& x,
          const Eigen::MatrixXd& levels)
        : probability(fit.probability),
          curve(*fit.fitted, x, levels),
          noise(x.rows()),
          variance(x.rows()) {
      for (Eigen::Index i = 0; i < x.rows(); ++i) {
        const double mean = curve.means[i];
        noise[i] = std::pow(fit.scatter(mean, fit.fitted->noise, rows.bar(i, *fit.noise)) /
                                fit.noise->link.slope(mean),
                            2);
        variance[i] = noise[i] + curve.spread.row(i).squaredNorm();
      }
    }

    double probability;
    LinearisedFit curve;
    Eigen::VectorXd noise;
    Eigen::VectorXd variance;  ///< of a measurement, given those chosen
    std::vector<Eigen::VectorXd>
        gains;  ///< how each row's mean follows the surprise of each of those

    [[nodiscard]] bool defined(std::size_t row) const {
      return std::isfinite(curve.means[row]) && std::isnormal(variance[row]) && noise[row] > 0;
    }
  };

  struct World {
    std::size_t truth;
    double weight;
    double error = 0;  ///< of its next measurement, in standard deviations
    std::vector<double> log_beliefs;
    std::vector<std::vector<double>> surprises;  ///< by rival, then measurement
  };

  [[nodiscard]] bool defined(std::size_t row) const { return rivals_[0].defined(row); }

  [[nodiscard]] double constants_gain(std::size_t row) const {
    return 0.5 * std::log(rivals_[0].variance[row] / rivals_[0].noise[row]);
  }

  static double entropy(std::span<const double> log_beliefs) {
    const double highest = std::ranges::max(log_beliefs);
    double mass = 0;
    double moment = 0;
    for (const double log_belief : log_beliefs) {
      const double belief = std::exp(log_belief - highest);
      mass += belief;
      if (belief > 0) moment += belief * (log_belief - highest);
    }
    return std::log(mass) - (moment / mass);
  }

  /// Each rival's surprise at the world's measurement there, and the beliefs after it. One that is
  /// undefined at the row expects what the first does.
  void observe(const World& world, std::size_t row, std::vector<double>& surprises,
               std::vector<double>& log_beliefs) const {
    const auto stand_in = [&](std::size_t k) { return rivals_[k].defined(row) ? k : 0; };
    const auto mean = [&](std::size_t k) {
      double sum = rivals_[k].curve.means[row];
      for (std::size_t j = 0; j < rivals_[k].gains.size(); ++j)
        sum += rivals_[k].gains[j][row] * world.surprises[k][j];
      return sum;
    };
    const std::size_t truth = stand_in(world.truth);
    const double y = mean(truth) + (world.error * std::sqrt(rivals_[truth].variance[row]));
    surprises.resize(rivals_.size());
    log_beliefs = world.log_beliefs;
    for (std::size_t k = 0; k < rivals_.size(); ++k) {
      const double sd = std::sqrt(rivals_[stand_in(k)].variance[row]);
      surprises[k] = (y - mean(stand_in(k))) / sd;
      log_beliefs[k] -= (0.5 * surprises[k] * surprises[k]) + std::log(sd);
    }
  }

  [[nodiscard]] double entropy_after(std::size_t row) const {
    std::vector<double> surprises;
    std::vector<double> log_beliefs;
    double sum = 0;
    for (const World& world : worlds_) {
      observe(world, row, surprises, log_beliefs);
      sum += world.weight * entropy(log_beliefs);
    }
    return std::isnan(sum) ? infinity : sum;
  }

  void measure(std::size_t row) {
    std::vector<double> surprises;
    std::vector<double> log_beliefs;
    for (World& world : worlds_) {
      observe(world, row, surprises, log_beliefs);
      world.log_beliefs = log_beliefs;
      for (std::size_t k = 0; k < rivals_.size(); ++k) world.surprises[k].push_back(surprises[k]);
    }
    const auto chosen = static_cast<Eigen::Index>(row);
    for (Rival& rival : rivals_) {
      Eigen::VectorXd gain = Eigen::VectorXd::Zero(rival.variance.size());
      for (Eigen::Index i = 0; i < gain.size() && rival.defined(row); ++i) {
        if (rival.curve.blocks[i] != rival.curve.blocks[row]) continue;
        gain[i] = rival.curve.spread.row(i).dot(rival.curve.spread.row(chosen));
        for (const Eigen::VectorXd& earlier : rival.gains) gain[i] -= earlier[i] * earlier[chosen];
        gain[i] /= std::sqrt(rival.variance[chosen]);
      }
      rival.variance = (rival.variance - gain.cwiseAbs2()).cwiseMax(rival.noise);
      rival.gains.push_back(std::move(gain));
    }
  }

  int threads_;
  std::vector<Rival> rivals_;
  std::vector<World> worlds_;
  Random random_;
};

}  // namespace detail

SYMPOST_API std::vector<Suggestion> next_measurements(const Posterior& posterior,
                                                      const Eigen::MatrixXd& candidates,
                                                      std::size_t count,
                                                      const PredictOptions& options) {
  detail::Planner planner(posterior.contents(), {posterior.contents(), candidates, options},
                          options.threads);
  std::vector<Suggestion> plan(count);
  for (Suggestion& suggestion : plan) suggestion = planner.choose();
  return plan;
}

}  // namespace sympost
