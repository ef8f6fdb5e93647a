#include <Eigen/Cholesky>
#include <support/catch.hpp>
#include <support/findings.hpp>
#include <support/simulate.hpp>
#include <sympost/model/auto_noise.hpp>
#include <sympost/model/data/repeats.hpp>
#include <sympost/posterior/test_errors.hpp>

namespace noise_test {
using namespace sympost;

TEST_CASE("lognormal noise is least squares on the logarithms, with a density of y") {
  Dataset logs = simulate({.formula = "1 + 0.75*log(x)", .noise = 0.5, .low = 1, .high = 1e3});
  Dataset data = logs;
  data.y = logs.y.array().exp();
  const Scoring likelihood{.evidence = [](const FitSummary& fit) { return fit.log_likelihood; },
                           .scales = std::nullopt};
  Scoring lognormal = likelihood;
  lognormal.likelihood = LognormalNoise();
  const FittedFormula line = scored(logs, {"c + b*log(x)"}, likelihood).best();
  const Posterior power = scored(data, {"a*x**b"}, lognormal, {}, {.linearise = true});
  CHECK(std::log(power.best().constants[0].value) == Approx(line.constants[0].value));
  CHECK(power.best().constants[1].value == Approx(line.constants[1].value));
  CHECK(*power.best().constants[1].sd == Approx(*line.constants[1].sd));
  CHECK(power.best().log_evidence == Approx(line.log_evidence - logs.y.sum()));

  const Eigen::MatrixXd x = Eigen::MatrixXd::Constant(1, 1, 500);
  const Prediction on_logs = scored(logs, {"c + b*log(x)"}).predict(x);
  const Prediction own = power.predict(x);
  CHECK(std::log(own.lower[0]) == Approx(on_logs.lower[0]).epsilon(1e-3));
  CHECK(std::log(own.median[0]) == Approx(on_logs.mean[0]));
  CHECK(std::log(own.mean[0]) == Approx(on_logs.mean[0] + (line.noise * line.noise / 2)));

  data.y[4] = 0;
  CHECK_THAT(refusal([&] { return scored(data, {"a*x"}, lognormal); }), mentions("row 5"));
}

TEST_CASE("the densities on a link and of a stray row integrate to 1") {
  double growing = 0;
  double stray = 0;
  constexpr double step = 1e-3;
  for (int i = -300'000; i < 300'000; ++i) {
    const double y = std::sinh(i * step);
    const double width = step * std::cosh(i * step);
    growing += width * std::exp(GrowingNoise(2).log_density(y, -1, 0.8));
    stray += width * std::exp(detail::log_stray_density(y, 0.3));
  }
  CHECK(growing == Approx(1));
  CHECK(stray == Approx(1 - (0.8 * 4 / (4 + std::log(std::sinh(300) / 0.3)))).epsilon(1e-4));
}

/// A user's kernel.
struct Triangle {
  double operator()(VectorIn s, VectorIn t) const {
    return 3 * std::max(0.0, 1 - (std::abs(s[0] - t[0]) / 0.6));
  }
  static void add_gradient(VectorIn /*s*/, VectorIn /*t*/, double /*weight*/, VectorOut /*sum*/) {}
};

void check_against_dense(const AnyLikelihood& noise,
                         const std::function<double(VectorIn, VectorIn)>& kernel, int rows,
                         double tolerance) {
  const Dataset data =
      simulate({.formula = "1 + 2*x + sin(5*x)/3", .rows = rows, .noise = 0.1, .error_bars = true});
  const Eigen::VectorXd at =
      (data.x.array() - data.x.minCoeff()) / (data.x.maxCoeff() - data.x.minCoeff());
  Eigen::MatrixXd covariance = Eigen::MatrixXd::Identity(rows, rows);
  for (int i = 0; i < rows; ++i) {
    for (int j = 0; j < rows; ++j) covariance(i, j) += kernel(at.segment(i, 1), at.segment(j, 1));
  }
  const Eigen::LLT<Eigen::MatrixXd> root((0.01 * covariance).eval());
  const Eigen::VectorXd x = root.matrixL().solve(Eigen::VectorXd(data.x));
  const Eigen::VectorXd y = root.matrixL().solve(data.y);
  const double slope = x.dot(y) / x.squaredNorm();
  const double log_likelihood =
      -root.matrixLLT().diagonal().array().log().sum() -
      (0.5 * ((y - (slope * x)).squaredNorm() + (rows * std::log(2 * std::numbers::pi))));
  const FittedFormula fit =
      scored(
          data, {"a*x"},
          {.likelihood = noise, .evidence = [](const FitSummary& f) { return f.log_likelihood; }})
          .best();
  CHECK(fit.constants[0].value == Approx(slope).epsilon(tolerance));
  CHECK(*fit.constants[0].sd == Approx(1 / x.norm()).epsilon(tolerance));
  CHECK(fit.log_evidence == Approx(log_likelihood).epsilon(tolerance));
}

TEST_CASE("correlated noise agrees with generalised least squares") {
  check_against_dense(CorrelatedNoise(Triangle(), 0), Triangle(), 9, 1e-9);  // no row is forgotten
  check_against_dense(CorrelatedNoise(Matern12(0.05, 30), 0), Matern12(0.05, 30), 300, 0.01);
}

TEST_CASE("auto noise tells even, proportional and drifting scatter apart, and covers each") {
  const NoiseKind kind = GENERATE(NoiseKind::gaussian, NoiseKind::lognormal, NoiseKind::correlated);
  const auto draw = [&](std::uint64_t seed) {
    Dataset data{.names = {"x"}, .x = Eigen::VectorXd::LinSpaced(60, 1, 30)};
    data.y = 2 * data.x;
    Random random(seed);
    double error = random.normal();
    for (double& y : data.y) {
      error =
          kind == NoiseKind::correlated ? (0.8 * error) + (0.6 * random.normal()) : random.normal();
      y += 0.3 * error * (kind == NoiseKind::lognormal ? y / 3 : 1);
    }
    return data;
  };
  constexpr int runs = 30;
  double right = 0;
  double covered = 0;
  double covered_if_even = 0;
  for (int seed = 0; seed < runs; ++seed) {
    const Dataset data = draw(seed);
    const Posterior found = scored(data, {"a*x"}, {.likelihood = auto_noise(data)});
    right += probability_of(kind, found.noise_models()) / runs;
    const auto holds = [](const FittedConstant& a) {
      return std::abs(a.value - 2) < 1.65 * *a.sd ? 1.0 : 0.0;
    };
    covered += holds(found.best().constants[0]) / runs;
    covered_if_even += holds(scored(data, {"a*x"}).best().constants[0]) / runs;
  }
  CHECK(right > 0.75);
  CHECK(covered > 0.73);  // three standard errors below 0.9
  if (kind == NoiseKind::correlated) CHECK(covered_if_even < 0.73);
}

TEST_CASE("stray rows leave the fit to the others") {
  const Dataset clean = simulate({.formula = "3*exp(-x)", .rows = 24, .noise = 0.01});
  Dataset data = clean;
  data.y[5] = GENERATE(-999.0, 1e20, 0.0);
  data.y[17] += 0.4;
  std::vector<int> others(24);
  std::iota(others.begin(), others.end(), 0);
  std::erase_if(others, [](int row) { return row == 5 || row == 17; });
  const LikelihoodMixture noise({{GaussianNoise(), 1, 0.1}});
  const Posterior found = scored(data, {"a*exp(b*x)"}, {.likelihood = noise});
  const FittedConstant expected = scored(clean.subset(others), {"a*exp(b*x)"}).best().constants[1];
  CHECK(found.best().constants[1].value == Approx(expected.value));
  CHECK(*found.best().constants[1].sd == Approx(*expected.sd));
  CHECK_THAT(warnings_of(found), mentions("rows 6 (100%), 18 (100%)"));
}

TEST_CASE("pasted rows count once, but replicates and whole numbers all count") {
  const Dataset once = simulate({.formula = "3*x", .rows = 5});
  const Dataset twice = once.subset(std::vector{0, 1, 2, 3, 4, 0, 1, 2, 3, 4});
  CHECK(without_copied_rows(twice).y == once.y);
  CHECK_THAT(without_copied_rows(twice).notes.at(0), mentions("5 rows repeat"));
  Dataset replicates = twice;
  replicates.y.tail(2).array() += 0.1;
  CHECK(without_copied_rows(replicates).rows() == 10);
  Dataset pairs = once.subset(std::vector{0, 0, 1, 1, 2, 2, 3, 3, 4, 4});
  CHECK(without_copied_rows(pairs).given_rows ==
        std::vector<std::size_t>{0, 0, 1, 1, 2, 2, 3, 3, 4, 4});
  pairs.y = (pairs.y * 10).array().round() / 10;  // as a meter with one decimal reads them
  CHECK(without_copied_rows(pairs).rows() == 10);
  Dataset counts = twice;
  counts.y = counts.y.array().round();
  CHECK(without_copied_rows(counts).rows() == 10);
}

}  // namespace noise_test
