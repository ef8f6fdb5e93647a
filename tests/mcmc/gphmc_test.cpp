#include <support/catch.hpp>
#include <support/moments.hpp>
#include <sympost/core/storage.hpp>
#include <sympost/mcmc/gphmc.hpp>
#include <sympost/mcmc/hmc.hpp>

namespace gphmc_test {
using namespace sympost;
using Eigen::Vector2d;
using Eigen::VectorXd;
using Density = std::function<double(const VectorXd&)>;

static_assert(ExpensiveDensity<Density> && !ExpensiveDensity<Density, int>);

const VectorXd start = Vector2d(1, 1);
const densities::CorrelatedGaussian gaussian;

double least_effective_size(const Draws& draws) {
  double least = infinity;
  for (const auto& s : summarize(draws)) least = std::min({least, s.ess_bulk, s.ess_tail});
  return least;
}

template <class T>
T saved_and_loaded(const T& object) {
  Writer writer({"sampler"});
  writer(object);
  const std::string bytes = std::move(writer).finish();
  T loaded;
  Reader(bytes, {"sampler"}, "memory")(loaded);
  return loaded;
}

TEMPLATE_TEST_CASE("GPHMC reproduces known moments at a tenth of HMC's cost", "",
                   densities::CorrelatedGaussian, densities::Banana) {
  const TestType target;
  std::uint64_t calls = 0;
  const Density density = [&](const VectorXd& x) {
    ++calls;
    return densities::value_only(target)(x);
  };
  const auto result =
      GPHMC(RBF(), start, {.whiten = GENERATE(true, false)}).sample(density, {.draws = 2500});
  CHECK(moments::worst_error(result.draws, target) < 4);
  CHECK(result.evaluations == calls);

  const auto plain =
      HMC(target,
          {.leapfrog = {.steps = 20}, .target_acceptance = 0.95, .mass = MassShape::diagonal})
          .sample(start, {.draws = 2500});
  CHECK(10 * static_cast<double>(calls) / least_effective_size(result.draws) <
        20 * 10000 / least_effective_size(plain.draws));
}

TEST_CASE("a poor surrogate gives exact draws, unless it also judges them") {
  const GPHMCOptions poor{.surrogate = {.learn = false, .clip_above = 2, .max_points = 12}};
  const Density density = densities::value_only(gaussian);
  GPHMC sampler(RBF(), start, poor);
  CHECK(moments::worst_error(sampler.sample(density, {.draws = 5000}).draws, gaussian) < 4);
  CHECK(sampler.surrogate().process().size() <= 12);

  const Density guess = [surrogate = sampler.surrogate()](const VectorXd& x) {
    VectorXd unused;
    return x.norm() < 5 ? -surrogate(x, unused) : -infinity;
  };
  CHECK(moments::worst_error(GPHMC(RBF(), start, poor).sample(guess, {.draws = 5000}).draws,
                             gaussian) > 4);
}

/// Draws a label that is 1 with probability 1/2, and weighs it by N(x; label, 0.5²).
DensityEstimate<int> mixture(const VectorXd& x, Random& random) {
  const int label = random.chance(0.5) ? 1 : 0;
  return {.log_density = -2 * std::pow(x[0] - label, 2), .payload = label};
}

double standard_normal(const VectorXd& x, VectorXd& gradient) {
  gradient = x;
  return x.squaredNorm() / 2;
}

TEST_CASE("a noisy density with a payload and a known part is sampled exactly") {
  GPHMC<RBF, int> sampler(RBF(), start);
  constexpr int n = 20000;
  const auto result = sampler.sample(mixture, {.exploration = 80, .draws = n}, &standard_normal);
  // The label's evidence is N(label; 0, 1.25), and x given the label is N(0.8 label, 0.2).
  const double probability = 1 / (1 + std::exp(0.4));
  Eigen::MatrixXd labels(n, 4);
  for (Eigen::Index i = 0; i < labels.size(); ++i) labels(i) = result.payloads[i / n][i % n];
  CHECK(moments::error(labels, probability) < 4);
  CHECK(moments::error(labels.cwiseProduct(result.draws.coordinate(0)), 0.8 * probability) < 4);
  CHECK(moments::error(result.draws, 2, 0, 0.2 + (0.64 * probability)) < 4);
  CHECK(moments::error(result.draws, 0, 2, 1) < 4);
  CHECK(least_effective_size(result.draws) > 1000);
}

TEST_CASE("GPHMC samples a box with a hole, from a start in the hole") {
  const Box box{Vector2d(0, 0), Vector2d(2, 2)};
  const Density density = [](const VectorXd& x) {
    if (x.minCoeff() < 0 || x.maxCoeff() > 2) FAIL("left the box");
    return x.minCoeff() > 1 ? -infinity : 0;
  };
  const auto result = GPHMC(Matern32(), Vector2d(1.5, 1.5), {.leapfrog = {.bounds = box}})
                          .sample(density, {.exploration = 80, .draws = 2000});
  CHECK(result.draws.map([](const auto& x) { return x.minCoeff(); }).maxCoeff() <= 1);
  CHECK(moments::error(result.draws, 1, 0, 2.5 / 3) < 4);
  CHECK(moments::error(result.draws, 1, 1, 1.75 / 3) < 4);
}

TEST_CASE("GPHMC descends a potential of millions of nats") {
  const Density density = [](const VectorXd& x) { return -1e4 * x.squaredNorm() / 2; };
  const auto result = GPHMC(Matern52(), Vector2d(15, -20), {.whiten = GENERATE(true, false)})
                          .sample(density, {.exploration = 300});
  CHECK(moments::error(result.draws, 2, 0, 1e-4) < 4);
  CHECK(moments::error(result.draws, 0, 1, 0) < 4);
  CHECK(least_effective_size(result.draws) > 400);
}

TEST_CASE("default GPHMC mixes on NIST's ridges, from NIST's second starts") {
  const auto check = [](const auto& target, const VectorXd& from, double certified) {
    const auto result = GPHMC(RBF(), from).sample(Density(densities::value_only(target)));
    CHECK(result.convergence().converged());
    const auto squares = result.draws.map(
        [&](const auto& b) { return std::pow((b[1] - target.optimum()[1]) / certified, 2); });
    CHECK(moments::error(squares, 1) < 4);
  };
  check(densities::Misra1a(), Vector2d(250, 5e-4), 7.2668688436e-6);
  check(densities::MGH10(), Eigen::Vector3d(0.02, 4000, 250), 23.309021107);
}

TEST_CASE("a whitened sampler is exact with a wall, a cliff and a known part, however short") {
  // With the known part, N(−1, 1) cut off below 0, and N(0, 1) cut off above 1.
  const Density density = [](const VectorXd& x) {
    if (x[0] < 0) FAIL("left the box");
    return x[1] > 1 ? -infinity : -x[0];
  };
  const Box box{Vector2d(0, -infinity), Vector2d(infinity, infinity)};
  GPHMC sampler(RBF(), Vector2d(0, 0), {.leapfrog = {.bounds = box}});
  const auto result =
      sampler.sample(density, {.exploration = GENERATE(1, 60), .draws = 1000}, &standard_normal);
  REQUIRE(sampler.whitened());
  const double hazard = 0.24197072 / 0.84134475;  // φ(1)/Φ(1)
  const double mean = (0.24197072 / 0.15865525) - 1;
  CHECK(moments::error(result.draws, 1, 0, mean) < 4);
  CHECK(moments::error(result.draws, 2, 0, 1 - mean) < 4);
  CHECK(moments::error(result.draws, 0, 1, -hazard) < 4);
  CHECK(moments::error(result.draws, 0, 2, 1 - hazard) < 4);
}

TEST_CASE("a setting of the plain algorithm selects it, and is never ignored") {
  const Density density = densities::value_only(gaussian);
  const auto end = [&](const GPHMCOptions& options) {
    GPHMC sampler(RBF(), Vector2d(9, -9), options);
    for (int i = 0; i < 20; ++i) sampler.explore(density);
    CHECK_FALSE(sampler.whitened());
    return sampler.state().position;
  };
  const VectorXd usual = end({.whiten = false});
  CHECK(end({.leapfrog = {.steps = 20}}) == usual);
  for (GPHMCOptions options : std::vector<GPHMCOptions>{{.leapfrog = {.step_size = 0.01}},
                                                        {.leapfrog = {.steps = 5}},
                                                        {.leapfrog = {.inverse_mass = 2 * start}},
                                                        {.jitter = 0.1},
                                                        {.adapt_step_size = false},
                                                        {.target_acceptance = 0.6},
                                                        {.optimism = 0},
                                                        {.stop_sd = 0.1},
                                                        {.surrogate = {.learn = false}},
                                                        {.surrogate = {.warp_above = 5}},
                                                        {.surrogate = {.clip_above = 5}}}) {
    CHECK(end(options) != usual);
    options.whiten = true;
    CHECK_THAT(refusal([&] { return GPHMC(RBF(), start, options); }),
               mentions(options.plain_setting().value()));
  }
  const Density flat = [](const VectorXd& /*x*/) { return 0; };
  CHECK_THAT(refusal([&] { return GPHMC(RBF(), start, {.whiten = true}).explore(flat); }),
             mentions("peak"));
}

TEST_CASE("a whitened sampler's surrogate is in the caller's coordinates") {
  GPHMC sampler(RBF(), start);
  for (int i = 0; i < 60; ++i) sampler.explore(Density(densities::value_only(gaussian)));
  const auto frozen = sampler.freeze();
  REQUIRE(frozen.whitened());
  VectorXd guessed(2);
  VectorXd exact(2);
  CHECK(frozen.surrogate()(start, guessed) == Approx(gaussian(start, exact)).margin(0.05));
  CHECK((guessed - exact).norm() < 0.1);
}

TEST_CASE("a result says that the plain algorithm fails on a thin ridge") {
  const auto result = GPHMC(RBF(), densities::Misra1a::optimum(), {.whiten = false})
                          .sample(Density(densities::value_only(densities::Misra1a())),
                                  {.exploration = 50, .draws = 200});
  CHECK_THAT(result.convergence().text(), mentions("have not converged"));
}

TEST_CASE("a whitening straightens a banana, and can be undone") {
  Random random;
  Eigen::MatrixXd draws(2, 4000);
  for (Eigen::Index i = 0; i < draws.cols(); ++i) {
    const double x = random.normal();
    draws.col(i) = Vector2d(5 + (2 * x), (3 * x * x) + (0.1 * random.normal()));
  }
  const auto whitening = detail::WhiteningMap::fit(draws).value();
  const VectorXd far = Vector2d(11, 27.2);
  CHECK((whitening.whiten(far) - Vector2d(3, 2)).norm() < 0.4);
  CHECK(whitening.restore(whitening.whiten(far)).isApprox(far));
}

TEST_CASE("a whitened sampler continues identically after saving and loading") {
  const Density density = densities::value_only(densities::Banana());
  GPHMC whole(RBF(), start, {.surrogate = {.max_points = 12}});
  whole.observe(Vector2d(0, 0), density(Vector2d(0, 0)));
  auto broken = whole;
  for (int i = 0; i < 16; ++i) {
    whole.explore(density);
    broken = saved_and_loaded(broken);
    broken.explore(density);
  }
  auto chain = whole.freeze();
  auto resumed = saved_and_loaded(broken.freeze());
  REQUIRE(resumed.whitened());
  for (int i = 0; i < 20; ++i)
    CHECK(resumed.step(density).energy_error == chain.step(density).energy_error);
  CHECK(resumed.state().position == chain.state().position);
}

TEST_CASE("a surrogate warps, clips and thins its design") {
  Eigen::MatrixXd points(1, 5);
  points << 0, 1, 1.01, 2, 3;
  Surrogate surrogate(RBF(), {.learn = false, .warp_above = 10, .clip_above = 35, .max_points = 4});
  surrogate.fit(points, {100, 105, 106, 100 + (10 * std::exp(2.0)), infinity});
  const VectorXd expected = Eigen::Vector4d(100, 105, 130, 135);
  VectorXd targets = surrogate.process().targets();
  std::sort(targets.data(), targets.data() + targets.size());
  CHECK(targets.isApprox(expected));
}

TEST_CASE("both phases continue identically after saving and loading") {
  GPHMC<RBF, int> whole(RBF(), start, {.surrogate = {.max_points = 20}});
  whole.observe(Vector2d(0, 0), -0.5);
  auto broken = whole;
  for (int i = 0; i < 40; ++i) {
    whole.explore(mixture, &standard_normal);
    broken = saved_and_loaded(broken);
    broken.explore(mixture, &standard_normal);
  }
  auto chain = whole.freeze(&standard_normal);
  auto resumed = broken.freeze(&standard_normal);
  TransitionCounts counts;
  for (int i = 0; i < 50; ++i) {
    const auto before = chain.state();
    const Transition transition = chain.step(mixture, &standard_normal);
    counts.add(transition);
    resumed = saved_and_loaded(resumed);
    resumed.step(mixture, &standard_normal);
    REQUIRE(resumed.state().position == chain.state().position);
    if (transition.accepted) continue;
    CHECK(chain.state().payload == before.payload);
    CHECK(chain.state().log_density == before.log_density);
  }
  CHECK((counts.accepted > 0 && counts.accepted < 50));
  CHECK(resumed.evaluations() == chain.evaluations());
}

TEST_CASE("GPHMC keeps fixed settings, stops on request and refuses misuse") {
  const Density density = densities::value_only(gaussian);
  GPHMC sampler(
      RBF(3), start,
      {.leapfrog = {.step_size = 0.015}, .adapt_step_size = false, .surrogate = {.learn = false}});
  CHECK_THAT(refusal([&] { return sampler.freeze(); }), mentions("explore"));
  CHECK_THAT(refusal([&] { sampler.observe(VectorXd::Zero(3), 0); }), mentions("dimension"));
  CHECK_THAT(refusal([&] { sampler.observe(start, infinity); }), mentions("infinite"));
  const auto go_on = [](const Progress& progress) { return progress.done < 31; };
  const auto result = sampler.sample(density, {.progress = go_on});
  CHECK(result.evaluations == 31);
  CHECK(result.draws.length() == 0);
  const auto frozen = sampler.freeze();
  CHECK(frozen.leapfrog_options().step_size == 0.015);
  CHECK(frozen.surrogate().process().kernel().length() == Approx(3));
}

}  // namespace gphmc_test
