#pragma once

#include <Eigen/Cholesky>
#include <cmath>
#include <cstddef>
#include <span>
#include <sympost/model/rates/right_hand_side.hpp>
#include <sympost/model/rates/series.hpp>
#include <vector>

namespace sympost::detail {

/// Least squares for constants that all pieces share and a start for each. Each start is eliminated
/// by itself, so the cost is linear in the pieces.
class NormalEquations {
 public:
  using Small = Eigen::MatrixXd;

  struct Step {
    Eigen::VectorXd constants;
    Eigen::MatrixXd starts;  ///< states by pieces
    double gain = 0;         ///< the fall of the sum of squares, if all were linear
  };

  /// `design` has a column for each observation, and rows for the constants, the start and the
  /// residual. A start's prior has these `widths`, and is centred on it.
  void assemble(const Eigen::MatrixXd& design, std::span<const Piece> pieces,
                const Eigen::ArrayXd& widths) {
    states_ = widths.size();
    count_ = design.rows() - states_ - 1;
    log_start_factor_ = 0;
    hessian.setZero(count_, count_);
    gradient.setZero(count_);
    roots_.resize(states_, states_ * std::ssize(pieces));
    couplings_.resize(states_, (count_ + 1) * std::ssize(pieces));
    for (Eigen::Index k = 0; k < std::ssize(pieces); ++k) {
      const auto own = design.middleCols(pieces[k].first_observation, pieces[k].observations);
      gram_.noalias() = own * own.transpose();
      auto root = roots_.middleCols(k * states_, states_);
      auto coupling = couplings_.middleCols(k * (count_ + 1), count_ + 1);
      root = gram_.block(count_, count_, states_, states_);
      root.diagonal().array() += widths.square().inverse() + (rounding * root.diagonal().array());
      solver_.compute(root);
      root = solver_.matrixL();
      log_start_factor_ -= (root.diagonal().array() * widths).log().sum();
      coupling.leftCols(count_) = gram_.block(count_, 0, states_, count_);
      coupling.col(count_) = gram_.col(count_ + states_).segment(count_, states_);
      root.triangularView<Eigen::Lower>().solveInPlace(coupling);
      hessian += gram_.topLeftCorner(count_, count_) -
                 coupling.leftCols(count_).transpose().lazyProduct(coupling.leftCols(count_));
      gradient += gram_.col(count_ + states_).head(count_) -
                  coupling.leftCols(count_).transpose().lazyProduct(coupling.col(count_));
    }
  }

  /// The logarithm of the share of the starts' prior that the data leave, given the constants. It
  /// falls as a system grows sensitive to where it begins.
  [[nodiscard]] double log_start_factor() const { return log_start_factor_; }

  /// Marquardt's step for the constants. The starts follow them, and go a share of their own way
  /// that falls with the damping.
  [[nodiscard]] Step step(double damping) {
    Small damped = hessian;
    damped.diagonal() =
        (hessian.diagonal().array() > 0).select(hessian.diagonal() * (1 + damping), 1);
    solver_.compute(damped);
    Step step{solver_.solve(gradient), Eigen::MatrixXd(states_, roots_.cols() / states_)};
    step.gain = gradient.dot(step.constants);
    for (Eigen::Index k = 0; k < step.starts.cols(); ++k) {
      const auto own = couplings_.col((k * (count_ + 1)) + count_);
      step.gain += own.squaredNorm();
      step.starts.col(k) = (own / (1 + damping)) - coupling(k).lazyProduct(step.constants);
      root(k).transpose().triangularView<Eigen::Upper>().solveInPlace(step.starts.col(k));
    }
    if (solver_.info() != Eigen::Success) step.gain = not_a_number;
    return step;
  }

  /// A root of a start's covariance given the constants, and its derivative by those.
  [[nodiscard]] std::pair<Small, Small> start_of(Eigen::Index piece) const {
    Small inverse = Small::Identity(states_, states_);
    root(piece).transpose().triangularView<Eigen::Upper>().solveInPlace(inverse);
    return {inverse, -inverse.lazyProduct(coupling(piece))};
  }

  Small hessian;  ///< of the constants, once the starts are eliminated
  Eigen::VectorXd gradient;

 private:
  static constexpr double rounding = 1e-13;

  [[nodiscard]] Eigen::Ref<const Small> root(Eigen::Index piece) const {
    return roots_.middleCols(piece * states_, states_);
  }
  [[nodiscard]] Eigen::Ref<const Small> coupling(Eigen::Index piece) const {
    return couplings_.middleCols(piece * (count_ + 1), count_);
  }

  Eigen::Index states_ = 0;
  Eigen::Index count_ = 0;
  double log_start_factor_ = 0;
  Small gram_;
  Small roots_;      ///< each piece's Cholesky factor L
  Small couplings_;  ///< L⁻¹ times its blocks for the constants and the residual
  Eigen::LLT<Small> solver_;
};

}  // namespace sympost::detail
