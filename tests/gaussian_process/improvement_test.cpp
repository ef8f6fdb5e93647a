#include <algorithm>
#include <cmath>
#include <numbers>
#include <set>
#include <support/catch.hpp>
#include <sympost/gaussian_process/expected_improvement.hpp>

namespace improvement_test {
using namespace sympost;
using Eigen::Vector2d;
using Eigen::VectorXd;
using std::numbers::pi;

/// Its three minima have the value 5/(4π).
double branin(const VectorXd& x) {
  const double valley = x[1] - (5.1 * x[0] * x[0] / (4 * pi * pi)) + (5 * x[0] / pi) - 6;
  return (valley * valley) + (10 * (1 - (1 / (8 * pi))) * std::cos(x[0])) + 10;
}

double bowl(const VectorXd& x) { return (x - Vector2d(0.3, 0.6)).squaredNorm(); }

ImprovementOptions unit_square(int evaluations, std::uint64_t seed = 1) {
  return {
      .lower = Vector2d(0, 0), .upper = Vector2d(1, 1), .evaluations = evaluations, .seed = seed};
}

TEST_CASE("expected improvement is the integral that defines it") {
  constexpr double best = 1.5;
  constexpr double sd = 0.7;
  for (const double mean : {-2.0, 1.0, 1.5, 3.0, 15.0}) {
    constexpr double step = 1e-4;
    double integral = 0;
    for (int i = 0; i < 100'000; ++i) {
      const double gain = (i + 0.5) * step;
      const double z = (best - gain - mean) / sd;
      integral += gain * std::exp(-z * z / 2) / (sd * std::sqrt(2 * pi)) * step;
    }
    CHECK(expected_improvement(mean, sd, best) / integral == Approx(1).epsilon(1e-5));
  }
  CHECK(expected_improvement(1, 0, 3) == 2);
  CHECK(expected_improvement(3, 0, 1) == 0);
  CHECK(expected_improvement(1, 1e-320, 3) == 2);
  CHECK(expected_improvement(1e6, 1, 0) == 0);
  CHECK_THAT(refusal([] { return expected_improvement(0, -1, 0); }), mentions("sd"));
}

TEST_CASE("expected improvement finds a minimum of Branin's function in 40 evaluations") {
  // Uniform points come this close once in 1,000.
  for (std::uint64_t seed = 1; seed <= 3; ++seed) {
    const auto result = minimize_by_expected_improvement(
        branin, {.lower = Vector2d(-5, 0), .upper = Vector2d(10, 15), .seed = seed});
    REQUIRE(result.values.size() == 40);
    CHECK(branin(result.best) < (5 / (4 * pi)) + 0.05);
    CHECK(result.estimate == Approx(branin(result.best)).margin(0.05));
  }
}

TEST_CASE("under noise, the estimate is nearer the truth than the lowest value") {
  double estimated = 0;
  double lucky = 0;
  for (std::uint64_t seed = 1; seed <= 3; ++seed) {
    Random random(seed, 1);
    const auto result = minimize_by_expected_improvement(
        [&](const VectorXd& x) { return bowl(x) + (0.05 * random.normal()); },
        unit_square(40, seed));
    CHECK(bowl(result.best) < 0.05);
    estimated += std::abs(result.estimate - bowl(result.best));
    lucky += std::abs(std::ranges::min(result.values));
  }
  CHECK(estimated < lucky / 2);
}

TEST_CASE("the first points fill a Latin hypercube, and none leaves the box") {
  const ImprovementOptions options{
      .lower = Vector2d(-1, 0.1), .upper = Vector2d(4, 0.3), .evaluations = 12, .initial = 5};
  const auto slope = [](const VectorXd& x) { return x[0] - (20 * x[1]); };
  const auto result = minimize_by_expected_improvement(slope, options);
  std::set<double> slices;
  for (int i = 0; i < 5; ++i) slices.insert(std::floor(result.points[i][0]));
  CHECK(slices == std::set<double>{-1, 0, 1, 2, 3});
  for (const VectorXd& x : result.points) {
    CHECK(((x - options.lower).minCoeff() >= 0 && (options.upper - x).minCoeff() >= 0));
  }
  CHECK(slope(result.best) == Approx(-7).margin(0.01));
  CHECK(minimize_by_expected_improvement(slope, options).values == result.values);
}

TEST_CASE("a minimisation survives failures and flat values, and can be stopped") {
  const auto partial = [](const VectorXd& x) { return x[0] > 0.7 ? not_a_number : bowl(x); };
  CHECK(bowl(minimize_by_expected_improvement(partial, unit_square(25)).best) < 0.01);
  const auto constant = [](double value) {
    return minimize_by_expected_improvement([=](const VectorXd&) { return value; },
                                            unit_square(10));
  };
  CHECK(constant(2).estimate == Approx(2));
  CHECK(std::isnan(constant(infinity).estimate));
  CHECK(constant(infinity).best.size() == 0);

  ImprovementOptions options = unit_square(10);
  options.progress = [](const Progress& progress) { return progress.done < 3; };
  CHECK(minimize_by_expected_improvement(bowl, options).points.size() == 3);
}

TEST_CASE("a minimisation refuses bad options") {
  const auto message = [](const ImprovementOptions& options) {
    return refusal([&] { return minimize_by_expected_improvement(bowl, options); });
  };
  CHECK_THAT(message({}), mentions("each dimension"));
  CHECK_THAT(message({.lower = Vector2d(0, 1), .upper = Vector2d(1, 1)}), mentions("below"));
  CHECK_THAT(message({.lower = Vector2d(0, 0), .upper = Vector2d(1, infinity)}),
             mentions("finite"));
  CHECK_THAT(message(unit_square(0)), mentions("evaluations"));
}

}  // namespace improvement_test
