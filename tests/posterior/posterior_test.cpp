#include <map>
#include <support/catch.hpp>
#include <support/exact_posterior.hpp>
#include <support/findings.hpp>
#include <support/simulate.hpp>
#include <sympost/search/prior_sampling.hpp>

#include "../../benchmarks/problems/calibration.hpp"

namespace posterior_test {
using namespace sympost;

Posterior posterior_of(const Dataset& data, const std::vector<std::string>& texts) {
  const auto problem = problem_of(data);
  return make_posterior(*problem, findings_of(*problem, texts));
}

TEST_CASE("spellings of one family merge, under the simplest") {
  using Texts = std::vector<std::string>;
  const auto [truth, shown, texts] = GENERATE(table<std::string, std::string, Texts>(
      {{"x**2", "x**2", {"x*1/x*x*x", "x**2", "exp(2*log(x))"}},
       {"3*x/(2 + x)",
        "k1*x/(k2 + x)",
        {"const/(1 + const/x)", "const*x/(1 + const*x)", "const*x/(const + x)",
         "const*x/(const + const*x)"}},
       {"2*x**0.7", "k1*x**k2", {"exp(const + const*log(x))", "const*x**const"}},
       {"2*sin(2*x + 1)",
        "k1*sin(k2 + k3*x)",
        {"const*sin(const*x + const)", "const*sin(2*const*x + const + 1)"}}}));
  const Posterior posterior = posterior_of(simulate({.formula = truth}), texts);
  REQUIRE(posterior.formulas().size() == 1);
  CHECK(posterior.best().form == shown);
  CHECK(posterior.best().spellings == texts.size());
  CHECK(posterior.best().probability == Approx(1));
}

TEST_CASE("families that only cross at the fit, or agree only on the data, stay apart") {
  const Dataset exact = simulate({.formula = "2*x", .noise = 0});
  CHECK(posterior_of(exact, {"const*x + const", "const*x + const*x**2", "const*x*exp(const*x)",
                             "const*x", "2*x"})
            .formulas()
            .size() == 5);
  Dataset switches = simulate({.formula = "x"});
  for (Eigen::Index i = 0; i < switches.y.size(); ++i) switches.x(i) = static_cast<double>(i % 2);
  CHECK(posterior_of(switches, {"x", "x**2", "const*x", "const*x**2"}).formulas().size() == 4);
}

TEST_CASE("merging keeps a user's names, and does not cross bounds") {
  const Dataset data = simulate({.formula = "3*x/(2 + x)"});
  const std::vector<std::string> texts{"const*x/(const + x)", "q*K*x/(1 + K*x)"};
  const auto merged = [&](const Scoring& scoring) {
    const auto problem = problem_of(data, "S -> 'q*K*x'", 0, scoring);
    return make_posterior(*problem, findings_of(*problem, texts)).formulas();
  };
  const auto free = merged({});
  REQUIRE(free.size() == 1);
  CHECK(free[0].form == texts[1]);
  CHECK(merged({.constants = {{"K", ConstantPrior::bounded(0, infinity)}}}).size() == 2);
}

TEST_CASE("probabilities agree with brute force over thousands of spellings") {
  const Dataset data = simulate({.formula = "x*x + 1", .rows = 6, .noise = 2, .error_bars = true});
  const auto problem = problem_of(
      data, "S -> S '+' T | S '*' T | S '/' T | T\nT -> '(' S ')' | 'sin(' S ')' | 'x' | '1' | '2'",
      10);
  const Eigen::MatrixXd points = Eigen::VectorXd::LinSpaced(3, 0.713, 4.09);
  Evaluator evaluator(problem->vocabulary().operators());
  const auto curve = [&](const Formula& formula) {
    std::array<std::string, 3> digits;
    const Eigen::VectorXd values = evaluator.values(formula, Columns<double>(points));
    for (int i = 0; i < 3; ++i) digits[i] = detail::number_text(values[i] * std::numbers::e, 8);
    return digits;
  };
  std::map<std::array<std::string, 3>, double> truth;
  double total = 0;
  exact::for_each_derivation(problem->prior(), [&](const Derivation& derivation, double log_prior) {
    const Formula formula = problem->prior().literal_formula(derivation);
    const double squares =
        (evaluator.values(formula, Columns<double>(data.x)) - data.y).squaredNorm();
    const double mass = std::exp(log_prior - (squares / 8));
    truth[curve(formula)] += mass;
    total += mass;
  });
  Search search(problem, Enumeration(), {.evaluations = 1'000'000});
  const Posterior posterior = make_posterior(*problem, search.run());
  REQUIRE(posterior.best().probability < 0.5);
  double overlap = 0;
  for (const FittedFormula& fitted : posterior.formulas()) {
    overlap += std::min(fitted.probability, std::exchange(truth[curve(fitted.formula)], 0) / total);
  }
  CHECK(overlap > 0.999);
  CHECK_FALSE(posterior.diagnostics().missing_mass);

  Search brief(problem, Enumeration(), {.evaluations = 100});
  CHECK_THAT(warnings_of(make_posterior(*problem, brief.run())), mentions("cut short"));
}

TEST_CASE("probabilities and intervals are calibrated, unless the evidence is broken") {
  using bench::calibration::run;
  const auto sound = run({.data_sets = 300});
  CHECK(sound.worst_error() < 3.5);
  CHECK(std::abs(sound.measurements.error()) < 3.5);
  // The constants of a data set may all miss together, so each set counts as one trial.
  CHECK(sound.constants.share() == Approx(0.95).margin(3 * std::sqrt(0.95 * 0.05 / 300)));
  const auto free_constants = [](const FitSummary& fit) { return fit.log_likelihood; };
  CHECK(run({.scoring = {.evidence = free_constants}, .data_sets = 300}).worst_error() > 5);
}

TEST_CASE("a posterior is ordered, complete, and the same on any number of threads") {
  const Dataset data =
      simulate({.formula = "2*x**2", .names = {"x", "z"}, .rows = 100, .noise = 0.1});
  const auto problem = problem_of(data);
  Search search(problem, PriorSampling(), {.evaluations = 3000});
  const Posterior posterior = make_posterior(*problem, search.run(), {.threads = 1});
  const Posterior again = make_posterior(*problem, search.findings(), {.threads = 3});
  const auto& formulas = posterior.formulas();
  CHECK(std::ranges::equal(formulas, again.formulas(), [](auto& a, auto& b) {
    return a.text == b.text && a.probability == b.probability;
  }));
  CHECK(std::ranges::is_sorted(formulas, std::greater(), &FittedFormula::probability));
  CHECK(posterior.best().form == "k1*x**2");
  CHECK(posterior.input_probabilities()[0] > 0.99);
  CHECK(posterior.input_probabilities()[1] < 0.05);
  CHECK(posterior.noise().level == Approx(0.1).epsilon(0.25));
  CHECK(warnings_of(posterior).empty());
  for (const FittedFormula& fitted : posterior.top(100)) {
    const Eigen::VectorXd printed =
        Evaluator(posterior.vocabulary().operators())
            .values(read_formula(fitted.text, posterior.vocabulary()), Columns<double>(data.x));
    CHECK(fitted.rmse == Approx((printed - data.y).norm() / 10));
    CHECK(fitted.covariance_root);
  }
  const auto& front = posterior.front();
  REQUIRE(front.size() > 2);
  for (std::size_t i = 1; i < front.size(); ++i) {
    CHECK((front[i].size > front[i - 1].size && front[i].rmse < front[i - 1].rmse));
  }
}

TEST_CASE("a formula outlives its posterior, and takes a row or a matrix") {
  const FittedFormula law =
      posterior_of(simulate({.formula = "x/z", .names = {"x", "z"}}), {"x/z"}).best();
  CHECK(law({1, 4}) == 0.25);
  CHECK(law(std::vector{3.0, 2.0}) == 1.5);
  CHECK(law(Eigen::Matrix2d{{1, 2}, {6, 3}}) == Eigen::Vector2d(0.5, 2));
  CHECK_THAT(refusal([&] { return law({1.0}); }), mentions("takes 2 inputs"));
}

TEST_CASE("an input that cancels does not matter") {
  const auto posterior = posterior_of(simulate({.formula = "x", .names = {"x", "z"}}), {"x*z/z"});
  CHECK(posterior.input_probabilities() == std::vector{1.0, 0.0});
}

TEST_CASE("groups that disagree raise the missing mass and a warning") {
  const auto problem = problem_of(simulate({.formula = "2*x**2"}));
  Findings findings = findings_of(*problem, {"const*x", "const*x**2"});
  CHECK(make_posterior(*problem, findings).diagnostics().disagreement == 0.0);
  findings.groups[1] = findings_of(*problem, {"const*x", "const*x*x"}).groups[0];
  CHECK(make_posterior(*problem, findings).diagnostics().missing_mass == 0.0);
  findings.groups[1] = findings_of(*problem, {"const*x"}).groups[0];
  const Posterior posterior = make_posterior(*problem, findings);
  CHECK(posterior.diagnostics().missing_mass.value() == Approx(0.5));
  CHECK(posterior.diagnostics().disagreement.value() == Approx(1));
  CHECK_THAT(warnings_of(posterior), mentions("run longer"));
}

TEST_CASE("noise has no law, and one row has no posterior") {
  Dataset noise = simulate({.formula = "5 + 0*x"});
  noise.warnings = {"from the file"};
  const std::string warnings = warnings_of(posterior_of(noise, {"const", "const + const*x"}));
  CHECK_THAT(warnings, mentions("no law was found") && mentions("from the file"));
  CHECK_THAT(
      refusal([] { return posterior_of(simulate({.formula = "x", .rows = 1}), {"const*x"}); }),
      mentions("only one row"));
}

}  // namespace posterior_test
