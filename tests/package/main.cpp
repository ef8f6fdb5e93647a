#include <sympost/core/eigen.hpp>
#include <sympost/core/parallel.hpp>
#include <sympost/core/random.hpp>

#include "second_unit.hpp"

#ifndef EIGEN_DONT_PARALLELIZE
#error "sympost::sympost must keep Eigen on one thread"
#endif

int main() {
  Eigen::Vector2d draws;
  sympost::parallel_for(2, 2, [&](std::size_t i) { draws.data()[i] = first_draw(7); });
  const double expected = sympost::Random(7).normal();
  return draws[0] == expected && draws[1] == expected ? 0 : 1;
}
