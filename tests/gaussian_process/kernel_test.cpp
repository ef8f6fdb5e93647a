#include <support/catch.hpp>
#include <sympost/core/random.hpp>
#include <sympost/core/storage.hpp>
#include <sympost/gaussian_process/gaussian_process.hpp>

namespace kernel_test {
using namespace sympost;
using Eigen::MatrixXd;
using Eigen::VectorXd;

/// A user's kernel: no hyperparameters, no tiles, and k(x, x) varies.
struct Linear {
  double operator()(VectorIn x, VectorIn y) const { return 1 + x.dot(y); }
  static void add_gradient(VectorIn /*x*/, VectorIn y, double weight, VectorOut gradient) {
    gradient += weight * y;
  }
};

struct NoGradient {
  double operator()(VectorIn x, VectorIn y) const { return x.dot(y); }
};

static_assert(CovarianceKernel<Linear> && !LearnableKernel<Linear>);
static_assert(!CovarianceKernel<NoGradient>);
static_assert(detail::TiledKernel<decltype(RBF() + (RBF() * Matern32()))>);

const VectorXd lengths = Eigen::Vector3d(0.8, 1.3, 2.1);

using Tiled = decltype(RBF() + (Matern52() * RBF()));
using Mixed = decltype((Linear() * Matern32()) + Linear());

template <class Kernel>
Kernel example(bool isotropic) {
  if constexpr (std::same_as<Kernel, Tiled>) {
    return RBF(3, 0.4) + (example<Matern52>(isotropic) * RBF(2, 0.7));
  } else if constexpr (std::same_as<Kernel, Mixed>) {
    return (Linear() * example<Matern32>(isotropic)) + Linear();
  } else if constexpr (std::same_as<Kernel, Periodic>) {
    return Periodic(2.3, 1.2, 1.7);
  } else {
    return isotropic ? Kernel(1.2, 1.7) : Kernel(lengths, 1.7);
  }
}

void check_gradient(const std::function<double(const VectorXd&)>& function, VectorXd x,
                    const VectorXd& gradient) {
  constexpr double h = 1e-5;
  REQUIRE(gradient.size() == x.size());
  for (Eigen::Index i = 0; i < x.size(); ++i) {
    x[i] += h;
    const double above = function(x);
    x[i] -= 2 * h;
    CHECK(gradient[i] == Approx((above - function(x)) / (2 * h)).epsilon(1e-6).margin(1e-7));
    x[i] += h;
  }
}

TEMPLATE_TEST_CASE("a kernel and its process are consistent", "", RBF, Matern32, Matern52,
                   RationalQuadratic, Tiled, Mixed, Periodic) {
  const auto kernel = example<TestType>(GENERATE(true, false));
  Random random(3);
  MatrixXd points(3, 37);
  VectorXd targets(points.cols());
  for (Eigen::Index i = 0; i < points.size(); ++i) points(i) = random.normal();
  for (double& target : targets) target = 4 + (2 * random.normal());
  const VectorXd x = Eigen::Vector3d(0.3, -0.4, 0.9);
  const VectorXd y = points.col(0);
  GaussianProcess process(kernel, {.noise = 0.3, .standardize = true});
  process.fit(points, targets);

  SECTION("the kernel's gradients") {
    CHECK(kernel(x, y) == Approx(kernel(y, x)));
    for (const VectorXd& at : {x, y}) {
      VectorXd gradient = VectorXd::Ones(3);
      kernel.add_gradient(at, y, 2, gradient);
      check_gradient([&](const VectorXd& z) { return (2 * kernel(z, y)) + z.sum(); }, at, gradient);
    }
    VectorXd gradient = VectorXd::Zero(kernel.parameters().size());
    kernel.add_parameter_gradient(x, y, 1, gradient);
    const auto at = [&, copy = kernel](const VectorXd& parameters) mutable {
      copy.set_parameters(parameters);
      return copy(x, y);
    };
    check_gradient(at, kernel.parameters(), gradient);
  }

  SECTION("the process's gradients") {
    const auto prediction = process.predict(x);
    check_gradient([&](const VectorXd& z) { return process.predict(z).mean; }, x,
                   prediction.mean_gradient);
    check_gradient([&](const VectorXd& z) { return process.predict(z).sd; }, x,
                   prediction.sd_gradient);
    const auto at = [copy = process](const VectorXd& values) mutable {
      copy.set_hyperparameters(values);
      return copy.log_marginal_likelihood();
    };
    check_gradient(at, process.hyperparameters(), process.log_marginal_likelihood_gradient());
  }

  SECTION("a batch of predictions") {
    const MatrixXd others = 0.9 * points;
    const auto batch = process.predict_batch(others);
    for (Eigen::Index i = 0; i < others.cols(); ++i) {
      const auto single = process.predict(others.col(i));
      CHECK(batch.mean[i] == Approx(single.mean));
      CHECK(batch.sd[i] == Approx(single.sd));
      CHECK(batch.measurement_sd[i] == Approx(single.measurement_sd));
    }
  }

  SECTION("adding points one by one, and loading, give the batch fit") {
    GaussianProcess grown(kernel, {.noise = 0.3, .standardize = true});
    for (Eigen::Index i = 0; i < points.cols(); ++i) grown.add(points.col(i), targets[i]);
    Writer writer({"process"});
    writer(grown);
    const std::string bytes = std::move(writer).finish();
    GaussianProcess<TestType> loaded;
    Reader(bytes, {"process"}, "memory")(loaded);
    CHECK(grown.predict(x).mean == Approx(process.predict(x).mean).epsilon(1e-12));
    CHECK(grown.predict(x).sd == Approx(process.predict(x).sd).epsilon(1e-12));
    CHECK(loaded.predict(x).mean == grown.predict(x).mean);
    CHECK(loaded.predict(x).sd == grown.predict(x).sd);
  }
}

TEST_CASE("kernels have their textbook values") {
  const VectorXd x = Eigen::Vector2d(1, 1);
  const VectorXd y = Eigen::Vector2d(4, 5);  // at distance 5
  CHECK(RBF(5, 2)(x, y) == Approx(2 * 0.60653066));
  CHECK(Matern32(5)(x, y) == Approx(0.48335772));
  CHECK(Matern52(5)(x, y) == Approx(0.52399411));
  CHECK(RationalQuadratic(5, 1, {.alpha = 2})(x, y) == Approx(0.64));
  CHECK(RBF(Eigen::Vector2d(3, 2))(x, y) == Approx(std::exp(-2.5)));
  CHECK(Periodic(12, 2)(x, y) == Approx(std::exp(-2 * (0.5 + 0.75) / 4)));
  CHECK((RBF(5) + Linear())(x, y) == Approx(10.60653066));
  CHECK((RBF(5) * Linear())(x, y) == Approx(6.0653066));
}

}  // namespace kernel_test
