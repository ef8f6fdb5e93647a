#include <Eigen/Cholesky>
#include <support/catch.hpp>
#include <support/simulate.hpp>
#include <sympost/formula/canonical.hpp>
#include <sympost/model/least_squares/inherit.hpp>

namespace scorer_test {
using namespace sympost;

struct Fitted {
  Fitted(const Dataset& data, const std::string& text, const Scoring& scoring = {})
      : vocabulary(data.names),
        formula(read_formula(text, vocabulary)),
        scorer(data, vocabulary, scoring) {
    Random random(1);
    score = scorer.score(formula, Effort::thorough(), random, space);
    values = formula.constants();
  }
  auto covariance() { return scorer.covariance(formula, score, space); }

  Vocabulary vocabulary;
  Formula formula;
  Scorer scorer;
  ScorerWorkspace space;
  Score score;
  std::vector<double> values;
};

TEST_CASE("linear constants and their covariance match the normal equations") {
  const int rows = GENERATE(7, 200, 700);
  Dataset data = simulate({.formula = "2 - 3*x + sin(x)/x", .rows = rows});
  data.sigma = Eigen::VectorXd::LinSpaced(rows, 0.01, 1);
  Fitted fit(data, "a - (b*x - c*sin(x)/x) + x**2");
  const Eigen::ArrayXd x = data.x.col(0);
  Eigen::MatrixXd design(rows, 3);
  design << x.pow(0), -x, x.sin() / x;
  design.array().colwise() /= data.sigma.array();
  const Eigen::VectorXd target = (data.y.array() - x.square()) / data.sigma.array();
  const Eigen::MatrixXd normal = design.transpose().lazyProduct(design);
  const Eigen::VectorXd expected =
      normal.llt().solve(design.transpose().lazyProduct(target).eval());
  for (int k = 0; k < 3; ++k) CHECK(fit.values[k] == Approx(expected[k]).epsilon(1e-7));
  CHECK(fit.score.rank == 3);
  const Eigen::MatrixXd root = fit.covariance().root;
  CHECK(root.transpose().lazyProduct(normal).eval().lazyProduct(root).isIdentity(1e-6));
}

TEST_CASE("nonlinear constants are found from starts that suit the units") {
  const auto [truth, form, low, high] = GENERATE(table<std::string, std::string, double, double>({
      {"7.3*exp(-0.62*x) + 1.1", "const*exp(const*x) + const", 0, 8},
      {"2e7*exp(-6200/x)", "const*exp(const/x)", 280, 420},
      {"40*x/(3e-9 + x)", "const*x/(const + x)", 0, 1e-8},
      {"3*x**0.41", "const*x**const", 0, 30},
      {"2*sin(1.7*x + 1)", "const*sin(const*x + const)", 0, 6},
      {"1/sqrt(1 - x**2/1e17)", "const/sqrt(1 + const*x**2)", 1e7, 3e8},
      {"9/(1 + exp(5 - 1.3*x))", "a/(1 + exp(b - c*x))", 0, 10},
  }));
  const Dataset data = simulate({.formula = truth, .noise = 0, .low = low, .high = high});
  INFO(form);
  CHECK(Fitted(data, form).score.rss <= 1.01e-20 * data.y.squaredNorm());
}

TEST_CASE("a fixed g-prior gives the exact marginal likelihood") {
  const bool known = GENERATE(true, false);
  const Dataset data = simulate({.formula = "1 + x", .rows = 9, .noise = 0.4, .error_bars = known});
  const double g = 7;
  // Marginally, y is Gaussian with covariance σ²(I + g·H), where H projects onto the design.
  const auto exact = [&](int columns) {
    Eigen::MatrixXd design(9, columns);
    for (int j = 0; j < columns; ++j) design.col(j) = data.x.col(0).array().pow(j);
    const Eigen::MatrixXd solved =
        (design.transpose() * design).eval().llt().solve(design.transpose().eval());
    const Eigen::LLT<Eigen::MatrixXd> factor(Eigen::MatrixXd::Identity(9, 9) + g * design * solved);
    const double squares = data.y.dot(factor.solve(data.y));
    return -std::log(factor.matrixLLT().diagonal().prod()) -
           (known ? squares / 0.32 : 4.5 * std::log(squares));
  };
  const auto ours = [&](const char* text) {
    return Fitted(data, text, {.evidence = FixedGPrior{g}}).score.log_evidence;
  };
  CHECK(ours("a + b*x + c*x**2") - ours("a") == Approx(exact(3) - exact(1)));
}

TEST_CASE("the default evidence ignores units and offsets, and charges for junk") {
  const Dataset data = simulate({.formula = "3 + 2*x", .rows = 12});
  const auto odds = [](const Dataset& d) {
    return Fitted(d, "a + b*x").score.log_evidence -
           Fitted(d, "a + b*x + c*exp(d*x)").score.log_evidence;
  };
  CHECK(odds(data) > 3);
  for (const double scale : {1e-30, 1e30}) {
    Dataset scaled = data;
    scaled.y *= scale;
    scaled.x /= scale;
    CHECK(odds(scaled) == Approx(odds(data)).margin(0.01));
  }
  Dataset shifted = data;
  shifted.y.array() += 1e4;
  CHECK(odds(shifted) == Approx(odds(data)).margin(0.01));
  const Dataset noise = simulate({.formula = "0", .rows = 200, .noise = 1});
  CHECK(Fitted(noise, "a").score.log_evidence > Fitted(noise, "a + b*x").score.log_evidence + 1);
}

TEST_CASE("undefined and interpolating formulas have no evidence") {
  const Dataset data = simulate({.formula = "x", .rows = 3, .low = -1, .high = -0.1});
  CHECK_FALSE(Fitted(data, "a*log(x)").score.finite());
  CHECK_FALSE(Fitted(data, "a + b*x + c*x**2").score.finite());
  CHECK(Fitted(data, "a*b*c*x").score.finite());
}

TEST_CASE("redundant constants are counted once, and flagged") {
  Fitted fit(simulate({.formula = "2*exp(-x)"}), "a*exp(b*x + c)");
  CHECK(fit.score.rank == 2);
  CHECK(fit.covariance().identified == std::vector{false, true, false});
}

TEST_CASE("bounds hold, and a normal prior gives the conjugate posterior and evidence") {
  const Dataset data = simulate({.formula = "2*x", .rows = 5, .noise = 1, .error_bars = true});
  CHECK(
      Fitted(data, "a*x + b", {.constants = {{"a", ConstantPrior::bounded(-5, 0.25)}}}).values[0] ==
      0.25);
  Fitted fit(data, "a*x", {.constants = {{"a", ConstantPrior::normal(1, 0.3)}}});
  const Eigen::VectorXd x = data.x.col(0);
  const double precision = x.squaredNorm() + (1 / 0.09);
  CHECK(fit.values[0] == Approx((x.dot(data.y) + (1 / 0.09)) / precision));
  CHECK(std::abs(fit.covariance().root(0, 0)) == Approx(1 / std::sqrt(precision)));
  double integral = 0;
  for (int step = -2000; step < 4000; ++step) {
    const double a = step * 1e-3;
    double log_density = GaussianNoise::log_density(a, 1, 0.3);
    for (int i = 0; i < 5; ++i) log_density += GaussianNoise::log_density(data.y[i], a * x[i], 1);
    integral += 1e-3 * std::exp(log_density);
  }
  CHECK(fit.score.log_evidence == Approx(std::log(integral)));
  CHECK_THAT(refusal([&] { return Fitted(data, "a*x", {.constants = {{"K", {}}}}); }),
             mentions("'K'"));
}

TEST_CASE("bounds renormalise the prior that they cut") {
  const Dataset data = simulate({.formula = "2*x", .error_bars = true});
  const auto gain = [&](const ConstantPrior& whole, double lower) {
    ConstantPrior cut = whole;
    cut.lower = lower;
    return Fitted(data, "a*x", {.constants = {{"a", cut}}}).score.log_evidence -
           Fitted(data, "a*x", {.constants = {{"a", whole}}}).score.log_evidence;
  };
  CHECK(gain(ConstantPrior::normal(0, 3), 0) == Approx(std::log(2)));
  CHECK(gain(ConstantPrior::lognormal(0, 3), 1) == Approx(std::log(2)));
  CHECK(gain(ConstantPrior::uniform(-5, 3), 1) == Approx(std::log(4)));
}

TEST_CASE("Student noise passes outliers by, and relative noise weighs by size") {
  Dataset data = simulate({.formula = "2*x"});
  data.y[3] += 40;
  CHECK(std::abs(Fitted(data, "a*x").values[0] - 2) > 0.1);
  CHECK(Fitted(data, "a*x", {.likelihood = StudentNoise()}).values[0] == Approx(2).margin(0.02));
  const double mean_ratio = (data.y.array() / data.x.col(0).array()).mean();
  CHECK(Fitted(data, "a*x", {.likelihood = RelativeNoise()}).values[0] == Approx(mean_ratio));
}

TEST_CASE("the general likelihood path agrees with the Gaussian closed form") {
  struct Disguised : GaussianNoise {};
  const Dataset data = simulate({.formula = "2*exp(-x) + 1", .error_bars = GENERATE(true, false)});
  CHECK(Fitted(data, "a*exp(b*x) + c", {.likelihood = Disguised()}).score.log_evidence ==
        Approx(Fitted(data, "a*exp(b*x) + c").score.log_evidence));
}

TEST_CASE("a child inherits the constants that keep their role") {
  Vocabulary vocabulary({"x", "y"});
  Formula parent = read_formula("const*exp(const*x) + sin(const*x)*K", vocabulary);
  parent.set_constants(std::array{1.0, 2.0, 3.0, 4.0});
  Formula child = read_formula("K + sin(const*x) + y*exp(const*x) + exp(const*y)", vocabulary);
  inherit_constants(parent, child);
  CHECK(to_text(child, vocabulary) == "4.0 + sin(3.0*x) + y*exp(2.0*x) + exp(k3*y)");
}

}  // namespace scorer_test
