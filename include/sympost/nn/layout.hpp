#pragma once

#include <sympost/core/eigen.hpp>
#include <sympost/core/error.hpp>
#include <sympost/core/random.hpp>
#include <vector>

namespace sympost::nn {

using Index = Eigen::Index;
template <class Scalar>
using Vector = Eigen::Matrix<Scalar, Eigen::Dynamic, 1>;
template <class Scalar>
using Matrix = Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic>;
template <class Scalar>
using MatrixView = Eigen::Map<Matrix<Scalar>>;
template <class Scalar>
using ConstMatrixView = Eigen::Map<const Matrix<Scalar>>;

/// Where one trainable matrix lies in a network's weights.
struct Parameter {
  Index offset = 0;
  Index rows = 0;
  Index columns = 0;

  [[nodiscard]] Parameter middle_columns(Index first, Index count) const {
    return {offset + (first * rows), rows, count};
  }

  template <class Scalar>
  [[nodiscard]] ConstMatrixView<Scalar> in(const Vector<Scalar>& weights) const {
    return {weights.data() + offset, rows, columns};
  }
};

/// A parameter starts uniformly distributed within `spread` of `centre`.
struct Initialisation {
  double spread = 0;
  double centre = 0;
};

/// The plan of a network's weights, which are one flat vector. Layers hold only their places in it,
/// so one network serves any scalar type and any number of threads, and gradients, optimisers and
/// files deal with plain vectors.
class Layout {
 public:
  Parameter add(Index rows, Index columns, Initialisation initialisation) {
    detail::require(rows > 0 && columns > 0, "a layer's sizes must be positive");
    const Parameter parameter{size_, rows, columns};
    entries_.push_back({parameter, initialisation});
    size_ += ((rows * columns) + alignment - 1) / alignment * alignment;
    return parameter;
  }

  [[nodiscard]] Index size() const { return size_; }

  template <class Scalar = float>
  [[nodiscard]] Vector<Scalar> initial_weights(Random& random) const {
    Vector<Scalar> weights = Vector<Scalar>::Zero(size_);
    for (const auto& [parameter, start] : entries_) {
      for (Index i = 0; i < parameter.rows * parameter.columns; ++i) {
        weights[parameter.offset + i] =
            static_cast<Scalar>(start.centre + random.uniform(-start.spread, start.spread));
      }
    }
    return weights;
  }

 private:
  static constexpr Index alignment = 16;  // floats in a cache line

  struct Entry {
    Parameter parameter;
    Initialisation initialisation;
  };

  std::vector<Entry> entries_;
  Index size_ = 0;
};

}  // namespace sympost::nn
