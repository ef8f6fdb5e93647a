#include <map>
#include <set>
#include <support/catch.hpp>
#include <support/derivations.hpp>
#include <sympost/grammar/enumerate.hpp>
#include <sympost/grammar/masker.hpp>
#include <sympost/grammar/nltk.hpp>
#include <sympost/grammar/sampler.hpp>

namespace generation_test {
using namespace sympost;

Grammar<std::string> small_grammar() {
  return read_nltk("S -> S T S [0.3] | T T [0.3] | 'x' [0.1] | 'z' [0]| 'f' S\nT -> [0.2] | S 'y'");
}

/// Pearson's χ² against the grammar's own distribution, in standard deviations from its mean.
template <class Draw>
double misfit(const RuleSet& rules, const std::vector<Derivation>& all, Draw draw) {
  const int draws = 100'000;
  std::map<Derivation, double> counts;
  for (int i = 0; i < draws; ++i) ++counts[draw()];
  double mass = 0;
  for (const auto& derivation : all) mass += std::exp(rules.log_probability(derivation));
  double chi_squared = 0;
  for (const auto& derivation : all) {
    const double expected = draws * std::exp(rules.log_probability(derivation)) / mass;
    chi_squared += std::pow(counts[derivation] - expected, 2) / expected;
  }
  REQUIRE(counts.size() == all.size());
  const auto freedom = static_cast<double>(all.size() - 1);
  return (chi_squared - freedom) / std::sqrt(2 * freedom);
}

Derivation masked_draw(const RuleSet& rules, std::size_t cap, Random& random) {
  Derivation derivation;
  for (GrammarMasker masker(rules, cap); !masker.done(); masker.apply(derivation.back())) {
    const auto alternatives = rules.alternatives(masker.pending());
    std::vector<double> weights;
    for (const RuleId id : alternatives) {
      weights.push_back(masker.allows(id) ? rules.rule(id).probability : 0);
    }
    derivation.push_back(alternatives[random.categorical(weights)]);
  }
  return derivation;
}

TEST_CASE("the sampler draws from the grammar conditioned on the cap") {
  const auto grammar = small_grammar();
  const PCFGSampler sampler(small_grammar(), 8);
  Random random(1);
  const auto all = derivations_by_brute_force(grammar, 8);
  CHECK(std::abs(misfit(grammar, all, [&] { return sampler.sample(random); })) < 4);
  CHECK(std::abs(misfit(grammar, derivations_by_brute_force(grammar, 7, 1),
                        [&] { return sampler.sample(1, 7, random); })) < 4);
  // Masking step by step has the same support but other weights, and the test sees that.
  CHECK(misfit(grammar, all, [&] { return masked_draw(grammar, 8, random); }) > 20);

  double mass = 0;
  for (const auto& derivation : all) mass += std::exp(grammar.log_probability(derivation));
  CHECK(sampler.log_mass() == Approx(std::log(mass)).epsilon(1e-12));
  CHECK(sampler.log_mass(1, 0) == -infinity);
  CHECK_THROWS_AS(sampler.sample(1, 0, random), InputError);
  CHECK_THROWS_AS(sampler.sample(1, 9, random), InputError);
}

TEST_CASE("the sampler's masses are right at large caps and tiny probabilities") {
  // A branching process with two children at probability p dies out with probability (1 − p)/p.
  CHECK(PCFGSampler(read_nltk("S -> S S [0.8] | 'x'"), 400).log_mass() == Approx(std::log(0.25)));

  std::string text;
  for (int i = 0; i < 300; ++i) {
    const std::string name = "N" + std::to_string(i);
    text += name + " -> N" + std::to_string(i + 1) + " [1e-10] | " + name + ' ' + name + '\n';
  }
  const PCFGSampler sampler(read_nltk(text + "N300 -> 'x'"), 301);
  Random random(2);
  CHECK(sampler.log_mass() == Approx(300 * std::log(1e-10)));
  CHECK(sampler.sample(random).size() == 301);
}

TEST_CASE("the masker allows exactly the prefixes of derivations within the cap") {
  const auto grammar = small_grammar();
  const auto all = derivations_by_brute_force(grammar, 7);
  std::map<Derivation, std::set<RuleId>> successors;
  for (const auto& whole : all) {
    for (auto end = whole.begin(); end != whole.end(); ++end) {
      successors[{whole.begin(), end}].insert(*end);
    }
    successors[whole] = {};
  }
  GrammarMasker masker(grammar, 7);
  for (const auto& [prefix, next] : successors) {
    masker.reset();
    for (const RuleId id : prefix) masker.apply(id);
    REQUIRE(masker.done() == next.empty());
    for (RuleId id = 0; id < 9; ++id) REQUIRE(masker.allows(id) == next.contains(id));
  }
  CHECK_THROWS_AS(masker.apply(3), InputError);
  CHECK_THROWS_AS(GrammarMasker(grammar, 0), InputError);
}

TEST_CASE("the enumerator numbers every derivation once, by rising size") {
  const auto grammar = small_grammar();
  auto expected = derivations_by_brute_force(grammar, 9);
  const DerivationEnumerator enumerator(grammar, 9);
  REQUIRE(enumerator.count() == static_cast<double>(expected.size()));
  std::vector<Derivation> listed(expected.size());
  for (std::size_t i = 0; i < expected.size(); ++i) listed[i] = enumerator.at(i);
  CHECK(std::ranges::is_sorted(listed, {}, &Derivation::size));
  std::ranges::sort(listed);
  std::ranges::sort(expected);
  CHECK(listed == expected);
  CHECK_THROWS_AS(enumerator.at(expected.size()), InputError);
}

TEST_CASE("unranking is exact when the count is astronomical") {
  // 2ⁿ − 2 strings are shorter than n letters, and those of one length count up in binary.
  const auto bits = read_nltk("S -> '0' S | '1' S | '0' | '1'");
  const DerivationEnumerator numbers(bits, 2000);
  CHECK(numbers.count() == infinity);
  CHECK(joined_yield(bits, numbers.at((1ULL << 63U) - 2 + 5)) == std::string(60, '0') + "101");

  const auto pei = read_nltk(example_grammar_text("pei.grammar"));
  const DerivationEnumerator formulas(pei, 200);
  std::set<Derivation> distinct;
  for (std::uint64_t i = 1; i <= 500; ++i) {
    REQUIRE(derives(pei, formulas.at(~i)));
    distinct.insert(formulas.at(~i));
  }
  CHECK(distinct.size() == 500);
}

}  // namespace generation_test
