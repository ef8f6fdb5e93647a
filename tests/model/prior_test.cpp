#include <map>
#include <support/catch.hpp>
#include <sympost/grammar/bnf.hpp>
#include <sympost/model/prior.hpp>

namespace prior_test {
using namespace sympost;

TEST_CASE("draws have the stated probabilities, columns included") {
  const Prior prior(Vocabulary({"x", "y"}), read_nltk("S -> 'var' [0.5] | S '-' 'var' [0.5]"), 2);
  Random random(1);
  std::map<Derivation, double> counts;
  const int n = 20000;
  for (int i = 0; i < n; ++i) ++counts[prior.sample(random)];
  REQUIRE(counts.size() == 6);
  for (const auto& [derivation, count] : counts) {
    const double expected = prior.size(derivation) == 1 ? 1.0 / 3 : 1.0 / 12;
    CHECK(std::exp(prior.log_probability(derivation)) == Approx(expected));
    CHECK(std::abs((count / n) - expected) < 4 * std::sqrt(expected / n));
  }
}

TEST_CASE("derivations from the skeleton yield the formula that they were asked for") {
  const Prior prior(Vocabulary({"x", "y", "z"}));
  Random random(2);
  int derived = 0;
  for (int i = 0; i < 3000; ++i) {
    const auto sum = detail::algebra::to_sum(prior.literal_formula(prior.sample(random)));
    const auto derivation = detail::SumDeriver(prior.skeletons().at(0)).derive(sum);
    if (!derivation) continue;
    ++derived;
    REQUIRE(derives(prior.rules(), *derivation));
    REQUIRE(prior.formula(*derivation).key() == detail::algebra::to_formula(sum).key());
  }
  CHECK(derived > 2700);
}

TEST_CASE("a formula without a derivation is parsed") {
  const Prior prior(Vocabulary({"T (K)"}),
                    read_nltk("S -> S '+' A | A\nA -> 'K*' 'T (K)' | 'sin(' S ')' | 'const'"));
  const auto derive = [&](const char* text) {
    return prior.derive(read_formula(text, prior.vocabulary()));
  };
  CHECK(derive("sin(K*T_K) + const") == Derivation{0, 1, 3, 1, 2, 4});
  CHECK(derive("T_K*K"));
  CHECK_FALSE(derive("cos(T_K)"));
}

TEST_CASE("terminals join into text, which is read by precedence") {
  const Prior prior(Vocabulary({"x"}),
                    read_bnf("<e> ::= <v>*<d>.<d>+c[<d>]\n<v> ::= 1+x[0]\n<d> ::= 7", "g.bnf"));
  Random random(1);
  CHECK(to_text(prior.formula(prior.sample(random)), prior.vocabulary()) == "1 + c7 + 7.7*x");
}

TEST_CASE("a grammar of no formulas, or of no column, is refused") {
  const auto message = [](const char* text) {
    return refusal([&] { return Prior(Vocabulary({"p"}), read_nltk(text, "my.grammar")); });
  };
  CHECK_THAT(message("S -> 'k' '*' 'x'"), mentions("my.grammar: its formulas use no input column"));
  CHECK_THAT(message("S -> 'sine' '(' 'p' ')'"), mentions("'sine' is not a known function"));
  CHECK_THAT(message("S -> 'p' '+'"), mentions("my.grammar derives 'p+'"));
}

TEST_CASE("a list of operators masks the default grammar, or extends it") {
  const auto masked = default_grammar({"+", "*", "exp"});
  CHECK(same_rules(masked, default_grammar()));
  const Prior prior(Vocabulary({"x"}), default_grammar({"+", "*", "cosh"}));
  Random random(3);
  std::string all;
  for (int i = 0; i < 300; ++i) all += prior.token_grammar().text(prior.sample(random));
  CHECK_THAT(all, mentions("cosh(") && !mentions("/") && !mentions("sin") && !mentions("**"));
  CHECK_THAT(refusal([] { return default_grammar({"sine"}); }),
             mentions("'sine' is not an operator"));
}

}  // namespace prior_test
