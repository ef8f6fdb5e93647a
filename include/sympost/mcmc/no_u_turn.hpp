#pragma once

#include <cmath>
#include <sympost/mcmc/transition.hpp>
#include <utility>
#include <vector>

namespace sympost::detail {

struct TrajectoryLimits {
  static constexpr int greatest_depth = 30;
  static constexpr int most_halvings = 20;

  int depth = 0;
  int halvings = 0;

  void serialize(auto& archive) { archive(depth, halvings); }
};

/// The no-U-turn transition (Hoffman and Gelman, 2014), with Betancourt's (2017, appendix A)
/// criterion on summed momenta and his multinomial choice of the state. A trajectory doubles,
/// forwards or backwards at random, until it or a part of it turns back. The transition is
/// reversible.
///
/// Where the target bends so sharply that a step changes the energy much, that step is taken again
/// in 2, 4, … parts (Bou-Rabee, Carpenter, Kleppe and Liu, 2025, "The within-orbit adaptive
/// leapfrog no-U-turn sampler"). Other steps cost nothing more.
///
/// The object is only scratch space, which spares all allocation after the first call.
class NoUTurn {
 public:
  template <class Potential>
  Transition operator()(const Potential& potential, PhasePoint& state,
                        const LeapfrogOptions& options, double jitter, TrajectoryLimits limits,
                        Random& random) {
    if (std::cmp_less(spare_.size(), limits.depth)) spare_.resize(limits.depth);
    halvings_ = limits.halvings;
    whole_steps_ = 0;
    worst_step_ = 0;
    draw_momentum(state, random, options);
    initial_energy_ = state.potential + whole_.begin_at(state, options);
    head_ = tail_ = state;
    head_energy_ = tail_energy_ = initial_energy_;
    double step = options.step_size * (jitter == 0 ? 1 : random.uniform(1 - jitter, 1 + jitter));
    move_ = {.energy = initial_energy_, .step_size = step};
    double log_weight = 0;
    for (bool open = true; open;) {
      if (random.chance(0.5)) {
        step = -step;
        std::swap(head_, tail_);
        std::swap(head_energy_, tail_energy_);
        std::swap(whole_.first, whole_.last);
      }
      added_log_weight_ = -infinity;
      if (!extend(potential, options, step, move_.depth, added_, random)) break;
      // Favouring the new half over the old carries the chain farther.
      if (random.chance(std::exp(added_log_weight_ - log_weight))) {
        std::swap(state, candidate_);
        move_.accepted = true;
        move_.energy = candidate_energy_;
      }
      log_weight = log_add(log_weight, added_log_weight_);
      const bool turned = !whole_.join(added_);
      open = ++move_.depth < limits.depth && !turned;
      move_.cut_short = !open && !turned;
    }
    move_.acceptance /= whole_steps_;
    move_.energy_error = move_.energy - initial_energy_;
    return move_;
  }

  /// The greatest finite rise of the energy in an undivided step of the last trajectory.
  [[nodiscard]] double worst_step() const { return worst_step_; }

 private:
  /// In nats. A well-sized step on a Gaussian seldom has more; it affects only efficiency.
  static constexpr double greatest_step_error = 3;

  struct End {
    Eigen::VectorXd momentum;
    Eigen::VectorXd velocity;
  };

  /// What the criterion needs of consecutive states, in the order in which they were made.
  struct Stretch {
    End first;
    End last;
    Eigen::VectorXd momenta;  ///< their sum

    /// Returns the kinetic energy.
    double begin_at(const PhasePoint& point, const LeapfrogOptions& options) {
      momenta = first.momentum = first.velocity = point.momentum;
      apply_inverse_mass(options, first.velocity);
      last = first;
      return first.velocity.dot(momenta) / 2;
    }

    /// Appends `next`, and returns whether the whole still advances. Each half is tested with the
    /// other's nearest state as well, since a full orbit can hide between the two.
    bool join(Stretch& next) {
      const auto advances = [](const End& from, const End& to, const Eigen::VectorXd& some,
                               const Eigen::VectorXd& others) {
        return from.velocity.dot(some) + from.velocity.dot(others) > 0 &&
               to.velocity.dot(some) + to.velocity.dot(others) > 0;
      };
      const bool result = advances(first, next.last, momenta, next.momenta) &&
                          advances(first, next.first, momenta, next.first.momentum) &&
                          advances(last, next.last, last.momentum, next.momenta);
      momenta += next.momenta;
      std::swap(last, next.last);
      return result;
    }
  };

  /// Takes 2^depth steps from the head. False if they diverge or turn back.
  template <class Potential>
  bool extend(const Potential& potential, const LeapfrogOptions& options, double step, int depth,
              Stretch& stretch, Random& random) {
    if (depth > 0) {
      Stretch& second = spare_[depth];
      return extend(potential, options, step, depth - 1, stretch, random) &&
             extend(potential, options, step, depth - 1, second, random) && stretch.join(second);
    }
    if (!advance(potential, options, step, stretch)) return false;
    const double error = head_energy_ - initial_energy_;
    added_log_weight_ = log_add(added_log_weight_, -error);
    // Replacing with this probability leaves each new state chosen in proportion to its density.
    if (random.chance(std::exp(-error - added_log_weight_))) {
      candidate_ = head_;
      candidate_energy_ = head_energy_;
    }
    return true;
  }

  /// Moves the head by one step, in as few parts as will do. False if it diverges, or if the way
  /// back would take other parts and so not return.
  template <class Potential>
  bool advance(const Potential& potential, const LeapfrogOptions& options, double step,
               Stretch& stretch) {
    // The energy at the end, which is left in `trial_`.
    const auto attempt = [&](double time, int halvings, Stretch& end) {
      const int parts = 1 << halvings;
      trial_ = head_;
      for (int part = 0; part < parts; ++part) {
        ++move_.steps;
        if (!leapfrog_step(potential, trial_, time / parts, options, scratch_)) return infinity;
      }
      return trial_.potential + end.begin_at(trial_, options);
    };
    const auto too_coarse = [&](double energy) {
      return std::isfinite(energy) && std::abs(energy - head_energy_) > greatest_step_error;
    };
    int halvings = 0;
    double energy = attempt(step, 0, stretch);
    ++whole_steps_;
    if (std::isfinite(energy)) worst_step_ = std::max(worst_step_, energy - head_energy_);
    move_.acceptance += metropolis_acceptance(energy - initial_energy_);
    while (halvings < halvings_ && too_coarse(energy)) energy = attempt(step, ++halvings, stretch);
    if (!std::isfinite(energy) || energy - initial_energy_ > divergent_energy_error) {
      move_.divergent = true;
      return false;
    }
    std::swap(head_, trial_);
    head_energy_ = energy;
    while (halvings > 0) {
      if (!too_coarse(attempt(-step, --halvings, spare_[0]))) return false;
    }
    return true;
  }

  PhasePoint head_;  ///< the end that grows
  PhasePoint tail_;
  PhasePoint trial_;
  PhasePoint candidate_;  ///< from the half that is being added
  Stretch whole_;
  Stretch added_;
  std::vector<Stretch> spare_;  ///< for each depth
  Eigen::VectorXd scratch_;
  Transition move_;
  int halvings_ = 0;
  int whole_steps_ = 0;
  double initial_energy_ = 0;
  double head_energy_ = 0;
  double tail_energy_ = 0;
  double worst_step_ = 0;
  double candidate_energy_ = 0;
  double added_log_weight_ = 0;
};

}  // namespace sympost::detail
