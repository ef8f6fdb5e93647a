#include <cmath>
#include <map>
#include <set>
#include <support/catch.hpp>
#include <support/derivations.hpp>
#include <sympost/core/storage.hpp>
#include <sympost/evolution/population.hpp>
#include <sympost/grammar/nltk.hpp>

namespace mapping_test {
using namespace sympost;

Grammar<std::string> weighted() {
  return read_nltk("S -> S '+' T [0.3] | T [0.7]\nT -> 'a' [0.6] | 'b' [0.3] | 'c' [0.1]");
}

/// Whether a count is within four standard errors of a binomial's mean.
bool plausible(double count, double trials, double p) {
  return std::abs(count - (trials * p)) <= 4 * std::sqrt(trials * p * (1 - p));
}

TEST_CASE("random genomes and grown trees follow the rules' probabilities") {
  const auto grammar = weighted();
  const GenomeSpace space(grammar, {}, ProbabilisticMapping{});
  constexpr int trials = 20'000;
  Random random(1);
  std::map<std::string, int> mapped;
  std::map<std::string, int> grown;
  for (Genome& genome : RandomGenomes{40}(space, trials, random)) {
    ++mapped[joined_yield(grammar, space.map(std::move(genome)).derivation)];
    ++grown[joined_yield(grammar, space.grower().grow(0, {.depth = 40}, random))];
  }
  const std::map<std::string, double> expected{{"a", 0.7 * 0.6},
                                               {"c", 0.7 * 0.1},
                                               {"b+a", 0.3 * 0.7 * 0.3 * 0.6},
                                               {"a+a+c", 0.3 * 0.3 * 0.7 * 0.6 * 0.6 * 0.1}};
  for (const auto& [text, probability] : expected) {
    CHECK(plausible(mapped[text], trials, probability));
    CHECK(plausible(grown[text], trials, probability));
  }
}

TEST_CASE("encoding draws exactly the codons that map to a rule") {
  const auto grammar = read_nltk("S -> 'a' [0.75] | 'b' [0] | 'c' [0.249999] | 'd' [0.000001]");
  const auto codons = [&](const AnyMapping& mapping) {
    const GenomeSpace space(grammar, {.codon_size = 11}, mapping);
    std::string letters;
    std::map<Derivation, std::set<Codon>> mapped;
    for (Codon codon = 0; codon < 11; ++codon) {
      const Derivation derivation = space.map({codon}).derivation;
      letters += joined_yield(grammar, derivation);
      mapped[derivation].insert(codon);
    }
    Random random(2);
    for (const auto& [derivation, all] : mapped) {
      std::set<Codon> drawn;
      for (int i = 0; i < 200; ++i) drawn.insert(space.encode(derivation, random)[0]);
      CHECK(drawn == all);
    }
    return letters;
  };
  const auto own = [](const std::vector<Codon>& slots) {
    return [=](std::span<const double>, Codon) { return slots; };
  };
  CHECK(codons(ModuloMapping{}) == "acdacdacdac");
  CHECK(codons(ProbabilisticMapping{}) == "aaaaaaacccd");
  CHECK(codons(own({1, 3, 4})) == "acccddddacc");
  for (const auto& bad :
       std::vector<std::vector<Codon>>{{1, 1}, {1, 0, 1}, {4, 4, 4}, {~0U, 1, 1}}) {
    CHECK_THAT(refusal([&] { return codons(own(bad)); }), mentions("each alternative a slot"));
  }
}

TEST_CASE("a population drifts with its mapping's odds, and is not loaded under another") {
  const auto grammar = read_nltk("S -> 'a' [0.9] | 'b' [0.1]");
  PopulationOptions options{.size = 2000, .mapping = ProbabilisticMapping{}};
  Population population(grammar, options);
  for (int generation = 0; generation < 2; ++generation) {
    population.step([](const Derivation&) { return 0.0; });
    const auto count =
        std::ranges::count(population.individuals(), Derivation{0}, &Individual::derivation);
    CHECK(plausible(static_cast<double>(count), 2000, 0.9));
  }
  Writer writer({"population"});
  writer(population);
  const std::string bytes = std::move(writer).finish();
  const auto loaded = [&] {
    Population other(grammar, options);
    Reader(bytes, {"population"}, "saved")(other);
    return other.generations();
  };
  CHECK(loaded() == 2);
  options.mapping = ModuloMapping{};
  CHECK_THAT(refusal(loaded), mentions("mapping"));
}

}  // namespace mapping_test
