#pragma once

#include <cmath>
#include <optional>
#include <sympost/core/eigen.hpp>

// The little dense algebra that the samplers need. Eigen's decompositions would double the time
// that a program with a sampler takes to compile.
namespace sympost::detail {

/// Aᵀ B.
inline Eigen::MatrixXd column_products(const Eigen::MatrixXd& a, const Eigen::MatrixXd& b) {
  Eigen::MatrixXd result(a.cols(), b.cols());
  for (Eigen::Index j = 0; j < b.cols(); ++j) {
    for (Eigen::Index i = 0; i < a.cols(); ++i) result(i, j) = a.col(i).dot(b.col(j));
  }
  return result;
}

/// The lower-triangular L with L Lᵀ = A Aᵀ, whose diagonal is first raised by the share `ridge`.
/// Nothing if that is singular or not finite.
inline std::optional<Eigen::MatrixXd> triangular_root(const Eigen::MatrixXd& a, double ridge = 0) {
  const Eigen::Index size = a.rows();
  Eigen::MatrixXd root = Eigen::MatrixXd::Zero(size, size);
  for (Eigen::Index j = 0; j < size; ++j) {
    auto column = root.col(j).tail(size - j);
    for (Eigen::Index k = 0; k < a.cols(); ++k) column += a(j, k) * a.col(k).tail(size - j);
    column[0] *= 1 + ridge;
    for (Eigen::Index k = 0; k < j; ++k) column += -root(j, k) * root.col(k).tail(size - j);
    if (column[0] <= 0 || !std::isfinite(column[0])) return std::nullopt;
    column *= 1 / std::sqrt(column[0]);
  }
  return root;
}

// v ← L v, Lᵀ v, L⁻¹ v and L⁻ᵀ v, for a lower-triangular L.

inline void multiply_lower(const Eigen::MatrixXd& lower, Eigen::VectorXd& v) {
  for (Eigen::Index j = v.size() - 1, below = 0; j >= 0; --j, ++below) {
    v.tail(below) += v[j] * lower.col(j).tail(below);
    v[j] *= lower(j, j);
  }
}

inline void multiply_upper(const Eigen::MatrixXd& lower, Eigen::VectorXd& v) {
  for (Eigen::Index j = 0; j < v.size(); ++j) {
    v[j] = lower.col(j).tail(v.size() - j).dot(v.tail(v.size() - j));
  }
}

inline void divide_lower(const Eigen::MatrixXd& lower, Eigen::VectorXd& v) {
  for (Eigen::Index j = 0, below = v.size() - 1; j < v.size(); ++j, --below) {
    v[j] /= lower(j, j);
    v.tail(below) += -v[j] * lower.col(j).tail(below);
  }
}

inline void divide_upper(const Eigen::MatrixXd& lower, Eigen::VectorXd& v) {
  for (Eigen::Index j = v.size() - 1, below = 0; j >= 0; --j, ++below) {
    v[j] = (v[j] - lower.col(j).tail(below).dot(v.tail(below))) / lower(j, j);
  }
}

/// For M = U S Vᵀ, replaces B by B V and returns the singular values S. It rotates pairs of M's
/// columns until all are orthogonal (Hestenes, 1958).
inline Eigen::VectorXd rotate_to_singular_axes(Eigen::MatrixXd m, Eigen::MatrixXd& b) {
  constexpr int most_sweeps = 30;
  constexpr double negligible_cosine = 1e-7;
  const auto rotate = [](Eigen::MatrixXd& a, Eigen::Index i, Eigen::Index j, double c, double s) {
    double* first = a.col(i).data();
    double* second = a.col(j).data();
    for (Eigen::Index k = 0; k < a.rows(); ++k) {
      const double kept = first[k];
      first[k] = (c * kept) - (s * second[k]);
      second[k] = (s * kept) + (c * second[k]);
    }
  };
  Eigen::VectorXd squares(m.cols());
  bool rotated = true;
  for (int sweep = 0; sweep < most_sweeps && rotated; ++sweep) {
    rotated = false;
    for (Eigen::Index j = 0; j < m.cols(); ++j) {
      squares[j] = m.col(j).dot(m.col(j));
      for (Eigen::Index i = 0; i < j; ++i) {
        const double product = m.col(i).dot(m.col(j));
        if (product * product <= negligible_cosine * negligible_cosine * squares[i] * squares[j]) {
          continue;
        }
        const double cotangent = (squares[j] - squares[i]) / (2 * product);  // of twice the angle
        const double tangent = std::copysign(1.0, cotangent) /
                               (std::abs(cotangent) + std::sqrt(1 + (cotangent * cotangent)));
        const double cosine = 1 / std::sqrt(1 + (tangent * tangent));
        rotate(m, i, j, cosine, cosine * tangent);
        rotate(b, i, j, cosine, cosine * tangent);
        squares[i] -= tangent * product;
        squares[j] += tangent * product;
        rotated = true;
      }
    }
  }
  for (Eigen::Index j = 0; j < m.cols(); ++j) squares[j] = std::sqrt(m.col(j).dot(m.col(j)));
  return squares;
}

}  // namespace sympost::detail
