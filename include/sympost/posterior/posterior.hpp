#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <sympost/core/compiled.hpp>
#include <sympost/posterior/contents.hpp>
#include <sympost/posterior/prediction.hpp>
#include <utility>
#include <vector>

namespace sympost {

namespace detail {

SYMPOST_API Prediction predict_mixture(const PosteriorContents& posterior, const Eigen::MatrixXd& x,
                                       const PredictOptions& options);

}  // namespace detail

/// The formulas that could be behind the data, with their probabilities. `make_posterior`, `score`
/// and `read_result` make one. It never changes, so threads share it.
class Posterior {
 public:
  using Contents = PosteriorContents;

  explicit Posterior(Contents contents) : contents_(std::move(contents)) {
    detail::require(contents_.vocabulary != nullptr && !contents_.formulas.empty() &&
                        !contents_.noise_models.empty(),
                    "a posterior needs a vocabulary, a formula and a noise model");
  }

  /// In falling order of probability, without a negligible tail. Never empty.
  [[nodiscard]] const std::vector<FittedFormula>& formulas() const { return contents_.formulas; }
  [[nodiscard]] const FittedFormula& best() const { return formulas().front(); }

  /// Copies of the most probable formulas, so that `for (auto& f : fit(data).top(5))` is safe.
  [[nodiscard]] std::vector<FittedFormula> top(std::size_t count) const {
    const auto leaders = std::span(formulas()).first(std::min(count, formulas().size()));
    return {leaders.begin(), leaders.end()};
  }

  /// The best formula at each size, by rising size: each fits better than all before it, or is the
  /// most probable of all.
  [[nodiscard]] const std::vector<FittedFormula>& front() const { return contents_.front; }

  /// For each of `vocabulary().columns()`, the probability that the formula depends on it.
  [[nodiscard]] const std::vector<double>& input_probabilities() const {
    return contents_.input_probabilities;
  }

  [[nodiscard]] const std::vector<Category>& categories() const { return *contents_.categories; }
  /// For each, the probability that a constant differs by it.
  [[nodiscard]] const std::vector<double>& category_probabilities() const {
    return contents_.category_probabilities;
  }
  [[nodiscard]] const Baselines& baselines() const { return contents_.baselines; }
  [[nodiscard]] const Contents& contents() const { return contents_; }

  [[nodiscard]] const Vocabulary& vocabulary() const { return *contents_.vocabulary; }
  [[nodiscard]] const std::string& target() const { return contents_.target; }
  /// Those that the run weighed, each with its probability.
  [[nodiscard]] const std::vector<NoiseModel>& noise_models() const {
    return contents_.noise_models;
  }
  /// The most probable one of the most probable kind.
  [[nodiscard]] const NoiseModel& noise() const {
    return *std::ranges::max_element(noise_models(), {}, [&](const NoiseModel& model) {
      return std::pair(probability_of(model.kind, noise_models()), model.probability);
    });
  }
  /// The rows that are stray with 5% or more, by their lines.
  [[nodiscard]] const std::vector<Outlier>& outliers() const { return contents_.outliers; }
  /// The least and the greatest value of each input; empty for a result of format 1.
  [[nodiscard]] const std::vector<std::pair<double, double>>& input_ranges() const {
    return contents_.input_ranges;
  }
  [[nodiscard]] const Diagnostics& diagnostics() const { return contents_.diagnostics; }

  /// Of the first formula's constants, under its most probable noise model. A result file does not
  /// hold them.
  [[nodiscard]] const Draws& draws() const { return contents_.draws; }

  /// Averages over formulas and constants at each row of `x`, whose columns are those of the data.
  /// The numbers of each category's levels may follow; a row without one is of a new level.
  [[nodiscard]] Prediction predict(const Eigen::MatrixXd& x,
                                   const PredictOptions& options = {}) const {
    return detail::predict_mixture(contents_, x, options);
  }

 private:
  Contents contents_;
};

}  // namespace sympost

#ifndef SYMPOST_COMPILED
#include <sympost/posterior/prediction/predictor.hpp>
#endif
