// The least that a user of Eigen waits for.
#include <Eigen/Dense>
#include <iostream>

int main() { std::cout << Eigen::MatrixXd::Random(3, 3).sum() << '\n'; }
