#pragma once

#include <cmath>
#include <sympost/core/eigen.hpp>
#include <sympost/core/math.hpp>
#include <sympost/core/random.hpp>

// Exact t-SNE (van der Maaten and Hinton, 2008). Points are columns, and a step costs O(n²).
namespace pei {

/// Column i is p(· | i): a Gaussian around point i, whose width is bisected to the perplexity.
inline Eigen::MatrixXd neighbour_probabilities(const Eigen::MatrixXd& points, double perplexity) {
  const Eigen::Index n = points.cols();
  Eigen::MatrixXd result(n, n);
  Eigen::ArrayXd distances(n);
  for (Eigen::Index i = 0; i < n; ++i) {
    for (Eigen::Index j = 0; j < n; ++j) {
      distances[j] = j == i ? sympost::infinity : (points.col(i) - points.col(j)).squaredNorm();
    }
    distances -= distances.minCoeff();
    distances[i] = 0;
    double log_precision = 0;
    for (int halving = 0; halving < 24; ++halving) {
      const double precision = std::exp(log_precision);
      Eigen::ArrayXd weights = (-precision * distances).max(-200.0).exp();
      weights[i] = 0;
      const double total = weights.sum();
      const double entropy = std::log(total) + (precision * (weights * distances).sum() / total);
      log_precision += std::ldexp(entropy > std::log(perplexity) ? 16 : -16, -halving);
      result.col(i) = weights / total;
    }
  }
  return result;
}

/// Of KL(P ‖ Q), where Q is proportional to 1/(1 + distance²) in the plane.
inline Eigen::MatrixXd tsne_gradient(const Eigen::MatrixXd& joint, const Eigen::MatrixXd& plane,
                                     double exaggeration) {
  const Eigen::Index n = plane.cols();
  Eigen::MatrixXd attraction = Eigen::MatrixXd::Zero(2, n);
  Eigen::MatrixXd repulsion = attraction;
  double total = -static_cast<double>(n);  // the loop also pairs each point with itself
  for (Eigen::Index i = 0; i < n; ++i) {
    for (Eigen::Index j = 0; j < n; ++j) {
      const Eigen::Vector2d apart = plane.col(i).head<2>() - plane.col(j).head<2>();
      const double kernel = 1 / (1 + apart.squaredNorm());
      total += kernel;
      attraction.col(i).head<2>() += joint(j, i) * kernel * apart;
      repulsion.col(i).head<2>() += kernel * kernel * apart;
    }
  }
  return 4 * (exaggeration * attraction - repulsion / total);
}

/// Descends with momentum, and exaggerates the attraction in the first quarter of the steps.
inline Eigen::MatrixXd tsne(const Eigen::MatrixXd& points, double perplexity, int steps,
                            sympost::Random& random) {
  const auto n = static_cast<double>(points.cols());
  const Eigen::MatrixXd conditional = neighbour_probabilities(points, perplexity);
  const Eigen::MatrixXd joint = (conditional + conditional.transpose()) / (2 * n);
  Eigen::MatrixXd plane(2, points.cols());
  for (Eigen::Index k = 0; k < plane.size(); ++k) plane(k) = 1e-4 * random.normal();
  Eigen::MatrixXd velocity = Eigen::MatrixXd::Zero(2, points.cols());
  for (int step = 0; step < steps; ++step) {
    const bool early = step < steps / 4;
    velocity = (early ? 0.5 : 0.8) * velocity - n / 16 * tsne_gradient(joint, plane, early ? 4 : 1);
    plane += velocity;
  }
  return plane;
}

}  // namespace pei
