#pragma once

#include <cstddef>
#include <functional>
#include <sympost/nn/layout.hpp>
#include <utility>
#include <vector>

namespace sympost::nn {

template <class Scalar>
class Tape;

/// A matrix on a tape, with a column for each example. It is a handle, valid until the tape is
/// started again.
template <class Scalar>
class Variable {
 public:
  [[nodiscard]] Tape<Scalar>& tape() const { return *tape_; }
  [[nodiscard]] Index rows() const { return rows_; }
  [[nodiscard]] Index columns() const { return columns_; }
  [[nodiscard]] ConstMatrixView<Scalar> value() const { return {value_, rows_, columns_}; }

  /// The derivative of the loss by each element. It exists only on a tape that records.
  [[nodiscard]] MatrixView<Scalar> gradient() const { return {gradient_, rows_, columns_}; }

 private:
  friend class Tape<Scalar>;
  Variable(Tape<Scalar>* tape, ConstMatrixView<Scalar> value, Scalar* gradient)
      : tape_(tape),
        value_(value.data()),
        gradient_(gradient),
        rows_(value.rows()),
        columns_(value.cols()) {}

  Tape<Scalar>* tape_;
  const Scalar* value_;
  Scalar* gradient_;
  Index rows_;
  Index columns_;
};

/// Reverse-mode differentiation over whole matrix operations (Griewank and Walther, "Evaluating
/// Derivatives", 2008). An operation takes a `buffer`, computes into it, makes it a `variable` and
/// `record`s how to add its share to its arguments' gradients. Buffers are reused from one pass to
/// the next. A tape belongs to one thread.
template <class Scalar>
class Tape {
 public:
  /// Starts a pass that only computes values. `weights` must outlive the pass.
  void start(const Vector<Scalar>& weights) {
    weights_ = &weights;
    gradient_ = nullptr;
    used_ = 0;
    steps_.clear();
  }

  /// Starts a pass whose `backward` leaves the derivative by the weights in `gradient`.
  void start(const Vector<Scalar>& weights, Vector<Scalar>& gradient) {
    start(weights);
    gradient.setZero(weights.size());
    gradient_ = &gradient;
  }

  Variable<Scalar> operator[](const Parameter& parameter) {
    detail::require(weights_ != nullptr &&
                        parameter.offset + (parameter.rows * parameter.columns) <= weights_->size(),
                    "the tape was not started with this network's weights");
    return {this, parameter.in(*weights_),
            recording() ? gradient_->data() + parameter.offset : nullptr};
  }

  /// A copy of data.
  template <class Derived>
  Variable<Scalar> constant(const Eigen::MatrixBase<Derived>& data) {
    MatrixView<Scalar> copy = buffer(data.rows(), data.cols());
    copy = data;
    return variable(copy);
  }

  /// Uninitialised space that lasts for this pass.
  MatrixView<Scalar> buffer(Index rows, Index columns) {
    if (used_ == buffers_.size()) buffers_.emplace_back();
    Vector<Scalar>& space = buffers_[used_++];
    if (space.size() < rows * columns) space.resize(rows * columns * 5 / 4);
    return {space.data(), rows, columns};
  }

  MatrixView<Scalar> zeros(Index rows, Index columns) { return buffer(rows, columns).setZero(); }

  /// Makes one of this tape's buffers a variable, with a gradient of zero.
  Variable<Scalar> variable(MatrixView<Scalar> value) {
    return {this,
            {value.data(), value.rows(), value.cols()},
            recording() ? zeros(value.rows(), value.cols()).data() : nullptr};
  }

  template <class Step>
  void record(Step&& step) {
    if (recording()) steps_.emplace_back(std::forward<Step>(step));
  }

  /// Differentiates `loss`, once in a pass.
  void backward(Variable<Scalar> loss) {
    detail::require(recording(), "backward needs a pass that was started with a gradient");
    detail::require(loss.value().size() == 1, "the loss must be one number");
    loss.gradient()(0, 0) = 1;
    for (; !steps_.empty(); steps_.pop_back()) steps_.back()();
    gradient_ = nullptr;
  }

 private:
  [[nodiscard]] bool recording() const { return gradient_ != nullptr; }

  const Vector<Scalar>* weights_ = nullptr;
  Vector<Scalar>* gradient_ = nullptr;
  std::vector<Vector<Scalar>> buffers_;
  std::size_t used_ = 0;
  std::vector<std::function<void()>> steps_;
};

}  // namespace sympost::nn
