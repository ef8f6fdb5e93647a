#include <support/catch.hpp>
#include <support/simulate.hpp>
#include <sympost/api.hpp>
#include <sympost/fit.hpp>
#include <sympost/model/catalogue/starts.hpp>
#include <sympost/model/with_catalogue.hpp>

namespace catalogue_test {
using namespace sympost;

TEST_CASE("the catalogue's share of the prior is spread over its models and the columns") {
  const std::vector<std::string> names{"a", "b", "c", "d"};
  const std::size_t columns = GENERATE(1, 2, 4);
  const Prior prior = with_catalogue(Prior(Vocabulary({names.data(), names.data() + columns})));
  REQUIRE(prior.experts().entries().size() >= 100);
  std::map<std::pair<std::string, std::uint64_t>, double> masses;  // each model on each choice once
  for (const auto& entry : prior.experts().entries()) {
    std::vector<std::size_t> order(columns);
    std::iota(order.begin(), order.end(), 0);
    do {
      const Formula formula = entry.model.on(order);
      masses[{entry.model.names[0], canonical(formula).key()}] =
          std::exp(prior.experts().log_mass(formula));
    } while (std::ranges::next_permutation(order).found);
  }
  double sum = std::exp(prior.experts().log_grammar_share());
  for (const auto& [key, mass] : masses) sum += mass;
  CHECK(sum == Approx(1));
}

TEST_CASE("no built-in model has a redundant constant, and each has a start where it is defined") {
  Dataset data = simulate(
      {.formula = "u*v/(0.3 + u) + w", .names = {"u", "v", "w"}, .low = 0.05, .high = 0.9});
  const auto problem = make_problem(data, {});
  detail::ModelStarts starts(data, problem->vocabulary().operators());
  Random random(1);
  ScorerWorkspace space;
  for (const auto& entry : problem->prior().experts().entries()) {
    CAPTURE(entry.model.names[0]);
    Formula formula = starts(entry.model, entry.orders[0]);
    const Score score = problem->scorer().score(formula, {.iterations = 0}, random, space);
    CHECK(score.finite());
    CHECK(score.rank == formula.constant_count());
  }
}

TEST_CASE("taught shapes make larger formulas cheaper, and derive just those formulas") {
  const Prior plain(Vocabulary({"x", "v"}));
  const Prior taught = with_catalogue(plain);
  const auto gain = [&](const std::string& text) {
    const Formula formula = canonical(read_formula(text, plain.vocabulary()));
    const Derivation derivation = taught.derive(formula).value();
    CHECK(taught.formula(derivation).key() == formula.key());
    return taught.log_probability(derivation) -
           plain.log_probability(plain.derive(formula).value());
  };
  CHECK(gain("const*v*exp(const*(const + log(x))**2)") > 3);
  CHECK(gain("const*v**2/(1 + const*exp(const*x))") > 2);
  CHECK(gain("const*v/x") == Approx(0).margin(0.15));
}

TEST_CASE("a fit names a standard model, in its customary constants, through a result file too") {
  const Dataset data =
      simulate({.formula = "9*Km/(0.7 + Km)", .names = {"Km"}, .low = 0.1, .high = 6});
  const Posterior found = fit(data, {.evaluations = 500, .engine = tree_engine()});
  for (const Posterior& posterior : {found, read_result(to_json(found), "")}) {
    CHECK(posterior.best().name == "Michaelis–Menten");
    CHECK(posterior.best().form == "Vmax*Km/(Km_ + Km)");
    CHECK_THAT(export_python(posterior.best(), "y"), mentions("Vmax"));
    CHECK(posterior.predict(data.x).upper.isApprox(found.predict(data.x).upper));
  }
  const FittedFormula by_name = score(data, {"a*Km", "michaelis-menten"}).best();
  CHECK(by_name.name == "Michaelis–Menten");
  CHECK(by_name.constants[1].value == Approx(0.7).epsilon(0.05));
}

TEST_CASE("a user's models and guesses are fitted even if the grammar cannot derive them") {
  const Dataset data =
      simulate({.formula = "2*erf(T/1.3) + 1.3*v", .names = {"v", "T"}, .noise = 0.002});
  FitOptions options{.evaluations = 50, .engine = tree_engine()};
  SECTION("on any columns") {
    options.catalogue = read_catalogue("Own: A*erf(x2/b) + b*x1 | b=mid(x2)");
  }
  SECTION("on named columns") {
    options.catalogue = read_catalogue("# mine\r\nOwn: A*erf(T/b) + b*v\r\n");
  }
  SECTION("as a guess") { options.guesses = {"A*erf(T/b) + b*v"}; }
  CHECK(fit(data, options).best().form == "A*erf(T/b) + b*v");
}

TEST_CASE("the built-in catalogue keeps to the user's operators and grammar") {
  const Dataset data = simulate({.formula = "exp(-x)"});
  const auto uses_exp = [](const FittedFormula& f) {
    return f.form.find("exp") != std::string::npos;
  };
  const FitOptions limited{.evaluations = 50, .operators = {"+", "/"}, .engine = tree_engine()};
  const Posterior found = fit(data, limited);
  CHECK(std::ranges::none_of(found.formulas(), uses_exp));
  CHECK(make_problem(data, {.grammar = read_nltk("S -> 'const' '*' 'x'")})
            ->prior()
            .experts()
            .entries()
            .empty());
}

TEST_CASE("a faulty catalogue is refused with its line") {
  const auto [text, cause] = GENERATE(table<std::string, std::string>({
      {"a*x", "a colon"},
      {"One;: a*x", "a name is empty"},
      {"One: a*(x", ""},
      {"One: a + b", "no input"},
      {"One: a*x**b | c=2", "'c=2'"},
      {"One: a*x**b | b=mean(x)", "the start of b"},
  }));
  const std::string file = "Line: a + b*x\n" + text;
  CHECK_THAT(refusal([&] {
               return make_problem(simulate({.formula = "x"}),
                                   {.catalogue = read_catalogue(file, "mine")});
             }),
             mentions("mine, line 2") && mentions(cause));
}

}  // namespace catalogue_test
