#include <support/catch.hpp>
#include <support/scratch_file.hpp>
#include <support/trajectories.hpp>

namespace system_search_test {
using namespace sympost;
using Texts = std::vector<std::string>;

TEST_CASE("the equations of predators and prey are found, with scatter that grows") {
  const FittedSystem best = dynamics(predators(0.05).measure(), {.evaluations = 300}).best();
  CHECK(best.forms == Texts{"k1*prey - k2*prey*hunter", "k3*prey*hunter - k4*hunter"});
  CHECK(best.constants[0].value == Approx(1.1).epsilon(0.05));
  CHECK(best.noise[0].level == Approx(0.05).epsilon(0.3));
}

TEST_CASE("data without noise give the law to many digits") {
  const FittedSystem best = dynamics(decay(0).measure(), {.evaluations = 100}).best();
  CHECK(best.forms == Texts{"-k1*A"});
  CHECK(best.constants[0].value == Approx(0.3).epsilon(1e-6));
}

TEST_CASE("a slip in the first row does not become a term") {
  TimeSeries data = decay(0.03, 30).measure();
  data.y(0, 0) *= 2;
  CHECK(dynamics(data, {.evaluations = 200}).best().forms == Texts{"-k1*A"});
}

TEST_CASE("a hole is one function in two equations, over several trajectories") {
  const auto rates = [](auto& x, double) {
    return std::vector{-0.4 * x[0] * x[0], 0.2 * x[0] * x[0]};
  };
  TimeSeries data = Experiment{{"A", "B"}, rates, {2, 0}, 6, 15, 0.01}.measure();
  const TimeSeries other = Experiment{{"A", "B"}, rates, {0.7, 1}, 6, 15, 0.01}.measure(2);
  data.time = Eigen::VectorXd(data.time.replicate(2, 1));
  data.y.conservativeResize(30, 2);
  data.y.bottomRows(15) = other.y;
  data.trajectories.assign(15, "strong");
  data.trajectories.resize(30, "weak");
  const auto posterior =
      dynamics(data, {.evaluations = 100, .equations = {"A = -2*r(A)", "B = r(A)"}});
  CHECK(posterior.best().constants.size() == 1);
  CHECK(posterior.best().forms[1] == "k1*A**2");
  CHECK(posterior.predict(other.time, {.trajectory = 1}).mean(0, 1) == Approx(1).margin(0.01));
}

TEST_CASE("a measured input drives the system") {
  const auto drive = [](double t) { return std::abs(t - 4); };
  const auto rates = [&](auto& x, double t) { return std::vector{(2 * drive(t)) - (0.7 * x[0])}; };
  TimeSeries data = Experiment{{"x"}, rates, {1}, 10, 41, 0.1}.measure();
  data.inputs = {"u"};
  data.u = data.time.unaryExpr(drive);
  const auto posterior = dynamics(data, {.evaluations = 100});
  CHECK(posterior.best().forms == Texts{"k1*u - k2*x"});
  const auto undriven = posterior.predict(Eigen::Vector2d(0, 1),
                                          {.from = {{"x", 4}}, .inputs = Eigen::Vector2d(0, 0)});
  CHECK(undriven.median(1, 0) == Approx(4 * std::exp(-0.7)).epsilon(0.03));
}

TEST_CASE("a long chaotic series is fitted in pieces") {
  const auto rates = [](auto& x, double) {
    return std::vector{10 * (x[1] - x[0]), (x[0] * (28 - x[2])) - x[1],
                       (x[0] * x[1]) - (2.5 * x[2])};
  };
  const TimeSeries data = Experiment{{"x", "y", "z"}, rates, {2, 8, 12}, 40, 600, 0.5}.measure();
  const auto posterior =
      dynamics(data, {.evaluations = 3,
                      .islands = 1,
                      .equations = {"x = s*(y - x); y = x*(r - z) - y; z = x*y - b*z"}});
  CHECK(posterior.best().starts.size() > 1);
  CHECK(constant_of(posterior.best(), "r").value == Approx(28).epsilon(0.01));
  CHECK(constant_of(posterior.best(), "b").value == Approx(2.5).epsilon(0.01));
  CHECK_THAT(posterior.diagnostics().warnings.at(0), mentions("pieces"));
}

TEST_CASE("threads and resuming change nothing, and another run's checkpoint is refused") {
  const TimeSeries data = decay(0.1).measure();
  const auto outcome = [&](const DynamicsOptions& options) {
    const SystemPosterior posterior = dynamics(data, options);
    std::vector<std::pair<std::string, double>> all;
    for (const FittedSystem& system : posterior.systems())
      all.emplace_back(system.texts[0], system.probability);
    return all;
  };
  const auto alone = outcome({.evaluations = 150, .threads = 1, .islands = 4});
  CHECK(outcome({.evaluations = 150, .threads = 3, .islands = 4}) == alone);
  const ScratchFile file;
  CHECK(outcome({.evaluations = 1, .islands = 4, .checkpoint = file.path}) != alone);
  CHECK(outcome({.evaluations = 150, .islands = 4, .checkpoint = file.path, .resume = true}) ==
        alone);
  CHECK_THAT(refusal([&] {
               return outcome({.seed = 2, .islands = 4, .checkpoint = file.path, .resume = true});
             }),
             mentions("another seed"));
}

}  // namespace system_search_test
