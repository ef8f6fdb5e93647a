#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <sympost/core/math.hpp>
#include <sympost/formula/formula.hpp>
#include <sympost/model/levels/level_values.hpp>
#include <tuple>
#include <utility>
#include <vector>

namespace sympost {

/// One of the exclusive ways in which a formula may have given the data. A formula's evidence is
/// the sum over its variants.
struct Variant {
  std::uint16_t likelihood = 0;  ///< its number in `Scoring::likelihood`

  std::vector<std::uint32_t> strays;  ///< the rows that it takes to be stray, in rising order

  bool operator==(const Variant&) const = default;
  bool operator<(const Variant& other) const {
    return std::tie(likelihood, strays) < std::tie(other.likelihood, other.strays);
  }
  [[nodiscard]] std::uint64_t key() const {
    std::uint64_t hash = likelihood;
    for (const std::uint32_t row : strays) hash = detail::hash_combine(hash, row);
    return hash;
  }
  void serialize(auto& archive) { archive(likelihood, strays); }
};

/// How much work a fit is worth.
struct Effort {
  int starts = 1;
  int iterations = 15;
  double tolerance = 0.02;  ///< in nats
  double goal = infinity;   ///< a `Score::rss` that the fit gives up on when it is out of reach

  /// A fit that falls short of this log evidence is left unfinished, and gets a score that may be
  /// too high but still falls short.
  double least_evidence = -infinity;
  /// Whether to try every frequency that the rows resolve, where one has no value.
  bool scan = false;
  /// Whether to search for the best of the optima until none better turns up, in place of `starts`.
  bool explore = false;
  /// Whether linear constants descend from their values, and are not solved for at each step.
  bool joint = false;

  static Effort thorough(int starts = 12) {
    return {.starts = starts, .iterations = 1000, .tolerance = 1e-13};
  }
};

/// What came of fitting a formula under one variant.
struct Score {
  double log_evidence = -infinity;  ///< with the variant's prior probability
  double rss = infinity;            ///< under the weights of the variant's first fit
  double noise = 0;  ///< the estimated scale of the noise, or 1 if the error bars give it
  std::uint32_t rank = 0;
  Variant variant;
  double log_likelihood = -infinity;  ///< at the fit, with the variant's prior probability
  double log_scale_factor = 0;        ///< the part of the evidence that `ConstantScales` gave
  bool exact = false;                 ///< the residuals are too small to rank formulas by
  detail::LevelValues levels;

  [[nodiscard]] bool finite() const { return log_evidence > -infinity; }
  void serialize(auto& archive) {
    archive(log_evidence, rss, noise, rank, variant, log_likelihood, log_scale_factor, exact,
            levels);
  }
};

/// A formula with the best fit that is known of each of its variants.
struct FormulaFits {
  struct Other {
    std::vector<double> constants;
    Score score;
    void serialize(auto& archive) { archive(constants, score); }
  };

  Formula formula;            ///< with the constants of its most probable variant
  Score score;                ///< of that variant
  std::vector<Other> others;  ///< in the order of their variants

  /// Summed over the variants.
  [[nodiscard]] double log_evidence() const {
    double sum = score.log_evidence;
    for (const Other& other : others) sum = log_add(sum, other.score.log_evidence);
    return sum;
  }

  /// Null if the variant has not been fitted.
  [[nodiscard]] const Score* find(const Variant& variant) const {
    if (score.variant == variant) return &score;
    const auto found = std::ranges::find(others, variant, variant_of);
    return found == others.end() ? nullptr : &found->score;
  }

  /// That variant's fit alone, if there is one.
  [[nodiscard]] std::optional<FormulaFits> under(const Variant& variant) const {
    if (score.variant == variant) return FormulaFits{formula, score};
    const auto found = std::ranges::find(others, variant, variant_of);
    if (found == others.end()) return std::nullopt;
    FormulaFits alone{formula, found->score};
    alone.formula.set_constants(found->constants);
    return alone;
  }

  /// Takes in a fit of the same formula. Fits of one variant merge by their maximum.
  void add(std::vector<double> constants, Score fit) {
    const Score* known = find(fit.variant);
    if (fit.log_evidence <= (known != nullptr ? known->log_evidence : -infinity)) return;
    std::erase_if(others, [&](const Other& other) { return other.score.variant == fit.variant; });
    if (fit.log_evidence > score.log_evidence) {
      std::vector<double> before = formula.constants();
      formula.set_constants(constants);
      constants = std::move(before);
      std::swap(score, fit);
      if (fit.variant == score.variant || !fit.finite()) return;
    }
    const auto place = std::ranges::find_if(
        others, [&](const Other& other) { return fit.variant < other.score.variant; });
    others.insert(place, {std::move(constants), fit});
  }

  void merge(const FormulaFits& fits) {
    add(fits.formula.constants(), fits.score);
    for (const Other& other : fits.others) add(other.constants, other.score);
  }

  void serialize(auto& archive) { archive(formula, score, others); }

 private:
  static const Variant& variant_of(const Other& other) { return other.score.variant; }
};

}  // namespace sympost
