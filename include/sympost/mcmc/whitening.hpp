#pragma once

#include <cmath>
#include <optional>
#include <sympost/mcmc/matrix_roots.hpp>
#include <utility>
#include <vector>

namespace sympost::detail {

/// A map to coordinates z in which a density is roughly a standard normal. First w = root⁻¹ (u −
/// centre); then each coordinate loses a quadratic in the earlier ones, which straightens a bent
/// ridge (a triangular transport map: Parno and Marzouk, 2018). Its Jacobian is constant.
struct WhiteningMap {
  struct Bend {
    Eigen::VectorXd coefficients;  ///< of `terms`; empty for none
    double width = 1;              ///< of what is left

    void serialize(auto& archive) { archive(coefficients, width); }
  };

  Eigen::VectorXd centre;
  Eigen::MatrixXd root;  ///< lower triangular
  std::vector<Bend> bends = std::vector<Bend>(centre.size());

  [[nodiscard]] Eigen::VectorXd whiten(Eigen::VectorXd u) const {
    u -= centre;
    divide_lower(root, u);
    for (Eigen::Index k = u.size() - 1; k >= 0; --k) u[k] = (u[k] - ridge(u, k)) / bends[k].width;
    return u;
  }

  [[nodiscard]] Eigen::VectorXd restore(Eigen::VectorXd z) const {
    for (Eigen::Index k = 0; k < z.size(); ++k) z[k] = (bends[k].width * z[k]) + ridge(z, k);
    multiply_lower(root, z);
    return z += centre;
  }

  /// From draws, a column each. Nothing if they do not span the space.
  static std::optional<WhiteningMap> fit(Eigen::MatrixXd draws) {
    const Eigen::Index count = draws.cols();
    Eigen::VectorXd mean = Eigen::VectorXd::Zero(draws.rows());
    for (Eigen::Index i = 0; i < count; ++i) mean += 1 / static_cast<double>(count) * draws.col(i);
    for (Eigen::Index i = 0; i < count; ++i) draws.col(i) -= mean;
    auto root = triangular_root(draws);
    if (!root) return std::nullopt;
    *root *= 1 / std::sqrt(count);
    WhiteningMap result{std::move(mean), std::move(*root)};
    Eigen::VectorXd w;
    for (Eigen::Index i = 0; i < count; ++i) {
      divide_lower(result.root, w = draws.col(i));
      draws.col(i) = w;
    }
    for (Eigen::Index k = 1; k < draws.rows(); ++k) result.bends[k] = fit_bend(draws, k);
    return result;
  }

  template <class Archive>
  void serialize(Archive& archive) {
    archive(centre, root, bends);
    if constexpr (Archive::loading) {
      const Eigen::Index size = centre.size();
      bool sound = root.rows() == size && root.cols() == size && std::ssize(bends) == size;
      for (Eigen::Index k = 0; sound && k < size; ++k) {
        sound = bends[k].coefficients.size() == 0 || bends[k].coefficients.size() == term_count(k);
      }
      archive.check(sound, "a whitening has the wrong shape");
    }
  }

 private:
  static Eigen::Index term_count(Eigen::Index k) { return (k + 1) * (k + 2) / 2; }

  /// The monomials of the first k coordinates, up to the second degree.
  static Eigen::VectorXd terms(const Eigen::VectorXd& w, Eigen::Index k) {
    Eigen::VectorXd result(term_count(k));
    Eigen::Index next = 0;
    result[next++] = 1;
    for (Eigen::Index i = 0; i < k; ++i) {
      result[next++] = w[i];
      for (Eigen::Index j = 0; j <= i; ++j) result[next++] = w[i] * w[j];
    }
    return result;
  }

  [[nodiscard]] double ridge(const Eigen::VectorXd& w, Eigen::Index k) const {
    return bends[k].coefficients.size() == 0 ? 0 : bends[k].coefficients.dot(terms(w, k));
  }

  /// By least squares, and only if that narrows the coordinate much: a needless bend distorts
  /// tails.
  static Bend fit_bend(const Eigen::MatrixXd& draws, Eigen::Index k) {
    constexpr Eigen::Index draws_per_term = 10;
    constexpr double greatest_width = 0.7;
    constexpr double damping = 1e-12;
    const Eigen::Index size = term_count(k);
    if (draws_per_term * size > draws.cols()) return {};
    Eigen::MatrixXd rows(size + 1, draws.cols());
    for (Eigen::Index i = 0; i < draws.cols(); ++i) {
      rows.col(i).head(size) = terms(draws.col(i), k);
      rows(size, i) = draws(k, i);
    }
    // The last row of this root holds the projections on the terms, and then the residual's norm.
    const auto factor = triangular_root(rows, damping);
    if (!factor) return {};
    Bend bend{factor->row(size).head(size), (*factor)(size, size) / std::sqrt(draws.cols())};
    divide_upper(factor->topLeftCorner(size, size), bend.coefficients);
    return bend.width < greatest_width ? bend : Bend();
  }
};

}  // namespace sympost::detail
