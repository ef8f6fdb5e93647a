#pragma once

#include <sympost/nn/lanes.hpp>

// The arithmetic of one step of one sequence, which training and decoding share.
namespace sympost::detail {

template <class Scalar>
struct CellValues {
  Eigen::Index width;
  const Scalar* input;  ///< W x + b, for every gate
  Scalar* gates;        ///< U h on entry; then what the backward pass needs; then its derivative
  const Scalar* hidden_before;
  const Scalar* memory_before;
  Scalar* hidden;
  Scalar* memory;
};

template <class Scalar>
struct CellGradients {
  const Scalar* hidden;
  Scalar* memory;  ///< by this step's memory on entry, by the previous one's on exit
  Scalar* input;
  Scalar* hidden_before;  ///< added to, except for the path through U
};

/// r = σ(xᵣ + Uᵣh), u = σ(xᵤ + Uᵤh), n = tanh(xₙ + r Uₙh), h′ = u h + (1 − u) n. Its memory only
/// keeps n for the backward pass.
struct GRUCell {
  static constexpr int gates = 3;

  template <class Scalar>
  static void forward(CellValues<Scalar> v) {
    const Eigen::Index w = v.width;
    for_each_lanes<Scalar>(w, [=]<class L>(L, Eigen::Index i) {
      const Scalar* const x = v.input + i;
      Scalar* const g = v.gates + i;
      const L reset = (L::load(x) + L::load(g)).sigmoid();
      const L update = (L::load(x + w) + L::load(g + w)).sigmoid();
      const L fresh = (L::load(x + (2 * w)) + (reset * L::load(g + (2 * w)))).tanh();
      (fresh + (update * (L::load(v.hidden_before + i) - fresh))).store(v.hidden + i);
      reset.store(g);
      update.store(g + w);
      fresh.store(v.memory + i);
    });
  }

  template <class Scalar>
  static void backward(CellValues<Scalar> v, CellGradients<Scalar> d) {
    const Eigen::Index w = v.width;
    for_each_lanes<Scalar>(w, [=]<class L>(L, Eigen::Index i) {
      Scalar* const g = v.gates + i;
      const L reset = L::load(g);
      const L update = L::load(g + w);
      const L fresh = L::load(v.memory + i);
      const L by_hidden = L::load(d.hidden + i);
      const L let_in = by_hidden * update.complement();
      const L by_fresh = let_in * (fresh * fresh).complement();
      const L by_update = let_in * update * (L::load(v.hidden_before + i) - fresh);
      const L by_reset = by_fresh * L::load(g + (2 * w)) * reset * reset.complement();
      (by_hidden * update).add_to(d.hidden_before + i);
      by_reset.store(d.input + i);
      by_update.store(d.input + i + w);
      by_fresh.store(d.input + i + (2 * w));
      by_reset.store(g);
      by_update.store(g + w);
      (by_fresh * reset).store(g + (2 * w));
    });
  }
};

/// With a = x + U h: c′ = σ(a_f + 1) c + σ(aᵢ) tanh(a_g), h′ = σ(aₒ) tanh c′. The 1 starts the
/// forget gate open (Jozefowicz, Zaremba and Sutskever, 2015).
struct LSTMCell {
  static constexpr int gates = 4;

  template <class Scalar>
  static void forward(CellValues<Scalar> v) {
    const Eigen::Index w = v.width;
    for_each_lanes<Scalar>(w, [=]<class L>(L, Eigen::Index i) {
      const Scalar* const x = v.input + i;
      Scalar* const g = v.gates + i;
      const L in = (L::load(x) + L::load(g)).sigmoid();
      const L forget = (L::load(x + w) + L::load(g + w) + L::all(1)).sigmoid();
      const L fresh = (L::load(x + (2 * w)) + L::load(g + (2 * w))).tanh();
      const L out = (L::load(x + (3 * w)) + L::load(g + (3 * w))).sigmoid();
      const L memory = (forget * L::load(v.memory_before + i)) + (in * fresh);
      in.store(g);
      forget.store(g + w);
      fresh.store(g + (2 * w));
      out.store(g + (3 * w));
      memory.store(v.memory + i);
      (out * memory.tanh()).store(v.hidden + i);
    });
  }

  template <class Scalar>
  static void backward(CellValues<Scalar> v, CellGradients<Scalar> d) {
    const Eigen::Index w = v.width;
    for_each_lanes<Scalar>(w, [=]<class L>(L, Eigen::Index i) {
      Scalar* const g = v.gates + i;
      const L in = L::load(g);
      const L forget = L::load(g + w);
      const L fresh = L::load(g + (2 * w));
      const L out = L::load(g + (3 * w));
      const L squashed = L::load(v.memory + i).tanh();
      const L let_out = L::load(d.hidden + i) * out;
      const L by_memory = L::load(d.memory + i) + (let_out * (squashed * squashed).complement());
      const auto by_gate = [&](int gate, L derivative) {
        derivative.store(g + (gate * w));
        derivative.store(d.input + i + (gate * w));
      };
      by_gate(0, by_memory * fresh * in * in.complement());
      by_gate(1, by_memory * L::load(v.memory_before + i) * forget * forget.complement());
      by_gate(2, by_memory * in * (fresh * fresh).complement());
      by_gate(3, let_out * squashed * out.complement());
      (by_memory * forget).store(d.memory + i);
    });
  }
};

}  // namespace sympost::detail
