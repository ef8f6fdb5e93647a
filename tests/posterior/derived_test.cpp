#include <support/catch.hpp>
#include <support/findings.hpp>
#include <support/simulate.hpp>
#include <sympost/api.hpp>
#include <sympost/posterior/derived/rival.hpp>

namespace derived_test {
using namespace sympost;

TEST_CASE("quantities of a proportion have its constant's interval") {
  const Posterior posterior =
      scored(simulate({.formula = "2*x", .rows = 6, .noise = 0.3}), {"a*x"});
  const FittedConstant& a = posterior.best().constants[0];
  const auto found =
      estimate(posterior, {Slope{1}, Area{0, 2}, Where{3}, Where{100}, Peak()}, {.level = 0.95});
  const double slack = 0.04 * (*a.upper - *a.lower);
  CHECK(found[0].upper == Approx(*a.upper).margin(slack));
  CHECK(found[1].lower / 2 == Approx(*a.lower).margin(slack));
  CHECK(3 / found[2].lower == Approx(*a.upper).margin(slack));
  CHECK(found[2].defined == Approx(1));
  CHECK(found[3].defined == 0);
  CHECK(found[4].defined == 0);
}

TEST_CASE("a precise curve gives its peak and half-way point to many digits") {
  const Dataset data =
      simulate({.formula = "3*x*exp(-0.7*x)*t", .names = {"x", "t"}, .noise = 1e-5});
  const Posterior posterior = scored(data, {"a*x*exp(-k*x)*t"});
  const auto peak = estimate(posterior, {Peak(), PeakHeight()}, {.at = {{"t", 2}}});
  CHECK(peak[0].median == Approx(1 / 0.7).margin(1e-4));
  CHECK(peak[1].median == Approx(6 / 0.7 / std::numbers::e).margin(1e-4));
  const auto [low, high] = posterior.input_ranges()[1];
  CHECK(estimate(posterior, {WhereShare{0.25}}, {.along = "t", .at = {{"x", 1}}})[0].median ==
        Approx(std::lerp(low, high, 0.25)));
  CHECK_THAT(refusal([&] { return estimate(posterior, {Peak()}); }), mentions("--at t="));
}

TEST_CASE("the next measurement is where rivals differ, with the information of quadrature") {
  const Dataset data = simulate(
      {.formula = "x", .rows = 4, .noise = 0.1, .low = 0.1, .high = 0.3, .error_bars = true});
  const Posterior posterior = scored(data, {"x", "sin(x)"});
  const Eigen::MatrixXd candidates = Eigen::VectorXd::LinSpaced(6, 0, 1);
  const auto plan = next_measurements(posterior, candidates, 8);
  const double p = posterior.best().probability;
  const double gap = (1 - std::sin(1.0)) / 0.1;
  double bits = -0.5 * std::log2(2 * std::numbers::pi * std::numbers::e);
  for (int step = -800; step < 1000; ++step) {
    const double density = (p * std::exp(GaussianNoise::log_density(step / 100.0, 0, 1))) +
                           ((1 - p) * std::exp(GaussianNoise::log_density(step / 100.0, gap, 1)));
    bits -= density * std::log2(density) / 100;
  }
  CHECK(plan[0].row == 5);
  CHECK(plan[0].information == Approx(bits).margin(0.04));
  CHECK(plan[7].information < plan[0].information / 4);
}

TEST_CASE(
    "a rival learns its noise level as Student's t has it, and that replicates share a drift") {
  Posterior::Contents contents =
      scored(simulate({.formula = "x", .rows = 4, .noise = 0.1}), {"x"}).contents();
  const FittedFormula& fitted = contents.formulas[0];
  NoiseModel& noise = contents.noise_models[0];
  noise.process_variance = 3;
  const Eigen::MatrixXd x = Eigen::VectorXd::LinSpaced(2, 0, 5);
  const PredictOptions options;
  detail::Rival rival({&fitted, &noise, 1}, {contents, x, options}, x.col(0));
  CHECK(rival.log_density(2, 0) - (0.5 * std::log(2 * std::numbers::pi)) ==
        Approx(std::log(0.375 * std::pow(2, -2.5))));
  rival.measure(0);
  CHECK(rival.sd(0) == Approx(fitted.noise * std::sqrt(4 - (9.0 / 4))));
  CHECK(rival.sd(1) == Approx(fitted.noise * 2));
  CHECK(rival.mean(0, std::array{1.0}) == Approx(fitted.noise * 1.5));
}

TEST_CASE("without rivals, the next measurements fix the constants") {
  const Posterior posterior =
      scored(simulate({.formula = "1 + x", .low = 1, .high = 2}), {"a + b*x"});
  const auto plan = next_measurements(posterior, Eigen::VectorXd::LinSpaced(11, -30, 30), 1);
  CHECK(plan[0].row == 0);
  CHECK(plan[0].information == Approx(0).margin(1e-9));
}

}  // namespace derived_test
