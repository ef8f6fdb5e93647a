#include <support/catch.hpp>
#include <support/findings.hpp>
#include <support/simulate.hpp>
#include <sympost/api.hpp>
#include <sympost/fit.hpp>
#include <sympost/posterior/checks/search.hpp>

// Whole fits with default settings, on simulated data of kinds that real measurements have.
namespace awkward_data_test {
using namespace sympost;

/// On an even grid.
Dataset measure(const std::string& law, int rows, double low, double high, double noise,
                bool relative = false) {
  Dataset data{.names = {"x"}, .x = Eigen::VectorXd::LinSpaced(rows, low, high)};
  const Vocabulary vocabulary(data.names);
  data.y = Evaluator(vocabulary.operators())
               .values(read_formula(law, vocabulary), Columns<double>(data.x));
  Random random(3);
  for (double& y : data.y) y += noise * random.normal() * (relative ? y : 1);
  return data;
}

Posterior found_in(const Dataset& data, const Scoring& scoring = {}) {
  return fit(data, {.evaluations = 3000, .islands = 4, .scoring = scoring});
}

TEST_CASE("one wild row is named, and no term serves it") {
  Dataset data = measure("1.7*x", 14, 1, 14, 0.1);
  data.y[GENERATE(0, 9)] = GENERATE(170.0, 1e20);
  const Posterior found =
      found_in(data, GENERATE(Scoring(), Scoring{.likelihood = StudentNoise()}));
  CHECK(found.best().form == "a*x");
  CHECK(found.best().constants[0].value == Approx(1.7).epsilon(0.01));
  REQUIRE_FALSE(found.outliers().empty());
  const Outlier worst = std::ranges::max(found.outliers(), {}, &Outlier::probability);
  CHECK(data.y[worst.line - 1] > 100);
  CHECK(worst.probability > 0.95);
  CHECK(std::ranges::count(found.front(), "a*x", &FittedFormula::form) == 1);
}

TEST_CASE("a wild first row is named, though a curve can bend to it") {
  Dataset data = measure("4*x/(3 + x)", 25, 1, 20, 0.01);
  data.y[0] = GENERATE(15.0, 900.0);
  const Posterior found = found_in(data);
  CHECK(found.best().name == "Michaelis–Menten");
  CHECK(found.best().strays == std::vector<std::uint32_t>{0});
}

TEST_CASE("standard curves lead, wherever their inputs lie") {
  const auto [name, data] = GENERATE(table<std::string, Dataset>({
      {"Gaussian peak", measure("2*exp(-(x - 31.3)**2/0.5)", 90, 0, 45, 0.01)},
      {"Exponential with offset", measure("3 + exp(0.04*(x - 4100))", 50, 4050, 4150, 0.02)},
      {"Logistic", measure("900/(1 + exp(-0.3*(x - 212)))", 30, 190, 225, 8)},
      {"Arrhenius", measure("1e6*exp(-3900/x)", 30, 220, 480, 0.05, true)},
      {"Power law", measure("4*x**0.64", 40, 0.1, 300, 0.2, true)},
      {"Damped oscillation", measure("5*exp(-x/9)*cos(2.1*x + 1)", 60, 0, 24, 0.05)},
      {"Substrate inhibition", measure("9*x/(0.7 + x + x**2/30)", 40, 0.1, 150, 0.03)},
      {"Straight line", measure("4.7e9 + 0.02*x", 15, 1, 15, 0.002)},
  }));
  const Posterior found = found_in(data);
  CHECK(found.best().name == name);
  CHECK_THAT(warnings_of(found), !mentions("no law"));
}

TEST_CASE("a table that was sorted by its target is not taken for a drift") {
  const Dataset data = simulate({.formula = "2*x*v", .names = {"x", "v"}, .rows = 40, .noise = 1});
  const Posterior found = found_in(data.subset(detail::order_of({data.y.data(), data.rows()})));
  CHECK(found.best().formula.uses(0));
  CHECK(found.best().formula.uses(1));
  CHECK(probability_of(NoiseKind::correlated, found.noise_models()) == 0);
}

TEST_CASE("error bars that are too small are widened, and large ones are kept") {
  Dataset data = measure("1 + 2*x", 30, 1, 10, 0.5);
  const FittedFormula free = score(data, {"a + b*x"}).best();
  data.sigma = Eigen::VectorXd::Constant(30, 0.05);
  const Posterior found = found_in(data);
  REQUIRE(found.best().form == "a + b*x");
  CHECK(*found.best().constants[1].sd == Approx(*free.constants[1].sd));
  CHECK(found.outliers().empty());
  CHECK_THAT(warnings_of(found), mentions("they are too small"));
  const Prediction middle = found.predict(Eigen::MatrixXd::Constant(1, 1, 5), {.level = 0.68});
  CHECK(middle.upper[0] - middle.lower[0] == Approx(2 * free.noise).epsilon(0.15));

  data.sigma.setConstant(2);
  const Prediction wide =
      found_in(data).predict(Eigen::MatrixXd::Constant(1, 1, 5), {.level = 0.68});
  CHECK(wide.upper[0] - wide.lower[0] == Approx(4).epsilon(0.1));
}

TEST_CASE("constants have errors where the values span 200 orders of magnitude") {
  const Dataset data = measure("exp(-x)", 20, 1, 460, 0.05, true);
  const FitOptions options{.scoring = {.likelihood = LognormalNoise()}};
  CHECK(score(data, {"a*exp(-k*x)"}, options, {{"k", 1}}).best().constants[1].sd.value_or(1) <
        1e-3);
}

TEST_CASE("a wave has no faster twin, and so is predicted between its rows") {
  const Posterior found = found_in(measure("3*sin(1.1*x)", 30, 0, 29, 0.05));
  const Prediction between = found.predict(Eigen::MatrixXd::Constant(1, 1, 10.5), {.level = 0.999});
  CHECK(between.curve_lower[0] == Approx(3 * std::sin(11.55)).margin(0.15));
  CHECK(between.curve_upper[0] == Approx(3 * std::sin(11.55)).margin(0.15));
}

TEST_CASE("score finds a period that is short beside the record") {
  const Dataset data = measure("0.3*x + sin(9.1*x + 2)", 300, 1950, 1990, 0.2);
  const FittedFormula wave = score(data, {"a*x + A*sin(w*x + p)"}).best();
  CHECK(std::abs(wave.constants[2].value) == Approx(9.1).epsilon(1e-3));
}

TEST_CASE("a blank at the origin does not decide a fit with relative noise") {
  const Posterior found =
      found_in(measure("2*x", 12, 0, 11, 0.03, true), {.likelihood = RelativeNoise()});
  CHECK(found.best().form == "a*x");
}

TEST_CASE("one fit has one evidence, in fit and in score") {
  const Dataset data = measure("1e6*exp(-3900/x)", 30, 220, 480, 0.05, true);
  const FitOptions options{.scoring = {.likelihood = RelativeNoise()}};
  for (const FittedFormula& fitted : found_in(data, options.scoring).top(3)) {
    std::map<std::string, double> starts;
    for (const FittedConstant& constant : fitted.constants) starts[constant.name] = constant.value;
    CAPTURE(fitted.form);
    CHECK(score(data, {fitted.form}, options, starts).best().log_evidence ==
          Approx(fitted.log_evidence).margin(0.2));
  }
}

TEST_CASE("a line far from zero is listed once") {
  const auto problem = problem_of(measure("2e9 + 5*x", 20, 1, 9, 0.1));
  const Findings findings =
      findings_of(*problem, {"const + const*x", "const*(const + x)", "const*(const*x - 1)"});
  const Posterior found = make_posterior(*problem, findings);
  CHECK(found.formulas().size() == 1);
  CHECK(found.best().form == "k1 + k2*x");
}

TEST_CASE("exact exponents and the signs of waves are spelled as usual") {
  const auto shown = [](const std::string& law, const std::string& form,
                        std::vector<double> values) {
    const auto problem = problem_of(measure(law, 20, 0.5, 4, 0));
    Formula formula = read_formula(form, problem->vocabulary());
    formula.set_constants(values);
    Findings findings{.run = {.prior_by_size = true}};
    Random random(1);
    ScorerWorkspace space;
    const Score fit = problem->scorer().score(formula, {}, random, space);
    findings.groups[0].record(formula, fit, {});
    return to_text(make_posterior(*problem, findings).best().formula, problem->vocabulary(),
                   {.digits = 6});
  };
  CHECK(shown("2*x**(1/3)", "const*x**const", {1, 0.3}) == "2.0*x**(1/3)");
  CHECK(shown("2*x*sin(3*x)", "const*x*sin(const*x)", {-2, -3}) == "2.0*x*sin(3.0*x)");
}

TEST_CASE(
    "a mean lies inside its interval far beyond the data, and a positive one stays positive") {
  const Posterior found =
      found_in(measure("3*exp(-0.8*x) + 0.4*exp(-0.1*x)", 25, 0.5, 9, 0.15, true));
  const Prediction far = found.predict(Eigen::VectorXd::LinSpaced(40, 0.01, 14));
  CHECK((far.lower.array() <= far.mean.array() && far.mean.array() <= far.upper.array()).all());
  CHECK(far.lower.minCoeff() > 0);
  CHECK_THAT(far.notes.at(0), mentions("beyond the data"));
}

TEST_CASE("halves that disagree claim no certainty, about formulas or inputs") {
  const auto problem = problem_of(simulate({.formula = "x*v", .names = {"x", "v", "w"}}));
  Findings findings = findings_of(*problem, {"const*x*v"});
  CHECK(make_posterior(*problem, findings).best().probability == Approx(1));
  findings.groups[1] = findings_of(*problem, {"const*x*w"}).groups[1];
  const Posterior found = make_posterior(*problem, findings);
  CHECK(found.best().probability == Approx(0.5));
  CHECK(found.input_probabilities()[1] == Approx(0.75));
  CHECK(found.input_probabilities()[2] == Approx(0.25));
}

TEST_CASE(
    "warnings come once, the cause first, and do not advise a longer run under a wrong noise") {
  const auto problem = problem_of(measure("x**2", 200, 1, 30, 0.1, true));
  Findings findings = findings_of(*problem, {"const*x**2*exp(const)", "const*x**2*(const + 0*x)"});
  findings.groups[1] = findings_of(*problem, {"const*x"}).groups[1];
  const Posterior found = make_posterior(*problem, findings);
  CHECK_THAT(found.diagnostics().warnings.at(0), mentions("scatter grows"));
  CHECK_THAT(warnings_of(found), mentions("disagree") && !mentions("run longer"));
  const Posterior compared = scored(problem->data(), {"a*b*x**2", "c*d*x**2", "e*f*x**2"});
  CHECK(std::ranges::count_if(compared.diagnostics().warnings, [](const std::string& warning) {
          return warning.starts_with("the data cannot identify");
        }) == 1);
}

TEST_CASE("a long formula that is exact does not silence the check of the search") {
  FittedFormula fitted{.rmse = 0, .constants = std::vector<FittedConstant>(13)};
  const Dataset data = simulate({.formula = "x", .rows = 100});
  CHECK_FALSE(detail::fits_exactly(data, fitted));
  fitted.constants.resize(3);
  CHECK(detail::fits_exactly(data, fitted));
}

TEST_CASE("the default cap leaves room for a long law, and one row is refused") {
  const auto grammar = read_nltk("S -> T | S '+' T\nT -> C '*' F\nC -> 'const'\nF -> 'var'");
  std::vector<std::string> names;
  std::string law;
  for (char name = 'a'; name < 'm'; ++name)
    law += (names.empty() ? "const*" : " + const*") + names.emplace_back(1, name);
  const Prior prior(Vocabulary(names), grammar);
  CHECK(prior.derive(read_formula(law, prior.vocabulary())));
  CHECK_THAT(refusal([] { return fit(measure("x", 1, 1, 1, 0)); }), mentions("only one row"));
}

}  // namespace awkward_data_test
