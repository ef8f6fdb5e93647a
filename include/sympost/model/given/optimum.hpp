#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <span>
#include <sympost/model/given/waves.hpp>
#include <sympost/model/scorer.hpp>
#include <utility>
#include <vector>

namespace sympost::detail {

inline constexpr double equally_good = 1e-4;  ///< in nats

/// Finds the best constants of a formula as it is written, under one variant.
class OptimumFinder {
 public:
  /// The scorer is of these data and this vocabulary. All must outlive it.
  OptimumFinder(const Dataset& data, const Vocabulary& vocabulary, const Scorer& scorer,
                Variant variant, Random& random)
      : data_(&data),
        vocabulary_(&vocabulary),
        scorer_(&scorer),
        variant_(std::move(variant)),
        random_(&random) {}

  /// The formula's values are the user's starts, and the `hints` a catalogue's, by slot. The
  /// optimum that the starts lead to stands unless a search finds a better one.
  FormulaFits operator()(const Formula& given, std::span<const double> hints) {
    best_ = {given};
    SeparableForm form;
    form.split(given, {});
    const std::vector<double> start = given.constants();
    const auto has_start = [&](std::size_t k) { return std::isfinite(start[k]); };
    if (std::ranges::all_of(form.nonlinear(), has_start)) {
      // Solving for the linear constants ignores their starts, and may leave the basin of those.
      if (!form.nonlinear().empty() && std::ranges::all_of(form.linear(), has_start))
        offer(descend_jointly(given));
      offer(given);
    }
    if (form.nonlinear().empty()) return best_;

    std::vector<std::size_t> rows = spread_rows(data_->y, most_searched_rows);
    std::erase_if(rows, [&](auto row) { return std::ranges::binary_search(variant_.strays, row); });
    const Dataset sample = data_->subset(rows);
    const Scorer quick = scorer_of(sample);
    offer(explore(quick, given, hints));
    if (Rows::is_graded(data_->sigma)) offer(approach_error_bars(sample, given, hints));
    for (std::size_t round = 0; round < most_wave_rounds && best_.score.finite(); ++round) {
      if (!try_waves(quick, form)) break;
    }
    return best_;
  }

 private:
  static constexpr Effort each_start{.iterations = 200, .tolerance = 1e-3};
  static constexpr Effort each_wave{.starts = 4, .iterations = 50, .tolerance = 1e-3};
  static constexpr std::size_t most_searched_rows = 4000;
  static constexpr std::size_t most_wave_rounds = 30;
  static constexpr double tightening = 100;  ///< of the least error bar, from one fit to the next

  /// Polishes a start, and takes it if it is better.
  bool offer(Formula formula) {
    Score score = scorer_->score(formula, Effort::thorough(1), *random_, space_, variant_);
    if (!(score.log_evidence > best_.score.log_evidence + equally_good)) return false;
    best_ = {std::move(formula), std::move(score)};
    return true;
  }

  Formula descend_jointly(Formula formula) {
    Effort effort = Effort::thorough(1);
    effort.joint = true;
    scorer_->score(formula, effort, *random_, space_, variant_);
    return formula;
  }

  [[nodiscard]] Scorer scorer_of(const Dataset& data) const {
    return {data, *vocabulary_, scorer_->scoring()};
  }

  /// With a scorer of a sample, which has no stray rows.
  void attempt(const Scorer& scorer, Formula formula, const Effort& effort, FormulaFits& found) {
    Score score = scorer.score(formula, effort, *random_, space_, {variant_.likelihood});
    found.add(formula.constants(), std::move(score));
  }

  Formula explore(const Scorer& scorer, const Formula& given, std::span<const double> hints) {
    FormulaFits found{given};
    Effort effort = each_start;
    if (!hints.empty()) {
      Formula hinted = given;
      hinted.set_constants(hints);
      attempt(scorer, std::move(hinted), effort, found);
    }
    effort.explore = true;
    attempt(scorer, given, effort, found);
    return found.formula;
  }

  /// A few very small error bars leave a valley too narrow to descend, so they shrink in steps.
  Formula approach_error_bars(const Dataset& sample, const Formula& given,
                              std::span<const double> hints) {
    const Eigen::VectorXd bars = effective_error_bars(*data_);
    double least = median(std::span(bars.data(), bars.size()));
    const auto loosened = [&](Dataset rows) {
      rows.sigma = rows.sigma.cwiseMax(least);
      return scorer_of(rows);
    };
    Formula formula = explore(loosened(sample), given, hints);
    while (least > bars.minCoeff()) {
      loosened(*data_).score(formula, Effort::thorough(1), *random_, space_, variant_);
      least /= tightening;
    }
    return formula;
  }

  /// Returns whether another frequency fits better.
  bool try_waves(const Scorer& quick, const SeparableForm& form) {
    const Formula fitted = best_.formula;
    const std::vector<Frequency> frequencies = frequencies_of(fitted);
    if (frequencies.empty()) return false;
    Predictions predictions(scorer_->scoring().forward, vocabulary_->operators());
    Eigen::VectorXd residuals = data_->y - predictions(fitted, data_->x);
    for (const std::uint32_t row : variant_.strays) residuals[row] = 0;
    FormulaFits found{fitted};
    for (const Frequency& frequency : frequencies) {
      const Eigen::VectorXd angles =
          Evaluator<double>(vocabulary_->operators()).values(frequency.term, scorer_->inputs());
      for (Formula& start : comb_starts(fitted, frequency, angles))
        attempt(quick, std::move(start), each_start, found);
      for (Formula& start : wave_starts(fitted, frequency, angles, residuals)) {
        attempt(quick, start, each_wave, found);
        // Beside a wrong frequency, the other constants may be of no use either.
        std::vector<double> values = start.constants();
        for (const std::size_t k : form.nonlinear())
          values[k] = k == frequency.slot ? values[k] : not_a_number;
        start.set_constants(values);
        attempt(quick, std::move(start), each_wave, found);
      }
    }
    return offer(found.formula);
  }

  const Dataset* data_;
  const Vocabulary* vocabulary_;
  const Scorer* scorer_;
  Variant variant_;
  Random* random_;
  ScorerWorkspace space_;
  FormulaFits best_;
};

}  // namespace sympost::detail
