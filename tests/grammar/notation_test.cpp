#include <map>
#include <support/catch.hpp>
#include <support/derivations.hpp>
#include <sympost/core/random.hpp>
#include <sympost/grammar/bnf.hpp>
#include <sympost/grammar/nltk.hpp>

namespace notation_test {
using namespace sympost;

TEST_CASE("NLTK's notation is read however it is laid out") {
  const auto plain = read_nltk("S -> S '#' T [0.4] | T\nT -> \"'\" | '|' |\nS -> 'é'");
  const auto odd = read_nltk(
      "\xEF\xBB\xBF# title\r\n\r\nS->S\"#\" \\\r\n\tT[ 4e-1 ] # why\r\n# more\r\n  | T\r"
      "T -> \"'\"|'|'|''\r\nS -> 'é'\r\n");
  CHECK(same_rules(plain, odd));
  CHECK(to_nltk(odd) ==
        "S -> S '#' T [0.4]\nS -> T [0.3]\nT -> \"'\" [0.333333333333]\nT -> '|' [0.333333333333]\n"
        "T -> [0.333333333333]\nS -> 'é' [0.3]\n");
  CHECK(to_nltk(read_nltk("S -> 'x' [2.5e-7] | 'y'")) ==
        "S -> 'x' [0.00000025]\nS -> 'y' [0.99999975]\n");
  CHECK(odd.rule(1).line == 6);
  CHECK(read_nltk("%start B\nA -> 'a'\nB -> A").name(0) == "B");
}

TEST_CASE("printed grammars read back") {
  for (const auto& grammar :
       {read_nltk(example_grammar_text("pei_extended.grammar")),
        read_nltk("%start B\nA -> 'a' [0.123456789] | | B [1e-30]\nB -> A A"),
        read_bnf("<a.b> ::= <N0>|x\n<N0> ::= y"), read_bnf(example_grammar_text("schreurs.bnf"))}) {
    const auto back = read_nltk(to_nltk(grammar));
    REQUIRE(same_rules(back, grammar));
    for (std::size_t id = 0; id < back.rules().size(); ++id) {
      CHECK(back.rules()[id].probability == Approx(grammar.rules()[id].probability).epsilon(1e-11));
    }
  }
}

TEST_CASE("a rule that is added to a printed grammar does not get its rounding error") {
  for (int count = 2; count < 40; ++count) {
    const std::string text = to_nltk(read_bnf("<e> ::= GE_RANGE:" + std::to_string(count)));
    CHECK_THAT(refusal([&] { return read_nltk(text + "e -> 'x'"); }), mentions("leaves nothing"));
  }
}

TEST_CASE("a syntax error names its line and column") {
  const auto message = [](std::string_view text) {
    return refusal([&] { return read_nltk(text); });
  };
  CHECK_THAT(message("S -> 'é' + 'y'"), mentions("line 1, column 10: expected a name"));
  CHECK_THAT(message("\nS -> 'x"), mentions("line 2, column 6: this quote is never closed"));
  CHECK_THAT(message("S = 'x'"), mentions("expected '->' after 'S'"));
  CHECK_THAT(message("| 'x'"), mentions("expected a rule"));
  CHECK_THAT(message("S -> A A -> 'x'"), mentions("found '->'"));
  CHECK_THAT(message("S -> 'x' [0,5]"), mentions("expected a probability"));
  CHECK_THAT(message("S -> 'x' [1] 'y'"), mentions("expected '|' after a probability"));
  CHECK_THAT(message("<s> ::= x"), mentions(".bnf"));
  CHECK_THAT(message(std::string_view("S\0 \0", 4)), mentions("UTF-8"));
}

TEST_CASE("PonyGE2's notation keeps order, duplicates and inner blanks") {
  const auto grammar = read_bnf(
      "# title\r\n<e> ::= (<e> + <e>) |  # why\r\n   x[:, <i>] | \"<a>|#\" 1 < 2\r\n | 1 | 1 |\n"
      "\"\"\n<i> ::= GE_RANGE:dataset_n_vars | 7 | GE_RANGE:1",
      "g.bnf", {.variables = 2});
  CHECK(same_rules(
      grammar, read_nltk("e -> '(' e ' + ' e ')' | 'x[:, ' i ']' | '<a>|# 1 < 2' | '1' | '1' | ''\n"
                         "i -> '0' | '1' | '7' | '0'")));
  const auto message = [](const char* text) { return refusal([&] { return read_bnf(text); }); };
  CHECK_THAT(message("<e> ::= x\n | <f>"), mentions("line 2: 'f' is used but never defined"));
  CHECK_THAT(message("<e> ::= x\n<e> ::= y"), mentions("line 2, column 1: 'e' is defined twice"));
  CHECK_THAT(message("<e> ::= x\n<f> ::="), mentions("line 2: 'f' has no alternatives"));
  CHECK_THAT(message("<e> ::= GE_RANGE:dataset_n_vars"), mentions("needs data"));
  CHECK_THAT(message("<e> ::= GE_RANGE:0"), mentions("positive count"));
  CHECK_THAT(message("<e> ::= GE_RANGE:99999999999"), mentions("65535 rules"));
  CHECK_THAT(message("<e> ::= x[GE_RANGE:2]"), mentions("whole alternative"));
  CHECK_THAT(message("S -> 'x'"), mentions("expected a rule"));
}

TEST_CASE("damaged grammar files are read or refused, nothing else") {
  Random random(3);
  const std::string noise = "|'\"[]<>\\#\n-0S %:=";
  int refused = 0;
  const int trials = 2000;
  for (int trial = 0; trial < trials; ++trial) {
    const bool bnf = trial % 2 == 0;
    std::string text = example_grammar_text(bnf ? "schreurs.bnf" : "langmuir.grammar");
    for (int edit = 0; edit < 3; ++edit) random.pick(text) = random.pick(noise);
    try {
      const auto grammar = bnf ? read_bnf(text) : read_nltk(text);
      if (!bnf) REQUIRE(same_rules(read_nltk(to_nltk(grammar)), grammar));
    } catch (const InputError&) {
      ++refused;
    }
  }
  CHECK((refused > 0 && refused < trials));
}

TEST_CASE("the Langmuir grammar derives its three laws") {
  const auto grammar = read_nltk(example_grammar_text("langmuir.grammar"));
  std::map<std::string, double> laws;
  for (const auto& derivation : derivations_by_brute_force(grammar, 32)) {
    laws[joined_yield(grammar, derivation)] = std::exp(grammar.log_probability(derivation));
  }
  CHECK(laws.size() == 3);
  CHECK(laws["S_T*1*k1*var/(1+k1*var)"] == Approx(0.25));
  CHECK(laws["S_T*1/(1+k2*var)*k1*var/(1+k1*var)"] == Approx(0.25));
  CHECK(laws["S_T*(f1*k1*var/(1+k1*var)+f2*k2*var/(1+k2*var))"] == Approx(0.5));
}

}  // namespace notation_test
