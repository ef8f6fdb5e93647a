// Our side of samplers.py.
#include <fmt/format.h>

#include <sympost/mcmc/hmc.hpp>

#include "../../problems/posteriors.hpp"
#include "../../registry.hpp"
#include "../../timing.hpp"
#include "show.hpp"

namespace sampler_workload {
using namespace sympost;
using bench::show;
using Eigen::VectorXd;

template <class Curve>
void show_curve(const std::string& name) {
  show(name + ".inputs", Curve::x);
  show(name + ".y", Curve::y);
  fmt::print("{}.noise {}\n", name, Curve::noise);
}

const bench::Registration data(
    "posteriors", "the data, starts and ranges of the standard posteriors",
    [](const bench::Settings& /*settings*/) {
      for (const auto& [name, potential, start, ranges] : posteriors::standard()) {
        std::vector<double> ends;
        for (Eigen::Index i = 0; i < start.size(); ++i) {
          const ParameterRange range = ranges.empty() ? Ranges::real : ranges[i];
          ends.insert(ends.end(), {range.lower, range.upper});
        }
        show(name + ".start", start);
        show(name + ".ranges", ends);
      }
      show("schools.inputs", densities::EightSchools::errors);
      show("schools.y", densities::EightSchools::effects);
      show("logistic.inputs", posteriors::Logistic().inputs);
      show("logistic.y", posteriors::Logistic().outcomes);
      show("ill-conditioned.inputs", posteriors::IllConditioned().scales);
      show("ill-conditioned.y", VectorXd::Zero(100).eval());
      show_curve<densities::Misra1a>("Misra1a");
      show_curve<densities::MGH10>("MGH10");
      show_curve<posteriors::OxygenDemand>("BOD");
    });

const bench::Registration hmc(
    "hmc", "NUMBER SEED: default HMC on a standard posterior", [](const bench::Settings& settings) {
      const auto target = posteriors::standard().at(std::stoul(settings.arguments.at(0)));
      const HMCRunOptions run{.seed = std::stoul(settings.arguments.at(1))};
      std::uint64_t calls = 0;
      const auto counted = [&](const VectorXd& x, VectorXd& gradient) {
        ++calls;
        return target.potential(x, gradient);
      };
      const double began = bench::processor_seconds();
      const HMCResult result =
          target.ranges.empty()
              ? HMC(counted).sample(target.start, run)
              : HMC(Transformed(counted, Ranges(target.ranges))).sample(target.start, run);
      fmt::print("seconds {}\n", bench::processor_seconds() - began);
      fmt::print("all_gradients {}\n", calls);
      fmt::print("gradients {}\n", result.sample_stats.n_steps.sum());
      fmt::print("divergences {}\n", result.transitions.divergent);
      show("draws", result.draws.values());
    });

}  // namespace sampler_workload
