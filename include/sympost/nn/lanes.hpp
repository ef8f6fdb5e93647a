#pragma once

#include <sympost/core/eigen.hpp>

// Loops that keep several intermediate results in registers, which Eigen's expressions cannot
// say, are written on Eigen's packets. This file is the only one that touches them.
namespace sympost::detail {

template <class Scalar, int count>
struct PacketOfLanes {
  using Type = typename Eigen::internal::find_best_packet<Scalar, count>::type;
};
template <class Scalar>
struct PacketOfLanes<Scalar, 1> {
  using Type = Scalar;
};

template <class Scalar>
inline constexpr int widest_lanes = Eigen::internal::packet_traits<Scalar>::size;

/// One vector register of `count` numbers.
template <class Scalar, int count>
struct Lanes {
  using Packet = typename PacketOfLanes<Scalar, count>::Type;
  Packet packet;

  static Lanes all(Scalar value) { return {Eigen::internal::pset1<Packet>(value)}; }
  static Lanes load(const Scalar* from) { return {Eigen::internal::ploadu<Packet>(from)}; }
  static void prefetch(const Scalar* from) { Eigen::internal::prefetch(from); }
  void store(Scalar* to) const { Eigen::internal::pstoreu(to, packet); }
  void add_to(Scalar* to) const { (load(to) + *this).store(to); }

  Lanes operator+(Lanes other) const { return {Eigen::internal::padd(packet, other.packet)}; }
  Lanes operator-(Lanes other) const { return {Eigen::internal::psub(packet, other.packet)}; }
  Lanes operator*(Lanes other) const { return {Eigen::internal::pmul(packet, other.packet)}; }

  void add_product(Lanes a, Lanes b) {
    packet = Eigen::internal::pmadd(a.packet, b.packet, packet);
  }

  /// 1 − x.
  [[nodiscard]] Lanes complement() const { return all(1) - *this; }
  [[nodiscard]] Lanes tanh() const { return {Eigen::internal::ptanh(packet)}; }
  [[nodiscard]] Lanes sigmoid() const {
    const Lanes half = all(0.5);
    return half + (half * (half * *this).tanh());
  }
};

/// Covers 0 … size − 1 by calls `body(lanes, i)`, where the type of `lanes` tells how many
/// elements to treat from i on.
template <class Scalar, class Body>
[[gnu::flatten]] void for_each_lanes(Eigen::Index size, const Body& body) {
  Eigen::Index i = 0;
  if constexpr (Eigen::internal::packet_traits<Scalar>::HasTanh) {
    constexpr int count = widest_lanes<Scalar>;
    for (; i + count <= size; i += count) body(Lanes<Scalar, count>{}, i);
  }
  for (; i < size; ++i) body(Lanes<Scalar, 1>{}, i);
}

/// Writes the transpose of a column-major matrix, in squares that are turned in registers.
template <class Scalar>
[[gnu::flatten]] void transpose_into(Scalar* to, const Scalar* from, Eigen::Index rows,
                                     Eigen::Index columns) {
  constexpr int count = widest_lanes<Scalar>;
  using L = Lanes<Scalar, count>;
  const Eigen::Index whole_rows = rows / count * count;
  const Eigen::Index whole_columns = columns / count * count;
  for (Eigen::Index i = 0; i < whole_rows; i += count) {
    for (Eigen::Index j = 0; j < whole_columns; j += count) {
      Eigen::internal::PacketBlock<typename L::Packet, count> square;
      for (int k = 0; k < count; ++k)
        square.packet[k] = L::load(from + i + ((j + k) * rows)).packet;
      Eigen::internal::ptranspose(square);
      for (int k = 0; k < count; ++k) L{square.packet[k]}.store(to + j + ((i + k) * columns));
    }
  }
  for (Eigen::Index i = 0; i < rows; ++i) {
    for (Eigen::Index j = i < whole_rows ? whole_columns : 0; j < columns; ++j) {
      to[j + (i * columns)] = from[i + (j * rows)];
    }
  }
}

}  // namespace sympost::detail
