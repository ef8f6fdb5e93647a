#include <iostream>
#include <sympost/model/arrays.hpp>
#include <vector>

#include "laws.hpp"

int main() {
  const std::vector<double> sides{1, 2, 3, 4, 5, 6};
  const std::vector<double> areas{6, 24, 54, 96, 150, 216};
  const auto posterior = find_laws(sympost::make_dataset(sides, areas), 400);
  std::cout << posterior.best().text << '\n';
  return std::abs(posterior.best()({10}) - 600) < 1e-6 ? 0 : 1;
}
