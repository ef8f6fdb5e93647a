#include <Eigen/Cholesky>
#include <support/catch.hpp>
#include <sympost/core/math.hpp>
#include <sympost/core/random.hpp>
#include <sympost/core/storage.hpp>
#include <sympost/gaussian_process/gaussian_process.hpp>

namespace process_test {
using namespace sympost;
using Eigen::MatrixXd;
using Eigen::VectorXd;

MatrixXd normals(Eigen::Index rows, Eigen::Index columns, Random& random) {
  MatrixXd result(rows, columns);
  for (Eigen::Index i = 0; i < result.size(); ++i) result(i) = random.normal();
  return result;
}

MatrixXd covariance(const RBF& kernel, const MatrixXd& points, double noise) {
  MatrixXd result(points.cols(), points.cols());
  for (Eigen::Index i = 0; i < points.cols(); ++i) {
    for (Eigen::Index j = 0; j < points.cols(); ++j) {
      result(i, j) = kernel(points.col(i), points.col(j)) + (i == j ? noise * noise : 0);
    }
  }
  return result;
}

TEST_CASE("a process agrees with the dense formulas") {
  Random random(1);
  const RBF kernel(0.9, 2);
  const MatrixXd points = normals(2, 70, random);
  const VectorXd targets = normals(70, 1, random);
  const VectorXd x = normals(2, 1, random);
  const Eigen::LLT<MatrixXd> factor(covariance(kernel, points, 0.2));
  VectorXd k(70);
  for (Eigen::Index i = 0; i < k.size(); ++i) k[i] = kernel(x, points.col(i));

  for (const auto& [mean, offset] : {std::pair(PriorMean::zero, 0.0),
                                     {PriorMean::constant, 3.0},
                                     {PriorMean::average, targets.mean()},
                                     {PriorMean::maximum, targets.maxCoeff()}}) {
    GaussianProcess process(
        kernel, {.mean = mean, .constant = mean == PriorMean::constant ? 3.0 : 0, .noise = 0.2});
    process.fit(points, targets);
    const VectorXd residuals = targets.array() - offset;
    const VectorXd weights = factor.solve(residuals);
    CHECK(process.predict(x).mean == Approx(offset + k.dot(weights)));
    CHECK(process.predict(x).sd == Approx(std::sqrt(2 - k.dot(factor.solve(k)))));
    CHECK(process.predict(Eigen::Vector2d(99, 0)).mean == Approx(offset).margin(1e-12));
    CHECK(process.log_marginal_likelihood() ==
          Approx((-residuals.dot(weights) / 2) - factor.matrixLLT().diagonal().array().log().sum() -
                 (35 * std::log(2 * std::numbers::pi))));
  }
}

TEST_CASE("learning recovers the hyperparameters behind simulated data") {
  Random random(2);
  const RBF truth(Eigen::Vector2d(0.5, 2), 4);
  const MatrixXd points = normals(2, 150, random);
  const MatrixXd root = covariance(truth, points, 0.1).llt().matrixL();
  const VectorXd targets = root.lazyProduct(normals(150, 1, random));
  GaussianProcess known(truth, {.mean = PriorMean::zero, .noise = 0.1});
  known.fit(points, targets);
  GaussianProcess process(RBF(Eigen::Vector2d(1, 1)), {.mean = PriorMean::zero, .noise = 0.5});
  process.fit(points, targets);

  SECTION("with the noise") {
    process.learn();
    // Twice the gain over the truth is χ² with 4 degrees of freedom, below 18.5 in 99.9% of cases.
    const double gain = process.log_marginal_likelihood() - known.log_marginal_likelihood();
    CHECK(gain > 0);
    CHECK(2 * gain < 18.5);
    CHECK(process.kernel().length(0) == Approx(0.5).epsilon(0.3));
    CHECK(process.kernel().length(1) == Approx(2).epsilon(0.3));
    CHECK(process.noise() == Approx(0.1).epsilon(0.3));
  }
  SECTION("with fixed noise") {
    const double before = process.log_marginal_likelihood();
    process.learn({.noise = false});
    CHECK(process.log_marginal_likelihood() > before);
    CHECK(process.noise() == Approx(0.5));
  }
}

TEST_CASE("a default process learns a table in any units, and covers new measurements") {
  // Simulated: inputs that repeat, of very different sizes, and one that is of no use.
  Random random(3);
  MatrixXd points = normals(3, 2100, random);
  VectorXd targets(points.cols());
  for (Eigen::Index i = 0; i < points.cols(); ++i) {
    const double level = std::round(2 * points(0, i));
    targets[i] =
        5000 + (900 * std::sin(level / 2)) + (400 * points(1, i)) + (200 * random.normal());
    points.col(i) = Eigen::Vector3d(1e4 * level, 1e-4 * points(1, i), points(2, i));
  }
  GaussianProcess process(RBF(), {.standardize = GENERATE(false, true)});
  process.fit(points.leftCols(100), targets.head(100));
  const auto coverage = [&](const auto& learned) {
    const auto batch = learned.predict_batch(points.rightCols(2000));
    const VectorXd errors = (targets.tail(2000) - batch.mean).cwiseQuotient(batch.measurement_sd);
    return static_cast<double>((errors.array().abs() < 1.645).count()) / 2000;
  };

  // That the lengths were left open is stored too.
  Writer writer({"process"});
  writer(process);
  const std::string bytes = std::move(writer).finish();
  GaussianProcess loaded(RBF(1));
  Reader(bytes, {"process"}, "memory")(loaded);

  auto plain = process;
  const LearningStatus status = loaded.learn();
  CHECK(status.converged());
  CHECK(status.log_marginal_likelihood == loaded.log_marginal_likelihood());
  CHECK(status.log_marginal_likelihood > plain.learn({.restarts = 0}).log_marginal_likelihood + 50);
  CHECK(plain.hyperparameters().size() == 3);
  // The noise's estimate has a relative standard error of 1/√200, which moves coverage by 0.024.
  CHECK(loaded.measurement_noise() == Approx(200).epsilon(0.21));
  CHECK(coverage(loaded) == Approx(0.9).margin(0.075));
  CHECK(process.learn({.evaluations = 2}).outcome == LearningOutcome::out_of_evaluations);
}

TEST_CASE("a periodic kernel finds its period beside a trend, and extrapolates") {
  Random random(4);
  const auto curve = [](double t) {
    return (0.002 * t) + std::exp(std::sin(2 * std::numbers::pi * t / 73));
  };
  GaussianProcess process(RBF() + Periodic());
  for (int i = 0; i < 80; ++i) {
    const double t = random.uniform(0, 1000);
    process.add(VectorXd::Constant(1, t), curve(t) + (0.1 * random.normal()));
  }
  CHECK(process.learn().converged());
  CHECK(process.kernel().right().period() == Approx(73).epsilon(0.005));
  CHECK(process.predict(VectorXd::Constant(1, 1100)).mean == Approx(curve(1100)).margin(0.3));
}

TEST_CASE("a process copes with no data, repeated points and no noise") {
  GaussianProcess process(RBF(1, 4), {.noise = 0});
  const VectorXd x = Eigen::Vector2d(1, 2);
  CHECK(process.predict(x).sd == Approx(2));
  for (int i = 0; i < 40; ++i) process.add(x, 5);
  CHECK(process.learn().outcome == LearningOutcome::nothing_to_learn);
  process.add(Eigen::Vector2d(0, 2), 7);
  process.learn();
  CHECK(process.noise() == 0);
  CHECK(process.predict(x).mean == Approx(5));
  CHECK(process.predict(x).sd < 1e-3);
}

TEST_CASE("a process refuses bad input and stays as it was") {
  GaussianProcess process(RBF(Eigen::Vector2d(1, 1)));
  CHECK_THAT(refusal([] { return RBF(0); }), mentions("length scale"));
  CHECK_THAT(refusal([] { return GaussianProcess(RBF(), {.noise = -1}); }), mentions("noise"));
  CHECK_THAT(refusal([&] { process.add(VectorXd::Zero(3), 1); }), mentions("2 length scales"));
  process.add(VectorXd::Zero(2), 1);
  CHECK_THAT(refusal([&] { process.add(VectorXd::Zero(2), infinity); }), mentions("finite"));
  CHECK_THAT(refusal([&] { return process.predict(VectorXd::Zero(3)); }), mentions("dimension 3"));
  CHECK_THAT(refusal([&] { process.fit(MatrixXd::Zero(2, 3), VectorXd::Zero(2)); }),
             mentions("one target"));
  CHECK_THAT(refusal([&] { return process.predict_batch(MatrixXd::Zero(3, 2)); }),
             mentions("dimension 3"));
  CHECK_THAT(refusal([&] { return process.learn({.restarts = -1}); }), mentions("restarts"));
  CHECK(process.size() == 1);
}

}  // namespace process_test
