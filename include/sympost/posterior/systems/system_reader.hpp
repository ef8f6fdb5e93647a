#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <sympost/core/parallel.hpp>
#include <sympost/core/random.hpp>
#include <sympost/core/ranking.hpp>
#include <sympost/posterior/system_posterior.hpp>
#include <sympost/posterior/systems/describe_system.hpp>
#include <sympost/posterior/systems/system_ledger.hpp>
#include <utility>
#include <vector>

namespace sympost::detail {

/// Reads the probabilities of systems from a ledger.
class SystemReader {
 public:
  /// The problem must outlive it.
  explicit SystemReader(const RateProblem& problem) : problem_(&problem) {}

  /// Sets the systems, the ranges and the share that is left to the others. There are no systems if
  /// none could be fitted.
  void read(const SystemLedger& ledger, int threads, SystemContents& contents) const {
    std::vector<const SystemFit*> ranked = ledger.ranked(false);
    if (ranked.empty()) return;
    const auto whole = ledger.ranked(true);
    if (!needs_cuts(whole.empty() ? nullptr : whole[0], *ranked[0], problem_->series))
      ranked = whole;
    if (!problem_->has_holes() && ranked[0]->whole()) add_other_optima(ledger, ranked);
    const std::size_t count = count_to_describe(ranked);
    std::vector<std::optional<FittedSystem>> described(count);
    parallel_for(count, threads,
                 [&](std::size_t k) { described[k] = SystemDescriber(*problem_)(*ranked[k]); });

    double rest = -infinity;
    for (std::size_t k = count; k < ranked.size(); ++k)
      rest = log_add(rest, ranked[k]->log_posterior());
    if (!described[0] && !problem_->has_holes()) return;  // the others would win by default
    auto& systems = contents.systems;
    std::vector<Eigen::MatrixXd> rates;
    for (std::optional<FittedSystem>& system : described) {
      if (system) add(std::move(*system), systems, rates);
    }
    if (systems.empty()) return;
    const auto log_posterior = [](const FittedSystem& system) {
      return system.log_prior + system.log_evidence;
    };
    sort_falling(systems, log_posterior);
    double total = rest;
    for (const FittedSystem& system : systems) total = log_add(total, log_posterior(system));
    for (FittedSystem& system : systems)
      system.probability = std::exp(log_posterior(system) - total);
    contents.diagnostics.unmet = std::exp(rest - total);
    contents.state_ranges = ranges(*ranked[0]);
  }

 private:
  static constexpr std::size_t fewest = 10;
  static constexpr std::size_t most = 60;
  static constexpr double negligible = 9;  ///< in nats
  /// Of the systems that are described, times the observations.
  static constexpr std::size_t most_cells = 200'000;
  /// Two systems are the same if their rates agree so well near the data, and well away from it.
  static constexpr double agreement = 2e-3;
  static constexpr double probe_spread = 0.3;
  static constexpr double second_optimum = 5;  ///< nats behind the first, within which it is listed
  static constexpr double far = 3;             ///< standard errors

  static void add_other_optima(const SystemLedger& ledger, std::vector<const SystemFit*>& ranked) {
    for (const SystemFit& other : ledger.optima()) {
      const SystemFit& best = *ledger.find(other.system.key(), true);
      if (other.system.given != best.system.given &&
          other.log_evidence > best.log_evidence - second_optimum)
        ranked.push_back(&other);
    }
  }

  /// Whether two fits of the same equations are further apart than their error bars reach.
  static bool other_optimum(const FittedSystem& a, const FittedSystem& b) {
    const auto determined = [](const FittedConstant& constant) { return constant.sd.has_value(); };
    const auto near = [](const FittedConstant& u, const FittedConstant& v) {
      return std::abs(u.value - v.value) < far * std::max(u.sd.value_or(0), v.sd.value_or(0));
    };
    return std::ranges::all_of(a.constants, determined) &&
           std::ranges::all_of(b.constants, determined) &&
           !std::ranges::equal(a.constants, b.constants, near);
  }

  [[nodiscard]] std::size_t count_to_describe(const std::vector<const SystemFit*>& ranked) const {
    if (!problem_->has_holes()) return ranked.size();
    const std::size_t limit = std::clamp<std::size_t>(
        most_cells / problem_->series.observations.size(), fewest / 2, most);
    const auto probable = std::ranges::count_if(ranked, [&](const SystemFit* fit) {
      return fit->log_posterior() > ranked[0]->log_posterior() - negligible;
    });
    return std::min({ranked.size(), limit, std::max<std::size_t>(probable, fewest)});
  }

  /// At points of the smoothed series whose columns were scaled at random.
  [[nodiscard]] Eigen::MatrixXd rates_of(const FittedSystem& system) const {
    Random random(0);
    Eigen::MatrixXd points = problem_->sample;
    for (double& value : points.reshaped()) value *= std::exp(probe_spread * random.normal());
    const Columns<double> columns(points);
    Eigen::MatrixXd rates(points.rows(), system.equations.size());
    for (Eigen::Index s = 0; s < rates.cols(); ++s)
      rates.col(s) = Evaluator<double>(problem_->operators()).values(system.equations[s], columns);
    return rates.array().isFinite().select(rates, 0);
  }

  /// A searched system that is another spelling of one before adds its prior to that.
  void add(FittedSystem system, std::vector<FittedSystem>& systems,
           std::vector<Eigen::MatrixXd>& rates) const {
    Eigen::MatrixXd own = rates_of(system);
    const auto repeats = [&](const FittedSystem& other) {
      return other.forms == system.forms && !other_optimum(other, system);
    };
    if (!problem_->has_holes() && std::ranges::any_of(systems, repeats)) return;
    for (std::size_t k = 0; k < systems.size() && problem_->has_holes(); ++k) {
      if (systems[k].constants.size() != system.constants.size() ||
          ((own - rates[k]).colwise().norm().array() > agreement * own.colwise().norm().array())
              .any()) {
        continue;
      }
      systems[k].log_prior = log_add(
          systems[k].log_prior, system.log_prior + system.log_evidence - systems[k].log_evidence);
      return;
    }
    systems.push_back(std::move(system));
    rates.push_back(std::move(own));
  }

  [[nodiscard]] std::vector<std::pair<double, double>> ranges(const SystemFit& best) const {
    Shooting shooting(*problem_);
    const Path& path = shooting.integrate(best) ? shooting.path() : problem_->pilots[0].path;
    const Eigen::MatrixXd points = path.points();
    std::vector<std::pair<double, double>> all;
    for (Eigen::Index s = 0; s < best.starts.rows(); ++s) {
      const auto& measured = problem_->series.states;
      const Eigen::ArrayXd values =
          s < std::ssize(measured) ? measured[s].y : Eigen::ArrayXd(points.col(s));
      all.emplace_back(values.minCoeff(), values.maxCoeff());
    }
    return all;
  }

  const RateProblem* problem_;
};

}  // namespace sympost::detail
