#include <support/catch.hpp>
#include <support/grammar_copies.hpp>
#include <support/simulate.hpp>
#include <sympost/search/climb.hpp>
#include <sympost/search/search.hpp>

namespace climb_holes_test {
using namespace sympost;

Ledger climb(const Dataset& data, const Prior& prior, std::uint64_t evaluations,
             const ClimbOptions& options = {}) {
  Search search(std::make_shared<const Problem>(data, prior), Climb(options),
                {.evaluations = evaluations, .threads = 1, .islands = 2});
  const Findings& findings = search.run();
  Ledger all = findings.groups[0];
  all.merge(findings.groups[1]);
  return all;
}

std::string best_form(const Ledger& ledger, const Prior& prior) {
  return to_text(ledger.best(1).at(0)->formula, prior.vocabulary(), {.values = false});
}

Dataset many_powers(const std::string& formula) {
  return simulate({.formula = formula,
                   .names = {"a", "b", "c", "d", "e", "f", "g", "h"},
                   .rows = 100,
                   .noise = 0.01,
                   .low = 1,
                   .high = 2});
}

TEST_CASE("a renamed default grammar gives the very same climb") {
  const Dataset data = simulate({.formula = "x/sqrt(1 + y**2)", .names = {"x", "y"}});
  const auto bytes = [&](const Grammar<std::string>& grammar) {
    Writer writer({"ledger"});
    writer(climb(data, Prior(Vocabulary(data.names), grammar), 2000));
    return detail::hash_bytes(std::move(writer).finish());
  };
  CHECK(bytes(copy_of(default_grammar(), {.joined = true})) == bytes(default_grammar()));
}

TEST_CASE("a grammar that embeds the default one gets algebraic edits there") {
  const Dataset data = many_powers("sin(h) + 3*a**2*sqrt(b)*e*g/(c*d**3*f)");
  const Prior prior(Vocabulary(data.names),
                    read_nltk("S -> 'sin(h)' '+' Formula\n" + to_nltk(default_grammar())));
  CHECK_FALSE(prior.has_default_skeleton());
  const std::string law = "sin(h) + k1*a**2*sqrt(b)*e*g/(c*d**3*f)";
  CHECK(best_form(climb(data, prior, 1500), prior) == law);
  CHECK(best_form(climb(data, prior, 1500, {.algebra = false}), prior) != law);
}

TEST_CASE("a law is recovered through a template with two holes, each within its arguments") {
  const Dataset data = simulate({.formula = "5*s**2*t/(1 + 0.7*i**3/sqrt(j))",
                                 .names = {"s", "t", "i", "j"},
                                 .rows = 80,
                                 .noise = 0.02});
  const Prior prior(Vocabulary(data.names), FormulaTemplate{"f(s, t)/(1 + g(i, j))"});
  const Ledger ledger = climb(data, prior, 6000);
  CHECK(best_form(ledger, prior) == "k1*s**2*t/(1 + k2*i**3/sqrt(j))");
  REQUIRE(ledger.size() > 20);
  for (const LedgerEntry& entry : ledger.entries()) {
    for (const Origin& origin : entry.origins) {
      REQUIRE(derives(prior.rules(), origin.derivation));
      REQUIRE(prior.formula(origin.derivation).key() == entry.formula.key());
    }
  }
}

TEST_CASE("a hole never uses another column, however much the data and an edit want it") {
  const Dataset data = simulate({.formula = "3*i/(1 + s)", .names = {"s", "i"}});
  const Prior prior(Vocabulary(data.names), FormulaTemplate{"V*f(s)/(1 + g(i))"});
  ClimbOptions options;
  int calls = 0;
  options.edits.push_back({"trespass", [&](EditTarget& target) {
                             ++calls;
                             const char* other = target.columns()[0] == 0 ? "const*i" : "const*s";
                             target.replace(read_formula(other, target.vocabulary()));
                             return true;
                           }});
  const Ledger ledger = climb(data, prior, 4000, options);
  CHECK(calls > 20);
  REQUIRE(ledger.size() > 100);
  for (const LedgerEntry& entry : ledger.entries()) {
    for (const Origin& origin : entry.origins) {
      const auto sites = detail::hole_sites(prior, origin.derivation);
      REQUIRE(sites.size() == 2);
      for (std::size_t k = 0; k < 2; ++k) {
        const auto rules = std::span(origin.derivation).first(sites[k].end).subspan(sites[k].begin);
        REQUIRE_FALSE(prior.literal_formula(rules).uses(1 - k));
      }
    }
  }
}

TEST_CASE("fitted values are carried back across the borders of holes") {
  Vocabulary names({"x", "y"});
  const Columns<double> x(simulate({.formula = "x", .names = {"x", "y"}}).x);
  Evaluator evaluator(names.operators());
  Random random(1);
  for (const char* text :
       {"V*(const*x)/(1 + (const + const*y))", "(const*x**const)*(const + const*y)**3",
        "(const*x)/(const*y) - (const + const*exp(const*x))",
        "(const + const*x) - (const*y + const)", "(const + const*x)/(const*x + const*y)"}) {
    Formula literal = read_formula(text, names);
    Formula fitted = canonical(literal);
    std::vector<double> values(fitted.constant_count());
    for (double& value : values) value = random.uniform(-3, 3);
    fitted.set_constants(values);
    literal.set_constants(detail::LiteralConstants(literal, fitted).solve());
    INFO(text);
    CHECK(evaluator.values(literal, x).isApprox(evaluator.values(fitted, x), 1e-6));
  }
}

TEST_CASE("an edit can be added, reweighted and left out") {
  const Dataset data = many_powers("tanh(a - b)*atan(c/d)*sin(3*e)");
  const Prior prior{Vocabulary(data.names)};
  ClimbOptions options{.pursuit = false, .pruning = false};
  CHECK(options.edits.size() == 21);
  const auto noise = [&] { return climb(data, prior, 400, options).best(1).at(0)->score.noise; };
  CHECK(noise() > 0.03);

  int calls = 0;
  options.edits.push_back(
      {"hint", [&](EditTarget& target) {
         ++calls;
         target.replace(read_formula("tanh(a - b)*atan(c/d)*sin(3*e)", target.vocabulary()));
         return true;
       }});
  CHECK(noise() < 0.015);
  const auto calls_at = [&](double weight) {
    calls = 0;
    options.edits.back().weight = weight;
    noise();
    return calls;
  };
  CHECK(calls_at(0) == 0);
  CHECK(calls_at(40) > 5 * calls_at(1));

  // With no other edit, the shares of both kinds go to this one.
  std::erase_if(options.edits, [](const Edit& edit) { return edit.name != "hint"; });
  CHECK(calls_at(1) > 350);
  options.edits.clear();
  CHECK(noise() > 0.03);
}

TEST_CASE("a faulty edit is refused by name") {
  CHECK_THAT(refusal([] { return Climb({.edits = {{"mine"}}}); }),
             mentions("'mine' has no function"));
  ClimbOptions options;
  options.edits[0].weight = -1;
  CHECK_THAT(refusal([&] { return Climb(options); }), mentions("'times factor' must be finite"));
}

}  // namespace climb_holes_test
