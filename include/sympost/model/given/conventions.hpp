#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>
#include <span>
#include <sympost/model/least_squares/sites.hpp>
#include <sympost/model/scorer.hpp>
#include <utility>
#include <vector>

namespace sympost::detail {

/// The constants that are used once, as a term of an angle.
inline std::vector<std::size_t> phases_of(const Formula& formula) {
  ConstantSites tree;
  tree.prepare(formula);
  std::vector<std::size_t> slots;
  for (std::size_t i = 0; i < formula.size(); ++i) {
    const Node& node = formula.code()[i];
    if (node.op != Op::constant) continue;
    const ConstantSite site = tree.locate(i);
    const auto same = [&](const Node& n) { return n.op == Op::constant && n.index == node.index; };
    if (site.product == i && tree.in_angle(site) &&
        std::ranges::count_if(formula.code(), same) == 1)
      slots.push_back(node.index);
  }
  return slots;
}

/// Brings each phase within half a turn of the middle of its prior, of its start or of 0.
inline void wrap_phases(Formula& formula, std::span<const double> start, const Scorer& scorer) {
  std::vector<double> values = formula.constants();
  for (const std::size_t k : phases_of(formula)) {
    const ConstantPrior prior = scorer.prior_of(formula.constant_nodes()[k]);
    const double half = std::min(std::numbers::pi, (prior.upper - prior.lower) / 2);
    double centre = std::isfinite(start[k]) ? start[k] : 0;
    if (prior.shape == ConstantPrior::Shape::normal) centre = prior.location;
    centre = std::max(std::min(centre, prior.upper - half), prior.lower + half);
    values[k] = centre + std::remainder(values[k] - centre, 2 * std::numbers::pi);
  }
  formula.set_constants(values);
}

/// Chooses among the values that give one curve: those in the order of the starts and nearest to
/// them, then with positive widths and rates, then with positive amplitudes, and with like terms in
/// rising order.
class Conventions {
 public:
  /// `start` has NaN where there is none. The scorer must outlive it.
  Conventions(const Scorer& scorer, const Formula& formula, std::vector<double> start)
      : scorer_(&scorer), start_(std::move(start)), phases_(phases_of(formula)) {
    form_.split(formula, {});
    find_like_terms(formula);
  }

  /// To the fit of one variant.
  void apply(FormulaFits& fits) {
    if (form_.nonlinear().empty()) return;
    variant_ = fits.score.variant;
    Formula settled = fits.formula;
    const double log_evidence = settle(settled);
    for (std::size_t pass = 0; pass < start_.size() * start_.size(); ++pass) {
      const auto moves = neighbours(settled.constants());
      const bool moved = std::ranges::any_of(moves, [&](const std::vector<double>& values) {
        Formula trial = settled;
        trial.set_constants(values);
        if (!(std::abs(settle(trial) - log_evidence) < same_evidence) ||
            !(demerits(trial) < demerits(settled))) {
          return false;
        }
        settled = std::move(trial);
        return true;
      });
      if (!moved) break;
    }
    Score score = scorer_->score(settled, Effort::thorough(1), random_, space_, variant_);
    if (score.log_evidence > fits.score.log_evidence - same_evidence)
      fits = {std::move(settled), std::move(score)};
  }

 private:
  static constexpr double same_evidence = 1e-4;
  static constexpr double distance_steps = 1000;  ///< so that rounding decides nothing

  using Slots = std::vector<std::size_t>;

  /// Solves for the linear constants.
  double settle(Formula& formula) {
    wrap_phases(formula, start_, *scorer_);
    return scorer_->score(formula, {.iterations = 0}, random_, space_, variant_).log_evidence;
  }

  /// Pairs of terms of one sum that differ only in their constants, such as two peaks.
  void find_like_terms(const Formula& formula) {
    ConstantSites tree;
    tree.prepare(formula);
    std::vector<std::span<const Node>> terms;
    for (std::size_t i = 0; i < formula.size(); ++i) {
      if (tree.is_sum(i) || !tree.is_sum(tree.parent(i))) continue;
      terms.push_back(tree.subtree(i));
    }
    const auto alike = [](const Node& a, const Node& b) {
      return a.op == b.op && (a.op == Op::constant || (a.index == b.index && a.value == b.value));
    };
    for (std::size_t b = 0; b < terms.size(); ++b) {
      for (std::size_t a = 0; a < b; ++a) {
        if (!std::ranges::equal(terms[a], terms[b], alike)) continue;
        std::pair<Slots, Slots> slots;
        for (std::size_t i = 0; i < terms[a].size(); ++i) {
          const std::size_t slot = terms[a][i].index;
          if (terms[a][i].op != Op::constant || slot == terms[b][i].index ||
              std::ranges::count(form_.nonlinear(), slot) == 0) {
            continue;
          }
          slots.first.push_back(slot);
          slots.second.push_back(terms[b][i].index);
        }
        if (!slots.first.empty()) like_terms_.push_back(std::move(slots));
      }
    }
  }

  /// One or two signs turned, a phase moved by half a turn, or two like terms exchanged.
  [[nodiscard]] std::vector<std::vector<double>> neighbours(const std::vector<double>& at) const {
    std::vector<std::vector<double>> moves;
    for (const auto& [first, second] : like_terms_) {
      std::vector<double>& values = moves.emplace_back(at);
      for (std::size_t i = 0; i < first.size(); ++i) {
        values[first[i]] = at[second[i]];
        values[second[i]] = at[first[i]];
      }
    }
    for (const std::size_t k : form_.nonlinear()) {
      if (!has_wrong_sign(at, k)) continue;
      for (const std::size_t other : form_.nonlinear()) {
        std::vector<double>& values = moves.emplace_back(at);
        values[k] = -at[k];
        values[other] = -at[other];
      }
    }
    for (const std::size_t k : phases_) moves.emplace_back(at)[k] += std::numbers::pi;
    return moves;
  }

  [[nodiscard]] bool has_wrong_sign(std::span<const double> values, std::size_t k) const {
    if (std::isfinite(start_[k]) && start_[k] != 0) return (values[k] < 0) != (start_[k] < 0);
    return values[k] < 0 && std::ranges::count(phases_, k) == 0;
  }

  /// The gravest first.
  [[nodiscard]] std::array<std::ptrdiff_t, 5> demerits(const Formula& formula) const {
    const std::vector<double> values = formula.constants();
    double distance = 0;  // a constant that changed sign counts 1
    for (std::size_t k = 0; k < values.size(); ++k) {
      if (std::isnan(start_[k]) || start_[k] == values[k]) continue;
      distance += std::abs(values[k] - start_[k]) / (std::abs(values[k]) + std::abs(start_[k]));
    }
    const auto wrong = [&](std::size_t k) { return has_wrong_sign(values, k); };
    const auto falling = [&](const auto& slots) {
      return values[slots.first[0]] > values[slots.second[0]];
    };
    const auto against_starts = [&](const auto& slots) {
      const double rise = start_[slots.second[0]] - start_[slots.first[0]];
      return falling(slots) ? rise > 0 : rise < 0;
    };
    return {std::ranges::count_if(like_terms_, against_starts),
            std::lround(distance * distance_steps), std::ranges::count_if(form_.nonlinear(), wrong),
            std::ranges::count_if(form_.linear(), wrong),
            std::ranges::count_if(like_terms_, falling)};
  }

  const Scorer* scorer_;
  std::vector<double> start_;
  Slots phases_;
  Variant variant_;
  SeparableForm form_;
  std::vector<std::pair<Slots, Slots>> like_terms_;  ///< their nonlinear constants
  ScorerWorkspace space_;
  Random random_;
};

}  // namespace sympost::detail
