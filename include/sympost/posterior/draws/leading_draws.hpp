#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string>
#include <sympost/core/random.hpp>
#include <sympost/posterior/contents.hpp>
#include <sympost/posterior/families/families.hpp>
#include <sympost/posterior/prediction/student_mixture.hpp>

namespace sympost::detail {

/// Independent draws from the linearised posterior, within the bounds.
inline Draws linearised_draws(const Scorer& scorer, const Family& family,
                              const FittedFormula& fitted, std::uint64_t seed) {
  constexpr int chains = 4;
  constexpr int length = 1000;
  constexpr int most_tries = 100;
  const Eigen::MatrixXd& root = *fitted.covariance_root;
  const auto nodes = family.formula.constant_nodes();
  Random random(seed, fitted.formula.key());
  Draws draws(chains, length, root.rows());
  for (int i = 0; i < chains * length && root.rows() > 0; ++i) {
    auto draw = draws(i / length, i % length);
    bool inside = false;
    for (int tries = 0; tries < most_tries && !inside; ++tries) {
      const double factor = student_factor(fitted.degrees, random.uniform());
      draw.setZero();
      for (const auto column : root.colwise()) draw += factor * random.normal() * column;
      inside = true;
      for (const Node& node : nodes) {
        const ConstantPrior prior = scorer.prior_of(node);
        const double value = draw[node.index] + fitted.constants[node.index].value;
        inside = inside && prior.allows(value);
        draw[node.index] = std::clamp(value, prior.lower, prior.upper);
      }
    }
  }
  return draws;
}

/// Gives a posterior the draws of its first formula, and says if its intervals are in doubt.
inline void add_leading_draws(const Scorer& scorer, const Family& family, std::uint64_t seed,
                              PosteriorContents& contents) {
  const SampledConstants* sampled = family.sample_of(family.score.variant);
  contents.draws = sampled != nullptr
                       ? sampled->draws
                       : linearised_draws(scorer, family, contents.formulas[0], seed);
  if (sampled != nullptr && !sampled->converged()) {
    contents.diagnostics.warnings.push_back(
        "the chains over the first formula's constants disagree (R-hat " +
        number_text(sampled->r_hat, 3) +
        "), so its intervals are rough: very different values fit about as well");
  } else if (family.nonlinear && family.samples.empty()) {
    contents.diagnostics.notes.emplace_back(
        "The first formula's intervals are linearised, as sampling its constants would take too "
        "long beside this run.");
  }
}

}  // namespace sympost::detail
