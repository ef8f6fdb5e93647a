#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <memory>
#include <sympost/posterior/make_posterior.hpp>
#include <sympost/search/enumeration.hpp>
#include <sympost/search/search.hpp>
#include <vector>

// Simulation-based calibration: draw a formula from the prior, simulate data from it, and count how
// often what the posterior calls p probable is true.
namespace bench::calibration {

/// One to three terms, each linear in its constant: 41 formulas from 258 derivations.
inline constexpr const char* grammar = R"(
S -> T [0.5] | S '+' T [0.5]
T -> 'const' [0.25] | 'const*x' [0.25] | 'const*x**2' [0.1] | 'const*sqrt(x)' [0.1]
  | 'const*z' [0.2] | 'const*x*z' [0.1]
)";
inline constexpr std::size_t max_rules = 6;
inline constexpr double g = 100;

struct Plan {
  sympost::Scoring scoring{.evidence = sympost::FixedGPrior{g}};
  bool g_prior = true;  ///< else the constants are independent standard normals
  int data_sets = 2000;
  int rows = 20;
  double noise = 0.3;
};

/// Yes-or-no events with the probabilities that were claimed for them.
struct Tally {
  double events = 0;
  double expected = 0;
  double observed = 0;
  double variance = 0;

  /// Of `count` events of one data set at most one happens, so together they are one trial.
  void add(double probability, bool happened, double count = 1) {
    events += count;
    expected += probability;
    observed += happened ? 1 : 0;
    variance += probability * (1 - probability);
  }
  [[nodiscard]] double share() const { return observed / events; }
  /// In standard errors.
  [[nodiscard]] double error() const {
    return events > 0 ? (observed - expected) / std::sqrt(variance) : 0;
  }
};

struct Outcome {
  static constexpr std::array edges{0.0, 0.01, 0.05, 0.1, 0.2, 0.4, 0.6, 0.8, 0.9, 1.0};
  std::array<Tally, edges.size() - 1> bins;
  Tally constants;          ///< 95% intervals in the true formula, wherever it ranks
  Tally leading_constants;  ///< the same where it ranks first
  Tally measurements;       ///< 90% intervals for a new measurement
  Tally alarms;             ///< data sets with a warning about the residuals

  [[nodiscard]] double worst_error() const {
    double worst = 0;
    for (const Tally& bin : bins) worst = std::max(worst, std::abs(bin.error()));
    return worst;
  }

  void add_formulas(const sympost::Posterior& posterior, const sympost::Formula& truth) {
    decltype(bins) own;
    for (const auto& fitted : posterior.formulas()) {
      const bool right = fitted.formula.key() == truth.key();
      const auto* edge = std::upper_bound(edges.begin(), edges.end() - 1, fitted.probability);
      own[edge - edges.begin() - 1].add(fitted.probability, right);
      for (std::size_t k = 0; right && k < truth.constant_count(); ++k) {
        const double value = truth.constants()[k];
        const bool inside =
            fitted.constants[k].lower <= value && fitted.constants[k].upper >= value;
        constants.add(0.95, inside);
        if (&fitted == &posterior.best()) leading_constants.add(0.95, inside);
      }
    }
    for (std::size_t b = 0; b < bins.size(); ++b) {
      bins[b].add(own[b].expected, own[b].observed > 0, own[b].events);
    }
  }
};

/// Zellner's g-prior is N(0, g σ² (XᵀX)⁻¹). If X·B is orthonormal, B·Bᵀ is that inverse.
inline void draw_constants(sympost::Formula& formula, Eigen::MatrixXd design, const Plan& plan,
                           sympost::Random& random) {
  Eigen::MatrixXd basis = Eigen::MatrixXd::Identity(design.cols(), design.cols());
  Eigen::VectorXd values = Eigen::VectorXd::Zero(design.cols());
  for (Eigen::Index k = 0; k < design.cols(); ++k) {
    for (Eigen::Index j = 0; j < k && plan.g_prior; ++j) {
      const double share = design.col(j).dot(design.col(k)) / design.col(j).squaredNorm();
      design.col(k) -= share * design.col(j);
      basis.col(k) -= share * basis.col(j);
    }
    const double scale = plan.g_prior ? std::sqrt(g) * plan.noise / design.col(k).norm() : 1;
    values += scale * random.normal() * basis.col(k);
  }
  formula.set_constants({values.data(), formula.constant_count()});
}

inline Outcome run(const Plan& plan) {
  using namespace sympost;
  const Prior prior(Vocabulary({"x", "z"}), read_nltk(grammar), max_rules);
  Evaluator evaluator(prior.vocabulary().operators());
  Outcome outcome;
  for (int set = 0; set < plan.data_sets; ++set) {
    Random random(1, set);
    Eigen::MatrixXd x(plan.rows + 1, 2);  // the last row is held out
    for (double& value : x.reshaped()) value = random.uniform(0.5, 3);
    Formula truth = prior.formula(prior.sample(random));
    Eigen::MatrixXd design;
    evaluator.values(truth, Columns<double>(x), design);
    draw_constants(truth, design.topRows(plan.rows), plan, random);
    Eigen::VectorXd y = evaluator.values(truth, Columns<double>(x));
    for (double& value : y) value += plan.noise * random.normal();

    const auto problem = std::make_shared<const Problem>(
        Dataset{.names = {"x", "z"}, .x = x.topRows(plan.rows), .y = y.head(plan.rows)}, prior,
        plan.scoring);
    Search search(problem, Enumeration(), {.evaluations = 1000, .threads = 1, .islands = 1});
    const Posterior posterior = make_posterior(*problem, search.run(), {.threads = 1});
    outcome.add_formulas(posterior, truth);
    const Prediction next = posterior.predict(x.bottomRows(1), {.level = 0.9, .threads = 1});
    outcome.measurements.add(0.9, next.lower[0] <= y[plan.rows] && y[plan.rows] <= next.upper[0]);
    outcome.alarms.add(0, std::ranges::any_of(posterior.diagnostics().warnings, [](auto& warning) {
                         return !warning.starts_with("no law");
                       }));
  }
  return outcome;
}

}  // namespace bench::calibration
