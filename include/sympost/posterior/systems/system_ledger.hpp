#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <map>
#include <sympost/core/ranking.hpp>
#include <sympost/model/rates/rate_problem.hpp>
#include <vector>

namespace sympost::detail {

/// The systems that a search has met. Each has its best fit from one start for each trajectory, and
/// its best from more. Recording a fit again changes nothing.
class SystemLedger {
 public:
  static constexpr std::size_t kept = 500;  ///< of each kind

  /// The best log posterior of any fit of this system, whole or, unless `whole`, cut. NaN if it was
  /// never tried.
  [[nodiscard]] double tried(std::uint64_t key, bool whole) const {
    const auto found = tried_.find(key);
    if (found == tried_.end()) return not_a_number;
    return whole ? found->second[1] : std::max(found->second[0], found->second[1]);
  }

  /// Null if it is not among those that are kept.
  [[nodiscard]] const SystemFit* find(std::uint64_t key, bool whole) const {
    const SystemFit* best = nullptr;
    for (std::size_t kind = whole ? 1 : 0; kind < 2; ++kind) {
      const auto found = fits_[kind].find(key);
      if (found == fits_[kind].end()) continue;
      if (best == nullptr || found->second.log_posterior() > best->log_posterior())
        best = &found->second;
    }
    return best;
  }

  /// Each system once, by falling posterior: with its whole fit, or else with its better one.
  [[nodiscard]] std::vector<const SystemFit*> ranked(bool whole) const {
    std::vector<const SystemFit*> all;
    for (std::size_t kind = whole ? 1 : 0; kind < 2; ++kind) {
      for (const auto& [key, fit] : fits_[kind]) {
        if (find(key, whole) == &fit) all.push_back(&fit);
      }
    }
    sort_falling(all, [](const SystemFit* fit) { return fit->log_posterior(); });
    return all;
  }

  /// Returns by how much it beats the fit that was known.
  double record(const SystemFit& fit) {
    const std::uint64_t key = fit.system.key();
    const std::size_t kind = fit.whole() ? 1 : 0;
    if (fit.whole() && fit.finite() && fit.system.flows.empty()) record_optimum(fit);
    double& known = tried_.try_emplace(key, std::array{-infinity, -infinity}).first->second[kind];
    if (!(fit.log_posterior() > known)) return 0;
    fits_[kind].insert_or_assign(key, fit);
    const double before = std::exchange(known, fit.log_posterior());
    return known - before;
  }

  void prune() {
    for (auto& fits : fits_) {
      if (fits.size() < 2 * kept) continue;
      std::vector<double> scores;
      for (const auto& [key, fit] : fits) scores.push_back(fit.log_posterior());
      std::ranges::nth_element(scores, scores.begin() + kept, std::greater());
      std::erase_if(fits,
                    [&](const auto& entry) { return entry.second.log_posterior() < scores[kept]; });
    }
  }

  /// Whole fits of given equations that differ in their constants.
  [[nodiscard]] const std::vector<SystemFit>& optima() const { return optima_; }

  [[nodiscard]] std::size_t met() const { return tried_.size(); }

  [[nodiscard]] bool all_of(const auto& condition) const {
    return std::ranges::all_of(optima_, condition) &&
           std::ranges::all_of(fits_, [&](const auto& fits) {
             return std::ranges::all_of(fits,
                                        [&](const auto& entry) { return condition(entry.second); });
           });
  }

  void serialize(auto& archive) { archive(fits_, tried_, optima_); }

 private:
  static constexpr std::ptrdiff_t most_optima = 4;  ///< of each system
  static constexpr double apart = 0.1;              ///< a share of some constant

  void record_optimum(const SystemFit& fit) {
    const auto near = [](double a, double b) {
      return std::abs(a - b) <= apart * std::max(std::abs(a), std::abs(b));
    };
    const auto same_system = [&](const SystemFit& other) {
      return other.system.scheme == fit.system.scheme;
    };
    auto rival = std::ranges::find_if(optima_, [&](const SystemFit& other) {
      return same_system(other) && std::ranges::equal(other.system.given, fit.system.given, near);
    });
    if (rival == optima_.end() && std::ranges::count_if(optima_, same_system) < most_optima) {
      optima_.push_back(fit);
      return;
    }
    if (rival == optima_.end()) {
      rival = std::ranges::min_element(optima_, {}, [&](const SystemFit& other) {
        return same_system(other) ? other.log_evidence : infinity;
      });
    }
    if (fit.log_evidence > rival->log_evidence) *rival = fit;
  }

  std::vector<SystemFit> optima_;
  std::array<std::map<std::uint64_t, SystemFit>, 2> fits_;  ///< cut, and whole
  std::map<std::uint64_t, std::array<double, 2>> tried_;
};

/// Whether trajectories must be cut: no whole one comes near to explaining what the cut ones do.
inline bool needs_cuts(const SystemFit* whole, const SystemFit& any, const Series& series) {
  constexpr double most_lost = 0.1;  // of a state's variance
  if (whole == nullptr) return true;
  for (std::size_t s = 0; s < series.states.size(); ++s) {
    const Eigen::ArrayXd& y = series.states[s].y;
    const double lost = std::pow(whole->noise[s].rmse, 2) - (2 * std::pow(any.noise[s].rmse, 2));
    if (!any.whole() && lost > most_lost * (y - y.mean()).square().mean()) return true;
  }
  return false;
}

}  // namespace sympost::detail
