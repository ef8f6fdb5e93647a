#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <sympost/model/rates/rate_problem.hpp>
#include <sympost/model/scorer.hpp>
#include <vector>

namespace sympost::detail {

/// A table on which a rate is a plain function of the columns. A rate that cannot be fitted, such
/// as zero, gives way to ones, so that constants still get values that suit the columns.
inline Scorer rate_table(const RateProblem& problem, Eigen::MatrixXd points, Eigen::VectorXd rate) {
  if (!std::isnormal(rate.squaredNorm() * rate.squaredNorm())) rate.setOnes();
  return {Dataset{problem.vocabulary().columns(), std::move(points), std::move(rate)},
          problem.vocabulary()};
}

/// A start for a scheme, from a fit of each equation to the slopes of the smoothed series. Each
/// hole is a constant.
class FirstGuess {
 public:
  /// All must outlive it.
  FirstGuess(const RateProblem& problem, Random& random, ScorerWorkspace& space)
      : problem_(&problem), random_(&random), space_(&space) {}

  /// Unless it is `plain`, the values are shaken, so that each call gives another start.
  SystemFit operator()(std::size_t number, const Pilot& pilot, bool plain) const {
    const Scheme& scheme = problem_->schemes[number];
    SystemFit fit{{static_cast<std::uint32_t>(number)}};
    fit.level = problem_->all_measured() ? pilot.level : 0;
    const bool heed = plain || random_->chance(heeded_share);
    for (const Scheme::Constant& constant : scheme.constants)
      fit.system.given.push_back(heed ? constant.start : not_a_number);
    for (std::size_t hole = 0; hole < scheme.holes.size(); ++hole) {
      for (Flow& flow : problem_->prior.flows_of({{algebra::Scalar::constant()}})) {
        flow.signs[hole] = 1;
        fit.system.flows.push_back(flow);
      }
    }
    fit.starts = problem_->starts_on(pilot.path, fit.level);
    Eigen::MatrixXd points = problem_->sample_rows(pilot.path, rows);
    for (auto s = std::ssize(problem_->series.states); s < fit.starts.rows() && !plain; ++s) {
      if (!std::isnan(problem_->initial[s])) continue;
      const double factor = std::exp(shake * random_->normal());
      points.col(s) *= factor;
      fit.starts.row(s) *= random_->chance(empty_share) ? 0 : factor;
    }
    const std::vector<double> stated = fit.system.constants();
    std::vector<double> constants = match_slopes(fit.system, points, pilot);
    const double spread = plain ? 0 : shake * random_->uniform();
    const bool positive = !plain && random_->chance(positive_share);
    for (std::size_t k = 0; k < constants.size(); ++k) {
      double& value = constants[k];
      if (!std::isfinite(value) || value == 0)
        value = std::exp(shake * random_->normal()) / problem_->series.duration;
      if (positive) value = std::abs(value);
      value = (std::isnan(stated[k]) ? value : stated[k]) * std::exp(spread * random_->normal());
      if (k < scheme.constants.size()) value = within(scheme.constants[k].prior, value);
    }
    fit.system.set_constants(constants);
    fit.noise =
        problem_->errors.choose(problem_->means_on(pilot.path), problem_->series.levels[0], 0)
            .noise;
    return fit;
  }

 private:
  static constexpr Eigen::Index rows = 64;
  static constexpr double shake = 1.5;  ///< on the scale of logarithms
  static constexpr double heeded_share = 0.6;
  static constexpr double positive_share = 0.7;
  static constexpr double empty_share = 0.25;  ///< an unobserved state begins at zero
  static constexpr double prior_share = 0.5;

  [[nodiscard]] double within(const ConstantPrior& prior, double value) const {
    const bool draw = has_centre(prior) && (!prior.allows(value) || random_->chance(prior_share));
    return enter_bounds(prior, draw ? draw_from(prior, *random_) : value, *random_);
  }

  /// A constant of several equations keeps the value that the first gives it.
  [[nodiscard]] std::vector<double> match_slopes(const System& system,
                                                 const Eigen::MatrixXd& points,
                                                 const Pilot& pilot) const {
    const Equations equations = equations_of(system, problem_->scheme_of(system));
    std::vector<double> constants = system.constants();
    std::vector<std::size_t> order(problem_->series.states.size());
    std::iota(order.begin(), order.end(), 0);
    random_->shuffle(order);
    const auto chosen = problem_->spread(rows);
    for (const std::size_t state : order) {
      std::vector<Node> code = equations[state];
      for (Node& node : code) {
        if (node.op == Op::constant && std::isfinite(constants[node.index]))
          node = Node::number(constants[node.index]);
      }
      Formula formula = formula_of(std::move(code), constants);
      if (formula.constant_count() == 0) continue;
      Eigen::VectorXd slopes(points.rows());
      for (Eigen::Index i = 0; i < slopes.size(); ++i) slopes[i] = pilot.slopes(chosen[i], state);
      rate_table(*problem_, points, slopes).score(formula, {.starts = 2}, *random_, *space_);
      for (const Node& node : formula.constant_nodes()) constants[node.name - 1] = node.value;
    }
    return constants;
  }

  const RateProblem* problem_;
  Random* random_;
  ScorerWorkspace* space_;
};

}  // namespace sympost::detail
