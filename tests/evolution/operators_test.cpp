#include <map>
#include <set>
#include <support/catch.hpp>
#include <support/derivations.hpp>
#include <sympost/evolution/options.hpp>
#include <sympost/grammar/bnf.hpp>

namespace operators_test {
using namespace sympost;

Grammar<std::string> small_grammar() {
  return read_bnf(
      "<s> ::= <e>\n<e> ::= (<e><o><e>) | sin(<e>) | <v>\n<o> ::= + | *\n"
      "<v> ::= x[<i>] | 1.0\n<i> ::= GE_RANGE:2");
}
Grammar<std::string> schreurs() { return read_bnf(example_grammar_text("schreurs.bnf")); }

/// Whether a count is within four standard errors of a binomial's mean.
bool plausible(double count, double trials, double p) {
  return std::abs(count - (trials * p)) <= 4 * std::sqrt(trials * p * (1 - p));
}

TEST_CASE("genomes map as in PonyGE2") {
  const auto grammar = small_grammar();
  const auto mapped = [&](const Genome& genome, GenomeLimits limits = {}) -> std::string {
    const Individual x = GenomeSpace(grammar, limits).map(genome);
    if (!x.valid()) return "invalid";
    return joined_yield(grammar, x.derivation) + " depth " + std::to_string(x.depth) + " codons " +
           std::to_string(x.used_codons());
  };
  CHECK(mapped({7, 5, 3, 99}) == "1.0 depth 4 codons 3");
  CHECK(mapped({0, 1, 2, 0, 1}) == "sin(x[1]) depth 6 codons 5");
  CHECK(mapped({4, 9, 8, 6, 11, 13, 10, 14, 21}) == "(x[1]*sin(1.0)) depth 6 codons 9");
  CHECK(mapped({3, 4, 2}) == "invalid");
  CHECK(mapped({3, 4, 2}, {.max_wraps = 1}) == "sin(1.0) depth 5 codons 4");

  CHECK(mapped({}, {.max_wraps = 5}) == "invalid");
  CHECK(mapped({0}, {.max_wraps = ~std::size_t{0}}) == "invalid");
  const Genome sine{0, 1, 2, 0, 1};
  CHECK(mapped(sine, {.max_depth = 6, .max_rules = 5, .max_nodes = 6}) != "invalid");
  CHECK(mapped(sine, {.max_depth = 5}) == "invalid");
  CHECK(mapped(sine, {.max_rules = 4}) == "invalid");
  CHECK(mapped({0, 1, 1, 2, 0, 1}, {.max_nodes = 6}) == "invalid");
  CHECK_THAT(refusal([&] { return mapped(sine, {.max_depth = 3}); }), mentions("depth of 3"));
  CHECK_THAT(refusal([&] { return mapped(sine, {.codon_size = 2}); }), mentions("of 'e'"));

  const GenomeSpace masked(grammar.without([](RuleId id) { return id == 1; }));
  CHECK(joined_yield(grammar, masked.map({0, 0, 1, 1}).derivation) == "sin(1.0)");
}

TEST_CASE("every grown tree keeps its limits, and its genome maps back to it") {
  Random random(1);
  for (const auto& grammar : {small_grammar(), schreurs()}) {
    const GenomeSpace space(grammar, {.codon_size = 17});
    for (std::size_t i = 0; i < 3000; ++i) {
      const Growth growth{static_cast<GrowthMethod>(i % 3), 4 + (i % 7), i % 2 == 0 ? 12U : 9999U};
      const Derivation tree = space.grower().grow(0, growth, random);
      const Individual back = space.map(space.encode(tree, random));
      REQUIRE(derives(grammar, tree));
      REQUIRE(back.derivation == tree);
      REQUIRE(std::ranges::max(back.genome) < 17);
      REQUIRE(back.depth <= growth.depth);
      REQUIRE(tree.size() <= growth.max_rules);
    }
  }
}

TEST_CASE("free growth reaches exactly the trees within its limits") {
  const auto grammar = small_grammar();
  const GenomeSpace space(grammar);
  Random random(2);
  std::set<Derivation> expected;
  for (const auto& tree : derivations_by_brute_force(grammar, 8)) {
    if (space.map(space.encode(tree, random)).depth <= 6) expected.insert(tree);
  }
  std::set<Derivation> grown;
  for (int i = 0; i < 5000; ++i) {
    grown.insert(space.grower().grow(0, {.depth = 6, .max_rules = 8}, random));
  }
  CHECK(grown == expected);
}

TEST_CASE("initial populations ramp their depths") {
  const GenomeSpace space(schreurs());
  Random random(3);
  std::map<std::size_t, int> depths;
  for (const Genome& genome : PIGrow{}(space, 800, random)) {
    const Individual x = space.map(genome);
    ++depths[x.depth];
    REQUIRE(genome.size() == x.used_codons() * 3 / 2);
  }
  CHECK(depths ==
        std::map<std::size_t, int>{
            {3, 100}, {4, 100}, {5, 100}, {6, 100}, {7, 100}, {8, 100}, {9, 100}, {10, 100}});

  // A full binary tree with d levels of rules has 2^d − 1 of them.
  const GenomeSpace binary(read_bnf("<t> ::= (<t><t>) | x"));
  const auto genomes = RampedHalfAndHalf{.min_depth = 4, .max_depth = 6}(binary, 60, random);
  int smaller = 0;
  for (std::size_t i = 0; i < genomes.size(); ++i) {
    const std::size_t full = (std::size_t{8} << (i / 2 % 3)) - 1;
    const std::size_t used = binary.map(genomes[i]).used_codons();
    CHECK((i % 2 == 1 ? used == full : used > 0 && used <= full));
    smaller += used < full ? 1 : 0;
  }
  CHECK(smaller > 20);

  const GenomeSpace tight(schreurs(), {.max_depth = 8, .max_nodes = 30, .max_length = 14});
  for (const Genome& genome : PIGrow{}(tight, 200, random)) {
    REQUIRE((tight.map(genome).valid() && genome.size() <= 14));
  }
  CHECK(RandomGenomes{}(tight, 3, random).at(2).size() == 14);
  CHECK_THAT(
      refusal([&] { return PIGrow{.max_depth = 3}(GenomeSpace(small_grammar()), 9, random); }),
      mentions("shallowest tree has a depth of 4"));
}

TEST_CASE("a tournament is held between distinct valid individuals") {
  std::vector<Individual> population(6, {.derivation = {0}});
  for (std::size_t i = 0; i < 4; ++i) population[i].fitness = static_cast<double>(i);
  population[5] = {};
  Random random(4);
  const std::size_t trials = 50'000;
  std::array<double, 6> wins{};
  for (const std::size_t winner : Tournament{}(population, trials, random)) ++wins.at(winner);
  // Of the ten pairs, the individual of rank r wins 4 − r. Drawing with replacement differs.
  for (int r = 0; r < 5; ++r) CHECK(plausible(wins[r], trials, (4 - r) / 10.0));
  CHECK_FALSE(plausible(wins[0], trials, 9 / 25.0));
  CHECK(wins[5] == 0);
  CHECK(Tournament{}(std::vector<Individual>(3), 4, random).size() == 4);
}

TEST_CASE("the linear operators act on the used codons") {
  const GenomeSpace space(small_grammar());
  const Individual a = space.map({100, 101, 103, 104, 105});
  const Individual b = space.map({200, 202, 203, 205, 206, 207});
  REQUIRE((a.used_codons() == 3 && b.used_codons() == 4));
  Random random(5);
  const int trials = 24'000;
  std::map<Genome, double> children;
  std::array<double, 6> flips{};
  for (int i = 0; i < trials; ++i) {
    const auto [one, other] = VariableOnePoint{}(space, a, b, random);
    REQUIRE((one.size() + other.size() == 11 && other.front() == 200 && other.back() == 105));
    ++children[one];
    const Genome mutated = IntegerFlip{}(space, b, random);
    for (std::size_t j = 0; j < 6; ++j) flips[j] += mutated[j] != b.genome[j] ? 1 : 0;
  }
  CHECK(children.size() == 12);
  CHECK(children.contains({100, 202, 203, 205, 206, 207}));
  CHECK(children.contains({100, 101, 103, 206, 207}));
  for (const auto& [child, count] : children) CHECK(plausible(count, trials, 1 / 12.0));
  for (std::size_t j = 0; j < 6; ++j) CHECK(plausible(flips[j], trials, j < 4 ? 0.25 : 0));
  CHECK_FALSE(plausible(flips[0], trials, 1 / 6.0));
}

TEST_CASE("the subtree operators exchange whole subtrees, also of wrapped genomes") {
  const auto grammar = small_grammar();
  const GenomeSpace space(grammar, {.max_wraps = 1, .max_depth = 6});
  const Individual wrapped = space.map({3, 4, 2});
  const Individual sine = space.map({0, 1, 2, 0, 1});
  const auto text = [&](const Genome& x) { return joined_yield(grammar, space.map(x).derivation); };
  Random random(6);
  std::set<std::string> swaps;
  std::set<std::string> mutants;
  for (int i = 0; i < 2000; ++i) {
    const auto [one, other] = SubtreeCrossover{}(space, wrapped, sine, random);
    swaps.insert(text(one) + ' ' + text(other));
    mutants.insert(text(SubtreeMutation{}(space, wrapped, random)));
  }
  // sin(sin(x[1])) would be too deep.
  CHECK(swaps == std::set<std::string>{"sin(x[1]) sin(1.0)", "x[1] sin(sin(1.0))"});
  for (const char* mutant : {"x[0]", "sin(x[1])", "sin(sin(1.0))", "sin((1.0+1.0))"}) {
    CHECK(mutants.contains(mutant));
  }
  const Individual invalid = space.map({0, 0});
  CHECK(SubtreeCrossover{}(space, invalid, sine, random).first == invalid.genome);
  CHECK(SubtreeMutation{}(space, invalid, random) == invalid.genome);
}

static_assert(Initialiser<PIGrow> && Selection<Tournament> && Replacement<Generational>);
static_assert(Crossover<SubtreeCrossover> && !Crossover<IntegerFlip> && !Mutation<Tournament>);
static_assert(!std::convertible_to<IntegerFlip, AnyCrossover>);

}  // namespace operators_test
