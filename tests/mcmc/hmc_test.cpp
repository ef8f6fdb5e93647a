#include <support/catch.hpp>
#include <support/moments.hpp>
#include <sympost/mcmc/hmc.hpp>

namespace hmc_test {
using namespace sympost;
using Eigen::Vector2d;
using Eigen::VectorXd;
using Potential = std::function<double(const VectorXd&, VectorXd&)>;

const VectorXd start = Vector2d(1, 1);

TEMPLATE_TEST_CASE("trajectories of fixed length reproduce known moments", "",
                   densities::CorrelatedGaussian, densities::Banana) {
  const TestType target;
  const HMC<Potential> hmc(target, {.leapfrog = {.steps = 20}, .target_acceptance = 0.95});
  const HMCResult result = hmc.sample(start, {.draws = 5000});
  CHECK(result.sample_stats.n_steps.maxCoeff() == 20);
  CHECK(moments::worst_error(result.draws, target) < 4);
  for (const auto& summary : summarize(result.draws)) {
    CHECK(summary.r_hat < 1.01);
    CHECK(summary.ess_bulk > 4000);
  }
}

TEST_CASE("the test of moments fails without the Metropolis correction") {
  const densities::CorrelatedGaussian target;
  const LeapfrogOptions coarse{.step_size = 0.55, .steps = 20};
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
  CHECK_FALSE(tuned.dense());
  double acceptance = 0;
  for (int i = 0; i < 2000; ++i) acceptance += chain.step().acceptance;
  CHECK(acceptance / 2000 == Approx(0.8).margin(0.1));
  CHECK(chain.leapfrog_options().step_size == tuned.step_size);
}

TEST_CASE("a half normal comes out right by reflection and by rejecting divergences") {
  const bool walls = GENERATE(true, false);
  HMCOptions options{.leapfrog = {.step_size = 0.05, .steps = GENERATE(StepCount(), StepCount(20))},
                     .adapt_step_size = false};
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

TEMPLATE_TEST_CASE("default HMC reproduces known moments", "", densities::CorrelatedGaussian,
                   densities::Banana) {
  const TestType target;
  const HMCResult result = HMC<Potential>(target).sample(start, {.draws = 5000});
  CHECK(moments::worst_error(result.draws, target) < 4);
  CHECK(result.convergence().converged());
}

TEST_CASE("divided steps keep a funnel invariant, and steps sized by the position do not") {
  // Chains start at exact draws, so their ends are independent, and exact if the transition is.
  const auto error = [](const auto& step_size) {
    Random random;
    detail::NoUTurn transition;
    const Potential funnel = densities::Funnel();
    Eigen::MatrixXd changes(20000, 1);
    Eigen::MatrixXd squares(20000, 1);
    for (Eigen::Index i = 0; i < changes.size(); ++i) {
      const double v = 3 * random.normal();
      PhasePoint point = phase_point(funnel, Vector2d(v, std::exp(v / 2) * random.normal()));
      for (int k = 0; k < 3; ++k) {
        transition(funnel, point, {.step_size = step_size(point.position[0])}, 0, {3, 4}, random);
      }
      changes(i) = point.position[0] - v;
      squares(i) = std::pow(point.position[1], 2) * std::exp(-point.position[0]);
    }
    return std::max(moments::error(changes, 0), moments::error(squares, 1));
  };
  CHECK(error([](double /*v*/) { return 1.0; }) < 4);
  CHECK(error([](double v) { return std::min(1.0, std::exp(v / 2)); }) > 4);
}

TEST_CASE("default HMC finds NIST's certified standard deviations") {
  // The posteriors' own differ from these linearised ones by under 0.1%.
  const auto check = [](const auto& target, int draws, double certified) {
    const auto result = HMC<Potential>(target).sample(target.optimum(), {.draws = draws});
    CHECK(result.convergence().converged());
    const auto squares = result.draws.map(
        [&](const auto& b) { return std::pow((b[1] - target.optimum()[1]) / certified, 2); });
    CHECK(moments::error(squares, 1) < 4);
  };
  check(densities::Misra1a(), 1000, 7.2668688436e-6);
  check(densities::MGH10(), 4000, 23.309021107);
}

TEST_CASE("the mass is dense where that pays, and is then a Gaussian's covariance") {
  const auto tuned = [](double correlation, MassShape shape) {
    const HMC<Potential> hmc(densities::CorrelatedGaussian{12, correlation}, {.mass = shape});
    return hmc.warm_up(VectorXd::Ones(12), Random(1)).leapfrog_options();
  };
  CHECK_FALSE(tuned(0.05, MassShape::automatic).dense());
  CHECK_FALSE(tuned(0.9, MassShape::diagonal).dense());
  CHECK(tuned(0.05, MassShape::dense).dense());
  VectorXd column = VectorXd::Unit(12, 3);
  detail::apply_inverse_mass(tuned(0.9, MassShape::automatic), column);
  for (int i = 0; i < 12; ++i) CHECK(column[i] == Approx(std::pow(0.9, std::abs(i - 3))));
}

TEST_CASE("a short burn-in copes with scales from 1e-12 to 1e12") {
  const VectorXd scales = Eigen::Vector3d(1e-12, 1, 1e12);
  const HMC<Potential> hmc(
      [&](const VectorXd& x, VectorXd& gradient) {
        gradient = x.cwiseQuotient(scales.cwiseAbs2());
        return x.dot(gradient) / 2;
      },
      {.burn_in = 10});
  CHECK(hmc.sample(Eigen::Vector3d(0, 1e-300, 0)).convergence().converged());
}

TEST_CASE("walls reflect exactly under a dense mass, and bound a flat density") {
  const Box quadrant{Vector2d(0, 0), Vector2d(infinity, infinity)};
  const auto result = HMC<Potential>(densities::CorrelatedGaussian(),
                                     {.leapfrog = {.bounds = quadrant}, .mass = MassShape::dense})
                          .sample(start, {.draws = 5000});
  // Rosenbaum (1961): E[x] in the quadrant, for a correlation of 0.9.
  const double share = 0.25 + (std::asin(0.9) / (2 * std::numbers::pi));
  CHECK(moments::error(result.draws, 1, 0, 1.9 / std::sqrt(8 * std::numbers::pi) / share) < 4);

  const Potential flat = [](const VectorXd& /*x*/, VectorXd& gradient) {
    gradient.setZero();
    return 0;
  };
  const auto box = HMC(flat, {.leapfrog = {.bounds = {0 * start, 3 * start}}}).sample(start);
  CHECK(moments::error(box.draws, 2, 0, 3) < 4);
  CHECK(box.convergence().converged());
}

/// `Ranges` that forget the Jacobian.
struct NoJacobian {
  Ranges ranges;

  [[nodiscard]] VectorXd constrain(const VectorXd& u) const { return ranges.constrain(u); }
  [[nodiscard]] VectorXd unconstrain(const VectorXd& x) const { return ranges.unconstrain(x); }
  double pull_back(const VectorXd& u, VectorXd& gradient) const {
    VectorXd jacobian_part = VectorXd::Zero(u.size());
    ranges.pull_back(u, jacobian_part);
    ranges.pull_back(u, gradient);
    gradient -= jacobian_part;
    return 0;
  }
};

TEST_CASE("transforms give a gamma, a beta and a mirrored gamma, but not without the Jacobian") {
  // Gamma(3), 2 + 4 Beta(2, 5), 1 − Gamma(2) and N(0, 1).
  const Potential potential = [](const VectorXd& x, VectorXd& gradient) {
    gradient << 1 - (2 / x[0]), (4 / (6 - x[1])) - (1 / (x[1] - 2)), (1 / (1 - x[2])) - 1, x[3];
    return x[0] - (2 * std::log(x[0])) - std::log(x[1] - 2) - (4 * std::log(6 - x[1])) - x[2] -
           std::log(1 - x[2]) + (x[3] * x[3] / 2);
  };
  const VectorXd means = Eigen::Vector4d(3, 2 + (8.0 / 7), -1, 0);
  const Ranges ranges{Ranges::positive, {2, 6}, {.upper = 1}, Ranges::real};
  CHECK(ranges.constrain(ranges.unconstrain(means)).isApprox(means));
  const HMC hmc(Transformed(potential, ranges));
  const Draws draws = hmc.sample(means).draws;
  for (int i = 0; i < 4; ++i) CHECK(moments::error(draws.coordinate(i), means[i]) < 4);
  CHECK_THAT(refusal([&] { return hmc.sample(-means); }), mentions("inside its range"));
  CHECK_THAT(refusal([&] { return hmc.sample(start); }), mentions("one range"));

  const Draws wrong = HMC(Transformed(potential, NoJacobian{ranges})).sample(means).draws;
  for (int i = 0; i < 3; ++i) CHECK(moments::error(wrong.coordinate(i), means[i]) > 4);
}

TEST_CASE("a wrong gradient is refused even at the optimum, and a kink or few digits are not") {
  for (const double factor : {-1.0, 0.0, 0.5, 2.0}) {
    const Potential wrong = [factor](const VectorXd& b, VectorXd& gradient) {
      const double value = densities::Misra1a()(b, gradient);
      gradient[1] *= factor;
      return value;
    };
    CHECK_THAT(refusal([&] { return HMC(wrong).sample(densities::Misra1a::optimum()); }),
               mentions("coordinate 1"));
  }
  const Potential rough = [](const VectorXd& x, VectorXd& gradient) {
    gradient = x.cwiseSign();
    return static_cast<float>(1000 + x.cwiseAbs().sum());
  };
  CHECK_NOTHROW(check_gradient(rough, VectorXd::Zero(20)));
}

TEST_CASE("a result says when its chains have not converged") {
  const Potential two_modes = [](const VectorXd& x, VectorXd& gradient) {
    gradient = x - (20 * x.cwiseSign());
    return gradient.squaredNorm() / 2;
  };
  const auto split = HMC(two_modes).sample_from({20 * start, -20 * start}, {.chains = 2});
  CHECK_THAT(split.convergence().text(), mentions("have not converged. They disagree"));
  CHECK_THAT(refusal([&] { return HMC(two_modes).sample_from({start}); }), mentions("starts"));

  const HMC<Potential> plain(densities::Funnel(), {.max_depth = 3, .max_halvings = 0});
  const std::string text = plain.sample(VectorXd::Ones(10)).convergence().text();
  for (const char* part : {"effective draws", "diverged", "E-BFMI", "max_depth"}) {
    CHECK_THAT(text, mentions(part));
  }
  CHECK_THAT(check_convergence(Draws(2, 50, 1)).text(), mentions("never moved"));
  CHECK_THAT(check_convergence(Draws(2, 0, 1)).text(), mentions("too few"));
}

TEST_CASE("each draw's statistics describe it") {
  const densities::Banana banana;
  double calls = 0;
  const HMC<Potential> hmc(
      [&](const VectorXd& x, VectorXd& gradient) {
        ++calls;
        return banana(x, gradient);
      },
      {.leapfrog = {.step_size = 0.4, .steps = GENERATE(StepCount(), StepCount(20))},
       .burn_in = 0,
       .check_gradient = false});
  const auto result = hmc.sample(start);
  const SampleStats& stats = result.sample_stats;
  CHECK(stats.n_steps.sum() + 4 == calls);
  CHECK(stats.diverging.sum() == static_cast<double>(result.transitions.divergent));
  CHECK(stats.lp.isApprox(result.draws.map(densities::value_only(banana))));
  CHECK(moments::error(stats.energy + stats.lp, 1) < 4);  // the kinetic energy, χ²(2)/2
  stats.for_each([](std::string_view /*name*/, const Eigen::MatrixXd& values) {
    CHECK(Draws(values).coordinate(0).size() == 4000);
  });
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
  CHECK_THAT(run({.max_depth = 0}, start), mentions("max_depth"));
  CHECK_THAT(run({.jitter = 1}, start), mentions("jitter"));
  CHECK_THAT(run({.leapfrog = {.step_size = 0}}, start), mentions("step_size"));
  CHECK_THAT(run({.leapfrog = {.bounds = {2 * start, 3 * start}}}, start), mentions("outside"));
  CHECK_THAT(run({}, 1e200 * start), mentions("finite at the start"));
}

TEST_CASE("HMC honours or refuses each option of a trajectory") {
  const Potential banana = densities::Banana();
  const auto spread = [&](const HMCOptions& options) {
    const auto sizes = HMC(banana, options).sample(start, {.chains = 1}).sample_stats.step_size;
    return sizes.maxCoeff() / sizes.minCoeff();
  };
  CHECK(spread({}) == 1);
  CHECK(spread({.jitter = 0.2}) == Approx(1.2 / 0.8).epsilon(0.01));
  CHECK(spread({.leapfrog = {.steps = 5}}) == Approx(1.5 / 0.5).epsilon(0.02));
  CHECK_THAT(refusal([&] { return HMC(banana, {.leapfrog = {.steps = 5}, .max_depth = 4}); }),
             mentions("max_depth"));
  CHECK_THAT(refusal([&] { return HMC(banana, {.adapt_mass = false, .mass = MassShape::dense}); }),
             mentions("adapt_mass"));
}

}  // namespace hmc_test
