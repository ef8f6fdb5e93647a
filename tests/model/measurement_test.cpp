#include <support/catch.hpp>
#include <support/findings.hpp>
#include <support/simulate.hpp>
#include <sympost/api.hpp>

// Counts, and errors in the inputs.
namespace measurement_test {
using namespace sympost;

/// With a mean that varies from row to row by the factor exp(`scatter` · a normal draw).
Dataset counts(double scatter) {
  Dataset data = simulate({.formula = "exp(0.2 + 1.1*x)", .rows = 80, .noise = 0, .low = 0});
  Random random(5);
  for (double& y : data.y) {
    double time = y * std::exp(scatter * random.normal());
    y = -1;
    while (time > 0) {
      time += std::log(random.uniform());
      ++y;
    }
  }
  return data;
}

TEST_CASE("each law of counts has its mass, mean and variance") {
  const auto moments = [](const auto& law, double mean, double trials) {
    std::array<double, 3> sums{};
    for (int k = 0; k <= (trials > 1 ? trials : 2000); ++k) {
      const double mass = std::exp(law.log_density(k / trials, mean, 1 / std::sqrt(trials)));
      for (int power = 0; power < 3; ++power)
        sums[power] += mass * std::pow((k / trials) - mean, power);
    }
    CHECK(sums[0] == Approx(1));
    CHECK(sums[1] == Approx(0).margin(1e-8));
    CHECK(sums[2] == Approx(1 / law.information(mean, 1 / std::sqrt(trials))));
  };
  for (const Dispersion d : {Dispersion(), {.even = 2}, {.growing = 0.3}})
    moments(PoissonNoise(d), 7.3, 1);
  for (const double correlation : {0.0, 0.2}) moments(BinomialNoise(correlation), 0.3, 20);
}

TEST_CASE("a Poisson fit solves the likelihood equations, and the evidence sees overdispersion") {
  const Dataset data = counts(0);
  const Posterior posterior = scored(data, {"exp(a + b*x)"}, {.likelihood = poisson_noise()});
  const Eigen::VectorXd means = posterior.best()(data.x);
  const Eigen::VectorXd x = data.x;
  CHECK((data.y - means).sum() == Approx(0).margin(1e-3));
  CHECK((data.y - means).dot(x) == Approx(0).margin(1e-3));
  const double information = means.dot(x.cwiseAbs2()) - (std::pow(means.dot(x), 2) / means.sum());
  CHECK(*posterior.best().constants[1].sd == Approx(1 / std::sqrt(information)));
  CHECK(posterior.noise().kind == NoiseKind::poisson);

  const Prediction next =
      read_result(to_json(posterior), "result").predict(Eigen::MatrixXd::Zero(1, 1));
  CHECK(next.lower[0] == 0);
  CHECK((next.upper[0] == 3 || next.upper[0] == 4));
  CHECK(scored(counts(0.5), {"exp(a + b*x)"}, {.likelihood = poisson_noise()}).noise().kind ==
        NoiseKind::overdispersed);
}

TEST_CASE("a search on proportions finds the logit") {
  Dataset data = simulate({.formula = "1/(1 + exp(4 - 2*x))", .noise = 0, .low = -1, .high = 5});
  data.trials.setConstant(data.y.size(), 30);
  Random random(2);
  for (double& y : data.y) {
    double hits = 0;
    for (int trial = 0; trial < 30; ++trial) hits += random.chance(y) ? 1 : 0;
    y = hits / 30;
  }
  const Posterior posterior = fit(data, {.evaluations = 600});
  CHECK(posterior.best().constants.size() == 2);
  CHECK(estimate(posterior, {Where{0.5}})[0].median == Approx(2).margin(0.12));
  CHECK(posterior.noise().kind == NoiseKind::binomial);
}

TEST_CASE("with errors in x, a line is Deming's") {
  Dataset data = simulate({.formula = "1 + 2*x", .noise = 0.2, .error_bars = true});
  Random random(9);
  for (double& x : data.x.reshaped()) x += 0.3 * random.normal();
  const Eigen::VectorXd x = data.x.array() - data.x.mean();
  const Eigen::VectorXd y = data.y.array() - data.y.mean();
  const double ratio = std::pow(0.2 / 0.3, 2);
  const double excess = y.squaredNorm() - (ratio * x.squaredNorm());
  const double slope =
      (excess + std::hypot(excess, 2 * std::sqrt(ratio) * x.dot(y))) / (2 * x.dot(y));
  CHECK(scored(data, {"a + b*x"}).best().constants[1].value < 0.95 * slope);
  data.x_sigma.setConstant(data.x.rows(), 1, 0.3);
  CHECK(scored(data, {"a + b*x"}).best().constants[1].value == Approx(slope));
}

TEST_CASE("a search allows for errors in x where the curve is steep") {
  Dataset data = simulate({.formula = "2*exp(1.5*x)", .noise = 0.1, .error_bars = true});
  Random random(9);
  for (double& x : data.x.reshaped()) x += 0.02 * random.normal();
  data.x_sigma.setConstant(data.x.rows(), 1, 0.02);
  const Posterior posterior = fit(data, {.evaluations = 400});
  CHECK(posterior.best().name == "Exponential");
  CHECK(posterior.noise().kind == NoiseKind::gaussian);
}

TEST_CASE("min and max are functions only where they are called") {
  const Dataset data = simulate({.formula = "min(2*x, 3)", .noise = 0.01});
  CHECK(scored(data, {"min(a*x, max)"}).best().constants[1].value == Approx(3).margin(0.02));
  CHECK(Vocabulary({"min"}).variables()[0] == "min");
  const Posterior found = fit(data, {.evaluations = 6000, .operators = {"min"}});
  CHECK_THAT(found.best().text, mentions("min("));
  CHECK(found.best().rmse < 0.012);
}

}  // namespace measurement_test
