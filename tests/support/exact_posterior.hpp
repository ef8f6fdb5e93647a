#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <map>
#include <sympost/search/move.hpp>
#include <vector>

// Posteriors by brute force, which share no code with the library's enumerator or sampler, and
// checks of chains against them.
namespace exact {

using sympost::Derivation;
using Distribution = std::map<Derivation, double>;
using Visits = std::map<Derivation, std::uint64_t>;
using LogEvidence = std::function<double(const Derivation&)>;

/// Calls `visit(derivation, log_prior)`, with an unnormalised prior, for each derivation within the
/// cap and each assignment of columns.
template <class Visit>
void for_each_derivation(const sympost::Prior& prior, Visit visit) {
  const auto& rules = prior.rules().rules();
  const auto counted = [&](std::uint32_t symbol) { return symbol != prior.column_symbol(); };
  Derivation prefix;
  const auto extend = [&](const auto& self, const std::vector<std::uint32_t>& open,
                          std::size_t used, double log_prior) -> void {
    if (used + std::ranges::count_if(open, counted) > prior.max_rules()) return;
    if (open.empty()) return visit(prefix, log_prior);
    for (std::size_t id = 0; id < rules.size(); ++id) {
      if (rules[id].left != open.front() || rules[id].probability == 0) continue;
      std::vector<std::uint32_t> next = rules[id].children;
      next.insert(next.end(), open.begin() + 1, open.end());
      prefix.push_back(static_cast<sympost::RuleId>(id));
      self(self, next, used + (counted(open.front()) ? 1 : 0),
           log_prior + std::log(rules[id].probability));
      prefix.pop_back();
    }
  };
  extend(extend, {0}, 0, 0);
}

/// The evidence that the chains of a search with this seed use, remembered by derivation.
inline LogEvidence frozen_evidence(const sympost::Problem& problem, std::uint64_t seed = 1) {
  return [&problem, seed, known = Distribution(),
          space = sympost::ScorerWorkspace()](const Derivation& derivation) mutable {
    const auto [place, added] = known.try_emplace(derivation);
    if (added) {
      sympost::Formula formula = problem.prior().formula(derivation);
      place->second = problem.scorer().frozen_score(formula, seed, space).log_evidence;
    }
    return place->second;
  };
}

/// The probability of each derivation, without those whose evidence is zero.
inline Distribution posterior(const sympost::Prior& prior, const LogEvidence& log_evidence) {
  Distribution result;
  double top = -sympost::infinity;
  for_each_derivation(prior, [&](const Derivation& derivation, double log_prior) {
    const double log_mass = log_prior + log_evidence(derivation);
    if (std::isfinite(log_mass)) top = std::max(top, result[derivation] = log_mass);
  });
  double total = 0;
  for (auto& [derivation, mass] : result) total += mass = std::exp(mass - top);
  for (auto& [derivation, mass] : result) mass /= total;
  return result;
}

/// The chance of each single derivation, each length, and each rule at the root or anywhere.
template <class Weights>
std::map<std::vector<int>, double> chances_of_events(const Weights& weights) {
  double total = 0;
  for (const auto& [derivation, weight] : weights) total += static_cast<double>(weight);
  std::map<std::vector<int>, double> chances;
  for (const auto& [derivation, weight] : weights) {
    const double share = static_cast<double>(weight) / total;
    chances[{derivation.begin(), derivation.end()}] += share;
    chances[{-1, static_cast<int>(derivation.size())}] += share;
    chances[{-2, derivation[0]}] += share;
    for (auto rule = derivation.begin(); rule != derivation.end(); ++rule) {
      if (std::find(derivation.begin(), rule, *rule) == rule) chances[{-3, *rule}] += share;
    }
  }
  return chances;
}

/// The largest gap between how often independent chains saw an event and its true chance, in
/// standard errors taken from the scatter among the chains. Rare events are left out, as their
/// errors are far from normal. Valid chains stay below `tolerance`.
inline double worst_error(const Distribution& truth, const std::vector<Visits>& chains) {
  std::vector<std::map<std::vector<int>, double>> seen;
  for (const Visits& visits : chains) {
    for (const auto& visit : visits) {
      if (!truth.contains(visit.first)) return sympost::infinity;
    }
    seen.push_back(chances_of_events(visits));
  }
  const auto count = static_cast<double>(chains.size());
  double worst = 0;
  for (const auto& [event, chance] : chances_of_events(truth)) {
    if (chance < 0.02 || chance > 0.98) continue;
    double sum = 0;
    double squares = 0;
    for (auto& frequencies : seen) {
      const double gap = frequencies[event] - chance;
      sum += gap;
      squares += gap * gap;
    }
    const double variance = std::max(0.0, squares - (sum * sum / count)) / (count - 1);
    worst = std::max(worst, std::abs(sum) / std::sqrt(count * variance));
  }
  return worst;
}

/// Among a hundred events, a normal error this large has a chance below 1 in 1,000.
inline constexpr double tolerance = 4.5;

struct ChainPlan {
  std::size_t chains = 1000;
  std::size_t steps = 100;
  std::uint64_t seed = 1;
};

struct MoveCheck {
  double error = 0;  ///< `worst_error`
  double moved = 0;  ///< the share of steps that changed the state; a chain at rest proves nothing
};

/// Runs a prepared move in plain Metropolis–Hastings chains. Each starts from an exact draw, so it
/// needs no burn-in, and the move need not reach every derivation.
template <sympost::Move M>
MoveCheck check_move(M move, const sympost::Prior& prior, const Distribution& truth,
                     const ChainPlan& plan = {}) {
  std::vector<const Derivation*> states;
  std::vector<double> masses;
  for (const auto& [derivation, mass] : truth) {
    states.push_back(&derivation);
    masses.push_back(mass);
  }
  sympost::Random random(plan.seed);
  std::vector<Visits> chains(plan.chains);
  double moved = 0;
  for (Visits& visits : chains) {
    auto state = truth.find(*states[random.categorical(masses)]);
    for (std::size_t step = 0; step < plan.steps; ++step) {
      const std::optional<sympost::Proposal> proposal = move.propose(prior, state->first, random);
      const auto next = proposal ? truth.find(proposal->derivation) : truth.end();
      if (next != truth.end() && next != state &&
          random.chance(next->second / state->second * std::exp(proposal->log_ratio))) {
        state = next;
        ++moved;
      }
      ++visits[state->first];
    }
  }
  return {worst_error(truth, chains), moved / static_cast<double>(plan.chains * plan.steps)};
}

/// A move with a deliberate mistake: its ratio is off by the ratio of the derivations' lengths.
template <sympost::Move M>
struct WrongRatio {
  M move;

  std::string name() { return move.name(); }
  std::optional<sympost::Proposal> propose(const sympost::Prior& prior, const Derivation& state,
                                           sympost::Random& random) {
    std::optional<sympost::Proposal> proposal = move.propose(prior, state, random);
    if (proposal) {
      proposal->log_ratio += std::log(proposal->derivation.size()) - std::log(state.size());
    }
    return proposal;
  }
};

}  // namespace exact
