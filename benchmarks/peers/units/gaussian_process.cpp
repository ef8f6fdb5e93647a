// The job of plain_eigen.cpp, with the library.
#include <iostream>
#include <sympost/gaussian_process/gaussian_process.hpp>

int main() {
  const Eigen::MatrixXd points = Eigen::MatrixXd::Random(2, 30);
  sympost::GaussianProcess process(sympost::RBF(1));
  process.fit(points, points.colwise().squaredNorm());
  sympost::GaussianProcessPrediction prediction;
  process.predict(Eigen::VectorXd::Zero(2), prediction);
  std::cout << prediction.mean << ' ' << prediction.sd << '\n';
}
