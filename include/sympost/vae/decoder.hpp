#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <sympost/nn/losses.hpp>
#include <sympost/nn/recurrent.hpp>
#include <sympost/vae/batch.hpp>
#include <utility>
#include <vector>

namespace sympost::detail {

struct DecoderShape {
  int symbols;   ///< with the end marker, if there is one
  int contexts;  ///< what the language can say about the next symbol
  int steps;
  int latent_size;
  int embedding_size;
  int layers;
  int width;
};

/// What the first layer's gates receive from each possible input, as columns.
struct DecoderTables {
  nn::Matrix<float> previous, context, step;
};

struct DecoderWorkspace {
  std::vector<nn::RecurrentState<float>> states;
  nn::Vector<float> z, from_z, input, logits;
  std::vector<int> candidates;
  std::vector<double> odds;  ///< of the candidates; the largest is 1
};

/// p(sequence | z), one symbol after another. z sets the initial state of every layer. At each step
/// the first layer sees z, the previous symbol, the step's number and the language's context. Its
/// gates are linear in these, so each is projected once and then looked up.
///
/// A cursor follows one sequence: `done()`, `context()`, `allows(symbol)` and `apply(symbol)`.
template <class Layer>
class SequenceDecoder {
 public:
  SequenceDecoder(nn::Layout& layout, const DecoderShape& shape)
      : symbols_(shape.symbols),
        previous_(layout, shape.symbols + 1, shape.embedding_size),
        context_(layout, shape.contexts, shape.embedding_size),
        step_(layout, shape.steps, shape.embedding_size),
        projection_(layout.add(nn::Index{Layer::gates} * shape.width,
                               nn::Index{3} * shape.embedding_size,
                               nn::for_inputs(nn::Index{3} * shape.embedding_size))),
        output_(layout, shape.width, shape.symbols) {
    for (int i = 0; i < shape.layers; ++i) {
      layers_.emplace_back(layout, i == 0 ? shape.latent_size : shape.width, shape.width);
      initial_.emplace_back(layout, shape.latent_size, shape.width);
    }
  }

  /// −Σ log p(sequence | its column of z), with the true previous symbols fed in.
  template <class Scalar, class Language>
  nn::Variable<Scalar> loss(nn::Variable<Scalar> z, const SequenceBatch& batch,
                            const Language& language) const {
    const nn::Packing packing = batch.packing(Language::markers);
    const auto symbol = [&](int i, int step) {
      if (step < 0) return symbols_;
      return step < std::ssize(batch[i]) ? int{batch[i][step]} : symbols_ - 1;
    };
    std::vector<int> contexts(packing.columns());
    std::vector<std::uint8_t> allowed(contexts.size() * symbols_);
    for (int i = 0; i < batch.size(); ++i) {
      auto cursor = language.cursor();
      for (int step = 0; step < packing.length(i); ++step) {
        require(!cursor.done(), "a sequence goes on after it is complete");
        const std::size_t column = packing.column(i, step);
        contexts[column] = cursor.context();
        for (int s = 0; s < symbols_; ++s) allowed[(column * symbols_) + s] = cursor.allows(s);
        cursor.apply(symbol(i, step));
      }
    }

    nn::Tape<Scalar>& tape = z.tape();
    auto fed = deferred_sum<Scalar>({
        {layers_[0].input()(z), packing.pack([](int i, int) { return i; })},
        {table(tape, 0, previous_),
         packing.pack([&](int i, int step) { return symbol(i, step - 1); })},
        {table(tape, 1, context_), std::move(contexts)},
        {table(tape, 2, step_), packing.pack([](int, int step) { return step; })},
    });
    auto x = layers_[0].recur(std::move(fed), packing, nn::tanh(initial_[0](z)));
    for (std::size_t i = 1; i < layers_.size(); ++i) {
      x = layers_[i].recur(layers_[i].input().deferred(x), packing, nn::tanh(initial_[i](z)));
    }
    return nn::cross_entropy(output_(x), packing.pack(symbol), allowed);
  }

  [[nodiscard]] DecoderTables tabulate(const nn::Vector<float>& weights) const {
    nn::Tape<float> tape;
    tape.start(weights);
    return {table(tape, 0, previous_).value(), table(tape, 1, context_).value(),
            table(tape, 2, step_).value()};
  }

  /// Runs until the cursor is done, and returns the log-probability of the choices. `choose(step)`
  /// picks a position in the workspace's candidates. Sampling and scoring both come through here,
  /// so they agree to the last bit.
  template <class Cursor, class Choose>
  double run(const nn::Vector<float>& weights, const DecoderTables& tables, Cursor cursor,
             DecoderWorkspace& space, const Choose& choose) const {
    start(weights, space);
    double log_probability = 0;
    for (int step = 0, previous = symbols_; !cursor.done(); ++step) {
      space.input = space.from_z + tables.previous.col(previous) +
                    tables.context.col(cursor.context()) + tables.step.col(step);
      advance(weights, space);

      space.candidates.clear();
      for (int s = 0; s < symbols_; ++s) {
        if (cursor.allows(s)) space.candidates.push_back(s);
      }
      const double log_total = weigh_candidates(space);
      previous = space.candidates[choose(step)];
      log_probability += space.logits[previous] - log_total;
      cursor.apply(previous);
    }
    return log_probability;
  }

 private:
  template <class Scalar>
  nn::Variable<Scalar> table(nn::Tape<Scalar>& tape, int third,
                             const nn::Embedding& embedding) const {
    const nn::Index size = projection_.columns / 3;
    return tape[projection_.middle_columns(third * size, size)] * embedding.table(tape);
  }

  void start(const nn::Vector<float>& weights, DecoderWorkspace& space) const {
    layers_[0].input().apply(weights, space.z, space.from_z);
    space.states.resize(layers_.size());
    for (std::size_t i = 0; i < layers_.size(); ++i) {
      auto& state = space.states[i];
      initial_[i].apply(weights, space.z, state.hidden);
      state.hidden = state.hidden.array().tanh();
      state.memory.setZero(state.hidden.size());
    }
  }

  void advance(const nn::Vector<float>& weights, DecoderWorkspace& space) const {
    for (std::size_t i = 0; i < layers_.size(); ++i) {
      if (i > 0) layers_[i].input().apply(weights, space.states[i - 1].hidden, space.input);
      layers_[i].step(weights, space.input, space.states[i]);
    }
    output_.apply(weights, space.states.back().hidden, space.logits);
  }

  /// Sets the odds, and returns log Σ exp(logit) over the candidates.
  static double weigh_candidates(DecoderWorkspace& space) {
    double highest = space.logits[space.candidates[0]];
    for (const int s : space.candidates) highest = std::max<double>(highest, space.logits[s]);
    double total = 0;
    space.odds.clear();
    for (const int s : space.candidates) {
      total += space.odds.emplace_back(std::exp(space.logits[s] - highest));
    }
    return highest + std::log(total);
  }

  int symbols_;  ///< also stands for "no previous symbol"
  nn::Embedding previous_, context_, step_;
  nn::Parameter projection_;  ///< of the three embeddings, side by side
  nn::Dense output_;
  std::vector<Layer> layers_;
  std::vector<nn::Dense> initial_;
};

}  // namespace sympost::detail
