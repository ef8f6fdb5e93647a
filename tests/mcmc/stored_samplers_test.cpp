#include <fstream>
#include <iterator>
#include <support/catch.hpp>
#include <support/densities.hpp>
#include <sympost/core/storage.hpp>
#include <sympost/mcmc/gphmc.hpp>
#include <sympost/mcmc/hmc.hpp>

namespace stored_samplers_test {
using namespace sympost;
using Eigen::VectorXd;
using Potential = std::function<double(const VectorXd&, VectorXd&)>;
using Density = std::function<double(const VectorXd&)>;

const VectorXd start = Eigen::Vector2d(1, 1);
const Potential banana = densities::Banana();

TEST_CASE("what release 0.1.0 stored loads, and goes on as it did there") {
  std::ifstream file(SYMPOST_SOURCE_DIR "/tests/fixtures/samplers_1.stored", std::ios::binary);
  const std::string bytes(std::istreambuf_iterator<char>(file), {});
  GaussianProcess<decltype(RBF() + Matern52())> process;
  auto chain = HMC(banana, {.mass = MassShape::dense}).warm_up(start, Random());
  GPHMC<> exploring;
  FrozenGPHMC<> frozen;
  // After the objects come a prediction, and where four more iterations led.
  double mean = 0;
  std::array<VectorXd, 3> ends;
  Reader(bytes, {"samplers"}, "fixture")(process, chain, exploring, frozen, mean, ends);

  Writer writer({"samplers"});
  writer(process, chain, exploring, frozen, mean, ends);
  const std::string rewritten = std::move(writer).finish();
  CHECK(rewritten == bytes);

  const Density density = densities::value_only(banana);
  for (int i = 0; i < 4; ++i) {
    chain.step();
    exploring.explore(density);
    frozen.step(density);
  }
  CHECK(process.predict(start).mean == Approx(mean));
  CHECK(chain.position().isApprox(ends[0], 1e-6));
  CHECK(exploring.state().position.isApprox(ends[1], 1e-6));
  CHECK(frozen.state().position.isApprox(ends[2], 1e-6));
}

TEST_CASE("a no-U-turn chain with a dense mass continues identically after loading") {
  auto chain = HMC(banana, {.mass = MassShape::dense}).warm_up(start, Random());
  Writer writer({"chain"});
  writer(chain);
  const std::string bytes = std::move(writer).finish();
  auto loaded = HMC(banana, {.leapfrog = {.steps = 5}, .burn_in = 0}).warm_up(start, Random(2));
  Reader(bytes, {"chain"}, "memory")(loaded);
  for (int i = 0; i < 50; ++i) CHECK(loaded.step().energy == chain.step().energy);
}

TEST_CASE("options that extend the stored layout load, alone or together") {
  const bool dense = GENERATE(true, false);
  GPHMCOptions options{.whiten = GENERATE(std::optional<bool>(), std::optional(false))};
  options.surrogate.learning.restarts = GENERATE(std::optional<int>(), std::optional(3));
  if (dense) options.leapfrog.correlation_factor = Eigen::Matrix2d::Identity();
  Writer writer({"options"});
  writer(options);
  const std::string bytes = std::move(writer).finish();
  GPHMCOptions loaded{.surrogate = {.learning = {.restarts = 5}}, .whiten = true};
  Reader(bytes, {"options"}, "memory")(loaded);
  CHECK(loaded.whiten == options.whiten);
  CHECK(loaded.surrogate.learning.restarts == options.surrogate.learning.restarts);
  CHECK(loaded.leapfrog.dense() == dense);
}

}  // namespace stored_samplers_test
