#pragma once

#include <algorithm>
#include <boost/math/special_functions/gamma.hpp>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <optional>
#include <sympost/core/parallel.hpp>
#include <sympost/mcmc/bridge_sampling.hpp>
#include <sympost/mcmc/gphmc.hpp>
#include <sympost/mcmc/hmc.hpp>
#include <sympost/posterior/draws/free_coordinates.hpp>
#include <sympost/posterior/draws/sampled_constants.hpp>
#include <sympost/posterior/prediction/student_mixture.hpp>
#include <vector>

namespace sympost::detail {

/// Samples the constants of one fit, and tells whether that is needed.
class ConstantSampler {
 public:
  static constexpr int chains = 4;

  /// `root` is that of the linearised covariance, and square. All must outlive it.
  ConstantSampler(const Scorer& scorer, const FormulaFits& fitted, const Eigen::MatrixXd& root)
      : scorer_(&scorer), fitted_(&fitted), root_(&root), density_(scorer, fitted, root) {}

  /// The work done so far, apart from that of the chains.
  [[nodiscard]] std::uint64_t work() const { return density_.work(); }

  /// Goes to each end of each linearised interval, and sees from the density there where the end
  /// should be. Also true if the density cannot be sampled.
  bool linearisation_holds() {
    if (!density_.usable() || degrees() < 1 || drowned_in_rounding()) return true;
    const double reach = student_quantile(degrees(), 0.975);
    const double far = student_quantile(degrees(), 0.995);
    for (Eigen::Index k = 0; k < root_->rows(); ++k) {
      const double value = fitted_->formula.constants()[k];
      const double sd = root_->row(k).hypotNorm();
      for (const double side : {-1.0, 1.0}) {
        if (!density_.density().prior(k).allows(value + (side * far * sd))) return false;
        const double fall = -density_.after_step(root_->row(k).transpose() * (side * reach / sd));
        const double moved = side * (density_.constants()[k] - value) / sd;
        if (!(std::abs((moved / distance_of(fall)) - 1) < tolerance)) return false;
      }
    }
    return true;
  }

  /// About the work that `sample` takes for each draw of each chain, burn-in included.
  std::uint64_t work_per_draw() {
    const std::uint64_t before = density_.work();
    density_(Eigen::VectorXd::Zero(density_.dimension()));
    const std::uint64_t call = density_.work() - before + call_work;
    return chains * (has_gradient() ? usual_steps * (density_.dimension() + 1) * call
                                    : call + surrogate_work);
  }
  static constexpr int burn_in = 150;

  /// `length` draws in each chain. Nothing if the chains cannot start.
  std::optional<SampledConstants> sample(int length, std::uint64_t seed, int threads) {
    if (density_(Eigen::VectorXd::Zero(density_.dimension())) == -infinity) return std::nullopt;
    const Draws free = has_gradient() ? run_hmc(length, seed, threads) : run_gphmc(length, seed);
    SampledConstants sampled{.draws = free};
    for (Eigen::Index k = 0; k < free.dimension(); ++k) {
      const double ratio = r_hat(free.coordinate(k));
      sampled.r_hat = std::isnan(ratio) ? infinity : std::max(sampled.r_hat, ratio);
    }
    for (Eigen::Index i = 0; i < chains * free.length(); ++i) {
      density_.move_to(free(i % chains, i / chains));
      std::ranges::copy(density_.constants(), sampled.draws(i % chains, i / chains).data());
    }
    thin(free, sampled);
    Random random(seed, chains);
    if (sampled.converged()) {
      const double log_integral = log_normaliser(free, density_, random, length);
      if (std::isfinite(log_integral)) sampled.log_factor = log_integral - log_linear_integral();
    }
    return sampled;
  }

 private:
  static constexpr double tolerance = 0.035;  ///< of an end's distance from the fit
  static constexpr double step = 1e-3;        ///< of a difference, in standard errors
  static constexpr std::uint64_t call_work = 300;
  static constexpr std::uint64_t usual_steps = 6;
  static constexpr std::uint64_t surrogate_work = 30'000;
  static constexpr Eigen::Index most_kept = 512;

  /// Jeffreys' prior holds the formula's slopes, so its gradient is taken by differences. HMC is
  /// exact with any gradient.
  struct Potential {
    FreeCoordinates* density;

    double operator()(const Eigen::VectorXd& u, Eigen::VectorXd& gradient) const {
      const double value = -(*density)(u);
      gradient.setZero(u.size());
      Eigen::VectorXd moved = u;
      for (Eigen::Index k = 0; k < u.size() && value < infinity; ++k) {
        moved[k] += step;
        const double slope = (-(*density)(moved)-value) / step;
        if (std::isfinite(slope)) gradient[k] = slope;
        moved[k] = u[k];
      }
      return value;
    }
  };

  /// As where constants cancel to most of their digits.
  bool drowned_in_rounding() {
    constexpr double most_noise = 1e-4;
    for (Eigen::Index k = 0; k < density_.dimension(); ++k) {
      const Eigen::VectorXd move = step * Eigen::VectorXd::Unit(density_.dimension(), k);
      const double bend = density_.after_step(move) + density_.after_step(-move);
      if (std::isfinite(bend) && std::abs(bend) > most_noise) return true;
    }
    return false;
  }

  [[nodiscard]] double degrees() const { return density_.density().degrees(); }
  [[nodiscard]] bool has_gradient() const {
    const AnyForwardModel& model = scorer_->scoring().forward;
    return model.direct() || model.linearise;
  }

  /// The standard errors at which the linearised log density has fallen so far.
  [[nodiscard]] double distance_of(double fall) const {
    const double rows = degrees() + static_cast<double>(density_.dimension());
    return std::sqrt(std::isinf(rows) ? 2 * fall : degrees() * std::expm1(2 * fall / rows));
  }

  [[nodiscard]] double log_linear_integral() const {
    const double half = 0.5 * static_cast<double>(density_.dimension());
    if (std::isinf(degrees())) return half * std::log(2 * std::numbers::pi);
    double log_integral = half * std::log(degrees() * std::numbers::pi);
    for (Eigen::Index k = 0; k < density_.dimension(); ++k) {
      log_integral +=
          std::log(boost::math::tgamma_delta_ratio((degrees() + static_cast<double>(k)) / 2, 0.5));
    }
    return log_integral;
  }

  [[nodiscard]] Draws run_hmc(int length, std::uint64_t seed, int threads) const {
    const Eigen::Index size = density_.dimension();
    HMCOptions options{.burn_in = burn_in};
    options.leapfrog.inverse_mass.setOnes(size);
    options.max_depth = 6;
    options.max_halvings = 3;
    options.check_gradient = false;
    Draws draws(chains, length, size);
    parallel_for(chains, threads, [&](std::size_t c) {
      FreeCoordinates density(*scorer_, *fitted_, *root_);
      Random random(seed, c);
      Eigen::VectorXd start(size);
      for (double& u : start) u = 0.5 * random.normal();
      if (density(start) == -infinity) start.setZero();
      auto chain = HMC(Potential{&density}, options).warm_up(start, random);
      for (int i = 0; i < length; ++i) {
        chain.step();
        draws(static_cast<Eigen::Index>(c), i) = chain.state().position;
      }
    });
    return draws;
  }

  /// A chain sticks where the surrogate is far too low. The run is then repeated with more
  /// exploration.
  Draws run_gphmc(int length, std::uint64_t seed) {
    constexpr int attempts = 3;
    constexpr double least_effective = 0.1;  // of the draws
    constexpr int further_exploration = 300;
    Draws best;
    double most = -infinity;
    for (int attempt = 0; attempt < attempts && most < least_effective * chains * length;
         ++attempt) {
      GPHMCOptions options;
      options.seed = seed + attempt;
      GPHMCRunOptions run{.chains = chains, .draws = length};
      if (attempt > 0) run.exploration = attempt * further_exploration;
      auto result = GPHMC(RBF(), Eigen::VectorXd::Zero(density_.dimension()), options)
                        .sample([&](const Eigen::VectorXd& u) { return density_(u); }, run);
      const double effective = std::fmax(result.convergence().effective_size, 0);
      if (effective > most) best = std::move(result.draws);
      most = std::max(most, effective);
    }
    return best;
  }

  void thin(const Draws& free, SampledConstants& sampled) {
    const Eigen::Index all = chains * free.length();
    const Eigen::Index count = std::min(all, most_kept);
    sampled.kept = {Eigen::MatrixXd(free.dimension(), count), Eigen::VectorXd(count)};
    for (Eigen::Index i = 0; i < count; ++i) {
      const Eigen::Index draw = i / chains * all / count;
      density_(free(i % chains, draw));
      sampled.kept.constants.col(i) = sampled.draws(i % chains, draw);
      sampled.kept.noise[i] = density_.density().noise();
    }
  }

  const Scorer* scorer_;
  const FormulaFits* fitted_;
  const Eigen::MatrixXd* root_;
  FreeCoordinates density_;
};

}  // namespace sympost::detail
