#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <sympost/mcmc/diagnostics.hpp>
#include <sympost/mcmc/expensive_density.hpp>
#include <sympost/mcmc/transform.hpp>
#include <sympost/mcmc/warm_up.hpp>
#include <sympost/mcmc/whitened_surrogate.hpp>
#include <utility>
#include <vector>

namespace sympost::detail {

/// A box's walls as ranges, whose free coordinates have none.
inline Ranges ranges_within(const Box& bounds, Eigen::Index dimension) {
  std::vector<ParameterRange> ranges(dimension);
  for (Eigen::Index i = 0; i < bounds.lower.size(); ++i) {
    ranges[i] = {bounds.lower[i], bounds.upper[i]};
  }
  return Ranges(std::move(ranges));
}

inline double log_jacobian(const Ranges& ranges, const Eigen::VectorXd& u) {
  Eigen::VectorXd unused = Eigen::VectorXd::Zero(u.size());
  return ranges.pull_back(u, unused);
}

/// Makes `GPHMC`'s proposals once it has a whitening. Some no-U-turn transitions on the surrogate
/// cost no true evaluation and are reversible, so their end can be judged by the surrogate's error
/// alone (Liu, 2001, §9.4.3). While points are added, the surrogate's own draws renew the
/// whitening.
template <CovarianceKernel Kernel>
class WhitenedProposer {
  using Vector = Eigen::VectorXd;

  /// Round numbers, set with the benchmark's posteriors in view. They affect only efficiency.
  struct Tuning {
    static constexpr TrajectoryLimits limits{.depth = 6, .halvings = 4};
    static constexpr int survey_burn_in = 100;
    static constexpr int survey_draws = 2000;
    static constexpr double acceptance = 0.85;
    static constexpr double transitions_per_time = 2;  ///< of the surrogate chain's autocorrelation
    static constexpr int most_transitions = 12;
    /// Of the proposals, those that ignore the surrogate, and so can leave a place where it is
    /// wrong.
    static constexpr double random_walk_share = 0.1;
    /// The points that the first learning waits for; later ones wait for one more in so many.
    static constexpr int points_per_dimension = 4;
    static constexpr int spare_points = 6;
    static constexpr int growth_part = 3;
  };

 public:
  WhitenedProposer(WhitenedSurrogate<Kernel> surrogate, Ranges ranges)
      : surrogate_(std::move(surrogate)), ranges_(std::move(ranges)) {}

  /// For the density to the power 1/temperature.
  SurrogateProposal propose(const Vector& x, double temperature, Random& random) const {
    const auto tempered = [&](const Vector& z, Vector& gradient) {
      const double value = surrogate_(z, gradient);
      gradient *= 1 / temperature;
      return value / temperature;
    };
    const Vector from = ranges_.unconstrain(x);
    PhasePoint point = phase_point(tempered, surrogate_.whitening().whiten(from));
    double fall = 0;
    if (random.chance(Tuning::random_walk_share)) {
      for (double& z : point.position) z += random.normal() / std::sqrt(x.size());
    } else {
      fall = point.potential;
      NoUTurn transition;
      for (int i = 0; i < transitions_; ++i)
        transition(tempered, point, {.step_size = step_size_}, Tuning::limits, random);
      fall -= point.potential;
    }
    const Vector to = surrogate_.whitening().restore(point.position);
    Vector end = ranges_.constrain(to);
    if (!ranges_.contain(end)) return {};
    return {.position = std::move(end),
            .kinetic_change =
                (temperature * fall) + log_jacobian(ranges_, from) - log_jacobian(ranges_, to),
            .energy_error = 0};
  }

  /// Whether x is off the walls.
  [[nodiscard]] bool reaches(const Vector& x) const { return ranges_.contain(x); }

  /// Notes a value of the density, for `update`. A point on a wall is of no use.
  void observe(const Vector& x, double log_density) {
    if (ranges_.contain(x)) waiting_.emplace_back(x, log_density);
  }

  /// Adds the points noted. The surrogate learns the known potential too, so that the whitening is
  /// that of the whole target.
  template <class Known>
  void update(const Known& known, const Vector& state, Random& random) {
    Vector unused(state.size());
    for (const auto& [x, log_density] : std::exchange(waiting_, {})) {
      const Vector u = ranges_.unconstrain(x);
      surrogate_.add(u, known(x, unused) - log_density - log_jacobian(ranges_, u));
      ++added_;
    }
    const auto fewest = (Tuning::points_per_dimension * state.size()) + Tuning::spare_points;
    if (added_ >=
        std::max<std::int64_t>(fewest, settled_at_ + (settled_at_ / Tuning::growth_part))) {
      settle(state, random);
    }
  }

  /// Learns, and renews the whitening, the step size and the number of transitions.
  void settle(const Vector& state, Random& random) {
    if (std::exchange(settled_at_, added_) == added_) return;
    if (surrogate_.process().size() <= state.size()) return;
    surrogate_.learn();
    Eigen::MatrixXd draws = survey(state, random);
    for (Eigen::Index i = 0; i < draws.cols(); ++i) {
      draws.col(i) = surrogate_.whitening().restore(draws.col(i));
    }
    if (auto whitening = WhiteningMap::fit(std::move(draws))) {
      surrogate_.rewhiten(std::move(*whitening));
      surrogate_.learn();
      survey(state, random);
    }
  }

  void serialize(auto& archive) {
    archive(surrogate_, ranges_, waiting_, added_, settled_at_, step_size_, transitions_);
  }

 private:
  /// Tunes a chain on the surrogate alone, and returns its draws.
  Eigen::MatrixXd survey(const Vector& state, Random& random) {
    const Vector start = surrogate_.whitening().whiten(ranges_.unconstrain(state));
    HMCChain chain{phase_point(surrogate_, start),
                   {.step_size = step_size_},
                   0,
                   Random(random()),
                   Tuning::limits};
    adapt_chain(surrogate_, chain, Tuning::survey_burn_in, Tuning::acceptance, std::nullopt);
    step_size_ = chain.options.step_size;
    Eigen::MatrixXd draws(start.size(), Tuning::survey_draws);
    for (int i = 0; i < Tuning::survey_draws; ++i) {
      chain.step(surrogate_);
      draws.col(i) = chain.state.position;
    }
    double least = Tuning::survey_draws;
    for (Eigen::Index k = 0; k < start.size(); ++k) {
      const Eigen::MatrixXd values = draws.row(k).transpose();
      least = std::fmin(least, std::fmin(ess_mean(values), ess_mean(values.cwiseAbs())));
    }
    const double wanted = std::ceil(Tuning::transitions_per_time * Tuning::survey_draws / least);
    transitions_ = static_cast<int>(std::min<double>(wanted, Tuning::most_transitions));
    return draws;
  }

  WhitenedSurrogate<Kernel> surrogate_;
  Ranges ranges_;
  std::vector<std::pair<Vector, double>> waiting_;  ///< points and their log densities
  std::int64_t added_ = 0;
  std::int64_t settled_at_ = 0;
  double step_size_ = 0.5;
  int transitions_ = 2;  ///< for each proposal
};

}  // namespace sympost::detail
