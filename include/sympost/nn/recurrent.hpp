#pragma once

#include <algorithm>
#include <numeric>
#include <optional>
#include <sympost/nn/cells.hpp>
#include <sympost/nn/layers.hpp>
#include <type_traits>
#include <utility>
#include <vector>

namespace sympost::detail {

/// A recurrence over whole packed sequences, as one operation of the tape. Only the product with
/// the previous state is made step by step. The input and the derivative by the weights are made
/// for a stretch of steps at a time: enough columns for a quick product, and few enough for the
/// cache.
template <class Cell, class Scalar>
class Recurrence {
  using Variable = nn::Variable<Scalar>;
  using View = nn::MatrixView<Scalar>;

 public:
  Recurrence(Variable weights, Deferred<Scalar> input, Variable initial, const nn::Packing& packing)
      : packing_(packing),
        input_(std::move(input)),
        weights_(weights),
        initial_(initial),
        gates_(tape().buffer(input_.rows, input_.columns)),
        hidden_(tape().buffer(initial.rows(), input_.columns)),
        memory_(tape().buffer(initial.rows(), input_.columns)),
        no_memory_(tape().zeros(initial.rows(), 1)),
        fed_(tape().buffer(input_.rows, stretch_columns + packing.sequences())),
        output_(tape().variable(hidden_)) {
    for (int step = 1; step <= packing.steps(); ++step) {
      if (step == packing.steps() || first(step) - first(stretches_.back()) >= stretch_columns) {
        stretches_.push_back(step);
      }
    }
  }

  Variable forward() {
    for (std::size_t k = 1; k < stretches_.size(); ++k) {
      const int begin = first(stretches_[k - 1]);
      input_.compute(leading(fed_, first(stretches_[k]) - begin), begin);
      for (int step = stretches_[k - 1]; step < stretches_[k]; ++step) {
        set_matrix_product(packing_.at_step(gates_, step), weights_.value(), before(step));
        for (int i = 0; i < packing_.running(step); ++i) {
          Cell::forward(values(i, step, &fed_(0, first(step) - begin + i)));
        }
      }
    }
    return output_;
  }

  void backward() {
    const View transposed = transposed_on_tape(weights_);
    View by_memory = tape().zeros(initial_.rows(), initial_.columns());
    View states = tape().buffer(initial_.rows(), fed_.cols());
    for (std::size_t k = stretches_.size() - 1; k > 0; --k) {
      const int begin = first(stretches_[k - 1]);
      const int count = first(stretches_[k]) - begin;
      for (int step = stretches_[k] - 1; step >= stretches_[k - 1]; --step) {
        const int place = first(step) - begin;
        auto by_before = (step == 0 ? initial_ : output_)
                             .gradient()
                             .middleCols(step == 0 ? 0 : first(step - 1), packing_.running(step));
        for (int i = 0; i < packing_.running(step); ++i) {
          Cell::backward(values(i, step, nullptr),
                         CellGradients<Scalar>{.hidden = &output_.gradient()(0, first(step) + i),
                                               .memory = &by_memory(0, i),
                                               .input = &fed_(0, place + i),
                                               .hidden_before = &by_before(0, i)});
        }
        add_matrix_product(by_before, transposed, packing_.at_step(gates_, step));
        std::copy_n(before(step).data(), before(step).size(), &states(0, place));
      }
      add_outer_products(weights_.gradient(), gates_.middleCols(begin, count),
                         leading(states, count));
      input_.pull_back(leading(fed_, count), begin);
    }
  }

 private:
  static constexpr int stretch_columns = 64;

  static View leading(View matrix, int columns) { return {matrix.data(), matrix.rows(), columns}; }

  [[nodiscard]] nn::Tape<Scalar>& tape() const { return *input_.tape; }
  [[nodiscard]] int first(int step) const { return packing_.column(0, step); }

  /// The states that enter a step.
  [[nodiscard]] nn::ConstMatrixView<Scalar> before(int step) const {
    return {step == 0 ? initial_.value().data() : hidden_.col(first(step - 1)).data(),
            hidden_.rows(), packing_.running(step)};
  }

  CellValues<Scalar> values(int sequence, int step, const Scalar* input) {
    const int column = first(step) + sequence;
    return {
        .width = hidden_.rows(),
        .input = input,
        .gates = &gates_(0, column),
        .hidden_before = before(step).col(sequence).data(),
        .memory_before = step == 0 ? no_memory_.data() : &memory_(0, first(step - 1) + sequence),
        .hidden = &hidden_(0, column),
        .memory = &memory_(0, column)};
  }

  nn::Packing packing_;
  std::vector<int> stretches_{0};  ///< the steps at which they begin, and the end
  Deferred<Scalar> input_;
  Variable weights_, initial_;
  View gates_, hidden_, memory_, no_memory_;
  View fed_;  ///< a stretch's input, and later its gradient
  Variable output_;
};

}  // namespace sympost::detail

namespace sympost::nn {

/// A recurrent layer's state while it runs over one sequence without a tape.
template <class Scalar>
struct RecurrentState {
  Vector<Scalar> hidden;
  Vector<Scalar> memory;  ///< starts at zero
  Vector<Scalar> gates;   ///< scratch space
};

/// A recurrent layer over packed sequences; its result is the hidden state after every element.
template <class Cell>
class Recurrent {
  template <class Scalar>
  using Initial = std::optional<Variable<std::type_identity_t<Scalar>>>;

 public:
  static constexpr int gates = Cell::gates;

  Recurrent(Layout& layout, Index inputs, Index width)
      : input_(layout, inputs, gates * width),
        recurrent_(layout.add(gates * width, width, for_inputs(3 * width))) {}

  [[nodiscard]] Index width() const { return recurrent_.columns; }

  /// The layer that turns an input into its share of the gates.
  [[nodiscard]] const Dense& input() const { return input_; }

  template <class Scalar>
  Variable<Scalar> operator()(Variable<Scalar> x, const Packing& packing) const {
    return recur(input_.deferred(x), packing);
  }

  /// Runs on inputs that have already passed through `input()`, from the hidden states in the
  /// columns of `initial`, or from zero.
  template <class Scalar>
  Variable<Scalar> recur(Variable<Scalar> projected, const Packing& packing,
                         Initial<Scalar> initial = {}) const {
    std::vector<int> all(projected.columns());
    std::iota(all.begin(), all.end(), 0);
    return recur(detail::deferred_sum<Scalar>({{projected, std::move(all)}}), packing, initial);
  }

  /// The same on `input().deferred(x)`, which is quicker.
  template <class Scalar>
  Variable<Scalar> recur(detail::Deferred<Scalar> projected, const Packing& packing,
                         Initial<Scalar> initial = {}) const {
    Tape<Scalar>& tape = *projected.tape;
    const auto start = initial ? *initial : tape.variable(tape.zeros(width(), packing.sequences()));
    detail::require(projected.rows == recurrent_.rows && projected.columns == packing.columns(),
                    "the input does not match the layer or its packing");
    detail::require(start.rows() == width() && start.columns() == packing.sequences(),
                    "each sequence needs one initial state of the layer's width");
    detail::Recurrence<Cell, Scalar> recurrence(tape[recurrent_], std::move(projected), start,
                                                packing);
    const auto output = recurrence.forward();
    tape.record([rest = std::move(recurrence)]() mutable { rest.backward(); });
    return output;
  }

  /// One step of one sequence, without a tape.
  template <class Scalar>
  void step(const Vector<Scalar>& weights, const Vector<Scalar>& projected,
            RecurrentState<Scalar>& state) const {
    state.gates.setZero(recurrent_.rows);
    detail::add_matrix_product(state.gates, recurrent_.in(weights), state.hidden);
    Cell::forward(detail::CellValues<Scalar>{.width = width(),
                                             .input = projected.data(),
                                             .gates = state.gates.data(),
                                             .hidden_before = state.hidden.data(),
                                             .memory_before = state.memory.data(),
                                             .hidden = state.hidden.data(),
                                             .memory = state.memory.data()});
  }

 private:
  Dense input_;
  Parameter recurrent_;
};

/// Long short-term memory (Hochreiter and Schmidhuber, 1997), with a forget gate.
using LSTM = Recurrent<detail::LSTMCell>;

/// Gated recurrent units (Cho et al., 2014), with the reset gate applied after the product.
using GRU = Recurrent<detail::GRUCell>;

}  // namespace sympost::nn
