#include <support/catch.hpp>
#include <support/trajectories.hpp>

namespace given_systems_test {
using namespace sympost;

SystemPosterior given(const TimeSeries& data, std::vector<std::string> equations,
                      DynamicsOptions options = {}) {
  options.equations = std::move(equations);
  options.evaluations = 24;
  options.threads = 1;
  return dynamics(data, options);
}

TEST_CASE("a constant rate has the estimates and the intervals of a straight line") {
  const TimeSeries data =
      Experiment{{"x"}, [](auto&, double) { return std::vector{0.5}; }, {2}, 9, 10, 0.3}.measure();
  const Eigen::ArrayXd t = data.time.array() - 4.5;
  const Eigen::ArrayXd y = data.y.col(0).array() - data.y.mean();
  const double slope = (t * y).sum() / t.square().sum();
  const double noise = std::sqrt((y - (slope * t)).square().sum() / 8);
  const SystemPosterior posterior = given(data, {"dx/dt = v"});
  const FittedConstant& v = posterior.best().constants.at(0);
  CHECK(v.value == Approx(slope).epsilon(1e-4));
  CHECK(v.sd.value_or(0) == Approx(noise / std::sqrt(t.square().sum())).epsilon(0.005));
  const auto next = posterior.predict(Eigen::VectorXd::Constant(1, 12));
  const double reach = 1.8595 * noise * std::sqrt(1.1 + (7.5 * 7.5 / t.square().sum()));
  CHECK(next.mean(0, 0) == Approx(data.y.mean() + (7.5 * slope)).epsilon(1e-4));
  CHECK(next.upper(0, 0) - next.mean(0, 0) == Approx(reach).epsilon(0.005));
  const auto anew = posterior.predict(Eigen::Vector2d(3, 1), {.from = {{"x", 7}}});
  CHECK(anew.mean(0, 0) == Approx(7 + (2 * slope)).epsilon(1e-4));
  CHECK(anew.curve_upper(1, 0) == 7);
}

TEST_CASE("90% intervals hold about 90% of new measurements, and narrower ones do not") {
  double inside = 0;
  double inside_narrower = 0;
  constexpr int experiments = 16;
  for (std::uint64_t seed = 1; seed <= experiments; ++seed) {
    Experiment run = predators(0.08, 25);
    const auto posterior =
        given(run.measure(seed),
              {"prey = a*prey - b*prey*hunter; hunter = c*prey*hunter - d*hunter"}, {.islands = 2});
    run.rows = 60;
    run.duration = 20;
    const TimeSeries fresh = run.measure(100 + seed);
    const auto share = [&](double level) {
      const auto band = posterior.predict(fresh.time, {.level = level, .threads = 1});
      return (fresh.y.array() > band.lower.array() && fresh.y.array() < band.upper.array())
          .cast<double>()
          .mean();
    };
    inside += share(0.9) / experiments;
    inside_narrower += share(0.75) / experiments;
  }
  CHECK(inside == Approx(0.9).margin(0.05));
  CHECK(inside_narrower < 0.85);
}

TEST_CASE("a state that was never measured is inferred, and rival models are compared") {
  const auto rates = [](auto& x, double) {
    return std::vector{(0.9 * x[1]) - (0.25 * x[0]), -0.9 * x[1]};
  };
  TimeSeries data = Experiment{{"blood", "gut"}, rates, {0, 10}, 12, 25, 0.05}.measure();
  data.states.pop_back();
  data.y.conservativeResize(Eigen::NoChange, 1);
  const auto posterior =
      given(data, {"gut = -ka*gut", "blood = ka*gut - ke*blood", "blood = ka*gut - ke*blood**2"},
            {.initial = {{"gut", 10}}});
  REQUIRE(posterior.systems().size() == 2);
  CHECK(posterior.best().forms[0] == "ka*gut - ke*blood");
  CHECK(posterior.best().probability > 0.999);
  const FittedConstant& ka = constant_of(posterior.best(), "ka");
  CHECK(ka.value == Approx(0.9).margin(3 * ka.sd.value_or(0)));
  CHECK(posterior.predict(data.time).mean(2, 1) == Approx(10 * std::exp(-0.9)).epsilon(0.03));
}

TEST_CASE("the order of the rows does not matter, and gaps and repeated times are used") {
  TimeSeries data = decay(0.05).measure();
  data.time[7] = data.time[6];
  data.y(7, 0) = data.y(6, 0) + 0.02;
  data.y(0, 0) = data.y(11, 0) = not_a_number;
  const double rate = given(data, {"A' = -k*A"}).best().constants[0].value;
  CHECK(rate == Approx(0.3).epsilon(0.03));
  data.time.reverseInPlace();
  data.y.reverseInPlace();
  CHECK(given(data, {"A' = -k*A"}).best().constants[0].value == Approx(rate).epsilon(1e-4));
}

TEST_CASE("a slip of the pen is named, and has no say") {
  TimeSeries data = decay(0.05, 30).measure();
  data.y(20, 0) *= 10;
  const auto posterior = given(data, {"A = -k*A"});
  CHECK(posterior.best().constants[0].value == Approx(0.3).epsilon(0.02));
  CHECK_THAT(posterior.diagnostics().warnings.at(0), mentions("stray at line 21"));
}

TEST_CASE("a switched input is held between rows, and a pulse in time is not stepped over") {
  TimeSeries data{{"x"}, Eigen::VectorXd::LinSpaced(21, 0, 20), Eigen::MatrixXd(21, 1)};
  data.inputs = {"u"};
  data.u = (data.time.array() >= 5).cast<double>();
  data.y = 4 * (1 - (-0.5 * (data.time.array() - 5).max(0)).exp());
  const auto switched = given(data, {"x = a*u - k*x"});
  CHECK(constant_of(switched.best(), "k").value == Approx(0.5).epsilon(1e-4));
  const auto later =
      switched.predict(Eigen::Vector3d(0, 9, 11), {.inputs = Eigen::Vector3d(0, 1, 1)});
  CHECK(later.mean(2, 0) == Approx(4 * (1 - std::exp(-1))).epsilon(1e-4));

  data = {{"x"}, Eigen::VectorXd::LinSpaced(51, 0, 100), Eigen::MatrixXd(51, 1)};
  data.y = data.time.unaryExpr([](double t) { return std::erfc(60 - t); });
  const auto pulse = given(data, {"x = a*exp(-(t - 60)**2)"}, {.initial = {{"x", 0}}});
  CHECK(pulse.predict(Eigen::Vector2d(0, 100)).mean(1, 0) == Approx(2).epsilon(1e-4));
}

TEST_CASE("what an unobserved state hides is said: an open constant, or a second solution") {
  const auto rates = [](auto& x, double) {
    return std::vector{(0.5 * x[1]) - (0.3 * x[0]), -0.5 * x[1]};
  };
  TimeSeries data = Experiment{{"B", "A"}, rates, {0, 10}, 20, 30, 0.02}.measure();
  data.states.pop_back();
  data.y.conservativeResize(Eigen::NoChange, 1);
  CHECK_FALSE(constant_of(given(data, {"A = -k*A; B = c*A - m*B"}).best(), "c").sd);
  const auto both = dynamics(data, {.evaluations = 70, .equations = {"A = -k*A; B = k*A - m*B"}});
  REQUIRE(both.systems().size() == 2);
  CHECK(constant_of(both.systems()[0], "k").value ==
        Approx(constant_of(both.systems()[1], "m").value).epsilon(0.01));
}

TEST_CASE("initial values that may be older than the first row need their time") {
  TimeSeries data = decay(0.01).measure();
  data.time.array() += 2;
  const double first = 5 * std::exp(0.6);
  CHECK_THAT(refusal([&] { return given(data, {"A = -k*A"}, {.initial = {{"A", first}}}); }),
             mentions("t=0 or t=2"));
  CHECK(
      given(data, {"A = -k*A"}, {.initial = {{"A", first}, {"t", 0}}}).best().constants[0].value ==
      Approx(0.3).epsilon(0.01));
}

TEST_CASE("bounds and priors hold a constant, and one that the data leave open has no error bar") {
  const TimeSeries data = decay(0.05).measure();
  const auto rate = [&](const ConstantPrior& prior) {
    return given(data, {"A = -k*A"}, {.constants = {{"k", prior}}, .scatter = Scatter::even})
        .best()
        .constants[0];
  };
  CHECK(rate(ConstantPrior::bounded(0, 0.28)).value == 0.28);
  const FittedConstant free = rate({});
  const double sd = free.sd.value_or(0);
  CHECK(rate(ConstantPrior::normal(free.value + sd, sd)).value ==
        Approx(free.value + (sd / 2)).margin(sd / 10));
  CHECK_FALSE(given(data, {"A = -(a + b)*A"}).best().constants[0].sd);
}

TEST_CASE("mistakes in equations and data are refused with their cause") {
  TimeSeries data = decay(0.05).measure();
  data.unused = {"B"};
  const auto error = [&](const std::string& equation) {
    return refusal([&] { return given(data, {equation}); });
  };
  CHECK_THAT(error("-k*A"), mentions("state = derivative"));
  CHECK_THAT(error("A = -k*A)"), mentions("column 9"));
  CHECK_THAT(error("t = 1"), mentions("an input or the time"));
  CHECK_THAT(error("A = -k*A*B"), mentions("'B' is neither"));
  CHECK_THAT(error("a = -k*a"), mentions("did you mean 'A'"));
  CHECK_THAT(error("A = Exp(A)"), mentions("did you mean 'exp'"));
  CHECK_THAT(error("A = f(Z)"), mentions("'Z' is none"));
  CHECK_THAT(error("A = log(-1 - A**2)"), mentions("no system could be integrated"));
  data = decay(0.05, 2).measure();
  CHECK_THAT(error("A = -k*A"), mentions("2 measurements"));
  data.time.setZero();
  CHECK_THAT(error("A = -k*A"), mentions("different values of 't'"));
}

}  // namespace given_systems_test
