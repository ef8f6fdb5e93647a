#include <support/catch.hpp>
#include <support/findings.hpp>
#include <support/simulate.hpp>
#include <sympost/io/json.hpp>

namespace sampled_constants_test {
using namespace sympost;

/// A density over two constants on a grid.
struct Grid {
  struct Point {
    double a;
    double k;
    double mass;
  };
  std::vector<Point> points;
  double total = 0;

  Grid(ParameterRange a, ParameterRange k, const auto& density) {
    constexpr int steps = 400;
    const double da = (a.upper - a.lower) / steps;
    const double dk = (k.upper - k.lower) / steps;
    for (int i = 0; i < steps; ++i) {
      for (int j = 0; j < steps; ++j) {
        Point& point =
            points.emplace_back(Point{a.lower + ((i + 0.5) * da), k.lower + ((j + 0.5) * dk), 0});
        total += point.mass = density(point.a, point.k) * da * dk;
      }
    }
  }

  [[nodiscard]] double mean(const auto& function) const {
    double sum = 0;
    for (const auto& [a, k, mass] : points) sum += mass * static_cast<double>(function(a, k));
    return sum / total;
  }

  /// Whether the 95% intervals leave about 2.5% on each side.
  [[nodiscard]] bool agrees_with(const FittedFormula& fitted) const {
    const FittedConstant& first = fitted.constants[0];
    const FittedConstant& second = fitted.constants[1];
    return std::ranges::all_of(std::array{mean([&](double a, double) { return a < first.lower; }),
                                          mean([&](double a, double) { return a > first.upper; }),
                                          mean([&](double, double k) { return k < second.lower; }),
                                          mean([&](double, double k) { return k > second.upper; })},
                               [](double tail) { return std::abs(tail - 0.025) < 0.01; });
  }
};

double rise(double a, double k, double x) { return -a * std::expm1(-k * x); }

struct WithoutGradient {
  static std::string name() { return "opaque"; }
  static Eigen::VectorXd predict(const Curve& f, const Eigen::MatrixXd& x) { return f(x); }
};

TEST_CASE("a skewed posterior has quadrature's intervals, evidence and predictions") {
  const Dataset data = simulate(
      {.formula = "20*(1 - exp(-0.5*x))", .rows = 6, .noise = 2, .high = 5, .error_bars = true});
  Scoring scoring{
      .constants = {{"a", ConstantPrior::uniform(0, 60)}, {"k", ConstantPrior::lognormal(-1, 1)}}};
  if (GENERATE(false, true)) scoring.forward = WithoutGradient();
  const Grid grid({0, 60}, {0, 4}, [&](double a, double k) {
    double sum = GaussianNoise::log_density(std::log(k), -1, 1) - std::log(60 * k);
    for (Eigen::Index i = 0; i < 6; ++i)
      sum += GaussianNoise::log_density(data.y[i], rise(a, k, data.x(i, 0)), 2);
    return std::exp(sum);
  });
  const Posterior posterior = scored(data, {"a*(1 - exp(-k*x))"}, scoring);
  CHECK(grid.agrees_with(posterior.best()));
  CHECK(posterior.best().log_evidence == Approx(std::log(grid.total)).margin(0.08));
  CHECK_FALSE(grid.agrees_with(
      scored(data, {"a*(1 - exp(-k*x))"}, scoring, {}, {.linearise = true}).best()));

  const Eigen::MatrixXd far = Eigen::MatrixXd::Constant(1, 1, 12);
  const Prediction next = posterior.predict(far);
  const auto above = [&](double level, double noise) {
    return grid.mean([&](double a, double k) {
      return std::erfc((level - rise(a, k, 12)) / (noise * std::numbers::sqrt2)) / 2;
    });
  };
  CHECK(above(next.curve_upper[0], 1e-6) == Approx(0.05).margin(0.025));
  CHECK(above(next.lower[0], 2) == Approx(0.95).margin(0.02));
  CHECK(above(next.median[0], 2) == Approx(0.5).margin(0.06));
  CHECK(read_result(to_json(posterior), "result", {}, scoring.forward).predict(far).upper ==
        next.upper);
}

TEST_CASE("without priors, the intervals do not depend on the spelling") {
  const Dataset data = simulate({.formula = "5*exp(-0.9*x)", .rows = 7, .noise = 0.3});
  const Grid grid({0, 40}, {-0.5, 5}, [&](double a, double k) {
    const Eigen::ArrayXd x = data.x.col(0);
    const Eigen::ArrayXd by_a = (-k * x).exp();
    const Eigen::ArrayXd by_k = a * x * by_a;
    const double volume =
        (by_a.square().sum() * by_k.square().sum()) - std::pow((by_a * by_k).sum(), 2);
    return std::sqrt(volume) * std::pow((data.y.array() - a * by_a).square().sum(), -3.5);
  });
  const Scoring plain{.scales = std::nullopt};
  const Posterior posterior = scored(data, {"a*exp(-k*x)"}, plain);
  CHECK(grid.agrees_with(posterior.best()));
  FittedFormula other = scored(data, {"exp(b - k*x)"}, plain).best();
  CHECK(other.log_evidence == Approx(posterior.best().log_evidence).margin(0.08));
  other.constants[0].lower = std::exp(*other.constants[0].lower);
  other.constants[0].upper = std::exp(*other.constants[0].upper);
  CHECK(grid.agrees_with(other));
  CHECK(scored(data, {"a*exp(-k*x)"}, plain, {}, {.threads = 1}).best().log_evidence ==
        posterior.best().log_evidence);
}

TEST_CASE("under Student's noise the level is integrated out") {
  const Dataset data = simulate({.formula = "1 + 2*x", .rows = 5, .noise = 0.3});
  const StudentNoise noise(2);
  const Grid grid({-6, 8}, {-2, 6}, [&](double a, double k) {
    double sum = 0;
    for (int step = -10; step < 8; ++step) {
      const double level = std::exp(step / 2.0);
      const Eigen::ArrayXd z = (data.y.array() - a - k * data.x.col(0).array()) / level;
      sum += std::pow((1 + z.square() / 2).prod(), -1.5) / std::pow(level, 5);
    }
    return sum;
  });
  CHECK(grid.agrees_with(scored(data, {"a + k*x"}, {.likelihood = noise}).best()));
}

TEST_CASE("a Gaussian posterior is not sampled, and still has draws") {
  const Posterior posterior =
      scored(simulate({.formula = "2*exp(-0.7*x)", .rows = 12, .noise = 0.001}), {"a*exp(-k*x)"});
  const FittedConstant& rate = posterior.best().constants[1];
  CHECK_FALSE(posterior.best().sample);
  const Eigen::MatrixXd draws = posterior.draws().coordinate(1);
  CHECK(static_cast<double>((draws.array() > *rate.upper).count()) / 4000 ==
        Approx(0.025).margin(0.008));
}

}  // namespace sampled_constants_test
