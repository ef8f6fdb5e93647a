// The baseline for compile times: a Gaussian process's mean and variance, with Eigen alone.
#include <Eigen/Cholesky>
#include <cmath>
#include <iostream>

int main() {
  const Eigen::MatrixXd points = Eigen::MatrixXd::Random(2, 30);
  const Eigen::VectorXd targets = points.colwise().squaredNorm();
  const auto kernel = [&](const Eigen::VectorXd& x) -> Eigen::VectorXd {
    return (-0.5 * (points.colwise() - x).colwise().squaredNorm()).array().exp();
  };
  Eigen::MatrixXd covariance = 1e-6 * Eigen::MatrixXd::Identity(30, 30);
  for (int i = 0; i < 30; ++i) covariance.col(i) += kernel(points.col(i));
  const Eigen::LLT<Eigen::MatrixXd> factor(covariance);
  const Eigen::VectorXd k = kernel(Eigen::VectorXd::Zero(2));
  std::cout << k.dot(factor.solve(targets)) << ' ' << std::sqrt(1 - k.dot(factor.solve(k))) << '\n';
}
