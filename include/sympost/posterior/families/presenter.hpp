#pragma once

#include <algorithm>
#include <cstddef>
#include <sympost/model/given/conventions.hpp>
#include <sympost/posterior/families/customary.hpp>
#include <sympost/posterior/families/named_factors.hpp>
#include <sympost/posterior/families/refitter.hpp>
#include <utility>
#include <vector>

namespace sympost::detail {

/// Gives the leading families the spellings and the digits in which they are shown.
class Presenter {
  using Tuning = ReadingTuning;

 public:
  Presenter(const Problem& problem, ReadingBudget budget, Refitter& fits, int threads)
      : problem_(&problem), budget_(budget), fits_(&fits), threads_(threads) {}

  void respell_leaders(std::vector<Family>& families) {
    if (!problem_->data().categories.empty()) {
      return parallel_for(std::min(budget_.for_rows(Tuning::polished), families.size()), threads_,
                          [&](std::size_t i) { respell_with_levels(families[i]); });
    }
    const std::size_t count = budget_.for_rows(Tuning::respelled) + Tuning::always_respelled;
    for (std::size_t i = 0; i < std::min(count, families.size()); ++i)
      respell(families[i].formula, i < budget_.for_rows(Tuning::weighed));
  }

  /// Converges the spellings that are shown first to all the digits that are printed.
  void polish_leaders(std::vector<Family>& families) {
    parallel_for(std::min(budget_.for_rows(Tuning::polished), families.size()), threads_,
                 [&](std::size_t i) {
                   fits_->refit(families[i], i == 0 ? Tuning::polish_first : Tuning::polish);
                 });
  }

  /// An exact fit shows the fractions that its exponents came to, and joins a family that has them.
  void snap_leaders(std::vector<Family>& families) {
    if (!problem_->prior().has_default_skeleton()) return;
    for (std::size_t i = std::min(budget_.for_rows(Tuning::polished), families.size()); i-- > 0;) {
      Family& family = families[i];
      if (!family.score.exact || std::ranges::any_of(family.formula.code(), &Node::name)) continue;
      algebra::Sum sum = algebra::to_sum(family.formula);
      if (!algebra::snap_exponents(sum)) continue;
      Formula snapped = canonical(algebra::to_formula(sum));
      Score score = fits_->score(snapped, Tuning::polish, family.score.variant);
      if (!score.exact) continue;
      const auto twin = std::ranges::find(families, snapped.key(),
                                          [](const Family& f) { return f.formula.key(); });
      if (twin != families.end()) {
        twin->log_prior = log_add(twin->log_prior, family.log_posterior() - twin->log_evidence());
        twin->members.insert(twin->members.end(), family.members.begin(), family.members.end());
        families.erase(families.begin() + static_cast<std::ptrdiff_t>(i));
      } else {
        family.log_prior = family.log_posterior() - score.log_evidence;
        static_cast<FormulaFits&>(family) = {std::move(snapped), std::move(score)};
      }
    }
  }

 private:
  /// A user's own grammar and a catalogue keep their spellings.
  void respell(Formula& formula, bool drop_signs) const {
    const Prior& prior = problem_->prior();
    const bool listed = prior.experts().find(formula) != nullptr;
    if (!listed && prior.has_default_skeleton())
      formula = algebra::customary_spelling(formula, problem_->data());
    if (!listed && !prior.has_default_skeleton() && !prior.skeletons().empty()) {
      formula = algebra::without_repeated_coefficients(formula, [&](const Node& constant) {
        return problem_->scorer().prior_of(constant) == ConstantPrior();
      });
    }
    // Only its values can show whether a function from the table is odd or even.
    const bool calls = prior.has_default_skeleton() &&
                       std::ranges::count(formula.code(), Op::call1, &Node::op) > 0;
    if ((listed || calls) && drop_signs)
      algebra::drop_idle_signs(formula, problem_->scorer().inputs(),
                               prior.vocabulary().operators());
  }

  /// Offsets belong to one spelling's constants, so another is fitted anew, and must be as good.
  void respell_with_levels(Family& family) {
    Spelling other = family;
    respell(other.formula, true);
    other.score = fits_->score(other.formula, Tuning::refit, family.score.variant, thread_number());
    // A repeated coefficient flatters the likelihood by shrinking offsets, so the residuals decide.
    const bool folded = other.formula.constant_count() < family.formula.constant_count() &&
                        other.score.finite() &&
                        other.score.rss <= Tuning::folding_loss * family.score.rss;
    if (folded) {
      other.log_prior = family.log_posterior() - other.log_evidence();
      static_cast<Spelling&>(family) = std::move(other);
      return;
    }
    if (!(other.score.log_likelihood > family.score.log_likelihood - Tuning::respelling_loss))
      return;
    if (problem_->prior().experts().find(other.formula) != nullptr) {
      Conventions(problem_->scorer(), other.formula,
                  std::vector(other.formula.constant_count(), not_a_number))
          .apply(other);
    }
    // Its constants have their own price, which the prior makes up for.
    other.log_prior -= other.score.log_scale_factor - family.score.log_scale_factor;
    static_cast<Spelling&>(family) = std::move(other);
  }

  const Problem* problem_;
  ReadingBudget budget_;
  Refitter* fits_;
  int threads_;
};

}  // namespace sympost::detail
