#include <set>
#include <support/catch.hpp>
#include <support/grammar_copies.hpp>
#include <sympost/model/prior.hpp>

namespace hole_test {
using namespace sympost;

TEST_CASE("the skeleton is found under any names, order of rules and grouping of tokens") {
  const Vocabulary names({"x", "y"});
  const bool reversed = GENERATE(false, true);
  const bool joined = GENERATE(false, true);
  const Prior original(names);
  const Prior copy(names, copy_of(default_grammar(), {.reversed = reversed, .joined = joined}));
  REQUIRE(copy.has_default_skeleton());
  CHECK(copy.max_rules() == original.max_rules());
  Random random(1);
  std::set<RuleId> used;
  for (int i = 0; i < 4000; ++i) {
    const auto sum = detail::algebra::to_sum(original.literal_formula(original.sample(random)));
    const auto theirs = detail::SumDeriver(original.skeletons()[0]).derive(sum);
    const auto ours = detail::SumDeriver(copy.skeletons()[0]).derive(sum);
    REQUIRE(ours.has_value() == theirs.has_value());
    if (!ours) continue;
    REQUIRE(derives(copy.rules(), *ours));
    REQUIRE(copy.literal_formula(*ours).key() == original.literal_formula(*theirs).key());
    used.insert(ours->begin(), ours->end());
  }
  CHECK(used.size() == copy.rules().rules().size());
}

TEST_CASE("a grammar that only borrows the default one's names has no skeleton") {
  const Prior prior(Vocabulary({"x"}), read_nltk("Formula -> Term\nTerm -> 'const' Factors\n"
                                                 "Factors -> Factor\nFactor -> '+' Base\n"
                                                 "Base -> 'var'"));
  CHECK(prior.skeletons().empty());
  CHECK(prior.max_rules() == user_grammar_max_rules);
}

TEST_CASE("one hole over all columns is the default prior") {
  const Vocabulary names({"x", "y"});
  for (const FormulaTemplate& form :
       {FormulaTemplate{" f(y, x) "}, FormulaTemplate{"f", {{.name = "f"}}}}) {
    const Prior prior(names, form);
    CHECK(to_nltk(prior.grammar()) == to_nltk(default_grammar()));
    CHECK(prior.max_rules() == default_grammar_max_rules);
  }
}

TEST_CASE("a hole draws each of its arguments, and no other column") {
  const Vocabulary names({"x", "T (K)", "z"});
  const FormulaTemplate form =
      GENERATE(FormulaTemplate{"f(T_K, z)"}, FormulaTemplate{"np.exp(f(z,T_K))"},
               FormulaTemplate{"k*f", {{"f", {"z", "T (K)"}}}});
  const Prior prior(names, form, default_grammar({"/", "exp"}));
  REQUIRE(prior.skeletons().size() == 1);
  CHECK(prior.skeletons()[0].columns == std::vector<std::size_t>{1, 2});
  Random random(1);
  std::vector<bool> used(3);
  for (int i = 0; i < 300; ++i) {
    const Formula formula = prior.literal_formula(prior.sample(random));
    for (std::size_t j = 0; j < used.size(); ++j) used[j] = used[j] || formula.uses(j);
  }
  CHECK(used == std::vector{false, true, true});
}

TEST_CASE("a hole takes its own grammar, and stands in parentheses") {
  const Prior prior(Vocabulary({"x", "y"}),
                    FormulaTemplate{"V*f(y)**2 - x",
                                    {{.name = "f", .grammar = read_nltk("S -> '1' '+' 'var'")}}});
  Random random(1);
  CHECK(prior.token_grammar().text(prior.sample(random)) == "V*(1+y)**2 - x");
  CHECK(prior.vocabulary().constants() == std::vector<std::string>{"V"});
}

TEST_CASE("a faulty template is refused with its cause") {
  const auto message = [](const std::string& text, const std::vector<Hole>& holes = {}) {
    return refusal([&] { return Prior(Vocabulary({"x", "y"}), FormulaTemplate{text, holes}); });
  };
  CHECK_THAT(message("f(x) + f(y)"), mentions("the hole 'f' stands twice"));
  CHECK_THAT(message("f(x) + f"), mentions("also stands as a constant"));
  CHECK_THAT(message("f(z)"), mentions("'z' is none"));
  CHECK_THAT(message("f(x/y)"), mentions("'x/y' is none"));
  CHECK_THAT(message("x*f()"), mentions("lacks an argument"));
  CHECK_THAT(message("f(x"), mentions("lacks its ')'"));
  CHECK_THAT(message("f(x) g(y)"), mentions("the template, column 6: an operator is missing"));
  CHECK_THAT(message(""), mentions("ends too early"));
  CHECK_THAT(message("f(x)", {{"g"}}), mentions("'g' is declared, but does not stand"));
  CHECK_THAT(message("f(x)", {{"f"}, {"f"}}), mentions("declared twice"));
  CHECK_THAT(message("f(x)", {{"f", {"y"}}}), mentions("declared with other arguments"));
  CHECK_THAT(message("sin(x)", {{"sin"}}), mentions("name of a column or a function"));
  CHECK_THAT(message("f(x)", {{"f", {}, read_nltk("S -> 'var' | '2*y'")}}),
             mentions("its grammar has '2*y'"));
  CHECK_THAT(message("f(x)", {{"f", {}, read_nltk("S -> 'x[' D ']'\nD -> '0' | '1'")}}),
             mentions("its grammar has 'x['"));
}

}  // namespace hole_test
