#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>
#include <sympost/model/problem.hpp>
#include <utility>
#include <vector>

namespace sympost::detail {

/// The points at which formulas are compared: some rows of the data, and then random points in a
/// box twice as wide as the data's. A column of one sign keeps it, so `sqrt(x**2)` is `x` there.
struct FamilyProbes {
  static constexpr Eigen::Index count = 48;

  explicit FamilyProbes(const Dataset& data)
      : x(count, data.x.cols()), y(std::min(count / 2, data.y.size())) {
    for (Eigen::Index i = 0; i < y.size(); ++i) {
      const Eigen::Index row = i * data.y.size() / y.size();
      x.row(i) = data.x.row(row);
      y[i] = data.y[row];
    }
    Random random(0);
    for (Eigen::Index j = 0; j < x.cols(); ++j) {
      const double least = data.x.col(j).minCoeff();
      const double most = data.x.col(j).maxCoeff();
      const double margin = (most > least ? most - least : std::abs(most) + 1) / 2;
      const double low = least >= 0 ? std::max(least - margin, least / 2) : least - margin;
      const double high = most < 0 ? std::min(most + margin, most / 2) : most + margin;
      for (Eigen::Index i = y.size(); i < count; ++i) x(i, j) = random.uniform(low, high);
    }
    scale = std::max(y.cwiseAbs().mean(), data.y.cwiseAbs().mean() / 1000);
    columns = Columns<double>(x);
  }

  Eigen::MatrixXd x;
  Columns<double> columns;  ///< of `x`
  Eigen::VectorXd y;        ///< of the rows that come from the data
  double scale;             ///< the target's typical size
};

/// Sizes are shares of a curve's value plus the target's typical one. They keep apart all pairs of
/// families in the tests, with orders of magnitude to spare.
struct FamilyTuning {
  static constexpr double largest_value = 1e6;    ///< at a probe that is used
  static constexpr double squared_error = 1e-14;  ///< allowed at each probe
  static constexpr int iterations = 25;
  static constexpr double tolerance = 0.05;
  /// The change of the curve for which a constant is moved, which shrinks until it is linear.
  static constexpr double least_move = 0.005;
  static constexpr double largest_move = 0.015;
  static constexpr double shrinkage = 5;
  static constexpr int attempts = 6;
  static constexpr double same_constant = 1e-4;
};

/// Tests whether a formula spans the same functions as this one, given that their ranks are equal.
/// It must reproduce this one's curve to seven digits at the probes, and again once all constants
/// have been moved: that tells two spellings of one family from two families that cross.
class FamilyTest {
  using Tuning = FamilyTuning;

 public:
  FamilyTest(const Problem& problem, const FamilyProbes& probes, const Formula& formula,
             Evaluator<double>& evaluator)
      : problem_(&problem), probes_(&probes), formulas_{formula, formula} {
    const Columns<double>& all = probes.columns;
    move_constants(formulas_[1], all, probes.scale, evaluator);
    const std::array curves{evaluator.values(formulas_[0], all),
                            evaluator.values(formulas_[1], all)};
    for (Eigen::Index i = 0; i < FamilyProbes::count; ++i) {
      if (std::abs(curves[0][i]) + std::abs(curves[1][i]) < Tuning::largest_value * probes.scale)
        kept_.push_back(i);
    }
    weights_.assign(simd::padded<double>(kept_.size()), 0);
    targets_ = {weights_, weights_};
    for (std::size_t i = 0; i < kept_.size(); ++i) {
      weights_[i] = 1 / (std::abs(curves[0][kept_[i]]) + probes.scale);
      for (const int k : {0, 1}) targets_[k][i] = curves[k][kept_[i]];
    }
  }

  bool passes(Formula other, ConstantFitter& fitter) const {
    if (kept_.size() <= formulas_[0].constant_count()) return false;
    const Columns<double> x = own_columns(other);
    const double allowed = Tuning::squared_error * static_cast<double>(x.rows());
    Random random(0);
    for (const int k : {0, 1}) {
      const WeightedRows rows{&problem_->vocabulary().operators(), &x, targets_[k].data(),
                              weights_.data()};
      const DescentLimits limits{
          .iterations = Tuning::iterations, .tolerance = Tuning::tolerance, .floor = allowed / 100};
      if (!(fitter.fit(other, rows, limits, 1, random).rss <= allowed)) return false;
      if (!keeps_constraints(formulas_[k], other) || !keeps_constraints(other, formulas_[k])) {
        return false;
      }
    }
    return true;
  }

 private:
  /// The kept probes of just the inputs that a formula uses, which it is made to number likewise.
  /// A table may have thousands of others.
  Columns<double> own_columns(Formula& formula) const {
    std::vector<Node> code(formula.code().begin(), formula.code().end());
    std::vector<Eigen::Index> used;
    for (Node& node : code) {
      if (node.op != Op::variable) continue;
      const auto place = std::ranges::find(used, node.index) - used.begin();
      if (place == std::ssize(used)) used.push_back(node.index);
      node = Node::variable(place);
    }
    formula = Formula(std::move(code));
    return Columns<double>(probes_->x(kept_, used));
  }

  /// Moves each constant by what changes the curve by 1%, or less if it does not respond linearly.
  static void move_constants(Formula& formula, const Columns<double>& x, double scale,
                             Evaluator<double>& evaluator) {
    Eigen::MatrixXd jacobian;
    std::vector<double> constants = formula.constants();
    Random random(0);
    for (std::size_t slot = 0; slot < constants.size(); ++slot) {
      const Eigen::VectorXd before = evaluator.values(formula, x, jacobian);
      const Eigen::VectorXd slope = jacobian.col(static_cast<Eigen::Index>(slot));
      const auto length = [&](const Eigen::VectorXd& change) {
        double squares = 0;
        for (Eigen::Index i = 0; i < change.size(); ++i) {
          const double relative = change[i] / (std::abs(before[i]) + scale);
          if (std::isfinite(before[i] + slope[i])) squares += relative * relative;
        }
        return std::sqrt(squares / static_cast<double>(change.size()));
      };
      const double start = constants[slot];
      double change = random.uniform(Tuning::least_move, Tuning::largest_move);
      for (int attempt = 0; attempt < Tuning::attempts; ++attempt, change /= Tuning::shrinkage) {
        const double step = change / length(slope);
        constants[slot] = start + step;
        formula.set_constants(constants);
        if (length(evaluator.values(formula, x) - before - (step * slope)) <
            change / Tuning::shrinkage)
          break;
        constants[slot] = start;
        formula.set_constants(constants);
      }
    }
  }

  /// Whether each constant that has a bound or a prior plays the same part in the other formula.
  [[nodiscard]] bool keeps_constraints(const Formula& formula, const Formula& other) const {
    return std::ranges::all_of(formula.code(), [&](const Node& node) {
      if (node.name == 0 || problem_->scorer().prior_of(node) == ConstantPrior{}) return true;
      const auto twin = std::ranges::find(other.code(), node.name, &Node::name);
      return twin != other.code().end() && std::abs(twin->value - node.value) <=
                                               Tuning::same_constant * std::abs(node.value) + 1e-12;
    });
  }

  const Problem* problem_;
  const FamilyProbes* probes_;
  std::array<Formula, 2> formulas_;  ///< as fitted, and with its constants moved
  std::vector<Eigen::Index> kept_;   ///< the probes at which both are defined and of moderate size
  simd::Buffer<double> weights_;
  std::array<simd::Buffer<double>, 2> targets_;
};

}  // namespace sympost::detail
