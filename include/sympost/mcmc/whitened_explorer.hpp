#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <optional>
#include <sympost/mcmc/diagnostics.hpp>
#include <sympost/mcmc/explorer.hpp>
#include <sympost/mcmc/peak_search.hpp>
#include <sympost/mcmc/warm_up.hpp>
#include <sympost/mcmc/whitened_proposer.hpp>
#include <utility>
#include <vector>

namespace sympost::detail {

/// Explores in coordinates in which the target is roughly a standard normal. They start as
/// Laplace's approximation, and the surrogate's own draws renew them as points are added.
template <CovarianceKernel Kernel>
class WhitenedExplorer {
  using Vector = Eigen::VectorXd;

  /// Round numbers, which affect only efficiency.
  struct Tuning {
    static constexpr double heat = 3;  ///< the temperature is 1 + heat/dimension
    static constexpr int fewest_iterations = 200;
    static constexpr int iterations_per_dimension = 60;
    static constexpr double inset = 1e-3;  ///< of a start on a wall, as a share of the box's width
    static constexpr int survey_burn_in = 100;
    static constexpr int survey_draws = 2000;
    static constexpr double acceptance = 0.85;
    static constexpr double transitions_per_time = 2;  ///< of the surrogate chain's autocorrelation
    static constexpr int most_transitions = 12;
    /// The points that the first learning waits for; later ones wait for one more in so many.
    static constexpr int points_per_dimension = 4;
    static constexpr int spare_points = 6;
    static constexpr int growth_part = 3;
  };

 public:
  /// Only for loading into.
  explicit WhitenedExplorer(Kernel kernel) : proposer_(std::move(kernel)) {}

  /// Climbs towards the peak in a few times d² calls of `log_density`, and takes over the design.
  /// Nothing if the target has no peak. `go_on` can end the climb early.
  template <class Known>
  static std::optional<WhitenedExplorer> seek(
      const ExplorerView<Kernel, Known>& at,
      const std::function<double(const Vector&)>& log_density, const std::function<bool()>& go_on) {
    const Box& bounds = at.options.leapfrog.bounds;
    std::vector<ParameterRange> intervals(at.position.size());
    for (Eigen::Index i = 0; i < bounds.lower.size(); ++i) {
      intervals[i] = {bounds.lower[i], bounds.upper[i]};
    }
    const Ranges ranges(std::move(intervals));
    Vector unused(at.position.size());
    const auto potential = [&](const Vector& u) {
      const Vector x = ranges.constrain(u);
      const double cheap = ranges.contain(x) ? at.known(x, unused) : infinity;
      return std::isfinite(cheap) ? cheap - log_density(x) - log_jacobian(ranges, u) : infinity;
    };
    auto whitening =
        PeakSearch(potential, ranges.unconstrain(start_near(at.position, bounds))).run(go_on);
    if (!whitening) return std::nullopt;
    const auto& process = at.surrogate.process();
    WhitenedExplorer result(
        WhitenedProposer(process.kernel(), at.options.surrogate, std::move(*whitening), ranges));
    for (Eigen::Index i = 0; i < process.size(); ++i) {
      const Vector x = process.points().col(i);
      // The start may be far out.
      if (x != at.position) result.observe(x, -at.surrogate.potentials()[i]);
    }
    return result;
  }

  [[nodiscard]] Vector centre() const {
    return proposer_.ranges.constrain(proposer_.surrogate.whitening().centre);
  }

  [[nodiscard]] static ExplorationPlan plan(Eigen::Index dimension) {
    return {.temperature = 1 + (Tuning::heat / static_cast<double>(dimension)),
            .iterations = std::max(Tuning::fewest_iterations,
                                   Tuning::iterations_per_dimension * static_cast<int>(dimension))};
  }

  [[nodiscard]] static Vector start_near(Vector x, const Box& bounds) {
    for (Eigen::Index i = 0; i < bounds.lower.size(); ++i) {
      const double width = bounds.upper[i] - bounds.lower[i];
      const double inset = std::isfinite(width) ? Tuning::inset * width : first_scale(x[i]);
      if (x[i] == bounds.lower[i]) x[i] += inset;
      if (x[i] == bounds.upper[i]) x[i] -= inset;
    }
    return x;
  }

  [[nodiscard]] bool reaches(const Vector& x) const { return proposer_.reaches(x); }

  /// The point waits for the known potential, which the next proposal brings.
  void observe(const Vector& x, double log_density) {
    if (reaches(x)) waiting_.emplace_back(x, log_density);
  }

  static void arrive(const Vector& /*x*/) {}

  template <class Known>
  SurrogateProposal propose(const ExplorerView<Kernel, Known>& at, Random& random) {
    add_waiting(at.known);
    const auto fewest = (Tuning::points_per_dimension * at.position.size()) + Tuning::spare_points;
    const std::int64_t due = settled_at_ + (settled_at_ / Tuning::growth_part);
    if (added_ >= std::max<std::int64_t>(fewest, due)) settle(at.position, random);
    return proposer_.propose(at.surrogate, at.known, at.position, at.temperature, random);
  }

  template <class Known>
  WhitenedProposer<Kernel> freeze(const ExplorerView<Kernel, Known>& at, Random& random) {
    add_waiting(at.known);
    settle(at.position, random);
    return proposer_;
  }

  void serialize(auto& archive) { archive(proposer_, waiting_, added_, settled_at_); }

 private:
  explicit WhitenedExplorer(WhitenedProposer<Kernel> proposer) : proposer_(std::move(proposer)) {}

  /// The surrogate learns the known potential too, so that the whitening is the whole target's.
  template <class Known>
  void add_waiting(const Known& known) {
    for (const auto& [x, log_density] : std::exchange(waiting_, {})) {
      Vector unused(x.size());
      const Vector u = proposer_.ranges.unconstrain(x);
      proposer_.surrogate.add(u,
                              known(x, unused) - log_density - log_jacobian(proposer_.ranges, u));
      ++added_;
    }
  }

  /// Learns, and renews the whitening, the step size and the number of transitions.
  void settle(const Vector& state, Random& random) {
    auto& surrogate = proposer_.surrogate;
    if (std::exchange(settled_at_, added_) == added_) return;
    if (surrogate.process().size() <= state.size()) return;
    surrogate.learn();
    Eigen::MatrixXd draws = survey(state, random);
    for (Eigen::Index i = 0; i < draws.cols(); ++i) {
      draws.col(i) = surrogate.whitening().restore(draws.col(i));
    }
    if (auto whitening = WhiteningMap::fit(std::move(draws))) {
      surrogate.rewhiten(std::move(*whitening));
      surrogate.learn();
      survey(state, random);
    }
  }

  /// Tunes a chain on the surrogate alone, and returns its draws.
  Eigen::MatrixXd survey(const Vector& state, Random& random) {
    const auto& surrogate = proposer_.surrogate;
    const Vector start = surrogate.whitening().whiten(proposer_.ranges.unconstrain(state));
    HMCChain chain{phase_point(surrogate, start), proposer_.leapfrog, 0, Random(random()),
                   WhitenedProposer<Kernel>::limits};
    adapt_chain(surrogate, chain, Tuning::survey_burn_in, Tuning::acceptance, std::nullopt);
    proposer_.leapfrog.step_size = chain.options.step_size;
    Eigen::MatrixXd draws(start.size(), Tuning::survey_draws);
    for (int i = 0; i < Tuning::survey_draws; ++i) {
      chain.step(surrogate);
      draws.col(i) = chain.state.position;
    }
    double least = Tuning::survey_draws;
    for (Eigen::Index k = 0; k < start.size(); ++k) {
      const Eigen::MatrixXd values = draws.row(k).transpose();
      least = std::fmin(least, std::fmin(ess_mean(values), ess_mean(values.cwiseAbs())));
    }
    const double wanted = std::ceil(Tuning::transitions_per_time * Tuning::survey_draws / least);
    proposer_.transitions = static_cast<int>(std::min<double>(wanted, Tuning::most_transitions));
    return draws;
  }

  WhitenedProposer<Kernel> proposer_;
  std::vector<std::pair<Vector, double>> waiting_;  ///< points and their log densities
  std::int64_t added_ = 0;
  std::int64_t settled_at_ = 0;
};

}  // namespace sympost::detail
