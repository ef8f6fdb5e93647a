#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <sympost/mcmc/leapfrog.hpp>
#include <utility>

namespace sympost {

/// `automatic` is dense where draws that it was not fitted to show that this shortens trajectories.
/// Any mass is diagonal unless a window of the burn-in, at most 45% of it, has about twice as many
/// draws as there are dimensions.
enum class MassShape : unsigned char { automatic, diagonal, dense };

namespace detail {

/// Estimates the inverse mass Σ from a window's positions and gradients. With their covariances X
/// and G, the solution of Σ G Σ = X brings the target nearest to a standard normal in Fisher
/// divergence (Seyboldt, Carlson and Carpenter, "Preconditioning Hamiltonian Monte Carlo by
/// minimizing Fisher divergence"). For a Gaussian it is exact from any d + 1 points in general
/// position, so the chain need not have mixed.
class MassWindow {
  using Index = Eigen::Index;
  using Matrix = Eigen::MatrixXd;

  /// Round numbers, which affect only efficiency.
  struct Tuning {
    static constexpr Index held_out_part = 4;  ///< one draw in so many judges the two shapes
    static constexpr double draws_per_dimension = 1.25;  ///< that a dense fit needs, and
    static constexpr double spare_draws = 3;
    static constexpr double dense_gain = 1.2;  ///< the least that is worth the dearer steps
    static constexpr double ridge = 1e-12;
    static constexpr int power_iterations = 12;
  };

 public:
  /// Walls exert a force that no gradient shows; between them, Σ is the positions' covariance.
  MassWindow(Index dimension, Index draws, bool walls)
      : positions_(dimension, draws), gradients_(dimension, draws), walls_(walls) {}

  void add(const PhasePoint& point) {
    positions_.col(count_) = point.position;
    gradients_.col(count_++) = point.gradient;
  }

  /// Once the window is full. Changes nothing if the chain has not moved.
  void update(LeapfrogOptions& options, MassShape shape) const {
    const Sample all = sample(0, count_);
    const auto variances = diagonal(all);
    if (!variances) return;
    const bool dense = shape == MassShape::dense || (shape == MassShape::automatic && dense_pays());
    if (auto root = dense ? dense_root(all) : std::nullopt) {
      set_dense_mass(options, std::move(*root));
    } else {
      options.inverse_mass = *variances;
      options.correlation_factor.resize(0, 0);
    }
  }

 private:
  /// Centred, and scaled so that A Aᵀ is the covariance.
  struct Sample {
    Matrix positions;
    Matrix gradients;
  };

  [[nodiscard]] Sample sample(Index first, Index count) const {
    const auto centred = [&](const Matrix& columns) {
      Matrix result(columns.rows(), count);
      for (Index i = 0; i < result.rows(); ++i) {
        double mean = 0;  // from the first, so that a constant row becomes exactly zero
        for (Index j = 0; j < count; ++j)
          mean += result(i, j) = columns(i, first + j) - columns(i, first);
        mean /= static_cast<double>(count);
        for (Index j = 0; j < count; ++j) result(i, j) = (result(i, j) - mean) / std::sqrt(count);
      }
      return result;
    };
    return {centred(positions_), centred(gradients_)};
  }

  [[nodiscard]] std::optional<Eigen::VectorXd> diagonal(const Sample& fitted) const {
    Eigen::VectorXd variances(positions_.rows());
    for (Index i = 0; i < variances.size(); ++i) {
      const double spread = fitted.positions.row(i).squaredNorm();
      const double force = fitted.gradients.row(i).squaredNorm();
      variances[i] = walls_ || force == 0 ? spread : std::sqrt(spread) / std::sqrt(force);
      if (variances[i] <= 0 || !std::isfinite(variances[i])) return std::nullopt;
    }
    return variances;
  }

  /// With X = L Lᵀ, G = R Rᵀ and Rᵀ L = U S Vᵀ, the solution is Σ = L V S⁻¹ Vᵀ Lᵀ.
  [[nodiscard]] std::optional<Matrix> dense_root(const Sample& fitted) const {
    if (!enough(fitted.positions.cols())) return std::nullopt;
    auto root = triangular_root(fitted.positions, Tuning::ridge);
    const auto forces = walls_ ? std::nullopt : triangular_root(fitted.gradients, Tuning::ridge);
    if (!root || !forces) return root;
    const Eigen::VectorXd values = rotate_to_singular_axes(column_products(*forces, *root), *root);
    for (Index j = 0; j < values.size(); ++j) root->col(j) *= 1 / std::sqrt(values[j]);
    return triangular_root(*root, Tuning::ridge);
  }

  [[nodiscard]] bool enough(Index draws) const {
    return static_cast<double>(draws) >=
           (Tuning::draws_per_dimension * static_cast<double>(positions_.rows())) +
               Tuning::spare_draws;
  }

  /// A trajectory's steps go as the widest spread of the positions times that of the gradients,
  /// both whitened (after Bales, Pourzanjani, Vehtari and Petzold, 2019).
  [[nodiscard]] bool dense_pays() const {
    const Index held_out = count_ / Tuning::held_out_part;
    if (positions_.rows() == 1 || !enough(count_ - held_out)) return false;
    const Sample fitted = sample(0, count_ - held_out);
    const auto variances = diagonal(fitted);
    const auto dense = dense_root(fitted);
    if (!variances || !dense) return false;
    Matrix scales = Matrix::Zero(dense->rows(), dense->rows());
    for (Index i = 0; i < scales.rows(); ++i) scales(i, i) = std::sqrt((*variances)[i]);
    const auto steps = [&](const Matrix& root) {
      Sample judge = sample(count_ - held_out, held_out);
      Eigen::VectorXd v;
      for (Index j = 0; j < held_out; ++j) {
        divide_lower(root, v = judge.positions.col(j));
        judge.positions.col(j) = v;
        multiply_upper(root, v = judge.gradients.col(j));
        judge.gradients.col(j) = v;
      }
      return widest_spread(judge.positions) *
             std::max(widest_spread(judge.gradients), 1.0 * walls_);
    };
    return Tuning::dense_gain * steps(*dense) < steps(scales);
  }

  /// The greatest singular value, by power iteration.
  static double widest_spread(const Matrix& a) {
    Eigen::VectorXd direction = a.col(0);
    double variance = 0;
    for (int i = 0; i < Tuning::power_iterations && direction.norm() > 0; ++i) {
      direction *= 1 / direction.norm();
      Eigen::VectorXd image = Eigen::VectorXd::Zero(a.rows());
      for (Index j = 0; j < a.cols(); ++j) image += a.col(j).dot(direction) * a.col(j);
      variance = image.norm();
      direction = std::move(image);
    }
    return std::sqrt(variance);
  }

  Matrix positions_;
  Matrix gradients_;
  Index count_ = 0;
  bool walls_;
};

}  // namespace detail
}  // namespace sympost
