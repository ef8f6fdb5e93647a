#pragma once

#include <algorithm>
#include <cmath>
#include <sympost/nn/operations.hpp>
#include <sympost/nn/packing.hpp>
#include <utility>
#include <vector>

namespace sympost::nn {

/// Weights of variance 1/inputs, which keep a signal's size (LeCun et al., "Efficient BackProp").
inline Initialisation for_inputs(Index inputs) {
  return {.spread = std::sqrt(3 / static_cast<double>(std::max<Index>(inputs, 1)))};
}

/// W x + b.
class Dense {
 public:
  Dense(Layout& layout, Index inputs, Index outputs, double initial_bias = 0)
      : weights_(layout.add(outputs, inputs, for_inputs(inputs))),
        bias_(layout.add(outputs, 1, {.centre = initial_bias})) {}

  template <class Scalar>
  Variable<Scalar> operator()(Variable<Scalar> x) const {
    return deferred(x).evaluate();
  }

  /// The same, for a recurrent layer to compute as it goes.
  template <class Scalar>
  detail::Deferred<Scalar> deferred(Variable<Scalar> x) const {
    return detail::deferred_affine(x.tape()[weights_], x, x.tape()[bias_]);
  }

  /// The same for one example, without a tape.
  template <class Scalar>
  void apply(const Vector<Scalar>& weights, const Vector<Scalar>& x, Vector<Scalar>& y) const {
    y = bias_.in(weights).col(0);
    detail::add_matrix_product(y, weights_.in(weights), x);
  }

 private:
  Parameter weights_;
  Parameter bias_;
};

/// A learned vector for each symbol.
class Embedding {
 public:
  Embedding(Layout& layout, Index symbols, Index size)
      : table_(layout.add(size, symbols, for_inputs(1))) {}

  template <class Scalar>
  Variable<Scalar> operator()(Tape<Scalar>& tape, std::vector<int> symbols) const {
    return gather(table(tape), std::move(symbols));
  }

  /// All vectors, as columns. A linear layer that follows is cheaper on these than on a batch.
  template <class Scalar>
  Variable<Scalar> table(Tape<Scalar>& tape) const {
    return tape[table_];
  }

 private:
  Parameter table_;
};

/// A convolution along packed sequences. The window is centred, with zeros beyond both ends, so the
/// result has the packing of the input.
class Conv1D {
 public:
  Conv1D(Layout& layout, Index inputs, Index outputs, int window)
      : filters_(layout, inputs * window, outputs), window_(window) {
    detail::require(window % 2 == 1, "a convolution's window must be odd");
  }

  template <class Scalar>
  Variable<Scalar> operator()(Variable<Scalar> x, const Packing& packing) const {
    detail::require(x.columns() == packing.columns(), "the input does not match its packing");
    // Stacking each element's neighbours under it turns the convolution into one product.
    const auto for_each_neighbour = [packing, window = window_, rows = x.rows()](auto&& visit) {
      for (int step = 0; step < packing.steps(); ++step) {
        for (int tap = 0; tap < window; ++tap) {
          const int other = step + tap - (window / 2);
          if (other < 0 || other >= packing.steps()) continue;
          const int count = packing.running(std::max(step, other));
          for (int i = 0; i < count; ++i) {
            visit(packing.column(i, step), tap * rows, packing.column(i, other));
          }
        }
      }
    };
    MatrixView<Scalar> stacked = x.tape().zeros(x.rows() * window_, x.columns());
    for_each_neighbour([&](Index column, Index row, Index neighbour) {
      stacked.col(column).segment(row, x.rows()) = x.value().col(neighbour);
    });
    const auto windows = x.tape().variable(stacked);
    x.tape().record([=] {
      for_each_neighbour([&](Index column, Index row, Index neighbour) {
        x.gradient().col(neighbour) += windows.gradient().col(column).segment(row, x.rows());
      });
    });
    return filters_(windows);
  }

 private:
  Dense filters_;
  int window_;
};

/// A dense layer on whole sequences, each padded with zeros to `max_length` and flattened:
/// b + Σₜ Wₜ xₜ, in one column for each sequence. The padding is never computed.
class SequenceDense {
 public:
  SequenceDense(Layout& layout, Index inputs, Index max_length, Index outputs)
      : weights_(layout.add(outputs, inputs * max_length, for_inputs(inputs * max_length))),
        bias_(layout.add(outputs, 1, {})),
        inputs_(inputs) {}

  template <class Scalar>
  Variable<Scalar> operator()(Variable<Scalar> x, const Packing& packing) const {
    detail::require(x.rows() == inputs_ && x.columns() == packing.columns(),
                    "the input does not match the layer or its packing");
    detail::require(packing.steps() * inputs_ <= weights_.columns,
                    "a sequence is longer than the layer");
    Tape<Scalar>& tape = x.tape();
    MatrixView<Scalar> sum = tape.zeros(weights_.rows, packing.sequences());
    const auto y = tape.variable(sum);
    for (int step = 0; step < packing.steps(); ++step) {
      const auto w = tape[weights_.middle_columns(step * inputs_, inputs_)];
      const Index first = packing.column(0, step);
      const Index count = packing.running(step);
      detail::add_matrix_product(sum, w.value(), x.value().middleCols(first, count));
      tape.record([=] {
        const auto slope = y.gradient().leftCols(count);
        detail::add_outer_products(w.gradient(), slope, x.value().middleCols(first, count));
        detail::add_matrix_product(x.gradient().middleCols(first, count),
                                   detail::transposed_on_tape(w), slope);
      });
    }
    return y + gather(tape[bias_], std::vector<int>(packing.sequences()));
  }

 private:
  Parameter weights_;
  Parameter bias_;
  Index inputs_;
};

}  // namespace sympost::nn
