#pragma once

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <optional>
#include <span>
#include <sympost/core/compiled.hpp>
#include <sympost/core/parallel.hpp>
#include <sympost/core/random.hpp>
#include <sympost/posterior/derived/rival.hpp>
#include <sympost/posterior/derived/suggestion.hpp>
#include <sympost/posterior/posterior.hpp>
#include <sympost/posterior/prediction/new_rows.hpp>
#include <sympost/posterior/prediction/student_mixture.hpp>
#include <sympost/posterior/prediction/weighted_fits.hpp>
#include <vector>

namespace sympost {

namespace detail {

/// Chooses measurements one by one, each for its mutual information with the formula (Box and Hill,
/// 1967). It keeps many possible worlds, in each of which one rival is true and gives the
/// measurements chosen so far.
class Planner {
 public:
  Planner(const PosteriorContents& posterior, const NewRows& rows, int threads)
      : threads_(threads), rows_(static_cast<std::size_t>(rows.size())) {
    enlist_rivals(posterior, rows);
    // Worlds are shared out by the root of the weight, so that unlikely rivals have some.
    for (std::size_t k = 0; k < rivals_.size(); ++k) {
      const int pairs =
          static_cast<int>(std::ceil(pairs_of_worlds * std::sqrt(tempered_.weights[k])));
      for (int pair = 0; pair < pairs; ++pair) {
        const World world{k, 0.5 / pairs,
                          student_factor(rivals_[k].degrees(), (pair + 0.5) / pairs),
                          std::vector<Account>(rivals_.size())};
        worlds_.insert(worlds_.end(), 2, world);
      }
    }
  }

  Suggestion choose() {
    for (std::size_t w = 0; w < worlds_.size(); w += 2)
      worlds_[w + 1].error = -(worlds_[w].error = random_.normal());
    std::vector<double> worth(rows_, -infinity);
    parallel_for(rows_, threads_, [&](std::size_t row) {
      if (rivals_[0].defined(row))
        worth[row] = (curve_weight * rivals_[0].curve_gain(row)) - entropy_after(row, tempered_);
    });
    const auto row = static_cast<std::size_t>(std::ranges::max_element(worth) - worth.begin());
    require(rows_ > 0 && worth[row] > -infinity,
            "the first formula is defined at none of the rows");
    const double gain = entropy_after({}, posterior_) - entropy_after(row, posterior_);
    measure(row);
    return {row, std::max(gain, 0.0) / std::numbers::ln2};
  }

 private:
  static constexpr std::size_t most_formulas = 24;
  static constexpr double least_alternative = 0.002;  ///< the probability of a further noise model
  /// Rows are chosen under the formulas' probabilities to this power. A few rows dismiss the law
  /// too easily, and a plan that serves only the leaders would never bring it back.
  static constexpr double tempering = 0.6;
  static constexpr double pairs_of_worlds = 48;
  static constexpr double curve_weight = 0.002;  ///< it decides only where formulas do not

  /// How one rival has fared in one world.
  struct Account {
    std::vector<double> surprises;
    double squares = 0;
    double log_likelihood = 0;
  };

  struct World {
    std::size_t truth;
    double share;  ///< among the worlds of that rival
    double noise;  ///< over the level that was fitted
    std::vector<Account> accounts;
    double error = 0;  ///< of its next measurement, in standard deviations
  };

  struct Beliefs {
    std::vector<double> weights;  ///< by rival

    void normalise() {
      const double mass = std::accumulate(weights.begin(), weights.end(), 0.0);
      for (double& weight : weights) weight /= mass;
    }
  };

  /// A rival's surprise at a measurement, and its likelihood after that.
  struct Outcome {
    double surprise;
    double log_likelihood;
  };

  void enlist_rivals(const PosteriorContents& posterior, const NewRows& rows) {
    Eigen::VectorXd positions;
    if (const auto& ranges = posterior.input_ranges;
        ranges.size() == 1 && ranges[0].second > ranges[0].first)
      positions = rows.inputs(0, rows.size()).col(0) / (ranges[0].second - ranges[0].first);
    for (const FittedFormula& fitted : posterior.formulas) {
      if (ends_.size() == most_formulas || !fitted.covariance_root || !(fitted.probability > 0))
        break;
      const auto enlist = [&](const FittedFormula& fit) {
        rivals_.emplace_back(
            WeightedFit{&fit, &posterior.noise_models[fit.noise_model], fit.probability}, rows,
            positions);
        posterior_.weights.push_back(fit.probability);
      };
      const std::size_t own = rivals_.size();
      enlist(fitted);
      for (const FittedFormula& other : fitted.alternatives) {
        if (other.probability < least_alternative) continue;
        enlist(other);
        posterior_.weights[own] -= other.probability;
      }
      for (const double weight : std::span(posterior_.weights).subspan(own))
        tempered_.weights.push_back(weight / fitted.probability *
                                    std::pow(fitted.probability, tempering));
      ends_.push_back(rivals_.size());
    }
    require(!rivals_.empty(), "a plan needs the covariance of the leading formula");
    posterior_.normalise();
    tempered_.normalise();
  }

  /// By rival, if the world gave a measurement there. One that is undefined at the row expects what
  /// the first does.
  void observe(const World& world, std::size_t row, std::vector<Outcome>& outcomes) const {
    const auto stand_in = [&](std::size_t k) { return rivals_[k].defined(row) ? k : 0; };
    const auto mean = [&](std::size_t k) {
      return rivals_[k].mean(row, world.accounts[k].surprises);
    };
    const std::size_t truth = stand_in(world.truth);
    const double y = mean(truth) + (world.error * world.noise * rivals_[truth].sd(row));
    outcomes.clear();
    for (std::size_t k = 0; k < rivals_.size(); ++k) {
      const std::size_t j = stand_in(k);
      const double sd = rivals_[j].sd(row);
      const double surprise = (y - mean(j)) / sd;
      outcomes.push_back(
          {surprise, world.accounts[k].log_likelihood - std::log(sd) +
                         rivals_[j].log_density(surprise, world.accounts[j].squares)});
    }
  }

  /// Of the formula, whatever its noise model.
  [[nodiscard]] double entropy(std::span<const Outcome> outcomes, const Beliefs& before) const {
    const double highest = std::ranges::max(outcomes, {}, &Outcome::log_likelihood).log_likelihood;
    double mass = 0;
    double moment = 0;
    std::size_t k = 0;
    for (const std::size_t end : ends_) {
      double belief = 0;
      for (; k < end; ++k)
        belief += before.weights[k] * std::exp(outcomes[k].log_likelihood - highest);
      mass += belief;
      if (belief > 0) moment += belief * std::log(belief);
    }
    return std::log(mass) - (moment / mass);
  }

  /// Expected after the rows chosen so far, and this one.
  [[nodiscard]] double entropy_after(std::optional<std::size_t> row, const Beliefs& before) const {
    std::vector<Outcome> outcomes(rivals_.size());
    double sum = 0;
    for (const World& world : worlds_) {
      if (row) observe(world, *row, outcomes);
      for (std::size_t k = 0; k < rivals_.size() && !row; ++k)
        outcomes[k].log_likelihood = world.accounts[k].log_likelihood;
      sum += before.weights[world.truth] * world.share * entropy(outcomes, before);
    }
    return std::isnan(sum) ? infinity : sum;
  }

  void measure(std::size_t row) {
    std::vector<Outcome> outcomes;
    for (World& world : worlds_) {
      observe(world, row, outcomes);
      for (std::size_t k = 0; k < rivals_.size(); ++k) {
        Account& account = world.accounts[k];
        account.surprises.push_back(outcomes[k].surprise);
        account.squares += outcomes[k].surprise * outcomes[k].surprise;
        account.log_likelihood = outcomes[k].log_likelihood;
      }
    }
    for (Rival& rival : rivals_) rival.measure(row);
  }

  int threads_;
  std::size_t rows_;
  std::vector<Rival> rivals_;
  std::vector<std::size_t> ends_;  ///< of each formula's rivals
  Beliefs posterior_;
  Beliefs tempered_;
  std::vector<World> worlds_;
  Random random_;
};

/// Whether the row lacks a known level of a category that may matter.
inline bool at_new_level(const PosteriorContents& posterior, const NewRows& rows, std::size_t row) {
  constexpr double negligible = 0.01;
  const Eigen::MatrixXd levels = rows.levels(static_cast<Eigen::Index>(row), 1);
  for (Eigen::Index c = 0; c < levels.cols(); ++c) {
    if (std::isnan(levels(0, c)) && posterior.category_probabilities[c] >= negligible) return true;
  }
  return false;
}

}  // namespace detail

SYMPOST_API std::vector<Suggestion> next_measurements(const Posterior& posterior,
                                                      const Eigen::MatrixXd& candidates,
                                                      std::size_t count,
                                                      const PredictOptions& options) {
  const detail::NewRows rows(posterior.contents(), candidates, options);
  detail::Planner planner(posterior.contents(), rows, options.threads);
  std::vector<Suggestion> plan(count);
  for (Suggestion& suggestion : plan) {
    suggestion = planner.choose();
    suggestion.new_level = detail::at_new_level(posterior.contents(), rows, suggestion.row);
  }
  return plan;
}

}  // namespace sympost
