#pragma once

#include <algorithm>
#include <array>
#include <sympost/nn/lanes.hpp>

namespace sympost::detail {

/// C += A B, for column-major A (rows × depth) and C (rows × columns), and B with any strides.
///
/// A recurrent layer makes many small products with one matrix, and a general routine would repack
/// that matrix for each. This one keeps a tile of C in registers and reads its operands in place
/// (as in Heinecke et al., "LIBXSMM", 2016). Every element is summed in the order of the depth, so
/// a column's result does not depend on its neighbours, on alignment or on threads.
template <class Scalar>
struct TiledProduct {
  using Index = Eigen::Index;

  Scalar* c;
  const Scalar* a;
  const Scalar* b;
  Index rows;
  Index depth;
  Index columns;
  Index b_row_stride;
  Index b_column_stride;
  bool overwrite = false;  ///< C = A B instead, for a depth above zero

  EIGEN_DONT_INLINE void run() const {
    constexpr Index block = 128;  // so that a band of A stays in the cache
    constexpr int count = widest_lanes<Scalar>;
    for (Index done = 0; done < depth; done += block) {
      TiledProduct part = *this;
      part.a += done * rows;
      part.b += done * b_row_stride;
      part.depth = std::min(block, depth - done);
      part.overwrite = overwrite && done == 0;
      if constexpr (EIGEN_ARCH_DEFAULT_NUMBER_OF_REGISTERS < 32) {
        part.template bands<count, 2>(0);
      } else if (rows % (4 * count) != 0 && rows % (3 * count) == 0) {
        part.template bands<count, 3>(0);
      } else {
        part.template bands<count, 4>(0);
      }
    }
  }

  /// The rows from `row` on, in bands that narrow towards the end.
  template <int count, int packets>
  void bands(Index row) const {
    constexpr Index height = Index{count} * packets;
    constexpr int wide = packets == 1 || packets == 3 ? 8 : 6;  // as many sums as registers hold
    for (; row + height <= rows; row += height) {
      Index column = 0;
      for (; column + wide <= columns; column += wide) tile<count, packets, wide>(row, column);
      for (; column + 4 <= columns; column += 4) tile<count, packets, 4>(row, column);
      for (; column + 2 <= columns; column += 2) tile<count, packets, 2>(row, column);
      if (column < columns) tile<count, packets, 1>(row, column);
    }
    if constexpr (packets > 1) {
      bands<count, packets / 2>(row);
    } else if constexpr (count > 1) {
      bands<(count * sizeof(Scalar) > 16 ? count / 2 : 1), 1>(row);
    }
  }

  template <int count, int packets, int width>
  EIGEN_DONT_INLINE void tile(Index row, Index column) const {
    using L = Lanes<Scalar, count>;
    const Index stride = rows;
    Scalar* const corner = c + row + (column * stride);
    std::array<std::array<L, packets>, width> sums;
#pragma GCC unroll 8
    for (Index j = 0; j < width; ++j) {
#pragma GCC unroll 8
      for (Index p = 0; p < packets; ++p) {
        sums[j][p] = overwrite ? L::all(0) : L::load(corner + (j * stride) + (p * count));
      }
    }
    for (Index k = 0; k < depth; ++k) {
      const Scalar* const left = a + row + (k * stride);
      const Scalar* const right = b + (k * b_row_stride) + (column * b_column_stride);
      if constexpr (packets > 2 && width > 2) {
#pragma GCC unroll 8
        for (Index p = 0; p < packets; ++p) L::prefetch(left + (4 * stride) + (p * count));
      }
#pragma GCC unroll 8
      for (Index j = 0; j < width; ++j) {
        const L factor = L::all(right[j * b_column_stride]);
#pragma GCC unroll 8
        for (Index p = 0; p < packets; ++p) {
          sums[j][p].add_product(L::load(left + (p * count)), factor);
        }
      }
    }
#pragma GCC unroll 8
    for (Index j = 0; j < width; ++j) {
#pragma GCC unroll 8
      for (Index p = 0; p < packets; ++p) sums[j][p].store(corner + (j * stride) + (p * count));
    }
  }
};

/// c += a b, for matrices or vectors whose columns follow each other in memory.
template <class C, class A, class B>
void add_matrix_product(C&& c, const A& a, const B& b) {
  using Product = TiledProduct<typename A::Scalar>;
  Product{c.data(), a.data(), b.data(), a.rows(), a.cols(), b.cols(), 1, b.rows()}.run();
}

/// c = a b, likewise.
template <class C, class A, class B>
void set_matrix_product(C&& c, const A& a, const B& b) {
  using Product = TiledProduct<typename A::Scalar>;
  Product{c.data(), a.data(), b.data(), a.rows(), a.cols(), b.cols(), 1, b.rows(), true}.run();
}

/// c += a bᵀ, likewise.
template <class C, class A, class B>
void add_outer_products(C&& c, const A& a, const B& b) {
  using Product = TiledProduct<typename A::Scalar>;
  Product{c.data(), a.data(), b.data(), a.rows(), a.cols(), b.rows(), b.rows(), 1}.run();
}

}  // namespace sympost::detail
