#pragma once

#include <Eigen/Eigenvalues>
#include <algorithm>
#include <cmath>
#include <cstddef>
#include <memory>
#include <optional>
#include <string>
#include <sympost/formula/print.hpp>
#include <sympost/model/rates/shooting.hpp>
#include <sympost/posterior/fitted_system.hpp>
#include <sympost/posterior/prediction/student_mixture.hpp>
#include <utility>
#include <vector>

namespace sympost::detail {

/// Fits a system to the end, and gives it names and error bars. Give each thread its own.
class SystemDescriber {
 public:
  /// The problem must outlive it.
  explicit SystemDescriber(const RateProblem& problem) : problem_(&problem), shooting_(problem) {}

  /// Nothing if it cannot be integrated accurately where it fits best.
  std::optional<FittedSystem> operator()(SystemFit fit) {
    put_in_order(fit.system);
    const std::vector<StateNoise> before = fit.noise;
    if (!shooting_.descend(fit, ShootingEffort::thorough())) return std::nullopt;
    // Where the noise proves smaller, the integration has to be finer.
    const auto stayed = [](auto& now, auto& then) { return 2 * now.rmse >= then.rmse; };
    if (!std::ranges::equal(fit.noise, before, stayed) &&
        !shooting_.descend(fit, ShootingEffort::thorough()))
      return std::nullopt;
    if (shooting_.too_stiff()) return std::nullopt;
    FittedSystem out{.log_prior = fit.log_prior, .log_evidence = fit.log_evidence};
    spread(fit, out);
    count_degrees(fit, out);
    shooting_.linearise(fit, open_width);
    const Eigen::ArrayXd undetermined = spread(fit, out);
    out.noise = fit.noise;
    out.noise.resize(problem_->states());
    name(fit, undetermined, out);
    return out;
  }

  [[nodiscard]] const Path& path() const { return shooting_.path(); }

 private:
  static constexpr double flat = 1e-11;     ///< an eigenvalue of the scaled Hessian
  static constexpr double involved = 1e-4;  ///< a constant's share in the directions that are flat
  static constexpr double least_degrees = 1;
  /// An unobserved start's prior must not pass for knowledge of a constant that it makes up for.
  static constexpr double open_width = 1e7;

  /// Sets the covariance and the starts. Returns each constant's share in what the data leave open.
  Eigen::ArrayXd spread(const SystemFit& fit, FittedSystem& out) {
    const NormalEquations& normal = shooting_.normal();
    const Eigen::Index count = normal.hessian.rows();
    Eigen::ArrayXd undetermined = Eigen::ArrayXd::Zero(count);
    out.covariance_root.setZero(count, count);
    if (count > 0) {
      const Eigen::ArrayXd diagonal = normal.hessian.diagonal().cwiseMax(
          shooting_.design().topRows(count).rowwise().squaredNorm());
      const Eigen::VectorXd scale = (diagonal > 0).select(diagonal.rsqrt(), 0);
      const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(
          Eigen::MatrixXd(scale.asDiagonal() * normal.hessian * scale.asDiagonal()));
      for (Eigen::Index k = 0; k < count; ++k) {
        const auto direction = solver.eigenvectors().col(k);
        if (solver.eigenvalues()[k] > flat) {
          out.covariance_root.col(k) =
              scale.cwiseProduct(direction) / std::sqrt(solver.eigenvalues()[k]);
        } else {
          undetermined += direction.array().square();
        }
      }
    }
    out.starts.clear();
    const auto& pieces = problem_->series.levels[fit.level].pieces;
    for (Eigen::Index k = 0; k < std::ssize(pieces); ++k) {
      auto [root, slopes] = normal.start_of(k);
      for (Eigen::Index s = 0; s < root.rows(); ++s) {
        if (problem_->known(pieces[k], s)) root.row(s).setZero();
      }
      out.starts.push_back(
          {pieces[k].trajectory,
           problem_->series.trajectories[pieces[k].trajectory].time[pieces[k].offset],
           fit.starts.col(k), slopes.lazyProduct(out.covariance_root), root});
    }
    return undetermined;
  }

  static bool pooled(const SystemFit& fit) {
    return fit.noise.size() > 1 &&
           std::cmp_equal(std::ranges::count(fit.noise, fit.noise[0].level, &StateNoise::level),
                          fit.noise.size());
  }

  /// The search shares the fitted values among the states by their rows. Here each state gives up
  /// as many degrees of freedom as its rows have leverage.
  void count_degrees(SystemFit& fit, const FittedSystem& out) const {
    if (pooled(fit)) return;
    const Series& series = problem_->series;
    const Eigen::MatrixXd& design = shooting_.design();
    const auto& pieces = series.levels[fit.level].pieces;
    std::vector<double> leverages(series.states.size());
    for (std::size_t k = 0; k < pieces.size(); ++k) {
      const SystemStart& start = out.starts[k];
      for (Eigen::Index i = 0; i < pieces[k].observations; ++i) {
        const Eigen::Index o = pieces[k].first_observation + i;
        leverages[series.observations[o].state] +=
            variance_of(design.col(o), out.covariance_root, start);
      }
    }
    for (std::size_t s = 0; s < leverages.size(); ++s) {
      const double degrees = std::max(
          static_cast<double>(series.states[s].y.size() - std::ssize(fit.noise[s].strays)) -
              leverages[s],
          least_degrees);
      fit.noise[s].level *= std::sqrt(fit.noise[s].degrees / degrees);
      fit.noise[s].degrees = degrees;
      if (fit.noise[s].correlation == 0) continue;
      // Errors may agree for longer than the autoregression says, and are then greater.
      double squares = 0;
      for (Eigen::Index i = 0; i < series.states[s].y.size(); ++i) {
        const auto [row, state] = series.observations[series.states[s].observations[i]];
        squares += std::pow(
            fit.noise[s].link.residual(series.states[s].y[i], path().at_row(row, state)), 2);
      }
      fit.noise[s].level = std::max(fit.noise[s].level, std::sqrt(squares / degrees));
    }
  }

  void name(const SystemFit& fit, const Eigen::ArrayXd& undetermined, FittedSystem& out) const {
    const Scheme& scheme = problem_->scheme_of(fit.system);
    const std::vector<double> values = fit.system.constants();
    double degrees = 0;
    for (const StateNoise& noise : fit.noise) degrees = noise.degrees + (pooled(fit) ? 0 : degrees);
    const double reach = student_quantile(degrees, 0.975);
    Vocabulary names = problem_->vocabulary().without_constants();
    const auto taken = [&](const std::string& name) {
      return names.unused(name) != name ||
             std::ranges::count(scheme.constants, name, &Scheme::Constant::name) > 0;
    };
    int number = 0;
    for (Eigen::Index k = 0; k < std::ssize(values); ++k) {
      const Scheme::Constant given =
          k < std::ssize(scheme.constants) ? scheme.constants[k] : Scheme::Constant();
      FittedConstant constant{.name = given.name,
                              .value = values[k],
                              .least = given.prior.lower,
                              .greatest = given.prior.upper};
      while (given.name.empty() && (constant.name.empty() || taken(constant.name)))
        constant.name = std::string("k").append(std::to_string(++number));
      names.add_constant(constant.name);
      if (undetermined[k] < involved) {
        const double sd = out.covariance_root.row(k).norm();
        constant.sd = sd;
        constant.lower = std::max(values[k] - (reach * sd), constant.least);
        constant.upper = std::min(values[k] + (reach * sd), constant.greatest);
      }
      out.constants.push_back(std::move(constant));
    }
    for (std::vector<Node>& code : equations_of(fit.system, scheme)) {
      const Formula& equation = out.equations.emplace_back(formula_of(std::move(code), values));
      out.texts.push_back(to_text(equation, names));
      out.forms.push_back(to_text(equation, names, {.values = false}));
      out.size += equation.size();
    }
    out.vocabulary = std::make_shared<const Vocabulary>(std::move(names));
  }

  const RateProblem* problem_;
  Shooting shooting_;
};

}  // namespace sympost::detail
