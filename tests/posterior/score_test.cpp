#include <support/catch.hpp>
#include <support/findings.hpp>
#include <support/simulate.hpp>

namespace score_test {
using namespace sympost;

TEST_CASE("a line's constants have the textbook errors and intervals") {
  const bool known = GENERATE(false, true);
  const Dataset data = simulate({.formula = "1 + 2*x", .rows = 12, .error_bars = known});
  const FittedFormula line = scored(data, {"a + b*x"}).best();
  const Eigen::VectorXd centred = data.x.array() - data.x.mean();
  const double noise = known ? 0.05 : line.rmse * std::sqrt(12.0 / 10);
  const FittedConstant& slope = line.constants[1];
  CHECK(line.form == "a + b*x");
  CHECK(slope.value == Approx(centred.dot(data.y) / centred.squaredNorm()));
  CHECK(slope.sd.value() == Approx(noise / centred.norm()));
  CHECK((slope.upper.value() - slope.value) / slope.sd.value() ==
        Approx(known ? 1.959964 : 2.228139));
}

TEST_CASE("intervals stop at bounds, and a constant that cannot be identified has none") {
  const Dataset data = simulate({.formula = "2*x"});
  const FittedConstant free = scored(data, {"a*x"}).best().constants[0];
  const double bound = free.value - free.sd.value();
  const Scoring bounded{.constants = {{"a", ConstantPrior::bounded(bound, infinity)}}};
  CHECK(scored(data, {"a*x"}, bounded, {}, {.linearise = true}).best().constants[0].lower == bound);

  const Posterior redundant = scored(data, {"a*b*x + c"});
  CHECK_FALSE(redundant.best().constants[0].sd);
  CHECK(redundant.best().constants[2].sd);
  CHECK_THAT(warnings_of(redundant), mentions("cannot identify a, b in"));
}

TEST_CASE("exact data gets its constants to the last digits") {
  const auto fitted =
      scored(simulate({.formula = "2*exp(-0.7*x)", .noise = 0}), {"a*exp(-b*x)"}).best();
  CHECK(std::abs(fitted.constants[1].value - 0.7) < 1e-14);
  CHECK(fitted.constants[1].sd.value() < 1e-14);
}

TEST_CASE("a start chooses among equal optima, and an undefined one is replaced") {
  const Dataset wave = simulate({.formula = "2*sin(3*x)"});
  const auto value = [](const Posterior& posterior) { return posterior.best().constants[1].value; };
  CHECK(value(scored(wave, {"a*sin(w*x)"}, {}, {{"w", -2.9}})) == Approx(-3).epsilon(0.01));
  CHECK(value(scored(wave, {"a*sin(w*x)"}, {}, {{"w", 20}})) == Approx(3).epsilon(0.01));
  CHECK(std::abs(value(scored(wave, {"a*sin(w*x)"}))) == Approx(3).epsilon(0.01));
  const Dataset curve = simulate({.formula = "2*log(x + 1)", .noise = 0.001});
  CHECK(value(scored(curve, {"a*log(x + b)"}, {}, {{"b", -50}})) == Approx(1).epsilon(0.01));
}

TEST_CASE("scored formulas are not merged, and take the grammar's prior only if all have one") {
  const Dataset data = simulate({.formula = "3*x/(2 + x)"});
  const Posterior inside =
      scored(data, {"a*x/(b + x)", "a*x/(1 + b*x)", "a*x"}, {}, {}, {.grammar_prior = true});
  CHECK(inside.formulas().size() == 3);
  CHECK_FALSE(inside.diagnostics().run.prior_by_size);
  const Posterior outside =
      scored(data, {"a*x/(b + x)", "a*x/(17 + x)"}, {}, {}, {.grammar_prior = true});
  CHECK(outside.best().log_prior == Approx(-7 * std::log(17)));
  CHECK_THAT(outside.diagnostics().notes.at(0), mentions("size"));
}

TEST_CASE("without a grammar's prior, two spellings of one law are equally probable") {
  const Posterior posterior =
      scored(simulate({.formula = "3*x/(2 + x)"}), {"a*x/(b + x)", "a*b*x/(1 + b*x)"}, {}, {},
             {.linearise = true});
  CHECK(posterior.best().probability == Approx(0.5).margin(1e-4));
  CHECK(posterior.diagnostics().run.equal_priors);
}

TEST_CASE("a constant at its bound draws a warning, and none is named like the target") {
  const Dataset data = simulate({.formula = "2*x"});
  const auto warnings = [&](double upper) {
    return warnings_of(
        scored(data, {"a*x"}, {.constants = {{"a", ConstantPrior::bounded(0, upper)}}}));
  };
  CHECK_THAT(warnings(1.5), mentions("a stopped at its bound of 1.5"));
  CHECK_THAT(warnings(3), !mentions("bound"));
  CHECK_THAT(refusal([&] { return scored(data, {"y*x"}); }), mentions("names the target"));
}

TEST_CASE("a prediction has intervals where their square would overflow") {
  const Posterior posterior = scored(simulate({.formula = "2*x"}), {"a*x"});
  const Prediction far = posterior.predict(Eigen::MatrixXd::Constant(1, 1, 1e200), {.level = 0.95});
  CHECK(far.curve_upper[0] ==
        Approx(1e200 * posterior.best().constants[0].upper.value()).epsilon(1e-4));
}

TEST_CASE("formulas that cannot be scored are named") {
  const Dataset data = simulate({.formula = "x", .rows = 3});
  const Posterior posterior = scored(data, {"log(-x)", "a*x"});
  CHECK(posterior.formulas()[1].probability == 0);
  CHECK_THAT(warnings_of(posterior),
             mentions("log(-x) has evidence zero: it is not finite on row 1"));
  CHECK_THAT(refusal([&] { return scored(data, {"a + b*x + c*x**2"}); }), mentions("more rows"));
  CHECK_THAT(refusal([&] { return scored(data, {"a*t"}); }), mentions("uses no input"));
  CHECK_THAT(refusal([&] { return scored(data, {"a*x"}, {}, {{"b", 1}}); }),
             mentions("start for 'b'"));
}

TEST_CASE("residuals draw a warning when they should") {
  const auto warnings = [](const Simulation& plan) {
    return warnings_of(scored(simulate(plan), {"a*x"}));
  };
  CHECK_THAT(warnings({.formula = "x + 0.1*z", .names = {"x", "z"}, .rows = 100}),
             mentions("structure along 'z'"));
  CHECK_THAT(warnings({.formula = "x + 0.2*sin(40*x)", .rows = 200}),
             mentions("structure along 'x'"));

  Dataset data = simulate({.formula = "x", .rows = 300, .error_bars = true});
  data.sigma /= 2;
  CHECK_THAT(warnings_of(scored(data, {"a*x"})), mentions("too small"));
  data.sigma *= 4;
  CHECK_THAT(warnings_of(scored(data, {"a*x"})), mentions("too large"));
  data.sigma.resize(0);
  data.y = data.x.array() * (1 + (data.y - data.x).array());
  CHECK_THAT(warnings_of(scored(data, {"a*x"})), mentions("lognormal noise"));
  CHECK(warnings_of(scored(data, {"a*x"}, {.likelihood = RelativeNoise()})).empty());
}

TEST_CASE("healthy residuals seldom draw a warning") {
  Vocabulary vocabulary({"x", "z"});
  const auto formulas = read_formulas({"a*x"}, vocabulary);
  const Prior prior(vocabulary);
  int alarms = 0;
  for (int set = 0; set < 1000; ++set) {
    const Dataset data = simulate({.formula = "x",
                                   .names = {"x", "z"},
                                   .rows = 12 + (set % 200),
                                   .error_bars = set % 2 == 0,
                                   .seed = static_cast<std::uint64_t>(set)});
    alarms += warnings_of(score(Problem(data, prior), formulas, {.threads = 1})).empty() ? 0 : 1;
  }
  CHECK(alarms <= 7);  // at a rate of 1 in 500, more have a chance of 0.001
}

}  // namespace score_test
