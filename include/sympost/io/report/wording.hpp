#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <string>
#include <sympost/core/read_number.hpp>
#include <sympost/core/subset.hpp>
#include <sympost/io/export/rounding.hpp>
#include <sympost/model/dataset.hpp>
#include <sympost/posterior/level_table.hpp>
#include <sympost/posterior/posterior.hpp>
#include <sympost/posterior/test_errors.hpp>
#include <vector>

// A posterior's figures in words, for the report and for programs that print their own tables.
namespace sympost {

/// Any less would round to 0.0%.
inline constexpr double least_shown_probability = 0.0005;

/// A percentage that never rounds doubt away.
inline std::string probability_text(double share) {
  if (share >= 1 - least_shown_probability) return share >= 1 ? "100%" : ">99.9%";
  if (share < least_shown_probability) return share > 0 ? "<0.1%" : "0%";
  const long tenths = std::lround(1000 * share);
  return std::to_string(tenths / 10) + '.' + std::to_string(tenths % 10) + '%';
}

/// "1,200 rows".
inline std::string count_text(std::uint64_t count, const std::string& noun) {
  std::string text = std::to_string(count);
  for (std::size_t end = text.size(); end > 3; end -= 3) text.insert(end - 3, 1, ',');
  return text + ' ' + noun + (count == 1 ? "" : "s");
}

/// A constant's value, standard error and 95% interval.
inline std::array<std::string, 3> constant_texts(const FittedConstant& constant) {
  const auto rounded = [&](double x) { return rounded_to_error(x, constant.sd.value_or(0)); };
  if (!constant.sd || !constant.lower || !constant.upper) {
    return {rounded(constant.value), "unknown", "not determined by the data"};
  }
  return {rounded(constant.value), rounded(*constant.sd),
          rounded(*constant.lower) + " to " + rounded(*constant.upper)};
}

inline bool has_units(const FittedFormula& fitted) {
  return std::ranges::any_of(fitted.constants, [](auto& k) { return !k.unit.empty(); });
}

inline std::string unit_text(const FittedConstant& constant) {
  return constant.unit.empty() ? "unknown" : constant.unit;
}

/// The fewest digits, from four, to which all constants can be rounded without changing the RMSE by
/// 1%. Constants that nearly cancel need many.
inline int faithful_digits(const FittedFormula& fitted, const Dataset& data) {
  constexpr Eigen::Index sample_rows = 2000;
  constexpr int least_digits = 4;
  constexpr double allowed_change = 0.01;
  constexpr double rounding_error = 1e-13;  // of the target, for a formula that fits exactly
  std::vector<Eigen::Index> rows = detail::random_subset(data.y.size(), sample_rows);
  std::erase_if(rows,
                [&](Eigen::Index row) { return std::ranges::binary_search(fitted.strays, row); });
  const Dataset sample = data.subset(rows);
  const auto distance = [&](const FittedFormula& f) {
    const Eigen::VectorXd residuals = f.on(sample) - sample.y;
    return residuals.stableNorm();
  };
  const double exact = distance(fitted);
  const double tolerance = (allowed_change * exact) + (rounding_error * sample.y.stableNorm());
  FittedFormula rounded = fitted;
  int digits = least_digits;
  for (; digits < std::numeric_limits<double>::max_digits10; ++digits) {
    std::vector<double> values = fitted.formula.constants();
    for (double& value : values) {
      detail::read_number(detail::number_text(value, digits), value);
    }
    rounded.formula.set_constants(values);
    if (std::abs(distance(rounded) - exact) <= tolerance) break;
  }
  return digits;
}

/// The formula with no more digits than it needs to keep its RMSE.
inline std::string readable_text(const FittedFormula& fitted, const Dataset& data) {
  return to_text(fitted.formula, *fitted.vocabulary, {.digits = faithful_digits(fitted, data)});
}

/// Such as "Vmax by treatment"; empty if all constants are shared.
inline std::string differing_text(const FittedFormula& fitted) {
  std::string text;
  for (const LevelConstants& part : fitted.by_level.categories) {
    std::string names;
    for (Eigen::Index k = 0; k < part.spread.size(); ++k) {
      if (part.differs(k)) names += (names.empty() ? "" : ", ") + fitted.constants[k].name;
    }
    text += (text.empty() ? "" : "; ") + names + " by " + (*fitted.categories)[part.category].name;
  }
  return text;
}

/// One line, or none if the table has no baselines.
inline std::vector<std::string> baselines_text(const Posterior& posterior) {
  const auto [linear, log_linear] = posterior.baselines();
  if (std::isnan(linear)) return {};
  const auto text = [](double rmse) { return rounded_to_error(rmse, rmse / 100); };
  return {"A linear fit has an RMSE of " + text(linear) +
          (std::isnan(log_linear) ? "." : ", and a log-linear one " + text(log_linear) + ".")};
}

inline std::string overdispersion_text(const CountLaw& law) {
  const auto [even, growing] = law.dispersion;
  if (law.of_trials)
    return "overdispersed, with a correlation of " + detail::number_text(growing, 2) +
           " among a row's trials";
  return "overdispersed counts, with " +
         (even > 0
              ? detail::number_text(1 + even, 2) + " times Poisson's variance"
              : "a further scatter of " + detail::number_text(100 * std::sqrt(growing), 2) + "%");
}

inline std::string noise_text(const NoiseModel& noise) {
  const double scatter = noise.level * std::sqrt(1 + noise.process_variance);
  const std::string level = rounded_to_error(scatter, scatter / 10);
  const std::string share = detail::number_text(100 * scatter, 3) + "% of the value";
  std::string text;
  switch (noise.kind) {
    case NoiseKind::gaussian:
      text = "Gaussian, with a standard deviation of " + level;
      break;
    case NoiseKind::student:
      text = "Student's t with " + detail::number_text(noise.degrees, 3) +
             " degrees of freedom and a scale of " + level;
      break;
    case NoiseKind::relative:
      text = "Gaussian, " + share;
      break;
    case NoiseKind::lognormal:
      text = "lognormal, " + share;
      break;
    case NoiseKind::growing:
      text = "growing: " + share + " above " + detail::number_text(noise.link.knee, 3) +
             ", and even below";
      break;
    case NoiseKind::correlated:
      text = "correlated from row to row, " +
             (noise.link.identity() ? "with a standard deviation of " + level : share);
      if (noise.known) return text + " (with the error bars as its white part)";
      break;
    case NoiseKind::widened:
      text = "Gaussian, and wider than the error bar of " + level;
      break;
    case NoiseKind::poisson:
      return "Poisson counts";
    case NoiseKind::binomial:
      return "binomial";
    case NoiseKind::overdispersed:
      return overdispersion_text(noise.counts.value_or(CountLaw()));
    case NoiseKind::custom:
      return noise.known ? "your own likelihood" : "your own likelihood, with a scale of " + level;
  }
  if (!noise.known) return text + " (estimated)";
  if (noise.sigma_name.empty()) return text + " (given)";
  return text + " (the median of " + detail::in_quotes(noise.sigma_name) + ")";
}

/// The most probable noise, and the probability of each kind if there was a choice.
inline std::vector<std::string> noise_text(const Posterior& posterior) {
  std::vector<std::string> lines{noise_text(posterior.noise())};
  std::string kinds;
  for (std::size_t k = 0; k < noise_kind_names.size(); ++k) {
    const auto kind = static_cast<NoiseKind>(k);
    const auto count = std::ranges::count(posterior.noise_models(), kind, &NoiseModel::kind);
    if (count == 0 || count == std::ssize(posterior.noise_models())) continue;
    kinds += (kinds.empty() ? "Probabilities: " : ", ") + std::string(noise_kind_names[k]) + " " +
             probability_text(probability_of(kind, posterior.noise_models()));
  }
  if (!kinds.empty()) lines.push_back(kinds + ".");
  return lines;
}

/// A model's name with its first synonyms; empty if it has none.
inline std::string model_text(const FittedFormula& fitted) {
  constexpr std::size_t most = 3;
  std::string text;
  for (std::size_t i = 0; i < std::min(most, fitted.synonyms.size()); ++i)
    text += (i == 0 ? " (also " : ", ") + fitted.synonyms[i];
  return fitted.name + text + (text.empty() ? "" : ")");
}

inline std::string rmse_text(double rmse) {
  return std::isfinite(rmse) ? rounded_to_error(rmse, rmse / 100) : "undefined";
}

/// How the posterior as a whole predicts further data.
inline std::string test_text(const Posterior& posterior, const Dataset& test) {
  const auto errors = test_errors(posterior, test);
  return count_text(errors.rows, "row") + (test.source.empty() ? "" : " of " + test.source) +
         ": RMSE " + rmse_text(errors.rmse) + ", and " + probability_text(errors.coverage) +
         " inside the " + detail::number_text(100 * errors.level, 4) + "% intervals.";
}

/// Sentences on how much was searched, and how far the search can be trusted. None if the formulas
/// were given.
inline std::vector<std::string> search_text(const Diagnostics& diagnostics,
                                            const std::string& noun = "formula") {
  const RunRecord& run = diagnostics.run;
  if (run.by_engine.empty()) return {};
  std::string work =
      count_text(run.evaluations, "proposal") + " in " + rounded_to_error(run.seconds, 1) + " s";
  if (run.ranks > 1) work += " on " + count_text(run.ranks, "MPI rank");
  work += ", with seed " + std::to_string(run.seed) + "; " +
          count_text(diagnostics.formulas_met, "distinct " + noun) + " kept.";
  std::vector<std::string> lines{work};
  if (run.resumed_from > 0) {
    lines.push_back("The checkpoint held " + count_text(run.resumed_from, "proposal") + ".");
  }
  if (run.exhausted) lines.emplace_back("Nothing was left to propose.");
  if (diagnostics.disagreement && diagnostics.missing_mass) {
    lines.push_back("Its two independent halves agree on " +
                    probability_text(1 - *diagnostics.disagreement) + " of the probability; " +
                    probability_text(*diagnostics.missing_mass) + " was found by only one.");
  }
  return lines;
}

}  // namespace sympost
