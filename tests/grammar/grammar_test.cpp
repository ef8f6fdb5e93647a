#include <support/catch.hpp>
#include <support/derivations.hpp>
#include <sympost/core/storage.hpp>
#include <sympost/grammar/nltk.hpp>
#include <sympost/grammar/parser.hpp>
#include <sympost/grammar/sampler.hpp>

namespace grammar_test {
using namespace sympost;

struct Atom {
  int number;
  bool operator==(const Atom&) const = default;
};

TEST_CASE("a grammar is built in code over any comparable type") {
  const NonTerminal chain("Chain");
  const NonTerminal link("Link");
  const auto grammar = GrammarBuilder<Atom>()
                           .rule(chain, {chain, link}, 0.4)
                           .rule(chain, {})
                           .choice(link, {{Atom{6}}, {Atom{8}, Atom{6}}})
                           .build();
  const Derivation derivation{0, 0, 1, 3, 2};
  const std::vector<Atom> atoms{{8}, {6}, {6}};
  CHECK(grammar.terminals().size() == 2);
  CHECK(grammar.yield(derivation) == atoms);
  CHECK(std::exp(grammar.log_probability(derivation)) == Approx(0.4 * 0.4 * 0.6 * 0.25));
  CHECK(grammar.min_rules(0) == 1);
  CHECK(grammar.min_rules_with(0) == 3);
  CHECK(subtree_end(grammar, derivation, 1) == 4);
  CHECK(subtree_end(grammar, derivation, 0) == 5);
  CHECK(parse(grammar, atoms).value().derivation == derivation);
  CHECK(derives(grammar, derivation));
  for (const Derivation& wrong : {Derivation{}, {0, 1}, {1, 1}, {0, 2, 1}, {0, 1, 999}}) {
    CHECK_FALSE(derives(grammar, wrong));
    CHECK_THROWS_AS(grammar.yield(wrong), InputError);
  }
}

TEST_CASE("an invalid grammar is refused with its line and symbol") {
  const auto message = [](const char* text) {
    return refusal([&] { return read_nltk(text, "g.txt"); });
  };
  CHECK_THAT(message("S -> A\nA -> 'x' B"), mentions("g.txt, line 2: 'B' is used but never"));
  CHECK_THAT(message("S -> 'x'\n\nA -> 'y'"), mentions("line 3: 'A' cannot be reached"));
  CHECK_THAT(message("S -> A\nA -> B\nB -> B 'x'"), mentions("line 3: 'B' can never finish"));
  CHECK_THAT(message("S -> S [1] | 'x' [0]"), mentions("line 1: 'S' can never finish"));
  CHECK_THAT(message("S -> 'y'\n| 'x' [1.5]"), mentions("line 2: a rule for 'S' has the prob"));
  CHECK_THAT(message("S -> 'y' | 'x' [-0.1]"), mentions("-0.1, which is not between"));
  CHECK_THAT(message("S -> 'y' | 'x' [nan]"), mentions("not between"));
  CHECK_THAT(message("S -> 'y' [0.7] | 'x' [0.7]"), mentions("'S' add up to 1.4"));
  CHECK_THAT(message("S -> 'y' [0.2] | 'x' [0.7]"), mentions("'S' add up to 0.9"));
  CHECK_THAT(message("S -> 'y' [1] | 'x'"), mentions("leaves nothing"));
  CHECK_THAT(message("# nothing"), mentions("no rules"));
  CHECK(read_nltk("S -> 'a' [0.33] | 'b' [0.33] | 'c' [0.33]").rule(0).probability ==
        Approx(1 / 3.));
}

TEST_CASE("grammars beyond the limits are refused") {
  const auto repeated = [](const std::string& part, std::size_t times) {
    std::string text = "S -> 'x'";
    for (std::size_t i = 0; i < times; ++i) text += part;
    return text;
  };
  const auto message = [&](const std::string& part, std::size_t times) {
    return refusal([&] { return read_nltk(repeated(part, times)); });
  };
  CHECK(read_nltk(repeated("|'x'", GrammarLimits::rules - 1)).alternatives(0).back() == 65534);
  CHECK_THAT(message("|'x'", GrammarLimits::rules), mentions("65535 rules"));
  CHECK_THAT(message(" S", 1000), mentions("1000 symbols in a rule"));
  CHECK_THAT(message(" ", 1'000'000), mentions("line is longer"));
  CHECK_THAT(message(std::string(1000, '\n'), 16'000), mentions("16000000 bytes"));
  CHECK_THAT(refusal([] { return PCFGSampler(read_nltk("S -> S S | 'x'"), 1'000'000); }),
             mentions("max_rules of 1000000 is too large"));
}

TEST_CASE("thousands of mutually recursive rules are analysed without recursion") {
  const int count = 10'000;
  const auto name = [](int i) { return " N" + std::to_string(i % count); };
  std::string text;
  for (int i = 0; i < count; ++i) {
    text += name(i) + " ->" + name(i + 1) + " | '('" + name(i + 1) + name(7 * i) + " ')'\n";
  }
  const auto grammar = read_nltk(text + name(count - 1) + " -> 'x'");
  CHECK(grammar.min_rules(0) == count);
  const auto parsed = parse(grammar, std::vector<std::string>{"x"});
  REQUIRE(parsed);
  CHECK(parsed->derivation.size() == count);
  CHECK(parsed->log_probability == Approx(((count - 1) * std::log(0.5)) - std::log(3)));
}

TEST_CASE("sizes that double with every rule do not overflow") {
  std::string text;
  for (int i = 0; i < 200; ++i) {
    const std::string next = " N" + std::to_string(i + 1);
    text += "N" + std::to_string(i) + " ->" + next + next + '\n';
  }
  const auto grammar = read_nltk(text + "N200 -> 'x'");
  CHECK(grammar.min_rules(190) == 2047);
  CHECK_THAT(refusal([&] { return PCFGSampler(grammar, 32); }), mentions("max_rules is 32"));
}

TEST_CASE("disabling rules keeps their numbers and renormalises the rest") {
  const auto grammar = read_nltk("S -> F S [0.5] | 'x' [0.3] | 'y' Y [0.2]\nF -> 'sin'\nY -> 'y'");
  const auto plain = grammar.without([](RuleId id) { return id == 3; });
  CHECK(same_rules(grammar, plain));
  CHECK_FALSE(same_rules(grammar, read_nltk(to_nltk(plain))));
  CHECK_FALSE(plain.rule(0).enabled());
  CHECK(plain.min_rules_with(0) == RuleSet::never);
  CHECK(to_nltk(plain) == "S -> 'x' [0.6]\nS -> 'y' Y [0.4]\nY -> 'y' [1]\n");
  CHECK_FALSE(parse(plain, std::vector<std::string>{"sin", "x"}));
  CHECK_THAT(refusal([&] { return plain.without([](RuleId id) { return id == 1 || id == 4; }); }),
             mentions("'S' can never finish"));
}

TEST_CASE("a stored grammar is validated on loading") {
  const StorageFormat format{"grammar"};
  const auto reload = [&](const auto&... values) {
    Writer writer(format);
    writer(values...);
    const std::string bytes = std::move(writer).finish();
    Grammar<std::string> loaded;
    Reader(bytes, format, "file")(loaded);
    return loaded;
  };
  const auto grammar = read_nltk(example_grammar_text("langmuir.grammar")).without([](RuleId id) {
    return id == 7;
  });
  CHECK(same_rules(reload(grammar), grammar));
  CHECK(to_nltk(reload(grammar)) == to_nltk(grammar));
  CHECK(reload(grammar).min_rules(0) == 5);

  const auto with = [&](const Rule& rule, const std::vector<std::string>& terminals = {"x"}) {
    return reload(std::vector<std::string>{"S"}, std::uint64_t{1}, std::vector{rule}, terminals);
  };
  CHECK(to_nltk(with({0, {{true, 0}}, 1})) == "S -> 'x' [1]\n");
  CHECK_THROWS_AS(with({1, {{true, 0}}, 1}), InputError);
  CHECK_THROWS_AS(with({0, {{true, 1}}, 1}), InputError);
  CHECK_THROWS_AS(with({0, {{false, 0}}, 1}), InputError);
  CHECK_THROWS_AS(with({0, {{true, 0}}, 0.5}), InputError);
  CHECK_THROWS_AS(with({0, {{true, 0}}, 1}, {}), InputError);
}

}  // namespace grammar_test
