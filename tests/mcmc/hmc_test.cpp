#include <support/catch.hpp>
#include <support/moments.hpp>
#include <sympost/mcmc/hmc.hpp>

namespace hmc_test {
using namespace sympost;
using Eigen::Vector2d;
using Eigen::VectorXd;
using Potential = std::function<double(const VectorXd&, VectorXd&)>;

const VectorXd start = Vector2d(1, 1);

TEMPLATE_TEST_CASE("HMC reproduces known moments", "", densities::CorrelatedGaussian,
                   densities::Banana) {
  const TestType target;
  const HMC<Potential> hmc(target, {.target_acceptance = 0.95});
  const HMCResult result = hmc.sample(start, {.draws = 5000});
  CHECK(moments::worst_error(result.draws, target) < 4);
  for (const auto& summary : summarize(result.draws)) {
    CHECK(summary.r_hat < 1.01);
    CHECK(summary.ess_bulk > 4000);
  }
}

TEST_CASE("the test of moments fails without the Metropolis correction") {
  const densities::CorrelatedGaussian target;
  const LeapfrogOptions coarse{.step_size = 0.55};
  Random random;
  Draws draws(1, 20000, 2);
  PhasePoint point = phase_point(target, start);
  for (Eigen::Index i = 0; i < draws.length(); ++i) {
    draw_momentum(point, random);
    REQUIRE(leapfrog(target, point, detail::with_jittered_step(coarse, 0.1, random)));
    draws(0, i) = point.position;
  }
  CHECK(moments::worst_error(draws, target) > 4);
  const HMC<Potential> hmc(target, {.leapfrog = coarse, .jitter = 0.1, .adapt_step_size = false});
  CHECK(moments::worst_error(hmc.sample(start, {.draws = 5000}).draws, target) < 4);
}

TEST_CASE("burn-in finds the scales, and then nothing adapts") {
  const VectorXd variances = Vector2d(1e-4, 1e4);
  const HMC<Potential> hmc([&](const VectorXd& x, VectorXd& gradient) {
    gradient = x.cwiseQuotient(variances);
    return x.dot(gradient) / 2;
  });
  auto chain = hmc.warm_up(start, Random(1));
  const LeapfrogOptions tuned = chain.leapfrog_options();
  for (const int i : {0, 1}) CHECK(std::abs(std::log(tuned.inverse_mass[i] / variances[i])) < 0.7);
  TransitionCounts counts;
  for (int i = 0; i < 2000; ++i) counts.add(chain.step());
  CHECK(static_cast<double>(counts.accepted) / 2000 == Approx(0.8).margin(0.1));
  CHECK(chain.leapfrog_options().step_size == tuned.step_size);
}

TEST_CASE("a half normal comes out right by reflection and by rejecting divergences") {
  const bool walls = GENERATE(true, false);
  HMCOptions options{.leapfrog = {.step_size = 0.05}, .adapt_step_size = false};
  if (walls) options.leapfrog.bounds = {Vector2d(0, -infinity), Vector2d(infinity, infinity)};
  const HMC<Potential> hmc(
      [](const VectorXd& x, VectorXd& gradient) {
        gradient = x;
        return x[0] < 0 ? not_a_number : x.squaredNorm() / 2;
      },
      options);
  const HMCResult result = hmc.sample(start, {.draws = 3000});
  CHECK((result.transitions.divergent == 0) == walls);
  CHECK(moments::error(result.draws, 1, 0, std::sqrt(2 / std::numbers::pi)) < 4);
  CHECK(moments::error(result.draws, 2, 0, 1) < 4);
}

TEST_CASE("HMC's draws depend on the seed, not on threads or an early stop") {
  const HMC<Potential> hmc(densities::Banana{}, {.burn_in = 100});
  const Draws whole = hmc.sample(start, {.draws = 400}).draws;
  const auto stop = [](const Progress&) { return false; };
  const Draws part = hmc.sample(start, {.draws = 400, .threads = 2, .progress = stop}).draws;
  REQUIRE((part.length() > 0 && part.length() < 400));
  CHECK(std::ranges::equal(part.values(), whole.slice(0, part.length()).values()));
  CHECK(hmc.sample(start, {.draws = 400, .seed = 2}).draws(0, 9) != whole(0, 9));
}

TEST_CASE("HMC refuses bad arguments by name") {
  const auto run = [](const HMCOptions& options, const VectorXd& x) {
    return refusal([&] { return HMC<Potential>(densities::Banana{}, options).sample(x); });
  };
  CHECK_THAT(run({.jitter = 1}, start), mentions("jitter"));
  CHECK_THAT(run({.leapfrog = {.step_size = 0}}, start), mentions("step_size"));
  CHECK_THAT(run({.leapfrog = {.bounds = {2 * start, 3 * start}}}, start), mentions("outside"));
  CHECK_THAT(run({}, 1e200 * start), mentions("finite at the start"));
}

}  // namespace hmc_test
