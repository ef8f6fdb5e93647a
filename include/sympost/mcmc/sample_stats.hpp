#pragma once

#include <array>
#include <string_view>
#include <sympost/mcmc/transition.hpp>
#include <utility>

namespace sympost {

/// What led to each draw, under the names of ArviZ's group `sample_stats`. Each matrix has a chain
/// to a column, as the diagnostics take it; `Draws(matrix)` can be exported.
struct SampleStats {
  Eigen::MatrixXd lp;  ///< the negative potential, with the Jacobian of a transform
  Eigen::MatrixXd acceptance_rate;
  Eigen::MatrixXd step_size;
  Eigen::MatrixXd tree_depth;
  Eigen::MatrixXd n_steps;
  Eigen::MatrixXd reached_max_treedepth;  ///< 0 or 1
  Eigen::MatrixXd diverging;              ///< 0 or 1
  Eigen::MatrixXd energy;
  Eigen::MatrixXd energy_error;

  /// Calls `visit(name, matrix)` for each.
  void for_each(const auto& visit) const {
    for (const auto& [name, member] : members()) visit(name, this->*member);
  }

  void resize(Eigen::Index draws, Eigen::Index chains) {
    for (const auto& [name, member] : members()) (this->*member).setZero(draws, chains);
  }

  void keep_first(Eigen::Index draws) {
    for (const auto& [name, member] : members()) {
      this->*member = Eigen::MatrixXd((this->*member).topRows(draws));
    }
  }

  void record(Eigen::Index draw, Eigen::Index chain, const Transition& move, double potential) {
    lp(draw, chain) = -potential;
    acceptance_rate(draw, chain) = move.acceptance;
    step_size(draw, chain) = move.step_size;
    tree_depth(draw, chain) = move.depth;
    n_steps(draw, chain) = move.steps;
    reached_max_treedepth(draw, chain) = move.cut_short ? 1 : 0;
    diverging(draw, chain) = move.divergent ? 1 : 0;
    energy(draw, chain) = move.energy;
    energy_error(draw, chain) = move.energy_error;
  }

 private:
  static std::array<std::pair<std::string_view, Eigen::MatrixXd SampleStats::*>, 9> members() {
    return {{{"lp", &SampleStats::lp},
             {"acceptance_rate", &SampleStats::acceptance_rate},
             {"step_size", &SampleStats::step_size},
             {"tree_depth", &SampleStats::tree_depth},
             {"n_steps", &SampleStats::n_steps},
             {"reached_max_treedepth", &SampleStats::reached_max_treedepth},
             {"diverging", &SampleStats::diverging},
             {"energy", &SampleStats::energy},
             {"energy_error", &SampleStats::energy_error}}};
  }
};

}  // namespace sympost
