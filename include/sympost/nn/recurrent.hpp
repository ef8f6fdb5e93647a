#pragma once

#include <sympost/nn/cells.hpp>
#include <sympost/nn/layers.hpp>

namespace sympost::detail {

/// A recurrence over whole packed sequences, as one operation of the tape. Only the product with
/// the previous state is made step by step; the derivative by its weights is one product.
template <class Cell, class Scalar>
class Recurrence {
  using Variable = nn::Variable<Scalar>;

 public:
  Recurrence(Variable weights, Variable input, Variable initial, const nn::Packing& packing)
      : packing_(packing),
        weights_(weights),
        input_(input),
        initial_(initial),
        gates_(input.tape().buffer(input.rows(), input.columns())),
        before_(input.tape().buffer(initial.rows(), input.columns())),
        hidden_(input.tape().buffer(initial.rows(), input.columns())),
        memory_(input.tape().buffer(initial.rows(), input.columns())),
        no_memory_(input.tape().zeros(initial.rows(), 1)),
        output_(input.tape().variable(hidden_)) {}

  Variable forward() {
    for (int step = 0; step < packing_.steps(); ++step) {
      auto before = packing_.at_step(before_, step);
      auto gates = packing_.at_step(gates_, step);
      const Scalar* state = step == 0 ? initial_.value().data() : &hidden_(0, previous(step));
      std::copy_n(state, before.size(), before.data());
      set_matrix_product(gates, weights_.value(), before);
      for (int i = 0; i < packing_.running(step); ++i) Cell::forward(values(i, step));
    }
    return output_;
  }

  void backward() {
    const auto transposed = transposed_on_tape(weights_);
    auto by_memory = input_.tape().zeros(initial_.rows(), initial_.columns());
    for (int step = packing_.steps() - 1; step >= 0; --step) {
      auto by_before = (step == 0 ? initial_ : output_)
                           .gradient()
                           .middleCols(step == 0 ? 0 : previous(step), packing_.running(step));
      for (int i = 0; i < packing_.running(step); ++i) {
        const int column = packing_.column(i, step);
        Cell::backward(values(i, step), CellGradients<Scalar>{
                                            .hidden = &output_.gradient()(0, column),
                                            .memory = &by_memory(0, i),
                                            .input = &input_.gradient()(0, column),
                                            .hidden_before = &by_before(0, i),
                                        });
      }
      add_matrix_product(by_before, transposed, packing_.at_step(gates_, step));
    }
    add_outer_products(weights_.gradient(), gates_, before_);
  }

 private:
  [[nodiscard]] int previous(int step) const { return packing_.column(0, step - 1); }

  CellValues<Scalar> values(int sequence, int step) {
    const int column = packing_.column(sequence, step);
    return {.width = hidden_.rows(),
            .input = input_.value().col(column).data(),
            .gates = &gates_(0, column),
            .hidden_before = &before_(0, column),
            .memory_before = step == 0 ? no_memory_.data() : &memory_(0, previous(step) + sequence),
            .hidden = &hidden_(0, column),
            .memory = &memory_(0, column)};
  }

  nn::Packing packing_;
  Variable weights_, input_, initial_;
  nn::MatrixView<Scalar> gates_, before_, hidden_, memory_, no_memory_;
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
    return recur(input_(x), packing);
  }

  /// Runs on inputs that have already passed through `input()`, from a hidden state of zero.
  template <class Scalar>
  Variable<Scalar> recur(Variable<Scalar> projected, const Packing& packing) const {
    Tape<Scalar>& tape = projected.tape();
    return recur(projected, packing, tape.variable(tape.zeros(width(), packing.sequences())));
  }

  /// The same from the hidden states in the columns of `initial`.
  template <class Scalar>
  Variable<Scalar> recur(Variable<Scalar> projected, const Packing& packing,
                         Variable<Scalar> initial) const {
    detail::require(projected.rows() == recurrent_.rows && projected.columns() == packing.columns(),
                    "the input does not match the layer or its packing");
    detail::require(initial.rows() == width() && initial.columns() == packing.sequences(),
                    "each sequence needs one initial state of the layer's width");
    Tape<Scalar>& tape = projected.tape();
    detail::Recurrence<Cell, Scalar> recurrence(tape[recurrent_], projected, initial, packing);
    const auto output = recurrence.forward();
    tape.record([recurrence]() mutable { recurrence.backward(); });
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
