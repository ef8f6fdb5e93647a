#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <sympost/model/evidence.hpp>
#include <sympost/model/prior/scale_prior.hpp>
#include <sympost/model/rates/integrator.hpp>
#include <sympost/model/rates/normal_equations.hpp>
#include <sympost/model/rates/rate_problem.hpp>
#include <sympost/model/rates/tangent.hpp>
#include <utility>
#include <vector>

namespace sympost::detail {

/// How much work a fit of trajectories is worth.
struct ShootingEffort {
  int iterations = 12;
  double tolerance = 0.05;  ///< in nats
  double accuracy = 1e-3;   ///< the error of a step, as a share of the noise
  /// A fit gives up if it cannot get this log evidence, even from one start for each trajectory.
  double goal = -infinity;
  std::size_t step_factor = 1;  ///< on the integrator's budget
  std::function<bool()> overdue;

  static ShootingEffort thorough() {
    return {.iterations = 40, .tolerance = 1e-4, .accuracy = 1e-5, .step_factor = 2};
  }
};

struct ShootingTuning {
  static constexpr double loosest = 5e-5;
  static constexpr double tightest = 1e-11;
  static constexpr double floor_share = 0.1;  ///< of a state's size
  static constexpr double unobserved_floor_share = 1e-3;
  static constexpr double explosion = 100;  ///< times its size
  static constexpr double unobserved_explosion = 1e12;
  static constexpr double unobserved_width = 10;  ///< of its start's prior, in sizes
  // The budget of steps, at the loosest tolerance.
  static constexpr double steps_per_trajectory = 300;
  static constexpr double steps_per_row = 2;
  static constexpr double given_step_factor = 20;  ///< where nothing is searched

  static constexpr double first_damping = 1e-6;
  static constexpr double least_damping = 1e-11;
  static constexpr double damping_rise = 20;
  static constexpr double damping_fall = 10;
  static constexpr int attempts = 6;
  /// A fit may yet gain so many times what its linearisation promises, and so many nats more.
  static constexpr double optimism = 2;
  static constexpr double slack = 4;
  static constexpr double notable_gain = 1;
  /// What a start that is not needed gains by fitting the noise, for each state; less than its
  /// mean.
  static constexpr double idle_start_gain = 0.3;
  static constexpr double log_cut_prior = -5;
};

/// Fits a system's constants and starts to the measurements by Levenberg and Marquardt's method,
/// and gives its evidence. It is scratch space: give each thread its own.
class Shooting {
 public:
  /// The problem must outlive it.
  explicit Shooting(const RateProblem& problem)
      : problem_(&problem),
        sample_(problem.sample),
        resolution_(problem.sample.cols(), static_cast<double>(problem.series.rows)) {}

  /// Of the last fit or integration that succeeded.
  [[nodiscard]] const Path& path() const { return path_; }
  [[nodiscard]] const Eigen::MatrixXd& design() const { return design_; }
  [[nodiscard]] NormalEquations& normal() { return normal_; }
  /// Whether the last descent gave up on its goal.
  [[nodiscard]] bool hopeless() const { return hopeless_; }
  /// Whether it stopped short because better constants made the system too stiff to integrate.
  [[nodiscard]] bool too_stiff() const { return starved_ && unkept_gain_ > Tuning::notable_gain; }

  /// The fit's noise sets the tolerance.
  bool integrate(const SystemFit& fit, const ShootingEffort& effort = {}) {
    RightHandSide rates = begin(fit, effort);
    return shoot(rates, constants_, fit.starts) && (std::swap(path_, trial_), true);
  }

  /// Descends from the values that the fit has, at its level. Returns whether it has any evidence.
  bool descend(SystemFit& fit, const ShootingEffort& effort) {
    fit.log_evidence = -infinity;
    hopeless_ = starved_ = false;
    RightHandSide rates = begin(fit, effort);
    if (fitted_ >= observations() || !shoot(rates, constants_, fit.starts)) return false;
    std::swap(path_, trial_);
    SeriesErrors::Choice errors =
        problem_->errors.choose(problem_->means_on(path_), *cuts_, fitted_);
    damping_ = Tuning::first_damping;
    for (int iteration = 0; errors.log_likelihood > -infinity; ++iteration) {
      fit.noise = errors.noise;
      linearise(fit);
      fit.log_evidence = errors.log_likelihood + log_constant_factor(errors.variation);
      const double gain = unkept_gain_ = promised_gain();
      hopeless_ =
          iteration > 0 &&
          ceiling(fit.log_evidence) + (Tuning::optimism * gain) + Tuning::slack < effort.goal;
      if (hopeless_ || gain < effort.tolerance || iteration == effort.iterations) break;
      if (effort.overdue && effort.overdue()) break;
      const double before = objective(errors, constants_);
      if (!advance(rates, fit.starts, errors)) break;
      // In a curved valley the promise is never kept.
      if (iteration > 1 && objective(errors, constants_) - before < effort.tolerance / 2)
        iteration = effort.iterations - 1;
    }
    fit.system.set_constants(constants_);
    if (fit.log_evidence > -infinity) {
      fit.log_evidence += normal_.log_start_factor() + log_scale_factor(fit.system) +
                          (fit.whole() ? 0 : Tuning::log_cut_prior);
    }
    if (!std::isfinite(fit.log_evidence)) fit.log_evidence = -infinity;
    return fit.log_evidence > -infinity;
  }

  /// Sets `design` and `normal` for the last descent's path, under the fit's noise. The prior of an
  /// unobserved start is so many times as wide as the state's size.
  void linearise(const SystemFit& fit, double unobserved_width = ShootingTuning::unobserved_width) {
    const Eigen::Index count = std::ssize(constants_);
    tangent_.prepare(equations_, constants_, problem_->operators(), path_);
    tangent_.begin_with_constants(count);
    tangent_.solve(path_.first_nodes);
    gather(*problem_, tangent_, path_, *cuts_, design_);
    problem_->errors.whiten(design_, problem_->means_on(path_), fit.noise, *cuts_);
    Eigen::ArrayXd widths(problem_->states());
    for (std::size_t s = 0; s < problem_->states(); ++s) {
      widths[s] = s < problem_->series.states.size()
                      ? std::max(problem_->series.states[s].range, fit.noise[s].rmse)
                      : unobserved_width * problem_->sizes[s];
    }
    normal_.assemble(design_, cuts_->pieces, widths);
    for (Eigen::Index k = 0; k < std::ssize(scheme_->constants); ++k) {
      const ConstantPrior& prior = scheme_->constants[k].prior;
      const double slope = prior.slope(constants_[k]);
      normal_.hessian(k, k) += slope * slope;
      normal_.gradient[k] -= slope * prior.z_score(constants_[k]);
    }
  }

  /// The responses at each observation, as its column, over a last row that is left to the
  /// residual.
  static void gather(const RateProblem& problem, const Tangent& tangent, const Path& path,
                     const Cuts& cuts, Eigen::MatrixXd& design) {
    const auto& observations = problem.series.observations;
    const Eigen::Index count = tangent.at(0, 0).size();
    const auto states = static_cast<Eigen::Index>(problem.states());
    design.resize(count + 1, std::ssize(observations));
    for (Eigen::Index o = 0; o < design.cols(); ++o)
      design.col(o).head(count) =
          tangent.at(path.row_nodes[observations[o].row], observations[o].state);
    for (const Piece& piece : cuts.pieces) {
      for (Eigen::Index s = 0; s < states; ++s) {
        if (problem.known(piece, s))
          design.row(count - states + s)
              .segment(piece.first_observation, piece.observations)
              .setZero();
      }
    }
  }

 private:
  using Tuning = ShootingTuning;

  [[nodiscard]] double observations() const {
    return static_cast<double>(problem_->series.observations.size());
  }

  RightHandSide begin(const SystemFit& fit, const ShootingEffort& effort) {
    const Series& series = problem_->series;
    scheme_ = &problem_->scheme_of(fit.system);
    cuts_ = &series.levels[fit.level];
    equations_ = equations_of(fit.system, *scheme_);
    constants_ = fit.system.constants();
    fitted_ = static_cast<double>(constants_.size());
    for (const Piece& piece : cuts_->pieces) {
      Eigen::Index free = 0;
      for (Eigen::Index s = 0; s < fit.starts.rows(); ++s)
        free += problem_->known(piece, s) ? 0 : 1;
      fitted_ += static_cast<double>(std::min(free, piece.observations));
    }
    limits_.tolerance =
        Tuning::loosest * std::min(1.0, effort.accuracy / ShootingEffort().accuracy);
    for (std::size_t s = 0; s < problem_->states(); ++s) {
      const double size = problem_->sizes[s];
      const bool measured = s < series.states.size();
      limits_.floor[s] = size * (measured ? Tuning::floor_share : Tuning::unobserved_floor_share);
      limits_.ceiling[s] = size * (measured ? Tuning::explosion : Tuning::unobserved_explosion);
      if (s >= fit.noise.size()) continue;
      const StateNoise& noise = fit.noise[s];
      limits_.floor[s] = std::min(limits_.floor[s], noise.link.knee);
      limits_.tolerance = std::min(
          limits_.tolerance, effort.accuracy * noise.level / (noise.link.identity() ? size : 1));
    }
    limits_.tolerance = std::max(limits_.tolerance, Tuning::tightest);
    const double steps =
        (Tuning::steps_per_trajectory * static_cast<double>(series.trajectories.size())) +
        (Tuning::steps_per_row * static_cast<double>(series.rows));
    limits_.steps =
        effort.step_factor *
        static_cast<std::size_t>(steps * std::pow(Tuning::loosest / limits_.tolerance, 0.2) *
                                 (scheme_->holes.empty() ? Tuning::given_step_factor : 1));
    return {equations_, problem_->inputs(), constants_.size(), problem_->operators()};
  }

  bool shoot(RightHandSide& rates, const std::vector<double>& constants,
             const Eigen::MatrixXd& starts) {
    rates.set_constants(constants);
    Integrator integrator(rates, limits_, trial_);
    for (Eigen::Index k = 0; k < starts.cols(); ++k) {
      const Piece& piece = cuts_->pieces[k];
      State start{};
      std::copy_n(starts.col(k).data(), starts.rows(), start.begin());
      const Trajectory& run = problem_->series.trajectories[piece.trajectory];
      if (integrator.add_piece(run, piece.offset, piece.rows, start)) continue;
      starved_ = starved_ || integrator.starved();
      return false;
    }
    return true;
  }

  [[nodiscard]] double objective(const SeriesErrors::Choice& errors,
                                 const std::vector<double>& constants) const {
    double sum = errors.log_likelihood;
    for (std::size_t k = 0; k < scheme_->constants.size(); ++k)
      sum -= std::pow(scheme_->constants[k].prior.z_score(constants[k]), 2) / 2;
    return sum;
  }

  /// A constant that presses against a bound stays there.
  NormalEquations::Step bounded_step(double damping) {
    const Eigen::MatrixXd hessian = normal_.hessian;
    const Eigen::VectorXd gradient = normal_.gradient;
    for (Eigen::Index k = 0; k < std::ssize(scheme_->constants); ++k) {
      const ConstantPrior& prior = scheme_->constants[k].prior;
      if (constants_[k] != (gradient[k] > 0 ? prior.upper : prior.lower)) continue;
      normal_.hessian.row(k).setZero();
      normal_.hessian.col(k).setZero();
      normal_.gradient[k] = 0;
    }
    NormalEquations::Step step = normal_.step(damping);
    normal_.hessian = hessian;
    normal_.gradient = gradient;
    return step;
  }

  /// In nats, if it all fell on one state, whose noise level would shrink with it.
  double promised_gain() {
    const double count = observations() / static_cast<double>(problem_->series.states.size());
    const double share = bounded_step(Tuning::least_damping).gain / count;
    return share < 1 ? -count / 2 * std::log1p(-share) : infinity;
  }

  bool advance(RightHandSide& rates, Eigen::MatrixXd& starts, SeriesErrors::Choice& errors) {
    for (int attempt = 0; attempt < Tuning::attempts; ++attempt, damping_ *= Tuning::damping_rise) {
      const NormalEquations::Step step = bounded_step(damping_);
      std::vector<double> constants = constants_;
      for (std::size_t k = 0; k < constants.size(); ++k) {
        constants[k] += step.constants[static_cast<Eigen::Index>(k)];
        if (k >= scheme_->constants.size()) continue;
        const ConstantPrior& prior = scheme_->constants[k].prior;
        constants[k] = std::clamp(constants[k], prior.lower, prior.upper);
      }
      if (std::isnan(step.gain) || !shoot(rates, constants, starts + step.starts)) continue;
      auto next = problem_->errors.choose(problem_->means_on(trial_), *cuts_, fitted_);
      if (!(objective(next, constants) > objective(errors, constants_))) continue;
      errors = std::move(next);
      constants_ = std::move(constants);
      starts += step.starts;
      std::swap(path_, trial_);
      damping_ = std::max(damping_ / Tuning::damping_fall, Tuning::least_damping);
      return true;
    }
    return false;
  }

  /// The most that the evidence from one start for each trajectory can be.
  [[nodiscard]] double ceiling(double without_starts) const {
    const auto runs = static_cast<double>(problem_->series.trajectories.size());
    const auto pieces = static_cast<double>(cuts_->pieces.size());
    return without_starts + (normal_.log_start_factor() * runs / pieces) -
           (Tuning::idle_start_gain * (pieces - runs) * static_cast<double>(problem_->states()));
  }

  /// The price of a constant is that of a fit to a table. One with a prior of its own pays by
  /// Laplace's approximation.
  [[nodiscard]] double log_constant_factor(double variation) const {
    FitSummary summary{
        problem_->series.observations.size(), constants_.size(), false, 0, 0, variation, variation};
    std::vector<Eigen::Index> priced;
    for (Eigen::Index k = 0; k < std::ssize(scheme_->constants); ++k) {
      if (scheme_->constants[k].prior.shape != ConstantPrior::Shape::none) priced.push_back(k);
    }
    summary.rank -= priced.size();
    double sum = EmpiricalGPrior()(summary);
    if (priced.empty()) return sum;
    Eigen::MatrixXd covariance = normal_.hessian;
    covariance.diagonal() = (covariance.diagonal().array() > 0)
                                .select(covariance.diagonal() * (1 + Tuning::least_damping), 1);
    covariance = Eigen::LLT<Eigen::MatrixXd>(covariance)
                     .solve(Eigen::MatrixXd::Identity(covariance.rows(), covariance.cols()));
    for (const Eigen::Index k : priced) {  // each given those before it
      const ConstantPrior& prior = scheme_->constants[k].prior;
      sum += std::log(prior.slope(constants_[k]) * std::sqrt(covariance(k, k)) / prior.mass()) -
             (std::pow(prior.z_score(constants_[k]), 2) / 2);
      const Eigen::VectorXd column = covariance.col(k);
      covariance -= column.lazyProduct(column.transpose()) / column[k];
    }
    return sum;
  }

  double log_scale_factor(const System& system) {
    double sum = 0;
    for (const Flow& flow : system.flows) {
      scale_prior_.prepare(flow.term, {}, scales_, resolution_);
      sum += scale_prior_.log_factor(flow.term.constants().data(), problem_->operators(), sample_);
    }
    return sum;
  }

  const RateProblem* problem_;
  Columns<double> sample_;
  std::vector<double> resolution_;
  ConstantScales scales_;
  ScalePrior scale_prior_;

  const Scheme* scheme_ = nullptr;
  const Cuts* cuts_ = nullptr;
  Equations equations_;
  std::vector<double> constants_;
  double fitted_ = 0;  ///< constants and starts
  IntegrationLimits limits_;
  double damping_ = 0;
  bool hopeless_ = false;
  bool starved_ = false;
  double unkept_gain_ = 0;
  Path path_;
  Path trial_;
  Tangent tangent_;
  Eigen::MatrixXd design_;
  NormalEquations normal_;
};

}  // namespace sympost::detail
