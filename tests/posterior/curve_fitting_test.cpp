#include <support/catch.hpp>
#include <support/findings.hpp>
#include <support/simulate.hpp>
#include <sympost/model/auto_noise.hpp>

namespace curve_fitting_test {
using namespace sympost;

Eigen::VectorXd curve_of(const FittedFormula& fitted, const Dataset& data) {
  // From the text, which is what users take away.
  const Vocabulary vocabulary(data.names);
  return Evaluator(vocabulary.operators())
      .values(read_formula(fitted.text, vocabulary), Columns<double>(data.x));
}

void check_values(const Posterior& posterior, const std::vector<double>& truth) {
  const std::vector<FittedConstant>& constants = posterior.best().constants;
  REQUIRE(constants.size() == truth.size());
  for (std::size_t k = 0; k < truth.size(); ++k) {
    INFO(constants[k].name << " in " << posterior.best().text);
    CHECK(std::abs(constants[k].value - truth[k]) < 4 * constants[k].sd.value());
    CHECK(constants[k].sd.value() < 0.2 * std::abs(truth[k]));
  }
}

TEST_CASE("neither an origin nor a unit changes the curve of a formula that absorbs it") {
  using Pair = std::pair<const char*, const char*>;
  const auto [truth, formula] = GENERATE(
      Pair{"1 + x - 0.6*x**2", "a + b*x + c*x**2"}, Pair{"1 + 4*exp(-2*x)", "c + a*exp(-k*x)"},
      Pair{"2*exp(-((x - 2)/0.1)**2)", "a*exp(-(x - m)**2/(2*s**2))"},
      Pair{"3/(1 + exp(8 - 5*x))", "a/(1 + exp(b - c*x))"},
      Pair{"3/(1 + 900*exp(-4*x))", "a/(1 + b*exp(-c*x))"}, Pair{"sin(9*x + 1)", "a*sin(w*x + p)"},
      Pair{"1/(0.1 + 0.4*x)", "1/(a + b*x)"}, Pair{"exp(2 - x)", "exp(a + b*x)"});
  const Dataset data = simulate({.formula = truth, .rows = 50, .noise = 0.03});
  const FittedFormula plain = scored(data, {formula}).best();
  REQUIRE(plain.rmse < 0.04);
  Random random(13);
  for (const double reach : {3.0, 6.0, 9.0}) {
    const auto factor = [&] { return std::pow(10.0, random.chance(0.5) ? reach : -reach); };
    const double shift = std::pow(10.0, reach) * random.uniform(-1, 1);
    const double height = factor();
    Dataset moved = data;
    moved.x = (data.x.array() + shift) * factor();
    moved.y *= height;
    const FittedFormula fitted = scored(moved, {formula}, {}, {}, {.seed = random()}).best();
    INFO(fitted.text);
    const Eigen::VectorXd change = (curve_of(fitted, moved) / height) - curve_of(plain, data);
    CHECK(change.cwiseAbs().maxCoeff() < 0.05 * plain.rmse);
    CHECK(fitted.degrees == plain.degrees);
    CHECK(fitted.log_evidence + (50 * std::log(height)) == Approx(plain.log_evidence).margin(0.05));
  }
}

TEST_CASE("a parabola in timestamps keeps its form, its square term and its intervals") {
  Dataset near =
      simulate({.formula = "20 - 0.01*x + 4e-6*x**2", .noise = 0.3, .low = 0, .high = 4000});
  near.x = near.x.array().round();
  Dataset far = near;
  far.x.array() += 1.6e9;
  const Posterior expected = scored(near, {"a + b*x + c*x**2"});
  const Posterior found = scored(far, {"a + b*x + c*x**2"});
  CHECK(found.best().form == "a + b*x + c*x**2");
  CHECK(found.best().constants[2].value ==
        Approx(expected.best().constants[2].value).epsilon(1e-3));
  CHECK(found.best().constants[2].sd.value() ==
        Approx(expected.best().constants[2].sd.value()).epsilon(0.01));
  const auto width = [](const Posterior& posterior, double x) {
    const Prediction prediction = posterior.predict(Eigen::MatrixXd::Constant(1, 1, x));
    return prediction.curve_upper[0] - prediction.curve_lower[0];
  };
  CHECK(width(found, 1.6e9 + 6000) == Approx(width(expected, 6000)).epsilon(0.01));
}

TEST_CASE(
    "a formula whose constants would overflow gets another origin, if that is the same model") {
  Dataset data = simulate({.formula = "4*exp(-x)", .low = 0, .high = 5});
  data.x.array() += 50'000;
  const Posterior moved = scored(data, {"a*exp(-k*x)"});
  CHECK(moved.best().form == "a*exp(-k*(x - 50000))");
  CHECK_THAT(warnings_of(moved), mentions("was fitted as a*exp(-k*(x - 50000))"));
  check_values(moved, {4, 1});
  CHECK(scored(data, {"a/(1 + k*x**2)"}).best().form == "a/(1 + k*x**2)");
  const Scoring known{.constants = {{"a", ConstantPrior::normal(4, 1)}}};
  CHECK(scored(data, {"a*exp(-k*x)"}, known).best().form == "a*exp(-k*x)");
}

TEST_CASE("each term has its own origin, and a few distinct inputs do not make it another law") {
  Dataset data = simulate({.formula = "4*exp(-x) + sin(2*pi*x)", .low = 0, .high = 5});
  data.x.array() += 3000;
  check_values(scored(data, {"a*exp(-k*x) + b*sin(2*pi*x)"}), {4, 1, 1});

  Dataset levels = simulate({.formula = "0", .rows = 9});
  for (int i = 0; i < 9; ++i) {
    levels.x(i) = 30 + (4 * (i % 3));
    levels.y[i] += 6 - (4 * std::pow(levels.x(i) / 30, -9));
  }
  CHECK(scored(levels, {"c + a*x**b"}).best().form == "c + a*x**b");
}

TEST_CASE("far from zero, bounds and priors are about the constants as they were written") {
  Dataset data = simulate({.formula = "1 + 0.01*x + 1e-4*x**2", .low = 0, .high = 300});
  data.x.array() += 1.6e9;
  const Scoring falling{.constants = {{"b", ConstantPrior::bounded(-infinity, 0)}}};
  const Posterior bounded = scored(data, {"a + b*x + c*x**2"}, falling);
  CHECK(bounded.best().rmse == Approx(scored(data, {"a + b*x + c*x**2"}).best().rmse));
  CHECK_THAT(warnings_of(bounded), !mentions("its bound"));

  data = simulate({.formula = "2*sin(5*x + 1)", .rows = 80, .low = 2000, .high = 2020});
  const Scoring phased{.constants = {{"p", ConstantPrior::normal(0, 3)}}};
  CHECK(std::abs(scored(data, {"a*sin(w*x + p)"}, phased).best().constants[2].value) < 4);
  check_values(
      scored(simulate({.formula = "2*sin(0.7*x)", .low = 2000, .high = 2030}), {"a*sin(w*x)"}),
      {2, 0.7});
}

TEST_CASE("an amplitude may be too large to square") {
  const Dataset data =
      simulate({.formula = "exp(450 - 135000/x)", .noise = 0.01, .low = 290, .high = 300});
  const FittedConstant rate = scored(data, {"a*exp(-b/x)"}).best().constants[1];
  const FittedConstant expected = scored(data, {"exp(a - b/x)"}).best().constants[1];
  CHECK(rate.value == Approx(expected.value).epsilon(1e-4));
  CHECK(rate.sd.value() == Approx(expected.sd.value()).epsilon(1e-3));
}

TEST_CASE("a fast wave is found in many rows, and between uneven ones") {
  const auto [rows, w] = GENERATE(std::pair{20'000, 9000.0}, std::pair{100, 1500.0});
  const Dataset data = simulate({.formula = "sin(" + std::to_string(w) + "*x + 1)", .rows = rows});
  check_values(scored(data, {"a*sin(w*x + p)"}), {1, w, 1});
}

TEST_CASE("each noise model gets its own search, and so do the rows without a wild one") {
  Dataset wild = simulate({.formula = "1 + 2*exp(-((x - 2)/0.1)**2)", .rows = 100});
  wild.x(5) = 1;
  wild.y[5] = 40;
  check_values(scored(wild, {"c + a*exp(-((x - m)/s)**2)"}, {.likelihood = auto_noise(wild)}),
               {1, 2, 2, 0.1});

  Dataset decays =
      simulate({.formula = "log(3*exp(-0.1*x) + 1e4*exp(-x))", .rows = 60, .low = 0, .high = 40});
  decays.y = decays.y.array().exp();
  check_values(scored(decays, {"a*exp(-k*x) + b*exp(-l*x)"}, {.likelihood = auto_noise(decays)}),
               {3, 0.1, 1e4, 1});
}

TEST_CASE("a row with a tiny error bar acts as a constraint") {
  const double bar = GENERATE(1e-8, 1e-14, 1e-30);
  using Case = std::array<const char*, 3>;  // the last has the constraint built in
  const auto [truth, free, tied] =
      GENERATE(Case{"2 + 0.5*(x - 1)", "b*x + a", "2 + b*(x - 1)"},
               Case{"2*exp(1 - x)", "exp(-b*x)*a + c", "2 + (exp(-b*x) - exp(-b))*a"},
               Case{"2/(1 + 3*(x - 1)/8)", "1/(b*x + a)", "1/(0.5 + b*(x - 1))"});
  Dataset data = simulate({.formula = truth, .rows = 20, .error_bars = true});
  data.x(7) = 1;
  data.y[7] = 2;
  const FittedConstant expected = scored(data, {tied}).best().constants[0];
  data.sigma[7] = bar;
  const FittedConstant found = scored(data, {free}).best().constants[0];
  INFO(free << ' ' << bar);
  CHECK(found.value == Approx(expected.value).margin(0.01 * expected.sd.value()));
  CHECK(found.sd.value() == Approx(expected.sd.value()).epsilon(0.01));
}

TEST_CASE(
    "narrow peaks and sums of decays are found without starts, in the usual signs and order") {
  const std::uint64_t seed = GENERATE(1, 2, 3);
  const ComparisonOptions options{.seed = seed};
  check_values(scored(simulate({.formula = "1 - 0.6*9e10/((x - 5.0047e9)**2 + 9e10)",
                                .rows = 600,
                                .noise = 0.01,
                                .low = 5e9,
                                .high = 5.05e9}),
                      {"c + a*g**2/((x - m)**2 + g**2)"}, {}, {}, options),
               {1, -0.6, 3e5, 5.0047e9});
  check_values(scored(simulate({.formula = "2*exp(-((x - 1)/0.05)**2) + exp(-((x - 2)/0.2)**2)",
                                .rows = 200}),
                      {"a*exp(-((x - m)/s)**2) + b*exp(-((x - n)/t)**2)"}, {}, {}, options),
               {2, 1, 0.05, 1, 2, 0.2});
  check_values(
      scored(simulate({.formula = "2*sin(14*x - 2)"}), {"a*sin(w*x + p)"}, {}, {}, options),
      {2, 14, -2});

  Dataset decays = simulate({.formula = "3*exp(-exp(x)/1e-4) + 2*exp(-exp(x)/0.01) + exp(-exp(x))",
                             .rows = 80,
                             .noise = 0.01,
                             .low = -12,
                             .high = 2});
  decays.x = decays.x.array().exp();
  const ConstantPrior positive = ConstantPrior::bounded(0, infinity);
  check_values(
      scored(decays, {"a*exp(-x/r) + b*exp(-x/s) + c*exp(-x/t)"},
             {.constants = {{"a", positive}, {"b", positive}, {"c", positive}}}, {}, options),
      {3, 1e-4, 2, 0.01, 1, 1});
}

TEST_CASE("a bound that binds gives the best fit on it") {
  const Dataset data = simulate({.formula = "3*exp(-x) - 0.2"});
  const Scoring bounded{.constants = {{"c", ConstantPrior::bounded(0, infinity)}}};
  const FittedFormula found = scored(data, {"a*exp(-k*x) + c"}, bounded).best();
  CHECK(found.constants[2].value == 0);
  CHECK(found.rmse == Approx(scored(data, {"a*exp(-k*x)"}).best().rmse));
}

TEST_CASE("a poor start costs nothing, and a good one names the terms") {
  check_values(scored(simulate({.formula = "5*exp(-0.8*x)"}), {"a*exp(-k*x)"}, {}, {{"k", 300}}),
               {5, 0.8});
  const Dataset data =
      simulate({.formula = "2*exp(-((x - 1)/0.2)**2) + exp(-((x - 2)/0.3)**2)", .rows = 100});
  check_values(scored(data, {"a*exp(-((x - m)/s)**2) + b*exp(-((x - n)/t)**2)"}, {}, {{"m", 2.1}}),
               {1, 2, 0.3, 2, 1, 0.2});
}

TEST_CASE("a constant that runs off stays finite") {
  const FittedFormula fitted =
      scored(simulate({.formula = "3 - x"}), {"b + x/log(1 + a**2)"}).best();
  CHECK(std::isfinite(std::pow(fitted.constants[1].value, 2)));
}

TEST_CASE("a formula that cannot mean what it says is refused with the cause") {
  Dataset data = simulate({.formula = "exp(-x)"});
  CHECK_THAT(refusal([&] { return scored(data, {"a*e**(-k*x)"}); }), mentions("write exp("));
  CHECK(scored(data, {"e**2*exp(-k*x)"}).best().constants.size() == 2);
  data.x(11) = 0;
  CHECK_THAT(refusal([&] { return scored(data, {"a*sin(b*x)/(b*x)"}); }),
             mentions("on row 12, where x = 0"));
  data.unused = {"T"};
  CHECK_THAT(refusal([&] { return scored(data, {"T*x"}); }), mentions("not among the inputs"));
}

}  // namespace curve_fitting_test
