#include <support/catch.hpp>
#include <support/findings.hpp>
#include <support/simulate.hpp>
#include <sympost/model/arrays.hpp>
#include <sympost/posterior/prediction/student_mixture.hpp>

namespace prediction_test {
using namespace sympost;

Eigen::MatrixXd at(double x) { return Eigen::MatrixXd::Constant(1, 1, x); }

/// Formulas without constants, with stated probabilities and error bars of 1.
Posterior mixture_of(const std::vector<std::pair<double, std::string>>& parts) {
  Posterior::Contents contents{
      .vocabulary = std::make_shared<Vocabulary>(std::vector<std::string>{"x"}),
      .noise_models = {{.known = true, .level = 1}}};
  for (const auto& [probability, text] : parts) {
    contents.formulas.push_back({.probability = probability,
                                 .covariance_root = Eigen::MatrixXd(),
                                 .formula = read_formula(text, *contents.vocabulary),
                                 .vocabulary = contents.vocabulary});
  }
  return Posterior(std::move(contents));
}

TEST_CASE("a mixture's quantiles leave the right tails") {
  const std::array degrees{1.0, 4.0, 30.0, infinity};
  const double tail = GENERATE(0.25, 0.05, 0.0005);
  std::vector<detail::StudentTable> tables;
  tables.reserve(degrees.size());
  for (const double count : degrees) tables.emplace_back(count, tail);
  Random random(1);
  for (int trial = 0; trial < 200; ++trial) {
    std::vector<detail::StudentComponent> parts;
    parts.reserve(4);
    for (std::size_t k = 0; k < 4; ++k) {
      parts.push_back({0.4 - (0.1 * static_cast<double>(k)),
                       random.normal() * std::exp(2 * random.normal()),
                       std::exp(2 * random.normal()), &tables[k]});
    }
    for (const double side : {-1, 1}) {
      const double bound = detail::mixture_bound(parts, tail, side);
      double beyond = 0;
      for (std::size_t k = 0; k < 4; ++k) {
        beyond += parts[k].weight * cdf(detail::StudentDistribution(degrees[k]),
                                        side * (parts[k].centre - bound) / parts[k].scale);
      }
      REQUIRE(beyond == Approx(tail).epsilon(2e-4));
    }
  }
}

TEST_CASE("one line predicts the textbook intervals") {
  const Dataset data = simulate({.formula = "1 + 2*x", .rows = 12});
  const Posterior posterior = scored(data, {"a + b*x"});
  const Prediction prediction = posterior.predict(at(5), {.level = 0.95});
  const double leverage = (1.0 / 12) + (std::pow(5 - data.x.mean(), 2) /
                                        (data.x.array() - data.x.mean()).square().sum());
  const double reach = 2.228139 * posterior.best().rmse * std::sqrt(1.2);
  CHECK(prediction.mean[0] == Approx(posterior.best()({5.0})));
  CHECK(prediction.curve_upper[0] - prediction.mean[0] == Approx(reach * std::sqrt(leverage)));
  CHECK(prediction.mean[0] - prediction.lower[0] == Approx(reach * std::sqrt(1 + leverage)));
}

TEST_CASE("formulas without constants give a curve interval between their values") {
  const Prediction prediction =
      mixture_of({{0.6, "x"}, {0.37, "2*x"}, {0.03, "3*x"}}).predict(at(10));
  CHECK(prediction.mean[0] == Approx(14.3));
  CHECK(prediction.curve_lower[0] == 10);
  CHECK(prediction.curve_upper[0] == 20);
  CHECK(prediction.lower[0] == Approx(10 - 1.382994));  // 0.6 · Φ(−1.383) = 0.05
}

TEST_CASE("undefined formulas are left out, and a wild one does not ruin the mean") {
  const Posterior posterior =
      mixture_of({{0.7, "sqrt(x)"}, {0.298, "sqrt(x + 5)"}, {0.002, "exp(x)*sqrt(x)"}});
  const Prediction prediction = posterior.predict(Eigen::Vector3d(-1, -9, 400));
  CHECK(prediction.mean[0] == Approx(2));
  CHECK(prediction.undefined[0] == Approx(0.702));
  CHECK(std::isnan(prediction.mean[1] + prediction.lower[1]));
  CHECK(prediction.mean[2] == Approx(20).margin(0.1));
  CHECK(prediction.upper[2] == Approx(21.7).margin(0.1));
  REQUIRE(prediction.warnings.size() == 2);
  CHECK_THAT(prediction.warnings[0], mentions("first at row 2"));
}

struct DoubledNoise : GaussianNoise {
  static double log_density(double y, double mean, double scale) {
    return GaussianNoise::log_density(y, mean, 2 * scale);
  }
  static double weight(double /*y*/, double mean, double scale) { return information(mean, scale); }
  static double information(double /*mean*/, double scale) { return 0.25 / (scale * scale); }
};

TEST_CASE("intervals cover new measurements under each noise model") {
  const auto coverage = [](const AnyLikelihood& likelihood, double (*noise)(double, Random&)) {
    Random random(5);
    const auto draw = [&](int rows) {
      Dataset data = simulate({.formula = "2*x**2", .rows = rows, .noise = 0, .seed = random()});
      for (double& y : data.y) y += noise(y, random);
      return data;
    };
    double sum = 0;
    for (int set = 0; set < 40; ++set) {
      sum += test_errors(scored(draw(100), {"a*x**2"}, {.likelihood = likelihood}), draw(300))
                 .coverage;
    }
    return sum / 40;
  };
  const auto student = [](double, Random& random) {
    return 0.1 * random.normal() / std::sqrt(-std::log(random.uniform() * random.uniform()) / 2);
  };
  // One set's coverage has a standard deviation of about 0.03.
  const auto nominal = Approx(0.9).margin(3.5 * 0.03 / std::sqrt(40));
  CHECK(coverage(StudentNoise(4), student) == nominal);
  CHECK(coverage(RelativeNoise(), [](double y, Random& r) { return 0.05 * y * r.normal(); }) ==
        nominal);
  CHECK(coverage(DoubledNoise(), [](double, Random& r) { return 0.1 * r.normal(); }) == nominal);
}

TEST_CASE("new rows take their own error bars, or the median one") {
  Dataset data = simulate({.formula = "x", .rows = 3});
  data.sigma = to_matrix(std::array{9, 1, 2});
  const Posterior posterior = scored(data, {"x"});
  CHECK(posterior.predict(at(0)).upper[0] == Approx(2 * 1.644854));
  CHECK(posterior.predict(at(0), {.sigma = at(5)}).upper[0] == Approx(5 * 1.644854));
  CHECK_THAT(refusal([&] { return posterior.predict(at(0), {.sigma = at(-1)}); }),
             mentions("row 1"));
  CHECK_THAT(refusal([&] { return posterior.predict(at(0), {.level = 90}); }), mentions("level"));
  CHECK_THAT(refusal([&] { return posterior.predict(Eigen::MatrixXd(1, 2)); }), mentions("not 2"));
}

}  // namespace prediction_test
