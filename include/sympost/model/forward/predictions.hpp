#pragma once

#include <cmath>
#include <cstdint>
#include <string>
#include <sympost/formula/evaluator.hpp>
#include <sympost/model/forward_model.hpp>
#include <vector>

namespace sympost::detail {

/// The `Curve` of a formula. It adds its work to a count.
class EvaluatedCurve final : public Curve {
 public:
  EvaluatedCurve(const Formula& formula, Evaluator<double>& evaluator, std::uint64_t& work)
      : formula_(&formula), evaluator_(&evaluator), work_(&work) {}

  [[nodiscard]] const Formula& formula() const override { return *formula_; }

  Eigen::VectorXd operator()(const Eigen::MatrixXd& x) const override {
    add_work(call_work + (x.rows() * (x.cols() + formula_->size())));
    return evaluator_->values(*formula_, Columns<double>(x));
  }

  Eigen::VectorXd operator()(const Eigen::MatrixXd& x, Eigen::MatrixXd& jacobian) const override {
    add_work(call_work + (x.rows() * (x.cols() + (2 * formula_->size()))));
    return evaluator_->values(*formula_, Columns<double>(x), jacobian);
  }

  void add_work(std::uint64_t work) const override { *work_ += work; }

 private:
  static constexpr std::uint64_t call_work = 300;

  const Formula* formula_;
  Evaluator<double>* evaluator_;
  std::uint64_t* work_;
};

/// Turns formulas into expected measurements, through a forward model. Give each thread its own.
class Predictions {
 public:
  Predictions(const AnyForwardModel& model, const OperatorTable& operators)
      : model_(&model), evaluator_(operators) {}

  [[nodiscard]] std::uint64_t work() const { return work_; }

  Eigen::VectorXd operator()(const Formula& formula, const Eigen::MatrixXd& x) {
    const EvaluatedCurve curve(formula, evaluator_, work_);
    if (model_->direct()) return curve(x);
    if (!model_->predict) fail("is not in a result file; pass it to read_result");
    Eigen::VectorXd means = model_->predict(curve, x);
    if (means.size() != x.rows()) fail("must give one value for each row");
    return means;
  }

  /// Also the derivatives, as rows by constants. One that is not finite, as of sqrt(k*x) at x = 0,
  /// counts as zero.
  Eigen::VectorXd operator()(const Formula& formula, const Eigen::MatrixXd& x,
                             Eigen::MatrixXd& jacobian) {
    const EvaluatedCurve curve(formula, evaluator_, work_);
    Eigen::VectorXd means = model_->direct()    ? curve(x, jacobian)
                            : model_->linearise ? model_->linearise(curve, x, jacobian)
                                                : differentiate(formula, x, jacobian);
    if (means.size() != x.rows() || jacobian.rows() != x.rows() ||
        jacobian.cols() != static_cast<Eigen::Index>(formula.constant_count())) {
      fail("must give a value for each row, and a Jacobian of rows by constants");
    }
    for (double& slope : std::span(jacobian.data(), jacobian.size())) {
      if (!std::isfinite(slope)) slope = 0;
    }
    return means;
  }

 private:
  /// The change of the curve, as a share of its size, at which a central difference has equal
  /// errors from rounding and from truncation: the cube root of the machine's precision.
  static constexpr double relative_step = 6e-6;

  [[noreturn]] void fail(const char* cause) const {
    throw InputError("the forward model " + in_quotes(model_->name) + " " + cause);
  }

  /// A constant's own size says little of the step that suits it: it may be zero, or a far origin.
  /// So the step comes from the exact slopes of the bare curve.
  Eigen::VectorXd differentiate(Formula formula, const Eigen::MatrixXd& x,
                                Eigen::MatrixXd& jacobian) {
    Eigen::VectorXd means = (*this)(formula, x);
    const double size = EvaluatedCurve(formula, evaluator_, work_)(x, jacobian).norm();
    std::vector<double> constants = formula.constants();
    for (Eigen::Index k = 0; k < jacobian.cols(); ++k) {
      const double value = constants[k];
      double scale = size / jacobian.col(k).norm();
      if (!std::isnormal(scale)) scale = value != 0 ? std::abs(value) : 1;
      const auto at = [&](double moved) {
        constants[k] = moved;
        formula.set_constants(constants);
        return (*this)(formula, x);
      };
      const double high = value + (relative_step * scale);
      const double low = value - (relative_step * scale);
      const Eigen::VectorXd above = at(high);
      const Eigen::VectorXd below = at(low);
      for (Eigen::Index i = 0; i < x.rows(); ++i) {
        jacobian(i, k) = (above[i] - below[i]) / (high - low);
      }
      constants[k] = value;
    }
    return means;
  }

  const AnyForwardModel* model_;
  Evaluator<double> evaluator_;
  std::uint64_t work_ = 0;
};

}  // namespace sympost::detail
