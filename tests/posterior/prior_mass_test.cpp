#include <map>
#include <support/catch.hpp>
#include <support/exact_posterior.hpp>
#include <sympost/model/prior/prior_mass.hpp>

namespace prior_mass_test {
using namespace sympost;

struct Derived {
  std::vector<Derivation> derivations;
  double log_mass = -infinity;
};

std::map<std::uint64_t, Derived> by_brute_force(const Prior& prior) {
  std::map<std::uint64_t, Derived> all;
  exact::for_each_derivation(prior, [&](const Derivation& derivation, double) {
    Derived& derived = all[prior.formula(derivation).key()];
    derived.derivations.push_back(derivation);
    derived.log_mass = log_add(derived.log_mass, prior.log_probability(derivation));
  });
  return all;
}

double mass_from_one(const Prior& prior, const std::string& text, std::size_t budget) {
  const Derivation derivation = prior.derive(read_formula(text, prior.vocabulary())).value();
  detail::PriorMass mass(prior, prior.formula(derivation).key());
  mass.add(derivation);
  mass.add_respellings({}, budget);
  return std::exp(mass.log_mass() - prior.log_probability(derivation));
}

Prior prior_of(const std::string& grammar, std::size_t cap, std::vector<std::string> names) {
  return Prior(Vocabulary(std::move(names)),
               grammar.empty() ? default_grammar() : read_nltk(grammar), cap);
}

TEST_CASE("prior mass never exceeds the truth, and equals it once every derivation is met") {
  const Prior prior = GENERATE(
      prior_of("S -> S '+' T | S '*' T | T\nT -> 'x' | '1' | '2'", 12, {"x"}),
      prior_of("", 11, {"x", "z"}),
      prior_of("S -> S '+' T [0.3] | S '*' T [0.2] | S '/' T [0.1] | T\n"
               "T -> '(' S ')' | 'var' | '1' | '2'",
               8, {"x", "z"}),
      prior_of("S -> T '-' S | T '*' S | T '**' S | T\nT -> 'x' [0.5] | '1' | '-' 'x' | 'const'", 8,
               {"x"}),
      prior_of("E -> E '+' E | E '*' E | 'sin(' E ')' | 'var' | '2'", 7, {"x", "z"}));
  const auto all = by_brute_force(prior);
  REQUIRE(all.size() > 100);
  const detail::Paddings paddings(prior);
  double excess = 0;
  double error = 0;
  for (const auto& [key, derived] : all) {
    detail::PriorMass mass(prior, key);
    mass.add(derived.derivations.back());
    mass.add_respellings(paddings, 10);
    excess = std::max(excess, mass.log_mass() - derived.log_mass);
    for (const Derivation& derivation : derived.derivations) mass.add(derivation);
    error = std::max(error, std::abs(mass.log_mass() - derived.log_mass));
  }
  CHECK(excess < 1e-9);
  CHECK(error < 1e-9);
}

TEST_CASE("orders of terms and factors are counted in closed form") {
  const Prior prior = prior_of("", 0, {"a", "b", "c", "d", "e", "f", "g"});
  CHECK(mass_from_one(prior, "const*a*b*c*d/e/f**2*sin(g)", 0) == Approx(5040));
  CHECK(mass_from_one(prior, "const*a*b + const*c/(1 + d*e) + const", 0) == Approx(6 * 2 * 2 * 2));
  CHECK(mass_from_one(prior, "const*exp(const*a) + const*exp(const*a) + const", 0) == Approx(3));
}

TEST_CASE("reorderings count only as far as a user's grammar derives them") {
  const std::vector<std::string> names{"a", "b", "c", "d"};
  const std::string flat = "S -> S '+' T | S '*' T | S '/' T | T\nT -> 'var'";
  CHECK(mass_from_one(prior_of(flat, 8, names), "a*b/c", 0) == Approx(1));
  CHECK(mass_from_one(prior_of(flat, 8, names), "a*b/c", 100) == Approx(4));
  CHECK(mass_from_one(prior_of(flat, 8, names), "a*b + c*d", 100) == Approx(8));
  CHECK(mass_from_one(prior_of("S -> 'a' '*' 'b' | 'c'", 8, names), "a*b", 100) == Approx(1));
  // The other order has a third of the probability, or needs more rules than the cap allows.
  const std::string uneven = "S -> 'a*b' [0.75] | B [0.25]\nB -> 'b*a'";
  CHECK(mass_from_one(prior_of(uneven, 2, names), "a*b", 100) == Approx(4.0 / 3));
  CHECK(mass_from_one(prior_of(uneven, 1, names), "a*b", 100) == Approx(1));
}

TEST_CASE("any one derivation leads to all that differ by paddings, groupings and order") {
  const auto [grammar, text, derivations] = GENERATE(table<std::string, std::string, std::size_t>(
      {{"S -> S '*' T | T\nT -> '(' S ')' | 'sin(' S ')' | 'var' | '1'", "sin(a)", 7},
       {"E -> E '+' E | E '*' E | 'var'", "a + b*c", 8}}));
  const Prior prior = prior_of(grammar, 6, {"a", "b", "c"});
  const std::uint64_t key = canonical(read_formula(text, prior.vocabulary())).key();
  const Derived truth = by_brute_force(prior).at(key);
  REQUIRE(truth.derivations.size() == derivations);
  const detail::Paddings paddings(prior);
  for (const Derivation& derivation : truth.derivations) {
    detail::PriorMass mass(prior, key);
    mass.add(derivation);
    CHECK(mass.log_mass() < truth.log_mass - 0.1);
    mass.add_respellings(paddings, 1000);
    CHECK(mass.log_mass() == Approx(truth.log_mass));
  }
}

}  // namespace prior_mass_test
