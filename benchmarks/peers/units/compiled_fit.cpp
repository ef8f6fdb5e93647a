// A whole fit, for linking to sympost::compiled.
#include <iostream>
#include <sympost/api.hpp>

int main() {
  const auto data = sympost::read_csv("examples/data/planets.csv", {.target = "period"});
  const auto posterior = sympost::fit(data, {.seconds = 1, .seed = 1});
  for (const auto& f : posterior.top(3)) std::cout << f.probability << ' ' << f.text << '\n';
}
