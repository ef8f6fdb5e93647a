#include <map>
#include <support/catch.hpp>
#include <support/derivations.hpp>
#include <sympost/core/parallel.hpp>
#include <sympost/grammar/nltk.hpp>
#include <sympost/grammar/parser.hpp>
#include <sympost/grammar/sampler.hpp>

namespace parser_test {
using namespace sympost;
using Tokens = std::vector<std::uint32_t>;

Tokens tokens_of(const RuleSet& rules, const Derivation& derivation) {
  Tokens tokens;
  for_each_terminal(rules, derivation, [&](std::uint32_t index) { tokens.push_back(index); });
  return tokens;
}

TEST_CASE("the parser agrees with enumeration on an ambiguous grammar") {
  // A string of n tokens takes at most n + 1 rules, so 8 tokens are enumerated in full.
  const auto grammar = read_nltk(
      "S -> S '+' S [0.2] | S '!' [0.15] | '+' S [0.1] | 'x' [0.3] | A 'x' '+' 'x'\n"
      "A -> '+' [0.7] | ");
  std::map<Tokens, std::pair<double, double>> expected;
  for (const auto& derivation : derivations_by_brute_force(grammar, 9)) {
    auto& [total, best] = expected[tokens_of(grammar, derivation)];
    total += std::exp(grammar.log_probability(derivation));
    best = std::max(best, std::exp(grammar.log_probability(derivation)));
  }
  const Parser parser(grammar);
  std::vector<Tokens> texts{{}};
  for (std::size_t i = 0; i < texts.size(); ++i) {
    const Tokens text = texts[i];
    for (std::uint32_t token = 0; token < 3 && text.size() < 8; ++token) {
      texts.emplace_back(text).push_back(token);
    }
    const auto parsed = parser.parse(text);
    REQUIRE(parsed.has_value() == expected.contains(text));
    if (!parsed) continue;
    REQUIRE(tokens_of(grammar, parsed->derivation) == text);
    REQUIRE(std::exp(parsed->log_probability) == Approx(expected[text].first));
    REQUIRE(std::exp(grammar.log_probability(parsed->derivation)) == Approx(expected[text].second));
  }
  CHECK_FALSE(parser.parse(Tokens{99}));
}

/// Iterates the equations that define inside probabilities until they settle. `combine` adds, or
/// takes the maximum.
template <class Combine>
double inside(const RuleSet& rules, const Tokens& text, Combine combine) {
  const std::size_t ends = text.size() + 1;
  const auto cell = [&](std::size_t symbol, std::size_t from, std::size_t to) {
    return (((symbol * ends) + from) * ends) + to;
  };
  std::vector<double> table(rules.nonterminal_count() * ends * ends);
  const auto extend = [&](const std::vector<double>& reach, Symbol symbol) {
    std::vector<double> next(ends);
    for (std::size_t from = 0; from < ends; ++from) {
      for (std::size_t to = from; to < ends; ++to) {
        const bool matches = to == from + 1 && text[from] == symbol.index;
        const double step =
            symbol.terminal ? static_cast<double>(matches) : table[cell(symbol.index, from, to)];
        next[to] = combine(next[to], reach[from] * step);
      }
    }
    return next;
  };
  for (int sweep = 0; sweep < 5000; ++sweep) {
    std::vector<double> next(table.size());
    for (const Rule& rule : rules.rules()) {
      for (std::size_t from = 0; from < ends; ++from) {
        std::vector<double> reach(ends);
        reach[from] = rule.probability;
        for (const Symbol symbol : rule.right) reach = extend(reach, symbol);
        for (std::size_t to = from; to < ends; ++to) {
          next[cell(rule.left, from, to)] = combine(next[cell(rule.left, from, to)], reach[to]);
        }
      }
    }
    if (next == table) break;
    table = next;
  }
  return table[cell(0, 0, text.size())];
}

Grammar<std::string> tangled_grammar(Random& random) {
  const std::vector<std::string> symbols{" A", " B", " C", " D", " 'a'", " 'b'"};
  std::string text = "A -> 'a' B 'b' C D [0.05]\n";
  for (std::size_t left = 0; left < 4; ++left) {
    text += symbols[left] + " ->" + (random.chance(0.5) ? "" : " 'a'") + " [0.37]";
    for (int alternative = 0; alternative < 3; ++alternative) {
      text += " |" + random.pick(symbols);
      while (random.chance(0.4)) text += random.pick(symbols);
    }
    text += '\n';
  }
  return read_nltk(text);
}

TEST_CASE("the parser sums over empty rules and cycles of unit rules") {
  Random random(5);
  int parsed_count = 0;
  for (int trial = 0; trial < 400; ++trial) {
    const auto grammar = tangled_grammar(random);
    Tokens text(random.below(5));
    for (auto& token : text) token = random.chance(0.7) ? 0 : 1;
    CAPTURE(to_nltk(grammar), text);
    const double total = inside(grammar, text, std::plus());
    const auto parsed = Parser(grammar).parse(text);
    REQUIRE(parsed.has_value() == (total > 0));
    if (!parsed) continue;
    ++parsed_count;
    const double best = inside(grammar, text, [](double a, double b) { return std::max(a, b); });
    REQUIRE(std::exp(parsed->log_probability) == Approx(total).epsilon(1e-10));
    REQUIRE(derives(grammar, parsed->derivation));
    REQUIRE(tokens_of(grammar, parsed->derivation) == text);
    REQUIRE(std::exp(grammar.log_probability(parsed->derivation)) == Approx(best).epsilon(1e-10));
  }
  CHECK(parsed_count > 200);
}

TEST_CASE("the parser sums series that converge slowly") {
  const auto total = [](const char* rules, const Tokens& text) {
    return std::exp(Parser(read_nltk(rules)).parse(text).value().log_probability);
  };
  CHECK(total("S -> T [0.999999] | 'x'\nT -> S", {0}) == Approx(1).epsilon(1e-8));
  CHECK(total("S -> S S | ", {}) == Approx(1).epsilon(1e-6));
  CHECK(total("S -> E 'x' E\nE -> E E [0.8] | ", {0}) == Approx(0.25 * 0.25).epsilon(1e-12));
}

TEST_CASE("long strings neither underflow nor exhaust the stack") {
  const Parser parser(read_nltk("S -> '(' S ')' [0.01] | 'x'"));
  Tokens text(2000, 0);
  text.push_back(2);
  text.resize(4001, 1);
  CHECK(parser.parse(text).value().log_probability ==
        Approx(2000 * std::log(0.01) + std::log(0.99)));
  CHECK_THAT(refusal([&] { return parser.parse(Tokens(4097)); }), mentions("4096"));
}

TEST_CASE("threads share a parser, which recovers the derivations of Pei's grammar") {
  const auto grammar = read_nltk(example_grammar_text("pei.grammar"));
  const PCFGSampler sampler(grammar, 64);
  const Parser parser(grammar);
  std::vector<Derivation> drawn(500);
  std::vector<Derivation> recovered(drawn.size());
  parallel_for(drawn.size(), 2, [&](std::size_t i) {
    Random random(1, i);
    drawn[i] = sampler.sample(random);
    recovered[i] = parser.parse(tokens_of(grammar, drawn[i])).value().derivation;
  });
  CHECK(recovered == drawn);
}

}  // namespace parser_test
