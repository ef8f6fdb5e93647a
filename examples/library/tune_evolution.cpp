// Tunes grammatical evolution by expected improvement on a Gaussian process. The task is to spell a
// phrase with 3,000 individuals, and every run has a new seed, so the objective is noisy.
#include <cmath>
#include <cstdint>
#include <exception>
#include <iostream>
#include <string_view>
#include <sympost/evolution/evolve.hpp>
#include <sympost/gaussian_process/expected_improvement.hpp>
#include <vector>

namespace {

constexpr std::string_view phrase = "the origin of species";

/// The settings are the logarithms of the population's size and of the mutations in a child.
double wrong_letters(const Eigen::VectorXd& settings, std::uint64_t seed) {
  const sympost::NonTerminal letter("Letter");
  sympost::GrammarBuilder<char> builder;
  builder.rule(sympost::NonTerminal("Phrase"), {phrase.size(), letter});
  for (const char c : std::string_view("abcdefghijklmnopqrstuvwxyz ")) builder.rule(letter, {c});

  const auto fitness = [](const std::vector<char>& text) {
    double wrong = 0;
    for (std::size_t i = 0; i < phrase.size(); ++i) wrong += text[i] == phrase[i] ? 0 : 1;
    return wrong;
  };
  const auto size = static_cast<std::size_t>(std::lround(std::exp(settings[0])));
  const sympost::EvolutionOptions options{
      .population = {.size = size, .mutation = sympost::IntegerFlip{std::exp(settings[1])}},
      .generations = (3000 / size) - 1,
      .seed = seed};
  return sympost::evolve(builder.build(), fitness, options).best.fitness;
}

void report(const char* name, const Eigen::VectorXd& settings) {
  double sum = 0;
  for (std::uint64_t seed = 1001; seed <= 1010; ++seed) sum += wrong_letters(settings, seed);
  std::cout << name << ": population " << std::lround(std::exp(settings[0])) << ", mutations "
            << std::exp(settings[1]) << ", wrong letters on new seeds " << sum / 10 << '\n';
}

}  // namespace

int main() try {
  std::uint64_t seed = 0;
  const auto tuned = sympost::minimize_by_expected_improvement(
      [&](const Eigen::VectorXd& settings) { return wrong_letters(settings, ++seed); },
      {.lower = Eigen::Vector2d(std::log(4), std::log(0.1)),
       .upper = Eigen::Vector2d(std::log(1000), std::log(10)),
       .evaluations = 40});

  std::cout.precision(3);
  report("default", Eigen::Vector2d(std::log(500), 0));
  report("tuned", tuned.best);
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
