#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <span>
#include <sympost/model/rates/shooting.hpp>
#include <utility>
#include <vector>

namespace sympost::detail {

/// The measurements as a linear function of many flows' coefficients, near one path. Choosing among
/// those flows then takes no integration.
struct LinearModel {
  /// The system's own flows first. They have a row for each constant, and the others only one.
  std::vector<Flow> flows;
  std::vector<Eigen::Index> first_rows;  ///< by flow, and one more; the scheme's constants precede
  std::size_t own = 0;                   ///< flows
  /// A column for each observation. Rows have unit length, and nothing that the starts can explain.
  /// The last is the target.
  Eigen::MatrixXd design;
  double observations = 0;  ///< as many as they count for
  Eigen::ArrayXd lengths;   ///< that the rows had
};

/// Makes a `LinearModel`. It is scratch space: give each thread its own.
class Lineariser {
 public:
  struct Around {
    const Path& path;
    std::size_t level;
    std::vector<StateNoise> noise;
    /// With it, the path must be the system's own. Without it, any will do: each state is then the
    /// integral of its rate along the path, as in SINDy's integral form (Schaeffer and McCalla,
    /// 2017).
    bool feedback;
  };

  /// The problem must outlive it.
  explicit Lineariser(const RateProblem& problem)
      : problem_(&problem), evaluator_(problem.operators()) {}

  /// False if nothing is left to explain.
  bool operator()(const System& system, std::vector<Flow> offered, const Around& around,
                  LinearModel& model) {
    const Scheme& scheme = problem_->scheme_of(system);
    const Cuts& cuts = problem_->series.levels[around.level];
    std::vector<double> constants = system.constants();
    const Eigen::Index count = std::ssize(constants);
    offered.resize(std::min(
        offered.size(), std::max(fewest_flows, most_cells / problem_->series.observations.size())));
    constants.resize(constants.size() + scheme.holes.size());
    tangent_.prepare(equations_of(system, scheme, true), constants, problem_->operators(),
                     around.path, around.feedback);
    // One more response is that to the rates themselves.
    const Eigen::Index rates = count + std::ssize(offered);
    tangent_.begin_with_constants(count, std::ssize(offered) + 1);
    for (Eigen::Index k = 0; k < std::ssize(offered); ++k) add_flow(offered[k], count + k, count);
    for (Eigen::Index s = 0; s < tangent_.values().cols() && !around.feedback; ++s)
      tangent_.add(rates, s, tangent_.values().col(s));
    std::vector<Eigen::Index> restarts;
    restarts.reserve(cuts.pieces.size());
    for (const Piece& piece : cuts.pieces)
      restarts.push_back(around.path.row_nodes[piece.first_row]);
    tangent_.solve(restarts);

    const Eigen::ArrayXd means = problem_->means_on(around.path);
    Eigen::MatrixXd& design = model.design;
    Shooting::gather(*problem_, tangent_, around.path, cuts, design);
    if (!around.feedback) add_drift(around.path, cuts, means, design, rates);
    problem_->errors.whiten(design, means, around.noise, cuts);
    model.observations =
        std::min(static_cast<double>(design.cols()), around.feedback ? infinity : most_trusted);
    model.own = system.flows.size();
    model.flows = system.flows;
    model.first_rows.assign(1, std::ssize(system.given));
    design.row(rates) = design.bottomRows(1) - design.row(rates);
    for (const Flow& flow : system.flows) {
      const Eigen::Index row = model.first_rows.back();
      design.row(rates) += constants[row] * design.row(row);
      model.first_rows.push_back(row + static_cast<Eigen::Index>(flow.term.constant_count()));
    }
    for (Flow& flow : offered) {
      model.flows.push_back(std::move(flow));
      model.first_rows.push_back(model.first_rows.back() + 1);
    }
    normalise(model, cuts, rates + 1);
    return model.lengths[rates] > 0;
  }

 private:
  static constexpr std::size_t most_cells = 3'000'000;
  static constexpr std::size_t fewest_flows = 60;
  /// Without feedback, the path's own errors would outweigh any price beyond so many observations.
  static constexpr double most_trusted = 600;
  static constexpr double negligible =
      1e-9;  ///< of a row's length, once the starts have had theirs

  void add_flow(Flow& flow, Eigen::Index response, Eigen::Index first_probe) {
    std::vector<double> values = flow.term.constants();
    values[0] = 1;
    flow.term.set_constants(values);
    const Eigen::ArrayXd term = evaluator_.values(flow.term, tangent_.points());
    if (!std::isfinite(term.sum())) return;
    for (const Tangent::Slope& slope : tangent_.slopes()) {
      const double sign =
          slope.constant < first_probe ? 0 : flow.signs[slope.constant - first_probe];
      if (sign == 0) continue;
      change_ = sign * slope.values * term;
      tangent_.add(response, slope.equation, change_);
    }
  }

  /// Turns the integral of the rates into its distance from the path.
  void add_drift(const Path& path, const Cuts& cuts, const Eigen::ArrayXd& means,
                 Eigen::MatrixXd& design, Eigen::Index row) const {
    const Eigen::MatrixXd starts =
        problem_->starts_on(path, &cuts - problem_->series.levels.data());
    for (Eigen::Index k = 0; k < starts.cols(); ++k) {
      const Piece& piece = cuts.pieces[k];
      for (Eigen::Index o = piece.first_observation;
           o < piece.first_observation + piece.observations; ++o)
        design(row, o) += starts(problem_->series.observations[o].state, k) - means[o];
    }
  }

  /// Takes the starts' rows out of the first `count`, by Gram and Schmidt's method.
  void normalise(LinearModel& model, const Cuts& cuts, Eigen::Index count) const {
    Eigen::MatrixXd& design = model.design;
    const auto lengths = [&] {
      Eigen::ArrayXd squares = Eigen::ArrayXd::Zero(count);
      for (Eigen::Index o = 0; o < design.cols(); ++o)
        squares += design.col(o).head(count).array().square();
      return Eigen::ArrayXd(squares.sqrt());
    };
    const Eigen::ArrayXd before = lengths();
    for (const Piece& piece : cuts.pieces) {
      auto own = design.middleCols(piece.first_observation, piece.observations);
      for (Eigen::Index row = design.rows() - 2; row >= count; --row) {
        const Eigen::VectorXd direction = own.row(row).normalized();
        const Eigen::VectorXd shares = own.topRows(row) * direction;
        for (Eigen::Index o = 0; o < own.cols(); ++o) own.col(o).head(row) -= direction[o] * shares;
      }
    }
    model.lengths = lengths();
    model.lengths = (model.lengths > negligible * before).select(model.lengths, 0);
    const Eigen::ArrayXd factors = (model.lengths > 0).select(model.lengths.inverse(), 0);
    Eigen::MatrixXd kept = design.topRows(count).array().colwise() * factors;
    for (Eigen::Index row = 0; row < count; ++row) {
      if (factors[row] == 0) kept.row(row).setZero();
    }
    design = std::move(kept);
  }

  const RateProblem* problem_;
  Evaluator<double> evaluator_;
  Tangent tangent_;
  Eigen::ArrayXd change_;
};

}  // namespace sympost::detail
