// Grammatical evolution without formulas or data: a short network that sorts five values.
#include <algorithm>
#include <array>
#include <exception>
#include <iostream>
#include <sympost/evolution/evolve.hpp>
#include <vector>

namespace {

constexpr unsigned wires = 5;

/// The grammar's terminal: puts the values on two wires in order.
struct Comparator {
  unsigned low;
  unsigned high;
  bool operator==(const Comparator&) const = default;
};

/// A network sorts everything if it sorts every input of zeros and ones.
int unsorted_inputs(const std::vector<Comparator>& network) {
  int count = 0;
  for (unsigned input = 0; input < 1U << wires; ++input) {
    std::array<unsigned, wires> values{};
    for (unsigned i = 0; i < wires; ++i) values[i] = (input >> i) & 1U;
    for (const auto [low, high] : network) {
      if (values[low] > values[high]) std::swap(values[low], values[high]);
    }
    count += std::ranges::is_sorted(values) ? 0 : 1;
  }
  return count;
}

}  // namespace

int main() try {
  const sympost::NonTerminal network("Network");
  const sympost::NonTerminal step("Step");
  sympost::GrammarBuilder<Comparator> builder;
  builder.choice(network, {{network, network}, {step}});
  for (unsigned high = 1; high < wires; ++high) {
    for (unsigned low = 0; low < high; ++low) builder.rule(step, {Comparator{low, high}});
  }

  const auto fitness = [](const std::vector<Comparator>& candidate) {
    return unsorted_inputs(candidate) + (0.01 * static_cast<double>(candidate.size()));
  };
  const auto result = sympost::evolve(builder.build(), fitness,
                                      {.population = {.size = 200,
                                                      .limits = {.max_depth = 12},
                                                      .crossover = sympost::SubtreeCrossover{},
                                                      .mutation = sympost::SubtreeMutation{}},
                                       .generations = 60});

  std::cout << result.phenotype.size() << " comparators (9 is the least possible):";
  for (const auto [low, high] : result.phenotype) std::cout << ' ' << low << '-' << high;
  std::cout << '\n';
  return unsorted_inputs(result.phenotype) == 0 ? 0 : 1;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
