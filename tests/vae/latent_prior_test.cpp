#include <support/catch.hpp>
#include <sympost/vae/latent_prior.hpp>

#include "fixtures.hpp"

namespace latent_prior_test {

using namespace vae_fixtures;

std::vector<Encoding> components() {
  return {{point(0, 1), point(0, std::log(0.5))},
          {point(9, 9), point(0, 0)},
          {point(2, -1), point(std::log(2), 0)}};
}
constexpr std::array weights{3.0, 0.0, 1.0};

double normal(double x, double mean, double sd) {
  return std::exp(-0.5 * std::pow((x - mean) / sd, 2)) / (sd * std::sqrt(2 * std::numbers::pi));
}

TEST_CASE("the latent prior is the weighted mixture, with its gradient", "[vae]") {
  const LatentPrior prior(components(), weights);
  for (const Eigen::VectorXd& z : {point(0.5, 0.2), point(9, 9), point(-3, 1)}) {
    const double first = normal(z[0], 0, 1) * normal(z[1], 1, 0.5);
    const double third = normal(z[0], 2, 2) * normal(z[1], -1, 1);
    const double second = normal(z[0], 9, 1) * normal(z[1], 9, 1);
    CHECK(components()[0].log_density(z) == Approx(std::log(first)));
    CHECK(LatentPrior(components()).log_density(z) ==
          Approx(std::log((first + second + third) / 3)));
    Eigen::VectorXd gradient;
    CHECK(prior.log_density(z, gradient) == Approx(std::log((0.75 * first) + (0.25 * third))));
    for (int i = 0; i < 2; ++i) {
      const Eigen::VectorXd step = 1e-5 * Eigen::VectorXd::Unit(2, i);
      CHECK(gradient[i] ==
            Approx((prior.log_density(z + step) - prior.log_density(z - step)) / 2e-5));
    }
  }
  Eigen::VectorXd gradient;
  CHECK(prior.log_density(point(2002, -1), gradient) ==
        Approx(-500'000 - std::log(16 * std::numbers::pi)).epsilon(1e-12));
  CHECK(gradient[0] == Approx(-500));
  CHECK(prior.log_density(point(1e200, 0), gradient) == -infinity);
  CHECK(gradient.isZero());
}

TEST_CASE("draws from the latent prior have its moments", "[vae]") {
  // The largest error among E x, E y, E x² and E xy, in standard errors.
  const auto error = [](const LatentPrior& prior) {
    constexpr int draws = 20'000;
    const Eigen::Array4d exact(0.5, 0.5, 2.75, -0.5);
    Eigen::Array4d sum = Eigen::Array4d::Zero();
    Eigen::Array4d squares = sum;
    Random random(1);
    for (int i = 0; i < draws; ++i) {
      const Eigen::VectorXd z = prior.sample(random);
      const Eigen::Array4d deviation = Eigen::Array4d(z[0], z[1], z[0] * z[0], z[0] * z[1]) - exact;
      sum += deviation;
      squares += deviation.square();
    }
    return (sum.abs() / squares.sqrt()).maxCoeff();
  };
  CHECK(error(LatentPrior(components(), weights)) < 4);
  CHECK(error(LatentPrior(components(), std::array{2.5, 0.0, 1.0})) > 4);
}

TEST_CASE("the latent prior refuses bad components", "[vae]") {
  auto list = components();
  CHECK_THAT(refusal([] { return LatentPrior(std::vector<Encoding>{}); }),
             mentions("at least one"));
  CHECK_THAT(refusal([&] { return LatentPrior(list, std::array{1.0}); }), mentions("one weight"));
  CHECK_THAT(refusal([&] { return LatentPrior(list, std::array{1.0, -1.0, 1.0}); }),
             mentions("negative"));
  CHECK_THAT(refusal([&] { return LatentPrior(list, std::array{0.0, 0.0, 0.0}); }),
             mentions("sum"));
  list[1].log_sd[0] = -infinity;
  CHECK_THAT(refusal([&] { return LatentPrior(list); }), mentions("not finite"));
}

}  // namespace latent_prior_test
