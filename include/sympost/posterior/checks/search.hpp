#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <span>
#include <string>
#include <sympost/posterior/checks/warnings.hpp>
#include <sympost/posterior/families/families.hpp>
#include <sympost/posterior/findings.hpp>
#include <sympost/posterior/posterior.hpp>
#include <vector>

// Whether a search can be trusted, in numbers and in plain words.
namespace sympost::detail {

/// When a run is warned of. Set so that runs which found the benchmark laws raise no warning.
struct SearchCheckTuning {
  static constexpr double other_optimum = 3;  ///< in nats
  static constexpr double disagreement = 0.35;
  /// With fewer, the halves may agree only because both began from the catalogue's models.
  static constexpr std::uint64_t fewest_evaluations = 500;
  static constexpr std::size_t spare_rows = 3;
  static constexpr double exact = 1e-9;      ///< of the target's range
  static constexpr double like_mean = 0.97;  ///< the error that hardly beats the mean's
  static constexpr std::size_t many_constants = 9;
  static constexpr double without_rivals = 0.9;  ///< a probability
  /// The probability left to unmet formulas if the halves share nothing, or if there were no
  /// rivals.
  static constexpr double most_unmet = 0.5;
  static constexpr std::size_t fewest_rivals = 100;
  static constexpr double near_cap = 0.9;  ///< of the rules
};

/// A group that left a formula in a much worse local optimum than the other has not found it.
inline bool has_found(const LedgerEntry* own, const LedgerEntry* other) {
  if (own == nullptr || other == nullptr) return own != nullptr || other == nullptr;
  const Score* rival = other->find(own->score.variant);
  return rival == nullptr ||
         own->score.log_evidence >= rival->log_evidence - SearchCheckTuning::other_optimum;
}

/// Compares the posteriors that the two groups would each have given alone. Both take a spelling's
/// final prior and evidence, so that they differ only in what they found.
inline void compare_groups(const Findings& findings, std::span<const Spelling> spellings,
                           std::span<const Family> families, Diagnostics& diagnostics) {
  if (!findings.run.groups_independent || findings.groups[0].empty() ||
      findings.groups[1].empty()) {
    return;
  }
  std::array<std::vector<double>, 2> masses;
  masses.fill(std::vector(families.size(), -infinity));
  for (std::size_t i = 0; i < families.size(); ++i) {
    if (families[i].surface) masses[0][i] = masses[1][i] = families[i].log_posterior();
    for (const std::size_t member : families[i].members) {
      const std::uint64_t key = spellings[member].formula.key();
      const std::array entries{findings.groups[0].find(key), findings.groups[1].find(key)};
      for (const int group : {0, 1}) {
        if (!has_found(entries[group], entries[1 - group])) continue;
        masses[group][i] = log_add(masses[group][i], spellings[member].log_posterior());
      }
    }
  }
  const std::array totals{log_sum_exp(masses[0]), log_sum_exp(masses[1])};
  double missing = 0;
  double distance = 0;
  for (std::size_t i = 0; i < families.size(); ++i) {
    const double first = std::exp(masses[0][i] - totals[0]);
    const double second = std::exp(masses[1][i] - totals[1]);
    distance += std::abs(first - second) / 2;
    if (std::min(masses[0][i], masses[1][i]) == -infinity) missing += (first + second) / 2;
  }
  // If nothing that one group found is of any weight, the sums are NaN and the groups share
  // nothing.
  diagnostics.missing_mass = missing < 1 ? missing : 1;
  diagnostics.disagreement = distance < 1 ? distance : 1;
}

/// No search can improve on a short formula that gives every row to nine digits, with rows to
/// spare.
inline bool fits_exactly(const Dataset& data, const FittedFormula& fitted) {
  return data.rows() >= fitted.constants.size() + SearchCheckTuning::spare_rows &&
         fitted.constants.size() < SearchCheckTuning::many_constants &&
         fitted.rmse < SearchCheckTuning::exact * (data.y.maxCoeff() - data.y.minCoeff());
}

/// An engine that leaves the grammar seeks one answer, and may have met no rival to it.
inline bool met_few_rivals(const Diagnostics& diagnostics) {
  return diagnostics.run.prior_by_size && !diagnostics.run.by_engine.empty() &&
         diagnostics.formulas_met < SearchCheckTuning::fewest_rivals;
}

/// A formula that only one half of the search found is a sign of as good ones that neither did.
inline double unmet_probability(const Diagnostics& diagnostics, bool exact) {
  using Tuning = SearchCheckTuning;
  if (met_few_rivals(diagnostics)) return Tuning::most_unmet;
  if (exact || diagnostics.run.exhausted) return 0;
  const double excess = diagnostics.disagreement.value_or(0) - Tuning::disagreement;
  return Tuning::most_unmet * std::max(0.0, excess) / (1 - Tuning::disagreement);
}

/// Of an unmet formula, nothing is known, and so not whether it uses an input.
inline void leave_room_for_unmet(Posterior::Contents& contents, double unmet) {
  contents.diagnostics.unmet = unmet;
  for (auto* list : {&contents.formulas, &contents.front}) {
    for (FittedFormula& fitted : *list) {
      fitted.probability *= 1 - unmet;
      for (FittedFormula& other : fitted.alternatives) other.probability *= 1 - unmet;
    }
  }
  for (auto* list : {&contents.input_probabilities, &contents.category_probabilities}) {
    for (double& probability : *list) probability = std::lerp(probability, 0.5, unmet);
  }
}

/// `longer_helps` is false where the fault lies with the model.
inline void judge_run(Diagnostics& diagnostics, bool exact, bool longer_helps) {
  const RunRecord& run = diagnostics.run;
  if (run.interrupted) diagnostics.notes.emplace_back("the search was stopped early");
  if (run.thoroughness < 1)
    diagnostics.notes.emplace_back("so short a run is hurried, and its probabilities are rough");
  if (!run.checkpoint_error.empty())
    diagnostics.warnings.push_back("the checkpoint was not saved: " + run.checkpoint_error);
  if (run.rescored) {
    diagnostics.notes.emplace_back(
        "the checkpoint was made under other defaults, as by an earlier release, so its formulas "
        "were scored again "
        "and the engines started afresh from them");
  }
  if (run.prior_by_size) {
    diagnostics.notes.emplace_back(
        "the engine leaves the grammar, so the prior depends only on a formula's size");
  }
  if (met_few_rivals(diagnostics)) {
    diagnostics.warnings.push_back("the engine met only " +
                                   std::to_string(diagnostics.formulas_met) +
                                   " formulas, so half of the probability is left to others");
    return;
  }
  if (run.exhausted) return;
  if (!run.groups_independent) {
    diagnostics.warnings.push_back(
        "the enumeration was cut short after " + std::to_string(run.evaluations) +
        " formulas, so the probabilities leave out all that it did not reach; run longer, or allow "
        "fewer rules");
  } else if (diagnostics.disagreement.value_or(0) > SearchCheckTuning::disagreement && !exact) {
    diagnostics.warnings.push_back(
        std::string(longer_helps ? "the search was too short" : "the search did not settle") +
        ": two independent halves of it disagree about " +
        percent_text(diagnostics.disagreement.value_or(0)) +
        " of the probability, so better formulas may be missing" +
        (longer_helps ? "; run longer" : ""));
  } else if (run.evaluations < SearchCheckTuning::fewest_evaluations && !exact) {
    diagnostics.warnings.push_back(std::string("the search was too short to check itself") +
                                   (longer_helps ? "; run longer" : ""));
  }
}

/// Why the posterior holds no law; empty if it may.
inline std::string lack_of_law(const Problem& problem, std::span<const FittedFormula> formulas) {
  double constant = 0;
  for (const FittedFormula& fitted : formulas) {
    if (!fitted.formula.uses_any_column()) constant += fitted.probability;
  }
  const FittedFormula& best = formulas[0];
  const Dataset& data = problem.data();
  if (constant > 0.5 || !best.formula.uses_any_column()) {
    return in_quotes(data.target) + " is best described as a constant, whatever the inputs";
  }
  if (best.name == response_surface_name)
    return "a long sum of small effects fits better than any short formula";
  const bool unweighted =
      data.sigma.size() == 0 && best.strays.empty() &&
      problem.scorer().scoring().likelihood.parts()[best.noise_model].likelihood.kind ==
          NoiseKind::gaussian;
  const Eigen::VectorXd deviations = data.y.array() - data.y.mean();
  if (unweighted &&
      best.rmse * std::sqrt(data.y.size()) > SearchCheckTuning::like_mean * deviations.norm()) {
    return "the first formula fits hardly better than the mean of " + in_quotes(data.target);
  }
  if (best.constants.size() >= SearchCheckTuning::many_constants &&
      best.probability < SearchCheckTuning::without_rivals) {
    return "the first formula needs " + std::to_string(best.constants.size()) +
           " constants and has close rivals, so it is probably only an approximation";
  }
  return {};
}

/// `rules` is the length of the first formula's derivation.
inline void judge_search(const Problem& problem, Posterior::Contents& contents, std::size_t rules) {
  using Tuning = SearchCheckTuning;
  Diagnostics& diagnostics = contents.diagnostics;
  const FittedFormula& best = contents.formulas[0];
  const bool misdescribed = warn_of_noise(problem, contents);
  if (const std::size_t rows = problem.data().rows();
      rows < best.constants.size() + Tuning::spare_rows) {
    diagnostics.warnings.push_back("with only " + std::to_string(rows) +
                                   " rows, the leading formula may fit by chance; measure more");
  }
  const std::size_t cap = problem.prior().max_rules();
  if (problem.prior().stated_max_rules() == 0 &&
      static_cast<double>(rules) > Tuning::near_cap * static_cast<double>(cap)) {
    diagnostics.warnings.push_back("the first formula takes " + std::to_string(rules) +
                                   " rules, and the default cap is " + std::to_string(cap) +
                                   "; allow more rules");
  }
  const std::string cause = lack_of_law(problem, contents.formulas);
  if (!cause.empty()) diagnostics.warnings.push_back("no law was found: " + cause);
  warn_of_formulas(problem, contents, WarningTuning::noticeable);
  const bool exact = fits_exactly(problem.data(), best);
  leave_room_for_unmet(contents, unmet_probability(diagnostics, exact));
  judge_run(diagnostics, exact,
            !misdescribed && best.formula.uses_any_column() && best.name != response_surface_name);
}

}  // namespace sympost::detail
